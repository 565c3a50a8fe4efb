"""Writing a table back in the dialect in which it was read."""

import csv
import io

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
    with replacing(path, durable=False) as file:
        stream = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        if not "".join([table.name_heading, *(columns or []), *(table.names or [])]).isascii():
            stream.write("\ufeff")  # Without it Excel assumes a legacy encoding.
        writer = csv.writer(stream, delimiter=table.delimiter, lineterminator="\n")
        if columns:
            writer.writerow(map(guarded, [table.name_heading] * bool(table.names) + columns))
        step = max(1, _BLOCK_CELLS // table.values.shape[1])
        for start in range(0, len(table.values), step):
            block = slice(start, start + step)
            rows = _written(table.values[block], table.decimal)
            if table.names:
                pairs = zip(table.names[block], rows, strict=True)
                rows = [[guarded(name), *row] for name, row in pairs]
            writer.writerows(rows)
        stream.detach()


def _written(values: Array, decimal: str) -> list[list[str]]:
    distinct, places = np.unique(values + 0, return_inverse=True)  # Patterns repeat their values.
    # A float32 must not gain digits by passing through a Python float.
    numbers = map(str, distinct.tolist() if distinct.dtype == np.float64 else distinct)
    texts = [text.removesuffix(".0").replace("nan", "NA").replace(".", decimal) for text in numbers]
    rows: list[list[str]] = np.array(texts, object)[places.reshape(values.shape)].tolist()
    return rows
