"""Figures of a search: how its best value fell, and the two-valued answer that it found."""

import math
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from hopfield.arguments import Array
from hopfield.plot.figures import new_axes

if TYPE_CHECKING:
    from hopfield.optimize import Problem, Solution


def convergence(problem: "Problem", solution: "Solution", axes: Axes | None = None) -> Axes:
    """Draw the best feasible value against time, on a logarithmic axis."""
    axes = new_axes(axes)
    axes.set(xlabel="seconds", ylabel=f"best {problem.objective}")
    if not len(solution.history):
        axes.set_title("No feasible answer was found")
        return axes
    seconds, values = solution.history.T
    (line,) = axes.step(
        [*seconds, solution.seconds], [*values, values[-1]], where="post", label=solution.method
    )
    axes.plot(seconds, values, "o", markersize=3, color=line.get_color())
    axes.set_xscale("log")
    # Under a decade, the minor ticks would be labeled too, and run into each other.
    axes.set_xlim(left=min(axes.get_xlim()[0], solution.seconds / 20))
    axes.xaxis.set_minor_formatter("")
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(alpha=0.3)
    axes.set_title(f"{problem.objective} {solution.value:,.10g} by {solution.method}")
    return axes


def spins(problem: "Problem", answer: Array, axes: Axes | None = None) -> Axes:
    """Draw a two-valued answer row by row, with the variables that are 1 in black."""
    axes, side = new_axes(axes), math.isqrt(max(len(answer) - 1, 0)) + 1
    cells = np.full(side * max(-(-len(answer) // side), 1), np.nan)
    cells[: len(answer)] = answer > 0
    axes.imshow(cells.reshape(-1, side), cmap=ListedColormap(["0.85", "black"]), vmin=0, vmax=1)
    axes.set_title(f"{np.count_nonzero(answer > 0):,} of {len(answer):,} variables are 1")
    axes.set_axis_off()
    return axes
