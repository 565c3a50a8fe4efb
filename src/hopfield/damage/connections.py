"""Damage to single connections. Self-weights are left alone, and symmetric weights stay so."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hopfield.arguments import Array, Seed, generator, number, one_of, whole_number
from hopfield.damage.record import Record, killed, successor
from hopfield.memories.pairwise import Hopfield
from hopfield.rules import Couplings

_ROUNDING = 1e-12  # A weight below this share of the largest is zero but for rounding.
_SAMPLE = 2**14  # Weights on which the step between levels is fitted.


def prune(memory: Hopfield, share: float, *, by: str = "weakest", seed: Seed = 0) -> Hopfield:
    """Return a memory without patterns, in which `share` of the nonzero connections are cut.

    Args:
        memory: A pairwise memory, which is left as it is.
        share: From 0 to 1.
        by: `"weakest"` cuts the smallest weights, and `"random"` any.
        seed: An integer or a NumPy `Generator`, which also chooses among equal weights.
    """
    share, by = number("share", share, 0, 1), one_of("by", by, ("weakest", "random"))
    random = generator(seed)

    def cut(weights: Array) -> Array:
        order = random.permutation(np.flatnonzero(weights))
        if count := round(share * len(order)):
            if by == "weakest":
                order = order[np.argpartition(np.abs(weights[order]), count - 1)]
            weights[order[:count]] = 0
        return weights

    return _rewired(memory, cut, "it was pruned", pruned=True)


def add_noise(memory: Hopfield, size: float, *, seed: Seed = 0) -> Hopfield:
    """Return a memory without patterns, whose weights have Gaussian noise added.

    Killed neurons and pruned connections stay so.

    Args:
        memory: A pairwise memory, which is left as it is.
        size: The noise's standard deviation, as a multiple of the weights' root mean square.
        seed: An integer or a NumPy `Generator`.
    """
    size, random = number("size", size, 0), generator(seed)

    def shake(weights: Array) -> Array:
        return random.normal(weights, size * np.sqrt(np.mean(weights**2)))

    return _rewired(memory, shake, "noise was added to its weights")


def quantize(memory: Hopfield, levels: int) -> Hopfield:
    """Return a memory without patterns, whose nonzero weights are rounded to `levels` values.

    The levels are evenly spaced around zero, with the step that gives the least squared error.
    Two keep only the signs, three add zero, and b bits hold 2**b.
    """
    middle = (whole_number("levels", levels, 2) - 1) / 2

    def rounded(weights: Array, step: float) -> Array:
        nearest = (np.round(weights / step + middle) - middle).clip(-middle, middle)
        return np.where(weights == 0, 0, nearest * step)

    def coarsen(weights: Array) -> Array:
        sample = generator(0).choice(weights, min(len(weights), _SAMPLE), replace=False)
        # The largest weight stands for itself alone, in case the sample has missed it.
        largest = np.abs(weights).max(keepdims=True)
        return rounded(
            weights,
            min(
                np.geomspace(1, 1e-3, 120) * largest / middle,
                key=lambda step: (
                    np.mean((rounded(sample, step) - sample) ** 2) * len(weights)
                    + ((rounded(largest, step) - largest) ** 2).item()
                ),
            ),
        )

    return _rewired(memory, coarsen, "it was quantized")


def _rewired(
    memory: Hopfield, change: Callable[[Array], Array], harm: str, pruned: bool = False
) -> Hopfield:
    """Pass the weights of the connections through `change`; those of a symmetric pair as one."""
    record, couplings = Record.of(memory), memory.couplings
    matrix = couplings.left if couplings.sparse else couplings.raw()
    least = _ROUNDING * abs(matrix).max()
    symmetric = bool(abs(matrix - matrix.T).max() <= least)

    def changed(weights: Array) -> Array:
        weights[np.abs(weights) <= least] = 0
        return change(weights) if weights.any() else weights

    if couplings.sparse:
        matrix = _changed_sparse(matrix, symmetric, changed)
    else:
        present = matrix != 0 if record.pruned else np.ones(matrix.shape, bool)
        dead = killed(memory)
        present[dead] = present[:, dead] = False
        np.fill_diagonal(present, False)
        if symmetric:
            present = np.triu(present)
        matrix[present] = weights = changed(matrix[present])
        if symmetric:
            matrix.T[present] = weights
    record = Record(record.killed, obstacle=record.obstacle or harm, pruned=pruned or record.pruned)
    return successor(memory, Couplings(matrix, None, couplings.diagonal), record)


def _changed_sparse(matrix: Any, symmetric: bool, changed: Callable[[Array], Array]) -> Any:
    from scipy import sparse

    present = sparse.triu(matrix, 1) + (0 if symmetric else sparse.tril(matrix, -1))
    present.data = changed(present.data.copy())
    return present + (present.T if symmetric else 0) + sparse.diags_array(matrix.diagonal())
