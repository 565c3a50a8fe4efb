"""How a dense memory moves its cues."""

import math
from functools import cached_property

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import bits, dense, hamming
from hopfield.kernels.threads import for_rows
from hopfield.memories import bit_search
from hopfield.memories.binary import NO_BITS, BinaryDynamics
from hopfield.memories.coding import Cues
from hopfield.memories.discrete import Schedule
from hopfield.memories.interactions import Interaction
from hopfield.memories.partials import Blend, Leaders
from hopfield.memories.relaxation import same_rows
from hopfield.memories.table import Searchable

_FIRST_SLACK = 16  # Of overlap, kept in hand for flips that lead away from the nearest pattern.
_MOST_PAIRS = 2**22  # Of cue and pattern, held at once.
_ALL = np.zeros(0, np.int64)


def pulls(
    table: Searchable,
    interaction: Interaction,
    states: Array,
    neurons: int,
    known: Array | None = None,
) -> tuple[Blend, Array]:
    """The patterns' summed pulls on each neuron, over exp(`top`), beside the sums they came from.

    With `known`, they are the pulls on unknown neurons, which count as 0.
    """
    reach = int(known is None)
    sums = table.search(bit_search.tally, states, neurons, known, *interaction.gains, reach, True)
    return sums, sums.weighted[:, :neurons] + bits.signs(states, neurons) * sums.totals[:, 1:2]


class DenseDynamics(BinaryDynamics):
    """Each neuron takes the value of lower energy."""

    def __init__(
        self, cues: Cues, turns: Schedule, table: Searchable, neurons: int, interaction: Interaction
    ) -> None:
        super().__init__(cues, turns, table, neurons)
        self.interaction = interaction

    def fill(self, which: Array) -> Array:
        assert self.cues.known is not None
        rows, known = self.cues.rows[which], self.cues.known[which]
        return rows | (self._decide(which, rows, known) & ~known)

    def sweep(self, which: Array, states: Array, held: Array | None, order: Array | None) -> Array:
        if order is None:
            after = self._decide(which, states, None)
            return after if held is None else (states & held) | (after & ~held)
        return self._visit(which, states, held, order)

    def _decide(self, which: Array, states: Array, known: Array | None) -> Array:
        """What every neuron would become if it were next."""
        sums, fields = pulls(self.table, self.interaction, states, self.neurons, known)
        tie = dense.TIE * sums.totals[:, 2:]
        up, not_down = bits.pack(fields > tie), bits.pack(fields >= -tie)
        return not_down if self.turns.ties_up else up | (not_down & states)

    def _visit(self, which: Array, states: Array, held: Array | None, order: Array) -> Array:
        table, after = self.table.whole(), states.copy()
        words, tiles = table.layout(dense.columns), table.layout(hamming.tile)
        held = NO_BITS if held is None else held

        def work(rows: slice) -> None:
            size = max(_MOST_PAIRS // 8 // len(table), 1)
            for first in range(rows.start, rows.stop, size):
                part = slice(first, min(first + size, rows.stop))
                overlaps = hamming.overlaps(tiles, states[part], self.neurons)
                starts = np.arange(len(overlaps)) * overlaps.shape[1]
                counts, unbounded = np.full_like(starts, len(table)), np.full(len(starts), np.nan)
                company = dense.Company(words, _ALL, overlaps.ravel(), starts, counts, unbounded)
                self._sweep_in_place(company, order, after[part], held[part])

        for_rows(work, len(states), self.neurons * (len(table) / 10 + 20))
        return after

    def _sweep_in_place(
        self, company: dense.Company, order: Array, states: Array, held: Array
    ) -> Array:
        logs, signs = self.interaction.gains
        return dense.sweep(company, logs, signs, order, states, held, self.turns.ties_up)


class ExponentialDynamics(DenseDynamics):
    """The same under F = exp, where only the nearest patterns matter.

    A pattern that is nearer than all others by enough outpulls their sum at every neuron, and each
    flip toward it keeps its lead. It is then the cue's target, and nothing need be computed.
    """

    @cached_property
    def _targets(self) -> tuple[Array, Array]:
        """For each cue, the index of its target or −1, and the target's row."""
        return self._clear_leader(self.leaders), self.leaders.rows[:, 0].copy()

    def _clear_leader(self, leaders: Leaders) -> Array:
        # A unit of distance is a factor e² of pull, and leaving a neuron out may cost one unit.
        clear = leaders.lead > 1.01 + math.log(len(self.table)) / 2
        return np.where(clear, leaders.index[:, 0], -1)

    def fill(self, which: Array) -> Array:
        assert self.cues.known is not None
        index, targets = self._targets
        filled = self.cues.rows[which] | (targets[which] & ~self.cues.known[which])
        if (contested := index[which] < 0).any():
            filled[contested] = super().fill(which[contested])
        return filled

    def sweep(self, which: Array, states: Array, held: Array | None, order: Array | None) -> Array:
        index, targets = self._targets
        nearest = self._nearest_distances(which, states)
        free = ~NO_BITS.dtype.type(0) if held is None else ~held
        if order is not None and not self.deterministic:
            free = free & bits.pack(np.bincount(order, minlength=self.neurons)[None] > 0)
        after: Array = states ^ ((states ^ targets[which]) & free)
        if (contested := index[which] < 0).any():
            rest = states[contested], None if held is None else held[contested]
            if order is None:
                after[contested] = super().sweep(which[contested], *rest, None)
            else:
                after[contested] = self._visit_near(*rest, order, nearest[contested])
        return after

    def landed(self, which: Array, states: Array, moved: Array) -> Array:
        index, targets = self._targets
        return np.where(same_rows(states, targets[which]), index[which], -1)

    def _nearest_distances(self, which: Array, states: Array) -> Array:
        """How far each state without a target is from its nearest pattern, which may become one."""
        index, targets = self._targets
        nearest: Array = -self.leaders.score[which, 0]
        stale = index[which] < 0
        if stale.any():
            stale &= ~(self.cues.complete[which] & same_rows(states, self.cues.rows[which]))
        if stale.any():
            leaders = self.table.search(bit_search.leaders, states[stale], None)
            index[which[stale]], targets[which[stale]] = (
                self._clear_leader(leaders),
                leaders.rows[:, 0],
            )
            nearest[stale] = -leaders.score[:, 0]
        return nearest

    def _visit_near(self, states: Array, held: Array | None, order: Array, nearest: Array) -> Array:
        """Sweep among the patterns that can matter, trying again with more if others might."""
        after, crowd = states.copy(), math.log(len(self.table))
        waiting, slack, size = (
            np.arange(len(states)),
            _FIRST_SLACK,
            max(_MOST_PAIRS // len(self.table), 12),
        )
        while waiting.size:
            unfinished, start = [], 0
            while start < len(waiting):
                part = waiting[start : start + size]
                least = (
                    self.neurons - 2 * nearest[part] - math.ceil(dense.NEGLIGIBLE + crowd + slack)
                )
                mask = NO_BITS if held is None else held[part]
                swept, finished, pairs = self._sweep_among(states[part], mask, order, least)
                after[part] = swept
                unfinished.append(part[~finished])
                start, size = start + len(part), max(_MOST_PAIRS * len(part) // (4 * pairs), 1)
            waiting, slack = np.concatenate(unfinished), 4 * slack
        return after

    def _sweep_among(
        self, states: Array, held: Array, order: Array, least: Array
    ) -> tuple[Array, Array, int]:
        """Sweep in place among the patterns whose overlap is `least` or more.

        Returns the states, whether those patterns sufficed for each, and how many there were.
        """
        hits = self.table.search(bit_search.within, states, self.neurons, least)
        starts = hits.starts(len(states))
        counts = np.diff(starts)
        present, members = np.unique(hits.index, return_inverse=True)
        words = dense.columns(self.table.take(present))
        left_out = counts < len(self.table)
        outside = np.where(left_out, least + math.log(2 * math.sinh(1) * len(self.table)), -np.inf)
        finished = np.empty(len(states), bool)

        def work(rows: slice) -> None:
            company = dense.Company(
                words, members, hits.score, starts[rows], counts[rows], outside[rows]
            )
            finished[rows] = self._sweep_in_place(company, order, states[rows], held[rows])

        for_rows(work, len(states), self.neurons * (len(members) / len(states) / 20 + 10))
        return states, finished, len(members)
