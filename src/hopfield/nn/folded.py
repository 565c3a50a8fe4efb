"""The folded form: projections act on the few states, so the many items are never projected."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Folded(NamedTuple):
    """Each head's patterns, as shared `items` and a `projection` that is not applied to them."""

    items: Tensor
    """(batch, items, dim)."""
    projection: Tensor
    """(heads, size, dim)."""

    def probes(self, states: Tensor) -> Tensor:
        """Carry states (batch, heads, queries, size) into the items' space."""
        return torch.einsum("bhqs,hsd->bhqd", states, self.projection)

    def project(self, sums: Tensor) -> Tensor:
        """Carry sums of items (batch, heads, queries, dim) into each head's space."""
        return torch.einsum("bhqd,hsd->bhqs", sums, self.projection)

    def overlaps(self, states: Tensor) -> Tensor:
        """Dot products (batch, heads, queries, items) with the states."""
        return torch.einsum("bhqd,bkd->bhqk", self.probes(states), self.items)

    def blend(self, weights: Tensor) -> Tensor:
        """Sums (batch, heads, queries, size) under weights (batch, heads, queries, items)."""
        return self.project(torch.einsum("bhqk,bkd->bhqd", weights, self.items))


def read_bag(probes: Tensor, bag: Tensor, mask: Tensor | None) -> Tensor:
    """softmax(probes·bag + mask) @ bag: one bag (batch, items, dim) as both keys and values."""
    if mask is not None:
        mask = mask.expand(*probes.shape[:3], -1).flatten(1, 2)
    rows = probes.flatten(1, 2)
    blend: Tensor = _ReadBag.apply(rows, bag, mask)[0]  # type: ignore[no-untyped-call]
    return blend.reshape(probes.shape)


class _ReadBag(torch.autograd.Function):
    """Autograd would write the bag's gradient twice and add them; one product does it here."""

    generate_vmap_rule = True

    @staticmethod
    def forward(probes: Tensor, bag: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        scores = probes @ bag.mT
        weights = (scores if mask is None else scores + mask).softmax(-1)
        return weights @ bag, weights  # Returning the weights makes `backward` differentiable.

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
        ctx.save_for_backward(*inputs[:2], output[1])
        ctx.masked = inputs[2] is not None

    @staticmethod
    def backward(ctx: Any, d_blend: Tensor, d_weights: Tensor) -> tuple[Tensor | None, ...]:
        probes, bag, weights = ctx.saved_tensors
        cast = d_blend.dtype  # Autocast is off in a backward pass.
        probes, bag, weights = probes.to(cast), bag.to(cast), weights.to(cast)
        d_weights = d_weights.to(cast) + d_blend @ bag.mT
        d_scores = weights * (d_weights - (d_weights * weights).sum(-1, keepdim=True))
        d_bag = torch.cat([weights, d_scores], 1).mT @ torch.cat([d_blend, probes], 1)
        return d_scores @ bag, d_bag, d_scores if ctx.masked else None
