"""What a second thread gains on batches, and what the first run costs."""

import os
import subprocess
import sys
import time
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

import hopfield as hf
from benchmarks import instances
from benchmarks.groups.annealer import model
from benchmarks.patterns import flipped, random_signs
from benchmarks.rows import Figure, Race, duration
from hopfield.dimod import HopfieldSampler
from hopfield.kernels.threads import use_threads

FIRST_USES = {
    "`Hopfield`": "hf.Hopfield().store(np.eye(9) > 0).recall(np.eye(9) > 0)",
    "`DenseMemory`": "hf.DenseMemory().store(np.tri(99)[::9]).recall(np.tri(99))",
    "`ModernHopfield`": "hf.ModernHopfield().store(np.eye(9)).recall(np.eye(9))",
    "`solve` on a Max-Cut": "hf.optimize.solve(hf.optimize.MaxCut(np.tri(99, k=-1)), sweeps=9)",
    "`solve` on a tour": "hf.optimize.solve(hf.optimize.Tsp(1 - np.eye(20)), sweeps=9)",
}


def two_threads(work, call):
    def on(threads):
        with use_threads(threads):
            return call()

    return Race(work, "one thread", partial(on, 2), partial(on, 1), np.array_equal, repeats=9)


def recalling(name, memory, patterns, count):
    cues = flipped(np.resize(patterns, (count, patterns.shape[1])), 0.1)
    memory.store(patterns, check=False)
    work = f"{name}, {len(patterns):,} × {patterns.shape[1]:,}, {count:,} cues"
    return two_threads(work, lambda: memory.recall(cues).index)


def first_use(line):
    times = []
    with TemporaryDirectory() as cache:
        for _ in range(2):
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", f"import numpy as np, hopfield as hf; {line}"],
                env=os.environ | {"NUMBA_CACHE_DIR": cache},
                check=True,
            )
            times.append(duration(time.perf_counter() - start))
    return "{}, then {}".format(*times)


def rows(data):
    yield recalling("`DenseMemory`", hf.DenseMemory(), random_signs(200_000, 1024), 2048)
    yield recalling("`ModernHopfield`", hf.ModernHopfield(), random_signs(50_000, 384), 2048)
    yield recalling("`Hopfield`", hf.Hopfield(), random_signs(400, 4096), 2048)
    problem = model(instances.random_graph(1500, 12))
    yield two_threads(
        "`HopfieldSampler`, 1,500 spins, 2,048 reads",
        lambda: HopfieldSampler().sample(problem, num_reads=2048, seed=0).record.energy,
    )
    for name, line in FIRST_USES.items():
        yield Figure(f"A new process's first use of {name}", partial(first_use, line))
