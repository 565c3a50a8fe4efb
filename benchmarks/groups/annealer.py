"""The annealer beside other samplers, each on one thread."""

import math
import time
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse

from benchmarks import instances
from benchmarks.rows import Race, duration
from hopfield import optimize
from hopfield.dimod import HopfieldSampler
from hopfield.kernels.threads import use_threads

PEER = "dwave-samplers"
PEER_READS = 16  # Its reads are done one after another, so the time for more is in proportion.


def rows(data):
    graphs = {
        "a 3D lattice of 1,331": partial(instances.lattice, 11, 3),
        "a random graph of 1,500": partial(instances.random_graph, 1500, 12),
    }
    if data:
        names = ["G1", "G11", "G14", "G22", "G55"]
        graphs |= {name: lambda name=name: instances.public(data, name)[0].edges for name in names}
    for name, graph in graphs.items():
        yield reads(f"512 reads, ±1 couplings, {name}", graph, 512)
    for name in [*graphs][:4]:
        yield reads(f"512 reads, Gaussian couplings, {name}", graphs[name], 512, gaussian=True)
    few = {"20 spins": partial(instances.complete_graph, 20), **dict([*graphs.items()][1:3])}
    for name, graph in few.items():
        yield reads(f"One read, Gaussian couplings, {name}", graph, 1, gaussian=True)
    if data:
        yield TimeToRecord("G1's record with 99% confidence", data, "G1")
    yield from dense()


def model(graph, gaussian=False):
    edges = sparse.coo_array(graph)
    weights = np.random.default_rng(0).normal(size=edges.nnz) if gaussian else edges.data
    quadratic = (edges.row, edges.col, weights)
    return dimod.BQM.from_numpy_vectors(np.zeros(edges.shape[0]), quadratic, 0, "SPIN")


def alone(call, *arguments, **settings):
    with use_threads(1):
        return call(*arguments, **settings)


def equal_energies(ours, theirs):
    """Whether the mean energies are within four standard errors, or within 3% for one read."""
    ours, theirs = ours.record.energy, theirs.record.energy
    spread = 4 * ours.std() * math.sqrt(1 / len(ours) + 1 / len(theirs))
    return abs(ours.mean() - theirs.mean()) <= (spread or 0.03 * abs(theirs.mean()))


def reads(work, graph, count, gaussian=False):
    """1,000 sweeps on the default schedule. A peer that does a part is spared working it out."""
    bqm = cache(lambda: model(graph(), gaussian))
    part = min(count, PEER_READS)
    betas = cache(lambda: HopfieldSampler().sample(bqm(), num_sweeps=0).info["beta_range"])
    return Race(
        work,
        PEER,
        lambda: alone(HopfieldSampler().sample, bqm(), num_reads=count, seed=0),
        lambda: SimulatedAnnealingSampler().sample(
            bqm(), beta_range=betas() if part < count else None, num_reads=part, seed=0
        ),
        equal_energies,
        repeats=3,
        peer_scale=count / part,
    )


@dataclass
class TimeToRecord:
    """Our 99th percentile of 200 calls, against the time of as many of the peer's reads as miss
    the record once in a hundred tries, at its best length of read."""

    work: str
    data: Path
    name: str

    def measure(self):
        problem, record = instances.public(self.data, self.name)
        calls = [alone(optimize.solve, problem, target=record, seed=seed) for seed in range(200)]
        ours = np.quantile([solution.seconds for solution in calls], 0.99)
        theirs = min(self._peer(problem, record, sweeps) for sweeps in (1000, 3000))
        return [self.work, duration(ours), PEER, duration(theirs), f"{theirs / ours:.1f}×"]

    def _peer(self, problem, record, sweeps):
        count, bqm, start = 120_000 // sweeps, model(problem.edges), time.perf_counter()
        samples = SimulatedAnnealingSampler().sample(bqm, None, count, sweeps, seed=0)
        each = (time.perf_counter() - start) / count
        misses = np.mean((problem.edges.sum() - samples.record.energy) / 2 < record)
        return math.inf if misses == 1 else each * math.log(0.01) / math.log(max(misses, 0.01))


def dense():
    matrix = cache(partial(instances.complete_graph, 2000))
    bqm = cache(lambda: model(matrix()))
    betas = (0.02, 0.2)

    @cache
    def jij_model():
        import openjij

        linear, quadratic = dict(bqm().linear), dict(bqm().quadratic)
        return openjij.SASampler(), openjij.BinaryQuadraticModel(linear, quadratic, 0, "SPIN")

    def jij():
        sampler, converted = jij_model()
        return sampler.sample(converted, *betas, num_sweeps=200, num_reads=PEER_READS, sparse=False)

    def bifurcation():
        import simulated_bifurcation
        import torch

        torch.set_num_threads(1)
        torch.manual_seed(0)
        settings = {"agents": 32, "max_steps": 500, "early_stopping": False, "verbose": False}
        couplings = torch.tensor(matrix(), dtype=torch.float32)
        return float(simulated_bifurcation.minimize(couplings, domain="spin", **settings)[1])

    their_best = cache(bifurcation)
    yield Race(
        "Dense, 2,000 spins: 64 reads of 200 sweeps",
        "OpenJij",
        lambda: alone(HopfieldSampler().sample, bqm(), betas, 64, 200, seed=0),
        jij,
        equal_energies,
        repeats=1,
        peer_scale=64 / PEER_READS,
    )
    yield Race(
        "Dense, 2,000 spins: to the peer's best of 32 agents in 500 steps",
        "simulated-bifurcation",
        lambda: alone(optimize.solve, optimize.Ising(matrix()), target=their_best(), seed=0).value,
        bifurcation,
        lambda ours, theirs: ours <= theirs,
        repeats=1,
    )
