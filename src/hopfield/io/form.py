"""The form that a memory's patterns have, and bringing the patterns of a file into it."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hopfield import io
from hopfield.arguments import Array, number, whole_number
from hopfield.errors import FormatError
from hopfield.io.sources import Source

PIXEL_LEVELS = (0, 255)

_MOST_PIXELS = 2**27
_REMEMBERED = ("size", "threshold", "columns", "images", "transparent")


@dataclass(frozen=True)
class Form:
    """What later files must be made to agree with, as cues or as further patterns."""

    shape: tuple[int, ...] | None = None
    size: tuple[int, int] | None = None
    """The width and height to which every image is scaled."""
    threshold: float | None = None
    """Entries above this become the higher of `values`, and the others the lower."""
    values: tuple[float, float] | None = None
    columns: list[str] | None = None
    images: bool = False
    """The patterns came from image files."""
    transparent: bool = False
    """Those images had transparent backgrounds, so that transparency does not mean unknown."""
    levels: tuple[float, float] = PIXEL_LEVELS
    """The values that stand for black and white."""

    def remembered(self) -> dict[str, Any]:
        """Return, for a memory's metadata, what its patterns do not show themselves."""
        return {name: getattr(self, name) for name in _REMEMBERED}

    @classmethod
    def restore(cls, shape: tuple[int, ...], saved: Any) -> "Form":
        """Undo `remembered`, trusting nothing: `saved` may come from a file."""
        try:
            size, threshold, columns, images, transparent = map(dict(saved).get, _REMEMBERED)
            if columns is not None and [*map(type, columns)] != [str] * len(columns):
                raise ValueError("a heading is not text")
            return cls(
                shape,
                size=None if size is None else checked_size(size),
                threshold=None if threshold is None else number("threshold", threshold),
                columns=None if columns is None else list(columns),
                images=bool(images),
                transparent=bool(transparent),
            )
        except (OverflowError, TypeError, ValueError) as error:
            raise FormatError(f"the memory's record of its files is not valid ({error})") from error


def checked_size(size: tuple[int, int]) -> tuple[int, int]:
    """Return `size` if it is a width and a height to which images may be scaled."""
    if np.shape(size) != (2,):
        raise ValueError(f"size is {size!r}; expected (width, height)")
    width, height = (whole_number("each side of size", side) for side in size)
    if width * height > _MOST_PIXELS:
        raise ValueError(f"size is {width}x{height}; the limit is {_MOST_PIXELS:,} pixels")
    return width, height


def is_color(shape: tuple[int, ...]) -> bool:
    """Is `shape` that of a color picture?"""
    return len(shape) == 3 and shape[2] == 3


def mismatch(source: Source, shape: tuple[int, ...], owner: object) -> FormatError:
    """Describe a file whose patterns do not have the `shape` that `owner`'s have."""
    if source.kind == "image" and len(shape) > 1 and source.shape[:2] != shape[:2]:
        found, expected = (f"{sides[1]}x{sides[0]}" for sides in (source.shape, shape))
        return FormatError(
            f"{source.path} is {found} pixels and {owner} is {expected}; "
            f"pass --size {expected} to scale images to one size (size= in Python)"
        )
    found = f"{source.shape[0]} columns of numbers" if source.table else f"shape {source.shape}"
    return FormatError(f"{source.path} has {found}, and {owner} has patterns of shape {shape}")


def fit(source: Source, batch: Array, form: Form, owner: object) -> Array:
    """Return the patterns of one file in the shape and the levels of `form`."""
    assert form.shape is not None
    if source.shape == form.shape and form.levels == PIXEL_LEVELS:
        return batch
    if source.kind == "image":
        if batch.ndim == 3 and is_color(form.shape):
            batch = np.broadcast_to(batch[..., None], (*batch.shape, 3))
        elif batch.ndim == 4 and batch.size != math.prod(form.shape):
            batch = io.brightness(batch)
        batch = rescale(batch, PIXEL_LEVELS, form.levels)
    found = batch.shape[1:]
    if found == form.shape:
        return batch
    sides = [[side for side in shape if side > 1] for shape in (found, form.shape)]
    flat = min(map(len, sides)) <= 1 and not (source.kind == "image" and len(form.shape) > 1)
    if math.prod(found) != math.prod(form.shape) or not (flat or sides[0] == sides[1]):
        raise mismatch(source, form.shape, owner)
    return batch.reshape(len(batch), *form.shape)


def rescale(batch: Array, old: tuple[float, float], new: tuple[float, float]) -> Array:
    """Map `batch` linearly, so that the two levels `old` become exactly `new`."""
    if tuple(old) == tuple(new):
        return batch
    share = (batch.astype(np.float64) - float(old[0])) / (float(old[1]) - float(old[0]))
    return (1 - share) * float(new[0]) + share * float(new[1])


def cut(batch: Array, threshold: float, values: tuple[float, float]) -> Array:
    """Make `batch` two-valued, keeping its NaN."""
    sides: Array = np.array(values, np.uint8 if tuple(values) == PIXEL_LEVELS else None)
    two_valued = np.where(batch > threshold, sides[1], sides[0])
    unknown = np.isnan(batch)
    return np.where(unknown, np.nan, two_valued) if unknown.any() else two_valued


def match_columns(source: Source, columns: list[str], cues: bool) -> tuple[Source, Array]:
    """Put a table's columns in the order of `columns`, by their headings.

    A column that a cue lacks is unknown. Headings that merely differ leave the order as it is.
    """
    table = source.table
    assert table is not None
    ours, theirs = ([_key(name) for name in names] for names in (columns, table.columns or []))
    position = {key: place for place, key in enumerate(theirs)}
    order = [position.get(key, -1) for key in ours]
    in_place = len(ours) == len(theirs) and all(at in (-1, n) for n, at in enumerate(order))
    repeated = len(set(ours)) < len(ours) or len(position) < len(theirs)
    if in_place or repeated or max(order) < 0:
        return source, table.values
    missing = [name for name, place in zip(columns, order, strict=True) if place < 0]
    if missing and not cues:
        raise FormatError(f"{source.path} lacks the column {missing[0]!r}")
    unused = sorted(set(range(len(theirs))) - set(order))
    extra = [(table.columns or [])[place] for place in unused]
    for names, remark in ((missing, "missing, so unknown"), (extra, "not stored, so left out")):
        if names:
            listed = ", ".join(names[:5]) + ", ..." * (len(names) > 5)
            warnings.warn(f"{source.path}: columns {remark}: {listed}", stacklevel=2)
    values = np.where(np.array(order) < 0, np.nan, table.values[:, order])
    table = replace(table, values=values, columns=columns, places=[table.places[n] for n in order])
    return replace(source, table=table, shape=values.shape[1:]), values


def _key(heading: str) -> str:
    return "".join(heading.casefold().replace("_", " ").split())
