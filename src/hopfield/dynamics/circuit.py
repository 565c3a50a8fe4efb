"""What the networks of this package share: weights, currents, and the link to a memory."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.memories import Hopfield, Recall, inputs
from hopfield.memories.base import MIN_CONFIDENCE
from hopfield.memories.guided import recall_by
from hopfield.memories.weights import checked

AT_REST = 1e-4
"""A state rests when what drives it is below this share of its size, or of its scale."""

_FAR = 50.0  # Any usual activation has saturated by this input.


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The way that one state, or each of a batch, takes."""

    times: Array
    """Shape (frames,)."""
    states: Array
    """Shape ([batch,] frames, *shape)."""
    outputs: Array
    """What the neurons send to each other, in the same shape."""
    energy: Array
    """Shape ([batch,] frames)."""


@dataclass(frozen=True, eq=False)
class Rest:
    """Where one state, or each of a batch, ends."""

    states: Array
    """Shape ([batch,] *shape)."""
    outputs: Array
    """What the neurons send to each other, in the same shape."""
    at_rest: Any
    """False if the state was still moving when time ran out."""


class Circuit(ABC):
    """Real-valued neurons that feel the fields Wv + I, where v is their outputs.

    Args:
        weights: W: N×N, dense or SciPy sparse, or `Couplings`. Energies fall if it is symmetric.
        currents: I, one for all neurons or one for each. It is minus a threshold.
    """

    _bend = 1.0
    """The size of state at which a neuron stops being linear."""

    def __init__(self, weights: Any, currents: ArrayLike = 0.0) -> None:
        if isinstance(weights, Hopfield):
            raise ValueError(
                f"expected weights; for a memory, use {type(self).__name__}.from_memory"
            )
        couplings = checked(weights)
        if couplings.right is not None:
            couplings = replace(couplings, right=couplings.right.astype(np.float64, copy=False))
        self.couplings, self.neurons = couplings, couplings.neurons
        self.currents = inputs.vector("currents", currents, self.neurons)
        self.shape: tuple[int, ...] = (self.neurons,)
        raw = couplings.raw_diagonal()
        self._self_weights = (raw if couplings.diagonal is None else couplings.diagonal) - raw
        if couplings.thresholds is not None:
            self.currents -= couplings.thresholds
        self._memory: Hopfield | None = None

    @classmethod
    def from_memory(cls, memory: Hopfield, **settings: Any) -> Self:
        """A network with the weights, thresholds and shape that a pairwise memory has now.

        Unless `settings` say otherwise, it is tuned to the typical field: the median size of the
        fields at the stored patterns, or 1 if there are none.
        """
        if not isinstance(memory, Hopfield):
            raise ValueError(
                f"memory is a {type(memory).__name__}; expected a Hopfield, which has weights"
            )
        couplings = replace(memory.couplings, thresholds=memory.thresholds)
        network = cls(couplings, **(cls._for_memories(_typical_field(memory)) | settings))
        network._memory, network.shape = copy.copy(memory), memory.shape or ()
        return network

    @property
    def weights(self) -> Any:
        """A copy of the N×N matrix; sparse if it was given so."""
        return self.couplings.weights()

    def energy(self, states: ArrayLike) -> Any:
        """The energy of one state, or of each in a batch."""
        rows, single = self._read(states)
        energy = self._energy(rows)
        return float(energy[0]) if single else energy

    def outputs(self, states: ArrayLike) -> Any:
        """What the neurons of one state, or of each in a batch, send to each other."""
        rows, single = self._read(states)
        return self._shaped(self._outputs(rows), single)

    def recall(
        self,
        cues: ArrayLike,
        *,
        known: ArrayLike | None = None,
        min_confidence: float = MIN_CONFIDENCE,
    ) -> Recall:
        """Recall as the memory does, but by this network's dynamics. It needs `from_memory`.

        Cues, in the memory's coding, start at ±1, or at 0 where unknown. The answers are the signs
        of the final outputs, and `energy` is the memory's.
        """
        if self._memory is None:
            raise ValueError("only a network made by from_memory has patterns to recall")
        if not (self._outputs(np.array([-_FAR, _FAR]) * self._bend) * [-1, 1] > 0).all():
            raise ValueError(
                "a memory's neurons are −1 or 1, so recall needs an activation of both signs; "
                "rescale one that runs from 0 to 1, as in lambda x: 2 * g(x) - 1"
            )

        def evolve(starts: Array) -> tuple[Array, Array]:
            finals, at_rest = self._settle(starts)
            return self._outputs(finals), at_rest

        return recall_by(self._memory, evolve, cues, known, min_confidence)

    @staticmethod
    def _for_memories(field: float) -> dict[str, Any]:
        """Settings under which patterns that are held by such a field stay attractors."""
        return {}

    @abstractmethod
    def _energy(self, rows: Array) -> Array: ...

    @abstractmethod
    def _settle(self, rows: Array) -> tuple[Array, Array]:
        """The final states, and whether each is at rest."""

    def _outputs(self, rows: Array) -> Array:
        return rows.copy()

    def _fields(self, outputs: Array) -> Array:
        fields = self.couplings.apply_raw(outputs)
        fields += self._self_weights * outputs
        fields += self.currents
        return fields

    def _interaction(self, outputs: Array) -> Array:
        """−½ v'Wv − I·v."""
        return np.asarray(-0.5 * (outputs * (self._fields(outputs) + self.currents)).sum(axis=1))

    def _narrowed(self, scales: Array, rows: Array) -> Array:
        """Scales that follow the states down, lest a far start make any motion look like rest."""
        return np.asarray(np.minimum(scales, np.maximum(sizes(rows), self._bend)))

    def _read(self, states: ArrayLike) -> tuple[Array, bool]:
        rows, _, single = inputs.cues(states, None, self.shape)
        if rows.dtype == bool:
            rows = np.where(rows, 1.0, -1.0)
        if not np.isfinite(rows).all():
            raise ValueError("a state has NaN or an infinite value; start unknown neurons at 0")
        return rows.astype(np.float64, order="C"), single

    def _shaped(self, rows: Array, single: bool) -> Array:
        return (rows[0] if single else rows).reshape(*rows.shape[int(single) : -1], *self.shape)

    def _trajectory(self, times: Array, path: Array, single: bool) -> Trajectory:
        """Describe a `path` of shape (batch, frames, N)."""
        energy = self._energy(path.reshape(-1, self.neurons)).reshape(path.shape[:2])
        states, outputs = self._shaped(path, single), self._shaped(self._outputs(path), single)
        return Trajectory(times, states, outputs, energy[0] if single else energy)

    def _rest(self, rows: Array, at_rest: Array, single: bool) -> Rest:
        states, outputs = self._shaped(rows, single), self._shaped(self._outputs(rows), single)
        return Rest(states, outputs, bool(at_rest[0]) if single else at_rest)


def _typical_field(memory: Hopfield) -> float:
    if not len(memory):
        return 1.0
    some = memory.take(np.arange(0, len(memory), len(memory) // 16 + 1))
    return float(np.median(np.abs(memory.fields(some)))) or 1.0


def sizes(rows: Array) -> Array:
    """The largest magnitude in each row."""
    return np.asarray(np.abs(rows).max(axis=1))
