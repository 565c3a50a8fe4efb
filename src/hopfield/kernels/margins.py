"""Training each neuron, as a linear classifier of the patterns, through their Gram matrix.

A neuron's weights are Σ β ξ over the patterns ξ, with the neuron itself left out. Both rules move
along the difference of two patterns, so a step adds two rows of the Gram matrix to the patterns'
scores. `targets` has a row of ±1 for each neuron, and every row is padded with zeros.
"""

import math

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import bare_kernel, inline

LANES = 16
ROOM = 4
"""The rows of scratch that a kernel needs."""

_SCORES, _RISING, _FALLING, _SPARE = range(ROOM)
_TINY = 1e-9


@inline
def _move(
    gram: Array, target: Array, room: Array, up: int, down: int, step: float, keep: float
) -> tuple[int, int]:
    """Add `step` times pattern `up` less pattern `down`, then scale by `keep`.

    Returns the lowest-scoring pattern that may rise, and the highest-scoring one that may fall.
    One that may not has infinity in that row of `room`.
    """
    width, own = gram.shape[1], target[up] - target[down]
    lowest, highest = simd.splat(np.inf, LANES), simd.splat(-np.inf, LANES)
    numbers = low = high = simd.lane_numbers(lowest)
    for at in range(0, width, LANES):
        change = simd.load(gram, up * width + at, LANES) - simd.load(gram, down * width + at, LANES)
        change -= simd.load(target, at, LANES) * own
        scores = simd.multiply_add(change, step, simd.load(room, at, LANES)) * keep
        simd.store(room, at, scores)
        rising = scores + simd.load(room, _RISING * width + at, LANES)
        falling = scores - simd.load(room, _FALLING * width + at, LANES)
        low, lowest = simd.where(rising < lowest, numbers, low), simd.minimum(rising, lowest)
        high, highest = simd.where(falling > highest, numbers, high), simd.maximum(falling, highest)
        numbers += LANES
    first = simd.smallest(simd.where(lowest == simd.smallest(lowest), low, width))
    last = simd.smallest(simd.where(highest == simd.largest(highest), high, width))
    return int(first), int(last)


@inline
def _squared_distance(gram: Array, target: Array, up: int, down: int) -> float:
    own = target[up] - target[down]
    return float(gram[up, up] + gram[down, down] - 2 * gram[up, down] - own * own)


@inline
def _permit(room: Array, pattern: int, target: float, weight: float) -> None:
    """A pattern's β has the sign of its target, so from 0 it can move only one way."""
    room[_RISING, pattern] = 0.0 if target > 0 or weight < 0 else np.inf
    room[_FALLING, pattern] = 0.0 if target < 0 or weight > 0 else np.inf


@inline
def _start(gram: Array, target: Array, beta: Array, room: Array) -> float:
    """Score each pattern by its field under `beta`, and return the weights' squared length."""
    width, own, square = target.size, 0.0, 0.0
    for pattern in range(width):
        room[_SCORES, pattern] = 0.0
    for pattern in range(width):
        weight = beta[pattern]
        if weight != 0:
            own += weight * target[pattern]
            for at in range(0, width, LANES):
                row = simd.load(gram, pattern * width + at, LANES)
                simd.store(room, at, simd.multiply_add(row, weight, simd.load(room, at, LANES)))
    for pattern in range(width):
        room[_SCORES, pattern] -= own * target[pattern]
        square += beta[pattern] * room[_SCORES, pattern]
    return square


@bare_kernel
def widest(
    gram: Array,
    steps: int,
    tolerance: float,
    room: Array,
    targets: Array,
    betas: Array,
    thresholds: Array,
    finished: Array,
) -> None:
    """Move `betas` toward the shortest weights that give every pattern a support of 1.

    Each step strengthens the worst-held pattern, by the best amount, against the one that keeps
    the threshold free. A score is a pattern's field less its target.
    """
    for neuron in range(targets.shape[0]):
        if finished[neuron]:
            continue
        target, beta = targets[neuron], betas[neuron]
        _start(gram, target, beta, room)
        for pattern in range(target.size):
            room[_SCORES, pattern] -= target[pattern]
            _permit(room, pattern, target[pattern], beta[pattern])
        up, down, step = 0, 0, 0.0
        for taken in range(steps + 1):
            up, down = _move(gram, target, room, up, down, step, 1.0)
            gap = room[_SCORES, down] - room[_SCORES, up]
            if gap < tolerance or taken == steps:
                finished[neuron] = gap < tolerance
                break
            step = gap / _squared_distance(gram, target, up, down)
            step = min(step, -beta[up]) if target[up] < 0 else step
            step = min(step, beta[down]) if target[down] > 0 else step
            beta[up] += step
            beta[down] -= step
            _permit(room, up, target[up], beta[up])
            _permit(room, down, target[down], beta[down])
        thresholds[neuron] = (room[_SCORES, up] + room[_SCORES, down]) / 2


@bare_kernel
def rotate(
    gram: Array,
    steps: int,
    rate: float,
    room: Array,
    targets: Array,
    betas: Array,
    thresholds: Array,
    finished: Array,
) -> None:
    """Turn `betas` toward the closest pair of patterns on either side, and keep the best.

    Weights longer than 1 are cut back. Shorter ones are not stretched, so that a hyperplane that
    faces the wrong way can pass through zero. No neuron is ever `finished`.
    """
    for neuron in range(targets.shape[0]):
        target, best_beta = targets[neuron], betas[neuron]
        square = _start(gram, target, best_beta, room)
        for pattern in range(target.size):
            room[_SPARE, pattern] = best_beta[pattern]
            _permit(room, pattern, target[pattern], 0.0)
        up, down, step, best = 0, 0, 0.0, -np.inf
        scale = 1.0  # The present β is this times the spare row.
        for _ in range(steps + 1):
            keep = 1 / math.sqrt(max(square, 1.0))
            up, down = _move(gram, target, room, up, down, step, keep)
            square, scale = min(square, 1.0), scale * keep
            if scale < _TINY:
                for pattern in range(target.size):
                    room[_SPARE, pattern] *= scale
                scale = 1.0
            gap = room[_SCORES, up] - room[_SCORES, down]
            stretch = 1 / math.sqrt(square) if square > _TINY else 0.0
            if gap * stretch > best:
                best, thresholds[neuron] = gap * stretch, stretch * (room[_SCORES, down] + gap / 2)
                for pattern in range(target.size):
                    best_beta[pattern] = stretch * scale * room[_SPARE, pattern]
            step = rate
            room[_SPARE, up] += step / scale
            room[_SPARE, down] -= step / scale
            square += step * (2 * gap + step * _squared_distance(gram, target, up, down))
