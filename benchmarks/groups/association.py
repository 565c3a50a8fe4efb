"""The phasor memory, pairs, sequences and the estimators, beside NumPy and scikit-learn."""

import gzip
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, make_classification
from sklearn.impute import KNNImputer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import hopfield as hf
from benchmarks.patterns import flipped, mnist, random_signs
from benchmarks.rows import Figure, Race
from hopfield.sklearn import HopfieldClassifier, HopfieldDenoiser, HopfieldImputer

PHASES = 8
ROOTS = np.exp(2j * np.pi * np.arange(PHASES) / PHASES)


def phasor_recall(neurons, count, cues):
    random = np.random.default_rng(0)
    patterns = random.integers(PHASES, size=(count, neurons))
    noisy = patterns[np.arange(cues) % count]
    noisy = np.where(random.random(noisy.shape) < 0.2, random.permuted(noisy, axis=1), noisy)
    memory, roots = hf.PhasorHopfield(PHASES).store(patterns), ROOTS.astype(np.complex64)
    weights = cache(lambda: memory.weights.T.astype(np.complex64))

    def plainly():
        states, moving = noisy.copy(), np.arange(cues)
        while moving.size:
            angles = np.angle(roots[states[moving]] @ weights())
            after = np.rint(angles * (PHASES / (2 * np.pi))).astype(int) % PHASES
            moved = (after != states[moving]).any(axis=1)
            states[moving], moving = after, moving[moved]
        return states

    return Race(
        f"`PhasorHopfield.recall`, N = {neurons:,}, {count} patterns, {cues:,} cues",
        "NumPy, batched complex64",
        lambda: memory.recall(noisy).states,
        plainly,
        np.array_equal,
    )


def phasor_store(neurons, count):
    patterns = np.random.default_rng(0).integers(PHASES, size=(count, neurons))

    def plainly():
        weights = ROOTS[patterns].T @ np.linalg.pinv(ROOTS[patterns].T)
        np.fill_diagonal(weights, 0)
        return weights @ ROOTS[patterns[0]]

    return Race(
        f"`PhasorHopfield.store` and one field, N = {neurons:,}, {count} patterns",
        "NumPy `V @ pinv(V)`",
        lambda: hf.PhasorHopfield(PHASES).store(patterns).fields(patterns[0]),
        plainly,
        np.allclose,
    )


def pairs(count, length, cues):
    random = np.random.default_rng(0)
    keys, values = random.standard_normal((2, count, length), np.float32)
    noisy = keys[:cues] + 0.3 * random.standard_normal((cues, length), np.float32)
    memory, halves = hf.PairMemory().store(keys, values), np.square(keys).sum(axis=1) / 2
    return Race(
        f"`PairMemory.recall`, {count:,} pairs of {length} + {length} floats, {cues} keys",
        "NumPy, nearest key",
        lambda: memory.recall(noisy).values,
        lambda: values[(noisy @ keys.T - halves).argmax(axis=1)],
        np.array_equal,
    )


def replay(neurons, length, cues):
    frames = random_signs(length, neurons)
    noisy = flipped(frames[np.arange(cues) % length], 0.1)
    memory = hf.SequenceMemory().store(frames, cyclic=True)
    weights = cache(lambda: memory.weights.T.astype(np.float32))

    def plainly():
        states, path = noisy.astype(np.float32), np.empty((cues, length, neurons), np.int8)
        for step in range(length):
            path[:, step] = states = np.sign(states @ weights())
        return path

    return Race(
        f"`SequenceMemory.replay`, N = {neurons:,}, {length} frames, {cues} cues",
        "NumPy `sign(S @ W)`",
        lambda: memory.replay(noisy).states,
        plainly,
        np.array_equal,
    )


def paired_associates(length, count, lists):
    items = random_signs(lists * 2 * count, length).reshape(lists, 2, count, length)

    def ours():
        learners = (hf.PairedAssociates(seed=seed) for seed in range(lists))
        return np.mean(
            [
                learner.store(keys, values).recall(keys, seed=0).success
                for learner, (keys, values) in zip(learners, items, strict=True)
            ]
        )

    def plainly():
        random, successes = np.random.default_rng(0), []
        for keys, values in items.astype(np.float32):
            weights = np.zeros((2 * length, 2 * length), np.float32)
            chances = np.full_like(weights, 0.6)
            for pair in np.hstack([keys, values]):
                chances[length:, :length] = chances[:length, length:] = random.normal(0.6, 0.2)
                weights += np.outer(pair, pair) * (
                    random.random(weights.shape, np.float32) < chances
                )
            np.fill_diagonal(weights, 0)
            states = np.hstack([keys, random.choice(np.float32([-1, 1]), values.shape)])
            for _ in range(50):
                before = states.copy()
                for neuron in length + random.permutation(length):
                    states[:, neuron] = np.sign(states @ weights[neuron] + states[:, neuron] / 2)
                if (states == before).all():
                    break
            successes.append((states[:, length:] * values).mean(axis=1) > 0.95)
        return np.mean(successes)

    return Race(
        f"`PairedAssociates`, study and test {lists} lists of {count} pairs of {length} bits",
        "NumPy, batched over cues",
        ours,
        plainly,
        lambda first, second: abs(first - second) < 0.1,
    )


def estimators(name, rows, classes, gapped):
    """Each estimator's `fit` and one use, timed, and their quality on held-out rows."""
    train, test, taught, truth = train_test_split(rows, classes, random_state=0)
    random, shape = np.random.default_rng(0), f"{name}, {len(train):,} × {rows.shape[1]}"
    whole = test[:gapped]
    cues = np.where(random.random(whole.shape) < 0.3, np.nan, whole)
    noisy = test + random.normal(0, rows.std() / 2, test.shape)

    def accuracy(kind):
        return kind().fit(train, taught).score(test, truth)

    def error(kind):
        misses = kind().fit(train).transform(cues) - whole
        return np.sqrt(np.square(misses[np.isnan(cues)]).mean())

    yield Race(
        f"`HopfieldClassifier`, {shape}, {len(test):,} rows",
        "`KNeighborsClassifier`",
        lambda: accuracy(HopfieldClassifier),
        lambda: accuracy(KNeighborsClassifier),
        lambda ours, theirs: ours > theirs - 0.01,
    )
    yield Race(
        f"`HopfieldImputer`, {shape}, {len(cues):,} rows with 30% gaps",
        "`KNNImputer`",
        lambda: error(HopfieldImputer),
        lambda: error(KNNImputer),
        lambda ours, theirs: ours < 1.02 * theirs,
        repeats=3,
    )
    yield Race(
        f"`HopfieldDenoiser`, {shape}, {len(test):,} rows",
        "`NearestNeighbors`",
        lambda: HopfieldDenoiser().fit(train).transform(noisy),
        lambda: train[NearestNeighbors().fit(train).kneighbors(noisy, 1, False)[:, 0]],
        np.array_equal,
    )
    yield Figure(
        f"Accuracy on {name}: ours / `KNeighborsClassifier`",
        lambda: f"{accuracy(HopfieldClassifier):.1%} / {accuracy(KNeighborsClassifier):.1%}",
    )
    yield Figure(
        f"RMS error in the gaps of {name}: ours / `KNNImputer`",
        lambda: f"{error(HopfieldImputer):.3g} / {error(KNNImputer):.3g}",
    )


def rows(data: Path | None) -> Iterator[Race | Figure]:
    yield from (phasor_recall(*size) for size in ((100, 8, 1), (1000, 60, 1000), (4000, 200, 200)))
    yield phasor_store(1000, 60)
    yield from (pairs(*size) for size in ((100, 30, 1), (5000, 100, 500), (50_000, 300, 500)))
    yield from (replay(*size) for size in ((100, 10, 1), (1000, 100, 50), (4000, 200, 10)))
    yield from (paired_associates(*size) for size in ((70, 12, 50), (400, 100, 2)))
    yield from estimators("digits", *load_digits(return_X_y=True), gapped=450)
    table = make_classification(40_000, 5, n_informative=3, random_state=0)
    yield from estimators("a random table", *table, gapped=500)
    if data is not None:
        idx = gzip.decompress((data / "mnist" / "t10k-labels-idx1-ubyte.gz").read_bytes())
        images = mnist(data).astype(np.float32)
        yield from estimators("MNIST", images, np.frombuffer(idx, np.uint8, offset=8), gapped=100)
