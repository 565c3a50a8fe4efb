"""A table of cities: their coordinates, or the distances between them."""

import re
from pathlib import Path

import numpy as np

from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io.tables import Table
from hopfield.optimize.constrained.arcs import aligned
from hopfield.optimize.constrained.tsp import Tsp
from hopfield.optimize.square_tables import (
    doubtful_numbering,
    is_square,
    may_be_numbered,
    read_square,
)

_AXES = {
    "latitude": ("lat", "latitude"),
    "longitude": ("lon", "long", "lng", "longitude"),
    "x": ("x", "easting"),
    "y": ("y", "northing"),
    "z": ("z",),
}


def read_cities(path: Path) -> Tsp:
    """Read a row for each city: latitude and longitude, x and y, or its distance to every city."""
    table = read_square(path, lambda table: len(table.values) > 2 and _holds_distances(table))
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
    if not is_square(table):
        return False
    if table.names and table.columns and sorted(table.names) == sorted(table.columns):
        return True
    diagonal = np.nan_to_num(table.values.diagonal())
    return bool((diagonal == (diagonal[0] if len(diagonal) > 3 else 0)).all())


def _first_city_is_doubtful(values: Array) -> bool:
    """Beside an empty diagonal, whole numbers that are no real place's distances may be names."""
    edge, rest = values[1:, 0], values[1:, 1:]
    if len(edge) < 3 or not (np.isnan(rest.diagonal()).all() and may_be_numbered(values)):
        return False
    if not np.isfinite(edge).all() or (edge != np.floor(edge)).any():
        return False
    # The triangle inequality, but for rounding.
    too_short = rest < np.abs(edge[:, None] - edge) - 1
    too_long = np.isfinite(rest) & (rest > edge[:, None] + edge + 1)
    return bool(values[0, 0] == 0 or too_short.any() or too_long.any())


def _from_distances(table: Table) -> Tsp:
    """An empty cell takes the distance of the way back; with both empty there is no road."""
    if not (table.names or table.columns) and _first_city_is_doubtful(table.values):
        raise doubtful_numbering(table.values)
    values, names = aligned("distances", table.values, table.names, table.columns)
    below = np.tri(len(values), k=-1, dtype=bool)
    for triangle in (below, below.T):
        if not values[triangle].any():  # Zeros fill the half that was left out.
            values = np.where(triangle, values.T, values)
    values = np.where(np.isnan(values), values.T, values)
    return Tsp(np.where(np.isnan(values), np.inf, values), labels=names)
