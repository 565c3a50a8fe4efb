"""Turning what users hold (arrays, frames, sparse matrices, dicts, graphs) into a sparse matrix."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.arguments import Array

MAX_VARIABLES = 2**24
MAX_WEIGHT = 1e100  # Sums of squares of such weights stay finite.

Labels = list[Hashable] | None


def real_array(name: str, values: Any) -> Array:
    """`values` as finite float64."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from error
    if array.size and not max(array.max(), -array.min()) <= MAX_WEIGHT:
        wrong = array[~(np.abs(array) <= MAX_WEIGHT)].flat[0]
        raise ValueError(f"{name} holds {wrong}; expected finite numbers within ±{MAX_WEIGHT:g}")
    return array


def is_graph(source: Any) -> bool:
    """Whether `source` is a NetworkX graph, which is told without importing NetworkX."""
    return hasattr(source, "edges") and hasattr(source, "nodes")


def square_matrix(name: str, source: Any, named: Iterable[Hashable] = ()) -> tuple[Any, Labels]:
    """`source` as a float64 CSR array of our own, and the labels of its rows if they are not 0, 1…

    A dict maps pairs of labels to weights, and `named` adds labels that it may lack. A graph's
    edges weigh 1 unless they have a `weight`. Each pair or edge gives one entry, and repeats add.
    """
    if is_graph(source):
        return _from_edges(name, list(source.edges(data="weight", default=1)), [*source, *named])
    if isinstance(source, Mapping) and not sparse.issparse(source):
        for key in source:
            if not isinstance(key, tuple) or len(key) != 2:
                raise ValueError(f"{name} has the key {key!r}; expected pairs such as (0, 1)")
        return _from_edges(name, [(*pair, weight) for pair, weight in source.items()], named)
    if hasattr(source, "columns") and hasattr(source, "index"):
        return named_matrix(name, source, list(source.index), list(source.columns))
    if not sparse.issparse(source):
        source = real_array(name, source)
    if source.ndim != 2 or source.shape[0] != source.shape[1]:
        hint = ", not a list of pairs" * (source.shape[1:] in [(2,), (3,)])
        raise ValueError(f"{name} has shape {source.shape}; expected a square matrix{hint}")
    if source.shape[0] > MAX_VARIABLES:
        raise ValueError(f"{name} has {source.shape[0]:,} rows; the limit is {MAX_VARIABLES:,}")
    if not sparse.issparse(source):
        return sparse.csr_array(source), None
    entries = source.tocoo()  # Rebuilding from coordinates checks them.
    weights = real_array(name, entries.data)
    return sparse.csr_array((weights, (entries.row, entries.col)), shape=source.shape), None


def named_matrix(
    name: str, values: Any, rows: Sequence[Hashable] | None, columns: Sequence[Hashable] | None
) -> tuple[Any, Labels]:
    """`square_matrix` for a table that may name its rows, its columns or both, in any order."""
    matrix = square_matrix(name, real_array(name, values))[0]
    counted = [str(index) for index in range(matrix.shape[0])]
    if rows and columns and rows != columns:
        place = {label: index for index, label in enumerate(columns)}
        if set(rows) == set(place) and len(place) == len(rows):
            matrix = matrix[:, [place[label] for label in rows]].sorted_indices()
        elif astray := [row for index, row in enumerate(rows) if place.get(row, index) != index]:
            raise ValueError(
                f"{name} has {astray[0]!r} at different places among its rows and its columns, "
                "whose names differ; expected the same names for both"
            )
        elif list(map(str, rows)) == counted:
            rows = columns
    labels = rows or columns
    return matrix, list(labels) if labels and list(map(str, labels)) != counted else None


def _from_edges(
    name: str, edges: list[tuple[Hashable, Hashable, Any]], named: Iterable[Hashable]
) -> tuple[Any, Labels]:
    labels = list(dict.fromkeys([*named, *(end for edge in edges for end in edge[:2])]))
    if all(isinstance(label, Integral) for label in labels):
        labels.sort()  # type: ignore[call-arg]
    position = {label: index for index, label in enumerate(labels)}
    rows, columns = (np.array([position[edge[end]] for edge in edges], np.int32) for end in (0, 1))
    weights = real_array(name, [edge[2] for edge in edges])
    if weights.ndim > 1:
        raise ValueError(f"{name} has the weight {edges[0][2]!r}; expected one number")
    matrix = sparse.csr_array((weights, (rows, columns)), shape=(len(labels), len(labels)))
    return matrix, None if labels == list(range(len(labels))) else labels


def contradiction(matrix: Any) -> tuple[int, int] | None:
    """A pair (i, j) whose weight is given both ways and differs, if there is one."""
    upper, lower = _triangles(matrix)
    if not (upper.nnz and lower.nnz):
        return None
    both = (upper != 0).multiply(lower != 0)
    excess = (abs(upper - lower) - 1e-6 * abs(upper)).multiply(both).tocoo()
    wrong = np.flatnonzero(excess.data > 0)
    return (int(excess.row[wrong[0]]), int(excess.col[wrong[0]])) if len(wrong) else None


def undirected(name: str, matrix: Any) -> Any:
    """The upper triangle of an undirected graph whose edges `matrix` holds either way, or both."""
    upper, lower = _triangles(matrix)
    if not lower.nnz or not (upper != lower).nnz:
        return upper
    if pair := contradiction(matrix):
        raise ValueError(
            f"{name} has {matrix[pair]:g} at {pair} and {matrix[pair[::-1]]:g} at {pair[::-1]}; "
            "expected one weight for an edge"
        )
    return upper + (lower - lower.multiply(upper != 0))


def _triangles(matrix: Any) -> tuple[Any, Any]:
    """The parts above and below the diagonal, the second transposed."""
    return sparse.triu(matrix, 1, "csr"), sparse.triu(matrix.T, 1, "csr")
