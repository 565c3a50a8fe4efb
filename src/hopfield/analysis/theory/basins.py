"""How much noise recall can take."""

import math

from scipy import special

from hopfield.analysis.theory.elementwise import elementwise
from hopfield.arguments import number, whole_number

_STEPS, _HALVINGS = 300, 20


@elementwise
def critical_noise(load: float) -> float:
    """The share of flips from which a large Hebb network still returns, updating synchronously.

    This is the statistical neurodynamics of Amari and Maginu (1988). It neglects some
    correlations between steps, and so is generous: its basins last to a load of 0.16.
    """
    load = number("load", load, 0)
    if not load:
        return 0.5
    held, lost = 0.0, 0.5
    for _ in range(_HALVINGS):
        middle = (held + lost) / 2
        held, lost = (middle, lost) if _returns(1 - 2 * middle, load) else (held, middle)
    return held


@elementwise
def nearest_share(neurons: int, patterns: float, noise: float) -> float:
    """The chance that a cue with this share of flips is nearer to its pattern than to any other.

    Ties count as half. The exponential and modern memories come close to it, and no memory that
    treats its patterns alike can do much better.
    """
    neurons, others = whole_number("neurons", neurons), number("patterns", patterns, 1) - 1
    flips = round(number("noise", noise, 0, 1) * neurons)
    nearer = special.bdtr(flips - 1, neurons, 0.5) if flips else 0.0
    beaten = (nearer + special.bdtr(flips, neurons, 0.5)) / 2
    return math.exp(special.xlog1py(others, -beaten))


def _returns(overlap: float, load: float) -> bool:
    variance = load
    for _ in range(_STEPS):
        after = math.erf(overlap / math.sqrt(2 * variance))
        slope = math.sqrt(2 / (math.pi * variance)) * math.exp(-(overlap**2) / (2 * variance))
        variance = load + slope**2 * variance + 2 * load * slope * overlap * after
        overlap = after
    return overlap > 0.5
