"""A table of cities: their coordinates, or the distances between them."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from hopfield.errors import FormatError
from hopfield.io.tables import Table, read_table
from hopfield.optimize.constrained.arcs import aligned
from hopfield.optimize.constrained.tsp import Tsp

_AXES = {
    "latitude": ("lat", "latitude"),
    "longitude": ("lon", "long", "lng", "longitude"),
    "x": ("x", "easting"),
    "y": ("y", "northing"),
    "z": ("z",),
}


def read_cities(path: Path) -> Tsp:
    """Read a row for each city: latitude and longitude, x and y, or its distance to every city."""
    table = _read_table(path)
    values, axes = table.values, _headed_columns(table)
    count, width = values.shape
    globe = "latitude" in axes and "longitude" in axes
    if globe:
        columns = [axes["latitude"], axes["longitude"]]
    elif "x" in axes and "y" in axes:
        columns = [axes[axis] for axis in "xyz" if axis in axes]
    elif _holds_distances(table):
        return _from_distances(table)
    elif width == 2 and not axes:
        columns = [0, 1]
    elif width == 3 and not axes and (np.diff(values[:, 0]) == 1).all():
        columns = [1, 2]
    else:
        raise FormatError(
            f"{path} has {count} rows and {width} columns of numbers; expected a square table of "
            "distances, or columns headed x and y, or latitude and longitude"
        )
    limits = [90, 360] if globe else np.finfo(float).max
    for row, column in np.argwhere(~(np.abs(values[:, columns]) <= limits))[:1]:
        found = values[row, columns[column]]
        place, shown = table.locate(row, columns[column]), "empty" if np.isnan(found) else found
        raise FormatError(
            f"{path}: {place} is {shown}; expected a coordinate{' in degrees' * globe}"
        )
    return Tsp.from_points(
        values[:, columns], table.names if any(table.names or ()) else None, globe=globe
    )


def _read_table(path: Path) -> Table:
    """A doubtful first row is data or a header, whichever leaves a table of distances."""
    try:
        return _without_numbering(read_table(path))
    except FormatError:
        for header in (False, True):
            with suppress(FormatError):
                table = _without_numbering(read_table(path, header=header))
                if len(table.values) > 2 and _holds_distances(table):
                    return table
        raise


def _without_numbering(table: Table) -> Table:
    """Take the numbers that stand above and beside a table of distances as its cities' names."""
    values, columns = table.values, table.columns
    if table.names or len(values) < 2:
        return table
    if columns is None:
        # A symmetric table's first row is its first column too, but its corner is no exception.
        edge, diagonal = values[1:, 0], np.nan_to_num(values.diagonal(), nan=-1)
        odd_corner = np.isnan(values[0, 0]) and (diagonal[1] != -1 or (np.diff(edge) == 1).all())
        if not (odd_corner and np.array_equal(values[0, 1:], edge)):
            return table
        values, columns = values[1:], [f"{number:.15g}" for number in values[0]]
    names = [f"{number:.15g}" for number in values[:, 0]]
    if names != columns[1:]:
        return table
    return replace(table, values=values[:, 1:], names=names, columns=names)


def _headed_columns(table: Table) -> dict[str, int]:
    """The column of each axis that a heading names, as in `Lat`, `x (km)` or `coord_y`."""
    words = [set(re.findall(r"[^\W\d_]+", heading.lower())) for heading in table.columns or ()]
    found: dict[str, int] = {}
    for axis, names in _AXES.items():
        columns = [column for column, heading in enumerate(words) if heading.intersection(names)]
        if len(columns) == 1:
            found[axis] = columns[0]
    return found


def _holds_distances(table: Table) -> bool:
    """Whether it is square, with its rows' names above its columns or a filler on its diagonal."""
    if len(table.values) != table.values.shape[1]:
        return False
    if table.names and table.columns and sorted(table.names) == sorted(table.columns):
        return True
    diagonal = np.nan_to_num(table.values.diagonal())
    return bool((diagonal == (diagonal[0] if len(diagonal) > 3 else 0)).all())


def _from_distances(table: Table) -> Tsp:
    """An empty cell takes the distance of the way back; with both empty there is no road."""
    values, names = aligned(table.values, table.names, table.columns)
    below = np.tri(len(values), k=-1, dtype=bool)
    for triangle in (below, below.T):
        if not values[triangle].any():  # Zeros fill the half that was left out.
            values = np.where(triangle, values.T, values)
    values = np.where(np.isnan(values), values.T, values)
    return Tsp(np.where(np.isnan(values), np.inf, values), labels=names)
