"""What a learning rule is."""

from abc import ABC, abstractmethod
from typing import ClassVar

from hopfield.arguments import Array
from hopfield.rules.couplings import Couplings


class Rule(ABC):
    """A way to turn patterns into couplings. A subclass needs only `learn`.

    Patterns reach a rule as a float64 matrix of ±1, one pattern to a row.
    """

    quick: ClassVar[bool] = False
    """Whether to learn again on loading, which spares the file the couplings."""
    takes_strengths: ClassVar[bool] = False
    """Whether `learn` and `update` accept `strengths=`, a weight for each pattern."""
    holds_every_pattern: ClassVar[bool] = False
    """Whether every pattern is provably a fixed point, so that `store` need not check."""

    @abstractmethod
    def learn(self, patterns: Array) -> Couplings | Array:
        """Return the couplings, or just the N×N weights, that hold `patterns`."""

    @property
    def incremental(self) -> bool:
        """Whether the rule can add patterns without seeing the earlier ones again."""
        return type(self).update is not Rule.update

    def update(self, couplings: Couplings, patterns: Array) -> Couplings:
        """Return `couplings` with `patterns` added. Only incremental rules define this."""
        raise NotImplementedError
