"""Patterns as pictures."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.io.form import PIXEL_LEVELS, is_color, rescale
from hopfield.plot.figures import new_axes, new_figure

Levels = tuple[float, float]

_UNKNOWN_COLOR = (126, 170, 214)
_LONGEST_STRIP = 24
_LONGEST_CAPTION = 24


def as_rgb(pattern: ArrayLike, levels: Levels | None = None) -> Array:
    """Return one pattern as a picture of shape (height, width, 3), uint8, with NaN in blue.

    `levels` are the values drawn black and white: by default the pattern's extremes. A flat
    pattern is drawn as a strip if it is short, and otherwise folded into a square.
    """
    entries = np.asarray(pattern, float)
    shades = rescale(entries, levels or extremes(entries), PIXEL_LEVELS)
    if not is_color(shades.shape):
        shades = np.repeat(_folded(np.squeeze(shades))[..., None], 3, axis=2)
    rgb: Array = np.nan_to_num(shades).clip(0, 255).round().astype(np.uint8)
    rgb[np.isnan(shades).any(axis=2)] = _UNKNOWN_COLOR
    return rgb


def extremes(entries: ArrayLike) -> Levels:
    """Return the least and the greatest of `entries`, pulled apart if they are equal."""
    values = np.asarray(entries, float)
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    return (low, high) if low < high else (min(low, 0.0), high if high > 0 else 1.0)


def _folded(shades: Array) -> Array:
    if shades.ndim > 1:
        return shades.reshape(-1, shades.shape[-1])
    width = shades.size if shades.size <= _LONGEST_STRIP else math.isqrt(shades.size - 1) + 1
    return np.append(shades, [255] * (-shades.size % width)).reshape(-1, width)


def caption(text: object) -> str:
    """Return a user's label as a short line that Matplotlib does not take for a formula."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if len(line) > _LONGEST_CAPTION:
        line = "…" + line[1 - _LONGEST_CAPTION :]
    return line.replace("$", r"\$")


def pattern(
    values: ArrayLike, axes: Axes | None = None, *, title: object = "", levels: Levels | None = None
) -> Axes:
    """Draw one pattern, as `as_rgb` gives it, under a `title` that is never read as markup."""
    axes = new_axes(axes, (3, 3))
    axes.imshow(as_rgb(values, levels), interpolation="antialiased")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_color("0.75")
    axes.set_title(caption(title), fontsize=9, pad=3)
    return axes


def patterns(
    batch: ArrayLike,
    axes: Sequence[Axes] | None = None,
    *,
    titles: Sequence[object] | None = None,
    levels: Levels | None = None,
) -> list[Axes]:
    """Draw a batch of patterns, one on each of `axes`, on one scale. Returns the axes."""
    values = np.asarray(batch)
    if axes is None:
        columns = min(len(values), 10)
        rows = -(-len(values) // columns)
        figure = new_figure((1.2 * columns, 1.35 * rows))
        axes = [figure.add_subplot(rows, columns, place + 1) for place in range(len(values))]
    levels = levels or extremes(values)
    names = [""] * len(values) if titles is None else titles
    return [
        pattern(entries, place, title="" if name is None else name, levels=levels)
        for entries, place, name in zip(values, axes, names, strict=True)
    ]


def gallery(rows: Sequence[tuple[str, ArrayLike]], *, levels: Levels | None = None) -> Figure:
    """Draw `rows`, each a name and a batch, one above the other. The batches are equally long."""
    columns = max(len(np.asarray(batch)) for _, batch in rows)
    figure = new_figure((1.2 + 0.8 * columns, 0.8 * len(rows)))
    grid = figure.subplots(len(rows), columns, squeeze=False)
    for (name, batch), axes in zip(rows, grid, strict=True):
        patterns(batch, axes, levels=levels)
        axes[0].set_ylabel(caption(name), rotation=0, ha="right", va="center", fontsize=10)
    return figure
