"""The way down: energy and overlaps during a recall, and the landscape that it crosses."""

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from hopfield import analysis
from hopfield.analysis.alphabets import stored_alphabet, stored_overlaps
from hopfield.analysis.paths import pattern_names, sampled_trajectory
from hopfield.arguments import Array, Seed, whole_number
from hopfield.memories import Memory, Recall
from hopfield.plot.figures import new_axes
from hopfield.plot.pictures import caption

OUTLINED = [patheffects.withStroke(linewidth=2.5, foreground="white")]

_MOST_STATES = 300


def descent(memory: Memory, result: Recall, axes: Axes | None = None) -> Axes:
    """Draw the energy after each flip of one cue's `recall(..., trace=True)`."""
    axes, moments, states = _along(result, axes)
    axes.plot(moments, memory.energy(states), marker="o" * (len(moments) < 30), markersize=3)
    axes.set_ylabel("energy")
    return axes


def overlaps(memory: Memory, result: Recall, axes: Axes | None = None, *, most: int = 5) -> Axes:
    """Draw the overlaps during one cue's `recall(..., trace=True)`, flip by flip.

    They are with the `most` patterns, or negatives, that the start or the end comes closest to.
    """
    alphabet, most = stored_alphabet(memory), whole_number("most", most)
    if not len(memory):
        raise ValueError(
            "this memory has weights and no patterns, so there are no overlaps to draw"
        )
    axes, moments, states = _along(result, axes)
    ends = list(stored_overlaps(memory, alphabet, states[[0, -1]]))
    nearest = np.argsort(-np.abs(np.hstack(ends)).max(axis=0), kind="stable")[:most]
    curves = alphabet.overlaps(states, memory.take(nearest))
    lines = axes.plot(moments, curves, marker="o" * (len(moments) < 30), markersize=3)
    axes.legend(lines, list(map(caption, pattern_names(memory, nearest))), fontsize=9)
    axes.set_ylabel("overlap")
    return axes


def landscape(
    memory: Memory,
    through: ArrayLike | None = None,
    axes: Axes | None = None,
    *,
    points: int = 61,
    seed: Seed = 0,
) -> Axes:
    """Draw the contours of `analysis.landscape`, which explains the arguments. Valleys are dark."""
    surface = analysis.landscape(memory, through, points=points, seed=seed)
    axes = new_axes(axes, (5.2, 4.2))
    filled = axes.contourf(surface.x, surface.y, surface.energy, levels=20, cmap="viridis")
    axes.figure.colorbar(filled, ax=axes, label="energy")
    for name, x, y in surface.marks[:50]:
        axes.plot(x, y, "o", color="tab:red", markeredgecolor="white")
        axes.annotate(
            caption(name), (x, y), (5, 5), textcoords="offset points", path_effects=OUTLINED
        )
    axes.set(xlabel=caption(surface.axes[0]), ylabel=caption(surface.axes[1]), aspect="equal")
    axes.use_sticky_edges = False
    axes.margins(0.08)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _along(result: Recall, axes: Axes | None) -> tuple[Axes, Array, Array]:
    moments, states = sampled_trajectory(result, _MOST_STATES)
    axes = new_axes(axes, (5, 3.4))
    axes.set_xlabel("steps" if result.trace and result.trace.order is None else "flips")
    axes.locator_params("x", integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    return axes, moments, states
