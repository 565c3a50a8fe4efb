"""Writing patterns, such as answers or corrupted copies, as the files that they came from."""

import math
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hopfield import io, progress
from hopfield.arguments import Array
from hopfield.io import arrays
from hopfield.io.atomic import FilePath
from hopfield.io.form import PIXEL_LEVELS, Form, is_color, rescale
from hopfield.io.listing import kind_of, output_paths
from hopfield.io.patterns import Patterns
from hopfield.io.sources import Source


def write_patterns(output: FilePath, values: ArrayLike, like: Patterns) -> list[Path]:
    """Write `values`, shaped as `like.values`, and return the files written, replacing any there.

    Args:
        output: A `.png`, `.csv`, `.tsv`, `.npy` or IDX file for all the patterns. Any other name
            is a folder, which gets a file for each that `like` was read from, images as PNG.
        values: The patterns. NaN is written as `NA` in a table and is transparent in an image.
        like: What `read_patterns` gave. Tables keep its dialect, header and names.
    """
    batch = np.asarray(values)
    if batch.shape != like.values.shape:
        raise ValueError(f"values have shape {batch.shape}; expected {like.values.shape}")
    paths = output_paths([source.path for source in like.sources], output)
    if paths == [Path(output)]:
        _write(paths[0], batch, like.sources, like.form)
        return paths
    Path(output).mkdir(parents=True, exist_ok=True)
    stops = accumulate(source.count for source in like.sources)
    with progress.task("Writing files", len(paths)) as advance:
        for path, source, stop in zip(paths, like.sources, stops, strict=True):
            _write(path, batch[stop - source.count : stop], [source], like.form)
            advance(1)
    return paths


def _write(path: Path, batch: Array, sources: list[Source], form: Form) -> None:
    first, kind = sources[0], kind_of(path)
    if batch.ndim == 2 and math.prod(first.shape) == batch.shape[1]:
        batch = batch.reshape(len(batch), *first.shape)  # A flat memory's answers to pictures.
    if kind == "image":
        pixels = batch[0, ..., 0] if batch.shape[3:] == (1,) else batch[0]
        if len(batch) > 1 or not (pixels.ndim == 2 or is_color(pixels.shape)):
            raise ValueError(f"{path} can hold one image, not patterns of shape {batch.shape}")
        io.write_image(path, rescale(pixels, form.levels, PIXEL_LEVELS), first.deep)
    elif kind == "table":
        io.write_table(path, _table(path, batch.reshape(len(batch), -1), sources, form))
    elif kind == "idx":
        arrays.write_idx(path, batch)
    else:
        one = first.kind == "npy" and first.single and len(sources) == 1
        arrays.write_npy(path, batch[0] if one else batch)


def _table(path: Path, rows: Array, sources: list[Source], form: Form) -> "io.Table":
    labels = [label or "" for source in sources for label in source.labels()]
    table = sources[0].table or io.Table(rows, None, form.columns, lines=np.arange(0), places=[])
    table = replace(table, values=rows, names=labels if any(labels) else None)
    if path.suffix.lower() == ".tsv":
        return replace(table, delimiter="\t")
    if path.suffix.lower() == ".csv" and sources[0].path.suffix.lower() != ".csv":
        return replace(table, delimiter=",", decimal=".")
    return table
