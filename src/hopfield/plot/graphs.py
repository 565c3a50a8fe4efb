"""Every state of a small network, and the flips that lead from one to another."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from hopfield import analysis
from hopfield.analysis.alphabets import two_valued
from hopfield.analysis.enumeration import numbered_states, restless
from hopfield.arguments import Array, Seed
from hopfield.memories import Memory
from hopfield.plot.descents import OUTLINED
from hopfield.plot.figures import new_axes

_MOST_NEURONS = 10
_MOST_SPELLED = 32
_BANDS = 8  # States of nearly one energy are set side by side, like those of just one.


def state_graph(
    memory: Memory,
    axes: Axes | None = None,
    *,
    ties: str = "keep",
    order: ArrayLike | None = None,
    seed: Seed = 0,
) -> Axes:
    """Draw each state of up to 10 neurons at the height of its energy, with every possible flip.

    A state has the color of the attractor, drawn larger, that `recall` takes it to with these
    arguments. The flips that go up, which only asymmetric or negative self-weights allow, are red.
    """
    memory, _ = two_valued(memory, "a state graph")
    if memory.neurons > _MOST_NEURONS:
        raise ValueError(
            f"the memory has {memory.neurons:,} neurons; a state graph shows up to {_MOST_NEURONS}"
        )
    found = analysis.attractors(memory, ties=ties, order=order, seed=seed)
    numbers, flips = np.arange(len(found.ends)), restless(memory, ties)
    energy = memory.energy(numbered_states(memory, numbers))
    levels = np.round(energy / (np.abs(energy).max() or 1), 9)
    bands = np.round(_BANDS * levels / (np.ptp(levels) or 1))
    places = np.stack([_across(bands, found.ends), energy], axis=1)
    sources, neurons = np.nonzero(flips[:, None] >> np.arange(memory.neurons) & 1)
    targets = sources ^ (1 << neurons)

    axes, spelled = new_axes(axes, (8, 4.5)), len(numbers) <= _MOST_SPELLED
    colors = colormaps["tab10"](found.ends % 10)
    strokes = np.where((levels[targets] > levels[sources])[:, None], [1, 0, 0, 1], colors[sources])
    segments = list(np.stack([places[sources], places[targets]], axis=1))
    opacity = min(0.5, 5 / len(numbers) ** 0.5)
    axes.add_collection(LineCollection(segments, colors=strokes, alpha=opacity, linewidths=0.8))
    sizes = np.where(flips == 0, 110, 30 if spelled else 12)
    axes.scatter(places[:, 0], energy, sizes, colors, edgecolors="white", linewidths=0.5, zorder=3)
    for state in (numbers if spelled else np.flatnonzero(flips == 0)[:_MOST_SPELLED]).tolist():
        axes.annotate(
            *(f"{state:0{memory.neurons}b}"[::-1], places[state], (0, -15)),
            textcoords="offset points",
            ha="center",
            fontsize=8,
            path_effects=OUTLINED,
        )
    axes.set(xticks=[], ylabel="energy")
    axes.margins(0.04, 0.1)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    return axes


def _across(levels: Array, basins: Array) -> Array:
    """Give each basin a strip as wide as its fullest level, and spread each level over it."""
    across, left = np.empty(len(levels)), 0
    for basin in range(basins.max() + 1):
        members = np.flatnonzero(basins == basin)
        _, level, counts = np.unique(levels[members], return_inverse=True, return_counts=True)
        width = max(counts.max(), len(members) ** 0.5)
        for row, count in enumerate(counts):
            across[members[level == row]] = left + width * (np.arange(count) + 0.5) / count
        left += 1.15 * width
    return across
