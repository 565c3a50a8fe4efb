"""Methods that run replicas of a network of spins: descent, and three kinds of annealing."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.thermal import LANES, Replicas, unpack
from hopfield.kernels.thermal.mixing import borrow_clusters
from hopfield.optimize.landscape import Landscape
from hopfield.optimize.problem import Search

if TYPE_CHECKING:
    from hopfield.optimize.quadratic import Quadratic

Temperatures = tuple[float, float] | None


class Descent(Search):
    """Hopfield's own dynamics, from random states: flip whatever lowers the energy."""

    first_sweeps, growth = 8, 1.0

    def __init__(self, problem: "Quadratic", rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self.landscape = self._landscape()
        self.replicas = Replicas(self.landscape.network, self.landscape.lanes, rng)
        self.best, self.lowest = self.replicas.state(0), math.inf

    def restart(self) -> None:
        self.replicas.randomize(self.rng)

    def advance(self, progress: Array) -> float:
        self.replicas.descend(len(progress))
        return self.lowest

    def finish(self) -> float:
        self.replicas.descend(self.landscape.quench_sweeps)
        self._keep_leader()
        return self.lowest

    def answer(self) -> Array:
        return self.problem.decode(self.landscape.extend(self.best))

    def _landscape(self) -> Landscape:
        return self.problem.whole

    def _keep_leader(self) -> Array:
        """Keep the replica of lowest energy if it is the best so far. Return all the energies."""
        energies = self.replicas.energies()
        if energies.min() < self.lowest:
            self.best, self.lowest = self.replicas.state(energies.argmin()), float(energies.min())
        return energies


class Annealing(Descent):
    """Metropolis dynamics at a falling temperature, then descent.

    `temperatures=(hot, cold)` replaces the problem's own schedule with a geometric one.
    """

    growth = 2.0
    stages, brief_stages = 16, 1  # The most stages in any run, and in a brief one.

    def __init__(
        self, problem: "Quadratic", rng: np.random.Generator, temperatures: Temperatures = None
    ) -> None:
        super().__init__(problem, rng)
        self.schedule = self.landscape.schedule(temperatures)
        self.first_sweeps = self.landscape.brief_sweeps
        self.stage_sweeps = max(self.first_sweeps // self.brief_stages, 14)

    def restart(self) -> None:
        super().restart()
        self.stage = self.unwatched = 0

    def advance(self, progress: Array) -> float:
        for part, ends_stage in self._stages(progress):
            temperatures = self._temperatures(part)
            self.replicas.run(temperatures)
            if ends_stage:
                self._end_stage(temperatures[-1])
        return self.lowest

    def _landscape(self) -> Landscape:
        return self.problem.core

    def _temperatures(self, progress: Array) -> Array:
        return self.schedule(progress)

    def _end_stage(self, temperature: float) -> None:
        self._keep_leader()

    def _stages(self, progress: Array) -> Iterator[tuple[Array, bool]]:
        """Cut `progress` where it reaches a multiple of 1 / `stages`, unless those come too fast.

        Energies are read at the end of a stage, and that costs a few sweeps.
        """
        start, stage = 0, int(progress[-1] * self.stages)
        if stage > self.stage:
            stages = (progress * self.stages).astype(int)
            for end in (stages.searchsorted(np.arange(self.stage, stage), "right") + 1).tolist():
                if self.unwatched + end - start >= self.stage_sweeps:
                    yield progress[start:end], True
                    start, self.unwatched = end, 0
        self.stage = stage
        if start < len(progress):
            self.unwatched += len(progress) - start
            yield progress[start:], False


class Population(Annealing):
    """Annealing in which, as it cools, replicas of low energy take the places of high ones."""

    stages, brief_stages = 256, 10
    max_resampled = 2**15  # With more spins, one replica would always replace all the others.

    def restart(self) -> None:
        super().restart()
        self.weighed_at = self.schedule(np.zeros(1))[0]

    def _end_stage(self, temperature: float) -> None:
        if self.landscape.network.size > self.max_resampled or self.replicas.lanes == 1:
            return
        cooling, self.weighed_at = 1 / temperature - 1 / self.weighed_at, temperature
        self.replicas.resample(self._keep_leader(), float(cooling), self.rng)


class Recombination(Population):
    """Population annealing that, in long runs on sparse networks, joins its replicas' best parts.

    Such a run cools several times. After each cooling the leader borrows every cluster that another
    replica has arranged better, and all replicas start again from it, part way up.
    """

    max_degree = 24  # With more neighbors, the spins on which two states differ form one cluster.
    least_sweeps = 8192  # Borrowing costs a few hundred sweeps.
    coolings, first_share, reheat = 8, 0.5, 0.22

    def restart(self) -> None:
        super().restart()
        self.ends: list[float] = []
        self.began = self.top = 0.0
        self.swept = 0

    def advance(self, progress: Array) -> float:
        if not self.swept:
            self._plan(1 / progress[0])
        self.swept += len(progress)
        while len(self.ends) > 1 and progress[-1] > self.ends[0]:
            cut = np.searchsorted(progress, self.ends[0], "right")
            if cut:
                super().advance(progress[:cut])
            self._recombine()
            progress, self.began, self.top = progress[cut:], self.ends.pop(0), self.reheat
        return super().advance(progress)

    def finish(self) -> float:
        if self.sparse and self.swept >= self.least_sweeps:
            self._recombine(self.best)
        return super().finish()

    def _plan(self, sweeps: float) -> None:
        network = self.landscape.network
        self.sparse = network.degrees.sum() <= self.max_degree * network.size
        count = min(int(sweeps / self.least_sweeps), self.coolings) if self.sparse else 0
        self.ends = [*np.linspace(max(1 / count, self.first_share), 1, count)] if count else [1.0]

    def _temperatures(self, progress: Array) -> Array:
        share = (progress - self.began) / (self.ends[0] - self.began)
        return self.schedule(self.top + (1 - self.top) * share)

    def _end_stage(self, temperature: float) -> None:
        # Later coolings are there to find different clusters, so no replica is replaced.
        if not self.began:
            super()._end_stage(temperature)

    def _recombine(self, *others: Array) -> None:
        replicas, matrix = self.replicas, self.landscape.matrix
        replicas.descend(self.landscape.quench_sweeps)
        states = unpack(replicas.words)
        spins = 2 * states[replicas.energies().argmin()].astype(np.int8) - 1
        queue, biases = np.empty(len(spins) + 1, np.uint32), self.landscape.network.biases
        for other in (*states, *others):
            donor = other.astype(np.uint8)
            borrow_clusters(matrix.indptr, matrix.indices, matrix.data, biases, spins, donor, queue)
        replicas.words = (spins > 0) * np.uint64(2**LANES - 1)
        self._keep_leader()
