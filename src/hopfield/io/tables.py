"""Tables of numbers as people save them: any separator, titles, a header or none, names."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import clevercsv
import numpy as np

from hopfield import progress
from hopfield.arguments import Array, check_allocation
from hopfield.errors import FormatError
from hopfield.io.atomic import FilePath
from hopfield.io.table_body import read_body
from hopfield.io.table_cells import (
    SEPARATOR,
    Row,
    Rows,
    decimal_marks,
    find_delimiter,
    kind,
    read_number,
    split_rows,
    unguarded,
)
from hopfield.io.table_layout import Layout, find_layout
from hopfield.io.text import decode
from hopfield.kernels.threads import slices, spread

_SAMPLE_CELLS, _SAMPLE_ROWS = 8000, 12
_MOST_TITLES = 1000
_HEAD_BYTES, _HEAD_LINES = 2**15, 32
_LONG_BYTES = 2**20
_BLOCK_CELLS = 2**18
_COMPILED_CELLS = 2**15  # A smaller table is read before Numba would have loaded.
_PLAIN_LINE = re.compile(rb"(?:[\d\s,;|.?+-]|(?<=[\d.])e|nan?|true|false)*+", re.IGNORECASE)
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
    lines: list[int]
    """Where each row is in the file, from 1."""
    places: list[int]
    """Where each column is in the file, from 1."""
    name_heading: str = "label"
    delimiter: str = ","
    decimal: str = "."

    def locate(self, row: int, column: int) -> str:
        """Name the cell `values[row, column]` as a person who has the file open would."""
        return _locate(self.lines[row], self.places[column], self.columns and self.columns[column])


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
    content = Path(path).read_bytes()
    if len(content) > _LONG_BYTES:
        with suppress(FormatError):  # The whole file explains it better than its head.
            if table := _read_numbers_only(content, path, header, labels, width):
                return table
    return _parse(content, path, header, labels, width)


def _read_numbers_only(
    content: bytes, path: FilePath, header: bool | None, labels: str | None, width: int | None
) -> Table | None:
    """Read a long table of nothing but plain numbers, making no Python object of each line."""
    cut = content.find(b"\n", _HEAD_BYTES) + 1
    for _ in range(_HEAD_LINES):
        cut = cut and content.find(b"\n", cut) + 1
    if not 0 < cut < len(content) // 2:
        return None
    last = content[content.rfind(b"\n", 0, cut - 1) : cut]
    if not _PLAIN_LINE.fullmatch(last):
        return None
    head = _parse(content[:cut], path, header, labels, width)
    if head.names or head.places != list(range(1, len(head.places) + 1)):
        return None
    values = read_body(content, cut, head.values, head.delimiter, head.decimal)
    if values is None:
        return None
    first = decode(content[:cut], path).count("\n") + 1
    lines = head.lines + list(range(first, first + len(values) - len(head.values)))
    return replace(head, values=values, lines=lines)


def _parse(
    content: bytes, path: FilePath, header: bool | None, labels: str | None, width: int | None
) -> Table:
    lines = decode(content, path).split("\n")
    try:
        delimiter = find_delimiter(lines) if any(map(str.strip, lines)) else ","
        if delimiter is None:
            raise ValueError("its separator is unclear; expected commas, semicolons or tabs")
        rows = split_rows(lines, delimiter)
        del lines
        layout = find_layout([row.cells for row in _sample(rows)], header, labels)
        rows = rows.part(slice(layout.start, None))
        if not rows:
            raise ValueError("it holds a header and no rows")
        decimal = _find_decimal(rows, layout, delimiter)
        values = _read_values(rows, layout, decimal)
    except (ValueError, clevercsv.Error) as error:
        raise FormatError(f"{path}: {error}") from error

    headings = layout.headings or [""] * layout.width
    for place in layout.ignored_columns:
        name = f"column {place + 1}" + f" ({headings[place]})" * bool(headings[place])
        warnings.warn(f"{path}: {name} holds text, and is left out", stacklevel=2)
    names = None
    if (column := layout.name_column) is not None:
        names = list(map(unguarded, rows.column(column)))
        if _ends_in_totals(values, names[-1]):
            warnings.warn(f"{path}: the totals in row {rows[-1].line} are left out", stacklevel=2)
            values, names, rows = values[:-1], names[:-1], rows.part(slice(-1))
    first = _evened(rows[0], layout)
    bare = [not (headings[place] or first[place]) for place in layout.value_columns]
    kept = _without_empty_edges(values, bare, width)
    places = layout.value_columns[kept]
    return Table(
        values=values[:, kept],
        names=names,
        columns=layout.headings and [unguarded(headings[place]) for place in places],
        lines=rows.lines,
        places=[place + 1 for place in places],
        name_heading=(column is not None and headings[column]) or "label",
        delimiter="," if delimiter == SEPARATOR else delimiter,
        decimal=decimal,
    )


def _sample(rows: Rows) -> Rows:
    width = rows[-1].width if rows else 1
    titles = next(
        (n for n, row in enumerate(islice(rows, _MOST_TITLES)) if 2 * row.width > width), 0
    )
    return rows.part(slice(titles + max(_SAMPLE_ROWS, _SAMPLE_CELLS // width)))


def _locate(line: int, place: int, heading: object) -> str:
    return f"row {line}, column {place}" + f" ({heading})" * bool(heading)


def _evened(row: Row, layout: Layout) -> list[str]:
    """Return a cell for each of the table's columns, forgiving separators at the row's end."""
    cells = row.cells
    if len(cells) < layout.least_width or any(cells[layout.width :]):
        raise ValueError(
            f"row {row.line} ends at column {len(cells)}; expected {layout.least_width} "
            f"(it starts with {cells[0][:40]!r})"
        )
    return cells[: layout.width] + [""] * (layout.width - len(cells))


def _find_decimal(rows: Rows, layout: Layout, delimiter: str) -> str:
    def numbers_with(mark: str) -> Iterator[str]:
        for row in islice(rows.containing(mark), 1000):
            cells = _evened(row, layout)
            yield from (cells[place] for place in layout.value_columns if mark in cells[place])

    example = next((cell for cell in numbers_with(",") if kind(cell) == "number"), None)
    if example is None:
        return "."
    marks = decimal_marks(numbers_with(","))
    if len(marks) > 1:
        # Only a point that cannot be grouping thousands says that the commas are.
        points = (cell for cell in numbers_with(".") if not re.fullmatch(r"-?\d{1,3}\.\d{3}", cell))
        marks = decimal_marks(points)
    if len(marks) > 1 and delimiter != ";":
        raise ValueError(
            f"{example!r} may have a decimal comma or a thousands separator; "
            "save the table without thousands separators, or with decimal points"
        )
    return marks[-1]


def _read_values(rows: Rows, layout: Layout, decimal: str) -> Array:
    check_allocation("its numbers", 8 * len(rows) * len(layout.value_columns))
    if not layout.value_columns:
        raise ValueError("it holds names only; expected columns of numbers")
    values = np.empty((len(rows), len(layout.value_columns)))
    left = (
        range(len(rows))
        if values.size < _COMPILED_CELLS
        else _read_plain(rows, layout, decimal, values)
    )
    with progress.task("Reading a table", len(left)) as advance:
        for place in left:
            values[place] = _read_cells(rows[place], layout, decimal)
            advance(1)
    return values


def _read_plain(rows: Rows, layout: Layout, decimal: str, values: Array) -> list[int]:
    """Fill in the rows of `values` whose numbers are plainly written, and return the others."""
    from hopfield.kernels.decimals import read_decimals

    targets = np.full(layout.width, -1)
    targets[layout.value_columns] = range(len(layout.value_columns))

    def read(block: slice) -> Array:
        texts, separators = rows.texts[block], rows.separators[block]
        left = read_decimals(texts, separators, decimal, targets, values[block])
        left += block.start
        advance(block.stop - block.start)
        return left

    with progress.task("Reading a table", len(rows)) as advance:
        blocks = spread(read, slices(len(rows), most=_BLOCK_CELLS // layout.width))
    return [int(place) for left in blocks for place in left]


def _read_cells(row: Row, layout: Layout, decimal: str) -> list[float]:
    cells, values = _evened(row, layout), []
    for place in layout.value_columns:
        if (value := read_number(cells[place], decimal)) is None:
            where = _locate(row.line, place + 1, layout.headings and layout.headings[place])
            style = f" with {decimal!r} as its decimal mark" * (kind(cells[place]) == "number")
            raise ValueError(f"{where} holds {cells[place][:40]!r}; expected a number{style}")
        values.append(value)
    return values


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
