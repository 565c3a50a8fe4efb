"""The ways to turn scores into weights that sum to 1."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.memories import real_search, sparse_weights
from hopfield.memories.partials import Hits
from hopfield.memories.real_search import Query
from hopfield.memories.table import Searchable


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

    def _support(self, table: Searchable, query: Query, beta: float) -> tuple[Hits, Array, Array]:
        hits = table.search(real_search.sparse_support, query, beta, self.power)
        floors, weights = sparse_weights.solve(hits, len(query.cues), beta, self.power)
        return hits.select(weights > 0), floors, weights[weights > 0]

    def mix(self, table: Searchable, query: Query, beta: float, states: bool = True) -> Mixture:
        from scipy import sparse

        count, order = len(query.cues), 1 + 1 / self.power
        hits, _, weights = self._support(table, query, beta)
        entropy = (1 - np.bincount(hits.cue, weights**order, count)) / (order * (order - 1))
        potential = np.bincount(hits.cue, weights * hits.score, count) + entropy / beta
        strongest = np.zeros(count)
        np.maximum.at(strongest, hits.cue, weights)
        if not states:
            return Mixture(np.zeros((count, 0)), potential, strongest)
        present, members = np.unique(hits.index, return_inverse=True)
        matrix = sparse.csr_array((weights, (hits.cue, members)), shape=(count, len(present)))
        return Mixture(matrix @ table.take(present), potential, strongest)

    def weigh(self, table: Searchable, query: Query, beta: float, scores: Array) -> Array:
        floors = self._support(table, query, beta)[1]
        lifted = (scores - scores[:, :1]) * (beta / self.power) - floors[:, 1:]
        return np.asarray(np.maximum(lifted, 0) ** self.power)


SEPARATIONS: dict[str, Separation] = {
    "softmax": Softmax(),
    "sparsemax": Entmax(1),
    "entmax": Entmax(2),
}
