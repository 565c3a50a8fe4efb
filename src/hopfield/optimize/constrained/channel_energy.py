"""Channel allocation as the energy of a network."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from hopfield.arguments import Array
from hopfield.optimize.constrained.energy import Energy, blocks, check_couplings, linear

if TYPE_CHECKING:
    from hopfield.optimize.constrained.channels import ChannelAllocation


class ChannelEnergy(Energy):
    """Neuron `i * span + c` gives channel c to the i-th cell that has calls.

    One more row of neurons opens the channels, at a cost of 1 each. A call needs its channel open,
    and a channel needs the one below it open.
    """

    def __init__(self, problem: "ChannelAllocation", span: int) -> None:
        self.problem, self.span = problem, span
        self.busy = np.flatnonzero(problem.demands)
        self.groups = len(self.busy)
        self.size = (self.groups + 1) * span
        check_couplings(8 * self.size)
        self.rules = blocks(np.full(self.groups, span), self.size)
        self.totals = problem.demands[self.busy].astype(np.float64)
        self.penalty = span + 1.0

    def cost(self) -> Any:
        return linear(1.0 * (np.arange(self.size) >= self.size - self.span))

    def clashes(self) -> Any:
        gaps = self.problem.separations[self.busy][:, self.busy]
        check_couplings(float(gaps.sum()) * self.span)
        same = sparse.eye_array(self.span)
        calls = sparse.kron(sparse.triu(gaps > 0, 1), same, "csr")
        for gap in range(1, min(gaps.max(), self.span)):
            calls += sparse.kron(gaps > gap, sparse.eye_array(self.span, k=gap), "csr")
        calls += sparse.eye_array(self.size - self.span)
        opened = sparse.kron(np.ones((self.groups, 1)), same)
        below = sparse.eye_array(self.span, k=-1)
        return sparse.block_array([[calls, -opened], [None, below @ below.T - below]], format="csr")

    def decode(self, bits: Array) -> Array:
        grid = bits.reshape(-1, self.span)[:-1]
        met = grid.sum(axis=1) == self.totals
        answer = np.full(len(self.problem.callers), -1)
        answer[np.repeat(met, self.problem.demands[self.busy])] = np.nonzero(grid[met])[1]
        return answer

    def round(self, activity: Array) -> Array:
        grid = activity.reshape(-1, self.span)[:-1]
        wanted = np.arange(self.span) < self.totals[:, None]
        wishes = np.argsort(-grid, axis=1)[wanted]
        return self.problem.first_fit(self.busy[np.argsort(-grid.max(axis=1))], wishes)
