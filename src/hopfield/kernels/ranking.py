"""Keep, for each cue, its best pattern and the best one that differs from that."""

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel, inline


@inline
def _same(rows: Array, first: int, second: int) -> bool:
    position = 0
    while position < rows.shape[1] and rows[first, position] == rows[second, position]:
        position += 1
    return bool(position == rows.shape[1])


@inline
def offer(rows: Array, pattern: int, value: float, cue: int, index: Array, score: Array) -> None:
    """Rank one pattern. Patterns must come in order, so that the first of equals wins."""
    if value > score[cue, 0]:
        index[cue, 1], score[cue, 1] = index[cue, 0], score[cue, 0]
        index[cue, 0], score[cue, 0] = pattern, value
    elif value > score[cue, 1] and not (
        value == score[cue, 0] and _same(rows, pattern, index[cue, 0])
    ):
        index[cue, 1], score[cue, 1] = pattern, value


@bare_kernel
def rank(scores: Array, first: int, rows: Array, index: Array, score: Array) -> None:
    """Rank the patterns from `first` on by a matrix of `scores`, a row for each cue."""
    for cue in range(scores.shape[0]):
        bar = score[cue, 1]
        for column in range(scores.shape[1]):
            if scores[cue, column] > bar:
                offer(rows, first + column, np.float64(scores[cue, column]), cue, index, score)
                bar = score[cue, 1]
