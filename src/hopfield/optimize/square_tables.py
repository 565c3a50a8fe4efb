"""Tables that may hold a square matrix, whose rows and columns people often number."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io.table_layout import DoubtfulHeaderError
from hopfield.io.tables import Table, read_table


def is_square(table: Table) -> bool:
    """Whether `table` has a column of numbers for each row."""
    return bool(len(table.values) == table.values.shape[1])


def read_square(path: Path, fits: Callable[[Table], bool] = is_square) -> Table:
    """Read a table. A doubtful first row is data or a header, whichever `fits`."""
    try:
        table = _without_numbering(read_table(path))
    except FormatError as error:
        if other := _other_reading(path, fits):
            return other
        if not isinstance(error.__cause__, DoubtfulHeaderError):
            raise
        read_table(path, header=False)  # A fault further down says more.
        raise FormatError(
            f"{path}: its first row counts up, so it may be a header or data; "
            "expected a square matrix, or words above the columns"
        ) from None
    if is_square(table) or not _starts_by_counting(table):
        return table
    return _other_reading(path, fits) or table


def may_be_numbered(values: Array) -> bool:
    """Whether the same numbers, no two alike, stand after the corner and below it."""
    edge = values[1:, 0]
    return np.array_equal(values[0, 1:], edge) and len(np.unique(edge)) == len(edge)


def doubtful_numbering(values: Array) -> ValueError:
    """The error for a table whose first row and column may or may not be data."""
    shown = ", ".join(f"{number:.15g}" for number in values[0, 1:4])
    return ValueError(
        f"its first row and column both run {shown}..., so they may be data or may number the "
        "rows and columns; put a word in the corner if they number them, or else a row of "
        "names above the table"
    )


def _other_reading(path: Path, fits: Callable[[Table], bool]) -> Table | None:
    for header in (False, True):
        with suppress(FormatError):
            if fits(table := _without_numbering(read_table(path, header=header))):
                return table
    return None


def _counts_up(numbers: Array) -> bool:
    return bool((np.diff(numbers) == 1).all())


def _starts_by_counting(table: Table) -> bool:
    if table.columns:
        return all(heading.isdecimal() for heading in table.columns)
    return _counts_up(table.values[0])


def _without_numbering(table: Table) -> Table:
    """Take the numbers that stand above and beside a matrix as the names of its rows."""
    values, columns = table.values, table.columns
    if table.names or len(values) < 2:
        return table
    if columns is None:
        if not _is_numbered(values):
            return table
        values, columns = values[1:], [f"{number:.15g}" for number in values[0]]
        table = replace(table, lines=table.lines[1:])
    names = [f"{number:.15g}" for number in values[:, 0]]
    if names != columns[1:]:
        return table
    return replace(table, values=values[:, 1:], names=names, columns=names, places=table.places[1:])


def _is_numbered(values: Array) -> bool:
    """A symmetric matrix's first row is its first column too, but its corner is no exception."""
    if not may_be_numbered(values):
        return False
    edge = values[1:, 0]
    counted = _counts_up(edge) and len(edge) >= (3 if edge[0] in (0, 1) else 6)  # Not by chance.
    if np.isnan(values[0, 0]):
        return counted or not np.isnan(values[1, 1])
    if counted:
        raise doubtful_numbering(values)
    return False
