"""Each rule's `store` beside plain NumPy. Both sides learn, then check the patterns' stability."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import hopfield as hf
from benchmarks import plain_rules
from benchmarks.patterns import mnist, random_signs
from benchmarks.rows import Figure, Race, duration, time_call

DIRECT = "hebb", "centered", "storkey", "projection", "ridge"
ITERATIVE = "margin", "etam", "mpf"


def store(rule, patterns):
    with warnings.catch_warnings(action="ignore", category=hf.CapacityWarning):
        return hf.Hopfield(rule).store(patterns)


def race(rule, name, patterns, repeats=3):
    def plainly():
        signs = patterns.astype(np.float64)
        weights, thresholds = getattr(plain_rules, rule)(signs)
        return weights, (signs * (signs @ weights.T - thresholds) >= 0).all(axis=1)

    def agree(memory, theirs):
        weights, stable = theirs
        error = np.linalg.norm(memory.weights - weights) / np.linalg.norm(weights)
        if rule in DIRECT:
            return error < 1e-9
        # A search stops near its optimum, by a path that rounding decides.
        return error < 0.3 and np.array_equal(memory.unstable(), np.flatnonzero(~stable))

    work = f"`Hopfield({rule!r}).store`, {name}"
    return Race(work, "plain NumPy", lambda: store(rule, patterns), plainly, agree, repeats)


def unlearning(name, patterns):
    def measure():
        store("unlearning", patterns[:1])
        return duration(time_call(lambda: store("unlearning", patterns)))

    return Figure(f"`Hopfield('unlearning').store`, {name}", measure)


def rows(data: Path | None) -> Iterator[Race | Figure]:
    for rule in DIRECT:
        yield race(rule, "200 × 2,500", random_signs(200, 2500), 1 if rule == "storkey" else 3)
    for rule in ITERATIVE:
        yield race(rule, "60 × 250", random_signs(60, 250))
    if data is not None:
        digits = np.where(mnist(data)[:100] > 127, 1, -1).astype(np.int8)
        for rule in DIRECT + ITERATIVE:
            yield race(rule, "100 MNIST digits", digits, 3 if rule in DIRECT else 1)
        yield unlearning("100 MNIST digits", digits)
