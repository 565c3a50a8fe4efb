"""A constrained problem as the energy of a network of 0/1 neurons."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.arguments import Array
from hopfield.optimize.quadratic import Qubo

MAX_COUPLINGS = 2**27


def check_couplings(count: float) -> None:
    """Refuse an energy that is too large to write out."""
    if count > MAX_COUPLINGS:
        raise ValueError(
            f"this problem's network would have about {count:,.0f} couplings, and the limit is "
            f"{MAX_COUPLINGS:,}; the thermal method does without them"
        )


def blocks(sizes: Array, neurons: int) -> Any:
    """A CSR array whose rows mark consecutive runs of neurons, of the given sizes."""
    starts = np.append(0, np.cumsum(sizes))
    return sparse.csr_array(
        (np.ones(starts[-1]), np.arange(starts[-1]), starts), shape=(len(sizes), neurons)
    )


def linear(costs: Array) -> Any:
    """The diagonal CSR array Q for which x'Qx is `costs @ x`."""
    return sparse.csr_array((costs, np.diag_indices(len(costs))), shape=(len(costs),) * 2)


class Energy(ABC):
    """E(x) = x'Cx + offset + penalty · (x'Kx + |Rx − totals|²), for x in {0, 1}ⁿ.

    C is the `cost`, K the `clashes` and R the `rules`. The term in brackets is 0 for a valid state
    and at least 1 for any other, and `penalty` is high enough for every ground state to be valid.
    """

    size: int
    """The number of neurons."""

    penalty: float
    offset: float = 0.0

    rules: Any
    """A CSR array of shape (rules, neurons)."""

    totals: Array
    """What each rule must add up to."""

    groups: int
    """This many rules come first that only count neurons, and share none with each other."""

    @abstractmethod
    def cost(self) -> Any:
        """C, sparse. Its diagonal is the linear part."""

    def clashes(self) -> Any:
        """K, sparse."""
        return sparse.csr_array((self.size, self.size))

    @abstractmethod
    def decode(self, bits: Array) -> Array:
        """The answer that a state spells, with nothing mended: -1 stands where it is unclear."""

    @abstractmethod
    def round(self, activity: Array) -> Array:
        """An answer close to graded activities, and valid wherever that is easy to ensure."""

    def gradient(self, activity: Array, penalty: float) -> Array:
        """The slope of x'Cx + penalty · x'Kx, where x² counts as x."""
        cost, clashes = (
            matrix @ activity + turned @ activity + line * (1 - 2 * activity)
            for matrix, turned, line in self._terms
        )
        return np.asarray(cost + penalty * clashes)

    @cached_property
    def _terms(self) -> list[tuple[Any, Any, Array]]:
        return [(matrix, matrix.T, matrix.diagonal()) for matrix in (self.cost(), self.clashes())]

    def to_qubo(self, penalty: float) -> Qubo:
        """The energy written out."""
        check_couplings(np.square(np.diff(self.rules.indptr), dtype=float).sum())
        squares = self.rules.T @ self.rules - linear(2 * (self.totals @ self.rules))
        matrix = self.cost() + penalty * (self.clashes() + squares)
        return Qubo(matrix, self.offset + penalty * float(self.totals @ self.totals))
