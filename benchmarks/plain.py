"""The memories as one would write them in NumPy, with float32 products. Each returns states."""

import numpy as np
from scipy.spatial.distance import cdist


def until_rest(update, cues, most=100):
    states, moving = cues.copy(), np.arange(len(cues))
    for _ in range(most):
        before = states[moving]
        states[moving] = after = update(before)
        moving = moving[(after != before).any(axis=1)]
        if not moving.size:
            break
    return states


def signs_of_products(weights, cues):
    return until_rest(lambda states: np.sign(states @ weights), cues)


def neuron_by_neuron(weights, cues, at_random=False):
    rng, neurons = np.random.default_rng(0), len(weights)

    def sweep(states):
        states = states.copy()
        for neuron in rng.integers(neurons, size=neurons) if at_random else range(neurons):
            fields = states @ weights[neuron]
            states[:, neuron] = np.where(fields == 0, states[:, neuron], np.sign(fields))
        return states

    def random_sweeps(states):
        """Random picks miss neurons, so a state is swept for as long as any neuron would flip."""
        while (np.sign(states @ weights) != states).any():
            states = sweep(states)
        return states

    return random_sweeps(cues) if at_random else until_rest(sweep, cues)


def graded_then_signs(weights, cues):
    unknown, graded = np.isnan(cues), np.nan_to_num(cues)
    for _ in range(20):
        graded = np.where(unknown, np.clip(graded @ weights, -1, 1), cues)
    return signs_of_products(weights, np.sign(graded))


def quartic_neuron_by_neuron(patterns, cues):
    def sweep(states):
        states, overlaps = states.copy(), states @ patterns.T
        for neuron, entries in enumerate(patterns.T):
            overlaps -= states[:, neuron, None] * entries
            states[:, neuron] = np.sign((overlaps * overlaps + 1) * overlaps @ entries)
            overlaps += states[:, neuron, None] * entries
        return states

    return until_rest(sweep, cues)


def dense(patterns, cues, degree=None):
    def update(states):
        overlaps = states @ patterns.T
        if degree is None:
            pulls = np.exp(np.maximum(overlaps - overlaps.max(axis=1, keepdims=True), -60))
        else:
            pulls = np.prod([overlaps] * (degree - 1), axis=0)
        return np.sign(pulls @ patterns)

    return until_rest(update, np.nan_to_num(cues))


def scores(patterns, cues, similarity):
    if similarity == "manhattan":
        return -cdist(cues, patterns, "cityblock")
    if (unknown := np.isnan(cues)).any():
        return np.where(unknown, 0, cues) @ patterns.T - ~unknown @ (patterns**2).T / 2
    products = cues @ patterns.T
    if similarity == "dot":
        return products
    squares = np.einsum("ij,ij->i", patterns, patterns)
    return products - squares / 2 if similarity == "euclidean" else products / np.sqrt(squares)


def nearest(patterns, cues, similarity="euclidean"):
    def update(states):
        return patterns[scores(patterns, states, similarity).argmax(axis=1)]

    # Only under a distance is every pattern known to be at rest.
    return until_rest(update, cues) if similarity in ("dot", "cosine") else update(cues)


def blend(patterns, cues, beta, separation):
    """One update under the Euclidean score."""
    logits = beta * scores(patterns, cues, "euclidean")
    logits -= logits.max(axis=1, keepdims=True)
    if separation == "softmax":
        weights = np.exp(np.maximum(logits, -60))
        return weights @ patterns / weights.sum(axis=1, keepdims=True)
    power = 1 if separation == "sparsemax" else 2
    logits /= power
    ranked, count = -np.sort(-logits), np.arange(1, len(patterns) + 1, dtype=np.float32)
    means = ranked.cumsum(axis=1) / count
    if power == 1:
        cuts = means - 1 / count
    else:
        variances = (ranked**2).cumsum(axis=1) / count - means**2
        cuts = means - np.sqrt(np.maximum(1 / count - variances, 0))
    cut = np.take_along_axis(cuts, (cuts < ranked).sum(axis=1, keepdims=True) - 1, axis=1)
    return np.maximum(logits - cut, 0) ** power @ patterns
