"""Find the best real patterns from 8-bit products, scoring exactly all that could be among them.

Each vector is rounded to bytes times a scale, and the length of its rounding error is kept. By
Cauchy–Schwarz that bounds the error of every product, so the ranking is that of the exact scores.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import products, simd
from hopfield.kernels.jit import bare_kernel, inline
from hopfield.kernels.products import LANES, ROWS, six_rows, store_six
from hopfield.kernels.ranking import offer
from hopfield.kernels.threads import for_rows

AVAILABLE = simd.BYTE_DOT_LANES > 0
MAX_LENGTH = 2**16  # Longer sums of byte products could overflow 32 bits.
EUCLIDEAN, DOT, COSINE = range(3)
_CHUNK = 16


class Rounded(NamedTuple):
    """Vectors as `scale` times bytes, four to an int32."""

    bytes: Array
    scale: Array
    norm: Array
    error: Array
    """The length of the rounding error, and a little more to cover the arithmetic."""
    bias: Array
    """What is added to each score of the vector."""
    sums: Array


@inline
def _chunk(rows: Array, row: int, at: int) -> Any:
    """`_CHUNK` entries of a row as float64, with zeros past its end."""
    if at + _CHUNK <= rows.shape[1]:
        return simd.convert(simd.load(rows, row * rows.shape[1] + at, _CHUNK), np.float64)
    entries = simd.splat(0.0, _CHUNK)
    for lane in range(rows.shape[1] - at):
        entries = simd.where(simd.lane_numbers(entries) == lane, rows[row, at + lane], entries)
    return entries


@bare_kernel
def _round(rows: Array, centre: Array, unit: bool, out: Array, facts: Array) -> None:
    zeros = simd.splat(0.0, _CHUNK)
    for row in range(rows.shape[0]):
        stretch = 1.0
        if unit:
            squares = zeros
            for at in range(0, rows.shape[1], _CHUNK):
                squares += _chunk(rows, row, at) * _chunk(rows, row, at)
            stretch = 1 / math.sqrt(simd.total(squares)) if simd.total(squares) else 0.0
        peaks = squares = errors = sums = zeros
        for at in range(0, rows.shape[1], _CHUNK):
            entries = _chunk(rows, row, at) * stretch - _chunk(centre, 0, at)
            peaks, squares = simd.maximum(abs(entries), peaks), squares + entries * entries
        scale = max(simd.largest(peaks) / 127, 1e-300)
        for at in range(0, rows.shape[1], _CHUNK):
            entries = _chunk(rows, row, at) * stretch - _chunk(centre, 0, at)
            levels = simd.convert(entries * (1 / scale) + 128.5, np.int32) - 128
            simd.store(out, row * out.shape[1] + at, simd.convert(levels, np.int8))
            whole = simd.convert(levels, np.float64)
            sums, errors = (
                sums + whole,
                errors + (entries - whole * scale) * (entries - whole * scale),
            )
        facts[row, 0], facts[row, 1] = scale, math.sqrt(simd.total(squares))
        facts[row, 2], facts[row, 3] = math.sqrt(simd.total(errors)), simd.total(sums)


def _rounded(rows: Array, centre: Array, kind: int) -> Rounded:
    count, length = rows.shape
    levels = np.empty((count, -(-length // _CHUNK) * _CHUNK), np.int8)
    facts = np.empty((count, 4))
    unit = kind == COSINE
    for_rows(
        lambda part: _round(rows[part], centre, unit, levels[part], facts[part]), count, length
    )
    scale, norm, error, sums = facts.T.copy()
    bias = -0.5 * (1 - 1e-9) * norm**2 if kind == EUCLIDEAN else np.zeros(count)
    quads = np.ascontiguousarray(levels.view(np.int32)[:, : -(-length // 4)])
    return Rounded(quads, scale, norm, error + 1e-9 * norm, bias, sums.astype(np.int32))


class Screen:
    """Patterns prepared for ranking by one `kind` of score."""

    def __init__(self, rows: Array, kind: int) -> None:
        self.rows, self.kind = rows, kind
        # Centring spends the 8 bits on how patterns differ, not on what they share.
        sample = rows[:: max(len(rows) // 256, 1)].astype(np.float64)
        if kind == COSINE:
            sample /= np.maximum(np.linalg.norm(sample, axis=1, keepdims=True), 1e-300)
        self.centre = sample.mean(axis=0, keepdims=True)
        quads, *facts = _rounded(rows, self.centre, kind)
        padded = (np.concatenate([fact, np.zeros(LANES, fact.dtype)]) for fact in facts)
        self.patterns = Rounded(products.tile(quads, np.int32), *padded)

    def prepare(self, cues: Array) -> Rounded:
        """Round cues, shifting their bytes by 128: the instruction wants one side unsigned."""
        centred = self.kind == EUCLIDEAN
        rounded = _rounded(cues, self.centre if centred else 0 * self.centre, self.kind)
        bias = rounded.bias
        if not centred:
            bias = (cues * self.centre).sum(axis=1)
            if self.kind == COSINE:
                bias /= np.maximum(np.linalg.norm(cues.astype(np.float64), axis=1), 1e-300)
            bias += 1e-12 * rounded.norm * np.linalg.norm(self.centre)
        return rounded._replace(bytes=rounded.bytes ^ np.int32(-0x7F7F7F80), bias=bias)

    def rank(self, block: slice, cues: Array, index: Array, score: Array) -> None:
        """Rank a `block` of patterns, which starts on a tile."""
        cues = np.ascontiguousarray(cues)
        patterns = self.patterns, self.rows, block.start, block.stop
        scratch = products.scratch(self.patterns.bytes)
        _rank(*patterns, self.prepare(cues), cues, self.kind, index, score, scratch)


@inline
def _exact_score(kind: int, rows: Array, pattern: int, cues: Array, cue: int) -> Any:
    sums = row_squares = cue_squares = simd.splat(0.0, _CHUNK)
    for at in range(0, rows.shape[1], _CHUNK):
        row, query = _chunk(rows, pattern, at), _chunk(cues, cue, at)
        if kind == EUCLIDEAN:
            sums = simd.multiply_add(row - query, row - query, sums)
        else:
            sums = simd.multiply_add(row, query, sums)
            row_squares, cue_squares = row_squares + row * row, cue_squares + query * query
    if kind == COSINE:
        lengths = math.sqrt(simd.total(row_squares)) * math.sqrt(simd.total(cue_squares))
        return simd.total(sums) / lengths if lengths else 0.0
    return simd.total(sums) * (-0.5 if kind == EUCLIDEAN else 1.0)


@bare_kernel
def _rank_exactly(
    rows: Array, start: int, stop: int, cues: Array, kind: int, index: Array, score: Array
) -> None:
    for pattern in range(start, stop):
        for cue in range(cues.shape[0]):
            offer(rows, pattern, _exact_score(kind, rows, pattern, cues, cue), cue, index, score)


def rank_exactly(
    rows: Array, block: slice, cues: Array, kind: Any, index: Array, score: Array
) -> None:
    """Give what `Screen.rank` gives, to the last bit, for too few cues to repay a screen."""
    _rank_exactly(rows, block.start, block.stop, np.ascontiguousarray(cues), kind, index, score)


@inline
def _byte_products(
    cues: Array, first: int, tiles: Array, number: int, base: Any, out: Array
) -> None:
    rows, depth = six_rows(first, cues.shape[0]), tiles.shape[1]
    a = b = c = d = e = f = base
    for quad in range(depth):
        column = simd.load(tiles, (number * depth + quad) * LANES, LANES)
        a = simd.dot_bytes(cues[np.uint64(rows[0]), quad], column, a)
        b = simd.dot_bytes(cues[np.uint64(rows[1]), quad], column, b)
        c = simd.dot_bytes(cues[np.uint64(rows[2]), quad], column, c)
        d = simd.dot_bytes(cues[np.uint64(rows[3]), quad], column, d)
        e = simd.dot_bytes(cues[np.uint64(rows[4]), quad], column, e)
        f = simd.dot_bytes(cues[np.uint64(rows[5]), quad], column, f)
    store_six(out, a, b, c, d, e, f)


@bare_kernel
def _rank(
    patterns: Rounded,
    rows: Array,
    start: int,
    stop: int,
    rounded: Rounded,
    cues: Array,
    kind: int,
    index: Array,
    score: Array,
    scratch: Array,
) -> None:
    for origin in range(start, stop, LANES):
        present = ~np.uint64(0) >> np.uint64(64 - min(LANES, stop - origin))
        unshift = simd.load(patterns.sums, origin, LANES) * -128
        for first in range(0, cues.shape[0], ROWS):
            _byte_products(rounded.bytes, first, patterns.bytes, origin // LANES, unshift, scratch)
            for cue in range(first, min(first + ROWS, cues.shape[0])):
                dots = simd.convert(simd.load(scratch, (cue - first) * LANES, LANES), np.float64)
                error, reach = rounded.error[cue], rounded.norm[cue] + rounded.error[cue]
                bound = simd.load(patterns.bias, origin, LANES)
                bound = simd.multiply_add(simd.load(patterns.norm, origin, LANES), error, bound)
                bound = simd.multiply_add(simd.load(patterns.error, origin, LANES), reach, bound)
                dots *= simd.load(patterns.scale, origin, LANES)
                bound = simd.multiply_add(dots, rounded.scale[cue], bound)
                hopeful = simd.to_bits(bound >= score[cue, 1] - rounded.bias[cue]) & present
                while hopeful:
                    lane = simd.lowest_bit(hopeful)
                    exact = _exact_score(kind, rows, origin + lane, cues, cue)
                    offer(rows, origin + lane, exact, cue, index, score)
                    hopeful &= hopeful - np.uint64(1)
                    hopeful &= simd.to_bits(bound >= score[cue, 1] - rounded.bias[cue])
