"""The classical Hopfield network."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.kernels import bits
from hopfield.memories import inputs, weights
from hopfield.memories.binary import BinaryMemory
from hopfield.memories.coding import Cues, as_numbers
from hopfield.memories.discrete import Schedule
from hopfield.memories.heat import Heat
from hopfield.memories.network import Network
from hopfield.memories.pairwise_dynamics import PairwiseDynamics
from hopfield.memories.rule_choice import RuleLike, describe_rule, restore_rule, to_rule
from hopfield.rules import Couplings, Rule


class Hopfield(BinaryMemory):
    """Two-valued neurons with a weight for each pair: E = −½ s'Ws + θ·s, for states s of ±1.

    Args:
        rule: How patterns become weights: a name in `hopfield.rules.RULES`, a `Rule` that carries
            its settings, or a function from a matrix of ±1 patterns to the N×N weights.
        thresholds: θ, one for all neurons or one for each, added to any that the rule sets.
        values: Off and on, as `(low, high)`. By default, what the stored patterns show.
        shape: The shape of one pattern. By default, that of the first ones stored.
    """

    kind: ClassVar[str] = "hopfield"

    def __init__(
        self,
        rule: RuleLike = "ridge",
        *,
        thresholds: ArrayLike | None = None,
        values: tuple[float, float] | None = None,
        shape: int | Sequence[int] | None = None,
    ) -> None:
        super().__init__(values, shape)
        self._rule = to_rule(rule)
        self._thresholds = (
            None if thresholds is None else as_numbers("thresholds", thresholds).copy()
        )
        self._strengths: Array | None = None
        self._couplings: Couplings | None = None
        self._learned = 0  # How many of the patterns the couplings hold.
        self._prepared: Network | None = None

    @classmethod
    def from_weights(
        cls,
        matrix: Any,
        thresholds: ArrayLike | None = None,
        *,
        rule: RuleLike = "ridge",
        values: tuple[float, float] = (-1, 1),
        shape: int | Sequence[int] | None = None,
        dtype: Any = np.int64,
    ) -> Self:
        """A memory with the given weights and no patterns.

        Args:
            matrix: N×N weights, dense or SciPy sparse, or `Couplings`. They are used as they are,
                symmetric or not, diagonal included.
            thresholds: θ, one for all neurons or one for each.
            rule: An incremental rule, if the memory is to go on learning.
            values: Off and on in cues and answers. The weights act on ±1 in any case.
            shape: The shape of one state, `(N,)` by default.
            dtype: The dtype of answers.
        """
        couplings = weights.checked(matrix)
        memory = cls(rule, thresholds=thresholds, values=values, shape=shape or couplings.neurons)
        if memory.neurons != couplings.neurons:
            raise ValueError(
                f"shape is {shape}, but the weights are of {couplings.neurons} neurons"
            )
        memory._coding = memory._coding.holding(np.dtype(dtype))
        memory._couplings = couplings
        memory._check_thresholds()
        return memory

    @property
    def rule(self) -> Rule:
        """The learning rule."""
        return self._rule

    @property
    def couplings(self) -> Couplings:
        """What the rule has learned: the raw matrix, perhaps as factors, and its diagonal."""
        self._refuse_empty()
        couplings, learned = self._couplings, self._learned
        if couplings is None or learned < len(self):
            # Learning waits until here, so that many small stores cost no more than a large one.
            if not self._rule.incremental or len(self) - learned > learned:
                couplings, learned = None, 0
            strengths = None if self._strengths is None else self._strengths[learned:]
            couplings = self._learn(couplings, self._stored.whole().rows[learned:], strengths)
            vars(self).update(_couplings=couplings, _learned=len(self))
        return couplings

    @property
    def weights(self) -> Any:
        """A copy of the N×N matrix that recall uses; sparse if it was given so."""
        return self.couplings.weights()

    @property
    def thresholds(self) -> Array:
        """A copy of θ, shape (N,)."""
        return self._network.thresholds.copy()

    def store(
        self,
        patterns: ArrayLike,
        labels: Iterable[Any] | None = None,
        *,
        check: bool = True,
        strengths: ArrayLike | None = None,
    ) -> Self:
        """Add patterns, and return the memory. See `Memory.store` for the other arguments.

        Args:
            strengths: A weight for each pattern, under Hebb's rule.
        """
        if strengths is not None and not self._rule.takes_strengths:
            raise ValueError(f"{self._rule!r} takes no strengths; rule='hebb' does")
        return self._store(patterns, labels, check, strengths=strengths)

    @property
    def _has_weights(self) -> bool:
        return self._couplings is not None

    @property
    def _worth_checking(self) -> bool:
        return not self._rule.holds_every_pattern or self._thresholds is not None

    @property
    def _network(self) -> Network:
        if self._prepared is None:
            couplings = self.couplings
            self._prepared = Network(couplings, self._check_thresholds(), len(self))
        return self._prepared

    def _check_thresholds(self) -> Array | None:
        given = self._thresholds
        return None if given is None else inputs.vector("thresholds", given, self.neurons)

    def _learn(
        self, couplings: Couplings | None, rows: Array, strengths: Array | None
    ) -> Couplings:
        patterns = bits.signs(rows, self.neurons)
        extras = {} if strengths is None else {"strengths": strengths}
        if couplings is None:
            learned = self._rule.learn(patterns, **extras)
        else:
            learned = self._rule.update(couplings, patterns, **extras)
        return weights.checked(learned, self.neurons, f"weights from {self._rule!r}")

    def _add(self, rows: Array, labels: Array | None, strengths: ArrayLike | None = None) -> None:
        self._check_thresholds()
        self._prepared = None
        given = None if strengths is None else inputs.vector("strengths", strengths, len(rows))
        if self._table is None and self._couplings is not None:
            if not self._rule.incremental:
                raise ValueError(
                    f"this memory has weights and no patterns, and {self._rule!r} needs them all; "
                    "only an incremental rule can add to it, as in from_weights(W, rule='hebb')"
                )
            self._couplings = self._learn(self._couplings, rows, given)
            return
        if given is not None or self._strengths is not None:
            earlier = np.ones(len(self)) if self._strengths is None else self._strengths
            self._strengths = np.concatenate(
                [earlier, np.ones(len(rows)) if given is None else given]
            )
        super()._add(rows, labels)

    def _keep(self, kept: Array) -> None:
        super()._keep(kept)
        self._strengths = None if self._strengths is None else self._strengths[kept]
        self._couplings, self._learned, self._prepared = None, 0, None

    def _complaint(self, added: int) -> str | None:
        _ = self.couplings  # A rule that fails does so before the memory changes.
        return super()._complaint(added)

    def _advice(self) -> str:
        pairwise = "" if self._rule.holds_every_pattern else "rule='projection' or "
        return f"{pairwise}DenseMemory() would hold them"

    def _dynamics(self, cues: Cues, turns: Schedule) -> PairwiseDynamics:
        return PairwiseDynamics(cues, turns, self._table, self._network)

    def _sample(self, states: Array, heat: Heat) -> Array:
        from hopfield.memories.sampling import sample_pairwise

        return sample_pairwise(self._network, states, heat)

    def _fields(self, states: Array) -> Array:
        return self._network.fields(bits.signs(states, self.neurons))

    def _energy(self, states: Array) -> Array:
        return self._network.energy(states)

    def _settings(self) -> dict[str, Any]:
        return {"rule": self._rule}

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        header, arrays = super()._export()
        header["settings"] = {"rule": describe_rule(self._rule)}
        extras = {"thresholds": self._thresholds, "strengths": self._strengths}
        arrays |= {name: array for name, array in extras.items() if array is not None}
        if not self._rule.quick if len(self) else self._has_weights:
            arrays |= weights.export(self.couplings)
        return header, arrays

    @classmethod
    def _from_settings(cls, settings: dict[str, Any], own: dict[str, Any]) -> Self:
        return cls(restore_rule(settings["rule"], **own))

    def _restore(self, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        super()._restore(header, arrays)
        self._thresholds = arrays.get("thresholds")
        if "strengths" in arrays and self._rule.takes_strengths:
            self._strengths = inputs.vector("strengths", arrays["strengths"], len(self))
        self._couplings = weights.restore(arrays, self.neurons)
        self._learned = 0 if self._couplings is None else len(self)
        if self._shape is not None:
            self._check_thresholds()
