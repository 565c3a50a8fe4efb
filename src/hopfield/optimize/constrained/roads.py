"""Distances between cities, and the few roads from each that a good tour is likely to use."""

import numpy as np
from scipy.linalg import issymmetric
from scipy.spatial.distance import cdist

from hopfield.arguments import Array
from hopfield.kernels.constrained.tours import Roads

MAX_CITIES = 20_000  # Their distances take 3.2 GB.
EARTH_RADIUS = 6371.0088  # The mean, in kilometers.
CANDIDATES, BY_TREE = 10, 5
WIDEST_RANGE = 1e9  # Longer roads, against a city's shortest, would drown gains in rounding.


def check_cities(count: int) -> None:
    """Refuse too few cities, or too many."""
    if not 2 <= count <= MAX_CITIES:
        raise ValueError(f"the number of cities is {count:,}; expected 2 to {MAX_CITIES:,}")


def great_circles(places: Array) -> Array:
    """Kilometers between rows of (latitude, longitude), in degrees."""
    if (wrong := places[np.abs(places[:, 0]) > 90, 0]).size:
        raise ValueError(f"a latitude is {wrong[0]:g}; expected degrees from -90 to 90")
    north, east = np.radians(places).T
    ends = np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], 1)
    sines: Array = cdist(ends / 2, ends / 2)
    np.arcsin(np.minimum(sines, 1, out=sines), out=sines)
    sines *= 2 * EARTH_RADIUS
    return sines


def chart_roads(distances: Array) -> Roads:
    """Prepare a matrix of distances, with a zero diagonal, for the annealer."""
    symmetric = bool(issymmetric(distances))
    lengths = _tamed(distances)
    if not symmetric:
        # Every tour leaves and enters each city once, so tolls on either change nothing.
        lengths = lengths + np.diag(np.full(len(lengths), np.inf))
        lengths -= lengths.min(axis=1, keepdims=True)
        lengths -= lengths.min(axis=0)
        np.fill_diagonal(lengths, 0)
    near = _candidates(lengths, lengths if symmetric else np.minimum(lengths, lengths.T))
    return Roads(lengths, near, symmetric, 4e-15 * float(lengths.max()))


def _tamed(distances: Array) -> Array:
    """Distances with none negative, and missing or absurdly long roads merely very long."""
    low = distances.min()
    lengths = distances - low if low < 0 else distances
    shortest = lengths.min(axis=1, where=lengths > 0, initial=np.inf)
    usual = np.median(shortest[shortest < np.inf]) if shortest.min() < np.inf else 1.0
    if lengths.max() <= WIDEST_RANGE * usual:
        return lengths
    longest = lengths.max(where=lengths <= WIDEST_RANGE * usual, initial=usual)
    return np.asarray(np.minimum(lengths, 2 * len(lengths) * longest))


def _candidates(lengths: Array, two_way: Array) -> Array:
    """Each city's nearest, and those that would least lengthen a minimum spanning tree.

    The second kind (Helsgaun's α-nearness) joins clusters, which near cities alone never leave.
    """
    size = len(lengths)
    count = min(CANDIDATES, size - 1)
    order, links = _grow_tree(two_way)
    near = np.empty((size, count), np.int32)
    barrier = np.zeros(size)
    for at, city in enumerate(order):
        # The longest link on the tree's path to a city is the longest one added between the two.
        barrier[at + 1 :] = np.maximum.accumulate(links[at + 1 :])
        barrier[:at] = np.maximum.accumulate(links[at:0:-1])[::-1]
        row = lengths[city, order]
        row[at] = np.inf
        keys = row.copy()
        if count > BY_TREE:
            keys[np.argpartition(row * (1 + 1e-6) - barrier, BY_TREE)[:BY_TREE]] = -1
        picked = np.argpartition(keys, count)[:count]
        near[city] = order[picked[np.argsort(row[picked])]]
    return near


def _grow_tree(lengths: Array) -> tuple[Array, Array]:
    """Prim's algorithm: the cities as they join the tree, and the length of each one's link."""
    size = len(lengths)
    order, links = np.zeros(size, np.intp), np.zeros(size)
    gaps, outside = np.full(size, np.inf), np.ones(size, bool)
    for at in range(1, size):
        outside[order[at - 1]], gaps[order[at - 1]] = False, np.inf
        np.minimum(gaps, lengths[order[at - 1]], out=gaps, where=outside)
        order[at] = gaps.argmin()
        links[at] = gaps[order[at]]
    return order, links
