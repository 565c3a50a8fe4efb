"""Graded neurons in discrete time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, check_allocation, whole_number
from hopfield.dynamics.activations import ActivationLike, to_activation
from hopfield.dynamics.circuit import AT_REST, Circuit, Rest, Trajectory, sizes
from hopfield.memories.base import MAX_STEPS

_CYCLING = 1e-12  # A state this near to the one before last is in a cycle of two.


class Iterated(Circuit):
    """x ← f(gain·(Wx + I)), for all neurons at once. The arguments are as for `Graded`.

    The energy is that of a state x together with its successor y:
    ½[−y'Wx − I·(x + y) + Σ ∫₀ˣ f⁻¹/gain + Σ ∫₀ʸ f⁻¹/gain]. It never rises for any symmetric W, even
    on the way into a cycle of two, and at a fixed point it is the graded network's.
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
    ) -> None:
        super().__init__(weights, currents)
        self.activation = to_activation(activation, gain)

    def run(self, states: ArrayLike, steps: int) -> Trajectory:
        """Follow one state, or each in a batch, and keep the start and every step."""
        rows, single = self._read(states)
        check_allocation("the trajectory", 8 * rows.size * (whole_number("steps", steps, 0) + 1))
        path = [rows]
        for _ in range(steps):
            path.append(self._step(path[-1]))
        return self._trajectory(np.arange(steps + 1), np.stack(path, axis=1), single)

    def settle(self, states: ArrayLike, max_steps: int = MAX_STEPS) -> Rest:
        """Follow states until they rest or swing between two, or for `max_steps`."""
        rows, single = self._read(states)
        return self._rest(*self._settle(rows, whole_number("max_steps", max_steps)), single)

    def _step(self, rows: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            after = self.activation(self._fields(rows))
        if not np.isfinite(after).all():
            raise ValueError("the states grew without bound; expected an activation that saturates")
        return after

    def _settle(self, rows: Array, max_steps: int = MAX_STEPS) -> tuple[Array, Array]:
        scales, moving, at_rest = sizes(rows), np.arange(len(rows)), np.zeros(len(rows), bool)
        earlier = rows.copy()
        for _ in range(max_steps):
            before = rows[moving]
            rows[moving] = now = self._step(before)
            size = np.maximum(sizes(now), self._narrowed(scales[moving], now))
            at_rest[moving] = still = sizes(now - before) <= AT_REST * size
            going = ~still & (sizes(now - earlier) > _CYCLING * size)
            moving, earlier = moving[going], before[going]
            if not moving.size:
                break
        return rows, at_rest

    def _energy(self, rows: Array) -> Array:
        # The terms in y add up to minus the integral of f up to the fields.
        sources, integral = self.activation.inverse(rows), self.activation.integral
        terms = rows * (sources - self.currents) - integral(sources) - integral(self._fields(rows))
        return np.asarray(terms.sum(axis=1) / 2)
