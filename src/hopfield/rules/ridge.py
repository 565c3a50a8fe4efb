"""The ridge projection rule."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from hopfield.arguments import Array, positive
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings, as_columns

_SELF_WEIGHT = 0.1
_MARGIN = 1e-9


@dataclass(frozen=True)
class Ridge(Rule):
    """W = V (V'V + λI)⁻¹ V' for the patterns V: the best pairwise rule for correlated data.

    The diagonal is zero, but for a tenth of it on the neurons where a pattern would otherwise be
    unstable. If most patterns are still unstable, as one-hot patterns are, λ is halved until
    none is.

    Args:
        penalty: λ, per stored pattern.
    """

    penalty: float = 0.03

    quick: ClassVar[bool] = True

    def __post_init__(self) -> None:
        positive("penalty", self.penalty)

    def learn(self, patterns: Array) -> Couplings:
        count, neurons = patterns.shape
        gram = patterns @ patterns.T if count <= neurons else patterns.T @ patterns
        penalty = self.penalty * count
        couplings, unstable = _fit(patterns, gram, penalty)
        if unstable > count / 2:
            while unstable and (penalty := penalty / 2) > 1e-6:
                couplings, unstable = _fit(patterns, gram, penalty)
        return couplings


def _fit(patterns: Array, gram: Array, penalty: float) -> tuple[Couplings, int]:
    """Return the couplings for one λ, and how many patterns they fail to hold."""
    inverse = np.linalg.inv(gram + penalty * np.eye(len(gram)))
    if len(patterns) <= patterns.shape[1]:
        duals, columns = patterns.T @ inverse, as_columns(patterns)
        couplings = Couplings(duals, columns)
    else:
        duals, columns = inverse @ patterns.T, patterns.T
        couplings = Couplings(np.eye(len(gram)) - penalty * (inverse + inverse.T) / 2)
    # WV = V − λ duals, so each pattern's support of each neuron is 1 − λ·shortfall − the diagonal.
    shortfall, diagonal = duals * columns, couplings.raw_diagonal()
    room = (1 - diagonal - _MARGIN) / penalty
    needy = shortfall.max(axis=1) > room
    kept = _SELF_WEIGHT * diagonal * needy
    unstable = (shortfall[needy] > (room + kept / penalty)[needy, None]).any(axis=0)
    return replace(couplings, diagonal=kept), int(unstable.sum())
