"""The two halves of a softmax over one block of patterns."""

from collections.abc import Callable

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import products, simd
from hopfield.kernels.jit import kernel

_LANES = 16
_FEW = 16  # Below one weight in so many, adding patterns one by one beats a matrix product.


@kernel
def _exponents(
    scores: Array, beta: float, reach: float, top: Array, out: Array, counts: Array
) -> None:
    width = scores.shape[1]
    for cue in range(scores.shape[0]):
        for column in range(width):
            out[cue, column] = scores[cue, np.uint64(column)]
        out[cue, width:] = -np.inf
        peaks = simd.load(out, cue * out.shape[1], _LANES)
        for at in range(0, out.shape[1], _LANES):
            peaks = simd.maximum(simd.load(out, cue * out.shape[1] + at, _LANES), peaks)
        peak = simd.largest(peaks)
        top[cue] = max(top[cue], beta * peak)
        deficit, count = beta * peak - top[cue], 0
        for at in range(cue * out.shape[1], (cue + 1) * out.shape[1], _LANES):
            exponents = (simd.load(out, at, _LANES) - peak) * beta + deficit
            counted = exponents > -reach
            simd.store(out, at, simd.where(counted, exponents, -np.inf))
            count += int(np.int64(simd.popcount(simd.to_bits(counted))))
        counts[cue] = count


def exponentiate(
    scores: Array, beta: float, reach: float, top: Array
) -> tuple[Array, Array, Array]:
    """Return exp(β·score − top), each row's sum, and how many of its weights are not zero.

    `top` is raised, in place, to each row's largest β·score. Exponents below −`reach` give zero.
    """
    count, width = scores.shape
    weights = np.empty((count, -(-width // _LANES) * _LANES), scores.dtype)
    counts = np.empty(count, np.int64)
    _exponents(scores, beta, reach, top, weights, counts)
    np.exp(weights, out=weights)
    return weights[:, :width], weights.sum(axis=1).astype(np.float64), counts


@kernel
def _add_few(weights: Array, cues: Array, rows: Array, out: Array) -> None:
    for cue in cues:
        for pattern in range(rows.shape[0]):
            weight = weights[cue, pattern]
            if weight:
                for at in range(rows.shape[1]):
                    out[cue, at] += weight * rows[pattern, at]


def add_patterns(
    weights: Array, counts: Array, rows: Array, tiles: Callable[[], Array], first: int, out: Array
) -> None:
    """Put `weights @ rows` into the zeros of `out`. `tiles()` hold the rows from `first` on."""
    many = counts * _FEW > len(rows)
    if many.any():
        chosen = slice(None) if many.all() else many
        out[chosen] = products.product(weights[chosen], tiles(), out.shape[1], skip=first)
    if (few := np.flatnonzero(~many & (counts > 0))).size:
        _add_few(weights, few, rows, out)
