"""Checks the logs of a real run against the model."""
