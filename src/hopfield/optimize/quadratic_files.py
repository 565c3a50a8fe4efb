"""Readers of Max-Cut, QUBO and Ising files: lists of entries, or a matrix in a table or `.npy`."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.errors import FormatError
from hopfield.io.arrays import read_npy
from hopfield.optimize.lines import Lines
from hopfield.optimize.matrices import (
    MAX_VARIABLES,
    Labels,
    contradiction,
    named_matrix,
    square_matrix,
    undirected,
)
from hopfield.optimize.quadratic import Ising, MaxCut, Qubo
from hopfield.optimize.square_tables import is_square, read_square

_HEADER = "the numbers of variables and of entries (a whole matrix goes in a .csv or .npy file)"
MAX_UNLISTED = 2**20
"""The most variables that a header may claim beyond those its entries can name."""


def read_maxcut(path: Path) -> MaxCut:
    """A G-set or Biq Mac list of edges, or an adjacency matrix."""
    matrix, names, _ = _read(path)
    problem = MaxCut(matrix)
    problem.labels = names
    return problem


def read_qubo(path: Path) -> Qubo:
    """The matrix Q, or Biq Mac's list of one triangle of a symmetric Q."""
    matrix, names, listed = _read(path)
    if listed:
        upper = undirected("the file", matrix)
        matrix = upper + upper.T + sparse.diags_array(matrix.diagonal())
    problem = Qubo(matrix)
    problem.labels = names
    return problem


def read_ising(path: Path) -> Ising:
    """The matrix J or a list of its entries, with the biases on its diagonal."""
    matrix, names, _ = _read(path, mirrored=False)
    problem = Ising(matrix - sparse.diags_array(matrix.diagonal()), matrix.diagonal())
    problem.labels = names
    return problem


def _read(path: Path, mirrored: bool = True) -> tuple[Any, Labels, bool]:
    """The sparse matrix in a file, the names of its rows, and whether it came as a list.

    In a `mirrored` list, (i, j) and (j, i) are one entry.
    """
    suffix = path.suffix.lower()
    if suffix not in (".npy", ".csv", ".tsv"):
        return _read_entries(path, mirrored), None, True
    if suffix == ".npy":
        return *square_matrix("the matrix", read_npy(path)), False
    return *_read_matrix(path), False


def _read_matrix(path: Path) -> tuple[Any, Labels]:
    table = read_square(path)
    values, columns = table.values, table.columns
    if columns and not table.names and _lists_pairs(columns):
        raise FormatError(
            f"{path} lists pairs; expected a square matrix (a list goes in a .txt file, "
            "as a line `n m` and then m lines `i j weight`)"
        )
    missing = ~np.isfinite(values)
    below = np.tril(np.ones_like(missing), -1)
    for triangle in (below, below.T if is_square(table) else below):
        if missing[triangle].all():  # People leave the other half of a triangular matrix empty.
            values, missing = np.where(triangle, 0, values), missing & ~triangle
    if missing.any():
        place = table.locate(*np.argwhere(missing)[0])
        raise FormatError(f"{path}: {place} is empty or infinite; expected a number")
    return named_matrix("the matrix", values, table.names, columns)


def _lists_pairs(headings: list[str]) -> bool:
    first, *others = (heading.lower() for heading in headings)
    return len(others) <= 2 and (first in ("source", "from") or others[1:] == ["weight"])


def _read_entries(path: Path, mirrored: bool) -> Any:
    lines = Lines(path, comments=("#", "%"))
    while lines.remaining > 1 and lines.peek()[0].isalpha():
        lines.text("a title")
    size, count = lines.numbers(_HEADER, 2)
    count = lines.whole(count, "the number of entries", high=2**31)
    size = lines.whole(
        size, "the number of variables", 1, min(2 * count + MAX_UNLISTED, MAX_VARIABLES)
    )
    weighted = len(lines.peek().split()) != 2
    entries = lines.table(count, 2 + weighted, "two indices" + " and a weight" * weighted)
    rows, columns = lines.whole_columns(entries[:, :2], "an index", 1, size).T - 1
    lines.end(f"the {count:,} entries that the first line announces")
    weights = entries[:, 2] if weighted else np.ones(count)
    matrix = sparse.csr_array((weights, (rows, columns)), shape=(size, size))
    if mirrored and (clash := contradiction(matrix)):
        listings = np.isin(rows, clash) & np.isin(columns, clash) & (rows != columns)
        raise lines.error(
            "this pair is also listed the other way, with another weight; expected one weight",
            back=int(listings[::-1].argmax()),
        )
    return matrix
