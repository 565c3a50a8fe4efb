"""Benchmarks of hopfield beside its peers. Run `python -m benchmarks --help`."""
