"""The energy of a permutation, and mean-field annealing by softassign."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.constrained.assignments import balance
from hopfield.optimize.constrained.base import answer_array
from hopfield.optimize.constrained.energy import Energy, blocks, check_couplings, linear
from hopfield.optimize.constrained.graded import MeanField


def is_permutation(answer: ArrayLike, size: int) -> bool:
    """Whether `answer`, of shape (size,), holds each of 0 … size − 1."""
    return bool(np.array_equal(np.sort(answer_array(answer, size)), np.arange(size)))


def without_diagonal(matrix: Array) -> Array:
    """A copy of `matrix` with zeros on its diagonal."""
    return np.asarray(matrix - np.diag(np.diag(matrix)))


def padded(array: Array, dtype: DTypeLike) -> Array:
    """A copy whose rows are whole vectors."""
    *rest, width = array.shape
    lanes = simd.BYTES // np.dtype(dtype).itemsize
    copy = simd.aligned_zeros((*rest, -(-width // lanes) * lanes), dtype)
    copy[..., :width] = array
    return copy


class PermutationEnergy(Energy):
    """Σ A[i, j] · B[p[i], p[j]], where neuron `i * n + a` says that p[i] = a."""

    def __init__(self, left: Array, right: Array) -> None:
        self.count = count = len(left)
        self.size, self.groups = count * count, count
        check_couplings(8 * self.size)
        # Adding a number to either matrix adds a constant to the cost of every permutation.
        low_left, low_right = min(left.min(), 0), min(right.min(), 0)
        self.offset = float(low_left * right.sum() + low_right * (left - low_left).sum())
        left, right = left - low_left, right - low_right
        self.line = np.outer(np.diag(left), np.diag(right))
        self.left, self.right = without_diagonal(left), without_diagonal(right)
        by_row = blocks(np.full(count, count), self.size)
        by_column = sparse.kron(np.ones((1, count)), sparse.eye_array(count))
        self.rules = sparse.csr_array(sparse.vstack([by_row, by_column]))
        self.totals = np.ones(2 * count)
        # With no negative costs, switching off surplus neurons never raises the energy, and then
        # filling an empty row and column saves two penalties and costs at most this.
        dearest = self.line + sum(
            np.outer(self.left.sum(axis), self.right.max(axis)) for axis in (0, 1)
        )
        self.penalty = 0.505 * float(dearest.max()) or 1.0

    def cost(self) -> Any:
        check_couplings(float(np.count_nonzero(self.left)) * np.count_nonzero(self.right))
        pairs = sparse.kron(sparse.csr_array(self.left), sparse.csr_array(self.right), "csr")
        return pairs + linear(self.line.ravel())

    def gradient(self, activity: Array, penalty: float) -> Array:
        grid = activity.reshape(self.count, self.count)
        slope: Array = self.left @ grid @ self.right.T + self.left.T @ grid @ self.right + self.line
        return slope.ravel()

    def decode(self, bits: Array) -> Array:
        grid = bits.reshape(self.count, self.count)
        return np.where(grid.sum(axis=1) == 1, grid.argmax(axis=1), -1)

    def round(self, activity: Array) -> Array:
        grid = activity.reshape(self.count, self.count)
        return np.asarray(linear_sum_assignment(grid, maximize=True)[1], np.int64)


class Softassign(MeanField):
    """Mean-field annealing in which Sinkhorn's scaling keeps the sums of rows and columns at 1."""

    BALANCING = 64
    energy: PermutationEnergy

    def _adopt(self, energy: PermutationEnergy) -> None:
        self.shifts: Array | float = 0.0
        self.weights = padded(energy.line, np.float64)
        super()._adopt(energy)
        self.multipliers = np.zeros(0)  # The columns need none.

    def _slope(self, activity: Array) -> Array:
        slope = self.energy.gradient(activity, 0).reshape(self.energy.count, -1)
        # A row or column as a whole has no say, and is hard to balance away at a high gain.
        slope -= slope.mean(axis=0)
        slope -= slope.mean(axis=1, keepdims=True)
        return slope.ravel()

    def _activate(self, drive: Array) -> Array:
        # The columns' shifts are carried from sweep to sweep, which leaves less to balance.
        grid = drive.reshape(self.energy.count, -1) + self.shifts
        grid -= grid.max(axis=1, keepdims=True)
        peaks = grid.max(axis=0)
        grid -= peaks
        np.exp(np.maximum(grid, -60, out=grid), out=grid)
        count = len(grid)
        self.weights[:, :count] = grid
        rows, columns, sums = np.ones((3, self.weights.shape[1]))
        balance(self.weights, rows, columns, sums, self.BALANCING)
        self.shifts = self.shifts + np.log(columns[:count]) - peaks
        grid *= rows[:count, None]
        grid *= columns[:count]
        return grid.ravel()

    def restart(self) -> None:
        self.shifts = 0.0
        super().restart()
