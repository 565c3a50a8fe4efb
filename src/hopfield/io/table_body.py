"""A table's numbers and names: plain lines by a kernel, and the others cell by cell."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np

from hopfield import progress
from hopfield.arguments import Array, check_allocation
from hopfield.io.table_cells import decimal_marks, kind, read_number, unguarded
from hopfield.io.table_layout import Layout
from hopfield.io.table_rows import Lines, Row
from hopfield.kernels.threads import slices, spread

_BLOCK_CELLS = 2**16
_COMPILED_CELLS = 2**15  # A smaller table is read before Numba would have loaded.


class Body(NamedTuple):
    """The fields are those of `Table`."""

    values: Array
    names: list[str]
    lines: Array
    decimal: str


def read_body(lines: Lines, first: int, layout: Layout) -> Body:
    """Read the rows from the line `first` on."""
    if not layout.value_columns:
        raise ValueError("it holds names only; expected columns of numbers")
    shape = len(lines) - first, len(layout.value_columns)
    check_allocation("its numbers", 8 * shape[0] * shape[1])
    values = np.empty(shape)
    read, names = _read_plain(lines, first, layout, ".", values)
    # A number with a comma in it was not plain, so the lines that are left show the decimal mark.
    decimal = _find_decimal(lines, _left(lines, first, read), first, layout)
    if decimal != ".":
        read, names = _read_plain(lines, first, layout, decimal, values)
    left = _left(lines, first, read)
    with progress.task("Reading a table", len(left)) as advance:
        for row in lines.rows(left):
            place, cells = row.start - first, evened(row, layout)
            values[place] = _read_cells(cells, row.start + 1, layout, decimal)
            if layout.name_column is not None:
                names[place] = unguarded(cells[layout.name_column])
            read[place : row.stop - first] = False
            read[place] = True
            advance(1)
    numbers = np.arange(first + 1, len(lines) + 1)
    if read.all():
        return Body(values, names, numbers, decimal)
    return Body(values[read], list(compress(names, read.tolist())), numbers[read], decimal)


def locate(line: int, place: int, heading: object) -> str:
    """Name a cell as a person who has the file open would."""
    return f"row {line}, column {place}" + f" ({heading})" * bool(heading)


def evened(row: Row, layout: Layout) -> list[str]:
    """Return a cell for each of the table's columns, forgiving separators at the row's end."""
    cells = row.cells
    if len(cells) < layout.least_width or any(cells[layout.width :]):
        raise ValueError(
            f"row {row.start + 1} ends at column {len(cells)}; expected {layout.least_width} "
            f"(it starts with {cells[0][:40]!r})"
        )
    return cells[: layout.width] + [""] * (layout.width - len(cells))


def _left(lines: Lines, first: int, read: Array) -> Array:
    """Return the lines that are neither read nor empty."""
    places = np.flatnonzero(~read) + first
    return np.compress(lines.starts[places + 1] - lines.starts[places] > 1, places)


def _find_decimal(lines: Lines, left: Array, first: int, layout: Layout) -> str:
    def numbers_with(mark: str, places: Iterable[int]) -> Iterator[str]:
        rows = (evened(row, layout) for row in lines.rows(places) if mark in "".join(row.cells))
        found = ([cells[n] for n in layout.value_columns if mark in cells[n]] for cells in rows)
        return chain.from_iterable(islice(filter(None, found), 1000))

    example = next((cell for cell in numbers_with(",", left) if kind(cell) == "number"), None)
    if example is None:
        return "."
    marks = decimal_marks(numbers_with(",", left))
    if len(marks) > 1 and b"." in lines.text:
        # Only a point that cannot be grouping thousands says that the commas are.
        points = numbers_with(".", range(first, len(lines)))
        marks = decimal_marks(
            cell for cell in points if not re.fullmatch(r"-?\d{1,3}\.\d{3}", cell)
        )
    if len(marks) > 1 and lines.delimiter != ";":
        raise ValueError(
            f"{example!r} may have a decimal comma or a thousands separator; "
            "save the table without thousands separators, or with decimal points"
        )
    return marks[-1]


def _read_plain(
    lines: Lines, first: int, layout: Layout, decimal: str, values: Array
) -> tuple[Array, list[str]]:
    """Fill in the rows of `values` that are plainly written. Return which, and any names."""
    named, read = layout.name_column is not None, np.zeros(len(values), np.bool_)
    if values.size < _COMPILED_CELLS:
        return read, [""] * (len(values) * named)
    from hopfield.kernels.decimals import NAME, SKIP, read_decimals

    targets = np.full(layout.width, SKIP)
    targets[layout.value_columns] = range(len(layout.value_columns))
    if named:
        targets[layout.name_column] = NAME

    def names_in(block: slice) -> list[str]:
        starts = lines.starts[first + block.start : first + block.stop + 1]
        read[block], text = read_decimals(
            lines.text, starts, lines.delimiter, decimal, targets, values[block]
        )
        advance(block.stop - block.start)
        if not (named and read[block].any()):
            return [""] * (len(starts) - 1) * named
        names = map(str.strip, text.split("\n")[:-1])
        return list(map(unguarded, names) if "'" in text else names)

    with progress.task("Reading a table", len(values)) as advance:
        blocks = spread(names_in, slices(len(values), most=_BLOCK_CELLS // layout.width))
    return read, list(chain.from_iterable(blocks))


def _read_cells(cells: list[str], line: int, layout: Layout, decimal: str) -> list[float]:
    values = []
    for place in layout.value_columns:
        if (value := read_number(cells[place], decimal)) is None:
            where = locate(line, place + 1, layout.headings and layout.headings[place])
            style = f" with {decimal!r} as its decimal mark" * (kind(cells[place]) == "number")
            raise ValueError(f"{where} holds {cells[place][:40]!r}; expected a number{style}")
        values.append(value)
    return values
