"""Hebb's rule."""

from dataclasses import dataclass
from typing import ClassVar

from hopfield.arguments import Array, one_of, positive
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings, as_columns


@dataclass(frozen=True)
class Hebb(Rule):
    """The sum of the patterns' outer products. It holds about 0.14 N random patterns.

    Args:
        scale: `"neurons"` divides the sum by N, `"patterns"` by the number of patterns, and
            `"none"` leaves it. A number multiplies it.
        self_weights: Keep the diagonal, instead of setting it to zero.
    """

    scale: str | float = "neurons"
    self_weights: bool = False

    quick: ClassVar[bool] = True
    takes_strengths: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if isinstance(self.scale, str):
            one_of("scale", self.scale, ("neurons", "patterns", "none"))
        else:
            positive("scale", self.scale)

    @property
    def incremental(self) -> bool:
        return self.scale != "patterns"

    def learn(self, patterns: Array, strengths: Array | float = 1.0) -> Couplings:
        return self.update(Couplings.zero(patterns.shape[1]), patterns, strengths)

    def update(
        self, couplings: Couplings, patterns: Array, strengths: Array | float = 1.0
    ) -> Couplings:
        count, neurons = patterns.shape
        named = {"neurons": 1 / neurons, "patterns": 1 / count, "none": 1.0}
        factor = named[self.scale] if isinstance(self.scale, str) else float(self.scale)
        columns = as_columns(patterns)
        grown = couplings.plus(columns * (factor * strengths), columns)
        return grown.desaturated(1.0 if self.self_weights else 0.0)
