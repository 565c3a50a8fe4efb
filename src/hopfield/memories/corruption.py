"""Making cues from patterns: flips, noise and occlusion."""

import math

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, Seed, generator, number, one_of
from hopfield.io.form import is_color

SIDES = ("bottom", "top", "left", "right", "random")

_BLOCK_ENTRIES = 2**18  # Working copies are floats, eight times the size of pixels.
_MANY = 256  # So many short patterns are drawn for at once, not one by one.


def corrupt(
    patterns: ArrayLike,
    *,
    flips: float = 0.0,
    noise: float = 0.0,
    occlude: float = 0.0,
    side: str = "bottom",
    blank: bool = False,
    values: tuple[float, float] | None = None,
    seed: Seed = 0,
) -> Array:
    """Return a corrupted copy of `patterns`, in their dtype unless entries become unknown.

    Args:
        patterns: Shape (patterns, ...), or one flat pattern. The three channels of a color
            picture, (patterns, height, width, 3), are flipped and hidden together.
        flips: The share of each pattern's entries that are mirrored between low and high.
        noise: The standard deviation of Gaussian noise, as a share of the range from low to
            high, within which integers are kept. Two-valued patterns get this share of flips.
        occlude: The share of each pattern that is hidden.
        side: Where: "bottom", "top", "left", "right", or "random" entries. The bottom and the
            right of a flat pattern are its end.
        blank: Hidden entries are set to low, so that a memory must correct them. By default
            they are NaN, which marks them unknown.
        values: (low, high). By default the patterns' own extremes; a table of real numbers has
            a range for each column.
        seed: An int or a NumPy `Generator`.
    """
    original = np.asarray(patterns)
    if original.dtype.kind not in "biuf" or not original.size or not original.ndim:
        raise ValueError(
            f"patterns are {original.dtype} of shape {original.shape}; expected real numbers"
        )
    flips, occlude = number("flips", flips, 0, 1), number("occlude", occlude, 0, 1)
    noise, side = number("noise", noise, 0), one_of("side", side, SIDES)
    random = generator(seed)
    batch = np.array(original, ndmin=2)
    low, high = _range(batch, values)
    grid = batch.shape[:-1] if is_color(batch.shape[1:]) else batch.shape
    step = max(1, _BLOCK_ENTRIES // batch[0].size)
    blocks = [batch[start : start + step] for start in range(0, len(batch), step)]
    if all(((part == low) | (part == high) | np.isnan(part)).all() for part in blocks):
        flips, noise = number("flips and noise together", flips + noise, 0, 1), 0
        mirror = _swapped
    else:
        mirror = _mirrored
        if values is None and batch.ndim == 2 and len(batch) > 1:
            low, high = np.fmin.reduce(batch).astype(float), np.fmax.reduce(batch).astype(float)
    for part in blocks if flips else ():
        chosen = _scattered((len(part), *grid[1:]), flips, random)
        ends = (
            np.broadcast_to(end, part.shape)[chosen] if end.ndim else end for end in (low, high)
        )
        part[chosen] = mirror(part[chosen], *ends)
    for part in blocks if noise else ():
        noisy = random.standard_normal(part.shape)
        noisy *= noise * (high - low)
        noisy += part
        part[:] = noisy if part.dtype.kind == "f" else noisy.clip(low, high, noisy).round(out=noisy)
    if occlude:
        if not blank:
            batch = batch.astype(np.result_type(batch, np.float32), copy=False)
        hidden = (
            _scattered(grid, occlude, random) if side == "random" else _band(grid, occlude, side)
        )
        batch[hidden] = np.broadcast_to(low, batch.shape)[hidden] if blank else np.nan
    return batch.reshape(original.shape)


def _range(batch: Array, values: tuple[float, float] | None) -> tuple[Array, Array]:
    if values is not None:
        if np.shape(values) != (2,) or not -math.inf < values[0] < values[1] < math.inf:
            raise ValueError(f"values is {values!r}; expected (low, high)")
        if batch.dtype.kind != "f" and (np.array(values).astype(batch.dtype) != values).any():
            raise ValueError(f"values is {values!r}, which patterns of {batch.dtype} cannot hold")
        low, high = values
    else:
        low, high = np.fmin.reduce(batch, axis=None), np.fmax.reduce(batch, axis=None)
        if not np.isfinite([low, high]).all():
            raise ValueError("patterns are all NaN or hold an infinity; expected finite numbers")
        if low == high:
            if batch.dtype != bool:
                raise ValueError(
                    f"patterns hold only {low}, so their other value is not known; "
                    "in Python, pass values=(low, high)"
                )
            low, high = 0, 1
    return np.asarray(low, float), np.asarray(high, float)


def _swapped(part: Array, low: Array, high: Array) -> Array:
    """Exchange two values exactly, which `_mirrored` does only to rounding."""
    off, on = low.astype(part.dtype), high.astype(part.dtype)
    return np.where(part == off, on, np.where(part == on, off, part))


def _mirrored(part: Array, low: Array, high: Array) -> Array:
    mirrored: Array = low + high - part
    return mirrored if part.dtype.kind == "f" else mirrored.clip(low, high)


def _scattered(grid: tuple[int, ...], share: float, random: np.random.Generator) -> Array:
    """Choose exactly `share` of the places of each pattern."""
    places = math.prod(grid[1:])
    count = round(share * places)
    if count and grid[0] > _MANY and places < _BLOCK_ENTRIES // _MANY:
        keys = random.random((grid[0], places))
        least: Array = keys <= np.partition(keys, count - 1)[:, count - 1, None]
        return least.reshape(grid)
    chosen = np.zeros((grid[0], places), bool)
    for row in chosen:
        row[random.choice(places, count, replace=False, shuffle=False)] = True
    return chosen.reshape(grid)


def _band(grid: tuple[int, ...], share: float, side: str) -> Array:
    axis = 1 if side in ("top", "bottom") or len(grid) == 2 else 2
    band = np.zeros(grid, bool)
    lines = np.moveaxis(band, axis, 0)
    (lines if side in ("top", "left") else lines[::-1])[: round(share * grid[axis])] = True
    return band
