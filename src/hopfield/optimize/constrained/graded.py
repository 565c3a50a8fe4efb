"""Two networks of graded neurons, for any constrained problem's energy."""

import math
from typing import Any

import numpy as np
from scipy.special import expit, xlogy

from hopfield.arguments import Array, positive
from hopfield.optimize.constrained.base import Constrained, cooling
from hopfield.optimize.constrained.energy import Energy
from hopfield.optimize.problem import Search


class HopfieldTank(Search):
    """The original circuit: du/dt = −u − ∂E/∂v, with v = σ(u / width) and penalties alone.

    It starts near the middle and runs at one gain. Its state is read by a threshold and never
    mended, so a run may end on an invalid answer.
    """

    first_sweeps = 500
    growth = 1.05

    def __init__(
        self, problem: Constrained, rng: np.random.Generator, penalty: float | None = None
    ) -> None:
        self.problem, self.rng = problem, rng
        self.energy = energy = problem.network(math.inf)
        self.penalty = energy.penalty if penalty is None else positive("penalty", penalty)
        self.columns = energy.rules.T.tocsr()
        self.squares = self.columns.power(2).sum(axis=1)
        sizes = np.diff(energy.rules.indptr)
        # Any wider, and the state in which all of a group are equally active would be stable.
        self.width = self.penalty / (8 * sizes.max(initial=1))
        groups = energy.rules[: energy.groups]
        shares = (energy.totals[: energy.groups] / sizes[: energy.groups]) @ groups
        self.middle = np.where((shares > 0) & (shares < 1), shares, 0.5)
        self.bias = self._slope(np.zeros(energy.size))

    def _slope(self, activity: Array) -> Array:
        excess = self.energy.rules @ activity - self.energy.totals
        rules = 2 * (self.columns @ excess) + self.squares * (1 - 2 * activity)
        slope: Array = self.energy.gradient(activity, self.penalty) + self.penalty * rules
        return slope

    def _visit(self, inputs: Array) -> tuple[Array, Array, float]:
        """The inputs, the slope there, and the circuit's Lyapunov function."""
        on = expit(inputs / self.width)
        slope = self._slope(on)
        leak = (xlogy(on, on) + xlogy(1 - on, 1 - on)).sum()
        return inputs, slope, (on * (slope + self.bias)).sum() / 2 + self.width * leak

    def restart(self) -> None:
        noise = self.rng.uniform(-0.2, 0.2, self.energy.size)
        inputs = self.width * (np.log(self.middle / (1 - self.middle)) + noise)
        self.inputs, self.slope, self.level = self._visit(inputs)
        self.step = 1e-4

    def advance(self, progress: Array) -> float:
        # Euler steps, as long as they can be while the Lyapunov function still falls.
        for _ in progress:
            trial = self._visit(self.inputs - self.step * (self.inputs + self.slope))
            if trial[2] <= self.level + 1e-12 * abs(self.level):
                self.inputs, self.slope, self.level = trial
                self.step = min(1.1 * self.step, 0.5)
            else:
                self.step /= 2
        return math.inf

    def finish(self) -> float:
        return self.problem.value(self.answer())

    def answer(self) -> Array:
        return self.energy.decode((self.inputs > 0).astype(np.int64))


class MeanField(Search):
    """Mean-field annealing: a softmax keeps each group's total while the gain slowly rises.

    Other rules get Lagrange multipliers. Every second run, on average, starts from the best
    activities so far, melted only in part.
    """

    first_sweeps = 200
    growth = 1.05
    LONGEST_STEP = 0.3
    COOLING = 80.0
    # Each run draws its self-excitation and its noise up to these, relative to the temperature.
    FEEDBACK, NOISE = 2.0, 5.0

    def __init__(self, problem: Constrained, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self.record, self.improved = math.inf, False
        self.best: Array | None = None
        self.rounded: Array | None = None
        self._adopt(problem.network(self.record))

    def _adopt(self, energy: Any) -> None:
        """Work on this energy from now on, and find its temperatures."""
        self.energy: Energy = energy
        self.groups, self.others = energy.rules[: energy.groups], energy.rules[energy.groups :]
        self.sizes = np.diff(self.groups.indptr)
        self.demands = np.repeat(energy.totals[: energy.groups], self.sizes)
        self.norms = np.maximum(self.others.power(2).sum(axis=1), 1)
        self.multipliers = np.zeros(self.others.shape[0])
        frozen = self._activate(1e3 * self.rng.random(energy.size) - 500)
        slope = self._slope(frozen)
        self.hot = float(slope.std() or np.abs(slope).max(initial=0) or 1)
        self.cold = self.hot / self.COOLING

    def _slope(self, activity: Array) -> Array:
        slope = self.energy.gradient(activity, self.energy.penalty)
        # A group that picks several neurons must not pick the same one twice.
        members = self.groups.indices
        slope[members] += self.energy.penalty * (1 - 1 / self.demands) * activity[members]
        return slope

    def _activate(self, drive: Array) -> Array:
        activity: Array = expit(drive)
        if len(self.sizes):
            members, starts = self.groups.indices, self.groups.indptr[:-1]
            peaks = np.maximum.reduceat(drive[members], starts)
            weights = np.exp(drive[members] - np.repeat(peaks, self.sizes))
            sums = np.repeat(np.add.reduceat(weights, starts), self.sizes)
            activity[members] = self.demands * weights / sums
        return activity

    def _pull(self, temperature: float) -> Array | float:
        """The drive with which the other rules restore their totals."""
        if not len(self.multipliers):
            return 0.0
        excess = (
            self.others @ self.activity - self.energy.totals[self.energy.groups :]
        ) / self.norms
        self.multipliers += 4 * temperature * excess
        pull: Array = (self.multipliers / temperature + 10 * excess) @ self.others
        return pull

    def restart(self) -> None:
        if self.improved and (energy := self.problem.network(self.record)).size < self.energy.size:
            self._adopt(energy)
            self.best = None
        self.improved = False
        self.multipliers[:] = 0
        self.feedback = self.rng.uniform(0, self.FEEDBACK)
        self.noise = self.rng.uniform(0, self.NOISE)
        self.drive = np.zeros(self.energy.size)
        self.start, self.step, self.change = self.hot, self.LONGEST_STEP, self.drive.copy()
        if self.best is not None and self.rng.random() < 0.5:
            self.start = float(cooling(self.hot, self.cold, self.rng.uniform(0.2, 0.7, 1))[0])
            self.drive = self.best * 4
        self.activity = self._activate(self.drive)

    def advance(self, progress: Array) -> float:
        for temperature in cooling(self.start, self.cold, progress):
            excitation = self.feedback * math.sqrt(self.hot / temperature)
            goal = excitation * self.activity - self._slope(self.activity) / temperature
            self.drive += self.step * (goal - self._pull(temperature) - self.drive)
            self.drive += self.noise * math.sqrt(self.step) * (self.rng.random(len(goal)) - 0.5)
            activity = self._activate(self.drive)
            change, last = activity - self.activity, self.change
            # Neurons that all move at once can overshoot, and then swing to and fro.
            swings = change @ last < -0.6 * np.linalg.norm(change) * np.linalg.norm(last)
            self.step = self.step / 2 if swings else min(self.step * 1.05, self.LONGEST_STEP)
            self.activity, self.change = activity, change
        self.rounded = None
        return math.inf

    def finish(self) -> float:
        answer = self.answer()
        value = self.problem.value(answer)
        if value < self.record and self.problem.feasible(answer):
            self.record, self.best, self.improved = value, self.activity, True
        return value

    def answer(self) -> Array:
        if self.rounded is None:
            self.rounded = self.energy.round(self.activity)
        return self.rounded
