"""A table of cities: their coordinates, or the distances between them."""

import re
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
    table = read_table(path)
    values, axes = table.values, _headed_columns(table)
    count, width = values.shape
    globe = "latitude" in axes and "longitude" in axes
    if globe:
        columns = [axes["latitude"], axes["longitude"]]
    elif "x" in axes and "y" in axes:
        columns = [axes[axis] for axis in "xyz" if axis in axes]
    elif count == width and _holds_distances(table):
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
    """Whether a square table has its rows' names above its columns, or a filler on its diagonal."""
    if table.names and table.columns and sorted(table.names) == sorted(table.columns):
        return True
    diagonal = np.nan_to_num(table.values.diagonal())
    return bool((diagonal == (diagonal[0] if len(diagonal) > 3 else 0)).all())


def _from_distances(table: Table) -> Tsp:
    """An empty cell takes the distance of the way back; with both empty there is no road."""
    values, names = aligned(table.values, table.names, table.columns)
    values = np.where(np.isnan(values), values.T, values)
    return Tsp(np.where(np.isnan(values), np.inf, values), labels=names)
