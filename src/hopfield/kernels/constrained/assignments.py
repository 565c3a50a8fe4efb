"""Metropolis dynamics on permutations, for the quadratic assignment problem.

The local field of every neuron "item i is at place a" is kept, so the cost of a swap is read from
four fields, and only an accepted swap costs more: one outer product for each term of the energy.
"""

from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.constrained.chance import below
from hopfield.kernels.jit import bare_kernel, inline

EXCESS, TEMPERATURE = 0, 1
GAIN = 0.01  # How much of the temperature one sweep may add, or about a quarter of what it may cut.
NARROW = 96
BALANCED = 1e-3
HOTTEST = 1e250


class Couplings(NamedTuple):
    """Item j at place b adds `Σ_t items[t, j, i] * places[t, b, a]` to the field of (i, a)."""

    items: Array  # (terms, n, n)
    places: Array  # (terms, n, n padded to whole vectors)
    item_pairs: Array  # (n, n): a matrix plus its transpose, with a zero diagonal
    place_pairs: Array


class State(NamedTuple):
    """A permutation, and what follows from it."""

    order: Array  # (n,): the place of each item
    fields: Array  # (n, n padded)
    best: Array
    levels: Array  # How much more `order` costs than `best`, and the temperature.
    noise: Array  # Many exponential variates, which saves a logarithm for each swap.


@inline
def _add(fields: Array, at: int, change: Any, weight: float) -> None:
    simd.store(fields, at, simd.multiply_add(change, weight, simd.load(fields, at)))


@inline
def _swap(couplings: Couplings, state: State, r: np.uint64, s: int) -> None:
    items, places, _, _ = couplings
    order, fields = state.order, state.fields
    count, width, lanes = len(order), fields.shape[1], simd.BYTES // fields.itemsize
    for term in range(len(items)):
        arrives, leaves = (term * count + order[s]) * width, (term * count + order[r]) * width
        # Narrow strips keep a vector in a register, but cross a large matrix's rows too often.
        if width <= NARROW:
            for a in range(0, width, lanes):
                change = simd.load(places, arrives + a) - simd.load(places, leaves + a)
                for i in range(np.uint64(count)):
                    weight = items[term, r, i] - items[term, s, i]
                    _add(fields, np.int64(i) * width + a, change, weight)
            continue
        for row in range(count):
            weight = items[term, r, row] - items[term, s, row]
            if weight:
                for a in range(0, width, lanes):
                    change = simd.load(places, arrives + a) - simd.load(places, leaves + a)
                    _add(fields, row * width + a, change, weight)
    order[r], order[s] = order[s], order[r]


@bare_kernel
def anneal(couplings: Couplings, state: State, rates: Array, items: int, stream: Array) -> None:
    """For each rate, offer `items` items, all or some at random, a swap with each earlier one.

    A rate is how many of those should go uphill. A thermostat sets the temperature by that, so it
    suits any scale of costs, and rises in a valley until the state escapes.
    """
    order, fields, best, levels, noise = state
    count = np.uint64(len(order))
    item_pairs, place_pairs = couplings.item_pairs, couplings.place_pairs
    for rate in rates:
        climbs, temperature = 0, noise.dtype.type(levels[TEMPERATURE] * (rate > 0))
        for turn in range(items):
            r = np.uint64(turn if items == len(order) else below(stream, len(order)))
            drawn = np.uint64(below(stream, len(noise) - len(order)))
            for s in range(r):
                here, there = order[r], order[s]
                change = (
                    (fields[r, there] - fields[r, here])
                    + (fields[s, here] - fields[s, there])
                    + item_pairs[r, s] * place_pairs[here, there]
                )
                if change < temperature * noise[drawn + s]:
                    _swap(couplings, state, r, s)
                    climbs += change > 0
                    levels[EXCESS] += change
                    if levels[EXCESS] < 0:
                        levels[EXCESS] = 0
                        for i in range(count):
                            best[i] = order[i]
        lack = max((rate - climbs) / max(rate, 1), -4)
        levels[TEMPERATURE] = min(levels[TEMPERATURE] * (1 + GAIN * lack), HOTTEST)


@bare_kernel
def balance(grid: Array, rows: Array, columns: Array, sums: Array, rounds: int) -> None:
    """Sinkhorn's scaling: find `rows` and `columns` that make a grid's lines sum to about 1.

    `grid` is positive but for zeros that pad its rows to whole vectors, `columns` starts as ones,
    and `sums` is working space of the same length.
    """
    count, width = grid.shape
    lanes = simd.BYTES // grid.itemsize
    for _ in range(rounds):
        for i in range(count):
            dots = simd.load(grid, i * width) * simd.load(columns, 0)
            for a in range(lanes, width, lanes):
                dots += simd.load(grid, i * width + a) * simd.load(columns, a)
            rows[i] = 1 / simd.total(dots)
        for a in range(0, width, lanes):
            totals = simd.load(grid, a) * rows[0]
            for i in range(1, count):
                totals += simd.load(grid, i * width + a) * rows[i]
            simd.store(sums, a, totals)
        worst = 0.0
        for a in range(count):
            worst = max(worst, abs(sums[a] * columns[a] - 1))
            columns[a] = 1 / sums[a]
        if worst < BALANCED:
            return
