"""Repair after neurons are killed, beside the same formulas on the N×N matrix in NumPy."""

import subprocess
import sys
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

import numpy as np

import hopfield as hf
from benchmarks.patterns import mnist, random_signs
from benchmarks.rows import Figure, Race
from hopfield import analysis, damage

LARGE = """
import re, time, numpy as np, hopfield as hf
random = np.random.default_rng(0)
images = random.integers(0, 2, (200, 256, 256), np.uint8)
neurons = random.choice(256 * 256, 100, replace=False)
memory = hf.Hopfield("projection").store(images)
start = time.perf_counter()
hurt = hf.damage.kill(memory, neurons)
healed = hf.damage.repair(hurt, images[hf.damage.choose_reminders(images, neurons)], "{method}")
seconds = time.perf_counter() - start
assert np.array_equal(healed.recall(hf.corrupt(images[::10], flips=0.1)).states, images[::10])
# ru_maxrss would count the parent's memory too.
peak = int(re.search(r"VmHWM:(.*)kB", open("/proc/self/status").read())[1])
print(f"{{seconds:.1f}} s, {{peak / 1024:.0f}} MB")
"""


class Wound:
    """A damaged memory, made when a row first needs it."""

    def __init__(self, neurons, count, killed):
        self.patterns = random_signs(count, neurons)
        self.dead = np.random.default_rng(1).choice(neurons, killed, replace=False)
        self.name = f"N = {neurons:,}, {count} patterns, {killed} killed"

    @cached_property
    def hurt(self):
        return damage.kill(hf.Hopfield("projection").store(self.patterns), self.dead)

    @cached_property
    def matrix(self):
        return self.hurt.couplings.raw()

    @cached_property
    def reminders(self):
        return self.patterns[damage.choose_reminders(self.patterns, self.dead)]

    def repair(self, method):
        return damage.repair(self.hurt, self.reminders, method)

    def repair_matrix(self):
        return damage.repair(hf.Hopfield.from_weights(self.matrix), self.reminders)

    def solve_densely(self):
        dead = self.dead
        values, vectors = np.linalg.eigh(self.matrix)
        weakened = (values > 1e-9) & (values < 1 - 1e-9)
        x, vectors = values[weakened], vectors[:, weakened]
        lost = self.reminders[:, dead].T.astype(float)
        inverse = np.linalg.pinv(lost)
        seen = np.sqrt((1 - x) / x)[:, None] * (vectors.T @ self.reminders.T) @ inverse
        left, _, right = np.linalg.svd(seen, full_matrices=False)
        turn = left @ right
        whole = self.matrix.copy()
        whole[:, dead] = vectors * np.sqrt(x * (1 - x)) @ turn
        whole[dead] = whole[:, dead].T
        whole[np.ix_(dead, dead)] = lost @ inverse - turn.T * x @ turn
        return whole

    def retrain_densely(self):
        whole = self.matrix.copy()
        for reminder in self.reminders.astype(float):
            residue = reminder - whole @ reminder
            whole += np.outer(residue, residue / (reminder @ residue))
        for _ in range(5):  # The 32nd power removes the tail.
            whole = whole @ whole.T
        return whole

    def spectrum(self):
        return analysis.spectrum(self.hurt)

    def spectrum_densely(self):
        return np.linalg.eigvalsh(self.matrix)[::-1]


def same_matrix(healed, matrix):
    return np.abs(healed.couplings.raw() - matrix).max() < 1e-8


def radii(patterns):
    return analysis.radius(hf.Hopfield("projection").store(patterns), update="sync")


def radii_densely(patterns):
    weights = hf.Hopfield("projection").store(patterns).weights.astype(np.float32)
    random, found = np.random.default_rng(0), []
    for pattern in patterns.astype(np.float32):
        turns = random.permuted(np.tile(np.arange(len(pattern)), (40, 1)), axis=1)
        held, failed = 0, len(pattern)
        while failed - held > 1:
            flips = (held + failed) // 2
            states = before = np.where(turns < flips, -pattern, pattern)
            for _ in range(100):
                earlier, before, states = before, states, np.sign(states @ weights)
                if np.array_equal(states, earlier):
                    break
            returned = (states == pattern).all(axis=1).mean() >= 0.9
            held, failed = (flips, failed) if returned else (held, flips)
        found.append(held)
    return np.array(found)


def large(method):
    command = [sys.executable, "-c", LARGE.format(method=method)]
    return subprocess.check_output(command, text=True).strip()


def digits(data):
    images = mnist(data)[:100].reshape(100, 28, 28) > 127
    block = np.zeros((28, 28), bool)
    block[11:17, 11:17] = True
    memory = hf.Hopfield("projection").store(images)
    reminders = images[damage.choose_reminders(images, block)]
    healed = damage.repair(damage.kill(memory, block), reminders)
    return f"{len(reminders)} reminders, error {np.abs(healed.weights - memory.weights).max():.0e}"


def rows(data: Path | None) -> Iterator[Race | Figure]:
    wounds = [Wound(256, 120, 40), Wound(1024, 100, 50), Wound(4096, 200, 100)]
    for wound, repeats in zip(wounds, (5, 3, 1), strict=True):
        race = partial(Race, agree=same_matrix, repeats=repeats)
        exact, dense = partial(wound.repair, "exact"), wound.solve_densely
        yield race(f"Exact repair, {wound.name}", "NumPy `eigh`", exact, dense)
        if wound is not wounds[-1]:
            retrain, dense = partial(wound.repair, "retrain"), wound.retrain_densely
            yield race(f"Retraining, {wound.name}", "NumPy", retrain, dense)
    usual = wounds[1]
    yield Race(
        f"Exact repair of a bare matrix, {usual.name}",
        "NumPy `eigh`",
        usual.repair_matrix,
        usual.solve_densely,
        same_matrix,
    )
    yield Race(
        f"Spectrum, {usual.name}",
        "NumPy `eigvalsh`",
        usual.spectrum,
        usual.spectrum_densely,
        np.allclose,
    )
    yield Race(
        "Attractor radii, N = 256, 120 patterns",
        "NumPy",
        partial(radii, wounds[0].patterns),
        partial(radii_densely, wounds[0].patterns),
        lambda ours, theirs: abs(ours.mean() - theirs.mean()) < 1.5,
        repeats=3,
    )
    for method in ("exact", "retrain"):
        yield Figure(
            f"Kill and repair ({method}), N = 65,536, 200 patterns, 100 killed: time, and peak "
            "memory with storing and recall",
            partial(large, method),
        )
    if data is not None:
        yield Figure("Repair of 100 MNIST digits, 6×6 pixels killed", partial(digits, data))
