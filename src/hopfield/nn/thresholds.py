"""The threshold τ of a sparse separation, at which Σ max(z − τ, 0)ᵖ = 1 along the last axis."""

import torch
from torch import Tensor

_FEW = 4096  # Up to this many scores, one sort costs less than the calls of an iteration.
_CACHED = 1 << 17  # The number of scores that a CPU iterates on at a time.


def excess(scores: Tensor, power: int) -> Tensor:
    """max(scores − τ, 0) in float32 or better, for a `power` of 1 or 2. τ has no gradient."""
    z = scores.to(torch.promote_types(scores.dtype, torch.float32))
    z = z - z.detach().amax(-1, keepdim=True)
    find = _by_sorting if z.numel() <= _FEW else torch.ops.hopfield.threshold
    return (z - find(z.detach(), power)).relu()


def _by_sorting(z: Tensor, power: int) -> Tensor:
    # Whatever trails the leader by 1 has no weight, so the floor only makes −inf finite.
    ranked = z.clamp(min=-2).sort(descending=True).values
    rank = torch.arange(1, z.shape[-1] + 1, device=z.device, dtype=z.dtype)
    if power == 1:
        return ((ranked.cumsum(-1) - 1) / rank).amax(-1, keepdim=True)
    means = ranked.cumsum(-1) / rank
    room = (1 - (ranked * ranked).cumsum(-1)) / rank + means * means
    return (means - room.relu().sqrt()).minimum(ranked).amax(-1, keepdim=True)


def _by_newton(z: Tensor, power: int) -> Tensor:
    """The p-norm of the excess is convex in τ, so Newton's steps rise to τ and never pass it."""
    threshold, gap = z.new_full((len(z), 1), -1), torch.empty_like(z)
    rounding = 8 * torch.finfo(z.dtype).eps
    while True:
        mass = torch.sub(z, threshold, out=gap).relu_().sum(1, keepdim=True)
        if power == 1:
            step = (mass - 1) / gap.sign_().sum(1, keepdim=True)
        else:
            square = gap.mul_(gap).sum(1, keepdim=True)
            step = (square - square.sqrt()) / mass
        threshold += step.relu_()
        if not (step > -rounding * threshold).any():
            return threshold


def _in_blocks(z: Tensor, power: int) -> Tensor:
    rows = z.reshape(-1, z.shape[-1])
    blocks = torch.split(rows, max(1, _CACHED // z.shape[-1]) if z.is_cpu else len(rows))
    return torch.cat([_by_newton(block, power) for block in blocks]).view(*z.shape[:-1], 1)


# As an operator, the loop is one opaque call to torch.compile, vmap and the meta device.
torch.library.define("hopfield::threshold", "(Tensor z, int power) -> Tensor")
torch.library.impl("hopfield::threshold", "default", _in_blocks)
torch.library.register_fake("hopfield::threshold", lambda z, power: z.new_empty(*z.shape[:-1], 1))
