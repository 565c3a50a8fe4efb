"""The weights of a phasor memory, and its searches, laid out for the kernels."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hopfield.arguments import Array, check_allocation
from hopfield.kernels import phasor, products, simd
from hopfield.kernels.threads import for_rows
from hopfield.rules.projection import orthonormal_basis

RULES = ("hebb", "projection")
NOTHING_HELD = np.zeros((0, 0), bool)
_GRADED_SWEEPS = 6
_BATCH = 8 * products.ROWS  # So many states are spelled out as cosines and sines at once.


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

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.patterns, len(self.roots), self._rule)  # Tiles suit one processor.

    @cached_property
    def wiring(self) -> phasor.Wiring:
        """The weights as the kernels read them."""
        rows, hebbian = self._spanning(), self._rule == "hebb"
        learned = rows.T / math.sqrt(self.neurons) if hebbian else orthonormal_basis(rows)
        width = -(-learned.shape[1] // phasor.CHUNK) * phasor.CHUNK
        factor = simd.aligned_zeros((len(learned), width), np.float64)
        factor[:, : learned.shape[1]] = learned
        return phasor.Wiring(factor, np.einsum("ik,ik->i", factor[::2], factor[::2]), self.roots)

    @property
    def cost(self) -> float:
        """About the nanoseconds that one sweep of one state takes."""
        return float(self.wiring.factor.size / 10 + 10 * self.neurons)

    def weights(self) -> Array:
        """The complex N×N matrix."""
        check_allocation(f"the weights of {self.neurons:,} neurons", 16 * self.neurons**2)
        factor = self.wiring.factor
        matrix = np.asarray(factor[::2] @ factor.T).view(np.complex128).conj()
        np.fill_diagonal(matrix, 0)
        return matrix

    def summarize(self, states: Array, known: Array | None = None) -> Array:
        """Each state, or its known entries, times the factor."""
        tiles = self._factor_tiles
        summary = np.empty((len(states), len(tiles) * products.LANES))

        def work(rows: slice) -> None:
            for start in range(rows.start, rows.stop, _BATCH):
                part = slice(start, min(start + _BATCH, rows.stop))
                values = self._units.take(states[part])
                if known is not None:
                    values *= known[part]
                summary[part] = products.product(values.view(np.float64), tiles, summary.shape[1])

        for_rows(work, len(states), tiles.size / 40 + self.neurons, products.ROWS)
        return summary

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
        self,
        states: Array,
        summary: Array,
        held: Array | None,
        order: Array,
        synchronous: bool,
        ties_up: bool,
    ) -> Array:
        """Return the states after updating the neurons in `order`. Their `summary` is used up."""
        wiring, after, mode = self.wiring, states.copy(), (synchronous, ties_up)
        fixed = NOTHING_HELD if held is None else held

        def work(rows: slice) -> None:
            phasor.sweep(wiring, order, summary[rows], after[rows], fixed[rows], *mode)

        for_rows(work, len(states), self.cost)
        return after

    def fill(self, states: Array, summary: Array, known: Array) -> Array:
        """Let the unknown neurons take graded values from 0 on, so that no early guess sticks."""
        wiring, after, phases = self.wiring, states.copy(), len(self.roots)

        def work(rows: slice) -> None:
            values, unknown = np.zeros(after[rows].shape, np.complex128), ~known[rows]
            for _ in range(_GRADED_SWEEPS):
                phasor.grow(wiring, summary[rows], values.view(np.float64), known[rows])
            nearest = np.rint(np.angle(values[unknown].round(9) + 0) * (phases / math.tau))
            after[rows][unknown] = nearest.astype(after.dtype) % phases

        for_rows(work, len(states), _GRADED_SWEEPS * self.cost)
        return after

    def turned(self, states: Array, cues: Array, known: Array | None) -> Array:
        """Rotate each of `states`, in place, to agree best with its cue, and return them."""
        mask = NOTHING_HELD if known is None else known

        def work(rows: slice) -> None:
            phasor.turn(self.roots, states[rows], cues[rows], mask[rows])

        for_rows(work, len(states), self.neurons)
        return states

    def leaders(self, summary: Array) -> Array:
        """For each state the nearest pattern in any rotation, and the nearest that differs."""
        overlaps, count = summary, len(summary)  # Under Hebb's rule, but for a scale.
        if self._rule != "hebb":
            tiles = self._pattern_tiles
            overlaps = products.product(summary, tiles, len(tiles) * products.LANES)
        index, score = np.zeros((count, 2), np.int64), np.full((count, 2), -np.inf)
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
        """The patterns' own summaries. In an orthonormal basis these keep their overlaps."""
        tiles = self._factor_tiles
        summaries = products.product(self._spanning(), tiles, len(tiles) * products.LANES)
        return products.tile(summaries, np.float64)
