"""What memories of two-valued patterns share."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import confidence
from hopfield.memories import bit_search
from hopfield.memories.coding import Cues
from hopfield.memories.discrete import DiscreteDynamics, DiscreteMemory, Schedule, schedule
from hopfield.memories.partials import Leaders
from hopfield.memories.relaxation import same_rows
from hopfield.memories.table import Searchable
from hopfield.memories.two_valued import TwoValued

NO_BITS = np.zeros((0, 0), np.uint64)
"""Stands for a missing mask in kernels, which then compile only once."""


class BinaryMemory(DiscreteMemory):
    """A memory of two-valued patterns, which it keeps as bits."""

    _coding: TwoValued

    def __init__(
        self, values: tuple[float, float] | None, shape: int | Sequence[int] | None
    ) -> None:
        super().__init__(TwoValued.of(values), shape)

    @property
    def values(self) -> tuple[float, float]:
        """The values that stand for off and on."""
        return self._coding.values

    def _nearest(self, indices: Array) -> Array:
        """For some stored patterns: the first equal one, and the nearest that differs."""
        return self._stored.search(bit_search.leaders, self._stored.take(indices), None).index

    def _restless(self, states: Array, ties: str) -> Array:
        """The neurons of packed states that would flip if they were next, packed likewise."""
        dynamics = self._dynamics(Cues.whole(states), schedule(self.neurons, "sync", ties))
        return np.asarray(states ^ dynamics.sweep(np.arange(len(states)), states, None, None))

    def _restore(self, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        super()._restore(header, arrays)
        coding = self._coding
        TwoValued.of(None if None in (coding.low, coding.high) else coding.values)
        if coding.dtype is not None and coding.holding(coding.dtype) != coding:
            raise ValueError(f"{coding.dtype} cannot hold the values {coding.values}")


class BinaryDynamics(DiscreteDynamics):
    """Sweeps over packed states, which end on stored patterns or elsewhere."""

    def __init__(self, cues: Cues, turns: Schedule, table: Searchable | None, neurons: int) -> None:
        super().__init__(cues, turns)
        self._table, self.neurons = table, neurons

    @property
    def table(self) -> Searchable:
        """The stored patterns."""
        assert self._table is not None
        return self._table

    @cached_property
    def leaders(self) -> Leaders:
        """The patterns nearest to the cues."""
        return self.table.search(bit_search.leaders, self.cues.rows, self.cues.known)

    def identify(self, which: Array, states: Array, landed: Array) -> tuple[Array, Array]:
        nearest = self.leaders.rows[which]
        index, elsewhere = self.leaders.index[which, 0], ~same_rows(states, nearest[:, 0])
        if elsewhere.any():
            found = self.table.search(bit_search.leaders, states[elsewhere], None)
            index[elsewhere] = np.where(found.score[:, 0] == 0, found.index[:, 0], -1)
        cues, known = self.cues.rows[which], self.cues.known
        mask = NO_BITS if known is None else known[which]
        deviations = confidence.deviations(len(self.table))
        # A cue that is nearer to another pattern than to its answer does not single that out.
        sure = confidence.of_bits(cues, mask, self.neurons, nearest, deviations)
        return index, sure * ~elsewhere
