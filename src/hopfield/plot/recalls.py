"""Recall, as a figure and as an animation. Both need the result of `recall(..., trace=True)`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from PIL import Image

from hopfield.arguments import Array
from hopfield.io.atomic import FilePath, replacing
from hopfield.memories.result import Recall, trace_of_one
from hopfield.plot.figures import new_axes, new_figure
from hopfield.plot.pictures import Levels, as_rgb, extremes, pattern

_MOST_CUES = 64
_MOST_FRAMES = 60
_FRAMES_PER_SWEEP = 16
_PANEL_PIXELS, _PANELS_PER_ROW, _MARGIN = 192, 4, 6
_FRAME_MILLISECONDS, _PAUSE_MILLISECONDS = 70, 900


def energy(result: Recall, axes: Axes | None = None) -> Axes:
    """Draw the energy of one cue's recall against its sweeps."""
    axes = new_axes(axes, (4, 3))
    axes.plot(trace_of_one(result).energy, marker="o", markersize=3)
    axes.set(xlabel="sweep", ylabel="energy")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def recall(
    cues: ArrayLike,
    result: Recall,
    *,
    titles: Sequence[object] | None = None,
    levels: Levels | None = None,
) -> Figure:
    """Draw each cue, its answer and the energy on the way, side by side.

    Args:
        cues: One cue or a batch, as given to `recall`.
        result: What `recall(cues, trace=True)` returned.
        titles: A name for each cue.
        levels: The values drawn black and white. By default, the answers' extremes.
    """
    pairs = _pairs(cues, result)
    levels = levels or extremes(result.states)
    figure = new_figure((7.5, 2 * len(pairs)))
    rows = figure.subplots(len(pairs), 3, squeeze=False, width_ratios=(1, 1, 1.3))
    names = ["cue"] * len(pairs) if titles is None else titles
    for (cue, one), name, (left, middle, right) in zip(pairs, names, rows, strict=True):
        pattern(cue, left, title=name, levels=levels)
        label = f"pattern {one.index}" if one.labels is None else one.labels
        pattern(one.states, middle, title=label if one.index >= 0 else "", levels=levels)
        middle.set_xlabel(str(one.status), color="C2" if one.status == "recalled" else "C3")
        energy(one, right)
    return figure


def animate(
    cues: ArrayLike, result: Recall, path: FilePath, *, levels: Levels | None = None
) -> None:
    """Write a GIF of the cues relaxing, side by side. The arguments are those of `recall`.

    An asynchronous sweep is shown in the order in which its neurons were updated.
    """
    levels = levels or extremes(result.states)
    films = [_film(cue, one) for cue, one in _pairs(cues, result)]
    frames = [
        _sheet([as_rgb(film[min(moment, len(film) - 1)], levels) for film in films])
        for moment in range(max(map(len, films)))
    ]
    # A frame that holds a whole step, not a part of a sweep, stays long enough to be seen.
    pace = _FRAME_MILLISECONDS if len(frames) > _FRAMES_PER_SWEEP else _PAUSE_MILLISECONDS // 2
    durations = [pace] * len(frames)
    durations[0] = durations[-1] = _PAUSE_MILLISECONDS
    with replacing(path, durable=False) as file:
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )


def _pairs(cues: ArrayLike, result: Recall) -> list[tuple[Array, Recall]]:
    given = np.asarray(cues)
    if given.shape != result.states.shape:
        raise ValueError(f"cues have shape {given.shape}; expected {result.states.shape}")
    if not np.ndim(result.index):
        return [(given, result)]
    if not 0 < len(given) <= _MOST_CUES:
        raise ValueError(f"there are {len(given):,} cues; a picture holds 1 to {_MOST_CUES}")
    return [(cue, result[place]) for place, cue in enumerate(given)]


def _film(cue: Array, result: Recall) -> list[Array]:
    trace = trace_of_one(result)
    film = [cue, trace.states[0]]
    steps = max(1, min(_FRAMES_PER_SWEEP, _MOST_FRAMES // len(trace.states)))
    for before, after in pairwise(trace.states):
        if trace.order is None:
            film.append(after)
        elif (before != after).any():
            for updated in np.array_split(trace.order, steps):
                film.append(film[-1].copy())
                film[-1].flat[updated] = after.flat[updated]
    moments = np.linspace(0, len(film) - 1, min(len(film), _MOST_FRAMES)).round().astype(int)
    return [film[moment] for moment in moments]


def _sheet(panels: list[Array]) -> Image.Image:
    """Lay equal pictures out in rows, scaled so that their pixels stay sharp."""
    longest = max(panels[0].shape[:2])
    scale = _PANEL_PIXELS // longest or _PANEL_PIXELS / longest
    height, width = (max(1, round(side * scale)) for side in panels[0].shape[:2])
    columns = min(len(panels), _PANELS_PER_ROW)
    rows = -(-len(panels) // columns)
    extent = (_MARGIN + columns * (width + _MARGIN), _MARGIN + rows * (height + _MARGIN))
    sheet = Image.new("RGB", extent, (210, 210, 210))
    for place, panel in enumerate(panels):
        row, column = divmod(place, columns)
        corner = (_MARGIN + column * (width + _MARGIN), _MARGIN + row * (height + _MARGIN))
        sheet.paste(Image.fromarray(panel).resize((width, height), Image.Resampling.BOX), corner)
    return sheet
