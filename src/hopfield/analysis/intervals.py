"""Confidence intervals for a share of cues that were tried in clusters."""

import numpy as np
from scipy import special

from hopfield.arguments import Array

_TAIL = 0.025
_NEGLIGIBLE = 1e-6  # A lower bound such as 3e-35 only clutters a table.


def interval(shares: Array, cues: Array) -> tuple[Array, Array]:
    """The 95% interval of each row's mean, by the method of Korn and Graubard (1998).

    The cues of a trial meet one memory, so they tend to fail together. The spread between trials
    says how many independent cues they are worth, and that number goes into Clopper and Pearson's
    interval. A row whose cues all fared alike shows no spread: it is given the strongest
    correlation seen in another row, or if there is none, each trial counts as one cue.

    Args:
        shares: The share of successes in each trial, shape (rows, trials).
        cues: The cues in one trial of each row, shape (rows,).
    """
    trials, mean = shares.shape[1], shares.mean(axis=1)
    worth = np.full(len(mean), float(trials))
    telling = (mean > 0) & (mean < 1) & (cues > 1)
    if trials > 1 and telling.any():
        spread = shares[telling].var(axis=1, ddof=1) / (mean * (1 - mean))[telling]
        seen = np.clip((cues[telling] * spread - 1) / (cues[telling] - 1), 0, 1)
        correlation = np.full(len(mean), seen.max())
        correlation[telling] = seen
        few_trials = (special.ndtri(_TAIL) / special.stdtrit(trials - 1, _TAIL)) ** 2
        worth *= np.maximum(few_trials * cues / (1 + (cues - 1) * correlation), 1)
    low, high = binomial_interval(mean, worth)
    return np.where(low < _NEGLIGIBLE, 0.0, low), high


def binomial_interval(mean: Array, worth: Array | float) -> tuple[Array, Array]:
    """Clopper and Pearson's 95% interval for the `mean` of `worth` independent tries."""
    won, lost = worth * mean, worth * (1 - mean)
    low = np.where(mean > 0, special.betaincinv(won, lost + 1, _TAIL), 0.0)
    high = np.where(mean < 1, special.betaincinv(won + 1, lost, 1 - _TAIL), 1.0)
    return low, high
