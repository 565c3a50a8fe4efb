"""Hopfield's network of graded neurons (1984)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.dynamics.activations import ActivationLike, to_activation
from hopfield.dynamics.flow import Flow


class Graded(Flow):
    """τ dx/dt = Wv − x + I, with the outputs v = g(gain·x). States are the inputs x.

    The energy is −½ v'Wv − I·v + Σ ∫₀ᵛ g⁻¹/gain. See `Flow` for the other arguments.

    Args:
        activation: g: `"tanh"`, `"arctan"`, `"clip"`, an `Activation`, or any function of an array
            that never falls.
        gain: At a high gain the attractors are those of two-valued neurons, and at a low one only
            the origin is left. `from_memory` takes 10 over the typical field by default.
    """

    @staticmethod
    def _for_memories(field: float) -> dict[str, Any]:
        return {"gain": 10 / field}

    def __init__(
        self,
        weights: Any,
        currents: ArrayLike = 0.0,
        *,
        activation: ActivationLike = "tanh",
        gain: float = 1.0,
        time_constants: ArrayLike = 1.0,
        method: str | None = None,
    ) -> None:
        super().__init__(weights, currents, time_constants=time_constants, method=method)
        self.activation = to_activation(activation, gain)
        self._bend = 1 / self.activation.gain

    def _outputs(self, rows: Array) -> Array:
        return self.activation(rows)

    def _drive(self, rows: Array) -> Array:
        return np.asarray(self._fields(self.activation(rows)) - rows)

    def _energy(self, rows: Array) -> Array:
        # Integrating by parts spares the inverse, which is lost once a neuron saturates.
        outputs = self.activation(rows)
        leak = (rows * outputs - self.activation.integral(rows)).sum(axis=1)
        return np.asarray(self._interaction(outputs) + leak)
