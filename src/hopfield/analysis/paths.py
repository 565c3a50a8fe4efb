"""Ways through the space of states: a recall flip by flip, and a slice of the energy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.analysis.alphabets import Bits, Reals, stored_alphabet
from hopfield.arguments import Array, Seed, check_allocation, generator, whole_number
from hopfield.memories import inputs
from hopfield.memories.base import Memory
from hopfield.memories.result import Recall, trace_of_one

_MARGIN = 0.35  # Around the patterns of a real landscape, as a share of their extent.
_CORNERS = (0, 0), (0, -1), (-1, -1), (-1, 0)


@dataclass(frozen=True, eq=False)
class Landscape:
    """The energy over a grid of states."""

    x: Array
    y: Array
    energy: Array
    """Like `x` and `y`, of shape (rows, columns)."""
    axes: tuple[str, str]
    """What `x` and `y` measure."""
    marks: list[tuple[str, float, float]]
    """The name and place of each pattern, or negative, that lies on the grid's surface."""


def trajectory(result: Recall, most: int | None = None) -> Array:
    """The states of one cue's recall, a flip at a time: shape (flips + 1, *shape).

    Dynamics that change many entries at once give a state for each step instead.

    Args:
        result: What `recall(cue, trace=True)` returned.
        most: Return no more than so many states, evenly spaced, the first and last among them.
    """
    return sampled_trajectory(result, most)[1]


def sampled_trajectory(result: Recall, most: int | None) -> tuple[Array, Array]:
    """The number of flips, or steps, before each state of `trajectory`, and those states."""
    trace = trace_of_one(result)
    frames, order = trace.states, trace.order
    if order is None:
        moments = _spaced(len(frames), most)
        return moments, frames[moments]
    rows = frames.reshape(len(frames), -1)
    sweeps, turns = np.nonzero((rows[1:] != rows[:-1])[:, order])
    moments = _spaced(len(sweeps) + 1, most)
    check_allocation("the trajectory", len(moments) * rows[0].nbytes)
    states = np.repeat(rows[:1], len(moments), axis=0)
    for state, flip in zip(states[1:], moments[1:] - 1, strict=True):
        visited = order[: turns[flip] + 1]
        state[:] = rows[sweeps[flip]]
        state[visited] = rows[sweeps[flip] + 1, visited]
    return moments, states.reshape(len(moments), *frames.shape[1:])


def landscape(
    memory: Memory, through: ArrayLike | None = None, *, points: int = 61, seed: Seed = 0
) -> Landscape:
    """The energy on a surface through some stored patterns. Every point of it is a true state.

    For a two-valued memory the surface holds two patterns and their negatives, and its axes are
    the overlaps with the two. For a modern memory it is the plane through three patterns, or the
    whole space if that has two dimensions.

    Args:
        through: The indices of those patterns. By default, the first that will do.
        points: The most states along each side of the grid.
        seed: An integer or a NumPy `Generator`, for the order in which neurons are flipped.
    """
    alphabet, points = stored_alphabet(memory), whole_number("points", points, 2)
    if not isinstance(alphabet, Bits | Reals):
        raise ValueError(f"a landscape needs two-valued or real patterns; found {memory!r}")
    check_allocation("the landscape", 32 * points * max(points, memory.neurons))
    flat = isinstance(alphabet, Reals) and memory.neurons == 2
    needed = len(memory) if flat else 2 if isinstance(alphabet, Bits) else 3
    chosen = np.arange(min(needed, len(memory))) if through is None else through
    indices = inputs.pattern_indices(chosen, len(memory))
    if len(indices) != needed and not (flat and len(indices)):
        raise ValueError(f"this landscape passes through {needed} patterns; found {len(indices)}")
    names, patterns = pattern_names(memory, indices), memory.take(indices).reshape(len(indices), -1)
    if isinstance(alphabet, Bits):
        return _between_corners(memory, alphabet.on(patterns), names, points, generator(seed))
    return _on_plane(memory, patterns.astype(np.float64), names, points)


def pattern_names(memory: Memory, indices: Array) -> list[str]:
    """The label of each of some stored patterns, or else its index, as in `#3`."""
    pairs = zip(indices.tolist(), memory._labels_at(indices % len(memory)), strict=True)
    return [f"#{index % len(memory)}" if label is None else str(label) for index, label in pairs]


def _spaced(count: int, most: int | None) -> Array:
    kept = count if most is None else min(count, whole_number("most", most, 2))
    return np.linspace(0, count - 1, kept).round().astype(np.int64)


def _energy(memory: Memory, rows: Array) -> Any:
    return memory.energy(rows.reshape(len(rows), *memory.shape or ()))


def _between_corners(
    memory: Memory, pair: Array, names: list[str], points: int, random: np.random.Generator
) -> Landscape:
    """Flip ever more of the neurons where two patterns differ, and of those where they agree."""
    neurons, masks = memory.neurons, []
    for group in (pair[0] != pair[1], pair[0] == pair[1]):
        if not group.any():
            raise ValueError(f"{' and '.join(names)} are equal or opposite; choose two others")
        turns = np.full(neurons, neurons)
        turns[group] = random.permutation(np.count_nonzero(group))
        masks.append(turns < _spaced(int(np.count_nonzero(group)) + 1, points)[:, None])
    energy = np.array([_energy(memory, pair[0] ^ row ^ masks[0]) for row in masks[1]])
    apart, shared = np.meshgrid(*(mask.sum(axis=1) for mask in masks))
    x, y = 1 - 2 * (apart + shared) / neurons, 1 - 2 * (apart.max() - apart + shared) / neurons
    corners = zip([*names, *(f"−{name}" for name in names)], _CORNERS, strict=True)
    marks = [(name, float(x[place]), float(y[place])) for name, place in corners]
    return Landscape(x, y, energy, (f"overlap with {names[0]}", f"overlap with {names[1]}"), marks)


def _on_plane(memory: Memory, patterns: Array, names: list[str], points: int) -> Landscape:
    origin, basis, axes = np.zeros(2), np.eye(2), ("entry 0", "entry 1")
    if memory.neurons != 2:
        if np.linalg.matrix_rank(patterns[1:] - patterns[0]) < 2:
            raise ValueError(f"{', '.join(names)} lie on one line; choose three others")
        origin, (basis, sides) = patterns[0], np.linalg.qr((patterns[1:] - patterns[0]).T)
        basis, axes = basis * np.sign(sides.diagonal()), (f"toward {names[1]}", "across")
    places = (patterns - origin) @ basis
    margin = _MARGIN * (np.ptp(places, axis=0).max() or 1.0)
    x, y = np.meshgrid(*np.linspace(places.min(0) - margin, places.max(0) + margin, points).T)
    energy = np.array([_energy(memory, origin + row @ basis.T) for row in np.stack([x, y], axis=2)])
    marks = [(name, float(u), float(v)) for name, (u, v) in zip(names, places, strict=True)]
    return Landscape(x, y, energy, axes, marks)
