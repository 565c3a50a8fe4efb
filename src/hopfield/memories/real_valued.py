"""The coding of real patterns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.threads import for_rows
from hopfield.memories.coding import Coding, Cues, refuse_infinite, refuse_not_finite, zero_unknown

_LIMITS = {4: 1e15, 8: 1e100}  # By item size: sums of squares of these do not overflow.
_SINGLE_RANGE = (1e-9, 1e9)  # Outside it, squared differences need double precision.
_BLOCK_ENTRIES = 2**16


@dataclass(frozen=True)
class RealValued(Coding):
    """Rows are float32 where that holds the patterns and their distances, and otherwise float64."""

    dtype: np.dtype[Any] | None = None
    size: float = 0.0
    """The largest magnitude stored."""

    @property
    def precision(self) -> np.dtype[Any]:
        """The dtype of the rows."""
        single = not self.size or _SINGLE_RANGE[0] < self.size < _SINGLE_RANGE[1]
        return np.result_type(self.dtype, np.float32 if single else np.float64)

    def admit(self, patterns: Array) -> tuple[Self, Array]:
        rows, size = _copy_and_size(patterns)
        limit = _LIMITS[8] if patterns.dtype.kind == "f" else 2.0**53 - 1
        if not size <= limit:
            refuse_not_finite(patterns)
            raise ValueError(f"the patterns reach {size:g}; expected at most {limit:g} in size")
        coding = self.merged(type(self)(patterns.dtype, size))
        return coding, rows.astype(coding.precision, copy=False)

    def merged(self, other: Self) -> Self:
        dtype = other.dtype if self.dtype is None else np.result_type(other.dtype, self.dtype)
        return type(self)(dtype, max(self.size, other.size))

    def read(self, cues: Array, known: Array | None = None) -> Cues:
        cues, known = zero_unknown(cues, known)
        least, most = float(cues.min(initial=0)), float(cues.max(initial=0))
        refuse_infinite(least, most)
        if (size := max(-least, most)) > (limit := _LIMITS[self.precision.itemsize]):
            raise ValueError(f"the cues reach {size:g}; expected at most {limit:g} in size")
        return Cues.of(cues.astype(self.precision, copy=False), known)

    def write(self, rows: Array, length: int) -> Array:
        return rows.astype(self.dtype)

    def export(self, rows: Array, length: int) -> Array:
        return rows.astype(self.dtype, copy=False)

    def describe(self) -> dict[str, Any]:
        return {"size": self.size}


def _copy_and_size(patterns: Array) -> tuple[Array, float]:
    """A copy in floats, and its largest magnitude or NaN, found while each block is cached."""
    rows = np.empty(patterns.shape, np.result_type(patterns.dtype, np.float32))
    step = max(_BLOCK_ENTRIES // patterns.shape[1], 1)
    sizes: list[float] = []

    def work(part: slice) -> None:
        for start in range(part.start, part.stop, step):
            block = slice(start, min(start + step, part.stop))
            rows[block] = patterns[block]
            sizes.extend((-rows[block].min(), rows[block].max()))

    for_rows(work, len(rows), rows[0].nbytes / 8)
    return rows, float(np.max(sizes))
