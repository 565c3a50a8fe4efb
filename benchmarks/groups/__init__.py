"""One module for each group of benchmarks. Its `rows(data)` yields `Race` and `Figure` rows.

`data` is the folder of public data sets, or None; rows that need it are then left out.
"""
