"""The learning rules in plain NumPy. Each takes rows of ±1 floats, and returns W and θ."""

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits


def hollow(matrix):
    np.fill_diagonal(matrix, 0)
    return matrix


def hebb(patterns):
    return hollow(patterns.T @ patterns / patterns.shape[1]), 0


def centered(patterns):
    mean = patterns.mean(axis=0)
    weights, _ = hebb(patterns - mean)
    return weights, weights @ mean - np.mean(1 - mean**2) * mean


def storkey(patterns):
    neurons = patterns.shape[1]
    weights = np.zeros((neurons, neurons))
    for pattern in patterns:
        pair = np.stack([pattern, (pattern / 2 - weights @ pattern) / neurons])
        weights *= 1 + 2 / neurons
        weights += pair.T @ pair[::-1].copy()
        hollow(weights)
    return weights, 0


def projection(patterns):
    weights = np.linalg.pinv(patterns) @ patterns
    np.fill_diagonal(weights, 0.1 * weights.diagonal())
    return weights, 0


def ridge(patterns):
    gram = patterns @ patterns.T + 0.03 * len(patterns) * np.eye(len(patterns))
    return hollow(patterns.T @ np.linalg.solve(gram, patterns)), 0


def margin(patterns, tolerance=1e-3):
    """Sequential minimal optimization, of all unfinished neurons at once."""
    gram = patterns @ patterns.T + 1e-3 * np.eye(len(patterns))
    betas, scores, thresholds = np.zeros(patterns.T.shape), -patterns.T.copy(), -patterns[0]
    active = np.flatnonzero(np.ptp(patterns, axis=0))
    while active.size:
        target, beta, score = patterns.T[active], betas[active], scores[active]
        each = np.arange(len(active))
        up = np.where((target > 0) | (beta < 0), score, np.inf).argmin(axis=1)
        down = np.where((target < 0) | (beta > 0), score, -np.inf).argmax(axis=1)
        gap, own = score[each, down] - score[each, up], target[each, up] - target[each, down]
        thresholds[active] = score[each, up] + gap / 2
        step = gap / (2 * gram[0, 0] - 2 * gram[up, down] - own**2 + (up == down))
        step = np.minimum(step, np.where(target[each, up] < 0, -beta[each, up], np.inf))
        step = np.minimum(step, np.where(target[each, down] > 0, beta[each, down], np.inf))
        betas[active, up] += step
        betas[active, down] -= step
        scores[active] += step[:, None] * (gram[up] - gram[down] - own[:, None] * target)
        active = active[gap >= tolerance]
    return hollow(betas @ patterns), thresholds


def etam(patterns, rate=0.005, steps=1500):
    """All neurons at once."""
    free = np.flatnonzero(np.ptp(patterns, axis=0))
    each, on = np.arange(len(free)), patterns.T[free] > 0
    rows, widest = hollow(patterns.T @ patterns)[free], np.full(len(free), -np.inf)
    weights, thresholds = np.zeros((patterns.shape[1],) * 2), -patterns[0]
    for _ in range(steps + 1):
        lengths = np.sqrt(np.vecdot(rows, rows))
        scores = rows @ patterns.T / lengths[:, None]
        up = np.where(on, scores, np.inf).argmin(axis=1)
        down = np.where(on, -np.inf, scores).argmax(axis=1)
        gap = scores[each, up] - scores[each, down]
        wider, widest = gap > widest, np.maximum(gap, widest)
        weights[free[wider]] = rows[wider] / lengths[wider, None]
        thresholds[free[wider]] = (scores[each, down] + gap / 2)[wider]
        rows /= np.maximum(lengths, 1)[:, None]
        rows += rate * (patterns[up] - patterns[down])
        rows[each, free] = 0
    return weights, thresholds


def mpf(patterns, decay=0.01, steps=100, tolerance=1e-4):
    """L-BFGS on all N² weights."""
    neurons, mean = patterns.shape[1], patterns.mean(axis=0)
    deviations = patterns - mean

    def unpack(parameters):
        matrix = parameters[neurons:].reshape(neurons, neurons)
        return hollow(matrix + matrix.T), parameters[:neurons]

    def objective(parameters):
        weights, offsets = unpack(parameters)
        flows = np.exp(-patterns * (deviations @ weights - offsets))
        slope = decay * weights - (flows * patterns).T @ deviations
        gradient = np.append((flows * patterns).sum(axis=0), hollow(slope + slope.T))
        return flows.sum() + decay * np.vdot(weights, weights) / 2, gradient

    options = {"maxiter": steps, "maxcor": 5, "ftol": tolerance}
    start = np.zeros(neurons * (neurons + 1))
    with threadpool_limits(1, "blas"):
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    weights, offsets = unpack(found.x)
    return weights, offsets + weights @ mean
