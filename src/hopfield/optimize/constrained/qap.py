"""The quadratic assignment problem."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.kernels.constrained import assignments
from hopfield.kernels.constrained.chance import new_stream
from hopfield.optimize.constrained.arcs import aligned
from hopfield.optimize.constrained.base import Constrained, cooling
from hopfield.optimize.constrained.graded import HopfieldTank
from hopfield.optimize.constrained.permutations import (
    PermutationEnergy,
    Softassign,
    is_permutation,
    padded,
    without_diagonal,
)
from hopfield.optimize.matrices import real_array
from hopfield.optimize.problem import Search

MAX_ITEMS = 2048
SWEEP_WORK = 2**29  # The most fields that one sweep could update, which keeps it short.


def _couplings(flows: Array, distances: Array) -> assignments.Couplings:
    """The energy's terms, in single precision where every field is then still exact."""
    whole = not (flows % 1).any() and not (distances % 1).any()
    reach = np.abs(distances).max() * (np.abs(flows).sum(axis=0) + np.abs(flows).sum(axis=1)).max()
    dtype = np.float32 if whole and 8 * reach < 2**24 else np.float64
    items, places = without_diagonal(flows), without_diagonal(distances)
    item_pairs, place_pairs = items + items.T, places + places.T
    if np.array_equal(items, items.T):
        terms = [items], [place_pairs]
    elif np.array_equal(places, places.T):
        terms = [item_pairs], [places]
    else:
        terms = [items, items.T], [places, places.T]
    return assignments.Couplings(
        np.array(terms[0], dtype, order="C"),
        padded(np.array(terms[1]), dtype),
        np.ascontiguousarray(item_pairs, dtype),
        np.ascontiguousarray(place_pairs, dtype),
    )


class SwapAnnealer(Search):
    """Metropolis swaps under a thermostat. A sweep offers every pair, or some if n > 152."""

    # Uphill swaps per sweep and item. Each run draws its own from these ranges.
    HOT, COLD = (0.08, 4.0), (0.01, 0.06)
    first_sweeps = 512
    growth = 1.1

    def __init__(self, problem: "Qap", rng: np.random.Generator) -> None:
        self.problem, self.rng, self.stream = problem, rng, new_stream(rng)
        self.couplings = couplings = _couplings(problem.flows, problem.distances)
        self.items = int(np.clip(SWEEP_WORK // problem.size**3, 1, problem.size))
        self.line = np.outer(np.diag(problem.flows), np.diag(problem.distances))
        self.noise = rng.standard_exponential(2**11 + problem.size, couplings.items.dtype)

    def restart(self) -> None:
        size, items, places = self.problem.size, self.couplings.items, self.couplings.places
        order = self.rng.permutation(size).astype(np.uint32)
        fields = (items.transpose(0, 2, 1) @ places[:, order, :size]).sum(axis=0) + self.line
        # The thermostat's first guess: a fraction of what moving one item changes at random.
        unusual = fields - fields.mean(axis=0)
        levels = np.array([0, np.abs(unusual - unusual.mean(axis=1, keepdims=True)).mean() / 2])
        fields = padded(fields, items.dtype)
        self.state = assignments.State(order, fields, order.copy(), levels, self.noise)
        self.hot, self.cold = np.exp(self.rng.uniform(*np.log([self.HOT, self.COLD]).T))

    def _run(self, rates: Array) -> float:
        assignments.anneal(self.couplings, self.state, rates, self.items, self.stream)
        return self.problem._value(self.state.best)

    def advance(self, progress: Array) -> float:
        return self._run(self.items * cooling(self.hot, self.cold, progress))

    def finish(self) -> float:
        return self._run(np.zeros(4))

    def answer(self) -> Array:
        return self.state.best.astype(np.int64)


def _matrix(name: str, source: Any) -> Array:
    """A checked copy, with a data frame's columns in the order of its rows."""
    matrix = real_array(name, source)
    if hasattr(source, "columns") and matrix.shape == matrix.shape[::-1]:
        matrix = aligned(name, matrix, list(source.index), list(source.columns))[0]
    return matrix.copy()


class Qap(Constrained):
    """Put n items in n places so that Σ flows[i, j] · distances[p[i], p[j]] is least.

    An answer is p, the place of each item. The matrices have shape (n, n), need not be symmetric,
    and their diagonals count. A data frame's columns are matched to its rows by name.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": SwapAnnealer,
        "mean-field": Softassign,
        "hopfield-tank": HopfieldTank,
    }
    objective = "cost"

    def __init__(self, flows: ArrayLike, distances: ArrayLike) -> None:
        self.flows = _matrix("flows", flows)
        self.distances = _matrix("distances", distances)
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
