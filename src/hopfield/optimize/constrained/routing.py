"""Shortest-path routing."""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield.arguments import Array
from hopfield.kernels.constrained import routes
from hopfield.optimize.constrained.base import Constrained, cooling, whole_array
from hopfield.optimize.constrained.energy import Energy, linear
from hopfield.optimize.constrained.graded import HopfieldTank
from hopfield.optimize.matrices import is_graph, square_matrix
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


class NextHopDescent(Search):
    """Each node switches to its best next hop, until none can.

    This landscape has no false minima, so the dynamics needs no heat and ends on a shortest route.
    """

    first_sweeps = 1

    def __init__(self, problem: "Routing", rng: np.random.Generator) -> None:
        self.problem = problem
        self.remaining, self.hops = problem.settle()

    def restart(self) -> None:
        pass

    def advance(self, progress: Array) -> float:
        return float(self.remaining[self.problem.source])

    def answer(self) -> Array:
        route = [self.problem.source]
        while self.hops[route[-1]] >= 0:
            route.append(self.hops[route[-1]])
        return np.array(route, np.int64)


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
            by pairs of nodes, or a matrix. In a dense one, 0 means no arc. Arcs run one way, from
            row to column, except in an undirected NetworkX graph.
        source: The first node, by the graph's own name for it.
        goal: The last node.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": NextHopDescent,
        "mean-field": NextHopSoftmax,
        "hopfield-tank": HopfieldTank,
    }
    objective = "length"
    ordered = True

    def __init__(self, graph: Any, source: Hashable, goal: Hashable) -> None:
        arcs = _shortest_arcs(graph) if is_graph(graph) else graph
        matrix, self.labels = square_matrix("graph", arcs, graph if is_graph(graph) else ())
        if matrix.nnz and matrix.data.min() < 0:
            raise ValueError(
                f"graph has an arc of length {matrix.data.min():g}; expected 0 or more"
            )
        self.size: int = matrix.shape[0]
        self.source, self.goal = self._position("source", source), self._position("goal", goal)
        matrix.sort_indices()
        entries = matrix.tocoo()
        kept = entries.row != entries.col
        self.tails, self.heads = (ends[kept].astype(np.int64) for ends in entries.coords)
        self.lengths = entries.data[kept]
        self.longest = float(matrix.max(axis=1).sum())  # No route leaves a node twice.

    def _position(self, name: str, node: Any) -> int:
        nodes = self.labels or range(self.size)
        if node not in nodes:
            raise ValueError(f"{name} is {node!r}; expected a node of the graph")
        return int(nodes.index(node))

    def _arcs(self, route: Array) -> Array | None:
        """The arcs that a route takes, or None if one does not exist."""
        keys = np.append(self.tails * self.size + self.heads, self.size**2)
        wanted = route[:-1] * self.size + route[1:]
        found = np.searchsorted(keys, wanted)
        return found if np.array_equal(keys[found], wanted) else None

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether `answer` leads from the source to the goal along arcs."""
        route = whole_array("answer", answer)
        if route.ndim != 1 or not route.size:
            raise ValueError(f"answer has shape {route.shape}; expected a list of nodes")
        inside = route.min() >= 0 and route.max() < self.size
        ends = route[0] == self.source and route[-1] == self.goal
        return bool(inside and ends and self._arcs(route) is not None)

    def _value(self, answer: Array) -> float:
        return float(self.lengths[self._arcs(answer)].sum())

    def settle(self) -> tuple[Array, Array]:
        """The network at rest: each node's distance to the goal, and its next hop or -1."""
        order = np.argsort(self.heads)
        starts = np.searchsorted(self.heads[order], np.arange(self.size + 1))
        remaining, hops = np.full(self.size, np.inf), np.full(self.size, -1)
        routes.settle(starts, self.tails[order], self.lengths[order], self.goal, remaining, hops)
        return remaining, hops

    def bound(self) -> float | None:
        """The shortest distance itself, if there is a route."""
        distance = float(self.settle()[0][self.source])
        return distance if distance < math.inf else None

    def follow(self, ranks: Array) -> Array:
        """Walk to the goal by the arcs of lowest finite rank, and back out of dead ends.

        If that cannot reach the goal, the route is the source alone.
        """
        starts = np.searchsorted(self.tails, np.arange(self.size + 1))
        came_from: dict[int, int] = {}
        waiting = [(self.source, -1)]
        while waiting and self.goal not in came_from:
            node, last = waiting.pop()
            if node not in came_from:
                came_from[node] = last
                arcs = starts[node] + np.argsort(-ranks[starts[node] : starts[node + 1]])
                waiting += [
                    (head, node) for head in self.heads[arcs[ranks[arcs] < np.inf]].tolist()
                ]
        route = [self.goal if self.goal in came_from else self.source]
        while route[-1] != self.source:
            route.append(came_from[route[-1]])
        return np.array(route[::-1], np.int64)

    def energy(self) -> RouteEnergy:
        return RouteEnergy(self)


def _shortest_arcs(graph: Any) -> dict[tuple[Hashable, Hashable], float]:
    """A graph's arcs, both ways if it is undirected, and the shortest of any parallel ones."""
    arcs: dict[tuple[Hashable, Hashable], float] = {}
    for tail, head, length in graph.edges(data="weight", default=1):
        for arc in [(tail, head)] + [(head, tail)] * (not graph.is_directed()):
            arcs[arc] = min(length, arcs[arc]) if arc in arcs else length
    return arcs
