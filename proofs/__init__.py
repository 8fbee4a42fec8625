"""Proofs for every ring size, read from the handlers in `spec`."""
