"""Pick, from rows of distances, the nearest patterns that have a wanted entry."""

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import inline, kernel


@inline
def _select(distances: Array, allowed: Array, index: Array, nearest: Array) -> None:
    """Put the least `allowed` distances in order, the first of equals first; the rest stay inf."""
    nearest[:], index[:] = np.inf, 0
    bar = nearest[-1]
    for pattern in range(distances.size):
        distance = distances[pattern]
        if distance < bar and (not allowed.size or allowed[pattern]):
            place = nearest.size - 1
            while place and nearest[place - 1] > distance:
                nearest[place], index[place] = nearest[place - 1], index[place - 1]
                place -= 1
            nearest[place], index[place] = distance, pattern
            bar = nearest[-1]


@kernel
def nearest_with(
    distances: Array, patterns: int, cues: Array, entries: Array, present: Array, count: int
) -> tuple[Array, Array]:
    """For each of `cues`, in order, the `count` nearest patterns that have its one of `entries`.

    `present` has a row for each entry, or is empty if every pattern has them all. Returns indices
    and distances, which are inf where too few patterns have the entry.
    """
    index, nearest = (
        np.empty((cues.size, count), np.int64),
        np.empty((cues.size, count), np.float32),
    )
    # One longer list for each cue usually serves all its entries.
    length = min(3 * count, patterns) if present.size else count
    listed, listed_distances = np.empty(length, np.int64), np.empty(length, np.float32)
    everyone = np.empty(0, np.bool_)
    for task in range(cues.size):
        row = distances[cues[task], :patterns]
        if not task or cues[task] != cues[task - 1]:
            _select(row, everyone, listed, listed_distances)
        found = place = 0
        while found < count and place < length:
            index[task, found], nearest[task, found] = listed[place], listed_distances[place]
            found += not present.size or present[entries[task], listed[place]]
            place += 1
        if found < count:
            _select(row, present[entries[task]], index[task], nearest[task])
    return index, nearest
