"""Metropolis dynamics on permutations, for the quadratic assignment problem.

The local field of every neuron "item i is at place a" is kept, so the cost of a swap is read from
four fields, and only an accepted swap costs more: one outer product for each term of the energy.
"""

from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.constrained.chance import below
from hopfield.kernels.jit import bare_kernel, inline
from hopfield.kernels.simd import load, multiply_add, store

LANES = 8


class Couplings(NamedTuple):
    """Item j at place b adds `Σ_t items[t, j, i] * places[t, b, a]` to the field of (i, a)."""

    items: Array  # (terms, n, n)
    places: Array  # (terms, n, n padded to LANES)
    item_pairs: Array  # (n, n): a matrix plus its transpose, with a zero diagonal
    place_pairs: Array


@inline
def _swap(couplings: Couplings, order: Array, fields: Array, r: int, s: int, moved: Array) -> None:
    items, places = couplings.items, couplings.places
    width = fields.shape[1]
    for term in range(len(items)):
        arrives, leaves = (
            (term * len(order) + order[s]) * width,
            (term * len(order) + order[r]) * width,
        )
        for a in range(0, width, LANES):
            store(moved, a, load(places, arrives + a) - load(places, leaves + a))
        for i in range(len(order)):
            weight = items[term, r, i] - items[term, s, i]
            if weight:
                for a in range(0, width, LANES):
                    at = i * width + a
                    store(fields, at, multiply_add(load(moved, a), weight, load(fields, at)))
    order[r], order[s] = order[s], order[r]


@bare_kernel
def anneal(
    couplings: Couplings,
    order: Array,
    fields: Array,
    best: Array,
    excess: float,
    temperatures: Array,
    noise: Array,
    moved: Array,
    stream: Array,
) -> float:
    """Offer every swap once at each temperature; return how much more `order` costs than `best`.

    `noise` holds many exponential variates, which saves a logarithm for each swap. `moved` is
    working space, as long as a row of `fields`.
    """
    count = np.uint64(len(order))
    item_pairs, place_pairs = couplings.item_pairs, couplings.place_pairs
    for temperature in temperatures:
        for r in range(count):
            drawn = np.uint64(below(stream, len(noise) - len(order)))
            for s in range(r):
                here, there = order[r], order[s]
                change = (
                    (fields[r, there] - fields[r, here])
                    + (fields[s, here] - fields[s, there])
                    + item_pairs[r, s] * place_pairs[here, there]
                )
                if change < temperature * noise[drawn + s]:
                    _swap(couplings, order, fields, r, s, moved)
                    excess += change
                    if excess < 0:
                        excess = 0.0
                        for i in range(count):
                            best[i] = order[i]
    return excess
