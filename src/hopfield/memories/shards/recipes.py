"""A shard is a recipe for an ordinary memory, so it can be dropped, or lost, and made again."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.errors import CapacityWarning
from hopfield.memories.base import Memory
from hopfield.memories.table import Table


@dataclass(eq=False)
class Shard:
    """`make(*sources)`, where a source is another shard or a delayed block of a Dask array."""

    make: Callable[..., Memory]
    sources: tuple[Any, ...] = ()
    count: int = 0
    labeled: bool = False
    path: Path | None = None
    """The file that holds exactly this shard, if any."""


class Summary(NamedTuple):
    """What a shard holds, less the patterns."""

    emptied: Memory
    patterns: int
    labeled: bool
    notices: list[str]


def emptied(memory: Memory) -> Memory:
    """A memory with the same settings, shape and coding, and no patterns."""
    empty = copy.copy(memory)
    empty._table = empty._labels = None
    empty.metadata = dict(memory.metadata)
    return empty


def summarize(memory: Memory) -> Summary:
    """Describe a shard that has just been made."""
    empty = emptied(memory)
    notices = empty.metadata.pop("notices", [])
    return Summary(empty, len(memory), memory._labels is not None, notices)


def noting_warnings(make: Callable[..., Memory], *sources: Any) -> Memory:
    """Make a shard, keeping its warnings for `summarize`: on a worker nobody would see them."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("ignore", CapacityWarning)  # The whole memory gives its own.
        memory = make(*sources)
    memory.metadata["notices"] = [str(warning.message) for warning in caught]
    return memory


def of_block(empty: Memory, block: Any, start: int, labels: Array | None) -> Shard:
    """The shard for a delayed block of an array's patterns, from `start` on."""
    return Shard(partial(_store, empty, start, labels), (block,))


def _store(empty: Memory, start: int, labels: Array | None, block: Any) -> Memory:
    try:
        return emptied(empty).store(block, None if labels is None else labels[:, 0], check=False)
    except ValueError as error:
        raise ValueError(f"counting from pattern {start}: {error}") from error


def of_rows(empty: Memory, rows: Array, labels: Array | None) -> Shard:
    """The shard for rows that are already in `empty`'s coding."""
    return Shard(partial(_hold, empty, rows, labels), (), len(rows), labels is not None)


def _hold(empty: Memory, rows: Array, labels: Array | None) -> Memory:
    memory = emptied(empty)
    memory._table, memory._labels = Table(rows), None if labels is None else Table(labels)
    return memory


def without(shard: Shard, indices: Array) -> Shard:
    """The shard that is left when some of another's patterns are forgotten."""
    left = shard.count - len(indices)
    if isinstance(shard.make, partial) and shard.make.func is _forget:
        # One step from the original, however many calls there were.
        (earlier,), (shard,) = shard.make.args, shard.sources
        indices = np.concatenate([earlier, np.delete(np.arange(shard.count), earlier)[indices]])
    return Shard(partial(_forget, indices), (shard,), left, shard.labeled)


def _forget(indices: Array, memory: Memory) -> Memory:
    return copy.copy(memory).forget(indices)
