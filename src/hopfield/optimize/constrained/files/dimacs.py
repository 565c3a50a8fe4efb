"""Graphs in DIMACS form: `p edge NODES EDGES`, then a line `e NODE NODE` for each edge."""

from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.arguments import Array
from hopfield.optimize.constrained.channels import (
    MAX_CALLS,
    MAX_SEPARATION,
    ChannelAllocation,
    Coloring,
)
from hopfield.optimize.lines import Lines

_EXPECTED = "'e NODE NODE' or 'n NODE WEIGHT'"
# By a line's letter and count of numbers: how many are nodes, and the last one's name and limit.
_FORMS = {
    ("e", 2): (2, "a separation", MAX_SEPARATION),
    ("e", 3): (2, "a separation", MAX_SEPARATION),
    ("n", 2): (1, "a demand", MAX_CALLS),
}


def read_coloring(path: Path) -> Coloring:
    """Read a graph. The weights of nodes and edges, if it has any, are ignored."""
    return Coloring(_read_graph(path, weighted=False)[1])


def read_channels(path: Path) -> ChannelAllocation:
    """Read cells with `e CELL CELL SEPARATION` and `n CELL DEMAND`; either number defaults to 1."""
    return ChannelAllocation(*_read_graph(path, weighted=True))


def _read_graph(path: Path, weighted: bool) -> tuple[Array, Any]:
    lines = Lines(path, comments=("c", "C", "#", "%"))
    expected = "a header such as 'p edge NODES EDGES'"
    header = lines.text(expected).split(maxsplit=2)
    if len(header) != 3 or header[0].lower() != "p":
        raise lines.error(f"found {' '.join(header)[:60]!r}; expected {expected}")
    sizes = lines.parse(header[2], "the numbers of nodes and edges", 2)
    nodes = lines.whole(sizes[0], "the number of nodes", 1)
    claimed = lines.whole(sizes[1], "the number of edges", 0, 2**40)
    demands, runs = np.ones(nodes, np.int64), [np.zeros((0, 3), np.int64)]
    for form, run in groupby(lines.ahead(), lambda line: (line[0].lower(), len(line[1:].split()))):
        if form not in _FORMS:
            raise lines.error(f"found {lines.text('')[:60]!r}; expected {_EXPECTED}")
        table = lines.table(len(list(run)), form[1], _EXPECTED, skip=1)
        count, what, most = _FORMS[form]
        ends = lines.whole_columns(table[:, :count], "a node", 1, nodes) - 1
        weights = np.ones(len(table), np.int64)
        if weighted and form[1] > count:
            weights = lines.whole_columns(table[:, count:], what, 0, most)[:, 0]
        if count == 1:
            demands[ends[:, 0]] = weights
        else:
            runs.append(np.column_stack([ends, weights]))
    edges = np.concatenate(runs)
    # Published files disagree on whether an edge counts once or in both directions.
    if len(edges) < claimed and 2 * len(edges) != claimed:
        raise lines.error(f"the file ends after {len(edges):,} of {claimed:,} edges")
    # Of an edge that is listed again, the widest separation counts.
    first, second, gaps = edges[np.argsort(-edges[:, 2], kind="stable")].T
    once = np.unique(first * nodes + second, return_index=True)[1]
    entries = gaps[once], (first[once], second[once])
    return demands, sparse.csr_array(entries, shape=(nodes, nodes))
