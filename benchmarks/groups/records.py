"""How soon `solve`, with its default settings, reaches the records of Max-Cut and QUBO."""

import time
import tracemalloc
from functools import partial

import numpy as np

from benchmarks import instances
from benchmarks.rows import Figure, duration
from hopfield import optimize

# The calls made on each instance, and the seconds that one may take.
TRIALS = {
    **dict.fromkeys(["G1", "G11", "G43"], (200, 0.25)),
    **dict.fromkeys(["bqp250-1", "bqp250-2", "bqp500-1", "bqp500-2"], (200, 0.1)),
    **dict.fromkeys(["G22", "G14", "G70"], (5, 60)),
    "G55": (3, 60),
}


def rows(data):
    if data:
        for name, (calls, seconds) in TRIALS.items():
            yield Figure(f"{name}: time to the record", partial(record, data, name, calls, seconds))
        for name in ("G22", "G55"):
            yield Figure(f"{name}: each method's shortfall in 1 s", partial(methods, data, name))
    yield Figure("A million spins: square lattice", partial(million, instances.lattice, 1000, 2))
    yield Figure("A million spins: degree 6", partial(million, instances.random_graph, 10**6, 6))


def record(data, name, calls, seconds):
    problem, best = instances.public(data, name)
    optimize.solve(problem, sweeps=1)  # Loads the kernels.
    found = [optimize.solve(problem, target=best, seconds=seconds, seed=s) for s in range(calls)]
    times = [solution.seconds for solution in found]
    if misses := [solution.value for solution in found if solution.stopped != "target"]:
        shortfall = max(abs(value - best) for value in misses)
        return f"{len(misses)} of {calls} calls of {seconds} s miss it, by up to {shortfall:g}"
    percent, label = (99, "99th percentile") if calls >= 100 else (100, "longest")
    median, tail = map(duration, np.percentile(times, [50, percent]))
    return f"median {median}, {label} {tail} ({calls} calls)"


def methods(data, name):
    problem, best = instances.public(data, name)
    values = {
        method: optimize.solve(problem, method=method, seconds=1, seed=0).value
        for method in problem.methods
    }
    return ", ".join(f"{method} {best - value:g}" for method, value in values.items())


def million(make, *arguments):
    edges = make(*arguments)
    optimize.solve(optimize.MaxCut(make(10, arguments[1])), sweeps=1)  # Loads the kernels.
    tracemalloc.start()
    start = time.perf_counter()
    problem = optimize.MaxCut(edges)
    built = time.perf_counter()
    solution = optimize.solve(problem, seconds=2, seed=0)
    solved, peak = time.perf_counter(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    energy = (edges.sum() - 2 * solution.value) / problem.size
    return (
        f"built in {duration(built - start)}; seconds=2 took {duration(solved - built)}, "
        f"for {energy:.4f} a spin; at most {peak / edges.nnz:.0f} bytes an edge"
    )
