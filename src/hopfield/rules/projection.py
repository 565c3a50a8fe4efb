"""The projection, or pseudo-inverse, rule (Personnaz, Guyon and Dreyfus 1986)."""

from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hopfield.arguments import Array, number
from hopfield.rules.base import Rule
from hopfield.rules.couplings import Couplings

_DEPENDENT = 1e-10  # A pattern with less of its squared length outside the span adds nothing.
# While no pattern's squared length is this many times its part outside the others' span, the quick
# way through the Gram matrix loses few digits.
_WELL_CONDITIONED = 1e3


@dataclass(frozen=True)
class Projection(Rule):
    """The orthogonal projector onto the patterns' span, so that every pattern is a fixed point.

    Args:
        desaturation: The share of the diagonal that recall keeps. Less than 1 widens the basins
            (Gorodnichy and Reznik 1997). Learning and repair use the raw projector.
    """

    desaturation: float = 0.1

    quick: ClassVar[bool] = True
    holds_every_pattern: ClassVar[bool] = True

    def __post_init__(self) -> None:
        number("desaturation", self.desaturation, 0, 1)

    def learn(self, patterns: Array) -> Couplings:
        basis = orthonormal_basis(patterns)
        return Couplings(basis, basis).desaturated(self.desaturation)

    def update(self, couplings: Couplings, patterns: Array) -> Couplings:
        columns = greville_columns(couplings, patterns)
        return couplings.plus(columns, columns).desaturated(self.desaturation)


def greville_columns(couplings: Couplings, patterns: Array) -> Array:
    """Greville's update as a factor: with r = ξ − Cξ, each pattern ξ adds rr'/(ξ·r) to C.

    The textbook denominator r·r is the same for a projector, but diverges on a damaged one.
    """
    added, count = np.empty_like(patterns), 0
    for pattern, residue in zip(patterns, patterns - couplings.apply_raw(patterns), strict=True):
        residue -= (added[:count] @ pattern) @ added[:count]
        if (novelty := pattern @ residue) > _DEPENDENT * len(pattern):
            added[count] = residue / np.sqrt(novelty)
            count += 1
    return np.ascontiguousarray(added[:count].T)


def orthonormal_basis(rows: Array) -> Array:
    """Columns that span `rows`, which may be dependent."""
    if len(rows) < rows.shape[1]:
        gram = rows @ rows.T
        with suppress(np.linalg.LinAlgError):
            inverse = np.linalg.inv(np.linalg.cholesky(gram))
            if rows.shape[1] * np.square(inverse).sum(axis=0).max() < _WELL_CONDITIONED:
                return np.asarray(rows.T @ inverse.T)
    vectors, sizes, _ = np.linalg.svd(rows.T, full_matrices=False)
    return np.ascontiguousarray(vectors[:, sizes > sizes[0] * max(rows.shape) * 2.3e-16])
