"""An independent Chang-Roberts node, and thin runners for it."""
