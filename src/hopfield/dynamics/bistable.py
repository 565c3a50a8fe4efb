"""A network of neurons that each have two stable states of their own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, number
from hopfield.dynamics.flow import Flow


class Bistable(Flow):
    """τ dx/dt = x − x³ + γ(Wx + I), whose energy is Σ(x² − 1)²/4 − γ(½ x'Wx + I·x).

    The signs of the states play the part of two-valued neurons. The model is a reconstruction, and
    may differ from published ones. See `Flow` for the other arguments.

    Args:
        coupling: γ. A neuron leaves its well only if γ times its field passes about 0.385, so weak
            coupling freezes errors in. `from_memory` takes 1.5 over the typical field by default.
    """

    @staticmethod
    def _for_memories(field: float) -> dict[str, Any]:
        return {"coupling": 1.5 / field}

    def __init__(
        self,
        weights: Any,
        currents: ArrayLike = 0.0,
        *,
        coupling: float = 1.0,
        time_constants: ArrayLike = 1.0,
        method: str | None = None,
    ) -> None:
        super().__init__(weights, currents, time_constants=time_constants, method=method)
        self.coupling = number("coupling", coupling, 0)

    def _drive(self, rows: Array) -> Array:
        return np.asarray(rows * (1 - rows * rows) + self.coupling * self._fields(rows))

    def _energy(self, rows: Array) -> Array:
        wells = np.square(rows * rows - 1).sum(axis=1) / 4
        return np.asarray(wells + self.coupling * self._interaction(rows))
