"""How users' values become the rows that a memory keeps, and come back."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array


class Cues(NamedTuple):
    """Cues as a memory keeps its patterns."""

    rows: Array
    known: Array | None
    """Which entries are known, in the form of `rows`; None if all are. The rest are zero."""
    complete: Array
    """For each cue, whether all its entries are known."""

    @classmethod
    def whole(cls, rows: Array) -> "Cues":
        """Cues with no unknown entry."""
        return cls(rows, None, np.ones(len(rows), bool))

    @classmethod
    def of(cls, rows: Array, known: Array | None) -> "Cues":
        """Cues under a mask of booleans, which is dropped if it hides nothing."""
        if known is None:
            return cls.whole(rows)
        complete = np.asarray(known.all(axis=1))
        return cls(rows, None if complete.all() else known, complete)

    def part(self, which: slice | Array) -> "Cues":
        """Some of the cues."""
        complete = self.complete[which]
        known = None if self.known is None or complete.all() else self.known[which]
        return Cues(self.rows[which], known, complete)


class Coding(ABC):
    """An immutable mapping between matrices of users' values and a memory's rows."""

    dtype: np.dtype[Any] | None
    """The dtype of the stored patterns, once there are any."""

    @abstractmethod
    def admit(self, patterns: Array) -> tuple[Self, Array]:
        """Return a coding that covers `patterns` too, and their rows."""

    @abstractmethod
    def read(self, cues: Array, known: Array | None = None) -> Cues:
        """Read cues, in which NaN and the entries outside `known` are unknown."""

    @abstractmethod
    def write(self, rows: Array, length: int) -> Array:
        """Spell out rows of `length` entries, as a new matrix."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The arguments that make this coding again, as JSON."""

    def merged(self, other: Self) -> Self:
        """A coding that covers the patterns of `other` too, for memories that can be sharded."""
        raise NotImplementedError

    def export(self, rows: Array, length: int) -> Array:
        """Rows as a memory file holds them."""
        return self.write(rows, length)

    def restore(self, saved: Array, length: int) -> tuple[Self, Array]:
        """Undo `export`, trusting nothing."""
        return self.admit(as_numbers("patterns", saved).reshape(len(saved), length))


def as_numbers(name: str, given: ArrayLike) -> Array:
    """Return a C-contiguous array that kernels can read. Masked entries and None become NaN."""
    try:
        array = np.asarray(given)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"the {name} are not an array of numbers in which all have one shape ({error})"
        ) from error
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        raise ValueError(f"the {name} have dtype {array.dtype}; expected real numbers or booleans")
    if type(given) is not np.ndarray and np.ma.is_masked(given):
        array = np.where(np.ma.getmask(given), np.nan, array)
    # A read-only array would make every kernel that it meets compile again.
    usable = array.flags.carray and array.dtype.isnative
    return array if usable else np.array(array, array.dtype.newbyteorder("="), order="C")


def zero_unknown(cues: Array, known: Array | None) -> tuple[Array, Array | None]:
    """Return cues with zeros where they are NaN or not `known`, and the mask of the rest."""
    if cues.dtype.kind == "f" and np.isnan(cues.min(initial=0)):
        known = ~np.isnan(cues) if known is None else known & ~np.isnan(cues)
    return cues if known is None else np.where(known, cues, cues.dtype.type(0)), known


def refuse_not_finite(patterns: Array) -> None:
    """Name the first entry of patterns to store that is NaN or infinite, if there is one."""
    for pattern, entry in np.argwhere(~np.isfinite(patterns))[:1]:
        raise ValueError(
            f"pattern {pattern} has {patterns[pattern, entry]} at entry {entry}; patterns to store "
            "must be finite and complete (NaN marks unknown entries only in cues)"
        )


def refuse_infinite(least: float, most: float) -> None:
    """Refuse cues whose range shows an infinite value."""
    if least == -np.inf or most == np.inf:
        raise ValueError("a cue has an infinite value; expected finite numbers, or NaN for unknown")
