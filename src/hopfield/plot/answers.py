"""Figures of feasible answers to constrained problems: tours, schedules, colorings and more."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.plot.figures import new_axes
from hopfield.plot.pictures import caption

if TYPE_CHECKING:
    from hopfield.optimize import ChannelAllocation, Coloring, Constrained, JobShop, Qap, Tsp

_MOST_NAMES, _MOST_EDGES, _LANDMARKS = 60, 5000, 200


def tour(problem: "Tsp", answer: ArrayLike, axes: Axes | None = None) -> Axes:
    """Draw a tour. Cities that have no coordinates are laid out to fit their distances."""
    order, axes = _begin(problem, answer, axes, "Tour of length {:,.7g}")
    points = _layout(problem.distances) if problem.points is None else problem.points
    size = min(5.0, 50 / len(order) ** 0.5)
    axes.plot(*points[[*order, order[0]]].T, "o-", markersize=size, linewidth=max(size / 4, 0.4))
    # The first leg is an arrow, since a tour on one-way roads has a direction.
    arrow = {"arrowstyle": "-|>", "color": "C3", "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(points[order[1]]), tuple(points[order[0]]), arrowprops=arrow)
    _name(axes, problem, points)
    return axes


def schedule(problem: "JobShop", answer: ArrayLike, axes: Axes | None = None) -> Axes:
    """Draw a Gantt chart: a row for each machine and a color for each job."""
    starts, axes = _begin(problem, answer, axes, "Schedule of makespan {:,.0f}")
    jobs = np.indices(starts.shape)[0].ravel()
    left, rows, widths = starts.ravel(), problem.machines.ravel(), problem.durations.ravel()
    across = left[:, None] + widths[:, None] * [0, 1, 1, 0]
    bars = np.stack([across, rows[:, None] + [-0.4, -0.4, 0.4, 0.4]], axis=2)
    axes.add_collection(PolyCollection(list(bars), facecolors=_colors(jobs), edgecolors="white"))
    makespan = max((left + widths).max(), 1)
    for one in np.flatnonzero((widths > makespan / 50) & (rows.max() < 30)):
        middle = left[one] + widths[one] / 2
        axes.text(middle, rows[one], str(jobs[one]), ha="center", va="center", size=7)
    axes.set(xlim=(0, makespan), ylim=(rows.max() + 0.6, -0.6), xlabel="time", ylabel="machine")
    _whole_ticks(axes)
    return axes


def coloring(problem: "Coloring", answer: ArrayLike, axes: Axes | None = None) -> Axes:
    """Draw a graph's nodes on a circle, color by color, so that every edge joins two arcs."""
    colors, axes = _begin(problem, answer, axes, "Coloring with {:,.0f} colors")
    slots = np.argsort(np.argsort(colors, kind="stable")) + colors  # A gap after each color.
    angles = 2 * np.pi * slots / (slots.max() + 2)
    points = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    edges = np.transpose(problem.separations.nonzero())
    edges = edges[edges[:, 0] < edges[:, 1]]
    edges = edges[:: 1 + len(edges) // _MOST_EDGES]
    opacity = min(0.8, 10 / (len(edges) + 1) ** 0.5)
    axes.add_collection(LineCollection(list(points[edges]), colors="0.3", lw=0.4, alpha=opacity))
    size = np.clip(3000 / len(colors), 8, 120)
    axes.scatter(points[:, 0], points[:, 1], size, _colors(colors), zorder=3)
    _name(axes, problem, points)
    return axes


def channels(problem: "ChannelAllocation", answer: ArrayLike, axes: Axes | None = None) -> Axes:
    """Mark the channels that each cell was given."""
    given, axes = _begin(problem, answer, axes, "Allocation of {:,.0f} channels")
    axes.scatter(given, problem.callers, c=_colors(problem.callers), marker="|", linewidths=2)
    axes.set(xlabel="channel", ylabel="cell")
    _whole_ticks(axes)
    return axes


def assignment(problem: "Qap", answer: ArrayLike, axes: Axes | None = None) -> Axes:
    """Mark the place of each item: the neurons that are on."""
    places, axes = _begin(problem, answer, axes, "Assignment of cost {:,.10g}")
    axes.scatter(places, np.arange(len(places)), min(60, 1500 / len(places)), marker="s")
    axes.set(xlabel="place", ylabel="item", aspect="equal")
    _whole_ticks(axes)
    return axes


def _begin(
    problem: "Constrained", answer: ArrayLike, axes: Axes | None, title: str
) -> tuple[Array, Axes]:
    if not problem.feasible(answer):
        raise ValueError("answer breaks a constraint; expected a feasible one to draw")
    axes = new_axes(axes)
    axes.set_title(title.format(problem.value(answer)))
    return np.asarray(answer, np.int64), axes


def _colors(numbers: Array) -> Array:
    count = numbers.max() + 1
    if count <= 20:
        return np.asarray(colormaps["tab10" if count <= 10 else "tab20"](numbers))
    return np.asarray(colormaps["hsv"](numbers * 0.618034 % 1))  # Keeps neighbors apart in hue.


def _whole_ticks(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))


def _name(axes: Axes, problem: "Constrained", points: Array) -> None:
    """Finish a map: equal scales, no frame, and the nodes' names if there is room."""
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()
    if problem.labels is not None and len(points) <= _MOST_NAMES:
        for label, point in zip(problem.labels, points, strict=True):
            axes.annotate(caption(label), tuple(point), (4, 4), textcoords="offset points", size=7)


def _layout(distances: Array) -> Array:
    """Classical multidimensional scaling, from the distances to some of the cities."""
    some = slice(None, None, 1 + len(distances) // _LANDMARKS)
    spans = np.minimum(distances[:, some], distances[some].T)
    squares = np.minimum(spans, spans[np.isfinite(spans)].max()) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    directions, strengths, _ = np.linalg.svd(squares, full_matrices=False)
    return np.asarray(directions[:, :2] * np.sqrt(strengths[:2] / 2))
