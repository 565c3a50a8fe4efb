"""The stored patterns, and the way in which searches go through them."""

from collections.abc import Callable, Hashable
from functools import reduce
from typing import Any, Protocol, TypeVar

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.threads import LONGEST_PIECE, SHORTEST_PIECE, slices, spread, thread_count
from hopfield.memories.partials import Leaders, Partial

Found = TypeVar("Found", bound=Partial)
Layout = TypeVar("Layout")

_ALIGNMENT = 64  # Blocks start on a tile of every kernel.


class Searchable(Protocol):
    """All that recall needs of the patterns, wherever they are kept."""

    def __len__(self) -> int: ...

    def take(self, indices: Array) -> Array:
        """Return the rows at `indices`."""

    def search(self, function: Callable[..., Found], *arguments: Any) -> Found:
        """Return `function(table, *arguments)`, merged over the tables that hold the patterns."""

    def whole(self) -> "Table":
        """Return all the rows in one table."""


class Table:
    """An immutable matrix of rows, with the layouts of it that kernels have asked for."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._layouts: dict[Hashable, Any] = {}
        self._cues = 0
        self._spare = [rows]  # The buffer of which `rows` is the start, until a successor takes it.

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.rows,)

    def take(self, indices: Array) -> Array:
        return self.rows[indices]

    def search(self, function: Callable[..., Found], *arguments: Any) -> Found:
        return function(self, *arguments)

    def whole(self) -> "Table":
        return self

    def layout(self, build: Callable[..., Layout], *arguments: Hashable) -> Layout:
        """Return `build(rows, *arguments)`, which is computed once."""
        key = (build, arguments)
        if key not in self._layouts:
            self._layouts[key] = build(self.rows, *arguments)
        return self._layouts[key]  # type: ignore[no-any-return]

    def count_cues(self, cues: int) -> int:
        """Add to the number of cues that have searched this table, and return it."""
        self._cues += cues
        return self._cues

    def extended(self, rows: Array) -> "Table":
        """A table with `rows` added, at a cost in proportion to them over many calls."""
        old, new = len(self), len(self) + len(rows)
        buffer = self._spare.pop() if self._spare else self.rows
        if len(buffer) < new or buffer.dtype != rows.dtype:
            buffer = np.empty((max(new, old + old // 4), rows.shape[1]), rows.dtype)
            buffer[:old] = self.rows
        buffer[old:new] = rows
        table = Table(buffer[:new])
        table._spare = [buffer]
        return table

    def scan(
        self,
        cues: int,
        cost: float,
        part: Callable[[slice, slice, Found | None], Found],
        *,
        block: int | None = None,
        batch: int = 256,
    ) -> Found:
        """Fold `part(cues, patterns, found so far)` over the table, on all threads.

        Threads take slices of at most `batch` cues, or ranges of patterns if the cues are few.
        One pair of cue and pattern costs about `cost` nanoseconds, and `part` sees at most
        `block` patterns at a time.
        """
        count, threads = len(self), thread_count()
        if cues * count * cost < 2 * SHORTEST_PIECE and count <= (block or count):
            return part(slice(0, cues), slice(0, count), None)
        groups = slices(cues, batch, least=12, multiple=6)
        longest = min(LONGEST_PIECE / (groups[0].stop * cost), count * len(groups) / threads)
        size = -(-int(max(longest, 1)) // _ALIGNMENT) * _ALIGNMENT
        ranges = [range(start, min(start + size, count)) for start in range(0, count, size)]

        def fold(piece: tuple[slice, range]) -> Found:
            group, span = piece
            found = None
            for start in span[:: block or size]:
                found = part(group, slice(start, min(start + (block or size), span.stop)), found)
            assert found is not None
            return found

        found = spread(fold, [(group, span) for group in groups for span in ranges])
        merged = [
            reduce(lambda earlier, later: earlier.merge(later), found[at : at + len(ranges)])
            for at in range(0, len(found), len(ranges))
        ]
        return merged[0].join(merged, [group.start for group in groups])

    def leaders(
        self,
        cues: int,
        cost: float,
        rank: Callable[[slice, slice, Array, Array], None],
        **sizes: Any,
    ) -> Leaders:
        """Scan with `rank(cues, patterns, index, score)`, which updates the last two in place."""

        def part(group: slice, block: slice, found: Leaders | None) -> Leaders:
            if found is None:
                shape = (group.stop - group.start, 2)
                found = Leaders(np.full(shape, block.start), np.full(shape, -np.inf), self.rows)
            rank(group, block, found.index, found.score)
            found.rows = self.rows[found.index]
            return found

        return self.scan(cues, cost, part, **sizes)
