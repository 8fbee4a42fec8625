"""The TCP runner's own logs, of any protocol, taken step by step through the model."""
