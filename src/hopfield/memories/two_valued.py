"""The coding of two-valued patterns, which a memory keeps as bits."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hopfield.arguments import Array, number
from hopfield.kernels import bits
from hopfield.memories.coding import Coding, Cues, refuse_infinite, refuse_not_finite

_USUAL = {(0, 1), (-1, 1), (0, 255)}
_EVIDENCE = 8  # So many known entries that are all on are no accident of a partial cue.


@dataclass(frozen=True)
class TwoValued(Coding):
    """Off is `low` and on is `high`. One is None while the stored patterns show only the other."""

    low: float | None = None
    high: float | None = None
    dtype: np.dtype[Any] | None = None

    @classmethod
    def of(cls, values: tuple[float, float] | None) -> Self:
        """The coding for a `values=` argument."""
        if values is None:
            return cls()
        if np.shape(values) == (2,):
            low, high = (number("values", value) for value in np.asarray(values).tolist())
            if low < high:
                return cls(low, high)
        raise ValueError(f"values is {values!r}; expected (low, high) with low below high")

    @cached_property
    def values(self) -> tuple[float, float]:
        """Off and on, with a stand-in for one that has not been seen."""
        low, high = self.low or 0.0, 1.0 if self.high is None else self.high
        whole = low.is_integer() and high.is_integer() and max(abs(low), abs(high)) < 2**63
        return (int(low), int(high)) if whole else (low, high)

    @cached_property
    def _spelling(self) -> Array:
        return np.array(self.values, self.dtype)

    def holding(self, dtype: np.dtype[Any]) -> Self:
        """This coding, with a dtype that holds its values and those of `dtype`."""
        dtype = dtype if self.dtype is None else np.result_type(dtype, self.dtype)
        values = np.array(self.values)
        with np.errstate(all="ignore"):
            if not np.allclose(
                values.astype(dtype), values, rtol=1e-3 * (dtype.kind == "f"), atol=0
            ):
                smallest = (
                    map(np.min_scalar_type, self.values) if values.dtype.kind == "i" else [float]
                )
                dtype = np.result_type(dtype, *smallest)
        return type(self)(self.low, self.high, dtype)

    def admit(self, patterns: Array) -> tuple[Self, Array]:
        if patterns.dtype == bool:
            coding = type(self)(0.0, 1.0) if self.low is None and self.high is None else self
            return coding.holding(patterns.dtype), bits.pack(patterns)
        least, most = float(patterns[0].min()), float(patterns[0].max())
        cut = _cut_between(patterns, least, most)  # The first pattern usually shows both values.
        if (cut.least, cut.most) != (least, most) or not cut.complete.all():
            least, most = float(patterns.min()), float(patterns.max())
            cut = _cut_between(patterns, least, most)
        if not math.isfinite(most - least):
            refuse_not_finite(patterns)
        if not cut.complete.all():
            raise ValueError(
                f"the patterns have more than two values, from {least:g} to {most:g}; cut them "
                f"(patterns > {(least + most) / 2:g}), or keep them grey in a ModernHopfield"
            )
        coding = self._covering({least, most}, patterns.dtype).holding(patterns.dtype)
        if least == most:
            return coding, bits.pack(patterns > sum(coding.values) / 2)
        return coding, cut.on

    def merged(self, other: Self) -> Self:
        shown = {value for value in (other.low, other.high) if value is not None}
        return self._covering(shown, np.dtype(other.dtype)).holding(np.dtype(other.dtype))

    def _covering(self, shown: set[float], dtype: np.dtype[Any]) -> Self:
        mine = {value for value in (self.low, self.high) if value is not None}
        # 0.1 as float32 is still the value 0.1.
        precision = (
            float(max(np.finfo(dtype).eps, np.finfo(np.float32).eps)) if dtype.kind == "f" else 0
        )
        new = {v for v in shown if not any(math.isclose(v, own, rel_tol=precision) for own in mine)}
        low, high = min(mine | new), max(mine | new)
        if low == high and not mine:
            return replace(self, high=high) if high > 0 else replace(self, low=low)
        if not new:
            return self
        if len(mine | new) == 2 and self.low in (None, low) and self.high in (None, high):
            return type(self)(low, high, self.dtype)
        raise ValueError(
            f"the patterns have the values {_listed(shown)}, but this memory's are {_listed(mine)}"
            "; give them in its coding or as booleans, or make the memory with values=(low, high)"
        )

    def read(self, cues: Array, known: Array | None = None) -> Cues:
        if cues.dtype == bool:
            rows = bits.pack(cues)
            if known is None:
                return Cues.whole(rows)
            mask = bits.pack(known)
            return Cues(rows & mask, mask, np.asarray(known.all(axis=1)))
        cut = _cut(cues if known is None else np.where(known, cues, np.float32("nan")), *self._cuts)
        refuse_infinite(cut.least, cut.most)
        if (cut.least, cut.most) != self.values and self._is_foreign(cut):
            raise ValueError(
                f"the cues run from {cut.least:g} to {cut.most:g}, but this memory's values are "
                f"{_listed(set(self.values))}; give them in its coding or as booleans, with NaN or "
                "known= for unknown entries"
            )
        return Cues(cut.on, None if cut.complete.all() else cut.decided, cut.complete)

    @cached_property
    def _cuts(self) -> tuple[float, float]:
        low, high = self.values
        if self.low is None:
            return high, math.nextafter(high, -math.inf)
        if self.high is None:
            return math.nextafter(low, math.inf), low
        return (low + high) / 2, (low + high) / 2

    def _is_foreign(self, cut: bits.Cut) -> bool:
        """Whether cues are evidently in another coding, rather than noisy or partial."""
        if self.low is None or self.high is None:
            return False
        span, middle = self.high - self.low, (self.low + self.high) / 2
        if cut.least >= self.low and cut.most > self.high + 10 * span:
            return True
        if middle == 0 <= cut.least < cut.most <= self.high:
            return bool(np.bitwise_count(cut.on).sum(axis=1).max() >= _EVIDENCE)
        if (cut.least, cut.most) in _USUAL:
            return max(abs(cut.least - self.low), abs(cut.most - self.high)) >= span / 2
        return span > 16 and cut.least >= -1 and 0 < cut.most <= 1

    def write(self, rows: Array, length: int) -> Array:
        return bits.unpack(rows, length, self._spelling)

    def describe(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high}

    def export(self, rows: Array, length: int) -> Array:
        return rows.view(np.uint8)[:, : -(-length // 8)]

    def restore(self, saved: Array, length: int) -> tuple[Self, Array]:
        if saved.dtype != np.uint8 or saved.shape[1:] != (-(-length // 8),):
            raise ValueError(f"patterns of {length} bits cannot be {saved.dtype} {saved.shape}")
        rows = np.zeros((len(saved), -(-length // bits.WORD) * 8), np.uint8)
        rows[:, : saved.shape[1]] = saved
        rows[:, saved.shape[1] - 1] &= 0xFF >> (-length % 8)
        return self, rows.view(np.uint64)


def _cut(values: Array, off_below: float, on_above: float) -> bits.Cut:
    readable = values.astype(np.float32) if values.dtype == np.float16 else values
    return bits.cut(readable, float(off_below), float(on_above))


def _cut_between(values: Array, least: float, most: float) -> bits.Cut:
    """Cut so that only `least` and `most`, and what lies beyond them, are decided."""
    return _cut(values, math.nextafter(least, math.inf), math.nextafter(most, -math.inf))


def _listed(values: set[float]) -> str:
    return " and ".join(f"{value:g}" for value in sorted(values))
