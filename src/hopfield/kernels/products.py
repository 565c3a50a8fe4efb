"""Matrix products and their relatives, summed in one order whatever the batch or the threads.

BLAS gives neither that order nor distances, and its idle threads would compete with the pool.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline, kernel
from hopfield.kernels.threads import for_rows

LANES = 32 if simd.WIDE else 16
ROWS = 6
"""The sums of `ROWS` rows and `LANES` columns stay in registers."""

_DEPTH = 512  # Terms per pass, so that a tile stays in the cache while the rows go by.

PRODUCT, SQUARED_DIFFERENCE, ABSOLUTE_DIFFERENCE = range(3)


@kernel
def _fill_tiles(columns: Array, picks: Array, scale: Array | None, tiles: Array) -> None:
    lanes = tiles.shape[2]
    for first in range(0, picks.size, lanes):
        tile = tiles[first // lanes]
        for start in range(0, columns.shape[1], 64):
            for lane in range(min(lanes, picks.size - first)):
                row = columns[picks[first + lane]]
                for position in range(start, min(start + 64, row.size)):
                    at = np.uint64(position)
                    tile[at, lane] = (
                        row[at] if scale is None else row[at] * scale[picks[first + lane]]
                    )


def tile(
    columns: Array,
    dtype: DTypeLike,
    lanes: int = LANES,
    picks: Array | None = None,
    scale: Array | None = None,
) -> Array:
    """Lay the rows of `columns` side by side, `lanes` to a tile: shape (tiles, depth, lanes).

    `picks` chooses the rows and their order, and `scale` multiplies each.
    """
    columns = np.ascontiguousarray(columns)
    rows = np.arange(len(columns)) if picks is None else picks.astype(np.int64)
    tiles = simd.aligned_zeros((-(-len(rows) // lanes), columns.shape[1], lanes), dtype)

    def work(part: slice) -> None:
        _fill_tiles(columns, rows[part.start * lanes : part.stop * lanes], scale, tiles[part])

    for_rows(work, len(tiles), lanes * columns.shape[1] / 2)
    return tiles


def scratch(tiles: Array) -> Array:
    """Room for the sums of six rows against one tile."""
    return np.empty(ROWS * LANES, tiles.dtype)


@inline
def six_rows(first: int, count: int) -> tuple[int, ...]:
    """The rows from `first` on. Past the end the last one repeats, which spares a second loop."""
    last = count - 1
    return (
        first,
        min(first + 1, last),
        min(first + 2, last),
        min(first + 3, last),
        min(first + 4, last),
        min(first + 5, last),
    )


@inline
def _add_term(
    term: int, left: Array, known: Array | None, row: int, at: Any, column: Any, sums: Any
) -> Any:
    entry = left[np.uint64(row), at]
    if term == PRODUCT:
        return simd.multiply_add(column, entry, sums)
    if known is None:
        difference = column - entry
    else:
        difference = simd.multiply_add(column, known[np.uint64(row), at], -entry)
    if term == SQUARED_DIFFERENCE:
        return simd.multiply_add(difference, difference, sums)
    return sums + abs(difference)


@inline
def sum_terms(
    term: int,
    left: Array,
    known: Array | None,
    rows: tuple[int, ...],
    tiles: Array,
    origin: int,
    start: int,
    stop: int,
    out: Array,
) -> None:
    """Sum the terms `start:stop` of six rows against the tile at flat `origin`, into `out`."""
    a = b = c = d = e = f = simd.splat(tiles.dtype.type(0), LANES)
    for position in range(start, stop):
        column, at = simd.load(tiles, origin + position * LANES, LANES), np.uint64(position)
        a = _add_term(term, left, known, rows[0], at, column, a)
        b = _add_term(term, left, known, rows[1], at, column, b)
        c = _add_term(term, left, known, rows[2], at, column, c)
        d = _add_term(term, left, known, rows[3], at, column, d)
        e = _add_term(term, left, known, rows[4], at, column, e)
        f = _add_term(term, left, known, rows[5], at, column, f)
    store_six(out, a, b, c, d, e, f)


@inline
def store_six(out: Array, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> None:
    """Write six vectors of `LANES` one after another."""
    simd.store(out, 0, a)
    simd.store(out, LANES, b)
    simd.store(out, 2 * LANES, c)
    simd.store(out, 3 * LANES, d)
    simd.store(out, 4 * LANES, e)
    simd.store(out, 5 * LANES, f)


@inline
def _sum_all(
    term: int, left: Array, known: Array | None, tiles: Array, skip: int, out: Array
) -> None:
    count, depth = left.shape
    room = np.empty(ROWS * LANES, tiles.dtype)
    for start in range(0, depth, _DEPTH):
        stop = min(start + _DEPTH, depth)
        for number in range(tiles.shape[0]):
            origin = (number * tiles.shape[1] + skip) * LANES
            for first in range(0, count, ROWS):
                rows = six_rows(first, count)
                sum_terms(term, left, known, rows, tiles, origin, start, stop, room)
                for offset in range(min(ROWS, count - first)):
                    at = (first + offset) * out.shape[1] + number * LANES
                    sums = simd.load(room, offset * LANES, LANES)
                    simd.store(out, at, sums + simd.load(out, at, LANES) if start else sums)


@kernel
def _products(left: Array, known: None, tiles: Array, skip: int, out: Array) -> None:
    _sum_all(PRODUCT, left, known, tiles, skip, out)


@kernel
def _squares(left: Array, known: Array | None, tiles: Array, skip: int, out: Array) -> None:
    _sum_all(SQUARED_DIFFERENCE, left, known, tiles, skip, out)


@kernel
def _absolutes(left: Array, known: Array | None, tiles: Array, skip: int, out: Array) -> None:
    _sum_all(ABSOLUTE_DIFFERENCE, left, known, tiles, skip, out)


_KERNELS: tuple[Any, ...] = (_products, _squares, _absolutes)


def product(
    left: Array,
    tiles: Array,
    columns: int,
    *,
    term: int = PRODUCT,
    known: Array | None = None,
    skip: int = 0,
) -> Array:
    """Sum a `term` of each row of `left` with each of the `columns` in `tiles`.

    `known` leaves out the entries where it is false, and `left` must be zero there. The rows meet
    the tiles from depth `skip` on.
    """
    left = np.ascontiguousarray(left, tiles.dtype)
    mask = None if known is None or term == PRODUCT else np.ascontiguousarray(known, tiles.dtype)
    out = np.empty((len(left), len(tiles) * LANES), tiles.dtype)

    def work(rows: slice) -> None:
        _KERNELS[term](left[rows], None if mask is None else mask[rows], tiles, skip, out[rows])

    for_rows(work, len(left), left.shape[1] * out.shape[1] * tiles.itemsize / 400, ROWS)
    return out[:, :columns]
