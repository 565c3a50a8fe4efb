"""Unlearning of false memories (Hopfield, Feinstein and Palmer 1983)."""

from dataclasses import dataclass

import numpy as np

from hopfield import progress
from hopfield.arguments import Array, check_allocation, number, whole_number
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings

_NIGHT = 0.16  # Dreams that add up to this much of one pattern are dreamed under the same weights.
_MOST_SWEEPS = 1000  # Rounding could otherwise keep a tie flipping for ever.
_SIGNS = np.array([-1, 1], np.float32)


@dataclass(frozen=True)
class Unlearning(Rule):
    """Hebb's rule, then dreams: a random state relaxes to s, and W loses rate·ss'/N.

    Random states mostly end in false memories and in the strongest true ones, so those weaken
    most. The rule needs the N×N matrix.

    Args:
        amount: What is unlearned, as a share of what was learned: there are amount·M/rate dreams
            for M patterns. Near 1 the patterns themselves are erased.
        rate: The weight of one dream, beside 1 for a pattern.
        seed: Fixes the dreams.
    """

    amount: float = 0.7
    rate: float = 0.01
    seed: int = 0

    def __post_init__(self) -> None:
        number("amount", self.amount, 0, 10)
        number("rate", self.rate, 1e-5, 1)
        whole_number("seed", self.seed, 0)

    def learn(self, patterns: Array) -> Couplings:
        from hopfield.kernels.relaxing import relax

        count, neurons = patterns.shape
        check_allocation(f"the weights of {neurons:,} neurons", 16 * neurons**2)
        # In units of one dream, every change is a whole number.
        weights = (patterns.T @ patterns / self.rate).astype(np.float32)
        np.fill_diagonal(weights, 0)
        rng, total = np.random.default_rng(self.seed), round(self.amount * count / self.rate)
        night = min(max(round(_NIGHT / self.rate), 1), 256)
        tolerances = np.zeros(neurons, np.float32)
        with progress.task("Unlearning", total) as advance:
            for done in range(0, total, night):
                spins = rng.choice(_SIGNS, (min(night, total - done), neurons))
                order, fields = rng.permutation(neurons), spins @ weights
                relax(weights, order, _MOST_SWEEPS, tolerances, spins, fields)
                weights -= spins.T.copy() @ spins
                np.fill_diagonal(weights, 0)
                advance(len(spins))
        return Couplings(weights.astype(np.float64) * (self.rate / neurons))
