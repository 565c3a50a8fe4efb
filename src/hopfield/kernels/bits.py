"""Two-valued rows as bits: entry i is bit i % 64 of word i // 64, and spare bits are zero."""

from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline, kernel
from hopfield.kernels.threads import for_rows

WORD = 64


class Cut(NamedTuple):
    """Rows of numbers cut into bits."""

    on: Array
    decided: Array
    """The bits that are on or off, rather than NaN or between the cuts."""
    complete: Array
    """For each row, whether every entry is decided."""
    least: float
    most: float


@inline
def bit(words: Array, row: int, position: int) -> Any:
    """One bit of a row, as a uint64."""
    place = np.uint64(position)
    return (words[row, place >> np.uint64(6)] >> (place & np.uint64(63))) & np.uint64(1)


@inline
def toggle(words: Array, row: int, position: int) -> None:
    """Flip one bit of a row."""
    place = np.uint64(position)
    words[row, place >> np.uint64(6)] ^= np.uint64(1) << (place & np.uint64(63))


@kernel
def _cut(
    values: Array, off_below: float, on_above: float, on: Array, decided: Array, complete: Array
) -> tuple[float, float]:
    length = values.shape[1]
    least, most = simd.splat(np.inf, WORD), simd.splat(-np.inf, WORD)
    tail = np.empty(WORD)
    for row in range(values.shape[0]):
        count = 0
        for word in range(on.shape[1]):
            start = word * WORD
            if start + WORD <= length:
                entries = simd.convert(simd.load(values, row * length + start, WORD), np.float64)
            else:
                for lane in range(WORD):
                    tail[lane] = values[row, start + lane] if start + lane < length else np.nan
                entries = simd.load(tail, 0, WORD)
            least, most = simd.minimum(entries, least), simd.maximum(entries, most)
            on[row, word] = simd.to_bits(entries > on_above)
            decided[row, word] = on[row, word] | simd.to_bits(entries < off_below)
            count += int(np.int64(simd.popcount(decided[row, word])))
        complete[row] = count == length
    return simd.smallest(least), simd.largest(most)


def cut(values: Array, off_below: float, on_above: float) -> Cut:
    """Cut a C-contiguous matrix of numbers, and find their range, in one pass."""
    count, length = values.shape
    on, decided = np.empty((2, count, -(-length // WORD)), np.uint64)
    complete = np.empty(count, np.bool_)
    ranges = []

    def work(rows: slice) -> None:
        ranges.append(
            _cut(values[rows], off_below, on_above, on[rows], decided[rows], complete[rows])
        )

    for_rows(work, count, length * values.itemsize / 30)
    least, most = zip(*ranges, strict=True)
    return Cut(on, decided, complete, min(least), max(most))


def pack(flags: Array) -> Array:
    """Pack a matrix of booleans."""
    return cut(np.ascontiguousarray(flags).view(np.uint8), 0.5, 0.5).on


@kernel
def _unpack(words: Array, values: Array, out: Array) -> None:
    length = out.shape[1]
    for row in range(out.shape[0]):
        for word in range(length // WORD):
            entries = simd.where(simd.from_bits(words[row, word], WORD), values[1], values[0])
            simd.store(out, row * length + word * WORD, entries)
        for position in range(length - length % WORD, length):
            out[row, position] = values[bit(words, row, position)]


def unpack(words: Array, length: int, values: Array) -> Array:
    """Spell rows of `length` bits out with `values[0]` for off and `values[1]` for on."""
    out = np.empty((len(words), length), values.dtype)
    raw = f"u{values.itemsize}"  # One compilation serves every dtype of a size.
    source, target = values.view(raw), out.view(raw)
    cost = length * values.itemsize / 30
    for_rows(lambda rows: _unpack(words[rows], source, target[rows]), len(words), cost)
    return out


def signs(words: Array, length: int, dtype: Any = np.float64) -> Array:
    """Rows of bits as −1 and +1."""
    return unpack(words, length, np.array([-1, 1], dtype))
