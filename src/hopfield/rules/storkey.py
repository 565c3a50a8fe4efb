"""Storkey's rule (1997)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hopfield.arguments import Array
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings

_BLOCK = 64  # Patterns whose fields from all earlier blocks come from one product.


@dataclass(frozen=True)
class Storkey(Rule):
    """Hebb's rule, less what the network already predicts of each pattern.

    With g = Wξ, a pattern ξ makes W into (1 + 2/N) W + (ξξ' − ξg' − gξ')/N, with a zero diagonal.
    The rule is local and incremental, and depends on the patterns' order.
    """

    quick: ClassVar[bool] = True

    def learn(self, patterns: Array) -> Couplings:
        return self.update(Couplings.zero(patterns.shape[1]), patterns)

    def update(self, couplings: Couplings, patterns: Array) -> Couplings:
        for start in range(0, len(patterns), _BLOCK):
            couplings = _add_block(couplings, patterns[start : start + _BLOCK])
        return couplings.desaturated(0)


def _add_block(couplings: Couplings, patterns: Array) -> Couplings:
    """Each pattern adds ξb' + bξ' with b = (ξ/2 − g)/N, so the matrix keeps a low rank."""
    neurons = patterns.shape[1]
    growth, total_growth = 1 + 2 / neurons, 1.0
    earlier, diagonal = couplings.apply_raw(patterns), couplings.raw_diagonal()
    partners = np.empty_like(patterns)  # Each b, over the growth up to its time.
    for count, pattern in enumerate(patterns):
        seen, paired = patterns[:count], partners[:count]
        raw_field = earlier[count] + (paired @ pattern) @ seen + (seen @ pattern) @ paired
        field = total_growth * (raw_field - diagonal * pattern)
        total_growth *= growth
        partners[count] = (pattern / 2 - field) / (neurons * total_growth)
        diagonal += 2 * pattern * partners[count]
    partners *= total_growth
    left, right = np.hstack([patterns.T, partners.T]), np.hstack([partners.T, patterns.T])
    return couplings.plus(left, right, total_growth)
