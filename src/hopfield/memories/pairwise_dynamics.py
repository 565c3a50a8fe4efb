"""How a pairwise network moves its cues."""

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import bits
from hopfield.kernels.products import ROWS
from hopfield.kernels.threads import slices, spread
from hopfield.memories.binary import BinaryDynamics
from hopfield.memories.coding import Cues
from hopfield.memories.discrete import Schedule
from hopfield.memories.network import Network
from hopfield.memories.relaxation import same_rows
from hopfield.memories.table import Searchable

_GRADED_STEPS, _GRADED_CUES = 20, 24


class PairwiseDynamics(BinaryDynamics):
    """Threshold updates on a `Network`."""

    def __init__(
        self, cues: Cues, turns: Schedule, table: Searchable | None, network: Network
    ) -> None:
        super().__init__(cues, turns, table, network.neurons)
        self.network = network

    def fill(self, which: Array) -> Array:
        """Let the unknown neurons take graded values from 0 on, so that no early guess sticks."""
        assert self.cues.known is not None
        rows, known = self.cues.rows[which], self.cues.known[which]
        tie, filled = np.minimum(self.network.wiring.tolerances, 0.5), np.empty_like(rows)

        def work(part: slice) -> None:
            graded = self.network.relax_graded(rows[part], known[part], _GRADED_STEPS)
            filled[part] = bits.pack(graded >= -tie if self.turns.ties_up else graded > tie)

        # A few cues at a time stay in the cache through all their steps.
        spread(work, slices(len(rows), _GRADED_CUES, least=ROWS, multiple=ROWS))
        return filled

    def sweep(self, which: Array, states: Array, held: Array | None, order: Array | None) -> Array:
        visits = self.turns.order if order is None else order
        return self.network.sweep(states, held, visits, order is None, self.turns.ties_up)

    def landed(self, which: Array, states: Array, moved: Array) -> Array | None:
        if self._table is None or self.turns.ties_up:
            return None
        nearest = self.leaders.index[which, 0]
        arrived = same_rows(states, self.leaders.rows[which, 0])
        self.network.stable[nearest[arrived & ~moved]] = True
        return np.where(arrived & self.network.stable[nearest], nearest, -1)
