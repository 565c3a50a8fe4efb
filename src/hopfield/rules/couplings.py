"""The weights and thresholds of a pairwise network."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hopfield.arguments import Array, check_allocation


@dataclass(frozen=True, eq=False)
class Couplings:
    """A raw matrix, the diagonal that recall uses in place of the raw one, and thresholds.

    The raw matrix is `left @ right.T`, which spares a large network its N×N matrix, or `left`
    alone. The arrays are shared between copies, so nothing may change them.
    """

    left: Any
    """Shape (N, K), float64. Without `right`, the N×N matrix itself, dense or SciPy CSR."""
    right: Array | None = None
    """Shape (N, K): float64, or int8 if it holds only ±1, which makes recall faster."""
    diagonal: Array | None = None
    """The self-weights for recall, or None to keep the raw matrix's."""
    thresholds: Array | None = None

    @classmethod
    def zero(cls, neurons: int) -> Self:
        """Couplings that hold nothing."""
        nothing = np.zeros((neurons, 0))
        return cls(nothing, nothing)

    @property
    def neurons(self) -> int:
        """The size of the network."""
        return int(self.left.shape[0])

    @property
    def sparse(self) -> bool:
        """Whether the raw matrix is a SciPy sparse array."""
        return not isinstance(self.left, np.ndarray)

    def raw_diagonal(self) -> Array:
        """The diagonal of the raw matrix."""
        if self.right is None:
            return np.array(self.left.diagonal())
        return np.asarray(np.einsum("ik,ik->i", self.left, self.right))

    def raw(self) -> Array:
        """The raw matrix, as a new dense array."""
        check_allocation(f"the weights of {self.neurons:,} neurons", 8 * self.neurons**2)
        if self.right is None:
            return np.asarray(self.left.toarray() if self.sparse else self.left.copy())
        return np.asarray(self.left @ self.right.T)

    def weights(self) -> Any:
        """The matrix that recall uses, as a new array: sparse if the raw one is."""
        if self.sparse and self.diagonal is None:
            return self.left.copy()
        matrix = self.raw()
        if self.diagonal is not None:
            np.fill_diagonal(matrix, self.diagonal)
        return matrix

    def apply_raw(self, rows: Array) -> Array:
        """The raw matrix times each of `rows`."""
        summary = rows if self.right is None else rows @ self.right
        return np.asarray(summary @ self.left.T)

    def plus(self, left: Array, right: Array, decay: float = 1.0) -> Self:
        """These couplings with a raw matrix of `decay` times theirs, plus `left @ right.T`."""
        if self.right is None or self.right.shape[1] + right.shape[1] > self.neurons:
            return replace(self, left=decay * self.raw() + left @ right.T, right=None)
        if not self.right.size:
            return replace(self, left=left, right=right)
        symmetric = self.left is self.right and left is right and decay == 1
        joined = np.hstack([self.left if decay == 1 else decay * self.left, left])
        return replace(
            self, left=joined, right=joined if symmetric else np.hstack([self.right, right])
        )

    def desaturated(self, share: float | Array) -> Self:
        """These couplings with `share` of the raw diagonal kept for recall."""
        kept = share * self.raw_diagonal() if np.any(share) else np.zeros(self.neurons)
        return replace(self, diagonal=kept)


def as_columns(patterns: Array) -> Array:
    """±1 patterns in the form that makes the fastest `right` factor."""
    columns = np.empty(patterns.shape[::-1], np.int8)
    for start in range(0, len(patterns), 32):  # Few rows at a time stay in the cache.
        columns[:, start : start + 32] = patterns[start : start + 32].astype(np.int8).T
    return columns
