"""Independent copies of a network under thermal dynamics."""

import math

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.thermal import loops, mixing, tally
from hopfield.kernels.thermal.network import Network
from hopfield.kernels.variates import ACCEPTANCE, TABLE_SIZE

LANES = 64
TALLIED_LANES = LANES * tally.WORDS
MAX_TRACKED_BYTES = 2**25  # Past the cache, stored fields cost more to fetch than to sum afresh.
# The share of spins that move in some replica, under which tracking pays, by the number of lanes.
TRACK_BELOW = {1: 0.1, LANES: 0.3}


class Replicas:
    """Replicas that are updated together: 1, 64, or 256 if the network has a `tallied_layout`.

    They start at random, or from boolean `states` of shape (up to `lanes`, N); true is up.
    """

    def __init__(
        self, network: Network, lanes: int, rng: np.random.Generator, states: Array | None = None
    ) -> None:
        self.network, self.lanes = network, lanes
        self._key = np.uint64(rng.integers(2**63))
        self._table = simd.aligned_zeros((TABLE_SIZE,), network.dtype)
        self._status = np.zeros(3, np.int64)
        if lanes == TALLIED_LANES:
            self._prepare_tallies()
        else:
            self._prepare_fields()
        if states is None:
            self.randomize(rng)
        else:
            self.words = pack(states, lanes)

    def _prepare_fields(self) -> None:
        network, lanes = self.network, self.lanes
        self._layout, held = network.layout, network.width * lanes
        self._track_below = math.ceil(TRACK_BELOW[lanes] * network.size)
        if lanes == 1 and network.full:  # Its rows are added a vector at a time.
            self._track_below = network.size + 1
        if network.one_way or (lanes > 1 and held * self._table.itemsize > MAX_TRACKED_BYTES):
            self._track_below = held = 0
        self._fields = simd.aligned_zeros((held,), network.dtype)
        self._spins = np.empty(network.size, np.uint8 if lanes == 1 else np.uint64)

    def _prepare_tallies(self) -> None:
        assert self.network.tallied_layout is not None
        self._layout, self._track_below = self.network.tallied_layout, 0
        digits = (self.network.degrees.max() // tally.CHUNK + 1) * tally.DIGITS
        self._fields = simd.aligned_zeros((digits, tally.WORDS), np.uint64)
        self._spins = simd.aligned_zeros((2 * self.network.size + 1, tally.WORDS), np.uint64)

    @property
    def words(self) -> Array:
        """Shape (N,), or (N, 4) for 256 lanes. Bit r is set if the spin is up in replica r."""
        placed = self._spins[: self.network.size]
        words = np.empty_like(placed)
        words[self.network.order] = placed
        return words

    @words.setter
    def words(self, words: Array) -> None:
        self._place(words[self.network.order])

    def state(self, lane: int | np.integer) -> Array:
        """One of up to 64 replicas, as a boolean array of shape (N,)."""
        return np.asarray(self.words & self._spins.dtype.type(1 << int(lane)) != 0)

    def randomize(self, rng: np.random.Generator) -> None:
        """Put every replica in a random state."""
        shape = self._spins[: self.network.size].shape
        self._place(rng.integers(2 ** min(self.lanes, LANES), size=shape, dtype=self._spins.dtype))

    def run(
        self, temperatures: Array, acceptance: str = "metropolis", shuffled: bool = False
    ) -> None:
        """Do a sweep at each temperature, from 0 to infinity.

        A sweep visits the spins by number, or if `shuffled` picks N with replacement.
        """
        self._sweep(
            np.ascontiguousarray(temperatures, np.float64), ACCEPTANCE[acceptance], shuffled
        )

    def descend(self, sweeps: int) -> None:
        """Flip only what lowers the energy, in up to 64 replicas, until rest or for `sweeps`."""
        self._table[:] = -1 if self.network.whole else -1e-30
        self._sweep(np.zeros(sweeps), loops.DESCENT, False)

    def resample(self, energies: Array, cooling: float, rng: np.random.Generator) -> None:
        """Copy some of 64 replicas over others, as befits a rise of `cooling` in 1 / T."""
        copies = np.zeros_like(self._spins)
        mixing.resample(self._spins, energies.copy(), cooling, rng.random(), copies)
        self._place(copies)

    def energies(self) -> Array:
        """Each replica's energy, shape (lanes,), from the couplings as they were given."""
        network, out = self.network, np.empty((-(-self.lanes // LANES), min(self.lanes, LANES)))
        terms = network.rows, network.columns, network.couplings, network.biases
        for words, part in zip(self.words.reshape(-1, len(out)).T, out, strict=True):
            loops.energies(*terms, np.ascontiguousarray(words), part)
        return out.ravel()

    def _place(self, words: Array) -> None:
        self._spins[: len(words)] = words
        if self.lanes == TALLIED_LANES:
            self._spins[len(words) : -1] = ~words
        self._status[loops.BUSY], self._status[loops.TRACKED] = self.network.size, False

    def _sweep(self, temperatures: Array, acceptance: int, shuffled: bool) -> None:
        network = self.network
        loops.sweep(
            *self._layout,
            network.full,
            network.unit,
            network.limit,
            self._spins,
            self._fields,
            self._table,
            self._status,
            self._key,
            temperatures,
            acceptance,
            shuffled,
            self._track_below,
        )


def pack(states: Array, lanes: int) -> Array:
    """Boolean states of shape (up to `lanes`, N) as `Replicas.words`."""
    if lanes == 1:
        return np.array(states[0], np.uint8)
    bits = np.zeros((states.shape[1], lanes), np.bool_)
    bits[:, : len(states)] = states.T
    words = np.packbits(bits.ravel(), bitorder="little").view("<u8")
    return words if lanes == LANES else words.reshape(-1, tally.WORDS)


def unpack(words: Array) -> Array:
    """`Replicas.words` as boolean states of shape (lanes, N)."""
    if words.itemsize == 1:
        return words.astype(np.bool_)[None]
    bits = np.unpackbits(words.astype("<u8", copy=False).view(np.uint8), bitorder="little")
    return bits.view(np.bool_).reshape(len(words), LANES if words.ndim == 1 else TALLIED_LANES).T
