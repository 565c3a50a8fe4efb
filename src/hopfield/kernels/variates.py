"""Random numbers for kernels: counter-based bits, and the variates that decide thermal moves.

A move that raises the energy by ΔE is accepted when ΔE ≤ T·x. An exponential x gives Metropolis
dynamics and a logistic x gives Glauber dynamics, so no loop calls `exp`.

`variate` draws one x, and `fill` a row of them. A loop that needs a vector of them at each step
calls `refill` now and then, and `draw` at each step.

Their table has two halves, each with one variate from every one of `STRATA` equally likely ranges,
in a fresh order. A draw is the lesser of a random entry of each half. Its distribution is exact,
and it has STRATA² values to take, where a plain table would have to be that large to keep the lanes
from sharing their rare events.
"""

from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline

METROPOLIS, GLAUBER = 0, 1
ACCEPTANCE = {"metropolis": METROPOLIS, "glauber": GLAUBER}

_BITS = 9
STRATA = 1 << _BITS
_HALF = STRATA + 64  # Each half repeats its start, so that a vector may begin at any entry.
TABLE_SIZE = 2 * _HALF
DRAWS_PER_TABLE = 1024
"""Refilling this often keeps the correlation between lanes within about 0.003."""

_SHUFFLE = np.random.default_rng(0).permutation(STRATA).astype(np.uint32) << np.uint32(32 - _BITS)


@inline
def random_bits(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits: number `counter` of the SplitMix64 stream that starts at `key`."""
    return np.uint64(_scrambled(np.uint64(key), np.uint64(counter)))


@inline
def _scrambled(key: np.uint64, counters: Any) -> Any:
    bits = key + counters * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def below(bits: np.uint64, count: int) -> np.int64:
    """A whole number from 0 up to `count`, which must be far below 2³²."""
    return np.int64(((bits >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))


@inline
def variate(bits: np.uint64, acceptance: int) -> float:
    """One exponential (`METROPOLIS`) or logistic (`GLAUBER`) variate."""
    chance = (np.int64(bits >> np.uint64(12)) + 0.5) * 2.0**-52
    return float(np.log((1 - chance if acceptance == GLAUBER else 1.0) / chance))


@inline
def _log(values: Any) -> Any:
    """The natural logarithm of positive float32 lanes, to within rounding."""
    bits = simd.reinterpret(values, np.int32)
    exponent = (bits - 0x3F3504F3) >> 23  # Leaves a mantissa from √½ to √2.
    mantissa = simd.reinterpret(bits - (exponent << 23), np.float32)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    series = simd.multiply_add(simd.multiply_add(square, 2 / 7, 2 / 5), square, 2 / 3)
    whole = simd.convert(exponent, np.float32) * np.log(2.0)
    return simd.multiply_add(simd.multiply_add(series, square, 2), ratio, whole)


@inline
def _uniform(bits: Any) -> Any:
    """Lanes of uint32 as float32 between 0 and 1, and never either."""
    return simd.convert(bits | 1, np.float32) * (2.0**-32 - 2.0**-56)


@inline
def _store(table: Array, at: int, chance: Any, scale: float, limit: float, acceptance: int) -> None:
    """Write the variates that are exceeded with this `chance`, times `scale`.

    They are clipped to ±`limit`, and rounded down if the table holds integers.
    """
    odds = chance / (1 - chance) if acceptance == GLAUBER else chance
    value = simd.minimum(simd.maximum(_log(odds) * -scale, -limit), limit)
    if table.dtype.type(0.5) == 0:
        cut = simd.convert(simd.convert(value, np.int32), np.float32)
        value = simd.where(cut > value, cut - 1, cut)
    simd.store(table, at, simd.convert(value, table.dtype.type))


@inline
def fill(
    table: Array, count: int, scale: float, limit: float, acceptance: int, key: np.uint64
) -> None:
    """Put `count` independent variates, up to `DRAWS_PER_TABLE`, at the start of `table`."""
    counters = simd.lane_numbers(simd.splat(key, 8))
    for at in range(0, count, 16):
        bits = simd.reinterpret(_scrambled(key, counters + at), np.uint32)
        _store(table, at, _uniform(bits), scale, limit, acceptance)


@inline
def refill(table: Array, scale: float, limit: float, acceptance: int, key: np.uint64) -> None:
    """Fill `table`, of `TABLE_SIZE`, so that `draw` gives variates times `scale`."""
    for half in range(2):
        bits = random_bits(key, half)
        multiplier, shift = np.uint32(bits | np.uint64(1)), np.uint32(bits >> np.uint64(32))
        for at in range(0, _HALF, 16):
            root = _uniform(simd.load(_SHUFFLE, at & (STRATA - 1)) * multiplier + shift)
            # The lesser of two draws exceeds x when both do.
            _store(table, half * _HALF + at, root * root, scale, limit, acceptance)


@inline
def next_bits(bits: np.uint64) -> np.uint64:
    """A step of Knuth's linear generator: cheap, and good in the high bits that `draw` reads."""
    return bits * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inline
def draw(table: Array, bits: np.uint64, like: Any) -> Any:
    """A variate for each lane of the vector `like`, which has at most 64."""
    first = np.int64(bits >> np.uint64(64 - _BITS))
    second = np.int64(bits >> np.uint64(64 - 2 * _BITS)) & (STRATA - 1)
    return simd.minimum(simd.load(table, first, like), simd.load(table, _HALF + second, like))
