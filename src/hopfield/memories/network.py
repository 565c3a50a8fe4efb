"""Couplings laid out for the kernels."""

from functools import cached_property
from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import bits, hamming, pairwise, products, simd
from hopfield.kernels.products import LANES, ROWS
from hopfield.kernels.threads import for_rows
from hopfield.memories.binary import NO_BITS
from hopfield.rules import Couplings

_TIE = 1e-12  # A field is a tie below this share of the largest that its terms could add up to.
_WORTH_USING, _WORTH_BUILDING = 3, 48  # Cues in a batch that repay a screen.
_NO_INDICES = np.zeros(0, np.int64)


class Network:
    """The fields, energies and sweeps of a pairwise network, on packed states."""

    def __init__(self, couplings: Couplings, thresholds: Array | None, patterns: int) -> None:
        self.couplings, self.neurons = couplings, couplings.neurons
        self.thresholds = np.zeros(self.neurons)
        for part in (couplings.thresholds, thresholds):
            if part is not None:
                self.thresholds += part
        self.stable = np.zeros(patterns, bool)
        """The stored patterns that a sweep has been seen to leave alone."""
        self._screen: pairwise.Screen | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        own = Couplings(self.couplings.left, self.couplings.right, self.couplings.diagonal)
        return Network, (own, self.thresholds, len(self.stable))

    def fields(self, spins: Array) -> Array:
        """The fields of states given as numbers from −1 to 1."""
        return np.asarray(self._raw_fields(spins) + (spins * self._self_weights - self.thresholds))

    def relax_graded(self, states: Array, known: Array, steps: int) -> Array:
        """Let the unknown neurons, from 0 on, take their fields as values, within −1 and 1."""
        lowest, highest = (
            bits.signs(states, self.neurons),
            bits.signs(states | ~known, self.neurons),
        )
        graded = (lowest + highest) / 2
        for _ in range(steps):
            fields = self._raw_fields(graded)
            pairwise.follow(fields, self._self_weights, self.thresholds, lowest, highest, graded)
        return np.asarray(graded)

    def energy(self, states: Array) -> Array:
        """−½ s'Ws + θ·s for each state."""
        spins = bits.signs(states, self.neurons)
        return np.asarray(-0.5 * (spins * (self.fields(spins) - self.thresholds)).sum(axis=1))

    def sweep(
        self, states: Array, held: Array | None, order: Array, synchronous: bool, ties_up: bool
    ) -> Array:
        """Return the states after updating the neurons in `order`."""
        wiring, after = self.wiring, states.copy()
        screen = self._screen_for(order, len(states))
        held = NO_BITS if held is None else held

        def work(rows: slice) -> None:
            summary, mode = self._summarize_bits(states[rows]), (synchronous, ties_up)
            if screen is None:
                pairwise.sweep_plainly(wiring, order, summary, after[rows], held[rows], *mode)
                return
            scratch, spins = products.scratch(screen.tiles), products.scratch(screen.tiles)
            first, fixed = (
                pairwise.by_neuron(words[rows].view(np.uint32)) for words in (after, held)
            )
            pairwise.sweep_in_blocks(
                wiring, screen, scratch, spins, summary, after[rows], first, fixed, *mode
            )

        cost = wiring.left.size / (10 if screen is None else 50) + self.neurons
        for_rows(work, len(states), cost, 1 if screen is None else ROWS)
        return after

    @cached_property
    def wiring(self) -> pairwise.Wiring:
        """The couplings as the kernels read them."""
        matrix, right = self.couplings.left, self.couplings.right
        starts = columns = _NO_INDICES
        if self.couplings.sparse:
            left = matrix.data[None]
            starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
        else:
            left = matrix
        right = np.zeros((0, 0), np.int8) if right is None else _padded(right)
        rest = self._self_weights, self.thresholds, _TIE * self._reach
        return pairwise.Wiring(left, right, starts, columns, *rest)

    @cached_property
    def _self_weights(self) -> Array:
        if self.couplings.diagonal is None:
            return np.zeros(self.neurons)
        return np.asarray(self.couplings.diagonal - self.couplings.raw_diagonal())

    @cached_property
    def _reach(self) -> Array:
        """For each neuron, a bound on the summed sizes of the terms of its field."""
        left, right = self.couplings.left, self.couplings.right
        if right is None:
            terms = abs(left).sum(axis=1)
        elif right.dtype == np.int8:
            terms = np.abs(left).sum(axis=1) * self.neurons
        else:
            terms = np.einsum("ik,k->i", np.abs(left), np.abs(right).sum(axis=0))
        return np.asarray(terms + np.abs(self._self_weights) + np.abs(self.thresholds))

    @cached_property
    def _left_tiles(self) -> Array:
        return products.tile(self.couplings.left, np.float64)

    @cached_property
    def _right_tiles(self) -> Array:
        return products.tile(self.wiring.right.T, np.float64)

    @cached_property
    def _right_bits(self) -> Array:
        return hamming.tile(bits.pack(self.wiring.right.T > 0))

    def _raw_fields(self, spins: Array) -> Array:
        if self.couplings.sparse:
            return np.ascontiguousarray((self.couplings.left @ spins.T).T)
        return products.product(self._summarize(spins), self._left_tiles, self.neurons)

    def _summarize(self, spins: Array) -> Array:
        if self.couplings.right is None:
            return spins
        return products.product(spins, self._right_tiles, self.couplings.right.shape[1])

    def _summarize_bits(self, states: Array) -> Array:
        """Summaries in rows at least as long as the wiring's. Whole numbers go in float32."""
        right = self.wiring.right
        if not right.size:
            return bits.signs(states, states.shape[1] * bits.WORD, np.float32)
        if right.dtype == np.int8:
            exact = np.float32 if self.neurons <= 2**24 else np.float64
            return hamming.overlaps(self._right_bits, states, self.neurons, dtype=exact)
        tiles = self._right_tiles
        return products.product(bits.signs(states, self.neurons), tiles, len(tiles) * LANES)

    def _screen_for(self, order: Array, cues: int) -> pairwise.Screen | None:
        screen = self._screen
        if cues < _WORTH_USING or self.couplings.sparse:
            return None
        if screen is not None and np.array_equal(screen.order[: self.neurons], order):
            return screen
        if cues < _WORTH_BUILDING or np.bincount(order).max() > 1:
            return None
        self._screen = screen = self._build_screen(order)
        return screen

    def _build_screen(self, order: Array) -> pairwise.Screen:
        left, right = self.couplings.left, self.couplings.right
        dtype = self._summarize_bits(np.zeros((1, -(-self.neurons // bits.WORD)), np.uint64)).dtype
        order = np.concatenate([order, np.zeros(-len(order) % LANES, np.int32)])
        blocks, scale = order.reshape(-1, LANES), 1 / np.maximum(self._reach, 1e-300)
        tiles = products.tile(left, dtype, picks=order, scale=scale)
        if right is None:
            within = np.take_along_axis(tiles, blocks[:, :, None], axis=1)
        else:
            within = right[blocks].astype(dtype) @ tiles
        self_weights, thresholds = (
            (values * scale)[order].astype(dtype)
            for values in (self._self_weights, self.thresholds)
        )
        # A field is a sum of K terms and up to LANES corrections, each itself a sum of K terms.
        error = 2 * _TIE + (2 * left.shape[1] + LANES + 8) * float(np.finfo(dtype).eps)
        return pairwise.Screen(
            order, tiles, np.ascontiguousarray(within), self_weights, thresholds, error
        )


def _padded(matrix: Array) -> Array:
    """`matrix` with columns of zeros up to a multiple of the kernels' chunk."""
    if matrix.shape[1] % pairwise.CHUNK == 0 and matrix.flags.carray:
        return matrix
    padded = simd.aligned_zeros(
        (len(matrix), -(-matrix.shape[1] // pairwise.CHUNK) * pairwise.CHUNK), matrix.dtype
    )
    padded[:, : matrix.shape[1]] = matrix
    return padded
