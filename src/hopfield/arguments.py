"""Checks of single arguments, shared by every public function."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.Generator | None

MAX_ALLOCATION = 16 * 2**30
"""The most bytes that one array may take when it is larger than the input that asks for it."""


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    raise ValueError(f"{name} is {value!r}; expected one of {', '.join(map(repr, choices))}")


def whole_number(name: str, value: object, least: int = 1) -> int:
    """Return `value` if it is an integer, `least` or more, that fits a kernel's 64 bits."""
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) < 2**63:
        return int(value)
    raise ValueError(f"{name} is {value!r}; expected a whole number, {least} or more")


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a float if it is finite and from `low` to `high`."""
    if isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high:
        return float(value)
    bounds = f" from {low:g}" * math.isfinite(low) + f" up to {high:g}" * math.isfinite(high)
    raise ValueError(f"{name} is {value!r}; expected a finite number{bounds}")


def positive(name: str, value: object) -> float:
    """Return `value` as a float if it is finite and above zero."""
    if isinstance(value, Real) and 0 < float(value) < math.inf:
        return float(value)
    raise ValueError(f"{name} is {value!r}; expected a finite number above 0")


def generator(seed: Seed) -> np.random.Generator:
    """Return the random generator that a `seed=` argument stands for."""
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    if isinstance(seed, Integral) and seed >= 0:
        return np.random.default_rng(int(seed))
    raise ValueError(f"seed is {seed!r}; expected a whole number from 0, or a NumPy Generator")


def check_allocation(what: str, size: float) -> None:
    """Refuse to build `what`, of `size` bytes, when it is past `MAX_ALLOCATION`."""
    if size > MAX_ALLOCATION:
        raise ValueError(
            f"{what} would take {size / 2**30:,.0f} GiB; the limit is {MAX_ALLOCATION >> 30} GiB"
        )
