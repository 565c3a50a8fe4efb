"""Hebb's network in the limit of many neurons (Amit, Gutfreund and Sompolinsky 1985).

The replica-symmetric equations, with z a standard normal variable, are

    m = ⟨tanh((m + σz)/T)⟩,   q = ⟨tanh²((m + σz)/T)⟩,   σ² = αq / (1 − C)²,   C = (1 − q)/T.

They are solved backwards: the crosstalk σ gives m, and the two give the load α that causes σ.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import optimize, special

from hopfield.analysis.theory.elementwise import elementwise
from hopfield.arguments import Array, number, whole_number

_GRID = np.linspace(-16, 16, 161)  # The trapezoid rule is exact to about 1e-13 on this.
_NORMAL, _LOGISTIC = (
    weights / weights.sum() for weights in (np.exp(-(_GRID**2) / 2), np.cosh(_GRID) ** -2)
)
_TINY = 1e-7


@elementwise
def magnetization(temperature: float) -> float:
    """The overlap with one of a few patterns: the largest root of m = tanh(m/T)."""
    return _overlap(0.0, number("temperature", temperature, 0))


@elementwise
def critical_load(temperature: float = 0.0) -> float:
    """α_c, past which no state near a pattern is stable: 0.138 at T = 0, and 0 from T = 1 on."""
    return _edge(number("temperature", temperature, 0))[1]


@elementwise
def retrieval_overlap(load: float, temperature: float = 0.0) -> float:
    """The overlap of the stable state near a pattern, or 0 past the critical load."""
    load, temperature = number("load", load, 0), number("temperature", temperature, 0)
    widest, critical = _edge(temperature)
    if load > critical:
        return 0.0
    if not critical or load <= _load(_TINY, temperature):
        return _overlap(0.0, temperature)
    crosstalk = optimize.brentq(lambda width: _load(width, temperature) - load, _TINY, widest)
    return _overlap(crosstalk, temperature)


@elementwise
def glass_temperature(load: float) -> float:
    """1 + √α. Below it the neurons freeze, if not into a pattern then into a spin glass."""
    return 1 + math.sqrt(number("load", load, 0))


@elementwise
def mixture_overlap(parts: int = 3) -> float:
    """The overlap of an odd mixture with each of its patterns: 1/2, 3/8 and 5/16 for 3, 5 and 7."""
    return float(special.binom(_odd(parts) - 1, parts // 2) / 2.0 ** (parts - 1))


@elementwise
def mixture_temperature(parts: int = 3) -> float:
    """The temperature up to which an odd mixture of a few patterns is stable: 0.46 for three."""
    if _odd(parts) == 1:
        return 1.0

    def sums(count: int) -> tuple[Array, Array]:
        ups = np.arange(count + 1)
        return 2 * ups - count, special.binom(count, ups) / 2.0**count

    (total, chance), (rest, rest_chance) = sums(parts), sums(parts - 2)

    def softest_mode(gain: float) -> float:
        """At gain = m/T, the curvature for shifting overlap from one pattern to another."""
        temperature = chance @ (total * np.tanh(gain * total)) / parts / gain
        return float(temperature - rest_chance @ (1 - np.tanh(gain * rest) ** 2))

    gains = np.geomspace(1e-2 / parts, 3, 200)
    first = np.argmax([softest_mode(gain) > 0 for gain in gains])
    gain = optimize.brentq(softest_mode, gains[first - 1], gains[first])
    return float(chance @ (total * np.tanh(gain * total)) / parts / gain)


def _odd(parts: int) -> int:
    if not whole_number("parts", parts) % 2 or parts > 999:
        raise ValueError(f"parts is {parts}; expected an odd number below 1,000")
    return parts


def _response(overlap: float, crosstalk: float, temperature: float) -> tuple[float, float]:
    """⟨tanh((m + σz)/T)⟩, and its slope in m, which is C."""
    if crosstalk < temperature:
        outputs = np.tanh((overlap + crosstalk * _GRID) / temperature)
        return _NORMAL @ outputs, _NORMAL @ (1 - outputs**2) / temperature
    # tanh is a step under logistic noise. Averaging over z first leaves a smooth integrand.
    scores = (overlap + temperature * _GRID) / (crosstalk * math.sqrt(2))
    slope = math.sqrt(2 / math.pi) / crosstalk * (_LOGISTIC @ np.exp(-(scores**2)))
    return _LOGISTIC @ special.erf(scores), slope


def _overlap(crosstalk: float, temperature: float) -> float:
    def excess(overlap: float) -> float:
        return _response(overlap, crosstalk, temperature)[0] - overlap

    if max(crosstalk, temperature) < _TINY or excess(1.0) >= 0:
        return 1.0
    return float(optimize.brentq(excess, _TINY, 1.0)) if excess(_TINY) > 0 else 0.0


def _load(crosstalk: float, temperature: float) -> float:
    overlap = _overlap(crosstalk, temperature)
    slope = _response(overlap, crosstalk, temperature)[1]
    return (crosstalk * (1 - slope)) ** 2 / (1 - temperature * slope) if overlap else 0.0


@lru_cache(maxsize=1024)
def _edge(temperature: float) -> tuple[float, float]:
    """The crosstalk at the critical load, and that load."""
    if temperature >= 1 - _TINY:
        return 0.0, 0.0
    widest = optimize.brentq(lambda width: _response(0.0, width, temperature)[1] - 1, _TINY, 1)
    peak = optimize.minimize_scalar(
        lambda width: -_load(width, temperature), bounds=(0, widest), options={"xatol": 1e-8}
    )
    return float(peak.x), _load(peak.x, temperature)
