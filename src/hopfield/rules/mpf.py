"""Minimum probability flow (Hillar, Sohl-Dickstein and Koepsell 2012)."""

from dataclasses import dataclass, replace

import numpy as np

from hopfield import progress
from hopfield.arguments import Array, whole_number
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings
from hopfield.rules.projection import orthonormal_basis

_STEEPEST = 30.0  # Past this, exp goes on as a straight line, so that no trial step overflows.


@dataclass(frozen=True)
class Mpf(Rule):
    """The symmetric weights and the thresholds that minimize Σ exp(−ξᵢhᵢ), over all patterns.

    That sum is the flow of probability from the patterns to their neighbors. The rule holds more
    than N random patterns, and keeps an energy that recall descends. The diagonal is zero.

    Args:
        steps: The most steps of L-BFGS.
    """

    steps: int = 100

    def __post_init__(self) -> None:
        whole_number("steps", self.steps)

    def learn(self, patterns: Array) -> Couplings:
        from scipy.optimize import minimize

        flow = _Flow(patterns)
        with progress.task("Learning", self.steps) as advance:
            found = minimize(
                flow,
                np.zeros(flow.basis.size + patterns.shape[1]),
                jac=True,
                method="L-BFGS-B",
                callback=lambda _: advance(1),
                options={"maxiter": self.steps, "maxcor": 5},
            )
        return flow.couplings(found.x)


class _Flow:
    """The objective, for W = BQ' + QB' less its diagonal, where Q is a basis of the patterns.

    Every gradient in W has that form, so no N×N matrix is needed. The parameters are B, then θ.
    """

    def __init__(self, patterns: Array) -> None:
        self.patterns, self.basis = patterns, orthonormal_basis(patterns)
        self.coordinates = patterns @ self.basis

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        patterns, basis = self.patterns, self.basis
        partners, thresholds = self._split(parameters)
        fields = (patterns @ partners) @ basis.T + self.coordinates @ partners.T - thresholds
        exponents = 2 * np.vecdot(partners, basis) - patterns * fields
        capped = np.minimum(exponents, _STEEPEST)
        flows = np.exp(capped)
        pulls = flows * patterns
        gradient = 2 * flows.sum(axis=0)[:, None] * basis
        gradient -= patterns.T @ (pulls @ basis) + pulls.T @ self.coordinates
        total = float(np.vdot(flows, 1 + exponents - capped))
        return total, np.concatenate([gradient.ravel(), pulls.sum(axis=0)])

    def couplings(self, parameters: Array) -> Couplings:
        partners, thresholds = self._split(parameters)
        left, right = np.hstack([partners, self.basis]), np.hstack([self.basis, partners])
        couplings = Couplings.zero(len(left)).plus(left, right).desaturated(0)
        return replace(couplings, thresholds=thresholds.copy())

    def _split(self, parameters: Array) -> tuple[Array, Array]:
        partners, thresholds = np.split(parameters, [self.basis.size])
        return partners.reshape(self.basis.shape), thresholds
