"""What an experiment must know of a memory's values: how to draw, disturb and compare them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.memories.base import Memory
from hopfield.memories.binary import BinaryMemory
from hopfield.memories.corruption import corrupt
from hopfield.memories.phasor.memory import PhasorHopfield

Random = np.random.Generator

_SAME = 1e-2  # Real states that are closer than this share of the patterns' spread are one.
_ENTRIES = 2**22


class Alphabet(ABC):
    """The values of one kind of memory. Every array is a batch of patterns of any shape."""

    @abstractmethod
    def draw(self, size: tuple[int, ...], random: Random) -> Array:
        """Random patterns."""

    @abstractmethod
    def disturb(self, patterns: Array, share: float, random: Random) -> Array:
        """`patterns` with `share` of each flipped, or for gray ones with that much noise."""

    @abstractmethod
    def vectors(self, states: Array) -> Array:
        """States as flat rows, in the numbers that the theory uses."""

    def anywhere(self, size: tuple[int, ...], random: Random) -> Array:
        """States from all over the space."""
        return self.draw(size, random)

    @abstractmethod
    def identities(self, states: Array) -> Array:
        """A whole number for each state, shared by those that are the same attractor."""

    def overlap(self, states: Array, patterns: Array) -> Array:
        """The overlap of each state with its own pattern, which is 1 only if they are equal."""
        first, second = self.vectors(states), self.vectors(patterns)
        sizes = np.maximum(np.vecdot(first, first).real, np.vecdot(second, second).real)
        shared = self._real(np.vecdot(first, second))
        return np.asarray(np.divide(shared, sizes, out=np.ones(len(sizes)), where=sizes > 0))

    def overlaps(self, states: Array, patterns: Array) -> Array:
        """The overlap of every state with every pattern, shape (states, patterns)."""
        first, second = self.vectors(states), self.vectors(patterns)
        sizes = np.maximum.outer(np.vecdot(first, first).real, np.vecdot(second, second).real)
        shared = self._real(first.conj() @ second.T)
        return np.asarray(np.divide(shared, sizes, out=np.ones(sizes.shape), where=sizes > 0))

    def _real(self, products: Array) -> Array:
        return products


@dataclass(frozen=True)
class Bits(Alphabet):
    """Two values. Booleans serve as patterns and cues in any coding."""

    middle: float

    def on(self, states: Array) -> Array:
        """States as booleans."""
        return states if states.dtype == bool else states > self.middle

    def draw(self, size: tuple[int, ...], random: Random) -> Array:
        return random.integers(2, size=size, dtype=bool)

    def disturb(self, patterns: Array, share: float, random: Random) -> Array:
        return np.asarray(self.on(patterns) ^ _scattered(patterns.shape, share, random))

    def vectors(self, states: Array) -> Array:
        return 2.0 * _flat(self.on(states)) - 1

    def identities(self, states: Array) -> Array:
        return _numbered(np.packbits(_flat(self.on(states)), axis=1))

    def overlap(self, states: Array, patterns: Array) -> Array:
        wrong = _flat(self.on(states) != self.on(patterns))
        return np.asarray(1 - 2 * np.count_nonzero(wrong, axis=1) / wrong.shape[1])


@dataclass(frozen=True)
class Phases(Alphabet):
    """Integers below `phases`, compared up to a common rotation."""

    phases: int

    def draw(self, size: tuple[int, ...], random: Random) -> Array:
        return random.integers(self.phases, size=size)

    def disturb(self, patterns: Array, share: float, random: Random) -> Array:
        turns = random.integers(1, self.phases, patterns.shape)
        chosen = _scattered(patterns.shape, share, random)
        return np.asarray((patterns.astype(np.int64) + turns * chosen) % self.phases)

    def vectors(self, states: Array) -> Array:
        return np.asarray(np.exp(2j * np.pi / self.phases * _flat(states).astype(np.float64)))

    def identities(self, states: Array) -> Array:
        rows = _flat(states).astype(np.int64)
        return _numbered((rows - rows[:, :1]) % self.phases)

    def _real(self, products: Array) -> Array:
        return np.asarray(np.abs(products))


@dataclass(frozen=True)
class Reals(Alphabet):
    """Real numbers, measured from `center`. Random patterns are ±1, as for the other memories."""

    center: Array | float = 0.0
    values: tuple[float, float] | None = (-1, 1)
    """The range against which noise is measured, or None for that of each batch."""
    reach: Array | float = 1.0
    """How far each entry of the patterns strays from the center."""

    def draw(self, size: tuple[int, ...], random: Random) -> Array:
        return np.asarray(2 * random.integers(2, size=size, dtype=bool).astype(np.float32) - 1)

    def disturb(self, patterns: Array, share: float, random: Random) -> Array:
        return corrupt(patterns, noise=share, values=self.values, seed=random)

    def vectors(self, states: Array) -> Array:
        return np.asarray(_flat(states).astype(np.float64) - self.center)

    def anywhere(self, size: tuple[int, ...], random: Random) -> Array:
        offsets = _flat(random.uniform(-1, 1, size)) * self.reach
        return np.asarray(self.center + offsets).reshape(size)

    def identities(self, states: Array) -> Array:
        rows, numbers = self.vectors(states), np.empty(len(states), np.int64)
        close, waiting = _SAME**2 * np.mean(np.square(self.reach)), np.arange(len(rows))
        while waiting.size:
            same = np.square(rows[waiting] - rows[waiting[0]]).mean(axis=1) <= close
            numbers[waiting[same]], waiting = waiting[0], waiting[~same]
        return numbers


def alphabet_of(memory: Any, patterns: Array | None = None) -> Alphabet:
    """The alphabet of a memory. Real `patterns` give it their scale."""
    if not isinstance(memory, Memory):
        raise ValueError(f"expected a memory, such as hopfield.Hopfield(); found {memory!r}")
    if isinstance(memory, BinaryMemory):
        return Bits(sum(memory.values) / 2)
    if isinstance(memory, PhasorHopfield):
        return Phases(memory.phases)
    if patterns is None:
        return Reals()
    low, high = float(patterns.min()), float(patterns.max())
    if low == high:
        low, high = min(low, 0), high if high > 0 else 1
    rows = _flat(patterns)
    if len(rows) < 3 or (rows == rows[0]).all() or ((rows == low) | (rows == high)).all():
        return Reals((low + high) / 2, (low, high), (high - low) / 2)
    # What all patterns share, such as a bright sky, would make any two of them look alike.
    center = rows.mean(axis=0, dtype=np.float64)
    return Reals(center, None, np.maximum(rows.max(axis=0) - center, center - rows.min(axis=0)))


def stored_alphabet(memory: Memory) -> Alphabet:
    """The alphabet of a memory that is not empty, with the scale that its patterns show."""
    alphabet = alphabet_of(memory)
    if memory.dtype is None:
        raise ValueError("this memory is empty; store patterns first")
    if not isinstance(alphabet, Reals):
        return alphabet
    step = -(-len(memory) * memory.neurons // _ENTRIES)
    return alphabet_of(memory, memory.take(np.arange(0, len(memory), step)))


def closest(
    memory: Memory, alphabet: Alphabet, states: Array, skip: Array | None = None
) -> tuple[Array, Array]:
    """The stored pattern that overlaps each state most, but for its `skip`, and that overlap."""
    index, best, start = np.zeros(len(states), np.int64), np.full(len(states), -np.inf), 0
    for block in stored_overlaps(memory, alphabet, states):
        if skip is not None:
            block[skip[:, None] == start + np.arange(block.shape[1])] = -np.inf
        better = block.max(axis=1) > best + 1e-12
        index[better], best[better] = (
            start + block.argmax(axis=1)[better],
            block.max(axis=1)[better],
        )
        start += block.shape[1]
    return index, best


def stored_overlaps(memory: Memory, alphabet: Alphabet, states: Array) -> Iterator[Array]:
    """The overlaps of states with one block of the stored patterns after another."""
    size = max(_ENTRIES // max(memory.neurons, len(states)), 1)
    for start in range(0, len(memory), size):
        yield alphabet.overlaps(states, memory.take(range(start, min(start + size, len(memory)))))


def as_batch(memory: Memory, states: ArrayLike) -> tuple[Array, bool]:
    """Complete states as a batch in the memory's own coding, and whether there was just one."""
    rows, single = memory._read_states(states)
    return memory._shaped(memory._write_states(rows, None)), single


def two_valued(memory: object, tool: str) -> tuple[BinaryMemory, Bits]:
    """Return a memory that `tool` can work on, and its alphabet."""
    if not isinstance(memory, BinaryMemory):
        raise ValueError(f"{tool} needs a memory of two-valued patterns; found {memory!r}")
    return memory, cast(Bits, stored_alphabet(memory))


def _flat(batch: Array) -> Array:
    return batch.reshape(len(batch), -1)


def _numbered(rows: Array) -> Array:
    whole = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}")  # Sorts far faster than rows.
    return np.unique(whole[:, 0], return_inverse=True)[1]


def _scattered(shape: tuple[int, ...], share: float, random: Random) -> Array:
    chosen = corrupt(_flat(np.zeros(shape, bool)), flips=share, values=(0, 1), seed=random)
    return chosen.reshape(shape)
