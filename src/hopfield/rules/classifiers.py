"""What the rules that train each neuron as a linear classifier share."""

from collections.abc import Callable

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
    from_hebb: bool = False,
) -> Couplings:
    """Run a kernel of `kernels.margins` on every neuron, with `softness` on the Gram diagonal.

    A neuron on which all patterns agree gets no weights, and a threshold that pins it.
    """
    from hopfield.kernels import margins
    from hopfield.kernels.threads import for_rows

    count, neurons = patterns.shape
    check_allocation(f"the overlaps of {count:,} patterns with each other", 8 * count**2)
    padded = np.pad(patterns, ((0, -count % margins.LANES), (0, 0)))
    gram = padded @ padded.T
    gram[np.diag_indices(count)] += softness
    free = np.flatnonzero(np.ptp(patterns, axis=0))
    targets = np.ascontiguousarray(padded.T[free])
    betas = targets @ gram - count * targets if from_hebb else np.zeros_like(targets)
    learned = np.empty(len(free))

    def work(rows: slice) -> None:
        room = np.empty((margins.ROOM, len(gram)))
        train(gram, steps, float(setting), room, targets[rows], betas[rows], learned[rows])
        advance(rows.stop - rows.start)

    with progress.task("Learning", len(free)) as advance:
        for_rows(work, len(free), min(steps * (20 + count / 4), 1e8))
    left, thresholds = np.zeros((neurons, count)), -patterns[0]
    left[free], thresholds[free] = betas[:, :count], learned
    couplings = Couplings.zero(neurons).plus(left, as_columns(patterns)).desaturated(0)
    return Couplings(couplings.left, couplings.right, couplings.diagonal, thresholds)
