"""Attractors, found by letting random states relax."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.analysis.alphabets import stored_alphabet
from hopfield.analysis.intervals import binomial_interval
from hopfield.analysis.kinds import classified
from hopfield.analysis.results import Attractors
from hopfield.arguments import Seed, check_allocation, generator, number, whole_number
from hopfield.memories.base import Memory


def sample_attractors(
    memory: Memory,
    starts: int | ArrayLike = 1000,
    *,
    overlap: float = 1.0,
    seed: Seed = 0,
    **options: Any,
) -> Attractors:
    """The fixed points that random states reach. A start that never comes to rest is in no row.

    Args:
        memory: Any memory.
        starts: How many random states to try, or a batch of cues to try instead.
        overlap: As for `classify`.
        seed: An integer or a NumPy `Generator`, for the starts and for recall.
        options: Passed to `memory.recall`.

    Returns:
        The columns of `classify`, and `energy`, `count` (of starts that ended there), `share`,
        and its 95% interval `low` and `high`. The states are in `.states`.
    """
    alphabet, random = stored_alphabet(memory), generator(seed)
    overlap, shape = number("overlap", overlap, 0, 1), memory.shape or ()
    if not np.ndim(starts):
        count = whole_number("starts", starts)
        check_allocation("the starts", 8 * count * memory.neurons)
        starts = alphabet.anywhere((count, *shape), random)
    elif np.shape(starts) == shape:
        starts = np.asanyarray(starts)[None]
    result = memory.recall(starts, seed=int(random.integers(2**32)), **options)
    resting = np.flatnonzero(~np.isin(result.status, ("cycle", "unfinished")))
    identities = alphabet.identities(result.states[resting]) if resting.size else resting
    _, first, rows, counts = np.unique(identities, True, True, True)
    states = result.states[resting[first]]
    energy = memory.energy(states) if len(states) else np.zeros(0)
    order = np.lexsort((energy, -counts))
    ends = np.full(len(result.states), -1)
    ends[resting] = np.argsort(order)[rows]
    share = counts[order] / len(ends)
    low, high = binomial_interval(share, len(ends))
    figures = {"energy": energy[order], "count": counts[order], "share": share}
    kinds = classified(memory, states[order], overlap, alphabet)
    return Attractors(kinds | figures | {"low": low, "high": high}, states[order], ends)


def false_memories(
    memory: Memory,
    starts: int | ArrayLike = 1000,
    *,
    overlap: float = 1.0,
    seed: Seed = 0,
    **options: Any,
) -> Attractors:
    """The rows of `sample_attractors` that are no stored pattern."""
    found = sample_attractors(memory, starts, overlap=overlap, seed=seed, **options)
    return found.where(found["kind"] != "stored")
