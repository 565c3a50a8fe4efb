"""The lengths of a graph's arcs, from whatever form they come in."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.arguments import Array
from hopfield.optimize.matrices import Labels, is_graph, named_matrix, square_matrix


def arc_matrix(name: str, graph: Any) -> tuple[Any, Labels]:
    """`square_matrix` for lengths: an infinite one is no arc, and parallel arcs do not add up."""
    nodes: list[Hashable] = []
    if is_graph(graph):
        nodes, graph = list(graph), _shortest_arcs(graph)
    if isinstance(graph, Mapping) and not sparse.issparse(graph):
        nodes += [end for arc in graph if isinstance(arc, tuple) for end in arc]
        graph = {arc: length for arc, length in graph.items() if length != math.inf}
    elif hasattr(graph, "columns"):
        graph = graph.replace(math.inf, 0)
    elif not sparse.issparse(graph):
        graph = np.where(np.asarray(graph) == math.inf, 0, graph)
    return square_matrix(name, graph, nodes)


def aligned(
    name: str, values: Array, rows: Sequence[Hashable] | None, columns: Sequence[Hashable] | None
) -> tuple[Array, Labels]:
    """A square table with its columns in the order of its rows, and the names of those."""
    # The table may hold infinities, so an identity matrix shows where each column goes.
    moved, names = named_matrix(name, np.eye(*values.shape), rows, columns)
    return values[:, np.argsort(moved.indices)], names


def _shortest_arcs(graph: Any) -> dict[tuple[Hashable, Hashable], float]:
    """A graph's arcs, both ways if it is undirected, and the shortest of any parallel ones."""
    arcs: dict[tuple[Hashable, Hashable], float] = {}
    for tail, head, length in graph.edges(data="weight", default=1):
        for arc in [(tail, head)] + [(head, tail)] * (not graph.is_directed()):
            arcs[arc] = min(length, arcs[arc]) if arc in arcs else length
    return arcs
