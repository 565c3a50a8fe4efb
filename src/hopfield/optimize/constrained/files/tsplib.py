"""TSPLIB files (Reinelt, 1991), symmetric and asymmetric."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from hopfield.arguments import Array
from hopfield.optimize.constrained.files.cities import read_cities
from hopfield.optimize.constrained.files.metrics import METRICS, distance_matrix
from hopfield.optimize.constrained.roads import MAX_CITIES
from hopfield.optimize.constrained.tsp import Tsp
from hopfield.optimize.lines import Lines
from hopfield.optimize.matrices import real_array

# Whether a layout fills the upper triangle row by row, and whether it has the diagonal.
# One triangle by columns is the other by rows.
_TRIANGLES = {
    "UPPER_ROW": (True, False),
    "LOWER_COL": (True, False),
    "UPPER_DIAG_ROW": (True, True),
    "LOWER_DIAG_COL": (True, True),
    "LOWER_ROW": (False, False),
    "UPPER_COL": (False, False),
    "LOWER_DIAG_ROW": (False, True),
    "UPPER_DIAG_COL": (False, True),
}
_CHOICES: dict[str, Collection[str]] = {
    "TYPE": ("TSP", "ATSP"),
    "EDGE_WEIGHT_TYPE": (*METRICS, "EXPLICIT"),
    "EDGE_WEIGHT_FORMAT": ("FULL_MATRIX", *_TRIANGLES, "FUNCTION"),
}
_IGNORED = ("NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE")
_ENTRY = re.compile(r"(\w*)\s*:?\s*(.*)")
_OPENING = re.compile(r"(NAME|TYPE|COMMENT|DIMENSION)\s*:", re.IGNORECASE)


def read_tsp(path: Path) -> Tsp:
    """Read a TSPLIB file or, if it neither has that extension nor starts like one, a table."""
    lines = Lines(path)
    if path.suffix.lower() in (".tsp", ".atsp") or _OPENING.match(lines.peek()):
        return _Reader(lines).read()
    return read_cities(path)


class _Reader:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.settings: dict[str, str] = {}
        self.sections: dict[str, Array] = {}

    def read(self) -> Tsp:
        if not self.lines.remaining:
            raise self.lines.error("the file is empty; expected a TSPLIB header")
        for line in self.lines:
            key, value = _ENTRY.findall(line.upper())[0]
            if key == "EOF":
                break
            if key in self.settings or key in self.sections:
                raise self.lines.error(f"found a second {key}; expected one")
            if key not in _IGNORED:
                self._entry(key, value, line)
        metric = self._setting("EDGE_WEIGHT_TYPE")
        needed = "EDGE_WEIGHT_SECTION" if metric == "EXPLICIT" else "NODE_COORD_SECTION"
        if needed not in self.sections:
            raise self.lines.error(f"the file ends here; expected a {needed}")
        given = self.sections[needed]
        distances = given if metric == "EXPLICIT" else distance_matrix(metric, given)
        points = self.sections.get("DISPLAY_DATA_SECTION", self.sections.get("NODE_COORD_SECTION"))
        if points is not None:
            points = points[:, 1::-1] if metric == "GEO" else points[:, :2]
        return Tsp(distances, points)

    def _entry(self, key: str, value: str, line: str) -> None:
        if key == "DIMENSION":
            [size] = self.lines.parse(value, "the number of cities", 1)
            self.settings[key] = str(self.lines.whole(size, key, 2, MAX_CITIES))
        elif key in _CHOICES:
            self.settings[key] = word = value.partition(" ")[0]  # A remark may follow.
            if word not in _CHOICES[key]:
                choices = ", ".join(_CHOICES[key])
                raise self.lines.error(f"{key} is {word[:40]!r}; expected one of {choices}")
        elif key == "EDGE_WEIGHT_SECTION":
            self.sections[key] = self._weights()
        elif key == "DISPLAY_DATA_SECTION":
            self.sections[key] = self._points(2)
        elif key == "NODE_COORD_SECTION":
            metric = METRICS.get(self._setting("EDGE_WEIGHT_TYPE"))
            listed = max(len(self.lines.peek().split()) - 1, 2)
            self.sections[key] = self._points(metric[0] if metric else listed)
        elif key == "FIXED_EDGES_SECTION":
            raise self.lines.error("fixed edges are not supported; remove this section")
        else:
            raise self.lines.error(f"found {line[:60]!r}; expected a TSPLIB keyword or EOF")

    def _setting(self, key: str) -> str:
        if key not in self.settings:
            raise self.lines.error(f"expected {key} before this")
        return self.settings[key]

    def _points(self, dimensions: int) -> Array:
        size = int(self._setting("DIMENSION"))
        table = self.lines.table(size, 1 + dimensions, f"a city and its {dimensions} coordinates")
        first = 0 if table[0, 0] == 0 else 1  # Files written by programs often count from 0.
        cities = self.lines.whole_columns(table[:, :1], "a city", first, size - 1 + first).ravel()
        order = np.argsort(cities, kind="stable")
        if (again := order[1:][np.diff(cities[order]) == 0]).size:
            message = f"city {cities[again[0]]} is listed twice"
            raise self.lines.error(message, back=size - 1 - int(again[0]))
        return real_array("a coordinate", table[order, 1:])

    def _weights(self) -> Array:
        size, layout = int(self._setting("DIMENSION")), self._setting("EDGE_WEIGHT_FORMAT")
        if layout == "FULL_MATRIX":
            return self.lines.stream(size * size, "the distances").reshape(size, size)
        if layout not in _TRIANGLES:
            raise self.lines.error(f"EDGE_WEIGHT_FORMAT is {layout}; expected a matrix layout")
        upper, diagonal = _TRIANGLES[layout]
        weights = self.lines.stream(size * (size - 1) // 2 + size * diagonal, "the distances")
        lower = np.tri(size, k=diagonal - 1, dtype=bool)
        distances = np.zeros((size, size))
        distances[lower.T if upper else lower] = weights
        return distances + distances.T
