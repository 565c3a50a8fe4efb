"""Sweeps, each with its theory."""

import inspect
import textwrap
from dataclasses import is_dataclass

import numpy as np
from matplotlib.axes import Axes

from hopfield.analysis import Sweep, predict
from hopfield.arguments import Array
from hopfield.memories import Hopfield
from hopfield.plot.figures import new_axes

_AXES = {"load": "load (patterns per neuron)", "noise": "noise (share of entries flipped)"}
_LINES = ("--", ":", "-.")
_WIDEST = 50  # Characters in a line of a legend.


def capacity(
    sweep: Sweep, axes: Axes | None = None, *, label: str | None = None, theory: bool = True
) -> Axes:
    """Draw `analysis.capacity`'s table with its 95% band. Several may share one `axes`.

    Args:
        label: The curve's name in the legend. By default, the memory's settings.
        theory: Add what `analysis.predict` gives, in the curve's color.
    """
    return _curve(_checked(sweep, "load", "capacity"), "load", axes, label, theory)


def robustness(
    sweep: Sweep, axes: Axes | None = None, *, label: str | None = None, theory: bool = True
) -> Axes:
    """Draw `analysis.robustness`'s table. The arguments are those of `capacity`."""
    return _curve(_checked(sweep, "noise", "robustness"), "noise", axes, label, theory)


def phase_diagram(sweep: Sweep, axes: Axes | None = None, *, theory: bool = True) -> Axes:
    """Draw `analysis.phase_diagram`'s mean overlaps, under the lines between the phases."""
    sweep, axes = _checked(sweep, "temperature", "phase_diagram"), new_axes(axes, (6, 4.4))
    loads, column = np.unique(sweep["load"], return_inverse=True)
    temperatures, row = np.unique(sweep["temperature"], return_inverse=True)
    grid = np.full((len(temperatures), len(loads)), np.nan)
    grid[row, column] = sweep["overlap"]
    edges = _edges(loads), _edges(temperatures)
    mesh = axes.pcolormesh(*edges, grid, cmap="YlGnBu", vmin=0, vmax=1)
    axes.figure.colorbar(mesh, ax=axes, label="overlap with the pattern")
    lines = predict(sweep) if theory else []
    for line, color in zip(lines, ("tab:red", "black"), strict=False):
        axes.plot(line.x, np.asarray(line.y), color=color, linewidth=2, label=line.label)
    if lines:
        axes.legend(loc="center right", bbox_to_anchor=(1, 0.6), fontsize=9)
    axes.set(xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]])
    axes.set(xlabel=_AXES["load"], ylabel="temperature")
    axes.set_title(f"{_described(sweep)}, {sweep.settings['sweeps']:,} sweeps", fontsize=10)
    return axes


def _checked(sweep: Sweep, column: str, maker: str) -> Sweep:
    if not isinstance(sweep, Sweep) or list(sweep)[list(sweep).index("success") - 1] != column:
        raise ValueError(f"expected the table that analysis.{maker} returns")
    return sweep


def _curve(sweep: Sweep, column: str, axes: Axes | None, label: str | None, theory: bool) -> Axes:
    axes, order = new_axes(axes), np.argsort(sweep[column])
    x, success, low, high = (sweep[name][order] for name in (column, "success", "low", "high"))
    name = (label or _described(sweep)).replace("$", r"\$")
    name = " " * name.startswith("_") + name  # A legend would skip it.
    color = axes.plot(x, success, marker="o", markersize=4, label=name)[0].get_color()
    axes.fill_between(x, low, high, color=color, alpha=0.2, linewidth=0)
    for line, style in zip(predict(sweep) if theory else [], _LINES, strict=False):
        if line.y is not None:
            axes.plot(line.x, line.y, style, color=color, linewidth=1.2, label=line.label)
            continue
        text = f"{line.label}: {line.x:.3g}"
        if line.x <= 2 * x[-1]:
            axes.axvline(line.x, linestyle=style, color=color, linewidth=1.2, label=text)
        elif np.isfinite(line.x):  # A far limit would squeeze the curve into a corner.
            axes.plot([], [], " ", label=f"{text}, off the scale")
    overlap = sweep.settings["overlap"]
    goal = "recalled exactly" if overlap == 1 else f"ending at overlap ≥ {overlap:g}"
    axes.set(xlabel=_AXES[column], ylabel=f"share of cues {goal}", ylim=(-0.03, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(fontsize=9)
    return axes


def _described(sweep: Sweep) -> str:
    """The model, those of its settings that are not the defaults, and the sweep's own."""
    settings, memory = sweep.settings, sweep.memory
    model, own = type(memory), memory._settings()
    if isinstance(memory, Hopfield) and is_dataclass(memory.rule):
        model, own = type(memory.rule), vars(memory.rule)
    usual = {name: each.default for name, each in inspect.signature(model).parameters.items()}
    chosen = (f"{name}={value!r}" for name, value in own.items() if value != usual.get(name))
    fixed = (f"{name} {settings[name]:.3g}" for name in ("load", "noise") if settings.get(name))
    name = textwrap.fill(", ".join([model.__name__, *chosen]), _WIDEST)
    sizes = ", ".join([f"N = {settings['neurons']:,}", *fixed])
    return f"{name}, {sizes}" if len(name) + len(sizes) < _WIDEST else f"{name},\n{sizes}"


def _edges(centers: Array) -> Array:
    """The borders of cells around sorted values, which stop at 0."""
    halves = np.diff(centers) / 2 if len(centers) > 1 else np.array([centers[0] / 10 or 0.05])
    inner = centers[:-1] + halves[: len(centers) - 1]
    return np.array([max(centers[0] - halves[0], 0), *inner, centers[-1] + halves[-1]])
