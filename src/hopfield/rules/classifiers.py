"""What the rules that train each neuron as a linear classifier share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from hopfield import progress
from hopfield.arguments import Array, check_allocation
from hopfield.rules.couplings import Couplings, as_columns


def train_neurons(
    patterns: Array,
    train: Callable[..., None],
    steps: int,
    setting: float,
    *,
    softness: float = 0.0,
    start: float = 0.0,
) -> Couplings:
    """Run a kernel of `kernels.margins` on every neuron, with `softness` on the Gram diagonal.

    The weights begin as `start` times Hebb's. A neuron on which all patterns agree gets none, and
    a threshold that pins it.
    """
    from hopfield.kernels import margins
    from hopfield.kernels.threads import LONGEST_PIECE, for_rows

    count, neurons = patterns.shape
    check_allocation(f"the overlaps of {count:,} patterns with each other", 8 * count**2)
    padded = np.pad(patterns, ((0, -count % margins.LANES), (0, 0)))
    gram = padded @ padded.T
    gram[np.diag_indices(count)] += softness
    free = np.flatnonzero(np.ptp(patterns, axis=0))
    targets = np.ascontiguousarray(padded.T[free])
    betas, learned = start * targets, np.empty(len(free))
    finished = np.zeros(len(free), bool)
    step_cost = 20 + count / 4
    stride = max(int(LONGEST_PIECE / step_cost), 4 * count)  # Resuming costs up to `count` steps.
    rounds = range(0, max(steps, 1), stride)

    def work(steps: int, rows: slice) -> None:
        parts = (each[rows] for each in (targets, betas, learned, finished))
        train(gram, steps, float(setting), np.empty((margins.ROOM, len(gram))), *parts)
        advance(rows.stop - rows.start)

    with progress.task("Learning", len(free) * len(rounds)) as advance:
        for done in rounds:
            now = min(stride, steps - done)
            for_rows(partial(work, now), len(free), (now + count) * step_cost)
            if finished.all():
                break
    left, thresholds = np.zeros((neurons, count)), -patterns[0]
    left[free], thresholds[free] = betas[:, :count], learned
    couplings = Couplings.zero(neurons).plus(left, as_columns(patterns)).desaturated(0)
    return replace(couplings, thresholds=thresholds)
