"""Any number of replicas, taken through a schedule in blocks on the threads."""

import numpy as np

from hopfield import progress
from hopfield.arguments import Array
from hopfield.kernels.thermal.network import Network
from hopfield.kernels.thermal.replicas import LANES, TALLIED_LANES, Replicas, unpack
from hopfield.kernels.threads import spread

SLICE_WORK = 2**25  # Between two chances for Ctrl-C, in the units of `Network.work`.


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
    stride = max(SLICE_WORK // network.work, 1)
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
    """The replicas that go together, and the lanes that they take."""
    if count <= (min(network.size // 32 + 1, 16) if network.full else 1):
        lanes = 1
    elif count > 2 * LANES and network.tallied_layout:
        lanes = TALLIED_LANES
    else:
        lanes = LANES
    return [(slice(at, min(at + lanes, count)), lanes) for at in range(0, count, lanes)]
