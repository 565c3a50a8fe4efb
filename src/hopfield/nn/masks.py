"""Torch's attention masks, brought to one form: a term added to the scores."""

import math

import torch
from torch import Tensor

from hopfield.nn.checks import check_tensor


def additive(name: str, mask: Tensor, dtype: torch.dtype) -> Tensor:
    """A float mask as it is, or a boolean one with −inf where it is True."""
    check_tensor(name, mask)
    if mask.dtype == torch.bool:
        return torch.zeros_like(mask, dtype=dtype).masked_fill(mask, -math.inf)
    if not mask.is_floating_point():
        raise ValueError(f"{name} has dtype {mask.dtype}; expected bool (True hides) or float")
    return mask.to(dtype)


def with_causal(mask: Tensor | None, queries: Tensor, keys: Tensor) -> Tensor:
    """`mask`, also hiding from each query the patterns that come after it."""
    future = queries.new_full((queries.shape[-2], keys.shape[-2]), -math.inf).triu(1)
    return future if mask is None else mask + future


def merge(
    key_padding_mask: Tensor | None,
    attn_mask: Tensor | None,
    shape: tuple[int, int, int, int],
    dtype: torch.dtype,
) -> Tensor | None:
    """Both masks as one that broadcasts to `shape`, which is (batch, heads, queries, items)."""
    batch, heads, queries, items = shape
    total = None
    if key_padding_mask is not None:
        _check_shape("key_padding_mask", key_padding_mask, [(batch, items)])
        total = additive("key_padding_mask", key_padding_mask, dtype)[:, None, None]
    if attn_mask is not None:
        _check_shape("attn_mask", attn_mask, [(queries, items), (batch * heads, queries, items)])
        pairs = additive("attn_mask", attn_mask, dtype)
        pairs = pairs[None, None] if pairs.ndim == 2 else pairs.reshape(shape)
        total = pairs if total is None else total + pairs
    return total


def _check_shape(name: str, mask: Tensor, shapes: list[tuple[int, ...]]) -> None:
    if not any(tuple(mask.shape) == shape for shape in shapes):
        expected = " or ".join(map(str, shapes))
        raise ValueError(f"{name} has shape {tuple(mask.shape)}; expected {expected}")
