"""Results and traces as things to read or to load elsewhere. Nothing here prints."""
