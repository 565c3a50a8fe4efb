"""A shortcut for pairs in a memory whose answer is always the nearest pattern."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.memories.base import MIN_CONFIDENCE, Memory
from hopfield.memories.modern import ModernHopfield
from hopfield.memories.result import Recall


class Directory:
    """One half of the pairs, in a memory of its own.

    There a whole half is a complete cue, which is ranked several times faster than a partial one.
    """

    def __init__(self, joined: Memory, place: slice) -> None:
        rows = joined._stored.whole().rows
        self._joined, self._own = joined, ModernHopfield().store(rows[:, place], check=False)
        self._ambiguous = _ambiguous(rows, place)

    @staticmethod
    def serves(memory: Memory, options: dict[str, Any]) -> bool:
        """Whether a directory answers as `memory.recall` would with these options."""
        return (
            type(memory) is ModernHopfield
            and (memory.beta, memory.similarity) == (math.inf, "euclidean")
            and options.keys() <= {"min_confidence"}
        )

    def recall(self, cues: Array, min_confidence: float = MIN_CONFIDENCE) -> Recall:
        """The joined memory's answers to a batch of whole halves, but for their energy."""
        found = self._own.recall(cues, min_confidence=min_confidence)
        confidence = found.confidence * ~self._ambiguous[found.index]
        return replace(
            found,
            states=self._joined.take(found.index),
            status=np.where(confidence < min_confidence, "uncertain", found.status),
            labels=self._joined._labels_at(found.index),
            confidence=confidence,
        )


def _ambiguous(rows: Array, place: slice) -> Array:
    """Mark the first of each set of rows that are equal at `place`, if they differ elsewhere."""
    halves = rows[:, place]
    # Equal halves have equal sums, so only the rows that share a sum need comparing.
    sums = (halves * np.random.default_rng(0).random(halves.shape[1], rows.dtype)).sum(axis=1)
    _, group, sizes = np.unique(sums, return_inverse=True, return_counts=True)
    firsts: dict[bytes, int] = {}
    ambiguous = np.zeros(len(rows), bool)
    for row in np.flatnonzero(sizes[group] > 1).tolist():
        first = firsts.setdefault((halves[row] + 0).tobytes(), row)  # Adding turns −0 into 0.
        ambiguous[first] = ambiguous[first] or (rows[row] != rows[first]).any()
    return ambiguous
