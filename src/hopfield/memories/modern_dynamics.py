"""How a modern Hopfield network moves its cues."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import confidence
from hopfield.memories import real_search
from hopfield.memories.coding import Cues
from hopfield.memories.partials import Leaders
from hopfield.memories.real_search import Query
from hopfield.memories.relaxation import Dynamics, Step, same_rows
from hopfield.memories.separations import Separation
from hopfield.memories.similarities import SIMILARITIES, Similarity, unit_rows
from hopfield.memories.table import Searchable

_ON_PATTERN = 1e-3
"""A state is on a pattern when it has gone less than this share of the way to the next one."""
_AT_REST = {4: 1e-5, 8: 1e-9}
"""By item size: a state rests when it moves less than this share of the patterns' spread."""
_PROBES = 6
_ALL_KNOWN = np.zeros((0, 0), bool)
_EUCLIDEAN = SIMILARITIES["euclidean"]


class NearestDynamics(Dynamics):
    """β = ∞: a state becomes the pattern that scores best."""

    fill_rests = True  # Scores count only the known entries, which do not move.

    def __init__(self, cues: Cues, table: Searchable, similarity: Similarity) -> None:
        super().__init__(cues)
        self.table, self.similarity = table, similarity
        self._cue_leaders: dict[Similarity, Leaders] = {}

    def fill(self, which: Array) -> Array:
        assert self.cues.known is not None
        return np.where(self.cues.known[which], self.cues.rows[which], self._complete(which))

    def step(self, which: Array, states: Array, held: Array | None, sweep: int) -> Step:
        # A distance keeps the leader that filled a cue in, and finds each pattern at rest.
        if self.similarity.is_distance:
            leaders = self._leaders_of_cues(which, self.similarity)
        else:
            leaders = self._leaders(which, states)
        after = leaders.rows[:, 0]
        moved = ~same_rows(after, states)
        return Step(
            after, moved, np.where(~moved | self.similarity.is_distance, leaders.index[:, 0], -1)
        )

    def identify(self, which: Array, states: Array, landed: Array) -> tuple[Array, Array]:
        index, sure = landed.copy(), np.zeros(len(which))
        if (unknown := landed < 0).any():
            index[unknown] = self.locate(states[unknown])
        if (found := index >= 0).any():
            which, directions = which[found], self.similarity.ignores_length
            leaders = self._leaders_of_cues(which, self.similarity if directions else _EUCLIDEAN)
            cues, nearest = self.cues.rows[which], leaders.rows
            known = _ALL_KNOWN if self.cues.known is None else self.cues.known[which]
            if directions:
                cues = unit_rows(cues)
                nearest = unit_rows(nearest * known[:, None] if known.size else nearest)
            values = confidence.of_reals(
                cues, known, nearest, confidence.deviations(len(self.table))
            )
            if directions:  # Patterns that differ only in length cannot be told apart.
                values *= leaders.lead > 4 * np.finfo(cues.dtype).eps
            # A cue that is nearer to another pattern than to its answer does not single that out.
            sure[found] = values * (leaders.index[:, 0] == index[found])
        return index, sure

    def locate(self, states: Array) -> Array:
        """The stored pattern that each state is, or −1."""
        leaders = self.table.search(real_search.leaders, Query(states, None, _EUCLIDEAN))
        return np.where(self._is_on(states, leaders), leaders.index[:, 0], -1)

    def _is_on(self, states: Array, leaders: Leaders) -> Array:
        return same_rows(states, leaders.rows[:, 0])

    def _complete(self, which: Array) -> Array:
        return self._leaders_of_cues(which, self.similarity).rows[:, 0]

    def _leaders(self, which: Array, states: Array) -> Leaders:
        if self.cues.complete[which].all() and np.array_equal(states, self.cues.rows[which]):
            return self._leaders_of_cues(which, self.similarity)
        return self.table.search(real_search.leaders, Query(states, None, self.similarity))

    def _leaders_of_cues(self, which: Array, similarity: Similarity) -> Leaders:
        if similarity not in self._cue_leaders:
            # Whole and partial cues go separate ways, so that neither depends on its batch.
            complete = self.cues.complete
            groups = [group for group in map(np.flatnonzero, (complete, ~complete)) if group.size]
            parts = [
                self.table.search(
                    real_search.leaders, Query(*self.cues.part(group)[:2], similarity)
                )
                for group in groups
            ]
            found = Leaders.join(parts, ())
            mixed = len(groups) > 1
            self._cue_leaders[similarity] = (
                found.select(np.argsort(np.concatenate(groups))) if mixed else found
            )
        leaders = self._cue_leaders[similarity]
        return leaders if len(which) == len(leaders.index) else leaders.select(which)


class BlendingDynamics(NearestDynamics):
    """A finite β: a state becomes the patterns' weighted sum."""

    def __init__(
        self,
        cues: Cues,
        table: Searchable,
        similarity: Similarity,
        beta: float,
        separation: Separation,
    ) -> None:
        super().__init__(cues, table, similarity)
        self.beta, self.separation = beta, separation
        self._sharp = np.ones(len(cues.rows), bool)  # The last update, if any, gave one pattern.
        self._resting_on = np.full(len(cues.rows), -1)

    def step(self, which: Array, states: Array, held: Array | None, sweep: int) -> Step:
        query, after = Query(states, None, self.similarity), np.empty_like(states)
        blended = np.ones(len(states), bool)
        if query.screened and self._may_be_clear(query):
            leaders = self._leaders(which, states)
            blended, after[:] = ~self._is_clear(leaders), leaders.rows[:, 0]
            arrived = ~blended & same_rows(after, states)
            self._resting_on[which[arrived]] = leaders.index[arrived, 0]
        self._sharp[which] = True
        if blended.any():
            mixture = self.separation.mix(self.table, query.part(blended), self.beta)
            copies = 1 / mixture.strongest  # A whole number, if equal patterns share all weight.
            after[blended] = mixture.states
            self._sharp[which[blended]] = np.abs(copies - copies.round()) < 1e-6
        least = _AT_REST[states.itemsize] * self._spread + _rounding(after, states.dtype)
        return Step(after, np.linalg.norm(after - states, axis=1) > least)

    def identify(self, which: Array, states: Array, landed: Array) -> tuple[Array, Array]:
        return super().identify(which, states, self._resting_on[which])

    def _is_clear(self, leaders: Leaders) -> Array:
        """Whether the best pattern takes all the weight, so that no other need be scored."""
        return self.beta * leaders.lead > self.separation.reach(self.table, leaders.rows.dtype)

    def _may_be_clear(self, query: Query) -> bool:
        """Whether looking for clear leaders is likely to pay, judging by a few of many cues."""
        if len(query.cues) <= 4 * _PROBES:
            return True
        probes = query.part(np.linspace(0, len(query.cues) - 1, _PROBES).astype(np.int64))
        return bool(self._is_clear(self.table.search(real_search.leaders, probes)).any())

    def at_rest(self, which: Array, states: Array, held: Array | None) -> Array:
        """A blend that the last allowed update still moved is not worth one more to confirm."""
        resting = self._sharp[which]
        if (sharp := np.flatnonzero(resting)).size:
            resting[sharp] = super().at_rest(which[sharp], states[sharp], held)
        return resting

    @cached_property
    def _spread(self) -> float:
        sample = self.table.take(
            np.unique(np.linspace(0, len(self.table) - 1, 16).astype(np.int64))
        )
        return math.sqrt(sample.var(axis=0, dtype=np.float64).sum())

    def _is_on(self, states: Array, leaders: Leaders) -> Array:
        answer, rival = leaders.rows[:, 0], leaders.rows[:, 1]
        apart = np.linalg.norm(answer - rival, axis=1)
        allowed = np.where(apart > 0, _ON_PATTERN * apart, _rounding(answer, states.dtype))
        return np.asarray(np.linalg.norm(states - answer, axis=1) <= allowed)

    def _complete(self, which: Array) -> Array:
        query = Query(*self.cues.part(which)[:2], self.similarity)
        return self.separation.mix(self.table, query, self.beta).states


def _rounding(rows: Array, dtype: np.dtype[Any]) -> Array:
    """How far arithmetic in `dtype` alone may move each row."""
    return np.asarray(8 * np.finfo(dtype).eps * np.linalg.norm(rows, axis=1))
