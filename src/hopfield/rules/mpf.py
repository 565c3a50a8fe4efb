"""Minimum probability flow (Hillar, Sohl-Dickstein and Koepsell 2012)."""

from dataclasses import dataclass, replace

import numpy as np

from hopfield import progress
from hopfield.arguments import Array, number, whole_number
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings
from hopfield.rules.projection import orthonormal_basis

_STEEPEST = 30.0  # Past this, exp goes on as a straight line, so that no trial step overflows.
_PINNED = 10.0  # The support of a neuron on which all patterns agree, whose optimum is infinite.


@dataclass(frozen=True)
class Mpf(Rule):
    """The symmetric W and the thresholds that minimize Σ exp(−ξᵢhᵢ) + decay·‖W‖²/2.

    The sum, over all patterns and neurons, is the flow of probability from the patterns to their
    neighbors. The rule holds more than N random patterns, and keeps an energy that recall descends.
    The diagonal is zero.

    Args:
        decay: The published rule has 0. Patterns that can be held then have no minimum, and the
            basins, often narrow, depend on where the search stops.
        steps: The most steps of L-BFGS.
        tolerance: The search ends at a step that gains less than this share of the objective.
    """

    decay: float = 0.01
    steps: int = 100
    tolerance: float = 1e-4

    def __post_init__(self) -> None:
        number("decay", self.decay, 0, 1e6)
        whole_number("steps", self.steps)
        number("tolerance", self.tolerance, 0, 1)

    def learn(self, patterns: Array) -> Couplings:
        neurons, free = patterns.shape[1], np.flatnonzero(np.ptp(patterns, axis=0))
        couplings, thresholds = Couplings.zero(neurons), -_PINNED * patterns[0]
        if free.size:
            flow = _Flow(patterns.take(free, axis=1), self.decay)
            factors = np.zeros((2, neurons, flow.basis.shape[1]))
            factors[0, free], factors[1, free], thresholds[free] = flow.unpack(self._minimize(flow))
            couplings = couplings.plus(np.hstack(list(factors)), np.hstack(list(factors[::-1])))
        return replace(couplings.desaturated(0), thresholds=thresholds)

    def _minimize(self, flow: "_Flow") -> Array:
        from scipy.optimize import minimize
        from threadpoolctl import threadpool_limits

        # NumPy and SciPy each have a BLAS, whose idle threads would starve the other's.
        with threadpool_limits(1, "blas"), progress.task("Learning", self.steps) as advance:
            found = minimize(
                flow,
                np.zeros(flow.basis.size + len(flow.basis)),
                jac=True,
                method="L-BFGS-B",
                callback=lambda _: advance(1),
                options={"maxiter": self.steps, "maxcor": 5, "ftol": self.tolerance},
            )
        return np.asarray(found.x)


class _Flow:
    """The objective and its gradient, for the fields W(s − a) − c, where a is the mean pattern.

    With Q a basis of the centered patterns, every gradient in W is some BQ' + QB' less its
    diagonal, so no N×N matrix is needed. The parameters are B, then c.
    """

    def __init__(self, patterns: Array, decay: float) -> None:
        self.patterns, self.decay, self.mean = patterns, decay, patterns.mean(axis=0)
        self.centered = patterns - self.mean
        self.basis = orthonormal_basis(self.centered[1:])  # The first is minus the others' sum.
        self.coordinates = self.centered @ self.basis

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        basis, coordinates = self.basis, self.coordinates
        partners, offsets = self._split(parameters)
        diagonal = 2 * np.vecdot(partners, basis)
        image = partners + basis @ (partners.T @ basis)  # Of Q, under W with its diagonal.
        exponents = self.patterns * (offsets + diagonal * self.centered - coordinates @ image.T)
        capped = np.minimum(exponents, _STEEPEST)
        flows = np.exp(capped)
        total = np.vdot(flows, 1 + exponents - capped)
        pulls = flows * self.patterns
        image -= diagonal[:, None] * basis
        gradient = pulls.T @ -coordinates
        gradient += basis @ (gradient.T @ basis)
        gradient += 2 * np.einsum("pi,pi->i", pulls, self.centered)[:, None] * basis
        gradient += 2 * self.decay * image
        total += self.decay * np.vdot(image, partners)
        return float(total), np.concatenate([gradient.ravel(), pulls.sum(axis=0)])

    def unpack(self, parameters: Array) -> tuple[Array, Array, Array]:
        """B, Q and the thresholds."""
        (partners, offsets), basis, mean = self._split(parameters), self.basis, self.mean
        pull = partners @ (mean @ basis) + basis @ (mean @ partners)
        return partners, basis, offsets + pull - 2 * np.vecdot(partners, basis) * mean

    def _split(self, parameters: Array) -> tuple[Array, Array]:
        size = self.basis.size
        return parameters[:size].reshape(self.basis.shape), parameters[size:]
