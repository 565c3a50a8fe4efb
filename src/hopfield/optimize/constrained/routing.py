"""Shortest-path routing."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield.arguments import Array
from hopfield.kernels.constrained import routes
from hopfield.optimize.constrained.arcs import arc_matrix
from hopfield.optimize.constrained.base import Constrained, cooling, whole_array
from hopfield.optimize.constrained.energy import Energy, linear
from hopfield.optimize.constrained.graded import HopfieldTank
from hopfield.optimize.problem import Search


class RouteEnergy(Energy):
    """A neuron for each arc. One unit of flow leaves the source and arrives at the goal."""

    groups = 0

    def __init__(self, problem: "Routing") -> None:
        self.problem, self.size = problem, len(problem.lengths)
        arcs, shape = np.arange(self.size), (problem.size, self.size)
        leaving, entering = (
            sparse.csr_array((np.ones(self.size), (ends, arcs)), shape=shape)
            for ends in (problem.tails, problem.heads)
        )
        self.rules, self.totals = leaving - entering, np.zeros(problem.size)
        np.add.at(self.totals, [problem.source, problem.goal], [1, -1])
        # Flow cannot be wrong at one node alone, so any invalid state pays twice.
        self.penalty = 0.505 * problem.longest or 1.0

    def cost(self) -> Any:
        return linear(self.problem.lengths)

    def decode(self, bits: Array) -> Array:
        return self.problem.follow(np.where(bits, 0, np.inf))

    def round(self, activity: Array) -> Array:
        return self.problem.follow(-activity)


class HopDescent(Search):
    """Each node switches to its best hop, until none can.

    This landscape has no false minima, so the dynamics needs no heat and ends on a shortest route.
    """

    first_sweeps = 1

    def __init__(self, problem: "Routing", rng: np.random.Generator) -> None:
        self.problem = problem
        self.distance, self.route = problem.at_rest

    def restart(self) -> None:
        pass

    def advance(self, progress: Array) -> float:
        return self.distance

    def answer(self) -> Array:
        return self.route


class NextHopSoftmax(Search):
    """Each node spreads over its next hops by a softmax of the distance expected through each."""

    def __init__(self, problem: "Routing", rng: np.random.Generator) -> None:
        self.problem = problem
        self.nodes, self.starts, self.sizes = np.unique(
            problem.tails, return_index=True, return_counts=True
        )
        self.hot = float(problem.longest / problem.size) or 1.0

    def restart(self) -> None:
        self.remaining = np.full(self.problem.size, 2 * self.problem.longest + self.hot)
        self.remaining[self.problem.goal] = 0
        self.through = self.problem.lengths

    def advance(self, progress: Array) -> float:
        problem = self.problem
        for temperature in cooling(self.hot, 1e-6 * self.hot, progress):
            self.through = through = problem.lengths + self.remaining[problem.heads]
            least = np.repeat(np.minimum.reduceat(through, self.starts), self.sizes)
            weights = np.exp((least - through) / temperature)
            sums = np.add.reduceat([weights * through, weights], self.starts, axis=1)
            self.remaining[self.nodes] = sums[0] / sums[1]
            self.remaining[problem.goal] = 0
        return math.inf

    def finish(self) -> float:
        return self.problem.value(self.answer())

    def answer(self) -> Array:
        return self.problem.follow(self.through)


class Routing(Constrained):
    """The shortest route from `source` to `goal`. An answer lists its nodes, as positions from 0.

    Args:
        graph: The lengths of the arcs, none negative: a NetworkX graph with `weight`s, a dict keyed
            by pairs of nodes, or a matrix. Infinity means no arc, as does 0 in a dense matrix. Arcs
            run one way, from row to column, except in an undirected NetworkX graph.
        source: The first node, by the graph's own name for it.
        goal: The last node.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": HopDescent,
        "mean-field": NextHopSoftmax,
        "hopfield-tank": HopfieldTank,
    }
    objective = "length"
    ordered = True

    def __init__(self, graph: Any, source: Hashable, goal: Hashable) -> None:
        matrix, self.labels = arc_matrix("graph", graph)
        if matrix.nnz and matrix.data.min() < 0:
            raise ValueError(
                f"graph has an arc of length {matrix.data.min():g}; expected 0 or more"
            )
        self.size: int = matrix.shape[0]
        self.source, self.goal = self._position("source", source), self._position("goal", goal)
        self.matrix, self.lengths = matrix, matrix.data
        self.starts, self.heads = (
            np.asarray(each, np.int64) for each in (matrix.indptr, matrix.indices)
        )

    @cached_property
    def tails(self) -> Array:
        """The node that each arc leaves."""
        return np.repeat(np.arange(self.size), np.diff(self.starts))

    @cached_property
    def longest(self) -> float:
        """A length that no route exceeds, unless it leaves some node twice."""
        return float(self.matrix.max(axis=1).sum())

    def _position(self, name: str, node: Any) -> int:
        nodes = self.labels or range(self.size)
        if not isinstance(node, Hashable) or node not in nodes:
            raise ValueError(f"{name} is {node!r}; expected a node of the graph")
        return int(nodes.index(node))

    def _steps(self, route: Array) -> Array:
        """The lengths of those of a route's arcs that exist."""
        firsts, ends = self.starts[route[:-1]], self.starts[route[:-1] + 1]
        counts = ends - firsts
        leaving = np.arange(counts.sum()) + np.repeat(ends - counts.cumsum(), counts)
        return np.asarray(self.lengths[leaving[self.heads[leaving] == route[1:].repeat(counts)]])

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether `answer` leads from the source to the goal along arcs."""
        route = whole_array("answer", answer)
        if route.ndim != 1 or not route.size:
            raise ValueError(f"answer has shape {route.shape}; expected a list of nodes")
        inside = route.min() >= 0 and route.max() < self.size
        ends = route[0] == self.source and route[-1] == self.goal
        return bool(inside and ends and len(self._steps(route)) == len(route) - 1)

    def _value(self, answer: Array) -> float:
        return float(self._steps(answer).sum())

    @cached_property
    def at_rest(self) -> tuple[float, Array]:
        """The distance and the route on which the hops settle."""
        ways, hops = np.full(self.size, np.inf), np.full(self.size, -1)
        arcs, room = (self.starts, self.heads, self.lengths), len(self.lengths) + 2
        heap = np.empty(room), np.empty(room, np.int64)
        routes.settle(arcs, self.source, self.goal, ways, hops, heap)
        return float(ways[self.goal]), self._retrace(hops)

    def _retrace(self, hops: Array) -> Array:
        """The route by which the goal was reached, or else the source alone."""
        route = [self.goal if hops[self.goal] >= 0 else self.source]
        while route[-1] != self.source:
            route.append(hops[route[-1]])
        return np.array(route[::-1], np.int64)

    def bound(self) -> float | None:
        """The shortest distance itself, if there is a route."""
        distance = self.at_rest[0]
        return distance if distance < math.inf else None

    def follow(self, ranks: Array) -> Array:
        """Walk to the goal by the arcs of lowest finite rank, and back out of dead ends.

        If that cannot reach the goal, the route is the source alone.
        """
        starts, hops = self.starts, np.full(self.size, -1)
        waiting = [(self.source, self.source)]
        while waiting and hops[self.goal] < 0:
            node, last = waiting.pop()
            if hops[node] < 0:
                hops[node] = last
                arcs = starts[node] + np.argsort(-ranks[starts[node] : starts[node + 1]])
                waiting += [
                    (head, node) for head in self.heads[arcs[ranks[arcs] < np.inf]].tolist()
                ]
        return self._retrace(hops)

    def energy(self) -> RouteEnergy:
        return RouteEnergy(self)
