"""What is wrong with a memory, and what would do better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hopfield import analysis, progress
from hopfield.analysis.alphabets import Alphabet, Bits, Phases, Reals, closest, stored_alphabet
from hopfield.analysis.results import Columns
from hopfield.arguments import Array, Seed, generator, whole_number
from hopfield.memories.base import Memory
from hopfield.memories.dense import DenseMemory
from hopfield.memories.discrete import DiscreteMemory
from hopfield.memories.modern import ModernHopfield
from hopfield.memories.pairwise import Hopfield
from hopfield.memories.phasor.memory import PhasorHopfield

_CONFUSABLE = 0.9  # The overlap of two-valued patterns that differ in a twentieth of their entries.
_NOISES = (0.1, 0.2, 0.3, 0.4)
_GOOD_RECALL, _GAIN = 0.9, 0.05
_STEPS = 30  # Lost cues are the slow ones, and one that returns at all does so long before this.

# Budgets, in entries of stored patterns compared with a cue. A cue's own handling counts as
# comparing it with `_HANDLING` patterns.
_HANDLING = 200
_CHECK_WORK, _CUE_WORK, _RADIUS_WORK, _RELEARN_WORK = 2e10, 1e9, 3e7, 3e7
_PACKED_GAIN = 16  # The exponential memory checks a pattern by counting bits alone.
_COMPLEX_COST = 30  # Phasors are relaxed one cue at a time, in complex numbers.
_FEWEST_RADII = 3
_MOST_PAIRWISE = 1000  # Patterns that a pairwise rival is given to learn.
_CUE_ENTRIES = 2**22


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The health of a memory, judged by all of its patterns or by a sample."""

    examined: Array
    """The indices of the patterns that `unstable` and `confusable` were sought among."""
    unstable: Array
    """Those of them that are not fixed points."""
    confusable: Columns
    """`first`, `second` and `overlap` of each pattern and its nearest, from 0.9 up."""
    recall: Columns
    """`success` against `noise`: the share of `cues` that end on their own pattern."""
    radii: Columns
    """The `radius` in flips for each of some patterns' `index`, the smallest first."""
    better: dict[str, float]
    """Memories that did better on the least noisy of those cues, with their share."""
    advice: list[str]
    """What to do about it, in sentences."""


def diagnose(memory: Memory, *, examine: int | None = None, seed: Seed = 0) -> Diagnosis:
    """Find unstable and confusable patterns, measure the basins, and try other memories if need be.

    The larger the memory, the smaller the samples, so that this stays quick. `radii` is empty for
    real patterns and for a very large memory.

    Args:
        memory: Any memory that holds patterns.
        examine: How many patterns to check for stability and neighbors; `len(memory)` for all.
        seed: An integer or a NumPy `Generator`.
    """
    alphabet, random = stored_alphabet(memory), generator(seed)
    if not len(memory):
        raise ValueError("this memory has weights and no patterns, so there are none to diagnose")
    work = (len(memory) + _HANDLING) * memory.neurons
    if isinstance(memory, Hopfield):
        work = max(work, memory.couplings.left.size)
    if isinstance(alphabet, Phases):
        work += _COMPLEX_COST * len(memory) * memory.neurons
    if examine is None:
        packed = isinstance(memory, DenseMemory) and memory._interaction.exponential
        examine = max(int(_CHECK_WORK * (_PACKED_GAIN if packed else 1) / work), 64)
    shuffled = random.permutation(len(memory))
    examined = np.sort(shuffled[: whole_number("examine", examine)])
    cues = max(min(int(_CUE_WORK / work), 256), min(_CUE_ENTRIES // memory.neurons, 16), 4)
    with progress.task("Diagnosing", 5) as advance:
        unstable = memory._unstable_among(examined)
        advance(1)
        confusable = _confusable(memory, alphabet, examined)
        advance(1)
        wanted = memory.take(np.resize(shuffled[:cues], cues))
        recall, easiest = _recall_against_noise(memory, alphabet, wanted, random)
        advance(1)
        radii = _radii(memory, shuffled[: min(int(_RADIUS_WORK / work), 64)], random)
        advance(1)
        share, better = float(recall["success"][0]), {}
        if (unstable.size or share < _GOOD_RECALL) and work <= _RELEARN_WORK:
            shares = _try_rivals(memory, alphabet, easiest, wanted)
            better = {name: theirs for name, theirs in shares.items() if theirs >= share + _GAIN}
    advice = _advice(memory, unstable, confusable, recall, better, work > _RELEARN_WORK)
    return Diagnosis(examined, unstable, confusable, recall, radii, better, advice)


def _confusable(memory: Any, alphabet: Alphabet, examined: Array) -> Columns:
    pairs, overlaps, size = [], [], max(_CUE_ENTRIES // memory.neurons, 1)
    for start in range(0, len(examined), size):
        indices = examined[start : start + size]
        patterns = memory.take(indices)
        if hasattr(memory, "_nearest"):
            equal, other = memory._nearest(indices).T
            nearest = np.where(equal == indices, other, equal)
        else:
            nearest = closest(memory, alphabet, patterns, indices)[0]
        nearest = np.where(nearest < 0, indices, nearest)
        overlap = alphabet.overlap(patterns, memory.take(nearest))
        close = (overlap >= _CONFUSABLE) & (nearest != indices)
        pairs.append(np.sort(np.stack([indices, nearest], axis=1)[close], axis=1))
        overlaps.append(overlap[close])
    distinct, kept = np.unique(np.concatenate(pairs), axis=0, return_index=True)
    overlap = np.concatenate(overlaps)[kept]
    order = np.argsort(-overlap, kind="stable")
    return Columns(first=distinct[order, 0], second=distinct[order, 1], overlap=overlap[order])


def _recall_against_noise(
    memory: Memory, alphabet: Alphabet, wanted: Array, random: np.random.Generator
) -> tuple[Columns, Array]:
    """The table, which stops once most cues are lost, and the least noisy cues."""
    noises, shares, cues = np.array(_NOISES), [], []
    if isinstance(memory, DiscreteMemory):  # A small network rounds a little noise to none.
        flips = np.maximum(np.round(noises * memory.neurons), 1)
        noises = np.maximum(noises, 1 / memory.neurons)[np.unique(flips, return_index=True)[1]]
    for noise in noises:
        cues.append(alphabet.disturb(wanted, noise, random))
        shares.append(_returning(memory, alphabet, cues[-1], wanted))
        if shares[-1] < 0.5:
            break
    counts = np.full(len(shares), len(wanted))
    return Columns(noise=noises[: len(shares)], success=np.array(shares), cues=counts), cues[0]


def _returning(memory: Memory, alphabet: Alphabet, cues: Array, wanted: Array) -> float:
    index = memory.recall(cues, max_steps=_STEPS).index
    return float(np.mean((index >= 0) & (alphabet.overlap(memory.take(index), wanted) > 1 - 1e-9)))


def _radii(memory: Memory, indices: Array, random: np.random.Generator) -> Columns:
    if not isinstance(memory, DiscreteMemory) or len(indices) < min(len(memory), _FEWEST_RADII):
        return Columns(index=indices[:0], radius=indices[:0])
    radii = analysis.radius(memory, memory.take(indices), trials=20, seed=random, max_steps=_STEPS)
    order = np.lexsort((indices, radii))
    return Columns(index=indices[order], radius=radii[order])


def _try_rivals(memory: Memory, alphabet: Alphabet, cues: Array, wanted: Array) -> dict[str, float]:
    """The share of cues that other memories of the same patterns recall, the best first."""
    rivals: dict[str, Callable[[], Memory]] = {}
    patterns = memory.patterns
    if isinstance(alphabet, Bits):
        patterns, rivals["DenseMemory()"] = alphabet.on(patterns), DenseMemory
        if len(memory) <= min(memory.neurons, _MOST_PAIRWISE) and isinstance(memory, Hopfield):
            rivals["Hopfield('ridge')"] = lambda: Hopfield("ridge")
            rivals["Hopfield('projection')"] = lambda: Hopfield("projection")
    elif isinstance(alphabet, Reals):
        rivals["ModernHopfield()"] = ModernHopfield
    elif isinstance(alphabet, Phases) and len(memory) <= min(memory.neurons, _MOST_PAIRWISE):
        rivals[f"PhasorHopfield({alphabet.phases})"] = partial(PhasorHopfield, alphabet.phases)
    shares = {
        name: _returning(make().store(patterns, check=False), alphabet, cues, wanted)
        for name, make in rivals.items()
    }
    return dict(sorted(shares.items(), key=lambda rival: -rival[1]))


def _advice(
    memory: Memory,
    unstable: Array,
    confusable: Columns,
    recall: Columns,
    better: dict[str, float],
    untried: bool,
) -> list[str]:
    advice, share = [], recall["success"][0]
    if better:
        rivals = ", ".join(f"{name} recalls {theirs:.0%}" for name, theirs in better.items())
        advice.append(
            f"At {recall['noise'][0]:.0%} noise this memory recalls {share:.0%} of cues; {rivals}."
        )
    elif unstable.size and isinstance(memory, ModernHopfield) and np.isfinite(memory.beta):
        advice.append("This beta blends patterns; a higher one would keep them apart.")
    elif unstable.size:
        advice.append(f"The unstable patterns cannot be recalled; {memory._advice()}.")
    elif share < _GOOD_RECALL and untried and isinstance(memory, Hopfield):
        advice.append("The basins are small; DenseMemory() has room for far more patterns.")
    if (confusable["overlap"] > 1 - 1e-9).any():
        advice.append("Some patterns are stored twice; recall names only the first of equal ones.")
    if share < _GOOD_RECALL and not better and (confusable["overlap"] < 1 - 1e-9).any():
        advice.append(
            "Little noise turns a confusable pattern into its neighbor; forget one of them."
        )
    return advice
