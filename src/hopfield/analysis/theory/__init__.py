"""What theory predicts for random ±1 patterns, at the load α = patterns / neurons."""

from hopfield.analysis.theory.basins import critical_noise, nearest_share
from hopfield.analysis.theory.capacities import (
    dense_capacity,
    error_free_capacity,
    gardner_load,
    separable_share,
    stable_share,
    storkey_capacity,
)
from hopfield.analysis.theory.mean_field import (
    critical_load,
    glass_temperature,
    magnetization,
    mixture_overlap,
    mixture_temperature,
    retrieval_overlap,
)

__all__ = [
    "critical_load",
    "critical_noise",
    "dense_capacity",
    "error_free_capacity",
    "gardner_load",
    "glass_temperature",
    "magnetization",
    "mixture_overlap",
    "mixture_temperature",
    "nearest_share",
    "retrieval_overlap",
    "separable_share",
    "stable_share",
    "storkey_capacity",
]
