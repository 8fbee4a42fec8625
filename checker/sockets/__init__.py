"""Runs real rings of an unmodified program on loopback TCP, with the kit as every link."""
