"""Model-checks a node program in any language, by asking it about each history that can arise."""
