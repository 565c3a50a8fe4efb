"""A dense or modern memory whose patterns are split into shards."""

import copy
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.arguments import Array, whole_number
from hopfield.errors import FormatError
from hopfield.io.atomic import FilePath
from hopfield.memories import inputs
from hopfield.memories.base import Memory
from hopfield.memories.dense import DenseMemory
from hopfield.memories.modern import ModernHopfield
from hopfield.memories.shards import folder, recipes
from hopfield.memories.shards.hosts import ClusterHost, Host, LocalHost
from hopfield.memories.shards.recipes import Shard, Summary
from hopfield.memories.shards.table import ShardedLabels, ShardedTable

SHARD_BYTES = 2**26
_SMALL_BYTES = 2**20


class ShardedMemory(Memory):
    """A `DenseMemory` or `ModernHopfield` in shards, with the same methods and the same answers.

    The result is an instance of the model's own class too. `store` also takes a Dask array, and
    makes a shard of each chunk where the chunk is. `save` writes a folder.

    Args:
        memory: The model and its settings. It is left unchanged, and its patterns come along.
        client: A `dask.distributed.Client`, on whose workers the shards are kept. Without one they
            are gone through in this process, one at a time.
        shard_size: The most patterns in a shard made from a NumPy array; by default 64 MiB of them.
    """

    # These come from the model's own class, which `__new__` mixes in.
    recall: Any
    _advice: Any
    _holds: Any
    _settings: Any

    def __new__(cls, memory: Memory | None = None, **options: Any) -> Self:
        for sharded in (_ShardedDense, _ShardedModern) if cls is ShardedMemory else (cls,):
            if memory is None or isinstance(memory, sharded.__bases__[-1]):
                return object.__new__(sharded)  # type: ignore[return-value]
        raise ValueError(f"only a DenseMemory or a ModernHopfield can be sharded, not {memory!r}")

    def __init__(
        self, memory: Memory, *, client: Any = None, shard_size: int | None = None
    ) -> None:
        self._home: Path | None = None
        vars(self).update(vars(recipes.emptied(memory)))
        self._host: Host = LocalHost() if client is None else ClusterHost(client)
        self._shard_size = None if shard_size is None else whole_number("shard_size", shard_size)
        self._shards: tuple[Shard, ...] = ()
        if isinstance(memory, ShardedMemory):
            self._use(memory._shards)
        elif len(memory):
            labels = None if memory._labels is None else memory._labels.whole().rows
            self._add(memory._stored.whole().rows, labels)

    def __repr__(self) -> str:
        whole = super().__repr__().replace(type(self).__name__, type(self._plain()).__name__)
        return f"{whole[:-1]} in {len(self._shards)} shards>"

    @property
    def shard_sizes(self) -> list[int]:
        """The number of patterns in each shard."""
        return [shard.count for shard in self._shards]

    def store(
        self, patterns: ArrayLike, labels: Iterable[Any] | None = None, *, check: bool = True
    ) -> Self:
        """Add patterns as new shards, and return the memory; see `Memory.store`."""
        if not hasattr(patterns, "to_delayed"):
            return self._store(patterns, labels, check)
        array: Any = patterns
        if np.isnan(array.shape).any():
            array = array.copy().compute_chunk_sizes()
        if inputs.is_one_pattern(array.shape, self._shape, self._pinned):
            array = array[None]
        inputs.batch_shape(array.shape, self._shape)
        array = array.rechunk(dict.fromkeys(range(1, array.ndim), -1))
        names, ends = inputs.labels(labels, len(array)), np.cumsum(array.chunks[0])
        empty = self._plain()
        shards = [
            recipes.of_block(
                empty, block, end - size, None if names is None else names[end - size : end]
            )
            for block, size, end in zip(
                array.to_delayed().ravel(), array.chunks[0], ends, strict=True
            )
            if size
        ]
        return self._adopt(shards, self._summarize(shards), check)

    def forget(self, indices: ArrayLike) -> Self:
        """Remove the patterns at `indices`, renumbering the later ones, and return the memory."""
        if not isinstance(self._table, ShardedTable):
            return super().forget(indices)
        gone = np.unique(inputs.pattern_choice(indices, len(self)))
        left = {
            shard: recipes.without(shard, inside) for shard, _, inside in self._table.split(gone)
        }
        self._use([left.get(shard, shard) for shard in self._shards])
        return self

    def save(self, path: FilePath) -> None:
        """Write the memory as a folder that the workers can reach, replacing any that is there.

        The folder that a memory was loaded from, or first saved to, is its home: shards are read
        from there when needed, and only new ones are written there. Any other folder gets a copy.
        """
        paths = folder.write(path, self._plain()._export()[0], self._shards, self._host)
        self._home = self._home or Path(path).resolve()
        if self._home != Path(path).resolve():
            return
        for shard, file in zip(self._shards, paths, strict=True):
            # In place, so that it stays loaded, and so that earlier results can still reach it.
            saved = folder.of_file(file, shard.count, shard.labeled, self._loader())
            vars(shard).update(vars(saved))

    @classmethod
    def _of_folder(cls, empty: Memory, path: FilePath, entries: Any) -> Self:
        memory = cls(empty)
        memory._home = Path(path).resolve()
        memory._use(folder.listed_shards(path, entries, memory._loader()))
        return memory

    def _loader(self) -> Any:
        return partial(_load_shard, self._plain())

    def _plain(self) -> Memory:
        """An empty, ordinary memory with these settings."""
        plain: Memory = object.__new__(type(self).__bases__[-1])
        own = ("_home", "_host", "_shards", "_shard_size")
        vars(plain).update({name: value for name, value in vars(self).items() if name not in own})
        return recipes.emptied(plain)

    def _summarize(self, shards: list[Shard]) -> list[Summary]:
        """Make new shards, which finds any fault in their patterns."""
        summaries = []
        with progress.task("Building shards", len(shards)) as advance:
            for summary in self._host.run([(shard, recipes.summarize) for shard in shards]):
                summaries.append(summary)
                advance(1)
        return summaries

    def _adopt(self, shards: list[Shard], summaries: list[Summary], check: bool) -> Self:
        if not shards:
            return self
        changed = copy.copy(self)
        for shard, summary in zip(shards, summaries, strict=True):
            shard.count, shard.labeled = summary.patterns, summary.labeled
            changed._coding = changed._coding.merged(summary.emptied._coding)
            changed._shape = summary.emptied._shape
        changed._use([*self._shards, *shards])
        for notice in dict.fromkeys(text for summary in summaries for text in summary.notices):
            warnings.warn(notice, stacklevel=3)
        return self._become(changed, check)

    def _add(self, rows: Array, labels: Array | None) -> None:
        size, kept = self._shard_size or max(SHARD_BYTES // rows[0].nbytes, 1), self._shards
        small = min(size, _SMALL_BYTES // rows[0].nbytes)
        # Each shard costs a task, so small ones are joined, but for files that others may be using.
        if kept and kept[-1].path is None and kept[-1].count + len(rows) <= small:
            last = np.arange(len(self) - kept[-1].count, len(self))
            if labels is not None or kept[-1].labeled:
                added = [None] * len(rows) if labels is None else labels[:, 0].tolist()
                labels = inputs.labels(self._labels_at(last) + added, len(last) + len(rows))
            rows, kept = np.concatenate([self._stored.take(last), rows]), kept[:-1]
        else:
            size = min(size, -(-len(rows) // self._host.workers))
        parts = [slice(start, start + size) for start in range(0, len(rows), size)]
        empty = self._plain()
        shards = [
            recipes.of_rows(empty, rows[part], None if labels is None else labels[part])
            for part in parts
        ]
        self._use([*kept, *shards])

    def _use(self, shards: Sequence[Shard]) -> None:
        kept = tuple(shard for shard in shards if shard.count)
        table = None
        if kept:
            row = self._coding.read(np.zeros((1, self.neurons), bool)).rows[0]
            table = ShardedTable(kept, self._host, row.dtype, len(row))
        labels = ShardedLabels(kept, self._host) if any(shard.labeled for shard in kept) else None
        vars(self).update(_shards=kept, _table=table, _labels=labels)

    def _energy(self, states: Array) -> Array:
        # A result's energy waits to be read, which may be after its cluster has closed.
        memory = self if self._host.open else ShardedMemory(self)
        return super(ShardedMemory, memory)._energy(states)  # type: ignore[safe-super]


class _ShardedDense(ShardedMemory, DenseMemory):
    pass


class _ShardedModern(ShardedMemory, ModernHopfield):
    pass


def _load_shard(empty: Memory, path: Path) -> Memory:
    from hopfield.memories.loading import load

    memory: Memory = load(path, **empty._own_objects())
    if (type(memory), memory.shape) != (type(empty), empty.shape):
        raise FormatError(f"{path} holds {memory!r}, which is no shard of this memory")
    return memory
