"""Graphs in DIMACS form: `p edge NODES EDGES`, then a line `e NODE NODE` for each edge."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.arguments import Array
from hopfield.optimize.constrained.channels import MAX_SEPARATION, ChannelAllocation, Coloring
from hopfield.optimize.lines import Lines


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
    demands, listed = np.ones(nodes, np.int64), 0
    edges: dict[tuple[int, int], int] = {}
    for line in lines:
        letter, numbers = line[0].lower(), lines.parse(line[1:], "numbers after 'e' or 'n'")
        if letter == "e" and len(numbers) in (2, 3):
            a, b = (lines.whole(end, "a node", 1, nodes) - 1 for end in numbers[:2])
            gap = numbers[2] if weighted and len(numbers) == 3 else 1
            gap = lines.whole(gap, "a separation", 0, MAX_SEPARATION)
            edges[a, b] = max(gap, edges.get((a, b), 0))
            listed += 1
        elif letter == "n" and len(numbers) == 2:
            node = lines.whole(numbers[0], "a node", 1, nodes) - 1
            demands[node] = lines.whole(numbers[1], "a demand") if weighted else 1
        else:
            raise lines.error(f"found {line[:60]!r}; expected 'e NODE NODE' or 'n NODE WEIGHT'")
    # Published files disagree on whether an edge counts once or in both directions.
    if listed < claimed and 2 * listed != claimed:
        raise lines.error(f"the file ends after {listed:,} of {claimed:,} edges")
    ends = np.array(list(edges), np.int64).reshape(-1, 2).T
    return demands, sparse.csr_array((list(edges.values()), tuple(ends)), shape=(nodes, nodes))
