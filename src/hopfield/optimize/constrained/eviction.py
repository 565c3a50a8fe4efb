"""The default search for channels and colors."""

import math
from typing import TYPE_CHECKING

import numpy as np

from hopfield.arguments import Array, check_allocation
from hopfield.kernels.constrained import channels as kernels
from hopfield.kernels.constrained.chance import new_stream
from hopfield.optimize.constrained.base import cooling
from hopfield.optimize.problem import Search

if TYPE_CHECKING:
    from hopfield.optimize.constrained.channels import ChannelAllocation


class EvictionAnnealer(Search):
    """Metropolis moves that place a waiting call and evict those in its way.

    Most runs try for one channel fewer than the best answer. Some start afresh with fewer still,
    since a tight structure can be easy to find where there is no room to go wrong. In some,
    calls that wait grow impatient, which does more than heat where a few are hard to place.
    """

    # In units of a call's weight over the logarithm of the span. A run starts within a range.
    HOT, LEAP_HOT, COLD = (0.7, 1.2), (0.9, 1.7), 0.45
    LEAPS, IMPATIENT = 0.7, 0.35  # Shares of the runs.
    URGES = (0.03, 0.2)  # The share of its weight that a call gains while offered every channel.
    growth = 1.1

    def __init__(self, problem: "ChannelAllocation", rng: np.random.Generator) -> None:
        self.problem, self.rng, self.stream = problem, rng, new_stream(rng)
        self.best, cells = problem.greedy(), len(problem.demands)
        span = int(self.best.max()) + 1
        check_allocation(f"{span:,} channels in {cells:,} cells", 12 * span * cells)
        self.counts = np.array([0, 0, span, 0])
        weights = problem.cells.weights[problem.callers]
        self.weight = float(np.average(weights, weights=weights))
        self.first_sweeps = 16 + len(self.best)
        self.may_leap = False

    def restart(self) -> None:
        span = int(self.counts[kernels.RECORD]) - 1
        start = np.where(self.best < span, self.best, -1)
        self.hot, self.linger = self.rng.uniform(*self.HOT), 1
        if (
            self.may_leap
            and self.rng.random() < self.LEAPS
            and (least := self.problem.bound()) <= span
        ):
            span = int(least + max(self.rng.uniform(-1, 1), 0) * (span - least))
            start[:] = -1
            self.hot, self.linger = self.rng.uniform(*self.LEAP_HOT), 4  # Order forms when hot.
        self.may_leap = start.max() >= 0  # Not twice in a row, nor in the first run.
        self.unit = kernels.GRAIN * self.weight / math.log(span + 2)
        urge = 0
        if self.may_leap and self.rng.random() < self.IMPATIENT:
            share = np.exp(self.rng.uniform(*np.log(self.URGES)))
            urge, self.unit = math.ceil(kernels.GRAIN * share / max(span, 1)), self.unit / 3
        self.counts[[kernels.WAITING, kernels.OPEN, kernels.URGE]] = 0, span, urge
        shape = span, len(self.problem.demands)
        self.state = kernels.Allocation(
            channels=np.full(len(start), -1),
            holders=np.full(shape, -1, np.int32),
            blocked=np.zeros(shape, np.int64),
            waiting=np.zeros(len(start), np.int64),
            weights=self.problem.cells.weights[self.problem.callers] * kernels.GRAIN,
            counts=self.counts,
        )
        kernels.occupy(self.problem.cells, self.state, start)

    def advance(self, progress: Array) -> float:
        temperatures = self.unit * cooling(self.hot, self.COLD, progress**self.linger)
        kernels.anneal(self.problem.cells, self.state, self.best, temperatures, self.stream)
        return float(self.counts[kernels.RECORD])

    def finish(self) -> float:
        """Open channels for the calls that still wait: after a leap, a few may be enough."""
        problem, channels = self.problem, self.state.channels
        if self.counts[kernels.OPEN] < self.counts[kernels.RECORD] - 1:
            waits = np.bincount(problem.callers, channels < 0, len(problem.demands))
            answer = problem.first_fit(np.argsort(waits, kind="stable"), np.maximum(channels, 0))
            if answer.max() + 1 < self.counts[kernels.RECORD]:
                self.best, self.counts[kernels.RECORD] = answer, answer.max() + 1
        return float(self.counts[kernels.RECORD])

    def answer(self) -> Array:
        return self.best
