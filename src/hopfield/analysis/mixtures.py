"""Odd mixtures: the majority vote of some patterns, which Hebb's rule also remembers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.kernels import bits
from hopfield.memories import inputs
from hopfield.memories.two_valued import TwoValued


@dataclass(frozen=True, eq=False)
class MixtureCondition:
    """A test that suffices for a mixture to be stable. One that fails it may be stable still."""

    overlaps: Array
    """The dot product of the mixture with each signed pattern, times that one's strength."""
    gap: float
    """The sum of the smaller half of `overlaps`, the middle one included, less the rest."""
    needed: float
    """What a zero diagonal takes from each field: the sum of the strengths."""

    @property
    def holds(self) -> bool:
        """Whether the mixture is sure to be a fixed point."""
        return self.gap >= self.needed


def mixture(patterns: ArrayLike, signs: ArrayLike = 1) -> Array:
    """The majority vote of an odd number of two-valued patterns, in their shape and coding.

    Args:
        patterns: Shape (count, ...).
        signs: 1 or −1 for each pattern. Those with −1 vote as their negatives.
    """
    coding, shape, votes = _votes(patterns, signs)
    return coding.write(bits.pack(votes.sum(axis=0, keepdims=True) > 0), votes.shape[1]).reshape(
        shape
    )


def mixture_condition(
    patterns: ArrayLike,
    signs: ArrayLike = 1,
    *,
    strengths: ArrayLike = 1,
    self_weights: bool = False,
) -> MixtureCondition:
    """Whether `mixture(patterns, signs)` must be stable in a Hebb memory of just those patterns.

    For three patterns with their self-weights, this is the triangle inequality among the overlaps.

    Args:
        strengths: The patterns' positive weights in the memory.
        self_weights: Whether the memory keeps its diagonal, as `rules.Hebb` has it.
    """
    votes = _votes(patterns, signs)[2]
    weights = inputs.vector("strengths", strengths, len(votes))
    if (weights <= 0).any():
        raise ValueError(f"a strength is {weights.min():g}; expected numbers above 0")
    overlaps = weights * (votes @ np.sign(votes.sum(axis=0)))
    smaller, larger = np.split(np.sort(overlaps), [len(votes) // 2 + 1])
    needed = 0.0 if self_weights else float(weights.sum())
    return MixtureCondition(overlaps, float(smaller.sum() - larger.sum()), needed)


def _votes(patterns: ArrayLike, signs: ArrayLike) -> tuple[TwoValued, inputs.Shape, Array]:
    matrix, shape = inputs.patterns(patterns, None, False)
    if not len(matrix) % 2:
        raise ValueError(f"there are {len(matrix)} patterns; a majority needs an odd number")
    directions = inputs.vector("signs", signs, len(matrix))
    if (np.abs(directions) != 1).any():
        raise ValueError(f"signs are {directions.tolist()}; expected 1 or -1 for each pattern")
    coding, rows = TwoValued().admit(matrix)
    return coding, shape, directions[:, None] * bits.signs(rows, matrix.shape[1])
