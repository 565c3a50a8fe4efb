"""The coding of patterns whose entries number phases."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hopfield.arguments import Array
from hopfield.memories.coding import Coding, Cues, refuse_infinite, refuse_not_finite, zero_unknown

MAX_PHASES = 4096
_ROW = np.int16


@dataclass(frozen=True)
class Phases(Coding):
    """Whole numbers below `count`, of which k stands for exp(2πik/count)."""

    count: int
    dtype: np.dtype[Any] | None = None

    def admit(self, patterns: Array) -> tuple[Self, Array]:
        least, most = float(patterns.min()), float(patterns.max())
        if not 0 <= least <= most < self.count:
            refuse_not_finite(patterns)
            raise self._out_of_range("patterns", least, most)
        rows = patterns.astype(_ROW)
        for value in patterns[rows != patterns][:1]:
            raise ValueError(
                f"the patterns hold {value:g}; expected whole numbers that name phases"
            )
        dtype = patterns.dtype if self.dtype is None else np.result_type(patterns, self.dtype)
        # An answer may hold any phase, shown by the stored patterns or not.
        every = np.arange(self.count)
        if not np.array_equal(every.astype(dtype), every):
            dtype = np.result_type(dtype, np.min_scalar_type(self.count - 1))
        return replace(self, dtype=dtype), rows

    def read(self, cues: Array, known: Array | None = None) -> Cues:
        cues, known = zero_unknown(cues, known)
        least, most = float(cues.min()), float(cues.max())
        refuse_infinite(least, most)
        if least < 0 or most >= self.count:
            raise self._out_of_range("cues", least, most)
        rows = (np.rint(cues) if cues.dtype.kind == "f" else cues).astype(_ROW)
        if most > self.count - 1:
            rows[rows == self.count] = 0
        return Cues.of(rows, known)

    def write(self, rows: Array, length: int) -> Array:
        return rows.astype(self.dtype)

    def describe(self) -> dict[str, Any]:
        return {}

    def export(self, rows: Array, length: int) -> Array:
        return rows.astype(np.min_scalar_type(self.count - 1))

    def restore(self, saved: Array, length: int) -> tuple[Self, Array]:
        return self, super().restore(saved, length)[1]

    def _out_of_range(self, name: str, least: float, most: float) -> ValueError:
        return ValueError(
            f"the {name} run from {least:g} to {most:g}; expected phases from 0 to "
            f"{self.count - 1}, as in {name} % {self.count}"
        )
