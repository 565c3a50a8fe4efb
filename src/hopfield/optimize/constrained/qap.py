"""The quadratic assignment problem."""

from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.kernels.constrained import assignments
from hopfield.kernels.constrained.chance import new_stream
from hopfield.kernels.simd import aligned_zeros
from hopfield.optimize.constrained.base import Constrained, cooling
from hopfield.optimize.constrained.graded import HopfieldTank
from hopfield.optimize.constrained.permutations import (
    PermutationEnergy,
    Softassign,
    is_permutation,
    without_diagonal,
)
from hopfield.optimize.matrices import real_array
from hopfield.optimize.problem import Search

MAX_ITEMS = 2048


def _padded(array: Array) -> Array:
    """A copy whose rows start on cache lines."""
    *rest, width = array.shape
    copy = aligned_zeros((*rest, -(-width // assignments.LANES) * assignments.LANES), np.float64)
    copy[..., :width] = array
    return copy


def _couplings(flows: Array, distances: Array) -> assignments.Couplings:
    items, places = without_diagonal(flows), without_diagonal(distances)
    item_pairs, place_pairs = items + items.T, places + places.T
    if np.array_equal(items, items.T) or np.array_equal(places, places.T):
        terms = [item_pairs / 2], [place_pairs]
    else:
        terms = [items, items.T], [places, places.T]
    return assignments.Couplings(
        np.array(terms[0], order="C"), _padded(np.array(terms[1])), item_pairs, place_pairs
    )


class SwapAnnealer(Search):
    """Metropolis swaps. One sweep offers every pair once."""

    HOT, COLD = (0.03, 0.15), 0.002  # The share of a local minimum's uphill swaps that is accepted.
    first_sweeps = 256
    growth = 1.1

    def __init__(self, problem: "Qap", rng: np.random.Generator) -> None:
        self.problem, self.rng, self.stream = problem, rng, new_stream(rng)
        self.couplings = _couplings(problem.flows, problem.distances)
        self.line = np.outer(np.diag(problem.flows), np.diag(problem.distances))
        self.noise = rng.standard_exponential(2**12 + problem.size)
        self.moved = _padded(np.zeros(problem.size))
        self.best = rng.permutation(problem.size).astype(np.uint32)

    def _fields(self, order: Array) -> Array:
        items, places = self.couplings.items, self.couplings.places[:, order, : len(order)]
        fields: Array = (items.transpose(0, 2, 1) @ places).sum(axis=0) + self.line
        return fields

    def _rises(self, order: Array) -> Array:
        """What the uphill swaps from `order` would cost; a sample of them if they are many."""
        fields = self._fields(order)[:, order]
        moves = fields - np.diag(fields)[:, None]
        pairs = self.couplings.item_pairs * self.couplings.place_pairs[np.ix_(order, order)]
        changes = np.triu(moves + moves.T + pairs, 1)
        rises: Array = changes[changes > 1e-13 * np.abs(fields).max()]
        return rises[:: 1 + len(rises) // 2000]

    def restart(self) -> None:
        # Temperatures are read off the last run's answer, so they follow the valleys' own scale.
        rises = self._rises(self.best)
        self.hot = self.cold = 0.0
        if len(rises):
            grid = np.geomspace(rises.min() / 10, rises.max(), 32)
            shares = np.exp(-rises / grid[:, None]).mean(axis=1)
            wanted = np.log([self.rng.uniform(*self.HOT), self.COLD])
            self.hot, self.cold = np.exp(np.interp(wanted, np.log(shares), np.log(grid)))
        self.order = self.rng.permutation(self.problem.size).astype(np.uint32)
        self.fields = _padded(self._fields(self.order))
        self.best, self.excess = self.order.copy(), 0.0

    def _run(self, temperatures: Array) -> float:
        self.excess = assignments.anneal(
            self.couplings,
            self.order,
            self.fields,
            self.best,
            self.excess,
            temperatures,
            self.noise,
            self.moved,
            self.stream,
        )
        return self.problem._value(self.best)

    def advance(self, progress: Array) -> float:
        return self._run(cooling(self.hot, self.cold, progress))

    def finish(self) -> float:
        return self._run(np.zeros(4))

    def answer(self) -> Array:
        return self.best.astype(np.int64)


class Qap(Constrained):
    """Put n items in n places so that Σ flows[i, j] · distances[p[i], p[j]] is least.

    An answer is p, the place of each item. The matrices have shape (n, n), need not be symmetric,
    and their diagonals count.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": SwapAnnealer,
        "mean-field": Softassign,
        "hopfield-tank": HopfieldTank,
    }
    objective = "cost"

    def __init__(self, flows: ArrayLike, distances: ArrayLike) -> None:
        self.flows = real_array("flows", flows).copy()
        self.distances = real_array("distances", distances).copy()
        shape = self.flows.shape
        if len(shape) != 2 or shape[0] != shape[1] or self.distances.shape != shape:
            raise ValueError(
                f"flows has shape {shape} and distances {self.distances.shape}; "
                "expected two square matrices of one size"
            )
        self.size: int = shape[0]
        if not 1 <= self.size <= MAX_ITEMS:
            raise ValueError(f"there are {self.size:,} items; expected 1 to {MAX_ITEMS:,}")

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether `answer`, of shape (n,), uses every place once."""
        return is_permutation(answer, self.size)

    def _value(self, answer: Array) -> float:
        return float((self.flows * self.distances[answer][:, answer]).sum())

    def energy(self) -> PermutationEnergy:
        return PermutationEnergy(self.flows, self.distances)
