"""Models that tie one pattern to another: pairs and sequences."""
