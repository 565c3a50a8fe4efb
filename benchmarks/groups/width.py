"""Every way to use a memory, on a tiny input, a usual one and ten times that, beside NumPy."""

import copy
from functools import partial

import numpy as np

import hopfield as hf
from benchmarks import plain
from benchmarks.patterns import flipped, random_signs
from benchmarks.rows import Race

# Patterns, their length, and cues.
SEARCHED = [(10, 90, 10), (3000, 700, 200), (30_000, 700, 200)]
PAIRWISE = [(5, 90, 10), (50, 900, 200), (160, 2900, 200)]


def alike(share):
    """That `share` of the answers agree: near a tie, other update orders end elsewhere."""
    return lambda ours, theirs: np.isclose(ours, theirs, atol=2e-3).all(axis=-1).mean() >= share


def race(work, sizes, ours, theirs, agree=None):
    name = f"{work}, {sizes[0]:,} × {sizes[1]:,}"
    return Race(name, "NumPy", ours, theirs, agree or alike(0.95), repeats=3)


def recalling(work, memory, cues, theirs, agree=None, **options):
    sizes = len(memory), memory.neurons
    return race(
        work, sizes, lambda: memory.recall(cues, **options).states, lambda: theirs(cues), agree
    )


def half_hidden(cues):
    return np.where(np.arange(cues.shape[1]) < cues.shape[1] // 2, cues, np.float32("nan"))


def near_duplicates(patterns):
    return flipped(np.repeat(patterns[: len(patterns) // 10], 10, axis=0), 0.02, seed=2)


def dense(count, length, batch):
    patterns = random_signs(count, length, seed=3).astype(np.float32)
    cues, memory = flipped(patterns[:batch], 0.15), hf.DenseMemory().store(patterns, check=False)
    for work, asked, agree in [
        ("one cue", cues[:1], None),
        ("half-hidden cues", half_hidden(cues), None),
        ("cues of noise", random_signs(batch, length, seed=4).astype(np.float32), alike(0.3)),
    ]:
        yield recalling(f"Dense, {work}", memory, asked, lambda x: plain.dense(patterns, x), agree)
    close = near_duplicates(patterns)
    memory, asked = hf.DenseMemory().store(close, check=False), flipped(close[:batch], 0.15)
    yield recalling(
        "Dense, near duplicates", memory, asked, lambda x: plain.dense(close, x), alike(0.7)
    )
    memory = hf.DenseMemory(4).store(patterns, check=False)
    theirs = partial(plain.dense, patterns, degree=4)
    yield recalling("Dense of degree 4, sync", memory, cues, theirs, update="sync")
    theirs = partial(plain.quartic_neuron_by_neuron, patterns)
    yield recalling("Dense of degree 4, async", memory, cues[:10], theirs)


def modern(count, length, batch):
    rng = np.random.default_rng(5)
    patterns = rng.standard_normal((count, length), np.float32)
    cues = patterns[:batch] + 0.7 * rng.standard_normal((batch, length), np.float32)
    close = np.repeat(patterns[: count // 10], 10, axis=0) + 0.05 * patterns[::-1]
    for work, similarity, stored, asked in [
        ("one cue", "euclidean", patterns, cues[:1]),
        ("half-hidden cues", "euclidean", patterns, half_hidden(cues)),
        ("near duplicates", "euclidean", close, close[:batch] + 0.1 * cues),
        *((name, name, patterns, cues) for name in ("euclidean", "dot", "cosine", "manhattan")),
    ]:
        memory = hf.ModernHopfield(similarity=similarity).store(stored, check=False)
        theirs = partial(plain.nearest, stored, similarity=similarity)
        yield recalling(f"Modern, {work}", memory, asked, theirs)
    for separation, beta in [("softmax", 8), ("sparsemax", 0.5), ("entmax", 1)]:
        memory = hf.ModernHopfield(beta / length, separation=separation).store(patterns)
        theirs = partial(plain.blend, patterns, beta=beta / length, separation=separation)
        yield recalling(f"Modern, one {separation} update", memory, cues, theirs, max_steps=1)


def pairwise(count, length, batch):
    patterns = random_signs(count, length, seed=6).astype(np.float32)
    cues = flipped(np.resize(patterns, (batch, length)), 0.1)
    memory = hf.Hopfield().store(patterns)
    weights, order = memory.weights.astype(np.float32), np.arange(length)
    signs = partial(plain.signs_of_products, weights)
    graded = partial(plain.graded_then_signs, weights)
    picks = partial(plain.neuron_by_neuron, weights, at_random=True)
    yield recalling("Pairwise, one cue", memory, cues[:1], signs)
    yield recalling("Pairwise, half-hidden cues", memory, half_hidden(cues), graded)
    yield recalling("Pairwise, sync", memory, cues, signs, update="sync")
    yield recalling("Pairwise, random", memory, cues, picks, update="random")
    given = hf.Hopfield.from_weights(weights)
    yield race(
        "Pairwise, from weights",
        (count, length),
        lambda: given.recall(cues).states,
        lambda: signs(cues),
    )
    many = random_signs(4 * count, length, seed=7).astype(np.float32)
    overloaded, whole = hf.Hopfield("hebb").store(many, check=False), many.T @ many
    np.fill_diagonal(whole, 0)
    theirs = partial(plain.neuron_by_neuron, whole)
    yield recalling("Pairwise, overloaded", overloaded, many[:50], theirs, order=order)


def ridge(patterns, cues):
    gram = patterns @ patterns.T + 0.03 * len(patterns) * np.eye(len(patterns), dtype=np.float32)
    return plain.signs_of_products(patterns.T @ np.linalg.solve(gram, patterns), cues)


def changes(name, make, theirs, count, length):
    """A recall follows each change, since a memory puts off some of its work until then."""
    patterns = random_signs(count, length, seed=8).astype(np.float32)
    memory, cue = make().store(patterns), patterns[-1:]
    added = random_signs(5, length, seed=9).astype(np.float32)

    def our_additions():
        grown = copy.copy(memory)
        return np.vstack([grown.store(one).recall(one).states for one in added[:, None]])

    def their_additions():
        grown = patterns
        return np.vstack([theirs(grown := np.vstack([grown, one]), one) for one in added[:, None]])

    for work, ours, baseline in [
        (
            "store",
            lambda: make().store(patterns).recall(cue).states,
            lambda: theirs(patterns.copy(), cue),
        ),
        ("five stores of one", our_additions, their_additions),
        (
            "forget",
            lambda: copy.copy(memory).forget([0]).recall(cue).states,
            lambda: theirs(np.delete(patterns, 0, axis=0), cue),
        ),
    ]:
        yield race(f"{name}, {work} and a recall", (count, length), ours, baseline)


def rows(data):
    for sizes in SEARCHED:
        yield from dense(*sizes)
        yield from changes("Dense", hf.DenseMemory, plain.dense, *sizes[:2])
        yield from modern(*sizes)
        yield from changes("Modern", hf.ModernHopfield, plain.nearest, *sizes[:2])
    for sizes in PAIRWISE:
        yield from pairwise(*sizes)
        yield from changes("Pairwise", hf.Hopfield, ridge, *sizes[:2])
