"""Key–value pairs, recalled in either direction through any memory."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.memories.association.base import Association
from hopfield.memories.association.directory import Directory
from hopfield.memories.association.halves import Halves
from hopfield.memories.base import Memory
from hopfield.memories.modern import ModernHopfield
from hopfield.memories.two_valued import TwoValued


@dataclass(frozen=True, eq=False)
class PairRecall:
    """The pairs that a batch of cues led to, or one cue without the batch axis."""

    keys: Any = field(repr=False)
    """Where the key half ended, in the keys' shape and coding."""
    values: Any = field(repr=False)
    """Likewise the value half."""
    status: Any
    """As in `Recall`. A cue that fits two different pairs equally is not `recalled`."""
    index: Any
    """The stored pair on which the cue came to rest, or −1."""
    labels: Any
    """That pair's label, or None."""
    confidence: Any
    """From 0 to 1: how clearly the cue singles that pair out."""
    steps: Any
    """The sweeps or updates that it took."""


class PairMemory(Association):
    """Pairs of a key and a value, of any two shapes, of which either brings back the other.

    Each pair is stored as one pattern: the key's entries, then the value's. In a pairwise network
    the diagonal blocks of the weights then auto-associate, and the others hetero-associate.

    Args:
        memory: An empty memory, whose model and settings are used. By default `ModernHopfield()`,
            which holds any real pairs exactly. In a two-valued memory, keys and values may each
            have their own two values.
    """

    kind: ClassVar[str] = "pairs"

    def __init__(self, memory: Memory | None = None) -> None:
        memory = ModernHopfield() if memory is None else memory
        if not isinstance(memory, Memory) or memory.shape is not None:
            raise ValueError(f"memory is {memory!r}; expected a new one, with no patterns or shape")
        self._memory, self._halves = copy.copy(memory), Halves.of(memory._coding)
        self._memory.metadata = dict(memory.metadata)
        if isinstance(memory._coding, TwoValued):
            self._memory._coding = TwoValued()  # It sees booleans; any values= are the halves'.
        self._directories: dict[int, Directory] = {}

    def __len__(self) -> int:
        return len(self._memory)

    def __repr__(self) -> str:
        shapes = f" of shapes {self._halves.keys.shape} and {self._halves.values.shape}"
        return f"<PairMemory({self._memory.kind}): {len(self)} pairs{shapes * bool(len(self))}>"

    @property
    def memory(self) -> Memory:
        """A snapshot of the memory that holds the joined patterns."""
        return copy.copy(self._memory)

    @property
    def keys(self) -> Array:
        """A copy of the stored keys."""
        return self._stored()[0]

    @property
    def values(self) -> Array:
        """A copy of the stored values."""
        return self._stored()[1]

    def store(
        self,
        keys: ArrayLike,
        values: ArrayLike,
        labels: Iterable[Any] | None = None,
        *,
        check: bool = True,
    ) -> Self:
        """Add pairs, and return the memory. See `Memory.store` for the other arguments.

        Args:
            keys: The first axis counts pairs; any shape may follow.
            values: One for each key, of any shape. One of the two may be single numbers.
        """
        halves, joined = self._halves.admit(keys, values)
        memory = copy.copy(self._memory).store(joined, labels, check=check)
        vars(self).update(_memory=memory, _halves=halves, _directories={})
        return self

    def forget(self, indices: ArrayLike) -> Self:
        """Remove the pairs at `indices`, renumbering the later ones, and return the memory."""
        vars(self).update(_memory=copy.copy(self._memory).forget(indices), _directories={})
        return self

    def recall(
        self, keys: ArrayLike | None = None, values: ArrayLike | None = None, **options: Any
    ) -> PairRecall:
        """Complete pairs from their keys, from their values, or from parts of both.

        Args:
            keys: One key or a batch. NaN marks unknown entries.
            values: Likewise.
            **options: For the memory's `recall`, such as `clamp`, `max_steps` or `seed`.
        """
        self._memory._refuse_empty()
        for name in options.keys() & {"known", "trace"}:
            raise ValueError(f"pairs take no {name}=; their joined `memory` does")
        joined, known, single = self._halves.read(keys, values)
        place = self._halves.places[keys is None]
        whole_half = (keys is None or values is None) and known[:, place].all()
        if whole_half and Directory.serves(self._memory, options):
            result = self._directory(keys is None).recall(joined[:, place], **options)
        else:
            result = self._memory.recall(joined, known=known, **options)
        answers = self._halves.write(result.states)
        if single:
            answers, result = (answers[0][0], answers[1][0]), result[0]
        return PairRecall(
            *answers, result.status, result.index, result.labels, result.confidence, result.steps
        )

    def _directory(self, side: int) -> Directory:
        if side not in self._directories:
            self._directories[side] = Directory(self._memory, self._halves.places[side])
        return self._directories[side]

    def _stored(self) -> tuple[Array, Array]:
        return (
            self._halves.write(self._memory.patterns) if len(self) else (np.empty(0), np.empty(0))
        )

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return self._halves.describe(), {}

    @classmethod
    def _restore(cls, memory: Memory, header: dict[str, Any], arrays: dict[str, Array]) -> Self:
        pairs = cls()
        pairs._memory, pairs._halves = memory, Halves.restored(memory, header)
        return pairs
