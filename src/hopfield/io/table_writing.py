"""Writing a table back in the dialect in which it was read."""

import codecs
from collections.abc import Iterable
from functools import partial

import numpy as np

from hopfield.arguments import Array
from hopfield.io.atomic import FilePath, replacing
from hopfield.io.table_cells import guarded, kind
from hopfield.io.tables import Table

_BLOCK_CELLS = 2**16


def write_table(path: FilePath, table: Table) -> None:
    """Write `table` in its own dialect, names first, so that `read_table` gives it back."""
    columns = table.columns
    if table.names and not columns and any(kind(name) != "text" for name in table.names):
        columns = [str(place) for place in range(table.values.shape[1])]  # Else names read as data.
    cells = partial(_cells, delimiter=table.delimiter)
    with replacing(path, durable=False) as file:

        def write(rows: Iterable[Iterable[str]]) -> None:
            text = "\n".join(map(table.delimiter.join, rows)) + "\n"
            file.write(text.encode(errors="backslashreplace"))

        if not "".join([table.name_heading, *(columns or []), *(table.names or [])]).isascii():
            file.write(codecs.BOM_UTF8)  # Without it Excel assumes a legacy encoding.
        if columns:
            write([cells(map(guarded, [table.name_heading] * bool(table.names) + columns))])
        step = max(1, _BLOCK_CELLS // table.values.shape[1])
        for start in range(0, len(table.values), step):
            block = table.values[start : start + step] + 0
            distinct, places = np.unique(block, return_inverse=True)  # Patterns repeat values.
            rows = cells(_written(distinct, table.decimal))[places.reshape(block.shape)]
            if table.names:
                rows = np.c_[cells(map(guarded, table.names[start : start + step])), rows]
            write(rows.tolist())


def _written(values: Array, decimal: str) -> list[str]:
    # A float32 must not gain digits by passing through a Python float.
    text = " ".join(map(str, values.tolist() if values.dtype == np.float64 else values)) + " "
    return text.replace(".0 ", " ").replace("nan", "NA").replace(".", decimal).split()


def _cells(texts: Iterable[str], delimiter: str) -> Array:
    """Quote the `texts` that need it. `csv.writer` takes as long as making the digits does."""
    cells, special = list(texts), {delimiter, '"', "\t", "\r", "\n"}
    joined = "".join(cells)
    if any(sign in joined for sign in special) or (delimiter == " " and "" in cells):
        cells = [
            cell if (cell or delimiter != " ") and special.isdisjoint(cell) else _quoted(cell)
            for cell in cells
        ]
    return np.array(cells, object)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
