"""The thermal loop. Each spin is one word, whose bits are its replicas: 64 of them, or just one."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline, kernel
from hopfield.kernels.variates import (
    DRAWS_PER_TABLE,
    below,
    draw,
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
def _at(array: Array, index: int) -> Any:
    """`array[index]` without the test for a negative index."""
    return simd.lane(simd.load(array, index, 1), 0)


@inline
def _add_if_up(total: Any, spins: Array, neighbors: Array, weights: Array, edge: int) -> Any:
    up = simd.from_bits(_at(spins, _at(neighbors, edge)), total)
    return simd.where(up, total + _at(weights, edge), total)


@inline
def _gather(
    spin: int, spins: Array, starts: Array, neighbors: Array, weights: Array, floors: Array
) -> Any:
    """A spin's field, summed afresh. Integers may wrap on the way, since the sum itself fits."""
    second = third = fourth = _zeros(spins, weights)
    first = second + _at(floors, spin)
    edge, stop = _at(starts, spin), _at(starts, spin + 1)
    while edge < stop:
        first = _add_if_up(first, spins, neighbors, weights, edge)
        second = _add_if_up(second, spins, neighbors, weights, edge + 1)
        third = _add_if_up(third, spins, neighbors, weights, edge + 2)
        fourth = _add_if_up(fourth, spins, neighbors, weights, edge + 3)
        edge += UNROLL
    return (first + second) + (third + fourth)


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
    start, stop = _at(starts, spin), _at(starts, spin + 1)
    if full and lanes == 1:  # With no replicas to fill a vector, the neighbors do.
        for at in range(0, len(fields), 32):
            row, held = simd.load(weights, start + at, 32), simd.load(fields, at, 32)
            simd.store(fields, at, simd.multiply_add(row, simd.lane(change, 0), held))
        return
    for edge in range(start, stop):
        at = _at(neighbors, edge) * lanes
        field = simd.load(fields, at, change)
        simd.store(fields, at, simd.multiply_add(change, _at(weights, edge), field))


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
    While many spins
    move, each field is summed when needed. Once fewer than `track_below` move in a sweep, `fields`
    are kept up to date instead, so that a spin at rest in every replica costs one comparison.
    """
    zeros, count = _zeros(spins, weights), len(spins)
    lanes = 64 if spins.itemsize == 8 else 1
    for temperature in temperatures:
        # Starting to track costs a sweep, so it is not given up at the first busier one.
        tracked = status[BUSY] < track_below + status[TRACKED] * (track_below // 4)
        if tracked and not status[TRACKED]:
            for spin in range(count):
                field = _gather(spin, spins, starts, neighbors, weights, floors)
                simd.store(fields, spin * lanes, field)
        scale = min(max(temperature / (2 * unit), 1e-30), 1e30)  # A flip costs twice the field.
        stream, busy = random_bits(key, status[SWEEPS]), 0
        for first in range(0, count, DRAWS_PER_TABLE):
            bits = random_bits(stream, ~first)
            if acceptance != DESCENT:
                refill(table, scale, limit, acceptance, bits)
            for step in range(first, min(first + DRAWS_PER_TABLE, count)):
                spin = below(random_bits(stream, step), count) if shuffled else step
                if tracked:
                    field = simd.load(fields, spin * lanes, zeros)
                else:
                    field = _gather(spin, spins, starts, neighbors, weights, floors)
                word, bits = _at(spins, spin), next_bits(bits)
                up = simd.from_bits(word, zeros)
                flips = simd.where(up, field, -field) <= draw(table, bits, zeros)
                flipped = simd.to_bits(flips)
                spins[np.uint64(spin)] = word ^ flipped
                busy += flipped != 0
                if tracked and flipped:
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
    total = _zeros(spins, out)
    for edge in range(len(rows)):
        unlike = _at(spins, _at(rows, edge)) ^ _at(spins, _at(columns, edge))
        weight = couplings[edge]
        total += simd.where(simd.from_bits(unlike, total), weight, -weight)
    for spin in range(len(spins)):
        total += simd.where(simd.from_bits(spins[spin], total), -biases[spin], biases[spin])
    simd.store(out, 0, total)
