"""The weights of sparsemax and 1.5-entmax, found without sorting.

They are max(β·(score − best)/power − τ, 0)^power, with the τ at which they sum to 1. Each cue's
scores are a stretch of one flat array, from its entry in `starts` to the next.
"""

from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.jit import inline, kernel

_LANES = 16


@inline
def _threshold(levels: Array, count: int, power: int) -> Any:
    """The sum is convex in τ, so Newton's method climbs to the root from −1 without passing it."""
    threshold = -1.0
    for _ in range(100):
        supports = sums = squares = simd.splat(0.0, _LANES)
        for at in range(0, count, _LANES):
            lifted = simd.maximum(simd.load(levels, at, _LANES) - threshold, 0.0)
            supports += simd.where(lifted > 0, 1.0, 0.0)
            sums, squares = sums + lifted, simd.multiply_add(lifted, lifted, squares)
        if power == 1:
            climb = (simd.total(sums) - 1) / simd.total(supports)
        else:
            climb = (simd.total(squares) - 1) / (2 * simd.total(sums))
        threshold += climb
        if climb < -1e-14 * threshold:
            break
    return threshold


@kernel
def thresholds(scores: Array, starts: Array, beta: float, power: int) -> tuple[Array, Array]:
    """Each cue's best score, and its τ."""
    best, found = np.empty(len(starts) - 1), np.empty(len(starts) - 1)
    levels = np.empty(len(scores) + _LANES)
    for cue in range(len(best)):
        own, count = scores[starts[cue] : starts[cue + 1]], 0
        best[cue] = -np.inf
        for score in own:
            best[cue] = max(best[cue], score)
        for score in own:
            levels[count] = (score - best[cue]) * (beta / power)
            count += levels[count] > -1
        levels[count : count + _LANES] = -1
        found[cue] = _threshold(levels, count, power)
    return best, found


@kernel
def weigh(
    scores: Array, starts: Array, best: Array, threshold: Array, beta: float, power: int
) -> tuple[Array, Array]:
    """Each score's weight; and for each cue, the mean score plus the Tsallis entropy over β."""
    weights, potential = np.empty_like(scores), np.empty(len(best))
    for cue in range(len(best)):
        mean, moment = 0.0, 0.0
        for at in range(starts[cue], starts[cue + 1]):
            lifted = max((scores[at] - best[cue]) * (beta / power) - threshold[cue], 0.0)
            weights[at] = weight = lifted if power == 1 else lifted * lifted
            mean, moment = mean + weight * scores[at], moment + weight * lifted
        potential[cue] = mean + (1 - moment) * power * power / ((power + 1) * beta)
    return weights, potential


@kernel
def scatter(
    weights: Array, columns: Array, starts: Array, first: int, out: Array, counts: Array
) -> None:
    """Spread each cue's weights over a row of `out`, whose columns count from `first`.

    Each cue's `columns` must rise. `counts` gets the number of weights in each row.
    """
    for cue in range(len(out)):
        own = columns[starts[cue] : starts[cue + 1]]
        start, stop = np.searchsorted(own, first), np.searchsorted(own, first + out.shape[1])
        counts[cue] = stop - start
        for at in range(start, stop):
            out[cue, own[at] - first] = weights[starts[cue] + at]
