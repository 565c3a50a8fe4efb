"""The patterns, or labels, of many shards, searched as one table."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from hopfield import progress
from hopfield.arguments import Array, check_allocation
from hopfield.memories.base import Memory
from hopfield.memories.partials import Partial
from hopfield.memories.shards.hosts import Host
from hopfield.memories.shards.recipes import Shard
from hopfield.memories.table import Found, Table

MOST_GATHERED = 2**28
"""The most bytes that are brought together for dynamics which need every pattern at once."""


class ShardedTable:
    """Rows of one `dtype` and `width`, numbered through the shards in order."""

    def __init__(
        self, shards: Sequence[Shard], host: Host, dtype: np.dtype[Any], width: int
    ) -> None:
        self.shards, self.host, self.dtype, self.width = tuple(shards), host, dtype, width
        self._starts = np.cumsum([0, *(shard.count for shard in shards)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def split(self, indices: Array) -> Iterator[tuple[Shard, Array, Array]]:
        """For each shard with some of `indices`: their places there, and their numbers in it."""
        order = np.argsort(indices, kind="stable")
        ends = np.searchsorted(indices[order], self._starts)
        for number in np.flatnonzero(np.diff(ends)):
            places = order[ends[number] : ends[number + 1]]
            yield self.shards[number], places, indices[places] - self._starts[number]

    def take(self, indices: Array) -> Array:
        check_allocation(f"{len(indices):,} patterns", len(indices) * self._row_bytes)
        rows, parts = np.empty((len(indices), self.width), self.dtype), self._parts(indices)
        jobs = [(shard, partial(self._pick, inside)) for shard, _, inside in parts]
        for (_, places, _), taken in zip(parts, self.host.run(jobs), strict=True):
            rows[places] = taken
        return rows

    def search(self, function: Callable[..., Found], *arguments: Any) -> Found:
        # Pickled here once. Arrays that Dask sends itself arrive read-only, and would make the
        # kernels compile again.
        call = pickle.dumps((function, arguments), protocol=4)
        starts = self._starts[:-1].tolist()
        jobs = [
            (shard, partial(_search, self.dtype, call, start))
            for shard, start in zip(self.shards, starts, strict=True)
        ]

        def partials() -> Iterator[Found]:
            for shard, found in zip(self.shards, self.host.run(jobs), strict=True):
                advance(shard.count)
                yield found

        with progress.task("Searching shards", len(self)) as advance:
            return reduce(lambda earlier, later: earlier.merge(later), partials())

    def whole(self) -> Table:
        return self._whole

    @cached_property
    def _whole(self) -> Table:
        if (size := len(self) * self._row_bytes) > MOST_GATHERED:
            raise ValueError(
                f"these dynamics need all the shards in one place, which is allowed up to "
                f"{MOST_GATHERED >> 20} MiB, and they take {size >> 20:,}; use update='sync'"
            )
        return Table(self.take(np.arange(len(self))))

    @property
    def _row_bytes(self) -> int:
        return self.width * self.dtype.itemsize

    def _parts(self, indices: Array) -> list[tuple[Shard, Array, Array]]:
        return list(self.split(indices))

    @staticmethod
    def _pick(indices: Array, memory: Memory) -> Array:
        return memory._stored.take(indices)


class ShardedLabels(ShardedTable):
    """The labels, which stay with their shards."""

    def __init__(self, shards: Sequence[Shard], host: Host) -> None:
        super().__init__(shards, host, np.dtype(object), 1)

    def _parts(self, indices: Array) -> list[tuple[Shard, Array, Array]]:
        return [part for part in self.split(indices) if part[0].labeled]  # The rest stay None.

    @staticmethod
    def _pick(indices: Array, memory: Memory) -> Array:
        return np.array(memory._labels_at(indices), object)[:, None]


def _search(dtype: np.dtype[Any], call: bytes, start: int, memory: Memory) -> Any:
    """Search one shard, whose patterns the whole memory numbers from `start`."""
    function, arguments = pickle.loads(call)
    table = memory._stored.whole()
    if table.rows.dtype != dtype:
        table = table.layout(_converted, dtype)
    own = (each.shifted(-start) if isinstance(each, Partial) else each for each in arguments)
    return function(table, *own).shifted(start)


def _converted(rows: Array, dtype: np.dtype[Any]) -> Table:
    """A shard's rows at the precision that other shards call for."""
    return Table(rows.astype(dtype))
