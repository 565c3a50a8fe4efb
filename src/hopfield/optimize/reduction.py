"""Exact removal of the spins that have few neighbors, which sparse problems are full of.

A spin with the field a·s₁ + b·s₂ + c·s₃ adds −|a·s₁ + b·s₂ + c·s₃| to the lowest energy. That is a
constant plus couplings among s₁, s₂ and s₃, which can take its place. A bias counts as a coupling
to one more spin, which is always up.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hopfield.arguments import Array
from hopfield.kernels.thermal.network import common_unit

MAX_ROUNDS = 24
WORTH_A_ROUND = 0.01  # The least share of spins that a round must remove.


class _Round(NamedTuple):
    """Spins removed together, none coupled to another. The other two have shape (spins, 3)."""

    spins: Array
    neighbors: Array
    weights: Array


class Reduction:
    """A smaller network whose ground states extend to those of the one given.

    `couplings` is sparse and upper triangular, for the energy −s'·couplings·s − biases·s.
    """

    def __init__(self, couplings: Any, biases: Array) -> None:
        self._size, self._rounds = len(biases), list[_Round]()
        self._kept = np.arange(self._size)
        self.couplings, self.biases = couplings, biases
        degrees = np.diff(couplings.indptr) + np.bincount(couplings.indices, minlength=self._size)
        if np.count_nonzero(degrees <= 3) <= WORTH_A_ROUND * self._size:
            return
        graph = sparse.hstack([couplings, sparse.csr_array(biases[:, None])], "csr")
        graph.resize(self._size + 1, self._size + 1)
        graph = graph + graph.T
        # In whole units, couplings that cancel leave nothing behind.
        sizes = np.abs(graph.data)
        if unit := common_unit(sizes, sizes.max() * 2.0**-23) if len(sizes) else None:
            graph.data = np.rint(graph.data / unit)
        priority = np.random.default_rng(0).permutation(self._size + 1)
        for _ in range(MAX_ROUNDS):
            chosen = _independent(graph, priority[: graph.shape[0]])
            if len(chosen) <= WORTH_A_ROUND * len(self._kept):
                break
            graph = self._remove(graph, chosen)
        graph *= unit or 1
        self.couplings = sparse.triu(graph[:-1, :-1], 1, "csr")
        self.biases = graph[[-1], :-1].toarray()[0]

    def extend(self, up: Array) -> Array:
        """The best state of all spins that agrees with `up`, a boolean state of those kept."""
        spins = np.ones(self._size + 1, np.int8)
        spins[self._kept] = 2 * up.view(np.int8) - 1
        for removed in reversed(self._rounds):
            fields = np.einsum("ij,ij->i", removed.weights, spins[removed.neighbors])
            spins[removed.spins] = np.where(fields >= 0, 1, -1)
        return spins[:-1] > 0

    def _remove(self, graph: Any, chosen: Array) -> Any:
        rows = graph[chosen]
        filled = np.arange(3) < np.diff(rows.indptr)[:, None]
        neighbors, weights = np.full(filled.shape, graph.shape[0] - 1), np.zeros(filled.shape)
        neighbors[filled], weights[filled] = rows.indices, rows.data
        numbers = np.append(self._kept, self._size)
        self._rounds.append(_Round(numbers[chosen], numbers[neighbors], weights))
        # Each pair gets half the gain in the field's mean strength from being alike and not unlike,
        # in a form that loses no small weight beside a huge one.
        own, first, second = (np.roll(weights, shift, 1) for shift in range(3))
        weaker, stronger = np.sort(np.abs([first, second]), axis=0)
        strength = np.clip((stronger - np.abs(own) + weaker) / 2, 0, weaker)
        coupling = strength * np.sign(first) * np.sign(second)
        ends = tuple(np.roll(neighbors, shift, 1).ravel() for shift in (1, 2))
        added = sparse.csr_array((coupling.ravel(), ends), shape=graph.shape)
        staying = np.delete(np.arange(graph.shape[0]), chosen)
        self._kept = numbers[staying[:-1]]
        return (graph + added + added.T)[staying][:, staying]


def _independent(graph: Any, priority: Array) -> Array:
    """Spins of low degree, no two of them coupled. The last spin, for biases, is never one."""
    degrees = np.diff(graph.indptr)
    low = np.flatnonzero(degrees[:-1] <= 3)
    rank = degrees[low] * np.int64(priority.max() + 1) + priority[low]
    pairs = graph[low][:, low].tocoo()
    return np.delete(low, pairs.row[rank[pairs.row] > rank[pairs.col]])
