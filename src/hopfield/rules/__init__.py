"""Learning rules: patterns in, couplings out."""
