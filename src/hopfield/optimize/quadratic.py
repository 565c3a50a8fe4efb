"""Problems over two-valued variables with pairwise costs and no constraints."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield.arguments import Array, number
from hopfield.optimize.annealing import Annealing, Descent, Population, Recombination
from hopfield.optimize.graded import Graded
from hopfield.optimize.landscape import Landscape
from hopfield.optimize.matrices import real_array, square_matrix, undirected
from hopfield.optimize.problem import Problem, Search
from hopfield.optimize.reduction import Reduction

LEAST_SCALE = 1e-100  # Below it, the squares that set the temperatures would vanish.


class Quadratic(Problem):
    """A problem whose objective is the energy of a network of spins, up to scale and offset."""

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "recombine": Recombination,
        "anneal": Annealing,
        "population": Population,
        "descent": Descent,
        "mean-field": Graded,
    }
    levels: ClassVar[tuple[int, int]] = (-1, 1)
    """What a variable is when its spin is down, and when it is up."""

    def __init__(self, pairs: Any, linear: Array) -> None:
        """The spins minimize s'·pairs·s + linear·s; `pairs` is sparse and upper triangular."""
        self.size, self._couplings, self._biases = len(linear), -pairs, -linear
        if 0 < (largest := np.abs(pairs.data).max(initial=0)) < LEAST_SCALE:
            raise ValueError(
                f"all couplings are tiny ({largest:g}); expected some above {LEAST_SCALE:g}"
            )
        reduction = Reduction(self._couplings, self._biases)
        self.core = Landscape(reduction.couplings, reduction.biases, reduction)
        """The network that is left once spins with few neighbors are removed."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.size:,} variables, {self._couplings.nnz:,} pairs>"

    @cached_property
    def whole(self) -> Landscape:
        """The network with a spin for every variable."""
        if self.core.network.size == self.size:
            return self.core
        return Landscape(self._couplings, self._biases)

    def decode(self, up: Array) -> Array:
        """The answer in which the variables marked in `up`, a boolean array, are at their top."""
        low, high = self.levels
        return np.asarray(up * (high - low) + low)

    def _checked(self, answer: ArrayLike) -> Array:
        state, (low, high) = real_array("answer", answer), self.levels
        if state.shape != (self.size,):
            raise ValueError(f"answer has shape {state.shape}; expected ({self.size},)")
        if (wrong := (state != low) & (state != high)).any():
            raise ValueError(f"answer holds {state[wrong][0]:g}; expected only {low} and {high}")
        return state


class Qubo(Quadratic):
    """Minimize x'Qx + offset over x in {0, 1}ⁿ.

    Q is taken as given, be it triangular, symmetric or neither. It is an n×n array, data frame or
    SciPy sparse matrix, a dict such as `{("a", "b"): 2, ("a", "a"): -1}`, or a NetworkX graph, each
    of whose edges is one entry.
    """

    levels = (0, 1)

    def __init__(self, matrix: Any, offset: float = 0.0) -> None:
        self.matrix, self.labels = square_matrix("Q", matrix)
        self.offset = number("offset", offset)
        pairs = _folded(self.matrix) / 4
        super().__init__(pairs, self.matrix.diagonal() / 2 + pairs.sum(0) + pairs.sum(1))

    def value(self, answer: ArrayLike) -> float:
        """x'Qx + offset, for `answer` of shape (n,)."""
        state = self._checked(answer)
        return float((state * (self.matrix @ state)).sum()) + self.offset


class Ising(Quadratic):
    """Minimize s'Js + h·s + offset over s in {−1, 1}ⁿ. A positive coupling favors unlike spins.

    J, the `couplings`, is taken as given, in any form that `Qubo` takes: a symmetric matrix counts
    each pair twice. h, the `biases`, has shape (n,), or is a dict or series by label.
    """

    objective = "energy"

    def __init__(self, couplings: Any, biases: Any = None, offset: float = 0.0) -> None:
        named = _by_label(biases, couplings)
        self.couplings, self.labels = square_matrix("couplings", couplings, named or ())
        variables = self.labels or range(self.couplings.shape[0])
        if named:
            if strangers := named.keys() - variables:
                raise ValueError(f"biases name {strangers.pop()!r}, which is no row of couplings")
            biases = [named.get(label, 0) for label in variables]
        elif named is not None:
            biases = np.zeros(len(variables))
        self.biases = real_array("biases", biases).copy()
        if self.biases.shape != (len(variables),):
            raise ValueError(f"biases has shape {self.biases.shape}; expected ({len(variables)},)")
        self.offset = number("offset", offset)
        super().__init__(_folded(self.couplings), self.biases)

    def value(self, answer: ArrayLike) -> float:
        """s'Js + h·s + offset, for `answer` of shape (n,)."""
        state = self._checked(answer)
        return float((state * (self.couplings @ state + self.biases)).sum()) + self.offset


class MaxCut(Quadratic):
    """Put each node on side −1 or 1, so that the edges between the sides weigh the most.

    `graph` is a NetworkX graph, a dict from pairs of nodes to weights, or an n×n array or SciPy
    sparse matrix. An edge counts once, whether it is given one way or both. Loops are never cut.
    """

    maximize = True
    objective = "cut"

    def __init__(self, graph: Any) -> None:
        matrix, self.labels = square_matrix("graph", graph)
        self.edges = undirected("graph", matrix)
        """The weights, as an upper triangular sparse matrix."""
        super().__init__(self.edges, np.zeros(matrix.shape[0]))

    def value(self, answer: ArrayLike) -> float:
        """The weight of the cut, for `answer` of shape (n,)."""
        up = (self._checked(answer) + 1) / 2
        return float((up * (self.edges @ (1 - up)) + (1 - up) * (self.edges @ up)).sum())


def _by_label(biases: Any, couplings: Any) -> dict[Hashable, Any] | None:
    """Biases as a dict, or None if they simply follow the order of the variables."""
    if biases is None:
        return {}
    if hasattr(biases, "items"):
        return dict(biases.items())
    if isinstance(couplings, Mapping) and np.ndim(biases) == 1:
        places = set(range(len(biases)))
        if all(end in places for pair in couplings if isinstance(pair, tuple) for end in pair):
            return dict(enumerate(biases))  # They may include spins that have no couplings.
    return None


def _folded(matrix: Any) -> Any:
    """The upper triangle that gives the same quadratic form, apart from the diagonal."""
    return sparse.triu(matrix + matrix.T, 1, "csr")
