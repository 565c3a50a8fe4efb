"""The rule of maximum margin (Krauth and Mézard 1987)."""

from dataclasses import dataclass

from hopfield.arguments import Array, number, whole_number
from hopfield.rules.base import Rule
from hopfield.rules.classifiers import train_neurons
from hopfield.rules.couplings import Couplings

_SOFTNESS = 1e-3  # Keeps the weights finite where no hyperplane parts the patterns.


@dataclass(frozen=True)
class Margin(Rule):
    """Each neuron gets the weights and threshold under which its worst-held pattern is held best.

    It holds nearly 2N random patterns. W is asymmetric, with a zero diagonal, and scaled so that
    the weakest support is 1. Like Krauth and Mézard's iteration, it strengthens the worst-held
    pattern again and again; it reaches the same limit sooner by choosing each step's size.

    Args:
        tolerance: How far supports may be from those of the optimum.
        passes: The most steps for each neuron, per stored pattern.
    """

    tolerance: float = 1e-3
    passes: int = 200

    def __post_init__(self) -> None:
        number("tolerance", self.tolerance, 1e-12, 1)
        whole_number("passes", self.passes)

    def learn(self, patterns: Array) -> Couplings:
        from hopfield.kernels.margins import widest

        steps = min(self.passes * len(patterns), 2**62)
        return train_neurons(patterns, widest, steps, self.tolerance, softness=_SOFTNESS)
