"""Exercises, whose answers are computed by running them."""
