"""Readers for the files in which constrained problems are published."""
