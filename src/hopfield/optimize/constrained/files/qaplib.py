"""QAPLIB files: the size, then two matrices."""

from pathlib import Path

from hopfield.optimize.constrained.qap import MAX_ITEMS, Qap
from hopfield.optimize.lines import Lines


def read_qap(path: Path) -> Qap:
    """Read a QAPLIB file. Some copies put a bound and the best known cost after the size."""
    lines = Lines(path)
    header = lines.numbers("the number of items")
    if len(header) > 3:
        raise lines.error(f"found {len(header):,} numbers; expected the number of items")
    size = lines.whole(header[0], "the number of items", 1, MAX_ITEMS)
    matrices = lines.stream(2 * size * size, "the two matrices")
    lines.end("the two matrices")
    return Qap(*matrices.reshape(2, size, size))
