"""The ways to turn scores into weights that sum to 1."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import entmax
from hopfield.memories import real_search
from hopfield.memories.partials import Hits
from hopfield.memories.real_search import Query
from hopfield.memories.table import Searchable

_MOST_HITS = 2**22  # Pairs of cue and pattern with weight that are held at once.


class Mixture(NamedTuple):
    """What a separation makes of each cue's scores."""

    states: Array
    """The weighted sum of the patterns."""
    potential: Array
    """Φ(β·score)/β: the most that the mean score plus the weights' entropy over β can be."""
    strongest: Array
    """The largest weight."""


class Separation(ABC):
    """A map from β times the scores to weights."""

    @abstractmethod
    def reach(self, table: Searchable, dtype: np.dtype[np.floating]) -> float:
        """How far β times a score may fall below the best one and still count."""

    @abstractmethod
    def mix(self, table: Searchable, query: Query, beta: float, states: bool = True) -> Mixture:
        """Weigh the patterns. Without `states`, their sum has no columns."""

    @abstractmethod
    def weigh(self, table: Searchable, query: Query, beta: float, scores: Array) -> Array:
        """The weights of some patterns, given by their `scores`, the best one first."""


class Softmax(Separation):
    """Weights in proportion to exp(β·score)."""

    def reach(self, table: Searchable, dtype: np.dtype[np.floating]) -> float:
        return math.log(4 * len(table) / np.finfo(dtype).eps)

    def mix(self, table: Searchable, query: Query, beta: float, states: bool = True) -> Mixture:
        reach = self.reach(table, query.cues.dtype)
        sums = table.search(real_search.softmax_sums, query, beta, reach, states)
        total = sums.totals[:, 0]
        return Mixture(sums.weighted / sums.totals, (sums.top + np.log(total)) / beta, 1 / total)

    def weigh(self, table: Searchable, query: Query, beta: float, scores: Array) -> Array:
        strongest = self.mix(table, query, beta, states=False).strongest
        return np.asarray(strongest[:, None] * np.exp(beta * (scores - scores[:, :1])))


@dataclass(frozen=True)
class Entmax(Separation):
    """Weights of max(β·score/power − τ, 0)^power, so that most are exactly 0.

    Power 1 is sparsemax and power 2 is 1.5-entmax. Their entropies are Tsallis's, of order
    1 + 1/power.
    """

    power: int

    def reach(self, table: Searchable, dtype: np.dtype[np.floating]) -> float:
        return self.power

    def mix(self, table: Searchable, query: Query, beta: float, states: bool = True) -> Mixture:
        parts, start, size = [], 0, max(_MOST_HITS // len(table), 12)
        while start < len(query.cues):
            part = query.part(slice(start, start + size))
            hits = table.search(real_search.sparse_support, part, beta, self.power)
            parts.append(self._mix(table, hits, len(part.cues), beta, states))
            start, size = start + size, max(_MOST_HITS * size // len(hits.cue), 1)
        return Mixture(*map(np.concatenate, zip(*parts, strict=True)))

    def _mix(self, table: Searchable, hits: Hits, cues: int, beta: float, states: bool) -> Mixture:
        scores = hits.score, hits.starts(cues)
        best, threshold = entmax.thresholds(*scores, beta, self.power)
        weights, potential = entmax.weigh(*scores, best, threshold, beta, self.power)
        sums = np.zeros((cues, 0))
        if states:
            weighted = Hits(hits.cue, hits.index, weights)
            sums = table.search(real_search.weighted_sums, weighted, cues).weighted
        return Mixture(sums, potential, (-threshold) ** self.power)

    def weigh(self, table: Searchable, query: Query, beta: float, scores: Array) -> Array:
        strongest = self.mix(table, query, beta, states=False).strongest[:, None]
        lifted = (scores - scores[:, :1]) * (beta / self.power) + strongest ** (1 / self.power)
        return np.asarray(np.maximum(lifted, 0) ** self.power)


SEPARATIONS: dict[str, Separation] = {
    "softmax": Softmax(),
    "sparsemax": Entmax(1),
    "entmax": Entmax(2),
}
