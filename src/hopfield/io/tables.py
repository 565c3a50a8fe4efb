"""Tables of numbers as people save them: any separator, titles, a header or none, names."""

import warnings
from dataclasses import dataclass
from itertools import islice

import clevercsv
import numpy as np

from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io.atomic import FilePath
from hopfield.io.table_body import evened, locate, read_body
from hopfield.io.table_cells import unguarded
from hopfield.io.table_layout import find_layout
from hopfield.io.table_rows import ONE_COLUMN, Lines, Row
from hopfield.io.text import read_utf8

_SAMPLE_CELLS, _SAMPLE_ROWS = 8000, 12
_MOST_TITLES = 1000
_TOTALS = {"total", "totals", "grand total", "sum"}


@dataclass(frozen=True)
class Table:
    """The numbers of a table, and what is needed to point at them or to write them back."""

    values: Array
    """Shape (rows, columns), float64. An empty cell, `NA` or `?` is NaN."""
    names: list[str] | None
    """Each row's name, if the table has a column of names."""
    columns: list[str] | None
    """The heading of each column of `values`, if the table has a header."""
    lines: Array
    """Where each row is in the file, from 1."""
    places: list[int]
    """Where each column is in the file, from 1."""
    name_heading: str = "label"
    delimiter: str = ","
    decimal: str = "."

    def locate(self, row: int, column: int) -> str:
        """Name the cell `values[row, column]` as a person who has the file open would."""
        return locate(self.lines[row], self.places[column], self.columns and self.columns[column])


def read_table(
    path: FilePath,
    *,
    header: bool | None = None,
    labels: str | None = None,
    width: int | None = None,
) -> Table:
    """Read a table of numbers, separated by commas, semicolons, tabs, bars or spaces.

    Titles, blank rows and decimal commas are understood. Names come from the column headed
    `label` or `name`, else from the first column of text, else from one headed `id` or `index`.

    Args:
        path: The file.
        header: Whether there is a header, for one made of numbers. Found out by default.
        labels: The column of names, by its heading or its number from 1.
        width: The number of columns expected. Empty columns at the edges are otherwise dropped.

    Raises:
        FormatError: A cell is no number, a row is short, or the table has two readings.
    """
    text = read_utf8(path)
    try:
        lines = Lines(text)
        layout = find_layout([row.cells for row in _sample(lines)], header, labels)
        first = next(islice(lines.rows(range(len(lines))), layout.start, None), None)
        if first is None:
            raise ValueError("it holds a header and no rows")
        values, names, numbers, decimal = read_body(lines, first.start, layout)
    except (ValueError, clevercsv.Error) as error:
        raise FormatError(f"{path}: {error}") from error

    headings = layout.headings or [""] * layout.width
    for place in layout.ignored_columns:
        name = f"column {place + 1}" + f" ({headings[place]})" * bool(headings[place])
        warnings.warn(f"{path}: {name} holds text, and is left out", stacklevel=2)
    if names and _ends_in_totals(values, names[-1]):
        warnings.warn(f"{path}: the totals in row {numbers[-1]} are left out", stacklevel=2)
        values, names, numbers = values[:-1], names[:-1], numbers[:-1]
    cells, column = evened(first, layout), layout.name_column
    bare = [not (headings[place] or cells[place]) for place in layout.value_columns]
    kept = _without_empty_edges(values, bare, width)
    places = layout.value_columns[kept]
    return Table(
        values=values[:, kept],
        names=names or None,
        columns=layout.headings and [unguarded(headings[place]) for place in places],
        lines=numbers,
        places=[place + 1 for place in places],
        name_heading=(column is not None and headings[column]) or "label",
        delimiter=lines.delimiter.replace(ONE_COLUMN, ","),
        decimal=decimal,
    )


def _sample(lines: Lines) -> list[Row]:
    width, places = lines.last_width(), range(len(lines))
    top = enumerate(islice(lines.rows(places), _MOST_TITLES))
    titles = next((count for count, row in top if 2 * len(row.cells) > width), 0)
    return list(islice(lines.rows(places), titles + max(_SAMPLE_ROWS, _SAMPLE_CELLS // width)))


def _ends_in_totals(values: Array, last_name: str) -> bool:
    if last_name.lower().rstrip(":") not in _TOTALS or len(values) < 2:
        return False
    sums = np.nansum(values[:-1], axis=0)
    return bool(np.all(np.isclose(values[-1], sums, rtol=1e-3) | np.isnan(values[-1])))


def _without_empty_edges(values: Array, bare: list[bool], width: int | None) -> slice:
    def is_empty(column: int) -> bool:
        return bare[column] and bool(np.isnan(values[:, column]).all())

    start, stop = 0, len(bare)
    while stop - start > (width or 1) and is_empty(stop - 1):
        stop -= 1
    while stop - start > (width or 1) and is_empty(start):
        start += 1
    return slice(start, stop)
