"""Writing a table back in the dialect in which it was read."""

import csv
import io

import numpy as np

from hopfield.arguments import Array
from hopfield.io.atomic import FilePath, replacing
from hopfield.io.table_cells import guarded, kind
from hopfield.io.tables import Table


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
        for place, row in enumerate(table.values):
            name = [guarded(table.names[place])] if table.names else []
            writer.writerow(name + _written(row, table.decimal))
        stream.detach()


def _written(row: Array, decimal: str) -> list[str]:
    if row.dtype.kind in "biu":
        return list(map(str, (row + 0).tolist()))
    # A float32 must not gain digits by passing through a Python float.
    numbers = map(str, row.tolist() if row.dtype == np.float64 else row)
    return [text.removesuffix(".0").replace("nan", "NA").replace(".", decimal) for text in numbers]
