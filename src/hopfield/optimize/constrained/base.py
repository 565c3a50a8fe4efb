"""What all constrained problems have in common."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, positive
from hopfield.optimize.constrained.energy import Energy
from hopfield.optimize.matrices import real_array
from hopfield.optimize.problem import Problem
from hopfield.optimize.quadratic import Qubo


def whole_array(name: str, values: Any, low: float = -(2**53), high: float = 2**53) -> Array:
    """`values` as int64, if all are whole numbers from `low` to `high`."""
    array = real_array(name, values)
    wrong = array[(array != np.floor(array)) | (array < low) | (array > high)]
    if wrong.size:
        raise ValueError(
            f"{name} holds {wrong[0]:.15g}; expected whole numbers from {low:,} to {high:,}"
        )
    return array.astype(np.int64)


def answer_array(answer: ArrayLike, *shape: int) -> Array:
    """`answer` as whole numbers of the given shape."""
    array = whole_array("answer", answer)
    if array.shape != shape:
        raise ValueError(f"answer has shape {array.shape}; expected {shape}")
    return array


def cooling(hot: float, cold: float, progress: Array) -> Array:
    """Temperatures that fall geometrically as `progress` goes from 0 to 1."""
    return np.asarray(hot ** (1 - progress) * cold**progress)


class Constrained(Problem):
    """A problem whose answers must keep constraints. One that does not has an infinite value."""

    def value(self, answer: ArrayLike) -> float:
        """The objective at `answer`, or infinity if it is not feasible."""
        return (
            float(self._value(np.asarray(answer, np.int64))) if self.feasible(answer) else math.inf
        )

    @abstractmethod
    def _value(self, answer: Array) -> float:
        """The objective at a feasible answer."""

    @abstractmethod
    def feasible(self, answer: ArrayLike) -> bool:
        """Whether `answer` meets every constraint."""

    @abstractmethod
    def energy(self) -> Energy:
        """The energy whose ground states are the optimal answers."""

    def network(self, to_beat: float) -> Energy:
        """The energy that graded neurons descend. It may leave out what cannot beat a value."""
        return self.energy()

    def to_qubo(self, penalty: float | None = None) -> Qubo:
        """The energy as a `Qubo`, whose value at a valid state is the problem's own.

        The default `penalty`, the price of a broken constraint, guarantees that every ground state
        is valid and optimal. A lower one gives up that promise for a smoother landscape.
        """
        energy = self.energy()
        return energy.to_qubo(energy.penalty if penalty is None else positive("penalty", penalty))

    def decode(self, bits: ArrayLike) -> Array:
        """The answer that a 0/1 state of `to_qubo()` spells. Check it with `feasible`."""
        energy, state = self.energy(), whole_array("bits", bits, 0, 1)
        if state.shape != (energy.size,):
            raise ValueError(f"bits has shape {state.shape}; expected ({energy.size},)")
        return energy.decode(state)
