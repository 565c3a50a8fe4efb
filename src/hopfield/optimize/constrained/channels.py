"""Channel allocation, and graph coloring as its simplest case."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield.arguments import Array, check_allocation
from hopfield.kernels.constrained import channels as kernels
from hopfield.optimize.constrained.base import Constrained, answer_array, whole_array
from hopfield.optimize.constrained.channel_energy import ChannelEnergy
from hopfield.optimize.constrained.eviction import EvictionAnnealer
from hopfield.optimize.constrained.graded import HopfieldTank, MeanField
from hopfield.optimize.matrices import Labels, is_graph, square_matrix
from hopfield.optimize.problem import Search

MAX_CALLS, MAX_SEPARATION, MAX_INTERFERENCE = 2**24, 2**16, 2**28
CLIQUE_TRIES, CLIQUE_POOL = 24, 1024


class ChannelAllocation(Constrained):
    """Give every call a channel, far enough from those that it would disturb, in the least span.

    An answer lists the channels, from 0, of the first cell's calls, then of the second's, and so
    on; `callers` holds each call's cell. The value is the highest channel plus one.

    Args:
        demands: How many channels each cell needs: shape (cells,), or a dict by the cells' names.
        separations: How far apart two cells' channels must be, 0 if they may be equal: a dense or
            sparse matrix, a dict keyed by pairs of cells, or a NetworkX graph with `weight`s. The
            diagonal, at least 1, is for calls in one cell. Of [i, j] and [j, i], the larger counts.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": EvictionAnnealer,
        "mean-field": MeanField,
        "hopfield-tank": HopfieldTank,
    }
    objective = "channels"

    def __init__(self, demands: ArrayLike | Mapping[Any, int], separations: Any) -> None:
        self.demands, gaps, self.labels = _matched(demands, separations)
        if not 1 <= (calls := self.demands.sum()) <= MAX_CALLS:
            raise ValueError(f"there are {calls:,} calls; expected 1 to {MAX_CALLS:,}")
        whole_array("separations", gaps.data, 0, MAX_SEPARATION)
        gaps = gaps.maximum(gaps.T).maximum(sparse.eye_array(len(self.demands)))
        self.separations = gaps = sparse.csr_array(gaps, dtype=np.int64)
        gaps.eliminate_zeros()
        crowding = np.maximum(self.demands, 1.0)
        if (pairs := crowding @ (gaps @ crowding)) > MAX_INTERFERENCE:
            raise ValueError(
                f"the separations of all pairs of calls add up to {pairs:,.0f}; "
                f"the limit is {MAX_INTERFERENCE:,}"
            )
        self.callers = np.repeat(np.arange(len(self.demands)), self.demands)
        self.firsts = np.append(0, self.demands.cumsum())
        self.cells = kernels.Cells(
            gaps.indptr.astype(np.int64),
            gaps.indices.astype(np.uint32),
            gaps.data.astype(np.int32),
            weights=gaps @ self.demands,
            callers=self.callers,
        )

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether every call has a channel, and all separations are kept."""
        channels = answer_array(answer, len(self.callers))
        # Each call looks into the sorted calls of each cell near it, and may find only itself.
        values, ranks = np.unique(channels, return_inverse=True)
        keys = np.sort(self.callers * len(values) + ranks)
        near = self.separations[self.callers].tocoo()
        base, own = near.col.astype(np.int64) * len(values), channels[near.row]
        low = np.searchsorted(keys, base + np.searchsorted(values, own - near.data + 1))
        high = np.searchsorted(keys, base + np.searchsorted(values, own + near.data))
        return bool(values[0] >= 0 and (high - low).sum() == len(channels))

    def _value(self, answer: Array) -> float:
        return float(answer.max() + 1)

    def bound(self) -> float:
        """The span of the busiest cell, or the calls of some cells that all disturb each other."""
        return self._bound

    @cached_property
    def _bound(self) -> float:
        best = int(((self.demands - 1) * self.separations.diagonal()).max()) + 1
        weights = self.cells.weights
        for cell in np.argsort(-weights)[:CLIQUE_TRIES]:
            pool = self.separations[[cell]].indices
            pool = pool[np.argsort(-weights[pool])[:CLIQUE_POOL]]
            joined = self.separations[pool][:, pool].toarray() > 0
            demands, left, total = self.demands[pool], np.ones(len(pool), bool), 0
            scores = joined @ demands
            while left.any():
                pick = np.where(left, scores, -1).argmax()
                total += demands[pick]
                dropped = left & (~joined[pick] | (np.arange(len(pool)) == pick))
                scores -= demands[dropped] @ joined[dropped]
                left &= ~dropped
            best = max(best, total)
        return float(best)

    def first_fit(self, order: Array, wishes: Array) -> Array:
        """Serve the cells in `order`: each call gets its wish if that is free, else the lowest."""
        room = int(wishes.max() + 2 * self.cells.weights.max() + self.cells.separations.max()) + 1
        check_allocation(f"{room:,} channels", 4 * room)
        channels = -1 - wishes
        kernels.first_fit(self.cells, self.firsts, order, channels, np.zeros(room, np.int32))
        return channels

    def greedy(self) -> Array:
        """The answer that serves the most disturbed cells first, each with the lowest channels."""
        order = np.argsort(-self.cells.weights, kind="stable")
        return self.first_fit(order, np.zeros(len(self.callers), np.int64))

    def energy(self) -> ChannelEnergy:
        return self.network(math.inf)

    def network(self, to_beat: float) -> ChannelEnergy:
        span = min(self.greedy().max() + 1, to_beat - 1)
        return ChannelEnergy(self, int(max(span, self.demands.max())))


def _matched(demands: Any, separations: Any) -> tuple[Array, Any, Labels]:
    """The demands and the separations, with the cells in one order, and the cells' names."""
    by_name = hasattr(demands, "keys")
    counts = [*dict(demands).values()] if by_name else demands
    counts = whole_array("demands", counts, 0, MAX_CALLS)
    names = list(demands.keys()) if by_name else range(counts.size)
    gaps, labels = square_matrix("separations", separations, names)
    if labels is not None or (by_name and set(names) == set(range(len(names)))):
        cells = labels or range(gaps.shape[0])
        places = {name: place for place, name in enumerate(names)}
        if unknown := [cell for cell in cells if cell not in places]:
            raise ValueError(
                f"separations has the cell {unknown[0]!r}; expected a dict of demands that names it"
            )
        if len(cells) == len(places):
            counts = counts[[places[cell] for cell in cells]]
    elif by_name:
        labels = list(names)
    if counts.shape != gaps.shape[:1]:
        raise ValueError(f"demands has shape {counts.shape}; expected {gaps.shape[:1]}")
    return counts, gaps, labels


class Coloring(ChannelAllocation):
    """Color a graph's nodes so that neighbors differ, with the fewest colors.

    An answer is each node's color, from 0, and the value is the highest color plus one.

    Args:
        graph: A NetworkX graph, a dict keyed by pairs of nodes, or a dense or sparse matrix in
            which each entry that is not zero is an edge. Loops are ignored.
    """

    objective = "colors"

    def __init__(self, graph: Any) -> None:
        edges = dict.fromkeys(graph.edges(), 1) if is_graph(graph) else graph  # Without weights.
        matrix, labels = square_matrix("graph", edges, graph if is_graph(graph) else ())
        if not matrix.shape[0]:
            raise ValueError("graph has no nodes; expected at least one")
        super().__init__(np.ones(matrix.shape[0]), (matrix != 0).astype(np.float64))
        self.labels = labels

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether every node has a color, and none has a neighbor's."""
        colors, graph = answer_array(answer, len(self.callers)), self.separations
        alike = np.repeat(colors, np.diff(graph.indptr)) == colors[graph.indices]
        return bool(colors.min() >= 0 and alike.sum() == len(colors))  # Each is like itself.
