"""The user's own problem: a quadratic cost, one-hot groups and linear constraints."""

import math
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield.arguments import Array, number
from hopfield.kernels.constrained import programs
from hopfield.kernels.constrained.chance import new_stream
from hopfield.optimize.constrained.base import Constrained, answer_array, cooling, whole_array
from hopfield.optimize.constrained.energy import Energy
from hopfield.optimize.constrained.graded import HopfieldTank, MeanField
from hopfield.optimize.constrained.linear import Limits, equations, marks, stack_limits
from hopfield.optimize.matrices import real_array, square_matrix
from hopfield.optimize.problem import Search


class ProgramEnergy(Energy):
    """A neuron for each variable, then the binary digits of each inequality's slack."""

    def __init__(self, problem: "BinaryProgram") -> None:
        self.problem, self.offset = problem, problem.offset
        others, totals = equations(problem.limits)
        self.groups, self.size = problem.groups.shape[0], others.shape[1]
        groups = problem.groups.copy()
        groups.resize((self.groups, self.size))
        self.rules = sparse.csr_array(sparse.vstack([groups, others]))
        self.totals = np.append(np.ones(self.groups), totals)
        self.penalty = 1.01 * float(abs(problem.matrix).sum()) or 1.0

    def cost(self) -> Any:
        matrix = self.problem.matrix.copy()
        matrix.resize((self.size, self.size))
        return matrix

    def decode(self, bits: Array) -> Array:
        return bits[: self.problem.size]

    def round(self, activity: Array) -> Array:
        return self.problem.choose(activity[: self.problem.size])


def _rows(matrix: Any) -> programs.Rows:
    matrix = sparse.csr_array(matrix)
    return programs.Rows(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data
    )


class PricedAnnealer(Search):
    """Metropolis moves that keep the groups, with a price on each other constraint that adapts."""

    COOLING = 100.0
    first_sweeps = 256
    growth = 1.3

    def __init__(self, problem: "BinaryProgram", rng: np.random.Generator) -> None:
        self.problem, self.rng, self.stream = problem, rng, new_stream(rng)
        upper = sparse.triu(problem.matrix + problem.matrix.T, 1, "csr")
        pairs, linear = upper + upper.T, problem.matrix.diagonal()
        matrix, low, high = problem.limits
        groups = np.full(problem.size, -1)
        groups[problem.groups.indices] = problem.groups.tocoo().row
        # Prices are per typical coefficient, so that all rows can start from the same one.
        units = abs(matrix).sum(axis=1) / np.maximum(np.diff(matrix.indptr), 1)
        units = 2.0 ** np.frexp(units / math.sqrt(2))[1]  # Sums of whole numbers stay exact.
        self.members = sparse.diags_array(1 / units) @ matrix
        margin = problem.limits.tolerance() / 2
        self.program = programs.Program(
            linear,
            _rows(pairs),
            groups,
            _rows(self.members),
            _rows(self.members.T),
            (low - margin) / units,
            (high + margin) / units,
        )
        sizes = np.sqrt(linear**2 + pairs.power(2).sum(axis=1) / 2)
        self.hot = float(sizes.mean()) or 1.0
        self.cold = float(np.median(sizes[sizes > 0]) if sizes.any() else 1.0) / self.COOLING

    def restart(self) -> None:
        problem, program = self.problem, self.program
        bits = problem.choose(self.rng.random(problem.size)).astype(np.int8)
        sums = self.members @ bits
        broken = np.count_nonzero((sums < program.low) | (sums > program.high))
        self.state = programs.State(
            bits,
            chosen=(problem.groups @ (bits * np.arange(problem.size))).astype(np.int64),
            sums=sums,
            prices=np.full(len(sums), self.hot),
            totals=np.array([problem._value(bits), math.inf, broken]),
            flipped=np.zeros(4, np.int64),
        )
        self.best = bits.copy()

    def advance(self, progress: Array) -> float:
        temperatures = cooling(self.hot, self.cold, progress)
        programs.anneal(self.program, self.state, self.best, temperatures, self.stream)
        return float(self.state.totals[programs.RECORD])

    def answer(self) -> Array:
        found = self.state.totals[programs.RECORD] < math.inf
        return (self.best if found else self.state.bits).astype(np.int64)


class BinaryProgram(Constrained):
    """Minimize x'Qx + offset over 0/1 variables, under constraints. An answer is x.

    Args:
        cost: Q, of shape (n, n), dense or sparse; or shape (n,) for a linear cost.
        one_hot: Groups of variables, by position. Exactly one of each group is 1.
        constraints: Each is `(A, low, high)` or a `scipy.optimize.LinearConstraint`, and demands
            low ≤ Ax ≤ high. A has shape (n,) or (rows, n); a limit may be `None` or infinite.
        offset: A constant added to the cost.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": PricedAnnealer,
        "mean-field": MeanField,
        "hopfield-tank": HopfieldTank,
    }
    objective = "cost"

    def __init__(
        self,
        cost: Any,
        one_hot: Iterable[ArrayLike] = (),
        constraints: Iterable[Any] = (),
        offset: float = 0.0,
    ) -> None:
        if isinstance(cost, Mapping) and not sparse.issparse(cost):
            raise ValueError("cost is a dict; expected an array, as constraints go by position")
        if np.ndim(cost) == 1:
            cost = sparse.diags_array(real_array("cost", cost))
        self.matrix, self.labels = square_matrix("cost", cost)
        self.size: int = self.matrix.shape[0]
        if not self.size:
            raise ValueError("cost is empty; expected at least one variable")
        self.offset = number("offset", offset)
        # Moves can keep only groups that share no variable. The others become plain constraints.
        kept: list[Array] = []
        crossing: list[Array] = []
        taken = np.zeros(self.size, bool)
        for group in one_hot:
            members = self._members(group)
            if taken[members].any():
                crossing.append(members)
            else:
                kept.append(members)
                taken[members] = True
        self.groups = marks(kept, self.size)
        self.limits: Limits = stack_limits(constraints, marks(crossing, self.size))

    def _members(self, group: Any) -> Array:
        listed = sorted(group) if isinstance(group, Set) else group
        members = whole_array("one_hot", listed, 0, self.size - 1)
        distinct = members.ndim == 1 and 0 < len(members) == len(set(members))
        if not distinct or np.asarray(listed).dtype == bool:
            raise ValueError(f"one_hot holds {group!r:.60}; expected lists of distinct positions")
        return members

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether `answer`, of shape (n,), is 0/1 and meets every constraint."""
        bits = answer_array(answer, self.size)
        one_hot = np.isin(bits, (0, 1)).all() and (self.groups @ bits == 1).all()
        return bool(one_hot) and self.limits.hold(bits)

    def _value(self, answer: Array) -> float:
        return float(answer @ (self.matrix @ answer)) + self.offset

    def choose(self, activity: Array) -> Array:
        """The most active variable of each group, and the others that are more on than off."""
        members, starts = self.groups.indices, self.groups.indptr
        ranked = np.lexsort((-activity[members], self.groups.tocoo().row))
        bits = (activity > 0.5).astype(np.int64)
        bits[members] = 0
        bits[members[ranked[starts[:-1]]]] = 1
        return bits

    def energy(self) -> ProgramEnergy:
        return ProgramEnergy(self)
