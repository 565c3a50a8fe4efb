"""Separation functions, which turn scores into weights that sum to one along the last axis.

Each is the gradient of a convex potential Φ(z) = max over the simplex of p·z + H(p), where H is
an entropy. A score of −inf gets no weight, but every row needs one finite score.
"""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

from hopfield.nn.checks import check_floats
from hopfield.nn.thresholds import excess


def softmax(scores: Tensor) -> Tensor:
    """Weights from Shannon's entropy: every pattern gets some."""
    return scores.softmax(-1)


def sparsemax(scores: Tensor) -> Tensor:
    """Weights from Tsallis's entropy of order 2: the nearest point of the simplex."""
    check_floats("scores", scores)
    gap = excess(scores, 1)
    # Given the support, what is left of the threshold has a closed form that autograd can follow.
    support = gap.detach().sign()
    shift = (_sum(gap) - 1) / _sum(support)
    return gap.addcmul(support, shift, value=-1).relu().to(scores.dtype)


def entmax(scores: Tensor) -> Tensor:
    """Weights from Tsallis's entropy of order 1.5, between softmax and sparsemax."""
    check_floats("scores", scores)
    gap = excess(scores / 2, 2)
    support = gap.detach().sign()
    mass, surplus = _sum(gap), _sum(gap * gap) - 1
    shift = surplus / (mass + (mass * mass - _sum(support) * surplus).sqrt())
    root = gap.addcmul(support, shift, value=-1)
    return (root * root).to(scores.dtype)


def _sum(terms: Tensor) -> Tensor:
    return terms.sum(-1, keepdim=True)


def _tsallis(weigh: Callable[[Tensor], Tensor], order: float) -> Callable[[Tensor], Tensor]:
    def potential(scores: Tensor) -> Tensor:
        weights = weigh(scores)
        entropy = (1 - weights.pow(order).sum(-1)) / (order * (order - 1))
        return (weights * scores.masked_fill(weights == 0, 0)).sum(-1) + entropy

    return potential


class Separation(NamedTuple):
    """A separation function, and the potential Φ whose gradient it is."""

    weigh: Callable[[Tensor], Tensor]
    potential: Callable[[Tensor], Tensor]
    fused: bool = False
    """Whether `scaled_dot_product_attention` computes it."""


SEPARATIONS = {
    "softmax": Separation(softmax, lambda scores: scores.logsumexp(-1), fused=True),
    "sparsemax": Separation(sparsemax, _tsallis(sparsemax, 2)),
    "entmax": Separation(entmax, _tsallis(entmax, 1.5)),
}
