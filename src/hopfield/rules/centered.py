"""Hebb's rule for biased patterns."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from hopfield.arguments import Array
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings, as_columns


@dataclass(frozen=True)
class Centered(Rule):
    """Hebb's rule on what sets each pattern apart from the mean pattern a.

    The field is W(s − a) + q·a, where q is the mean of 1 − a². It suits patterns that are sparse
    or share a background, and are otherwise independent.
    """

    quick: ClassVar[bool] = True

    def learn(self, patterns: Array) -> Couplings:
        mean, neurons = patterns.mean(axis=0), patterns.shape[1]
        # The deviations add up to zero, so the right factor can stay ±1, which recalls faster.
        columns = as_columns(patterns)
        deviations = (columns - mean[:, None]) / neurons
        couplings = Couplings.zero(neurons).plus(deviations, columns).desaturated(0)
        pull = couplings.apply_raw(mean) - couplings.raw_diagonal() * mean
        variance = np.mean(1 - mean**2) or 1.0  # A lone pattern is held by thresholds alone.
        return replace(couplings, thresholds=pull - variance * mean)
