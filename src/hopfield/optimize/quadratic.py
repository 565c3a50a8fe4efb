"""Problems over two-valued variables with pairwise costs and no constraints."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import number
from hopfield.optimize.matrices import square_matrix
from hopfield.optimize.problem import Problem


class Qubo(Problem):
    """Minimize x'Qx + offset over x in {0, 1}ⁿ, for Q as given: triangular, symmetric or neither."""

    def __init__(self, matrix: Any, offset: float = 0.0) -> None:
        self.matrix, self.labels = square_matrix("Q", matrix)
        self.offset = number("offset", offset)
        self.size: int = self.matrix.shape[0]

    def value(self, answer: ArrayLike) -> float:
        """x'Qx + offset, for `answer` of shape (n,)."""
        state = np.asarray(answer, np.float64)
        return float(state @ (self.matrix @ state)) + self.offset
