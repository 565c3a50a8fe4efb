"""Reminders: reading them, choosing them, and checking that they were once stored."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, check_allocation
from hopfield.damage.remains import Remains
from hopfield.memories import inputs
from hopfield.memories.coding import as_numbers
from hopfield.memories.pairwise import Hopfield
from hopfield.memories.two_valued import TwoValued

_DEPENDENT = 1e-9  # Of a column's length, the share outside the others' span that is rounding.


class StrangerError(ValueError):
    """A reminder is not one of the patterns that the memory held."""

    def __init__(self, index: int, certain: bool, name: str | None = None) -> None:
        super().__init__(index, certain, name)
        self.index, self.certain, self.name = index, certain, name or f"reminder {index}"

    def __str__(self) -> str:
        finding = (
            f"{self.name} was never stored: it does not fit the surviving weights"
            if self.certain
            else "a reminder was never stored: together they do not fit the surviving weights, "
            f"and the likeliest is {self.name}"
        )
        return f"{finding}; give exact copies of stored patterns, and store new ones after repair"


def choose_reminders(patterns: ArrayLike, neurons: ArrayLike) -> Array:
    """The indices of as few of `patterns` as restore a memory of them all once `neurons` die.

    Args:
        patterns: The stored patterns, shape (count, ...).
        neurons: Flat indices, or booleans in the shape of a pattern.
    """
    matrix, shape = inputs.patterns(patterns, None, pinned=False)
    dead = inputs.neuron_indices(neurons, shape)
    if not len(matrix):
        return np.zeros(0, np.int64)
    values = TwoValued().admit(matrix)[0].values
    return independent(_signs(matrix[:, dead], values).T)


def independent(columns: Array, known: Array | None = None) -> Array:
    """The indices of well-conditioned ±1 `columns` that span what all of them add to `known`."""
    from scipy.linalg import qr

    if not columns.size:
        return np.zeros(0, np.int64)
    if known is not None:
        basis = np.linalg.qr(known)[0]
        columns = columns - basis @ (basis.T @ columns)
    triangle, order = qr(columns, mode="r", pivoting=True, check_finite=False)
    return np.sort(order[: rank(triangle.diagonal(), len(columns))]).astype(np.int64)


def rank(sizes: Array, length: int) -> int:
    """The rank of ±1 columns of this `length`, from their singular values or their pivots."""
    return int((np.abs(sizes) > _DEPENDENT * math.sqrt(length)).sum())


def read(reminders: ArrayLike, memory: Hopfield) -> tuple[Array, dict[str, Any]]:
    """Return reminders as rows of ±1, and their shape and coding as `from_weights` takes them."""
    array = as_numbers("reminders", reminders)
    if array.shape in (memory.shape, (memory.neurons,)):
        array = array[None]
    if array.shape[:1] == (0,):
        return np.zeros((0, memory.neurons)), {}
    if array.ndim < 2 or array[0].size != memory.neurons:
        raise ValueError(
            f"the reminders have shape {array.shape}; expected a batch of patterns of shape "
            f"{memory.shape}"
        )
    matrix = array.reshape(len(array), -1)
    coding = TwoValued().admit(matrix)[0]
    if coding.low is None or coding.high is None:
        coding = TwoValued.of(memory.values).admit(matrix)[0]
    form = {"values": coding.values, "shape": array.shape[1:], "dtype": coding.dtype}
    return _signs(matrix, coding.values), form


def check(remains: Remains, reminders: Array) -> int:
    """Refuse strangers, and return how many dimensions are now known to have been lost.

    A stored pattern is Qc for some c, as long as itself. Its surviving part Fc gives c away, but
    for the dimensions that were lost. So the reminders' products with each other must exceed those
    of their c's by a positive semidefinite matrix, whose rank is at most the number lost.
    """
    count, neurons = reminders.shape
    values, vectors = remains.values[remains.visible], remains.vectors[:, remains.visible]
    coordinates = reminders @ remains.factor @ vectors / values
    squares = coordinates**2
    outside = neurons - len(remains.killed) - squares @ values
    surplus = neurons - squares.sum(axis=1)
    whole = remains.rank is not None and not remains.lost
    misfit = np.maximum(outside, np.abs(surplus) if whole else -surplus)
    for index in np.flatnonzero(misfit > remains.slack * (squares @ (1 / values) + neurons))[:1]:
        raise StrangerError(int(index), certain=True)

    # Whatever is a combination of reminders that fit together fits too.
    many = count > len(values) + len(remains.killed)
    chosen = independent(reminders.T) if many else np.arange(count)
    check_allocation(f"the products of {len(chosen):,} reminders", 8 * len(chosen) ** 2)
    if many:
        reminders, coordinates = reminders[chosen], coordinates[chosen]
    sensitivity = coordinates / np.sqrt(values)
    allowance = remains.slack * (sensitivity @ sensitivity.T + neurons * np.eye(len(chosen)))
    excess = reminders @ reminders.T - coordinates @ coordinates.T
    lowest, directions = np.linalg.eigh(excess + allowance)
    lost = int((np.linalg.eigvalsh(excess - allowance) > 0).sum())
    if lowest.min(initial=0) < 0 or (remains.rank is not None and lost > remains.lost):
        raise StrangerError(int(chosen[np.abs(directions[:, 0]).argmax()]), certain=False)
    return max(lost, remains.lost)


def _signs(matrix: Array, values: tuple[float, float]) -> Array:
    signs = (matrix > sum(values) / 2) * 2.0
    signs -= 1
    return np.asarray(signs)
