"""Linear constraints on 0/1 variables, and the equations that stand for them in an energy."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint

from hopfield.arguments import Array
from hopfield.optimize.matrices import real_array

MOST_DECIMALS = 6


class Limits(NamedTuple):
    """low ≤ matrix @ x ≤ high, row by row."""

    matrix: Any
    low: Array
    high: Array

    def tolerance(self) -> Array:
        """By how much rounding alone could make each row miss: never by a whole coefficient."""
        sizes, smallest = abs(self.matrix), np.full(len(self.low), np.inf)
        np.minimum.at(smallest, sizes.tocoo().row, sizes.data)
        return np.asarray(np.minimum(1e-12 * sizes.sum(axis=1), 1e-3 * smallest))

    def hold(self, bits: Array) -> bool:
        """Whether every row is within its limits."""
        sums, tolerance = self.matrix @ bits, self.tolerance()
        return bool(((self.low - tolerance <= sums) & (sums <= self.high + tolerance)).all())


def marks(groups: list[Array], size: int) -> Any:
    """A CSR array with a row of ones for each group of columns."""
    starts = np.cumsum([0, *map(len, groups)])
    columns = np.concatenate([np.zeros(0, np.int64), *groups])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(groups), size))


def stack_limits(constraints: Iterable[Any], one_hot: Any) -> Limits:
    """The user's constraints, checked, below the rows of `one_hot`, which must add up to 1."""
    count, size = one_hot.shape
    parts = [Limits(one_hot, np.ones(count), np.ones(count))]
    parts += [_limits(each, size) for each in _listed(constraints)]
    matrices, lows, highs = zip(*parts, strict=True)
    matrix = sparse.csr_array(sparse.vstack(matrices))
    matrix.eliminate_zeros()
    return Limits(matrix, np.concatenate(lows), np.concatenate(highs))


def _listed(constraints: Any) -> Any:
    """The constraints, even if there is one and it came without a list around it."""
    triple = isinstance(constraints, tuple) and len(constraints) == 3
    alone = triple and not isinstance(constraints[1], tuple | LinearConstraint)
    return [constraints] if alone or not isinstance(constraints, Iterable) else constraints


def _limits(constraint: Any, size: int) -> Limits:
    if isinstance(constraint, LinearConstraint):
        constraint = constraint.A, constraint.lb, constraint.ub
    if not isinstance(constraint, tuple | list) or len(constraint) != 3:
        raise ValueError(f"constraints holds {constraint!r:.60}; expected triples (A, low, high)")
    matrix, low, high = constraint
    if not sparse.issparse(matrix):
        matrix = np.atleast_2d(real_array("a constraint", matrix))
    if matrix.ndim != 2 or matrix.shape[1] != size:
        raise ValueError(f"a constraint has shape {matrix.shape}; expected (rows, {size})")
    entries = sparse.coo_array(matrix)
    weights = real_array("a constraint", entries.data)
    matrix = sparse.csr_array((weights, entries.coords), shape=entries.shape)
    rows = matrix.shape[0]
    return Limits(matrix, _limit(low, -np.inf, rows), _limit(high, np.inf, rows))


def _limit(given: Any, default: float, rows: int) -> Array:
    values = np.asarray(default if given is None else given)
    usable = values.dtype.kind in "biuf" and values.shape in ((), (1,), (rows,))
    if not usable or np.isnan(values).any() or (values == -default).any():
        raise ValueError(f"a limit is {given!r:.60}; expected a number, or one for each of {rows}")
    return np.broadcast_to(values, rows).astype(np.float64)


def equations(limits: Limits) -> tuple[Any, Array]:
    """R and t, in whole numbers: the limits hold at x just if R[x, s] = t for some 0/1 slack s."""
    matrix, totals = limits.matrix.copy(), []
    slack_rows: list[int] = []
    slack_weights: list[int] = []
    for row, (low, high) in enumerate(zip(limits.low, limits.high, strict=True)):
        weights = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        scale = _whole_scale(weights)
        weights[:] = np.rint(weights * scale)
        least, most = weights[weights < 0].sum(), weights[weights > 0].sum()
        low = np.ceil(np.clip(low * scale, least, most + 1) - 1e-9)
        high = np.floor(np.clip(high * scale, least - 1, most) + 1e-9)
        totals.append(high if low <= high else most + 1)  # Out of reach, like the limits.
        room, digit = int(high - low), 1
        while room > 0:
            slack_rows.append(row)
            slack_weights.append(min(digit, room))
            room, digit = room - digit, 2 * digit
    places = np.array(slack_rows, np.int64), np.arange(len(slack_rows))
    slack = sparse.csr_array((slack_weights, places), shape=(len(totals), len(slack_rows)))
    return sparse.csr_array(sparse.hstack([matrix, slack])), np.array(totals, np.float64)


def _whole_scale(weights: Array) -> float:
    """The least factor that makes all of `weights` whole numbers."""
    for decimals in range(MOST_DECIMALS + 1):
        scaled = weights * 10**decimals
        if np.allclose(scaled, np.rint(scaled), rtol=1e-13, atol=0) and abs(scaled).sum() < 2**53:
            return 10.0**decimals / (int(np.gcd.reduce(np.rint(scaled).astype(np.int64))) or 1)
    raise ValueError(
        f"a constraint has the coefficients {weights[:3]}…; an energy needs them with at most "
        f"{MOST_DECIMALS} decimals and 15 digits, though the thermal method takes any"
    )
