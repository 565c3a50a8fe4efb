"""TSPLIB's distance functions, each rounded as its specification says."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from hopfield.arguments import Array


def _nearest(metric: str, rows: Array, points: Array) -> Array:
    return np.asarray(np.floor(cdist(rows, points, metric) + 0.5))


def _ceiling(rows: Array, points: Array) -> Array:
    return np.asarray(np.ceil(cdist(rows, points)))


def _pseudo_euclidean(rows: Array, points: Array) -> Array:
    return np.asarray(np.ceil(np.sqrt(cdist(rows, points, "sqeuclidean") / 10)))


def _radians(points: Array) -> Array:
    """From degrees and minutes written as DDD.MM, with the π that the published optima used."""
    degrees = np.trunc(points)
    return np.asarray(3.141592 * (degrees + 5 * (points - degrees) / 3) / 180)


def _geographical(rows: Array, points: Array) -> Array:
    (north, east), (other_north, other_east) = _radians(rows).T[..., None], _radians(points).T
    across = np.cos(np.abs(east - other_east))
    apart, together = np.cos(np.abs(north - other_north)), np.cos(north + other_north)
    cosines = np.clip(((1 + across) * apart - (1 - across) * together) / 2, -1, 1)
    return np.asarray(np.floor(6378.388 * np.arccos(cosines) + 1))


def _motors(speeds: tuple[float, float, float], rows: Array, points: Array) -> Array:
    """The time that the slowest of three motors takes. The first turns full circle."""
    moves = np.abs(rows[:, None] - points)
    moves[..., 0] = np.minimum(moves[..., 0], np.abs(moves[..., 0] - 360))
    return np.asarray(np.floor(100 * (moves / speeds).max(axis=2) + 0.5))


METRICS: dict[str, tuple[int, Callable[[Array, Array], Array]]] = {
    "EUC_2D": (2, partial(_nearest, "euclidean")),
    "EUC_3D": (3, partial(_nearest, "euclidean")),
    "MAN_2D": (2, partial(_nearest, "cityblock")),
    "MAN_3D": (3, partial(_nearest, "cityblock")),
    "MAX_2D": (2, partial(_nearest, "chebyshev")),
    "MAX_3D": (3, partial(_nearest, "chebyshev")),
    "CEIL_2D": (2, _ceiling),
    "ATT": (2, _pseudo_euclidean),
    "GEO": (2, _geographical),
    "XRAY1": (3, partial(_motors, (1, 1, 1))),
    "XRAY2": (3, partial(_motors, (1.25, 1.5, 1.15))),
}
"""By name: the number of coordinates, and the distances from some points to all."""


def distance_matrix(metric: str, points: Array) -> Array:
    """All distances, a few rows at a time so that little more than the result is allocated."""
    distances = np.empty((len(points), len(points)))
    for start in range(0, len(points), 128):
        distances[start : start + 128] = METRICS[metric][1](points[start : start + 128], points)
    return distances
