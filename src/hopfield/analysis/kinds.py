"""What a state is made of: a stored pattern, a negative, a mixture, or none of these."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.analysis.alphabets import Alphabet, Bits, as_batch, closest, stored_alphabet
from hopfield.analysis.results import Columns
from hopfield.arguments import Array, number
from hopfield.kernels import bits, hamming
from hopfield.memories.base import Memory
from hopfield.memories.modern import ModernHopfield

Makeup = tuple[tuple[int, ...], tuple[int, ...]]
"""Indices of stored patterns, and a sign for each."""

_SUSPECTS = 9  # Every signed odd subset of so many patterns is tried against a state.
_BLEND_LEAST, _BLEND_TOTAL = 0.02, 0.9  # Of weight: in one part of a blend, and in all its parts.
_RIDGE = 1e-3
_MOST_DECORRELATED = 2048
_ENTRIES = 2**22


def classify(memory: Memory, states: ArrayLike, *, overlap: float = 1.0) -> Columns:
    """Say what each state is made of.

    In a two-valued memory a mixture is the majority vote of three to nine signed patterns, sought
    among the nine that best explain the state. In a modern memory it is a blend that is at
    rest, the heaviest part first.

    Args:
        states: One state in the patterns' shape, or a batch.
        overlap: How closely a state must match. Near its capacity a Hebb memory
            distorts what it recalls, and 0.95 or so sees through that.

    Returns:
        A row for each state, with the columns `kind` (`stored`, `negative`, `mixture` or `other`),
        `name` (such as `A + B - C`, from the labels or else the indices), `parts` and `signs`.
    """
    alphabet, overlap = stored_alphabet(memory), number("overlap", overlap, 0, 1)
    return classified(memory, as_batch(memory, states)[0], overlap, alphabet)


def classified(memory: Memory, batch: Array, overlap: float, alphabet: Alphabet) -> Columns:
    """`classify`, for a batch in the memory's own coding, which may be empty."""
    kinds, names = np.full(len(batch), "other", "U8"), np.full(len(batch), "", object)
    parts, signs = np.empty((2, len(batch)), object)
    parts.fill(())
    signs.fill(())
    if len(memory) and len(batch):
        labels = memory.labels
        found = (
            _votes(memory, alphabet, batch, overlap)
            if isinstance(alphabet, Bits)
            else _matches(memory, alphabet, batch, overlap)
        )
        for place, kind, makeup in found:
            kinds[place], names[place] = kind, _name(makeup, labels)
            parts[place], signs[place] = makeup
    return Columns(kind=kinds, name=names, parts=parts, signs=signs)


def _name(makeup: Makeup, labels: list[Any]) -> str:
    terms = (
        f"{'+' if sign > 0 else '-'} {f'#{part}' if labels[part] is None else labels[part]}"
        for part, sign in zip(*makeup, strict=True)
    )
    text = " ".join(terms)
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def _matches(
    memory: Memory, alphabet: Alphabet, batch: Array, overlap: float
) -> Iterator[tuple[int, str, Makeup]]:
    result = memory.recall(batch, max_steps=0)
    index, elsewhere = result.index.copy(), result.index < 0
    if elsewhere.any():
        nearest, best = closest(memory, alphabet, batch[elsewhere])
        index[elsewhere] = np.where(best >= overlap - 1e-9, nearest, -1)
    for place in np.flatnonzero(index >= 0).tolist():
        yield place, "stored", ((int(index[place]),), (1,))
    # Only a state at rest is the blend that its own weights describe.
    resting = np.flatnonzero((index < 0) & (result.status == "spurious"))
    if resting.size and isinstance(memory, ModernHopfield):
        tops = memory.top_weights(batch[resting], _SUSPECTS)
        for place, heaviest, weights in zip(resting.tolist(), *tops, strict=True):
            count = max(np.count_nonzero(weights >= _BLEND_LEAST), 2)
            if weights[:count].sum() >= _BLEND_TOTAL:
                order = np.lexsort((heaviest[:count], -weights[:count].round(2)))
                parts = tuple(heaviest[order].tolist())
                yield place, "mixture", (parts, (1,) * len(parts))


def _votes(
    memory: Memory, alphabet: Bits, batch: Array, overlap: float
) -> Iterator[tuple[int, str, Makeup]]:
    neurons, count = memory.neurons, min(len(memory), _SUSPECTS)
    patterns = memory._stored.take(np.arange(len(memory)))
    states = bits.pack(alphabet.on(batch).reshape(len(batch), -1))
    tiles, (ballots, wins) = hamming.tile(patterns), _elections(count)

    def overlaps(rows: Array) -> Array:
        return hamming.overlaps(tiles, rows, neurons)[:, : len(patterns)]

    # Similar patterns all overlap a mixture of a few of them; a regression tells which few.
    decorrelate = None
    if count < len(patterns) <= min(neurons // 2, _MOST_DECORRELATED):
        decorrelate = np.linalg.inv(overlaps(patterns) + _RIDGE * neurons * np.eye(len(patterns)))
    size = max(_ENTRIES // max(len(patterns), len(ballots), neurons), 1)
    with progress.task("Classifying", len(states)) as advance:
        for start in range(0, len(states), size):
            rows = states[start : start + size]
            suspects = _suspects(overlaps(rows), decorrelate, count)
            agreeing = _tally(rows, patterns[suspects], neurons) @ wins
            best = agreeing.argmax(axis=1)
            matched = 2.0 * agreeing.max(axis=1) - neurons >= overlap * neurons - 1e-9
            for place in np.flatnonzero(matched).tolist():
                ballot = ballots[best[place]]
                parts, signs = suspects[place, ballot != 0].tolist(), ballot[ballot != 0].tolist()
                kind = "mixture" if len(parts) > 1 else "stored" if signs[0] > 0 else "negative"
                yield start + place, kind, (tuple(parts), tuple(signs))
            advance(len(rows))


def _suspects(overlaps: Array, decorrelate: Array | None, count: int) -> Array:
    """For each state, the patterns that may be its parts, in rising order."""
    weights = np.abs(overlaps if decorrelate is None else overlaps @ decorrelate, dtype=np.float64)
    for nearest in (overlaps.argmax(axis=1), overlaps.argmin(axis=1)):
        weights[np.arange(len(weights)), nearest] = np.inf
    return np.sort(np.argpartition(-weights, count - 1, axis=1)[:, :count], axis=1)


def _tally(states: Array, suspects: Array, neurons: int) -> Array:
    """For each state, how many neurons agree with each subset of its suspects and no others."""
    count = suspects.shape[1]
    subsets = np.zeros((len(states), neurons), np.uint16)
    for place in range(count):
        subsets |= bits.unpack(
            states ^ suspects[:, place], neurons, np.array([1 << place, 0], "u2")
        )
    cells = subsets + (np.arange(len(states))[:, None] << count)
    tally = np.bincount(cells.ravel(), minlength=len(states) << count).reshape(len(states), -1)
    return tally.astype(np.float32 if neurons <= 2**24 else np.float64)


@cache
def _elections(count: int) -> tuple[Array, Array]:
    """Every odd ballot of signs, simplest first, and whether a neuron of each subset wins it."""
    ballots = np.array(list(product((1, -1, 0), repeat=count)), np.int8)
    voters = np.count_nonzero(ballots, axis=1)
    order = np.lexsort((np.count_nonzero(ballots < 0, axis=1), voters))
    ballots = ballots[order[voters[order] % 2 == 1]]
    agrees = 2 * (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(np.float32) - 1
    return ballots, (agrees @ ballots.T > 0).astype(np.float32)
