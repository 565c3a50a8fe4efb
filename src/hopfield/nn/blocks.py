"""Transformer blocks for `nn.TransformerEncoder` and `nn.TransformerDecoder`.

The containers fix the names `self_attn`, `src_mask`, `tgt_mask` and so on. As in torch's own
blocks, `is_causal=True` is a promise that the mask, if there is one, is the causal mask.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Unpack

import torch
from torch import Tensor, nn

from hopfield.arguments import whole_number
from hopfield.nn.association import Association, Options


class _Block(nn.Module):
    _reads_memory = False

    def __init__(
        self,
        dim: int,
        heads: int = 1,
        steps: int | None = 1,
        *,
        feedforward: int | None = None,
        dropout: float = 0.1,
        norm_first: bool = False,
        activation: nn.Module | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        self.self_attn = Association(dim, heads, steps, dropout=dropout, **options)
        if self._reads_memory:
            self.cross_attn = Association(dim, heads, steps, dropout=dropout, **deepcopy(options))
        width = 4 * dim if feedforward is None else whole_number("feedforward", feedforward)
        self.feedforward = nn.Sequential(
            nn.Linear(dim, width),
            nn.ReLU() if activation is None else activation,
            nn.Dropout(dropout),
            nn.Linear(width, dim),
        )
        self.norms = nn.ModuleList(nn.LayerNorm(dim) for _ in range(2 + self._reads_memory))
        self.dropout = nn.Dropout(dropout)
        self.norm_first = norm_first

    def _residuals(self, x: Tensor, *parts: Callable[[Tensor], Tensor]) -> Tensor:
        for norm, part in zip(self.norms, parts, strict=True):
            if self.norm_first:
                x = x + self.dropout(part(norm(x)))
            else:
                x = norm(x + self.dropout(part(x)))
        return x


class EncoderBlock(_Block):
    """Self-association and a feedforward network, each with a residual link and layer norm.

    Args:
        feedforward: The feedforward network's width; 4 × dim by default.
        norm_first: Normalize each part's input, not the residual sum.
        activation: The feedforward network's nonlinearity; ReLU by default.
        options: As for `Association`.
    """

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        """Map (batch, items, dim) to the same shape."""
        own = _masked(self.self_attn, src_mask, src_key_padding_mask, is_causal)
        return self._residuals(src, own, self.feedforward)


class DecoderBlock(_Block):
    """An `EncoderBlock` that also associates with the encoder's output, with the same arguments."""

    _reads_memory = True

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Tensor:
        """Map `tgt` (batch, queries, dim) to the same shape, given `memory` (batch, items, dim)."""
        own = _masked(self.self_attn, tgt_mask, tgt_key_padding_mask, tgt_is_causal)
        cross = _masked(self.cross_attn, memory_mask, memory_key_padding_mask, memory_is_causal)
        return self._residuals(tgt, own, partial(cross, stored=memory), self.feedforward)


def _masked(
    layer: Association, mask: Tensor | None, padding: Tensor | None, causal: bool
) -> Callable[..., Tensor]:
    # Containers pass the causal mask along with the flag, which alone is faster.
    if causal and mask is not None and _hides_only_the_future(mask):
        mask = None
    return partial(layer, attn_mask=mask, key_padding_mask=padding, is_causal=bool(causal))


def _hides_only_the_future(mask: Tensor) -> bool:
    return not (mask.is_meta or torch.compiler.is_compiling() or mask.tril().any())
