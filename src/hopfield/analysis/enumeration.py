"""Every state of a small network. State number k has neuron i on if bit i of k is set."""

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.analysis.alphabets import two_valued
from hopfield.analysis.kinds import classified
from hopfield.analysis.results import Attractors
from hopfield.arguments import Array, Seed, check_allocation, one_of
from hopfield.kernels import bits
from hopfield.kernels.threads import for_rows
from hopfield.memories.base import Memory
from hopfield.memories.binary import BinaryMemory
from hopfield.memories.discrete import Schedule, schedule

MAX_NEURONS = 26

_BLOCK = 2**15  # States whose working arrays stay in the cache.


def attractors(
    memory: Memory,
    *,
    update: str = "async",
    ties: str = "keep",
    order: ArrayLike | None = None,
    seed: Seed = 0,
) -> Attractors:
    """Every fixed point and cycle of a two-valued memory of up to 26 neurons, with its basin.

    The basins are those of `memory.recall` with the same arguments.

    Returns:
        The columns of `classify` (a cycle's `kind` is `cycle`), and `energy`, `period` (in
        sweeps), `count` (of states in the basin) and `share`. `.ends[k]` is the row that state
        number k reaches, where neuron i is on if bit i of k is set.
    """
    memory, alphabet = two_valued(memory, "a list of every state")
    turns = schedule(memory.neurons, one_of("update", update, ("async", "sync")), ties, order, seed)
    firsts, periods, ends = _cycles(_successors(restless(memory, ties), turns))
    counts, states = np.bincount(ends), numbered_states(memory, firsts)
    energy = memory.energy(states)
    rank = np.lexsort((energy, -counts))
    states, cyclic = states[rank], periods[rank] > 1
    table = classified(memory, states, 1.0, alphabet)
    table["kind"][cyclic], table["name"][cyclic] = "cycle", ""
    for row in np.flatnonzero(cyclic).tolist():
        table["parts"][row] = table["signs"][row] = ()
    table |= {"energy": energy[rank], "period": periods[rank], "count": counts[rank]}
    table["share"] = table["count"] / len(ends)
    return Attractors(table, states, np.argsort(rank).astype(np.int32)[ends])


def numbered_states(memory: BinaryMemory, numbers: Array) -> Array:
    """The states with these numbers, in the memory's shape and coding."""
    check_allocation(f"{len(numbers):,} states", 8 * len(numbers) * memory.neurons)
    values = np.array(memory.values, memory.dtype)
    rows = bits.unpack(numbers.astype(np.uint64)[:, None], memory.neurons, values)
    return rows.reshape(len(numbers), *memory.shape or ())


def restless(memory: BinaryMemory, ties: str = "keep") -> Array:
    """For every state, the neurons that would flip if they were next, as the bits of a number."""
    if memory.neurons > MAX_NEURONS:
        raise ValueError(
            f"the memory has {memory.neurons:,} neurons; every state can be listed for up to "
            f"{MAX_NEURONS}, and false_memories samples larger ones"
        )
    flips = np.empty(1 << memory.neurons, np.int32)
    with progress.task("Visiting every state", len(flips)) as advance:
        for start in range(0, len(flips), _BLOCK):
            numbers = np.arange(start, min(start + _BLOCK, len(flips)), dtype=np.uint64)
            flips[start : start + _BLOCK] = memory._restless(numbers[:, None], ties)[:, 0]
            advance(len(numbers))
    return flips


def _successors(flips: Array, turns: Schedule) -> Array:
    """Every state after one sweep."""
    after = np.arange(len(flips), dtype=np.int32)
    if turns.update == "sync":
        return np.asarray(after ^ flips)

    def sweep(rows: slice) -> None:
        for start in range(rows.start, rows.stop, _BLOCK):
            states = after[start : min(start + _BLOCK, rows.stop)]
            for neuron in turns.order.tolist():
                states ^= flips.take(states) & (1 << neuron)

    for_rows(sweep, len(after), 2 * len(turns.order))
    return after


def _cycles(successors: Array) -> tuple[Array, Array, Array]:
    """The lowest state and the period of each cycle, and the cycle that each state reaches."""
    # Each round looks twice as far ahead. Once no more states drop out, only cycles are left.
    far, reached = successors, _distinct(successors)
    while True:
        far = far.take(far)
        before, reached = reached, _distinct(far)
        if len(reached) == len(before):
            break
    lowest, ahead = reached, np.searchsorted(reached, successors[reached])
    while (lowest[ahead] < lowest).any():
        lowest, ahead = np.minimum(lowest, lowest[ahead]), ahead[ahead]
    cycle_of = np.empty(len(successors), np.int32)
    firsts, cycle_of[reached], periods = np.unique(lowest, return_inverse=True, return_counts=True)
    return firsts, periods, cycle_of.take(far)


def _distinct(states: Array) -> Array:
    seen = np.zeros(len(states), bool)
    seen[states] = True
    return np.flatnonzero(seen)
