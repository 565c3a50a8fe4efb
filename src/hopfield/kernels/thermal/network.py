"""Couplings laid out for the thermal loop, in the narrowest type that cannot overflow."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import kernel
from hopfield.kernels.thermal import tally
from hopfield.kernels.thermal.loops import UNROLL

WINDOW = 1024  # Spins are reordered only within windows, to keep the locality that they came with.
FULL_ROW_MULTIPLE = 32
EXACT_LIMITS = {np.int8: 127, np.int16: 2**15 - 1, np.float32: 2**23}


class Layout(NamedTuple):
    """Rows of couplings, as the thermal loop reads them."""

    starts: Array
    neighbors: Array
    weights: Array
    """Twice each coupling, in units: what a neighbor adds to a field when it turns up."""
    floors: Array
    """Each field before anything is added."""


class Network:
    """Spins s = ±1 with the fields Ws + b, and so the energy −½ s'Ws − b·s.

    It is built from each coupled pair, listed once, and never changes. `one_way` couplings act
    only from `columns` on `rows`. Callers check the indices, and that all numbers are finite.
    """

    def __init__(
        self, rows: Array, columns: Array, couplings: Array, biases: Array, one_way: bool = False
    ) -> None:
        kept = (rows != columns) & (couplings != 0)
        if not kept.all():
            rows, columns, couplings = rows[kept], columns[kept], couplings[kept]
        self.rows, self.columns = np.array(rows, np.uint32), np.array(columns, np.uint32)
        self.couplings, self.biases = np.array(couplings, np.float64), np.array(biases, np.float64)
        self.size, self.one_way = len(biases), one_way
        magnitudes = np.abs(self.couplings)
        self.reach = np.abs(self.biases) + self.row_sums(magnitudes)
        """The largest field that each spin can feel."""
        self.unit, self.dtype, self.whole = _number_format(magnitudes, self.biases, self.reach)
        self.limit = float(EXACT_LIMITS[self.dtype] if self.dtype(0.5) == 0 else 2.0**100)
        self.degrees = self.row_sums(None)
        self.full = bool(self.degrees.sum() > self.size**2 / 2)
        """Whether rows hold every spin in order, zeros included."""
        self.width = _padded(self.size, FULL_ROW_MULTIPLE)
        self.order = np.arange(self.size)
        """The spin at each place in a layout."""
        if not self.full:
            lengths = _padded(self.degrees, UNROLL)
            self.order = np.lexsort((lengths, self._levels(), self.order // WINDOW))
        self.layout = self._weighted_layout()
        self.work = (
            len(self.layout.neighbors) + 8 * self.size + 256
        ) * self.layout.weights.itemsize
        """Roughly what a sweep of 64 replicas costs, in vector operations."""

    @classmethod
    def from_matrix(cls, weights: Any, biases: Array) -> "Network":
        """From an N×N array or SciPy sparse matrix, symmetric or not. Its diagonal is ignored."""
        if isinstance(weights, np.ndarray):
            one_way = not np.array_equal(weights, weights.T)
            listed = weights != 0 if one_way else np.triu(weights != 0)
            rows, columns = np.nonzero(listed)
            return cls(rows, columns, weights[listed], biases, one_way)
        one_way, entries = bool((weights != weights.T).nnz), weights.tocoo(copy=True)
        entries.sum_duplicates()
        listed = one_way | (entries.row < entries.col)
        return cls(entries.row[listed], entries.col[listed], entries.data[listed], biases, one_way)

    def row_sums(self, values: Array | None) -> Array:
        """For each spin, the sum of `values` over the couplings that act on it, or their count."""
        sums = np.bincount(self.rows, values, self.size)
        return sums if self.one_way else sums + np.bincount(self.columns, values, self.size)

    def _weighted_layout(self) -> Layout:
        lengths = np.full(self.size, self.width) if self.full else _padded(self.degrees, UNROLL)
        starts = np.append(0, np.cumsum(lengths[self.order]))
        # Padding joins a spin to itself, with no weight.
        neighbors = np.repeat(np.arange(self.size, dtype=np.uint32), np.diff(starts))
        weights, doubled = np.zeros(len(neighbors), self.dtype), self._in_units(2 * self.couplings)
        for slots, columns in self._slots(starts, self.full):
            neighbors[slots], weights[slots] = columns, doubled
        floors = self._in_units(self.biases - self.row_sums(self.couplings))
        return Layout(starts, neighbors, weights, floors[self.order])

    @cached_property
    def tallied_layout(self) -> Layout | None:
        """The layout for counting neighbors, if all couplings have the same size."""
        sizes = np.abs(self.couplings)
        if not (self.whole and len(sizes)) or np.ptp(sizes):
            return None
        starts = np.append(0, np.cumsum(_padded(self.degrees, tally.INPUTS)[self.order]))
        rows = np.full(starts[-1], 2 * self.size, np.uint32)
        for slots, columns in self._slots(starts, False):
            rows[slots] = columns + self.size * (self.couplings < 0)
        weights = self._in_units(2 * sizes[0] * 2.0 ** np.arange(tally.DIGITS))
        floors = self._in_units(self.biases - sizes[0] * self.degrees)
        return Layout(starts, rows * np.uint32(tally.WORDS), weights, floors[self.order])

    def _slots(self, starts: Array, full: bool) -> Iterator[tuple[Array, Array]]:
        """For each direction: where every coupling goes in a layout, and the place it acts from."""
        place, free = np.empty(self.size, np.uint32), starts.copy()
        place[self.order] = np.arange(self.size)
        ends = place[self.rows], place[self.columns]
        for rows, columns in [ends] if self.one_way else [ends, ends[::-1]]:
            slots = np.empty(len(rows), np.int64)
            _take_slots(rows, free, 0 if full else 1, slots)
            yield slots + columns if full else slots, columns

    def _levels(self) -> Array:
        earlier, later = np.minimum(self.rows, self.columns), np.maximum(self.rows, self.columns)
        near = np.flatnonzero(earlier // WINDOW == later // WINDOW)
        rising = near[np.argsort((earlier[near] % WINDOW).astype(np.uint16), kind="stable")]
        levels = np.zeros(self.size, np.int16)
        _raise_levels(earlier[rising], later[rising], levels)
        return levels

    def _in_units(self, values: Array) -> Array:
        scaled = values / self.unit
        return (np.rint(scaled).astype(np.int64) if self.whole else scaled).astype(self.dtype)


def _padded(lengths: Any, multiple: int) -> Any:
    return -(-lengths // multiple) * multiple


def _number_format(magnitudes: Array, biases: Array, reach: Array) -> tuple[float, Any, bool]:
    """A unit, the narrowest dtype that holds every field in it, and whether they are whole."""
    real_biases = np.abs(biases) > 1e-13 * reach  # The rest is rounding left by a cancellation.
    sizes = np.concatenate((magnitudes, np.abs(biases[real_biases])))
    if not len(sizes):
        return 1.0, np.int8, True
    widest = reach.max()
    if unit := common_unit(sizes, widest / EXACT_LIMITS[np.float32]):
        fitting = (dtype for dtype, limit in EXACT_LIMITS.items() if widest / unit < limit + 0.5)
        return unit, next(fitting), True
    # Large weights may cancel, as penalties do, and the small ones must still count then.
    drowned = np.mean(sizes < widest * 2.0**-20) > 0.01
    return float(2 ** np.ceil(np.log2(widest))), np.float64 if drowned else np.float32, False


def common_unit(sizes: Array, least: float) -> float | None:
    """The largest number, if it is `least` or more, of which all `sizes` are whole multiples."""
    unit = float(sizes.min())
    while unit >= least > 0:
        multiples = sizes / unit
        errors = np.abs(multiples - np.rint(multiples))
        if errors.max() < 1e-9:
            return unit
        odd = Fraction(multiples[errors.argmax()]).limit_denominator(int(unit / least))
        if odd.denominator == 1:
            break
        unit /= odd.denominator
    return None


@kernel
def _raise_levels(earlier: Array, later: Array, levels: Array) -> None:
    """Give each spin a level above those of its earlier neighbors. Edges come by `earlier`.

    Updating by level is the same process as updating by number, but consecutive spins are rarely
    coupled, so the processor can overlap their updates.
    """
    for edge in range(len(earlier)):
        levels[later[edge]] = max(levels[later[edge]], levels[earlier[edge]] + 1)


@kernel
def _take_slots(rows: Array, free: Array, step: int, slots: Array) -> None:
    """Give each entry the next `free` slot of its row."""
    for edge in range(len(rows)):
        slots[edge] = free[rows[edge]]
        free[rows[edge]] += step
