"""The models written plainly in NumPy, one cue and one neuron at a time."""

import numpy as np


def random_signs(seed, *shape):
    return np.random.default_rng(seed).choice([-1, 1], shape)


def flipped(patterns, share, seed=0):
    """±1 patterns with exactly `share` of each one's entries negated."""
    flat = patterns.reshape(len(patterns), -1)
    ranks = np.random.default_rng(seed).random(flat.shape).argsort(axis=1)
    return np.where(ranks < round(share * flat.shape[1]), -flat, flat).reshape(patterns.shape)


def decide(field, spin, ties):
    if field == 0:
        return 1 if ties == "up" else spin
    return 1 if field > 0 else -1


def sweep(field, state, order, ties="keep", synchronous=False):
    """One sweep under `field(state, neuron)`, which must give exactly 0 for a tie."""
    before, state = state, state.copy()
    for neuron in order:
        state[neuron] = decide(field(before if synchronous else state, neuron), state[neuron], ties)
    return state


def run(field, state, order, steps, **options):
    """The state after at most `steps` sweeps, and how many changed it."""
    for taken in range(steps):
        before, state = state, sweep(field, state, order, **options)
        if np.array_equal(before, state):
            return state, taken
    return state, steps


def pairwise_field(weights, thresholds=None):
    def field(state, neuron):
        value = weights[neuron] @ state - (0 if thresholds is None else thresholds[neuron])
        return 0 if abs(value) <= 1e-11 * np.abs(weights).max() else value

    return field


def dense_field(patterns, degree=None):
    def field(state, neuron):
        column = patterns[:, neuron]
        rest = patterns @ state - column * state[neuron]
        if degree is None:
            pulls = np.exp(rest - rest.max())
            return 0 if abs(column @ pulls) < 1e-11 * pulls.sum() else column @ pulls
        rest, column = rest.astype(object), column.astype(object)
        return ((rest + column) ** degree - (rest - column) ** degree).sum()

    return field


def scores(patterns, cue, similarity, known=None):
    if known is not None:
        patterns, cue = patterns[:, known], cue[known]
    patterns, cue = patterns.astype(float), cue.astype(float)
    return {
        "euclidean": lambda: -((patterns - cue) ** 2).sum(axis=1) / 2,
        "manhattan": lambda: -np.abs(patterns - cue).sum(axis=1),
        "dot": lambda: patterns @ cue,
        "cosine": lambda: patterns @ cue / np.linalg.norm(patterns, axis=1) / np.linalg.norm(cue),
    }[similarity]()


def separate(logits, separation):
    logits = logits - logits.max()
    if separation == "softmax":
        return np.exp(logits) / np.exp(logits).sum()
    power = {"sparsemax": 1, "entmax": 2}[separation]
    low, high = -1.0, 0.0
    for _ in range(60):
        middle = (low + high) / 2
        weights = np.maximum(logits / power - middle, 0) ** power
        low, high = (middle, high) if weights.sum() > 1 else (low, middle)
    return weights
