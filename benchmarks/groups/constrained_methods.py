"""The three methods for constrained problems side by side, and the original's valid tours."""

from functools import partial

import numpy as np

from benchmarks import instances
from benchmarks.rows import Figure
from hopfield import optimize

TOURS = ["burma14", "bays29", "att48", "eil51", "berlin52", "kroA100"]
OTHERS = ["br17", "nug30", "chr25a", "tai50a", "ft06", "ft10", "DSJC125.1", "le450_5a"]
SECONDS, RUNS = 2, 40


def rows(data):
    if data:
        for name in TOURS + OTHERS:
            yield Figure(f"{name}: above the record after {SECONDS} s", partial(gaps, data, name))
        for name in ("burma14", "bays29", "berlin52"):
            yield Figure(f"{name}: valid tours of hopfield-tank", partial(valid_tours, data, name))


def gaps(data, name):
    problem, best = instances.public(data, name)
    found = (
        optimize.solve(problem, method=method, target=best, seconds=SECONDS, seed=0)
        for method in problem.methods
    )
    return ", ".join(
        f"{each.method} {f'{each.value / best - 1:.1%}' if each.feasible else 'invalid'}"
        for each in found
    )


def valid_tours(data, name):
    problem, best = instances.public(data, name)
    run = partial(optimize.solve, problem, method="hopfield-tank", sweeps=500, searches=1)
    reports = []
    for share in (1, 0.6, 0.4):
        penalty = share * problem.energy().penalty
        lengths = np.array([run(penalty=penalty, seed=seed).value for seed in range(RUNS)])
        valid = lengths[np.isfinite(lengths)]
        excess = f", on average {valid.mean() / best - 1:.0%} too long" if len(valid) else ""
        reports.append(f"penalty ×{share}: {len(valid)} of {RUNS}{excess}")
    return "; ".join(reports)
