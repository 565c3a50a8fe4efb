"""How soon `solve`, with its default settings, reaches the records of constrained problems."""

import csv
import statistics
from functools import partial

import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.sparse.csgraph import dijkstra

from benchmarks import instances
from benchmarks.rows import Figure, Race, duration
from hopfield import optimize

FAMILIES = ("tsplib", "qaplib", "jobshop", "dimacs")
CALLS, SECONDS = 5, 10


def rows(data):
    if data:
        with (data / "best_known.csv").open() as file:
            listed = [row for row in csv.DictReader(file) if row["family"] in FAMILIES]
        for row in listed:
            work = f"{row['family']} {row['instance']}: time to the record"
            yield Figure(work, partial(record, data, row["instance"]))
    yield against_scipy(50)
    for side in (100, 500):
        yield against_dijkstra(side)


def record(data, name):
    """Calls with new seeds, until there are `CALLS` or they have used `SECONDS`."""
    problem, best = instances.public(data, name)
    found = []
    while len(found) < CALLS and sum(solution.seconds for solution in found) < 0.9 * SECONDS:
        found.append(optimize.solve(problem, target=best, seconds=SECONDS, seed=len(found)))
    if misses := [solution.value for solution in found if solution.value > best]:
        gap = max(misses) / best - 1
        return (
            f"{len(misses)} of {len(found)} calls of {SECONDS} s miss it, by up to {100 * gap:.2g}%"
        )
    times = [solution.seconds for solution in found]
    median, longest = duration(statistics.median(times)), duration(max(times))
    return f"median {median}, longest {longest} ({len(found)} calls)"


def against_dijkstra(side):
    streets = abs(instances.lattice(side, 2)).tocsr()
    streets.data = np.random.default_rng(0).uniform(1, 2, streets.nnz)
    streets, goal = streets + streets.T, side * (side // 3) + side // 3

    def ours():
        return optimize.solve(optimize.Routing(streets, 0, goal)).value

    def theirs():
        return dijkstra(streets, indices=0, return_predecessors=True)[0][goal]

    return Race(f"A route on a {side}×{side} grid", "SciPy dijkstra", ours, theirs, np.isclose)


def against_scipy(size, restarts=100):
    halves = np.triu(np.random.default_rng(0).integers(100, size=(2, size, size)), 1)
    flows, distances = halves + halves.transpose(0, 2, 1)
    found = {}

    def theirs():
        options = {"P0": "randomized", "rng": np.random.default_rng(0)}
        tries = (quadratic_assignment(flows, distances, options=options) for _ in range(restarts))
        return min(result.fun for result in tries)

    def ours():
        target = found.get("cost") or found.setdefault("cost", theirs())
        return optimize.solve(optimize.Qap(flows, distances), target=target, seed=0).value

    work = f"Random assignment of size {size}, to the peer's cost"
    peer = f"SciPy quadratic_assignment, best of {restarts}"
    return Race(work, peer, ours, theirs, lambda mine, other: mine <= other, repeats=3)
