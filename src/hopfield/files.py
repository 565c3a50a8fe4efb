"""Memories and pattern files together: what `hopfield store`, `add` and `recall` do.

A memory remembers how its files were read, in `metadata["files"]`, and later files are brought
into the same form.
"""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from hopfield import io
from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io.form import PIXEL_LEVELS, Form, cut, is_color
from hopfield.io.listing import FilePaths
from hopfield.io.patterns import Patterns, read_patterns
from hopfield.memories import DenseMemory, Memory, ModernHopfield
from hopfield.memories.binary import BinaryMemory

_KEY = "files"
_CODINGS = ((0, 1), (-1, 1), PIXEL_LEVELS)
_MOST_COMPARED = 4e12  # Entries, in trying every pattern: a few seconds.


def store_files(
    files: FilePaths,
    memory: Memory | None = None,
    *,
    size: tuple[int, int] | None = None,
    threshold: float | None = None,
    header: bool | None = None,
    labels: str | None = None,
) -> Memory:
    """Store the patterns of `files`, with their labels, and return the memory.

    Args:
        files: Images, folders of images, tables and arrays. The options are `read_patterns`'s.
        memory: The memory to add to. By default a new `DenseMemory` if the patterns are
            two-valued (0/1, ±1 or black and white) and it holds them all, and otherwise a new
            `ModernHopfield`.
    """
    like = form_of(memory) if memory is not None and memory.shape else None
    if like and threshold not in (None, like.threshold) and like.values is None:
        raise ValueError("a threshold is for two-valued memories, and this one holds real values")
    patterns = read_patterns(
        files, size=size, threshold=threshold, header=header, labels=labels, like=like
    )
    names = patterns.labels if any(patterns.labels) else None
    try:
        memory = (
            _new_memory(patterns, names) if memory is None else memory.store(patterns.values, names)
        )
    except ValueError:
        if isinstance(memory, BinaryMemory):
            refuse_grays(patterns, "store")  # The memory's own message cannot name the file.
        raise
    form = replace(like, size=patterns.form.size) if like else patterns.form
    memory.metadata[_KEY] = form.remembered()
    return memory


def _new_memory(patterns: Patterns, labels: list[Any] | None) -> Memory:
    """Patterns a bit or two apart can merge in a dense memory, and never do in a modern one."""
    batch = patterns.values
    memory = model_for(batch, patterns.form.values)
    if not isinstance(memory, DenseMemory) or len(batch) * batch.size > _MOST_COMPARED:
        return memory.store(batch, labels)
    if lost := memory.store(batch, labels, check=False).unstable().size:
        logging.getLogger("hopfield").info(
            "A dense memory would lose %d patterns to close neighbors, so this one is modern", lost
        )
        return ModernHopfield().store(batch, labels)
    return memory


def model_for(patterns: Array, values: tuple[float, float] | None = None) -> Memory:
    """Return a dense memory for patterns of `values` or of a usual coding, else a modern one."""
    two_valued = any(
        _first_outside(patterns, pair) is None for pair in ([values] if values else _CODINGS)
    )
    return DenseMemory() if two_valued else ModernHopfield()


def read_cues(
    files: FilePaths,
    memory: Memory,
    *,
    size: tuple[int, int] | None = None,
    header: bool | None = None,
    labels: str | None = None,
) -> Patterns:
    """Read `files` as cues for `memory.recall`: in its shape, colors, coding and column order.

    The options are `read_patterns`'s.
    """
    form = form_of(memory)
    cues = read_patterns(files, size=size, header=header, labels=labels, cues=True, like=form)
    counts = [source.count for source in cues.sources]
    pictures = np.repeat([source.kind == "image" for source in cues.sources], counts)
    grays = pictures & np.repeat([len(source.shape) == 2 for source in cues.sources], counts)
    values = cues.values
    if is_color(values.shape[1:]) and grays.any() and len(memory):
        values = values.astype(np.float32)
        values[grays] += _lost_colors(values[grays, ..., 0], memory.patterns)
    if form.values and pictures.any():
        # No gray level of a picture is meant as the midpoint that marks an entry unknown.
        two_valued = cut(values, sum(form.values) / 2, form.values)
        values = two_valued if pictures.all() else np.where(pictures, two_valued.T, values.T).T
    return replace(cues, values=values)


def form_of(memory: Memory) -> Form:
    """Return the form of a memory's patterns, for `read_patterns(like=)`."""
    if memory.shape is None:
        raise ValueError("the memory is empty; store some patterns first")
    form = Form.restore(memory.shape, memory.metadata.get(_KEY, {}))
    values = memory.values if isinstance(memory, BinaryMemory) else None
    return replace(
        form,
        values=values,
        levels=PIXEL_LEVELS if form.images else values or _levels(memory),
    )


def _levels(memory: Memory) -> tuple[float, float]:
    """Find what black and white are among patterns that did not come from image files."""
    patterns = memory.take(range(min(len(memory), 1000))) if len(memory) else np.zeros(1)
    low, high = patterns.min(initial=0), patterns.max(initial=0)
    return next((pair for pair in _CODINGS if pair[0] <= low and high <= pair[1]), PIXEL_LEVELS)


def _lost_colors(grays: Array, stored: Array) -> Array:
    """Return what gray cues lack to be in color, where brightness alone singles a picture out.

    Compared as it is, a gray cue lies nearer to a dull picture than to its own vivid one.
    """
    stored = stored.astype(np.float32)
    stored_grays = io.brightness(stored)
    match = ModernHopfield().store(stored_grays, check=False).recall(grays)
    colors = stored[match.index] - stored_grays[match.index, ..., None]
    return np.where((match.status == "recalled")[:, None, None, None], colors, 0)


def _first_outside(batch: Array, values: tuple[float, float]) -> int | None:
    """Return the first pattern with an entry that is neither of `values`."""
    rows = batch.reshape(len(batch), -1)
    for part in (rows[:1], rows):  # The first pattern usually settles it.
        outside = ((part != values[0]) & (part != values[1])).any(axis=1)
        if outside.any():
            return int(outside.argmax())
    return None


def refuse_grays(patterns: Patterns, verb: str) -> None:
    """Name the first pattern with a third value. `verb` is what the user set out to do."""
    batch = patterns.values
    low, high = patterns.form.values or (batch.min(), batch.max())
    if (wrong := _first_outside(batch, (low, high))) is not None:
        raise FormatError(
            f"{patterns.origins[wrong]} has values other than {low:g} and {high:g}, and this "
            f"memory holds only two; cut them with --threshold, or {verb} with --model modern"
        )
