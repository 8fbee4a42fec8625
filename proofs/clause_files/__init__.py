"""Invariants as Python: reading a user's file, and writing one for a user to keep."""
