"""Reading images, tables and arrays as one batch of patterns."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.arguments import Array, check_allocation, number
from hopfield.errors import FormatError
from hopfield.io.form import (
    PIXEL_LEVELS,
    Form,
    checked_size,
    cut,
    fit,
    is_color,
    match_columns,
    mismatch,
)
from hopfield.io.listing import FilePaths, list_files
from hopfield.io.sources import Reading, Source, read_source
from hopfield.kernels.threads import spread

_THREADED_BYTES = 2**13  # Smaller files are decoded faster than threads trade the GIL.


@dataclass(frozen=True, eq=False)
class Patterns:
    """Patterns read from files. NumPy and the memories take it as the array `values`."""

    values: Array
    """Shape (patterns, ...). Pixels run from 0 to 255, and unknown entries of cues are NaN."""
    labels: list[str | None]
    sources: list[Source]
    form: Form

    @property
    def origins(self) -> list[str]:
        """Where each pattern came from: `a.png`, `rows.csv:7` or `array.npy[0]`."""
        return [origin for source in self.sources for origin in source.origins()]

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)


def read_patterns(
    files: FilePaths,
    *,
    size: tuple[int, int] | None = None,
    threshold: float | None = None,
    header: bool | None = None,
    labels: str | None = None,
    cues: bool = False,
    like: Form | None = None,
) -> Patterns:
    """Read images, folders of images, tables (a pattern per row), `.npy` and IDX files.

    Images have shape (height, width), or (height, width, 3) if any is in color.

    Args:
        files: A path, or several.
        size: The width and height to which images are scaled.
        threshold: Make the patterns two-valued: entries above this are on. Images turn gray first.
        header: Whether tables have a header, for one made of numbers. Found out by default.
        labels: The column of tables that holds labels, by its heading or its number from 1.
        cues: Allow unknown entries: empty cells, NaN and transparent pixels.
        like: The `form` of patterns read before, into which these are brought.

    Raises:
        FormatError: A file cannot be read, or does not agree with the others.
    """
    form = like or Form()
    if size is not None:
        form = replace(form, size=checked_size(size))
    if threshold is not None:
        form = replace(form, threshold=number("threshold", threshold))
    paths = list_files(files)
    reading = Reading(form.shape, form.size, cues and not form.transparent, header, labels)
    parts = _read_all(paths, reading)
    if size is not None and all(source.kind != "image" for source, _ in parts):
        raise ValueError(f"a size applies to image files, and {paths[0]} is not one")

    owner = "the memory" if form.shape else paths[0]
    if form.shape is None:
        form = _common_form([source for source, _ in parts], form)
    if form.columns:
        parts = [
            match_columns(source, form.columns, cues) if source.table else (source, batch)
            for source, batch in parts
        ]
    for source, batch in parts:
        _check_entries(source, batch, cues)
    batches = [fit(source, batch, form, owner) for source, batch in parts]
    values = batches[0] if len(batches) == 1 else np.concatenate(batches)
    sources = [source for source, _ in parts]
    if not cues:
        _warn_of_lost_color(sources, form)
    if form.threshold is not None:
        sides = form.values or _sides(PIXEL_LEVELS if form.images else values, form.threshold)
        values, form = cut(values, form.threshold, sides), replace(form, values=sides)
    names = sources[0].labels()
    for source in sources[1:]:
        names += source.labels()
    return Patterns(np.require(values, requirements=["C", "W"]), names, sources, form)


def _read_all(paths: list[Path], reading: Reading) -> list[tuple[Source, Array]]:
    first, batch = read_source(paths[0], reading)
    if len(paths) == 1:
        return [(first, batch)]
    shape, owner = (reading.shape, "the memory") if reading.shape else (first.shape, first.path)
    if first.kind == "image":
        check_allocation(f"{len(paths):,} images like {first.path}", len(paths) * batch.nbytes)

    def read(path: Path) -> tuple[Source, Array]:
        source, batch = read_source(path, reading)
        # Sizes are compared at once, before thousands of photographs are decoded in vain.
        if source.kind == first.kind == "image" and source.shape[:2] != first.shape[:2]:
            raise mismatch(first if source.shape[:2] == shape[:2] else source, shape, owner)
        advance(1)
        return source, batch

    with progress.task("Reading files", len(paths) - 1) as advance:
        if first.kind == "image" and paths[0].stat().st_size > _THREADED_BYTES:
            return [(first, batch), *spread(read, paths[1:])]
        return [(first, batch), *map(read, paths[1:])]


def _common_form(sources: list[Source], form: Form) -> Form:
    images = [source for source in sources if source.kind == "image"]
    shape = (images or sources)[0].shape
    if images:
        color = form.threshold is None and any(is_color(source.shape) for source in images)
        shape = shape[:2] + (3,) * color
    headings = (source.table.columns for source in sources if source.table)
    return replace(
        form,
        shape=shape,
        columns=next(filter(None, headings), None),
        images=bool(images),
        transparent=form.transparent or any(source.transparent for source in images),
    )


def _check_entries(source: Source, batch: Array, cues: bool) -> None:
    # A sum of squares is the quickest pass that meets every NaN and infinity.
    if batch.dtype.kind != "f" or np.isfinite(np.vdot(batch, batch)):
        return
    flat = batch.reshape(len(batch), -1)
    wrong = np.isinf(flat) if cues else ~np.isfinite(flat)
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), flat.shape[1])
        where = f"{source.origins()[row]}: entry {column}"
        if source.table:
            where = f"{source.path}: {source.table.locate(row, column)}"
        if np.isinf(flat[row, column]):
            raise FormatError(f"{where} is infinite; expected a finite number")
        raise FormatError(f"{where} is empty or unknown, which only a cue may be")
    if (blank := np.isnan(flat).all(axis=1)).any():
        raise FormatError(f"{source.origins()[blank.argmax()]} has no known entry to recall from")


def _warn_of_lost_color(sources: list[Source], form: Form) -> None:
    colored = [source for source in sources if source.kind == "image" and is_color(source.shape)]
    if colored and form.threshold is None and form.shape == colored[0].shape[:2]:
        warnings.warn(f"{colored[0].path} is turned gray, like the stored patterns", stacklevel=3)


def _sides(values: ArrayLike, threshold: float) -> tuple[float, float]:
    """Choose a value on each side of the threshold, so that answers serve as cues again."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if not low <= threshold < high:
        raise ValueError(f"threshold is {threshold:g}; expected {low:g} or more, below {high:g}")
    return low, high
