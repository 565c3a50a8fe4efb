"""How much noise each pattern's basin of attraction takes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.arguments import Array, Seed, check_allocation, generator, number, whole_number
from hopfield.memories import inputs
from hopfield.memories.binary import BinaryMemory
from hopfield.memories.discrete import DiscreteMemory
from hopfield.memories.result import Recall

_ENTRIES = 2**24  # Of the cues that are held at once.
_ROUND = 10  # Trials at a time. Lost cues are the slow ones, so a hopeless distance is left early.


def radius(
    memory: DiscreteMemory,
    patterns: ArrayLike | None = None,
    *,
    success: float = 0.9,
    trials: int = 40,
    spare: ArrayLike = (),
    seed: Seed = 0,
    **options: Any,
) -> Array:
    """The attractor radius of each pattern: the most flips from which cues still return exactly.

    The radius is found by bisection, and is 0 for a pattern that is not a fixed point.

    Args:
        memory: Any discrete memory. A flip turns a phasor to another phase, drawn at random.
        patterns: Shape (count, *memory.shape), or one pattern. By default, the stored ones.
        success: The share of cues that must come to rest on the pattern.
        trials: Cues for each pattern at each distance.
        spare: Neurons that are never flipped, as flat indices or a mask.
        seed: An integer or a NumPy `Generator`, for the flips and for recall.
        options: Passed to `memory.recall`, such as `update="sync"`.

    Returns:
        Whole numbers of flips, shape (count,), or one for one pattern.
    """
    if not isinstance(memory, DiscreteMemory):
        raise ValueError(f"a radius counts flips, so it needs a discrete memory; found {memory!r}")
    success, trials = number("success", success, 1e-9, 1), whole_number("trials", trials)
    if patterns is None:
        if memory.shape is not None and not len(memory):
            raise ValueError("this memory holds no patterns; pass the ones to measure")
        patterns = memory.patterns
    memory.energy(patterns)  # Refuses what is no complete state of this memory.
    states = memory.recall(patterns, max_steps=0).states  # The patterns as answers spell them.
    rows = states.reshape(-1, memory.neurons)
    check_allocation("the cues of one pattern", 8 * trials * memory.neurons)
    exposed = np.delete(np.arange(memory.neurons), inputs.neuron_indices(spare, memory.shape or ()))
    random = generator(seed)
    recall = partial(memory.recall, seed=int(random.integers(2**32)), **options)
    allowed = trials - math.ceil(round(success * trials, 9))

    radii, size = [], max(_ENTRIES // (trials * memory.neurons), 1)
    with progress.task("Measuring basins", len(rows)) as advance:
        for start in range(0, len(rows), size):
            probes = _Probes(memory, recall, rows[start : start + size], trials, exposed, random)
            radii.append(probes.bisect(allowed))
            advance(len(radii[-1]))
    return np.concatenate(radii)[0 if states.shape == memory.shape else slice(None)]


class _Probes:
    """Random walks away from some patterns. A cue with k flips is the kth step of a walk."""

    def __init__(
        self,
        memory: DiscreteMemory,
        recall: Callable[[Array], Recall],
        rows: Array,
        trials: int,
        exposed: Array,
        random: np.random.Generator,
    ) -> None:
        self.recall, self.shape, self.rows = recall, memory.shape or (), rows
        self.longest = len(exposed)
        turns = np.arange(self.longest, dtype=np.min_scalar_type(self.longest))
        self.turns = np.full((len(rows), trials, rows.shape[1]), self.longest, turns.dtype)
        self.turns[..., exposed] = random.permuted(np.tile(turns, (len(rows), trials, 1)), axis=2)
        self.starts, self.ends = _ends_of_walks(memory, rows[:, None], trials, random)

    def bisect(self, allowed: int) -> Array:
        """The most flips at which no more than `allowed` of a pattern's cues are lost."""
        everyone = np.arange(len(self.rows))
        held = np.zeros(len(self.rows), np.int64)
        stable = ~self._lost(everyone, held, slice(1))[:, 0]
        failed = np.where(stable, self.longest + 1, 1)
        while (searching := np.flatnonzero(failed - held > 1)).size:
            middle, losses = (held + failed) // 2, np.zeros(len(held), np.int64)
            hopeful = searching
            for first in range(0, self.turns.shape[1], _ROUND):
                lost = self._lost(hopeful, middle[hopeful], slice(first, first + _ROUND))
                losses[hopeful] += lost.sum(axis=1)
                if not (hopeful := hopeful[losses[hopeful] <= allowed]).size:
                    break
            beyond = searching[losses[searching] > allowed]
            held[hopeful], failed[beyond] = middle[hopeful], middle[beyond]
        return held

    def _lost(self, which: Array, flips: Array, trials: slice) -> Array:
        flipped = self.turns[which, trials] < flips.astype(self.turns.dtype)[:, None, None]
        starts = self.starts[which]
        cues = (
            starts ^ flipped
            if self.ends is None
            else np.where(flipped, self.ends[which, trials], starts)
        )
        result = self.recall(cues.reshape(-1, *self.shape))
        moving = (result.status == "cycle") | (result.status == "unfinished")
        elsewhere = (result.states.reshape(cues.shape) != self.rows[which, None]).any(axis=2)
        return np.asarray(elsewhere | moving.reshape(elsewhere.shape))


def _ends_of_walks(
    memory: Any, rows: Array, trials: int, random: np.random.Generator
) -> tuple[Array, Array | None]:
    """The patterns as cues, and each entry's value once flipped; None if that is its negation."""
    if isinstance(memory, BinaryMemory):
        return rows > sum(memory.values) / 2, None
    shifts = random.integers(1, memory.phases, (len(rows), trials, rows.shape[2]))
    return rows, (rows + shifts) % memory.phases
