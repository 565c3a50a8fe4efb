"""How many random patterns can be fixed points."""

import math

from scipy import special

from hopfield.analysis.theory.elementwise import elementwise
from hopfield.arguments import number, whole_number


@elementwise
def error_free_capacity(neurons: float, every: bool = False) -> float:
    """The patterns of which Hebb's rule keeps most exactly stable, N/(2 ln N), or `every` one.

    The latter is half as many (McEliece, Posner, Rodemich and Venkatesh 1987).
    """
    return float(dense_capacity(neurons, 2) / (2 if every else 1))


@elementwise
def storkey_capacity(neurons: float) -> float:
    """N/√(2 ln N), the patterns that Storkey's rule keeps exactly stable."""
    return neurons / math.sqrt(2 * math.log(number("neurons", neurons, 2)))


@elementwise
def dense_capacity(neurons: float, degree: int | None = None) -> float:
    """The patterns of which a dense memory keeps most exactly stable; infinity past 1e308.

    That is N^(n−1) / (2 (2n−3)!! ln N) at degree n (Krotov and Hopfield 2016), and about 2^(N/2)
    for the exponential memory (Demircigil et al. 2017).
    """
    size = math.log(number("neurons", neurons, 2))
    if degree is None:
        return _exp(neurons * math.log(2) / 2)
    return _exp(_log_signal(neurons, degree) - math.log(2 * size))


@elementwise
def stable_share(neurons: float, patterns: float, degree: int = 2) -> float:
    """The chance that a given pattern is a fixed point. Degree 2 is Hebb's rule.

    The crosstalk is taken to be Gaussian, and independent from neuron to neuron. It is not quite
    either, so the true chance is a little higher where this one is small.
    """
    signal = _log_signal(number("neurons", neurons, 2) - 1, degree)
    others = number("patterns", patterns, 0) - 1
    if others <= 0:
        return 1.0
    return math.exp(neurons * special.log_ndtr(_exp((signal - math.log(others)) / 2)))


@elementwise
def gardner_load(margin: float = 0.0) -> float:
    """The highest load that any pairwise rule can hold (Gardner 1988): 2 with no margin.

    `margin` is the least field on a neuron of a pattern, over the length of its row of weights.
    """
    margin = number("margin", margin, 0, 1e100)
    density = math.exp(-(margin**2) / 2) / math.sqrt(2 * math.pi)
    return float(1 / ((1 + margin**2) * special.ndtr(margin) + margin * density))


@elementwise
def separable_share(inputs: int, patterns: int) -> float:
    """The chance that one neuron can learn so many random patterns at all (Cover 1965)."""
    inputs, patterns = whole_number("inputs", inputs), whole_number("patterns", patterns)
    return 1.0 if patterns <= inputs else float(special.betainc(patterns - inputs, inputs, 0.5))


def _log_signal(neurons: float, degree: int) -> float:
    """log of N^(n−1)/(2n−3)!!: a pattern's squared field over the variance that another adds."""
    power = whole_number("degree", degree, 2) - 1
    double_factorial = math.lgamma(2 * power + 1) - math.lgamma(power + 1) - power * math.log(2)
    return power * math.log(neurons) - double_factorial


def _exp(exponent: float) -> float:
    return math.exp(exponent) if exponent < 709 else math.inf
