"""The error-tolerant associative memory (Liou and Yuan 1999)."""

from dataclasses import dataclass

from hopfield.arguments import Array, number, whole_number
from hopfield.rules.base import Rule
from hopfield.rules.classifiers import train_neurons
from hopfield.rules.couplings import Couplings


@dataclass(frozen=True)
class Etam(Rule):
    """Turn each neuron's hyperplane, from Hebb's on, away from the patterns nearest to it.

    With p and n the nearest patterns on either side, the unit weights w become w + rate·(p − n),
    rescaled, and the threshold lies midway between p and n. W is asymmetric. The published rule
    stops at the first step that narrows the margin, and keeps self-weights; this one takes every
    step, keeps the best, has a zero diagonal, and lets w shrink while it faces the wrong way.

    Args:
        rate: The size of a step.
        steps: The steps for each neuron.
    """

    rate: float = 0.005
    steps: int = 1500

    def __post_init__(self) -> None:
        number("rate", self.rate, 1e-12, 1)
        whole_number("steps", self.steps, 0)

    def learn(self, patterns: Array) -> Couplings:
        from hopfield.kernels.margins import rotate

        return train_neurons(patterns, rotate, int(self.steps), self.rate, start=1.0)
