"""Methods that run 64 replicas of a network of spins: annealing and plain descent."""

import math
from typing import TYPE_CHECKING

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.thermal import LANES, Replicas, pack, unpack
from hopfield.optimize.problem import CHECKPOINTS, Search

if TYPE_CHECKING:
    from hopfield.optimize.quadratic import Quadratic

WATCHED_SWEEPS = 32
"""Energies cost a few sweeps, so they are looked at during a run only this far apart, or more."""


class Descent(Search):
    """Hopfield's own dynamics, from random states: flip whatever lowers the energy."""

    first_sweeps, growth = 8, 1.0

    def __init__(self, problem: "Quadratic", rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self.replicas = Replicas(problem.landscape.network, LANES, rng)
        self.leader = 0

    def restart(self) -> None:
        self.replicas.randomize(self.rng)

    def advance(self, progress: Array) -> float:
        self.replicas.descend(len(progress))
        return math.inf

    def finish(self) -> float:
        self.replicas.descend(self.problem.landscape.quench_sweeps)
        return self._choose_leader(self.replicas.energies())

    def answer(self) -> Array:
        return self.problem.decode(self.replicas.words & np.uint64(1 << self.leader) != 0)

    def _choose_leader(self, energies: Array) -> float:
        self.leader = int(energies.argmin())
        return float(energies[self.leader])


class Annealing(Descent):
    """Metropolis dynamics at a falling temperature, then descent.

    `temperatures=(hot, cold)` replaces the problem's own range with a geometric one.
    """

    first_sweeps, growth = 32, 2.0

    def __init__(
        self,
        problem: "Quadratic",
        rng: np.random.Generator,
        temperatures: tuple[float, float] | None = None,
    ) -> None:
        super().__init__(problem, rng)
        self.schedule = problem.landscape.schedule(temperatures)

    def restart(self) -> None:
        super().restart()
        self.checkpoint = self.unwatched = 0

    def advance(self, progress: Array) -> float:
        self.replicas.run(self.schedule(progress))
        self.unwatched += len(progress)
        checkpoint = int(progress[-1] * CHECKPOINTS)
        passed, self.checkpoint = checkpoint > self.checkpoint, checkpoint
        if not passed or self.unwatched < WATCHED_SWEEPS:
            return math.inf
        self.unwatched = 0
        return self._choose_leader(self.replicas.energies())


class Population(Annealing):
    """Annealing in which, as it cools, replicas of low energy take the places of high ones."""

    stages = 64

    def restart(self) -> None:
        super().restart()
        self.stage = self.since = 0
        self.weighed_at = self.schedule(np.zeros(1))[0]

    def advance(self, progress: Array) -> float:
        stages = (progress * self.stages).astype(int)
        ends = np.flatnonzero(np.diff(stages, prepend=self.stage)) + 1
        self.stage, start = stages[-1], 0
        temperatures = self.schedule(progress)
        for end in ends:
            if self.since + end - start >= WATCHED_SWEEPS:
                self.replicas.run(temperatures[start:end])
                self._resample(temperatures[end - 1])
                start, self.since = end, 0
        self.replicas.run(temperatures[start:])
        self.since += len(progress) - start
        return math.inf

    def _resample(self, temperature: float) -> None:
        energies = self.replicas.energies()
        weights = np.exp(
            (energies.min() - energies) * (1 / temperature - 1 / self.weighed_at) * self.pressure
        )
        self.weighed_at = temperature
        shares = np.cumsum(weights) * (LANES / weights.sum())
        parents = np.searchsorted(shares[:-1], np.arange(LANES) + self.rng.random())
        self.replicas.words = pack(unpack(self.replicas.words)[parents], LANES)

    pressure = 1.0
