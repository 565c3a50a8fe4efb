"""A network unrolled into columns, through which cues travel as waves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, check_allocation, whole_number
from hopfield.dynamics.circuit import Circuit, Trajectory
from hopfield.kernels.relaxing import relax
from hopfield.kernels.threads import for_rows

_TIE = 1e-12  # A field is a tie below this share of the largest that it could be.


class WaveLattice(Circuit):
    """K columns of N cells, with one active cell in each column. States are ±1, or 0 if unknown.

    At each tick every column copies the one before, except that its active cell takes the sign of
    its field there. A cue thus leaves as it would after K asynchronous updates, while later cues
    follow one column behind. The energy is −½ s'Ws − I·s. See `Circuit` for the other arguments.

    Args:
        order: The active row of each column. By default every neuron in turn.
        sweeps: How many times `order` is laid out. `from_memory` takes 5 by default.
    """

    @staticmethod
    def _for_memories(field: float) -> dict[str, Any]:
        return {"sweeps": 5}

    def __init__(
        self,
        weights: Any,
        currents: ArrayLike = 0.0,
        *,
        order: ArrayLike | None = None,
        sweeps: int = 1,
    ) -> None:
        super().__init__(weights, currents)
        rows = np.arange(self.neurons) if order is None else np.ravel(order)
        whole = rows.size and rows.dtype.kind in "iu"
        if not whole or not 0 <= rows.min() <= rows.max() < self.neurons:
            raise ValueError(f"order must list whole numbers from 0 to {self.neurons - 1}")
        check_allocation("the columns", 8 * len(rows) * whole_number("sweeps", sweeps))
        self._order = np.tile(rows.astype(np.int64), sweeps)
        self._outgoing = np.ascontiguousarray(self.couplings.raw().T)
        self._outgoing[np.diag_indices(self.neurons)] += self._self_weights
        self._tolerances = _TIE * (np.abs(self._outgoing).sum(axis=0) + np.abs(self.currents))

    @property
    def order(self) -> Array:
        """A copy of the active row of each column."""
        return self._order.copy()

    def __call__(self, states: ArrayLike) -> Any:
        """What leaves the last column, for one cue or for each in a stream."""
        rows, single = self._read(states)
        return self._shaped(self._settle(rows)[0].astype(np.int8), single)

    def run(self, states: ArrayLike) -> Trajectory:
        """Follow each cue through the lattice: frame 0 is the cue, and frame k is column k."""
        rows, single = self._read(states)
        check_allocation("the trajectory", 8 * rows.size * (len(self._order) + 1))
        path = np.repeat(rows[:, None], len(self._order) + 1, axis=1)
        for cues, columns in self._ticks(rows):
            path[cues, columns + 1] = rows[cues]
        return self._trajectory(np.arange(len(self._order) + 1), path, single)

    def waves(self, states: ArrayLike) -> Array:
        """The whole lattice after each tick, as one cue enters per tick: (ticks, K, N).

        A column that holds no cue is 0.
        """
        rows, _ = self._read(states)
        shape = len(rows) + len(self._order) - 1, len(self._order), self.neurons
        check_allocation("the waves", shape[0] * shape[1] * shape[2])
        frames = np.zeros(shape, np.int8)
        for frame, (cues, columns) in zip(frames, self._ticks(rows), strict=True):
            frame[columns] = rows[cues]
        return frames

    def _ticks(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        """Update `rows` in place. After each tick, yield the cues inside and their columns."""
        width = len(self._order)
        for tick in range(len(rows) + width - 1):
            cues = np.arange(max(tick - width + 1, 0), min(tick + 1, len(rows)))
            active = self._order[tick - cues]
            fields = np.vecdot(self._outgoing.T[active], rows[cues]) + self.currents[active]
            decided = np.abs(fields) > self._tolerances[active]
            rows[cues[decided], active[decided]] = np.sign(fields[decided])
            yield cues, tick - cues

    def _settle(self, rows: Array) -> tuple[Array, Array]:
        # Cues never meet, so each may pass through all the columns before the next.
        fields = self._fields(rows)

        def work(part: slice) -> None:
            relax(self._outgoing, self._order, 1, self._tolerances, rows[part], fields[part])

        for_rows(work, len(rows), len(self._order) + self.neurons**2 / 20)
        return rows, (rows * fields >= -self._tolerances).all(axis=1)

    def _read(self, states: ArrayLike) -> tuple[Array, bool]:
        rows, single = super()._read(states)
        if not np.array_equal(rows, np.sign(rows)):
            raise ValueError("a state has values other than −1, 0 and 1; `recall` takes any coding")
        return rows, single

    def _energy(self, rows: Array) -> Array:
        return self._interaction(rows)
