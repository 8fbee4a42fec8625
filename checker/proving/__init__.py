"""Sets the prover to work, and holds what it finds against the explorer's runs."""
