"""Building a sharded memory from pattern files, which each shard reads where it is made."""

from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np

from hopfield.errors import FormatError
from hopfield.files import form_of, model_for, store_files
from hopfield.io.listing import FilePaths, kind_of, list_files
from hopfield.memories import DenseMemory, Memory, ModernHopfield
from hopfield.memories.shards.memory import SHARD_BYTES, ShardedMemory
from hopfield.memories.shards.recipes import Shard, emptied, noting_warnings
from hopfield.memories.two_valued import TwoValued

_MOST_IMAGES = 1024  # An image may unpack to far more than its file's size.
_SMALL_BYTES = 2**20

Reader = Callable[[Memory | None], Memory]


def store_files_in_shards(
    files: FilePaths, memory: Memory | None = None, *, client: Any = None, **options: Any
) -> ShardedMemory:
    """Do what `store_files` does, a shard for each few files, and return the sharded memory.

    Args:
        files: As for `store_files`, whose other options this takes. The workers must see them, and
            they must not change until the memory is saved.
        memory: A `ShardedMemory` to add to, or the model for a new one.
        client: The Dask client for a new memory.
    """
    sharded = memory
    if not isinstance(sharded, ShardedMemory):
        sharded = ShardedMemory(DenseMemory() if memory is None else memory, client=client)
    options = {name: value for name, value in options.items() if value is not None}
    readers = _readers(list_files(files), sharded._host.workers, options)
    model = None if memory is None else sharded._plain()
    shards = [Shard(partial(noting_warnings, read, model)) for read in readers]
    summaries = sharded._summarize(shards)
    # Shards chose their model and form alone. Those that differ from the common one are read again.
    common = _common([summary.emptied for summary in summaries], automatic=memory is None)
    for place, summary in enumerate(summaries):
        if _form(summary.emptied) != _form(common):
            shards[place] = Shard(partial(noting_warnings, readers[place], common))
            summaries[place] = sharded._summarize([shards[place]])[0]
    if memory is None and not isinstance(common, DenseMemory):
        sharded = ShardedMemory(ModernHopfield(), client=client)
    sharded._adopt(shards, summaries, check=True)
    sharded.metadata = {**sharded.metadata, **common.metadata}
    return sharded


def _common(models: list[Memory], automatic: bool) -> Memory:
    """The empty memory that reading all the files at once would have given."""
    common = emptied(max(models, key=lambda model: len(model.shape or ())))
    if all(isinstance(model, DenseMemory) for model in models):
        codings: list[Any] = [model._coding for model in models]
        if form_of(common).threshold is not None:  # Each shard chose the ends of its own range.
            ends = [value for coding in codings for value in coding.values]
            codings = [
                TwoValued(float(min(ends)), float(max(ends)), coding.dtype) for coding in codings
            ]
        try:
            common._coding = reduce(TwoValued.merged, codings)
            return common
        except ValueError:
            if not automatic:
                raise
    if isinstance(common, DenseMemory):
        common, two_valued = ModernHopfield(), common
        common._shape, common.metadata = two_valued.shape, two_valued.metadata
    return common


def _form(memory: Memory) -> tuple[Any, ...]:
    return memory.kind, memory.shape, memory.metadata, getattr(memory, "values", None)


def _readers(paths: list[Path], workers: int, options: dict[str, Any]) -> list[Reader]:
    """Split files, and the rows of large .npy files, into even parts."""
    sizes = [path.stat().st_size for path in paths]
    limit = max(min(SHARD_BYTES, sum(sizes) // workers), 1)
    readers: list[Reader] = []
    group: list[Path] = []
    filled = 0
    for path, size in zip(paths, sizes, strict=True):
        parts = [] if options else _row_ranges(path, size, limit)
        if not parts:
            group.append(path.absolute())
            filled += size
        if group and (parts or filled >= limit or len(group) == _MOST_IMAGES):
            readers.append(partial(_read_files, group, options))
            group, filled = [], 0
        readers += [partial(_read_rows, path.absolute(), rows) for rows in parts]
    return readers + [partial(_read_files, group, options)] * bool(group)


def _row_ranges(path: Path, size: int, limit: int) -> list[slice]:
    if kind_of(path) != "npy" or size <= max(limit, _SMALL_BYTES):
        return []
    try:
        array = np.load(path, mmap_mode="r")
    except ValueError:
        return []  # The ordinary reader says what is wrong with it.
    if array.ndim < 2 or not len(array):
        return []
    step = -(-len(array) * limit // size)
    return [slice(start, start + step) for start in range(0, len(array), step)]


def _read_files(paths: list[Path], options: dict[str, Any], model: Memory | None) -> Memory:
    return store_files(paths, None if model is None else emptied(model), **options)


def _read_rows(path: Path, rows: slice, model: Memory | None) -> Memory:
    patterns = np.load(path, mmap_mode="r")[rows]
    try:
        return (model_for(patterns) if model is None else emptied(model)).store(
            patterns, check=False
        )
    except ValueError as error:
        raise FormatError(f"{path}, counting from pattern {rows.start}: {error}") from error
