"""The threshold of sparsemax and entmax, found without sorting."""

import numpy as np

from hopfield.arguments import Array
from hopfield.memories.partials import Hits


def solve(hits: Hits, cues: int, beta: float, power: int) -> tuple[Array, Array]:
    """Find each cue's τ, for which max(β·(score − best)/power − τ, 0)^power sums to 1.

    Returns each cue's best score beside its τ, and the weight of each hit. The sum is convex in τ,
    so Newton's method climbs to the root from −1 without passing it.
    """
    best = np.full(cues, -np.inf)
    np.maximum.at(best, hits.cue, hits.score.astype(np.float64))
    levels, threshold = (hits.score - best[hits.cue]) * (beta / power), np.full(cues, -1.0)
    cue, level = hits.cue, levels
    for _ in range(100):
        lifted = level - threshold[cue]
        above = lifted > 0
        cue, level, lifted = cue[above], level[above], lifted[above]
        slope = power * np.bincount(cue, lifted ** (power - 1), cues)
        climb = (np.bincount(cue, lifted**power, cues) - 1) / slope
        threshold += climb
        if (climb < -1e-14 * threshold).all():
            break
    weights = np.maximum(levels - threshold[hits.cue], 0) ** power
    return np.stack([best, threshold], axis=1), weights
