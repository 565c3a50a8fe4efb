"""How a graded neuron's input becomes its output."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from hopfield.arguments import Array, one_of, positive

Curve: TypeAlias = Callable[[Array], Array]

_KNOTS = 4001
_FARTHEST = 20.0  # Inputs are searched up to the sinh of this.


@dataclass(frozen=True)
class Activation:
    """A function g that never falls, applied to each entry of an array.

    Args:
        function: g.
        antiderivative: ∫₀ˣ g, for energies. Without it the integral is found numerically.
        gain: The input is multiplied by this first.
    """

    function: Curve
    antiderivative: Curve | None = None
    gain: float = 1.0

    def __call__(self, inputs: Array) -> Array:
        return self.function(self.gain * inputs)

    def integral(self, inputs: Array) -> Array:
        """The integral of the activation from 0 to each input."""
        scaled = self.gain * inputs
        if self.antiderivative is None:
            return _integrate(self.function, scaled) / self.gain
        return self.antiderivative(scaled) / self.gain

    def inverse(self, outputs: Array) -> Array:
        """The input nearest to 0 that gives each output, or a huge one if none does."""
        side = np.sign(outputs - self.function(np.zeros(1)))
        low, width = np.zeros_like(outputs), _FARTHEST
        for _ in range(50):
            width /= 2
            with np.errstate(over="ignore"):
                short = side * (outputs - self.function(side * np.sinh(low + width))) > 0
            low += width * short
        return np.asarray(side * np.sinh(low + width) / self.gain)


def _integrate(function: Curve, ends: Array) -> Array:
    """Gauss's rule between knots that crowd around 0 and include every end."""
    low, high = np.arcsinh([ends.min(initial=0), ends.max(initial=0)])
    grid = np.sinh(np.linspace(low, high, _KNOTS))
    knots, places = np.unique(np.concatenate([[0], ends.ravel(), grid]), return_inverse=True)
    middles, halves = (knots[1:] + knots[:-1]) / 2, np.diff(knots) / 2
    nodes = zip(*np.polynomial.legendre.leggauss(3), strict=True)
    areas = halves * sum(weight * function(middles + node * halves) for node, weight in nodes)
    zero = places[0]
    totals = np.concatenate([-np.cumsum(areas[:zero][::-1])[::-1], [0], np.cumsum(areas[zero:])])
    return np.asarray(totals[places[1 : ends.size + 1]].reshape(ends.shape))


def _log_cosh(x: Array) -> Array:
    return np.asarray(np.logaddexp(x, -x) - np.log(2))


def _arctan(x: Array) -> Array:
    return np.asarray(np.arctan(np.pi / 2 * x) * 2 / np.pi)


def _arctan_integral(x: Array) -> Array:
    return np.asarray(x * _arctan(x) - np.log1p((np.pi / 2 * x) ** 2) * (2 / np.pi**2))


def _clip(x: Array) -> Array:
    return np.clip(x, -1, 1)


def _clip_integral(x: Array) -> Array:
    return np.where(abs(x) < 1, x * x / 2, abs(x) - 0.5)


ACTIVATIONS = {
    "tanh": Activation(np.tanh, _log_cosh),
    "arctan": Activation(_arctan, _arctan_integral),
    "clip": Activation(_clip, _clip_integral),
}
"""The activations that have a name. Each runs from −1 to 1, with a slope of 1 at 0."""

ActivationLike: TypeAlias = str | Activation | Curve


def to_activation(given: ActivationLike, gain: float) -> Activation:
    """Read the `activation=` and `gain=` arguments."""
    if not callable(given):
        given = ACTIVATIONS[one_of("activation", given, ACTIVATIONS)]
    plain = given if isinstance(given, Activation) else Activation(given)
    probes = np.sinh(np.linspace(-4, 4, 801))
    try:
        outputs = np.asarray(plain.function(probes), np.float64)
    except TypeError:  # A function of single numbers, such as math.tanh.
        outputs = np.empty(0)
    if outputs.shape != probes.shape or not (np.diff(outputs) >= -1e-12).all():
        raise ValueError(
            "the activation must give a number for each entry of an array, and never fall as its "
            "input rises; otherwise the network has no energy to descend"
        )
    return Activation(plain.function, plain.antiderivative, plain.gain * positive("gain", gain))
