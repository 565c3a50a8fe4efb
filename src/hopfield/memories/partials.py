"""What a search finds in some of the patterns.

Each kind merges exactly with what was found in later patterns, so one merge serves blocks, threads
and shards.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hopfield.arguments import Array


class Partial:
    """A dataclass of arrays, whose first axis counts cues unless `join` says otherwise."""

    def merge(self, later: Self) -> Self:
        """Combine this with what the same cues found in later patterns."""
        raise NotImplementedError

    def shifted(self, offset: int) -> Self:
        """This, with the patterns numbered from `offset`."""
        return self

    def select(self, which: Array) -> Self:
        """Some of the entries along the first axis."""
        return type(self)(*(array[which] for array in vars(self).values()))

    @classmethod
    def join(cls, parts: Sequence[Self], starts: Sequence[int]) -> Self:
        """Put together what slices of the cues, from `starts` on, found in the same patterns."""
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass
class Leaders(Partial):
    """For each cue the best pattern, the first of equals, and the best that differs from it."""

    index: Array
    """Shape (cues, 2). Where all patterns are equal, the second repeats the first."""
    score: Array
    """Shape (cues, 2). Where all patterns are equal, the second is −inf."""
    rows: Array
    """Shape (cues, 2, row length)."""

    def merge(self, later: Self) -> Self:
        index, score, rows = (
            np.concatenate(pair, axis=1)
            for pair in zip(vars(self).values(), vars(later).values(), strict=True)
        )
        cues, first = np.arange(len(index)), score.argmax(axis=1)
        others = np.where((rows == rows[cues, first][:, None]).all(axis=2), -np.inf, score)
        second = np.where(others.max(axis=1) > -np.inf, others.argmax(axis=1), first)
        picks = cues[:, None], np.stack([first, second], axis=1)
        scores = np.stack([score[cues, first], others[cues, second]], axis=1)
        return type(self)(index[picks], scores, rows[picks])

    def shifted(self, offset: int) -> Self:
        return replace(self, index=self.index + offset)

    @property
    def lead(self) -> Array:
        """How far the best score is above the second."""
        return self.score[:, 0] - self.score[:, 1]


@dataclass
class Blend(Partial):
    """Sums of weights, and of patterns times weights, each weight over exp(`top`)."""

    top: Array
    """Shape (cues,)."""
    totals: Array
    """Shape (cues, kinds of weight)."""
    weighted: Array
    """Shape (cues, pattern length), or (cues, 0) where only the totals are wanted."""

    def merge(self, later: Self) -> Self:
        top = np.maximum(self.top, later.top)
        mine, theirs = (np.exp(part.top - top)[:, None] for part in (self, later))
        return type(self)(
            top,
            mine * self.totals + theirs * later.totals,
            mine * self.weighted + theirs * later.weighted,
        )


@dataclass
class Hits(Partial):
    """A list of (cue, pattern) pairs in order of cue, with their scores."""

    cue: Array
    index: Array
    score: Array

    @classmethod
    def where(cls, chosen: Array, scores: Array, first: int) -> Self:
        """The `chosen` entries of a matrix of `scores`, whose columns count from `first`."""
        places = np.flatnonzero(chosen)
        cue = places // chosen.shape[1]
        column = places - cue * chosen.shape[1]
        return cls(cue, column + first, scores[cue, column])

    def merge(self, later: Self) -> Self:
        both = self.join([self, later], [0, 0])
        return both.select(np.argsort(both.cue, kind="stable"))

    def starts(self, cues: int) -> Array:
        """Where each cue's hits start, and last their number."""
        return np.searchsorted(self.cue, np.arange(cues + 1))

    def shifted(self, offset: int) -> Self:
        return replace(self, index=self.index + offset)

    @classmethod
    def join(cls, parts: Sequence[Self], starts: Sequence[int]) -> Self:
        if len(parts) == 1:
            return parts[0]
        moved = [replace(part, cue=part.cue + at) for part, at in zip(parts, starts, strict=True)]
        return super().join(moved, starts)
