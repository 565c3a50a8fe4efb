"""The weights of a phasor memory, and its searches, laid out for the kernels."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from hopfield.arguments import Array, check_allocation
from hopfield.kernels import phasor, products, simd
from hopfield.kernels.threads import for_rows
from hopfield.rules.projection import orthonormal_basis

RULES: dict[str, Callable[[Array], Array]] = {
    "hebb": lambda rows: rows.T / math.sqrt(rows.shape[1] / 2),
    "projection": orthonormal_basis,
}
"""From the patterns as `Network._spanning` rows, to the factor whose square is the weights."""

NOTHING_HELD = np.zeros((0, 0), bool)
_CACHED_ENTRIES = 2**15  # So many neurons' cosines and sines stay in the cache.


class Network:
    """The fields, sweeps and nearest patterns of states that are rows of phase numbers.

    A complex vector is used as the real one of twice its length, and a Hermitian matrix as the
    symmetric one that acts on those.
    """

    def __init__(self, rows: Array, phases: int, rule: str) -> None:
        check_allocation(f"the weights for {len(rows):,} patterns", 32 * rows.size)
        self.neurons, self._rule = rows.shape[1], rule
        self.patterns = (rows - rows[:, :1]) % phases
        """Turned to start at phase 0, so that rotations of one pattern are equal."""
        self._units = np.exp(2j * np.pi * np.arange(phases) / phases)
        self.roots = self._units.view(np.float64).reshape(phases, 2)

    @cached_property
    def wiring(self) -> phasor.Wiring:
        """The weights as the kernels read them."""
        learned = RULES[self._rule](self._spanning())
        width = -(-learned.shape[1] // phasor.CHUNK) * phasor.CHUNK
        factor = simd.aligned_zeros((len(learned), width), np.float64)
        factor[:, : learned.shape[1]] = learned
        return phasor.Wiring(factor, np.einsum("ik,ik->i", factor[::2], factor[::2]), self.roots)

    @property
    def cost(self) -> float:
        """About the nanoseconds that one sweep of one state takes."""
        return self.wiring.factor.size / 10 + 10 * self.neurons

    def weights(self) -> Array:
        """The complex N×N matrix."""
        check_allocation(f"the weights of {self.neurons:,} neurons", 16 * self.neurons**2)
        factor = self.wiring.factor
        matrix = np.asarray(factor[::2] @ factor.T).view(np.complex128).conj()
        np.fill_diagonal(matrix, 0)
        return matrix

    def summarize(self, states: Array, known: Array | None = None) -> Array:
        """Each state, or its known entries, times the factor."""
        return self._times(self._factor_tiles, states, known)

    def fields(self, states: Array) -> Array:
        """The complex field on each neuron of each state."""
        factor = self.wiring.factor
        summary = self.summarize(states)[:, : factor.shape[1]]
        sums = products.product(summary, self._neuron_tiles, len(factor))
        return np.asarray(sums.view(np.complex128) - self.wiring.diagonal * self._units[states])

    def energy(self, states: Array) -> Array:
        """−½ Re(s*Ws) for each state."""
        squares = np.square(self.summarize(states)).sum(axis=1)
        return np.asarray((self.wiring.diagonal.sum() - squares) / 2)

    def cuts(self, states: Array) -> Array:
        """For each state, the sums of Re w and of Re(conj(s) w s) between unlike neurons."""
        real = self.wiring.factor[::2]  # Re w is the product of two of these rows.
        alike = np.empty(len(states))
        for number, state in enumerate(states):
            order = np.argsort(state, kind="stable")
            starts = np.flatnonzero(np.diff(state[order], prepend=-1))
            alike[number] = np.square(np.add.reduceat(real[order], starts)).sum()
        every, rotated = np.square(real.sum(axis=0)).sum(), np.square(self.summarize(states))
        return np.stack([every - alike, rotated.sum(axis=1) - alike], axis=1)

    def sweep(
        self, states: Array, held: Array | None, order: Array, synchronous: bool, ties_up: bool
    ) -> Array:
        """Return the states after updating the neurons in `order`."""
        wiring, after = self.wiring, states.copy()
        fixed = NOTHING_HELD if held is None else held

        def work(rows: slice) -> None:
            summary = self.summarize(states[rows])
            phasor.sweep(wiring, order, summary, after[rows], fixed[rows], synchronous, ties_up)

        for_rows(work, len(states), self.cost, products.ROWS)
        return after

    def fill(self, states: Array, known: Array) -> Array:
        """Return the states with first values for their unknown entries."""
        wiring, summary, after = self.wiring, self.summarize(states, known), states.copy()

        def work(rows: slice) -> None:
            phasor.fill(wiring, summary[rows], after[rows], known[rows])

        for_rows(work, len(states), 10 * self.cost)
        return after

    def turned(self, states: Array, cues: Array, known: Array | None) -> Array:
        """Rotate each of `states`, in place, to agree best with its cue, and return them."""
        mask = NOTHING_HELD if known is None else known

        def work(rows: slice) -> None:
            phasor.turn(self.roots, states[rows], cues[rows], mask[rows])

        for_rows(work, len(states), self.neurons)
        return states

    def leaders(self, cues: Array, known: Array | None) -> Array:
        """For each cue the nearest pattern in any rotation, and the nearest that differs."""
        overlaps = self._times(self._pattern_tiles, cues, known)
        index, score = np.zeros((len(cues), 2), np.int64), np.full((len(cues), 2), -np.inf)
        phasor.rank(self.roots, overlaps, self.patterns, index, score)
        return index

    def are_patterns(self, states: Array, index: Array) -> Array:
        """Whether each state is a rotation of the pattern at its `index`."""
        shifts, first = states - self.patterns[index], states[:, :1]
        return np.asarray(((shifts == first) | (shifts == first - len(self.roots))).all(axis=1))

    def _spanning(self) -> Array:
        """Each pattern and its quarter turn, which span what the pattern's multiples do."""
        rows = np.empty((len(self.patterns), 2, self.neurons), np.complex128)
        rows[:, 0], rows[:, 1] = self._units[self.patterns], (1j * self._units)[self.patterns]
        return rows.view(np.float64).reshape(-1, 2 * self.neurons)

    @cached_property
    def _factor_tiles(self) -> Array:
        return products.tile(self.wiring.factor.T, np.float64)

    @cached_property
    def _neuron_tiles(self) -> Array:
        return products.tile(self.wiring.factor, np.float64)

    @cached_property
    def _pattern_tiles(self) -> Array:
        return products.tile(self._spanning(), np.float64)

    def _times(self, tiles: Array, states: Array, known: Array | None) -> Array:
        out = np.empty((len(states), len(tiles) * products.LANES))
        size = (_CACHED_ENTRIES // self.neurons // products.ROWS + 1) * products.ROWS

        def work(rows: slice) -> None:
            for start in range(rows.start, rows.stop, size):
                part = slice(start, min(start + size, rows.stop))
                values = self._units.take(states[part])
                if known is not None:
                    values *= known[part]
                out[part] = products.product(values.view(np.float64), tiles, out.shape[1])

        for_rows(work, len(states), tiles.size / 40 + self.neurons, products.ROWS)
        return out
