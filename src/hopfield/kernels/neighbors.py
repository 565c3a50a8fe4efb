"""Pick, from rows of distances, the nearest patterns that have a wanted entry."""

from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import bare_kernel, inline

_LANES = 16


@inline
def _insert(listed: Array, nearest: Array, pattern: Any, distance: float) -> None:
    """Put a pattern into a sorted list without a branch. The list starts after a place of −inf."""
    for at in range(nearest.size - _LANES, 0, -_LANES):
        own, before = simd.load(nearest, at, _LANES), simd.load(nearest, at - 1, _LANES)
        names = simd.where(own > distance, pattern, simd.load(listed, at, _LANES))
        simd.store(
            listed, at, simd.where(before > distance, simd.load(listed, at - 1, _LANES), names)
        )
        simd.store(nearest, at, simd.maximum(before, simd.minimum(own, distance)))


@inline
def _select(
    distances: Array, cue: int, present: Array, entry: int, listed: Array, nearest: Array
) -> None:
    """List the nearest patterns that have `entry`, unless it is −1; the first of equals first."""
    for place in range(nearest.size):
        listed[place], nearest[place] = 0, np.inf if place else -np.inf
    for start in range(0, distances.shape[1], _LANES):
        block = simd.load(distances, cue * distances.shape[1] + start, _LANES)
        hopeful = simd.to_bits(block < nearest[nearest.size - 1])
        while hopeful:
            pattern = start + np.int64(simd.lowest_bit(hopeful))
            if entry < 0 or present[entry, pattern]:
                _insert(listed, nearest, pattern, distances[cue, pattern])
            hopeful &= hopeful - np.uint64(1)


@bare_kernel
def _nearest_with(
    distances: Array,
    cues: Array,
    entries: Array,
    present: Array,
    lists: Array,
    listed_distances: Array,
    index: Array,
    nearest: Array,
) -> None:
    for task in range(cues.size):
        cue = cues[task]
        # The cue's own list usually serves all its entries. Failing that, an entry gets a list.
        for own in range(2):
            if own or not task or cue != cues[task - 1]:
                entry = entries[task] if own else -1
                _select(distances, cue, present, entry, lists[own], listed_distances[own])
            found, place = 0, 1
            while found < index.shape[1] and place < lists.shape[1]:
                pattern, distance = lists[own, place], listed_distances[own, place]
                index[task, found], nearest[task, found] = pattern, distance
                found += not present.size or distance == np.inf or present[entries[task], pattern]
                place += 1
            if found == index.shape[1]:
                break


def nearest_with(
    distances: Array, cues: Array, entries: Array, present: Array, count: int
) -> tuple[Array, Array]:
    """For each of `cues`, in order, the `count` nearest patterns that have its one of `entries`.

    Args:
        distances: Float32, a row for each cue, padded with inf to a multiple of 16.
        present: Booleans, a row for each entry; or empty if every pattern has them all.

    Returns:
        Indices and distances, which are inf where too few patterns have the entry.
    """
    shape = 2, 1 + -(-count * (3 if present.size else 1) // _LANES) * _LANES
    lists = np.empty(shape, np.int32), np.empty(shape, np.float32)
    found = np.empty((len(cues), count), np.int64), np.empty((len(cues), count), np.float32)
    _nearest_with(distances, cues, entries, present, *lists, *found)
    return found
