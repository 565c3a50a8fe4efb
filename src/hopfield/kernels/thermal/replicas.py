"""Independent copies of a network under thermal dynamics."""

import numpy as np

from hopfield import progress
from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.thermal import loops
from hopfield.kernels.thermal.network import Network
from hopfield.kernels.threads import spread
from hopfield.kernels.variates import ACCEPTANCE, TABLE_SIZE

LANES = 64
MAX_TRACKED_BYTES = 2**25  # Past the cache, stored fields cost more to fetch than to sum afresh.
TRACK_BELOW = 0.3  # The share of spins that move in some replica, under which tracking pays.
SLICE_WORK = 2**24  # Couplings visited between two chances for Ctrl-C.


class Replicas:
    """64 replicas, or just one, that are updated together. They start from `states` or at random.

    `states` is boolean, of shape (up to `lanes`, N); true is up.
    """

    def __init__(
        self, network: Network, lanes: int, rng: np.random.Generator, states: Array | None = None
    ) -> None:
        self.network, self.lanes = network, lanes
        self._key = np.uint64(rng.integers(2**63))
        self._table = simd.aligned_zeros((TABLE_SIZE,), network.dtype)
        held = network.width * lanes
        self._track_below = network.size + 1 if lanes == 1 else int(TRACK_BELOW * network.size)
        if network.one_way or (lanes > 1 and held * self._table.itemsize > MAX_TRACKED_BYTES):
            self._track_below = held = 0
        self._fields = simd.aligned_zeros((held,), network.dtype)
        self._status = np.zeros(3, np.int64)
        self._spins = np.empty(network.size, np.uint8 if lanes == 1 else np.uint64)
        if states is None:
            self.randomize(rng)
        else:
            self.words = pack(states, lanes)

    @property
    def words(self) -> Array:
        """A word for each spin, shape (N,). Bit r is set if the spin is up in replica r."""
        words = np.empty_like(self._spins)
        words[self.network.order] = self._spins
        return words

    @words.setter
    def words(self, words: Array) -> None:
        self._spins[:] = words[self.network.order]
        self._forget_fields()

    def state(self, lane: int | np.integer) -> Array:
        """One replica, as a boolean array of shape (N,)."""
        return np.asarray(self.words & self._spins.dtype.type(1 << int(lane)) != 0)

    def randomize(self, rng: np.random.Generator) -> None:
        """Put every replica in a random state."""
        self._spins = rng.integers(2**self.lanes, size=self.network.size, dtype=self._spins.dtype)
        self._forget_fields()

    def run(
        self, temperatures: Array, acceptance: str = "metropolis", shuffled: bool = False
    ) -> None:
        """Do a sweep at each temperature, from 0 to infinity.

        A sweep visits the spins by number, or if `shuffled` picks N with replacement.
        """
        self._sweep(
            np.ascontiguousarray(temperatures, np.float64), ACCEPTANCE[acceptance], shuffled
        )

    def descend(self, sweeps: int) -> bool:
        """Flip only what lowers the energy, for up to `sweeps`. Return whether all are at rest."""
        self._table[:] = -1 if self.network.whole else -1e-30
        self._sweep(np.zeros(sweeps), loops.DESCENT, False)
        return not self._status[loops.BUSY]

    def energies(self) -> Array:
        """Each replica's energy, shape (lanes,), from the couplings as they were given."""
        network, out = self.network, np.empty(self.lanes)
        loops.energies(
            network.rows, network.columns, network.couplings, network.biases, self.words, out
        )
        return out

    def fields(self) -> Array:
        """The fields Ws + b of a single replica of a symmetric network, after it has swept."""
        fields = np.empty(self.network.size)
        fields[self.network.order] = self._fields[: len(fields)]
        return fields * self.network.unit

    def _forget_fields(self) -> None:
        self._status[loops.BUSY], self._status[loops.TRACKED] = self.network.size, False

    def _sweep(self, temperatures: Array, acceptance: int, shuffled: bool) -> None:
        network = self.network
        loops.sweep(
            *(network.starts, network.neighbors, network.weights, network.floors),
            *(network.full, network.unit, network.limit),
            *(self._spins, self._fields, self._table, self._status, self._key),
            *(temperatures, acceptance, shuffled, self._track_below),
        )


def pack(states: Array, lanes: int) -> Array:
    """Boolean states of shape (up to `lanes`, N) as `Replicas.words`."""
    if lanes == 1:
        return states[0].astype(np.uint8)
    bits = np.zeros((states.shape[1], lanes), np.bool_)
    bits[:, : len(states)] = states.T
    return np.packbits(bits.ravel(), bitorder="little").view("<u8")


def unpack(words: Array) -> Array:
    """`Replicas.words` as boolean states of shape (lanes, N)."""
    if words.itemsize == 1:
        return words.astype(np.bool_)[None]
    bits = np.unpackbits(words.astype("<u8", copy=False).view(np.uint8), bitorder="little")
    return bits.view(np.bool_).reshape(-1, LANES).T


def sample(
    network: Network,
    states: Array | int,
    temperatures: Array,
    rng: np.random.Generator,
    acceptance: str = "metropolis",
    shuffled: bool = False,
) -> tuple[Array, Array]:
    """Run independent replicas through a sweep at each of `temperatures`, on all threads.

    `states` is boolean, of shape (count, N), or just a count, for random starts. `acceptance` is
    `"metropolis"` or `"glauber"`. Returns the final states, in that form, and their energies.
    """
    count = states if isinstance(states, int) else len(states)
    finals, energies = np.empty((count, network.size), np.bool_), np.empty(count)
    blocks = _blocks(network, count)
    rngs = [np.random.default_rng(seed) for seed in rng.integers(2**63, size=len(blocks))]
    stride = max(SLICE_WORK // (len(network.neighbors) + 8 * network.size + 256), 1)
    abandoned = False

    def work(index: int) -> None:
        nonlocal abandoned
        block, lanes = blocks[index]
        starts = None if isinstance(states, int) else states[block]
        try:
            replicas = Replicas(network, lanes, rngs[index], starts)
            for first in range(0, len(temperatures), stride):
                if abandoned:
                    return
                part = temperatures[first : first + stride]
                replicas.run(part, acceptance, shuffled)
                advance(len(part))
        except BaseException:
            abandoned = True  # Ctrl-C reaches only the main thread.
            raise
        finals[block] = unpack(replicas.words)[: block.stop - block.start]
        energies[block] = replicas.energies()[: block.stop - block.start]

    with progress.task("Sampling", len(blocks) * len(temperatures)) as advance:
        spread(work, range(len(blocks)))
    return finals, energies


def _blocks(network: Network, count: int) -> list[tuple[slice, int]]:
    """The replicas that go together, and their lanes. A few are quicker done one by one."""
    few = (16 if network.full else 1) if count < LANES else 0
    if count <= few:
        return [(slice(at, at + 1), 1) for at in range(count)]
    return [(slice(at, min(at + LANES, count)), LANES) for at in range(0, count, LANES)]
