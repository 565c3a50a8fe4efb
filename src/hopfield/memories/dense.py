"""The dense associative memory (Krotov and Hopfield 2016; Demircigil et al. 2017)."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from hopfield.arguments import Array, whole_number
from hopfield.errors import OwnObjectError
from hopfield.kernels import bits
from hopfield.kernels.dense import TIE
from hopfield.memories import bit_search, interactions
from hopfield.memories.binary import BinaryMemory
from hopfield.memories.coding import Cues
from hopfield.memories.dense_dynamics import DenseDynamics, ExponentialDynamics, pulls
from hopfield.memories.discrete import Schedule
from hopfield.memories.heat import Heat


class DenseMemory(BinaryMemory):
    """Two-valued neurons with E = −Σ F(ξ·s), summed over the stored patterns ξ.

    The faster F grows, the more patterns the memory holds. So that it cannot overflow, `energy` is
    −log Σ exp(ξ·s) for the exponential memory and −Σ (ξ·s/N)^degree for a polynomial one. A field
    is half the energy that a neuron saves by being on rather than off.

    Args:
        degree: F(x) = x^degree, where 2 is Hebb's rule. None gives F = exp.
        interaction: Your own F, which takes and returns an array, in place of `degree`.
        values: Off and on, as `(low, high)`. By default, what the stored patterns show.
        shape: The shape of one pattern. By default, that of the first ones stored.
    """

    kind: ClassVar[str] = "dense"

    def __init__(
        self,
        degree: int | None = None,
        *,
        interaction: Callable[[Array], Array] | None = None,
        values: tuple[float, float] | None = None,
        shape: int | Sequence[int] | None = None,
    ) -> None:
        super().__init__(values, shape)
        if callable(degree) and interaction is None:
            degree, interaction = None, degree
        if interaction is not None and (degree is not None or not callable(interaction)):
            raise ValueError("interaction must be a function, and takes the place of degree")
        self._degree = None if degree is None else whole_number("degree", degree)
        self._function = interaction
        self._tables: interactions.Interaction | None = None

    @property
    def degree(self) -> int | None:
        """The degree of a polynomial F."""
        return self._degree

    @property
    def _interaction(self) -> interactions.Interaction:
        if self._tables is None:
            if self._function is not None:
                self._tables = interactions.from_function(self.neurons, self._function)
            elif self._degree is None:
                self._tables = interactions.exponential(self.neurons)
            else:
                self._tables = interactions.polynomial(self.neurons, self._degree)
        return self._tables

    def _dynamics(self, cues: Cues, turns: Schedule) -> DenseDynamics:
        kind = ExponentialDynamics if self._interaction.exponential else DenseDynamics
        return kind(cues, turns, self._stored, self.neurons, self._interaction)

    def _sample(self, states: Array, heat: Heat) -> Array:
        from hopfield.memories.sampling import sample_dense

        return sample_dense(self._stored.whole(), self._interaction, self.neurons, states, heat)

    def _energy(self, states: Array) -> Array:
        values = self._interaction.values
        sums = self._stored.search(bit_search.tally, states, self.neurons, None, *values, 0, False)
        if self._interaction.exponential:
            return np.asarray(-sums.top - np.log(sums.totals[:, 0]))
        return np.asarray(-np.exp(sums.top) * sums.totals[:, 0])

    def _fields(self, states: Array) -> Array:
        sums, fields = pulls(self._stored, self._interaction, states, self.neurons)
        if not self._interaction.exponential:
            return np.asarray(fields * np.exp(sums.top)[:, None] / 2)
        # With Z the sum of exp(ξ·s), the pulls are Z(on) − Z(off), and the field is ½ log of
        # their ratio. Z of the state as it is follows from the pulls' totals.
        own = sums.totals[:, :1] / math.sinh(2)
        spins = bits.signs(states, self.neurons)
        return np.asarray(-spins * np.log1p(-spins * fields / own) / 2)

    def _holds(self, indices: Array) -> Array:
        held = super()._holds(indices)
        if self._degree is not None and self._degree % 2:
            # A pattern that its negative cancels rests only as every state does, with no field.
            sums, fields = pulls(
                self._stored, self._interaction, self._stored.take(indices), self.neurons
            )
            held &= (np.abs(fields) > TIE * sums.totals[:, 2:]).any(axis=1)
        return held

    def _advice(self) -> str:
        if self._interaction.exponential:
            return "they are crowded by close neighbors, and ModernHopfield() would hold them"
        return "a higher, even degree or DenseMemory() would hold them"

    def _settings(self) -> dict[str, Any]:
        if self._function is None:
            return {"degree": self._degree}
        return {"interaction": getattr(self._function, "__name__", type(self._function).__name__)}

    def _own_objects(self) -> dict[str, Any]:
        return {"interaction": self._function}

    @classmethod
    def _from_settings(cls, settings: dict[str, Any], own: dict[str, Any]) -> Self:
        OwnObjectError.check("interaction", settings.get("interaction"), own.get("interaction"))
        return cls(settings.get("degree"), **own)
