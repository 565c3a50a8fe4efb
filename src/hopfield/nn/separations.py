"""Separation functions, which turn scores into weights that sum to one along the last axis.

Each is the gradient of a convex potential Φ(z) = max over the simplex of p·z + H(p), where H is
an entropy. A score of −inf gets no weight, but every row needs one finite score.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor


def softmax(scores: Tensor) -> Tensor:
    """Weights from Shannon's entropy: every pattern gets some."""
    return scores.softmax(-1)


def sparsemax(scores: Tensor) -> Tensor:
    """Weights from Tsallis's entropy of order 2: the nearest point of the simplex."""
    z = _below_leader(scores)
    ranked, rank = _ranked(z)
    support = z.detach() > ((ranked.cumsum(-1) - 1) / rank).amax(-1, keepdim=True)
    # Given the support, the threshold has a closed form that autograd can follow.
    size = support.sum(-1, keepdim=True)
    threshold = ((z * support).sum(-1, keepdim=True) - 1) / size
    return (z - threshold).relu().to(scores.dtype)


def entmax(scores: Tensor) -> Tensor:
    """Weights from Tsallis's entropy of order 1.5, between softmax and sparsemax."""
    z = _below_leader(scores / 2)
    ranked, rank = _ranked(z)
    means = ranked.cumsum(-1) / rank
    room = (1 - ranked.square().cumsum(-1)) / rank + means.square()
    candidates = means - room.relu().sqrt()
    last = (candidates < ranked).sum(-1, keepdim=True).clamp(min=1) - 1
    support = z.detach() >= ranked.gather(-1, last)
    size = support.sum(-1, keepdim=True)
    mean = (z * support).sum(-1, keepdim=True) / size
    scatter = ((z - mean).square() * support).sum(-1, keepdim=True)
    threshold = mean - ((1 - scatter) / size).sqrt()
    return (z - threshold).relu().square().to(scores.dtype)


def _below_leader(scores: Tensor) -> Tensor:
    """Scores less their maximum, in float32 or better, with −inf made finite."""
    z = scores.to(torch.promote_types(scores.dtype, torch.float32))
    # Whatever trails the leader by 1 has no weight, so the floor changes nothing.
    return (z - z.detach().amax(-1, keepdim=True)).clamp(min=-2)


def _ranked(z: Tensor) -> tuple[Tensor, Tensor]:
    rank = torch.arange(1, z.shape[-1] + 1, device=z.device)
    return z.detach().sort(descending=True).values, rank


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
