"""Fields by counting, for couplings that all have one size: a field is then a count of neighbors.

Adder circuits on whole words count for 256 replicas at once, in less time than it takes to
add weights for 64.
"""

from typing import Any

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline

WORDS = 4
"""The 64-bit words of replicas that are counted together."""

INPUTS = 8
"""Rows of neighbors are padded to a multiple of this."""

DIGITS = 8
"""The binary digits of a count. A longer row gives one count for each `CHUNK` of neighbors."""

CHUNK = 2**DIGITS - INPUTS


@inline
def _add_pair(digit: Any, first: Any, second: Any) -> tuple[Any, Any]:
    """A full adder in every bit: the new digit, and the carry."""
    return digit ^ first ^ second, (first & second) | (digit & (first | second))


@inline
def _add_four(
    ones: Any, twos: Any, spins: Array, sources: Array, edge: int
) -> tuple[Any, Any, Any]:
    first = simd.load(spins, simd.item(sources, edge), ones)
    ones, low = _add_pair(ones, first, simd.load(spins, simd.item(sources, edge + 1), ones))
    third = simd.load(spins, simd.item(sources, edge + 2), ones)
    ones, high = _add_pair(ones, third, simd.load(spins, simd.item(sources, edge + 3), ones))
    twos, carry = _add_pair(twos, low, high)
    return ones, twos, carry


@inline
def tally(spins: Array, sources: Array, edge: int, stop: int, digits: Array) -> int:
    """Count the set bits of the rows of `spins` that start at `sources[edge:stop]`.

    Writes the counts' digits, lowest first, to the rows of `digits`, and returns how many matter.
    """
    written = used = 0
    while edge < stop:
        size = min(stop - edge, CHUNK)
        ones = twos = fours = eights = d16 = d32 = d64 = d128 = simd.splat(
            spins.dtype.type(0), WORDS
        )
        end = edge + size
        while edge < end:
            ones, twos, low = _add_four(ones, twos, spins, sources, edge)
            ones, twos, high = _add_four(ones, twos, spins, sources, edge + 4)
            fours, carry = _add_pair(fours, low, high)
            eights, carry = eights ^ carry, eights & carry
            d16, carry = d16 ^ carry, d16 & carry
            d32, carry = d32 ^ carry, d32 & carry
            d64, d128 = d64 ^ carry, d128 | (d64 & carry)
            edge += INPUTS
        count = (ones, twos, fours, eights, d16, d32, d64, d128)
        for place in range(DIGITS):
            simd.store(digits, (written + place) * WORDS, count[place])
        used = written + 4 + (size >= 16) + (size >= 32) + (size >= 64) + (size >= 128)
        written += DIGITS
    return used


@inline
def _add_where(total: Any, digits: Array, at: int, weight: Any) -> Any:
    return simd.where(simd.from_bits(simd.item(digits, at), total), total + weight, total)


@inline
def weigh(digits: Array, used: int, weights: Array, floor: Any) -> tuple[Any, Any, Any, Any]:
    """For each word of replicas, `floor` plus the `weights` of the digits that are set."""
    first = second = third = fourth = floor
    for digit in range(used):
        at, weight = digit * WORDS, simd.item(weights, digit & (DIGITS - 1))
        first = _add_where(first, digits, at, weight)
        second = _add_where(second, digits, at + 1, weight)
        third = _add_where(third, digits, at + 2, weight)
        fourth = _add_where(fourth, digits, at + 3, weight)
    return first, second, third, fourth
