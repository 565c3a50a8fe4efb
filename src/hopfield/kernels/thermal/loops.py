"""The thermal loop. A spin's replicas are the bits of a word: one, 64, or several words of 64."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline, kernel
from hopfield.kernels.thermal.tally import WORDS, tally, weigh
from hopfield.kernels.variates import (
    DRAWS_PER_TABLE,
    below,
    draw,
    fill,
    next_bits,
    random_bits,
    refill,
)

DESCENT = -1
"""In place of an acceptance rule: flip only what lowers the energy."""

UNROLL = 4
"""Rows of couplings are padded to a multiple of this."""

SWEEPS, BUSY, TRACKED = range(3)
"""Slots of `status`: the sweeps done, the spins that moved in the last, whether `fields` hold."""


def _zeros(spins: Array, weights: Array) -> Any:
    """A vector of the weights' type, with a lane for each replica."""
    raise NotImplementedError("only kernels can call this")


@overload(
    _zeros,
    strict=False,
    jit_options={"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True},
)  # type: ignore[untyped-decorator]
def _zeros_for(spins: Any, weights: Any) -> Any:
    lanes = 64 if spins.dtype == types.uint64 else 1
    return lambda spins, weights: simd.splat(weights.dtype.type(0), lanes)


@inline
def _add_if_up(total: Any, spins: Array, neighbors: Array, weights: Array, edge: int) -> Any:
    up = simd.from_bits(simd.item(spins, simd.item(neighbors, edge)), total)
    return simd.where(up, total + simd.item(weights, edge), total)


@inline
def _gather(
    spin: int, spins: Array, starts: Array, neighbors: Array, weights: Array, floors: Array
) -> Any:
    """A spin's field, summed afresh. Integers may wrap on the way, since the sum itself fits."""
    second = third = fourth = _zeros(spins, weights)
    first = second + simd.item(floors, spin)
    edge, stop = simd.item(starts, spin), simd.item(starts, spin + 1)
    while edge < stop:
        first = _add_if_up(first, spins, neighbors, weights, edge)
        second = _add_if_up(second, spins, neighbors, weights, edge + 1)
        third = _add_if_up(third, spins, neighbors, weights, edge + 2)
        fourth = _add_if_up(fourth, spins, neighbors, weights, edge + 3)
        edge += UNROLL
    return (first + second) + (third + fourth)


@inline
def _update(spins: Array, at: int, field: Any, variates: Any) -> tuple[Any, Any]:
    """The thermal rule, for one word. Returns the lanes that were up, and those that flipped."""
    word = simd.load(spins, at, 1)
    up = simd.from_bits(simd.lane(word, 0), field)
    flips = simd.where(up, field, -field) <= variates
    simd.store(spins, at, word ^ simd.to_bits(flips))
    return up, flips


@inline
def _scatter(
    spin: int,
    change: Any,
    lanes: int,
    full: bool,
    starts: Array,
    neighbors: Array,
    weights: Array,
    fields: Array,
) -> None:
    """Add a spin's `change`, −1, 0 or 1 in each lane, to its neighbors' fields."""
    start, stop = simd.item(starts, spin), simd.item(starts, spin + 1)
    if full and lanes == 1:  # With no replicas to fill a vector, the neighbors do.
        for at in range(0, len(fields), 32):
            row, held = simd.load(weights, start + at, 32), simd.load(fields, at, 32)
            simd.store(fields, at, simd.multiply_add(row, simd.lane(change, 0), held))
        return
    for edge in range(start, stop):
        at = simd.item(neighbors, edge) * lanes
        field = simd.load(fields, at, change)
        simd.store(fields, at, simd.multiply_add(change, simd.item(weights, edge), field))


@kernel
def sweep(
    starts: Array,
    neighbors: Array,
    weights: Array,
    floors: Array,
    full: bool,
    unit: float,
    limit: float,
    spins: Array,
    fields: Array,
    table: Array,
    status: Array,
    key: np.uint64,
    temperatures: Array,
    acceptance: int,
    shuffled: bool,
    track_below: int,
) -> None:
    """Update every spin once at each of `temperatures`.

    Spin i's field is `floors[i]` plus the `weights` of its neighbors that are up, in `unit`s.
    While many spins move, each field is summed when needed. Once fewer than `track_below` move in
    a sweep, `fields` are kept up to date instead, so that a spin at rest costs one comparison.

    If `spins` has rows of several words, `fields` is room for a `tally` of a spin's neighbors, and
    `weights` are those of its digits. The N rows are followed by their complements, then zeros.
    """
    zeros, count = _zeros(spins, weights), len(floors)
    lanes = 64 if np.iinfo(spins.dtype).bits == 64 else 1  # A constant, unlike `itemsize`.
    for temperature in temperatures:
        # Starting to track costs a sweep, so it is not given up at the first busier one.
        tracked = status[BUSY] < track_below + status[TRACKED] * (track_below // 4)
        if spins.ndim == 1 and tracked and not status[TRACKED]:
            for spin in range(count):
                field = _gather(spin, spins, starts, neighbors, weights, floors)
                simd.store(fields, spin * lanes, field)
        scale = min(max(temperature / (2 * unit), 1e-30), 1e30)  # A flip costs twice the field.
        stream, busy = random_bits(key, status[SWEEPS]), 0
        for first in range(0, count, DRAWS_PER_TABLE):
            bits, last = random_bits(stream, ~first), min(first + DRAWS_PER_TABLE, count)
            if acceptance != DESCENT and lanes == 1:
                fill(table, last - first, scale, limit, acceptance, bits)
            elif acceptance != DESCENT:
                refill(table, scale, limit, acceptance, bits)
            for step in range(first, last):
                spin = int(below(random_bits(stream, step), count)) if shuffled else step
                if spins.ndim == 2:
                    start, stop = simd.item(starts, spin), simd.item(starts, spin + 1)
                    digits = tally(spins, neighbors, start, stop, fields)
                    sums = weigh(fields, digits, weights, zeros + simd.item(floors, spin))
                    for word in range(WORDS):
                        at, bits = spin * WORDS + word, next_bits(bits)
                        _update(spins, at, sums[word], draw(table, bits, zeros))
                        simd.store(spins, at + count * WORDS, ~simd.load(spins, at, 1))
                else:
                    if tracked:
                        field = simd.load(fields, spin * lanes, zeros)
                    else:
                        field = _gather(spin, spins, starts, neighbors, weights, floors)
                    if lanes == 1:
                        variates = simd.load(table, step - first, zeros)
                    else:
                        bits = next_bits(bits)
                        variates = draw(table, bits, zeros)
                    up, flips = _update(spins, spin, field, variates)
                    busy += simd.any_lane(flips)
                    if tracked and simd.any_lane(flips):
                        change = simd.where(flips, simd.where(up, zeros - 1, zeros + 1), zeros)
                        _scatter(spin, change, lanes, full, starts, neighbors, weights, fields)
        status[SWEEPS], status[BUSY], status[TRACKED] = status[SWEEPS] + 1, busy, tracked
        if acceptance == DESCENT and not busy:
            return


@kernel
def energies(
    rows: Array, columns: Array, couplings: Array, biases: Array, spins: Array, out: Array
) -> None:
    """Write to `out` each replica's −Σ w·sᵢ·sⱼ − Σ b·s in float64, for edges listed once."""
    broken, whole = _zeros(spins, out), 0.0
    for edge in range(len(rows)):
        first, second = simd.item(rows, edge), simd.item(columns, edge)
        unlike = simd.from_bits(simd.item(spins, first) ^ simd.item(spins, second), broken)
        broken = simd.where(unlike, broken + couplings[edge], broken)
        whole += couplings[edge]
    total = 2 * broken - whole
    for spin in range(len(spins)):
        total += simd.where(simd.from_bits(spins[spin], total), -biases[spin], biases[spin])
    simd.store(out, 0, total)
