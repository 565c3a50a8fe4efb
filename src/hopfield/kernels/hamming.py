"""Hamming distances from packed cues to tiles of packed patterns."""

from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import products, simd
from hopfield.kernels.jit import bare_kernel, inline
from hopfield.kernels.ranking import offer
from hopfield.kernels.threads import for_rows

TILE = 64


def tile(rows: Array) -> Array:
    """Lay packed patterns out in 32-bit words, so that a vector holds one word of a whole tile."""
    return products.tile(rows.view(np.uint32), np.uint32, TILE)


def cost(tiles: Array) -> float:
    """About how many nanoseconds one cue spends on one pattern."""
    return float(0.05 + tiles.shape[1] / 70)


@inline
def _distances(tiles: Array, number: int, cues: Array, known: Array | None, cue: int) -> Any:
    words = tiles.shape[1]
    sums = simd.splat(np.uint32(0), TILE)
    for word in range(words):
        differing = simd.load(tiles, (number * words + word) * TILE, TILE) ^ cues[cue, word]
        if known is not None:
            differing &= known[cue, word]
        sums += simd.popcount(differing)
    return simd.convert(sums, np.int32)


@bare_kernel
def _rank(
    tiles: Array,
    rows: Array,
    start: int,
    stop: int,
    cues: Array,
    known: Array | None,
    index: Array,
    score: Array,
) -> None:
    # All the cues pass a tile while it is in the first-level cache.
    for first in range(start, stop, TILE):
        present = ~np.uint64(0) >> np.uint64(max(first + TILE - stop, 0))
        for cue in range(cues.shape[0]):
            found = _distances(tiles, first // TILE, cues, known, cue)
            close = simd.to_bits(found < min(-score[cue, 1], 2.0**31 - 1)) & present
            while close:
                lane = simd.lowest_bit(close)
                offer(rows, first + lane, -np.float64(simd.lane(found, lane)), cue, index, score)
                close &= simd.to_bits(found < min(-score[cue, 1], 2.0**31 - 1))
                close &= ~(np.uint64(1) << np.uint64(lane))


def rank(
    tiles: Array,
    rows: Array,
    block: slice,
    cues: Array,
    known: Array | None,
    index: Array,
    score: Array,
) -> None:
    """Rank a `block` of patterns, which starts on a tile, by minus their distance."""
    mask = None if known is None else known.view(np.uint32)
    _rank(tiles, rows, block.start, block.stop, cues.view(np.uint32), mask, index, score)


@bare_kernel
def _overlaps(tiles: Array, cues: Array, known: Array | None, lengths: Array, out: Array) -> None:
    for number in range(tiles.shape[0]):
        for cue in range(cues.shape[0]):
            overlaps = lengths[cue] - 2 * _distances(tiles, number, cues, known, cue)
            simd.store(out, cue * out.shape[1] + number * TILE, simd.convert(overlaps, out.dtype))


def overlaps(
    tiles: Array, cues: Array, length: int, known: Array | None = None, dtype: Any = np.int32
) -> Array:
    """The dot products, as ±1 over the known entries, of cues with every lane of `tiles`."""
    if known is None:
        lengths = np.full(len(cues), length)
    else:
        lengths = np.bitwise_count(known).sum(axis=1, dtype=np.int64)
    out = simd.aligned_zeros((len(cues), len(tiles) * TILE), dtype)

    def work(rows: slice) -> None:
        mask = None if known is None else known[rows].view(np.uint32)
        _overlaps(tiles, cues[rows].view(np.uint32), mask, lengths[rows], out[rows])

    for_rows(work, len(cues), out.shape[1] * cost(tiles))
    return out
