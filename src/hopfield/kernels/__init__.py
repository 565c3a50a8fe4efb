"""Compiled loops over plain arrays. Callers validate; nothing here does."""
