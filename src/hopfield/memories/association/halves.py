"""How keys and values, each in a shape and coding of its own, are joined into one pattern."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, number
from hopfield.kernels import bits
from hopfield.memories import inputs
from hopfield.memories.base import Memory
from hopfield.memories.coding import Coding, as_numbers
from hopfield.memories.two_valued import TwoValued

_FLAGS = np.array([False, True])


class JointCues(NamedTuple):
    """Cues over both halves."""

    matrix: Array
    known: Array
    single: bool


@dataclass(frozen=True)
class Half:
    """The keys or the values. Two-valued ones reach the memory as booleans, and others as given."""

    name: str
    coding: Coding
    shape: inputs.Shape | None = None

    @property
    def size(self) -> int:
        """The number of entries."""
        return 0 if self.shape is None else math.prod(self.shape)

    def admit(self, array: Array) -> tuple[Self, Array]:
        """Return a half that covers a batch too, and the batch as a matrix for the memory."""
        if self.shape not in (None, array.shape[1:]) or not array.size:
            expected = "some entries" if self.shape is None else self.shape
            raise ValueError(
                f"the {self.name} each have shape {array.shape[1:]}; expected {expected}"
            )
        matrix = array.reshape(len(array), -1)
        coding, rows = self._named(self.coding.admit, matrix)
        half = replace(self, coding=coding, shape=array.shape[1:])
        return half, half._spelled(rows, matrix)

    def read(self, cues: ArrayLike) -> tuple[Array, Array | None, bool]:
        """Cues as a matrix for the memory, their known entries, and whether there was just one."""
        matrix, _, single = self._named(inputs.cues, cues, None, self.shape)
        rows, known, _ = self._named(self.coding.read, matrix)
        return (
            self._spelled(rows, rows),
            None if known is None else self._spelled(known, known),
            single,
        )

    def write(self, matrix: Array) -> Array:
        """This half's columns of the memory's states, in its own shape and coding."""
        if isinstance(self.coding, TwoValued):
            own = self.coding.write(bits.pack(matrix != 0), self.size)
        else:
            with np.errstate(all="ignore"):
                own = matrix.astype(self.coding.dtype)
            if own.dtype != matrix.dtype and not np.array_equal(own, matrix):
                own = matrix.copy()  # A blend.
        return own.reshape(len(matrix), *self.shape or ())

    def describe(self) -> dict[str, Any]:
        """The shape and coding, as JSON."""
        dtype = None if self.coding.dtype is None else self.coding.dtype.name
        return {"shape": self.shape, "dtype": dtype, "coding": self.coding.describe()}

    def restored(self, saved: dict[str, Any]) -> Self:
        """Undo `describe`, trusting nothing."""
        described = {k: None if v is None else number(k, v) for k, v in saved["coding"].items()}
        dtype = inputs.dtype(saved["dtype"])
        shape = () if saved["shape"] == [] else inputs.pattern_shape(saved["shape"])
        if (shape is None) != (dtype is None):
            raise ValueError(f"its {self.name} lack a shape or a dtype")
        return replace(self, coding=replace(self.coding, **described, dtype=dtype), shape=shape)  # type: ignore[type-var]

    def _spelled(self, rows: Array, otherwise: Array) -> Array:
        return (
            bits.unpack(rows, self.size, _FLAGS)
            if isinstance(self.coding, TwoValued)
            else otherwise
        )

    def _named(self, function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except ValueError as error:
            raise ValueError(f"among the {self.name}, {error}") from None


class Halves(NamedTuple):
    """The keys, whose entries come first in a joined pattern, and the values."""

    keys: Half
    values: Half

    @classmethod
    def of(cls, coding: Coding) -> "Halves":
        """Halves that have seen nothing, of the kind that a memory's `coding` reads."""
        return cls(Half("keys", coding), Half("values", coding))

    @property
    def places(self) -> tuple[slice, slice]:
        """Where each half lies in a joined pattern."""
        return slice(self.keys.size), slice(self.keys.size, None)

    def admit(self, keys: ArrayLike, values: ArrayLike) -> tuple["Halves", Array]:
        """Return halves that cover some pairs too, and the pairs as a matrix for the memory."""
        first, second = as_numbers("keys", keys), as_numbers("values", values)
        if max(first.ndim, second.ndim) < 2 or first.shape[:1] != second.shape[:1]:
            raise ValueError(
                f"the keys have shape {first.shape} and the values {second.shape}, but the first "
                "axis of each counts pairs; for a single one, pass [key] and [value]"
            )
        if not len(first):
            return self, np.empty((0, max(self.keys.size + self.values.size, 1)))
        (key_half, first), (value_half, second) = self.keys.admit(first), self.values.admit(second)
        return Halves(key_half, value_half), np.hstack([first, second])

    def read(self, keys: ArrayLike | None, values: ArrayLike | None) -> JointCues:
        """Join cues, of which one half may be missing."""
        given = [
            (place, *half.read(cues))
            for half, place, cues in zip(self, self.places, (keys, values), strict=True)
            if cues is not None
        ]
        if not given:
            raise ValueError("there is no cue; expected keys, values or both")
        _, matrices, _, singles = zip(*given, strict=True)
        if len(matrices[0]) != len(matrices[-1]):
            raise ValueError(
                f"there are {len(matrices[0])} keys and {len(matrices[1])} values; expected as many"
            )
        shape = len(matrices[0]), self.keys.size + self.values.size
        joined, known = np.zeros(shape, np.result_type(*matrices)), np.zeros(shape, bool)
        for place, matrix, mask, _ in given:
            joined[:, place], known[:, place] = matrix, True if mask is None else mask
        return JointCues(joined, known, all(singles))

    def write(self, matrix: Array) -> tuple[Array, Array]:
        """Split a memory's states into keys and values."""
        first, second = self.places
        return self.keys.write(matrix[:, first]), self.values.write(matrix[:, second])

    def describe(self) -> dict[str, Any]:
        """Both shapes and codings, as JSON."""
        return {half.name: half.describe() for half in self}

    @classmethod
    def restored(cls, memory: Memory, header: dict[str, Any]) -> "Halves":
        """Undo `describe`, for the `memory` that holds the joined patterns."""
        halves = cls(*(half.restored(header[half.name]) for half in cls.of(memory._coding)))
        sizes = halves.keys.size, halves.values.size
        if (memory.shape or (0,)) != (sum(sizes),) or any(sizes) != all(sizes):
            raise ValueError(f"keys and values of {sizes} entries do not make {memory.shape}")
        return halves
