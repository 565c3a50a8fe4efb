"""The function F of a dense memory, as tables of logarithms that cannot overflow."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array


class Logs(NamedTuple):
    """A function of the overlap r, with r = 0 in the middle, as sign·exp(log)."""

    logs: Array
    signs: Array


@dataclass(frozen=True)
class Interaction:
    """F for one size of network, at each r from −N − 1 to N + 1."""

    values: Logs
    gains: Logs
    """F(r + 1) − F(r − 1)."""
    exponential: bool = False


def _overlaps(neurons: int) -> Array:
    return np.arange(-neurons - 1.0, neurons + 2)


@lru_cache(maxsize=4)
def exponential(neurons: int) -> Interaction:
    """F(r) = exp(r)."""
    overlaps = _overlaps(neurons)
    ones = np.ones_like(overlaps)
    return Interaction(
        Logs(overlaps, ones), Logs(overlaps + math.log(2 * math.sinh(1)), ones), True
    )


@lru_cache(maxsize=4)
def polynomial(neurons: int, degree: int) -> Interaction:
    """F(r) = (r/N)^degree."""
    overlaps = _overlaps(neurons)
    sizes, signs = np.abs(overlaps), np.sign(overlaps)
    with np.errstate(divide="ignore"):
        values = Logs(degree * np.log(sizes / neurons), signs ** (degree % 2))
        # (|r| + 1)ⁿ − (|r| − 1)ⁿ, written so that the difference loses no digits.
        shrink = np.log1p(-2 / (np.maximum(sizes, 1) + 1))
        logs = degree * np.log((sizes + 1) / neurons) + np.log(-np.expm1(degree * shrink))
    logs[sizes == 0] += math.log(2) if degree % 2 else -math.inf
    return Interaction(values, Logs(logs, signs ** (1 - degree % 2)))


def from_function(neurons: int, function: Callable[[Array], Array]) -> Interaction:
    """The user's own F, which is called once, with every possible overlap."""
    overlaps = np.arange(-neurons, neurons + 1.0)
    with np.errstate(all="ignore"):
        values = np.asarray(function(overlaps), np.float64)
        if values.shape != overlaps.shape or not np.isfinite(2 * values).all():
            raise ValueError(
                "the interaction must take an array of overlaps and give a finite value for each, "
                f"from {-neurons} to {neurons}; scale them inside it if it overflows"
            )
        return Interaction(_logs(np.pad(values, 1)), _logs(np.pad(values[2:] - values[:-2], 2)))


def _logs(table: Array) -> Logs:
    return Logs(np.log(np.abs(table)), np.sign(table))
