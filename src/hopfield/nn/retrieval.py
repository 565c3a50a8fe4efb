"""The update x ← Σ separation(β ξ·x) ξ, on which every layer is built."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hopfield.nn import masks
from hopfield.nn.folded import Folded, read_bag
from hopfield.nn.separations import SEPARATIONS


class Retrieval(NamedTuple):
    """An answer, and how it came about."""

    output: Tensor
    weights: Tensor
    """(batch, heads, queries, items): the weights of the last update, before dropout."""
    energy: Tensor
    """(batch, heads, queries): the energy after the last update."""
    steps: Tensor
    """(batch, heads, queries): the number of updates made."""


class Patterns(NamedTuple):
    """Stored patterns (..., items, size)."""

    items: Tensor

    def overlaps(self, states: Tensor) -> Tensor:
        """Dot products (..., queries, items) with states (..., queries, size)."""
        return states @ self.items.mT

    def blend(self, weights: Tensor) -> Tensor:
        """Sums (..., queries, size) under weights (..., queries, items)."""
        return weights @ self.items


class Field:
    """The pull of stored keys on states of shape (..., queries, size).

    `beta` broadcasts against (..., queries, 1), and the additive `mask` against the scores.
    """

    def __init__(
        self,
        queries: Tensor,
        keys: Patterns | Folded,
        beta: float | Tensor,
        separation: str,
        mask: Tensor | None = None,
        causal: bool = False,
    ) -> None:
        self.queries, self.keys, self.beta = queries, keys, beta
        self.separation = SEPARATIONS[separation]
        if causal and mask is not None:
            mask, causal = masks.with_causal(mask, queries, keys.items), False
        # A query that sees nothing is shown everything, to keep NaN out, and then given zeros.
        self.blind = None
        if mask is not None:
            self.blind = (mask == -math.inf).all(-1, keepdim=True)
            mask = mask.masked_fill(self.blind, 0)
        self.mask, self.causal = mask, causal

    def weights(self, states: Tensor) -> Tensor:
        """Each pattern's share (..., queries, items) in the next update."""
        return self._unless_blind(self.separation.weigh(self._scores(states)))

    def energy(self, states: Tensor) -> Tensor:
        """½ x·x − Φ(β ξ·x)/β, of shape (..., queries)."""
        potential = self.separation.potential(self._scores(states)).unsqueeze(-1)
        energy = states.square().sum(-1, keepdim=True) / 2 - potential / self.beta
        return self._unless_blind(energy).squeeze(-1)

    def read(self, states: Tensor, values: Patterns | Folded, dropout: float = 0.0) -> Tensor:
        """The blend of `values` that the states select. Reading the keys is one update."""
        keys, fused = self.keys, self.separation.fused
        if fused and isinstance(keys, Patterns):
            scale = self.beta
            if isinstance(scale, Tensor):
                states, scale = self._sharpened(states), 1.0
            blend = functional.scaled_dot_product_attention(
                states, keys.items, values.items, self.mask, dropout, self.causal, scale=scale
            )
            return self._unless_blind(blend)
        shared = fused and not dropout and keys.items is values.items and keys.items.requires_grad
        if shared and isinstance(keys, Folded) and isinstance(values, Folded):
            sums = read_bag(keys.probes(self._sharpened(states)), keys.items, self._full_mask())
            return self._unless_blind(values.project(sums))
        return values.blend(functional.dropout(self.weights(states), dropout))

    def approach(self, steps: int, tolerance: float | None) -> tuple[Tensor, Tensor]:
        """Make all but the last of `steps` updates; return the states and the full count.

        Given a `tolerance`, each query stops by itself, so its batch cannot affect it.
        """
        states = self.queries
        if tolerance is None:
            for _ in range(steps - 1):
                states = self.read(states, self.keys)
            return states, states.new_full(states.shape[:-1], steps, dtype=torch.long)
        count = states.new_ones(states.shape[:-1], dtype=torch.long)
        moving = count.bool()
        for _ in range(steps - 1):
            updated = self.read(states, self.keys)
            slack = max(tolerance, torch.finfo(updated.dtype).eps) * states.abs().amax(-1)
            moving = moving & ((updated - states).abs().amax(-1) > slack)
            if not moving.any():
                break
            states = torch.where(moving.unsqueeze(-1), updated, states)
            count = count + moving
        return states, count

    def explain(self, output: Tensor, states: Tensor, steps: Tensor) -> Retrieval:
        """Add the weights and the energy to an `output` that was read from `states`."""
        weights = self.weights(states)
        return Retrieval(output, weights, self.energy(self.keys.blend(weights)), steps)

    def _scores(self, states: Tensor) -> Tensor:
        scores = self.keys.overlaps(self._sharpened(states))
        mask = self._full_mask()
        return scores if mask is None else scores + mask

    def _full_mask(self) -> Tensor | None:
        return masks.with_causal(None, self.queries, self.keys.items) if self.causal else self.mask

    def _sharpened(self, states: Tensor) -> Tensor:
        return (states * self.beta).to(states.dtype)

    def _unless_blind(self, result: Tensor) -> Tensor:
        return result if self.blind is None else result.masked_fill(self.blind, 0)
