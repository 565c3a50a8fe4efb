"""Networks in continuous time, on SciPy's integrators."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from hopfield import progress
from hopfield.arguments import Array, check_allocation, one_of, positive, whole_number
from hopfield.dynamics.circuit import AT_REST, Circuit, Rest, Trajectory, sizes
from hopfield.memories import inputs

_EXPLICIT, _IMPLICIT = ("RK45", "RK23", "DOP853"), ("LSODA", "BDF", "Radau")
_TOLERANCE = 1e-6
_STIFF = 50  # The ratio of time constants from which an implicit method is the faster,
_SOLVABLE = 2000  # if its N×N Jacobian is no larger than this.
_GROUP_ENTRIES = 2**15  # So many neurons are integrated as one system, which stays in the cache.
_PATIENCE = 1000  # In the slowest time constants.
# Velocities that one integration may ask for: in any case, for each neuron, and for each of the
# fastest time constants that it has covered. It is stiff past the first pace, and past the second
# it is chattering, and would never end.
_BUDGET, _PER_NEURON, _STIFF_PACE, _SLOWEST_PACE = 3000, 300, 1000, 200_000
_GLANCES = np.array([0, 0.5**0.5, 1])  # Uneven, so that no period fits both gaps.


class _StalledError(ValueError):
    """The integrator's steps have become too short."""


class Flow(Circuit):
    """A network that obeys τ dx/dt = drive(x). See `Circuit` for the other arguments.

    Args:
        time_constants: τ, one for all neurons or one for each.
        method: An integrator of `scipy.integrate.solve_ivp`. By default `"RK45"`, or `"LSODA"`
            where the time constants lie far apart or the flow turns out to be stiff.
    """

    def __init__(
        self,
        weights: Any,
        currents: ArrayLike = 0.0,
        *,
        time_constants: ArrayLike = 1.0,
        method: str | None = None,
    ) -> None:
        super().__init__(weights, currents)
        self.time_constants = inputs.vector("time constants", time_constants, self.neurons)
        fastest = positive("a time constant", float(self.time_constants.min()))
        stiff = self.time_constants.max() > _STIFF * fastest and self.neurons <= _SOLVABLE
        default = "LSODA" if stiff else "RK45"
        self.method = one_of("method", method or default, _EXPLICIT + _IMPLICIT)
        self._may_switch = method is None and not stiff and self.neurons <= _SOLVABLE
        if self.method in _IMPLICIT:
            check_allocation(f"the Jacobian that {self.method} needs", 8 * self.neurons**2)

    def velocity(self, states: ArrayLike) -> Any:
        """dx/dt at one state, or at each in a batch."""
        rows, single = self._read(states)
        return self._shaped(self._drive(rows) / self.time_constants, single)

    def run(self, states: ArrayLike, duration: float, frames: int = 101) -> Trajectory:
        """Follow one state, or each in a batch, and keep `frames` evenly spaced moments."""
        rows, single = self._read(states)
        check_allocation("the trajectory", 8 * rows.size * whole_number("frames", frames, 2))
        times = np.linspace(0, positive("duration", duration), frames)
        return self._trajectory(times, self._integrate(rows, times, self._scales(rows)), single)

    def settle(self, states: ArrayLike, max_time: float | None = None) -> Rest:
        """Follow states until they rest, or for `max_time`: 1,000 time constants by default."""
        rows, single = self._read(states)
        limit = None if max_time is None else positive("max_time", max_time)
        return self._rest(*self._settle(rows, limit), single)

    @abstractmethod
    def _drive(self, rows: Array) -> Array:
        """τ dx/dt."""

    def _scales(self, rows: Array) -> Array:
        """The size against which each state's errors and motion are judged."""
        scales = sizes(rows)
        scales = np.where(scales > 0, scales, sizes(self._drive(rows)))
        return np.where(scales > 0, scales, 1.0)

    def _settle(self, rows: Array, max_time: float | None = None) -> tuple[Array, Array]:
        slowest, scales = float(self.time_constants.max()), self._scales(rows)
        left, span = max_time or _PATIENCE * slowest, 4 * slowest
        moving, at_rest = np.arange(len(rows)), np.zeros(len(rows), bool)
        with progress.task("Settling", len(rows)) as advance:
            while moving.size and left > 0:
                times = _GLANCES * min(span, left)
                path = self._integrate(rows[moving], times, scales[moving])
                rows[moving] = now = path[:, -1]
                scales[moving] = self._narrowed(scales[moving], now)
                # Strong weights magnify the solver's error in the drive, but not in the path.
                drift = sizes(np.ptp(path, axis=1)) * slowest / min(times[-1], slowest)
                motion = np.minimum(sizes(self._drive(now)), drift)
                still = motion <= AT_REST * np.maximum(sizes(now), scales[moving])
                at_rest[moving], moving = still, moving[~still]
                left, span = left - span, 1.5 * span
                advance(int(still.sum()))
        return rows, at_rest

    def _integrate(self, rows: Array, times: Array, scales: Array) -> Array:
        """The states at `times`, shape (batch, times, N)."""
        if not self._may_switch:
            return self._follow(rows, times, scales, self.method, _SLOWEST_PACE)
        try:
            return self._follow(rows, times, scales, self.method, _STIFF_PACE)
        except _StalledError:
            return self._follow(rows, times, scales, "LSODA", _SLOWEST_PACE)

    def _follow(self, rows: Array, times: Array, scales: Array, method: str, pace: int) -> Array:
        calls, per_time = 0, pace / float(self.time_constants.min())

        def velocity(time: float, flat: Array) -> Array:
            nonlocal calls
            if (calls := calls + 1) > _BUDGET + _PER_NEURON * flat.size + per_time * time:
                raise _StalledError(
                    f"the states change too fast to follow at time {time:.3g}; expected an "
                    "activation without jumps, a lower gain or weaker weights"
                )
            return np.ravel(self._drive(flat.reshape(-1, self.neurons)) / self.time_constants)

        path = np.empty((len(rows), len(times), self.neurons))
        size = max(_GROUP_ENTRIES // self.neurons, 1) if method in _EXPLICIT else 1
        for start in range(0, len(rows), size):
            group, calls = slice(start, start + size), 0
            # The solver bounds a mean square, in which the group would hide one state's error.
            relative = _TOLERANCE / np.sqrt(len(rows[group]))
            absolute = relative * np.repeat(scales[group], self.neurons)
            with np.errstate(over="ignore", invalid="ignore"):
                solution = solve_ivp(
                    *(velocity, (0, times[-1]), rows[group].ravel(), method, times),
                    rtol=relative,
                    atol=absolute,
                )
            if not solution.success or not np.isfinite(solution.y).all():
                raise ValueError(
                    "the states grew without bound, or changed too fast to follow; expected an "
                    "activation that saturates, or weaker weights"
                )
            path[group] = solution.y.reshape(-1, self.neurons, len(times)).swapaxes(1, 2)
        return path
