"""The share of cues with 10% flips that each rule recalls exactly."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import hopfield as hf
from benchmarks.patterns import flipped, mnist, random_signs
from benchmarks.rows import Figure

SETS = 3


def exact(rule, pool, counts):
    def share(patterns, seed):
        memory = hf.Hopfield(rule).store(patterns, check=False)
        states = memory.recall(flipped(patterns, 0.1, seed), max_steps=100).states
        return (states == patterns).all(axis=1).mean()

    shares = [[share(pool[k * n : (k + 1) * n], k + 1) for k in range(SETS)] for n in counts]
    return " / ".join(f"{mean:.0%}" for mean in np.mean(shares, axis=1))


def rows(data: Path | None) -> Iterator[Figure]:
    pools = {"random patterns of 256 bits": (random_signs(480, 256), (25, 64, 128, 160))}
    if data is not None:
        pools["MNIST digits"] = np.where(mnist(data) > 127, 1, -1), (10, 100, 300)
    for name, (pool, counts) in pools.items():
        for rule in hf.rules.RULES:
            work = f"`{rule}`, {' / '.join(map(str, counts))} {name}"
            yield Figure(work, partial(exact, rule, pool, counts))
