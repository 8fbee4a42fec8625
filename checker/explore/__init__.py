"""The explorer: every reachable state of a ring, on one compiled kernel that knows no protocol."""
