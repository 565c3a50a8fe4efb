"""The layer that associates queries with stored patterns."""

from typing import TypedDict

import torch
from torch import Tensor, nn

from hopfield.arguments import number, one_of, positive, whole_number
from hopfield.nn import masks
from hopfield.nn.beta import Beta, BetaLike
from hopfield.nn.checks import check_sets
from hopfield.nn.folded import Folded
from hopfield.nn.retrieval import Field, Patterns, Retrieval
from hopfield.nn.separations import SEPARATIONS


class Options(TypedDict, total=False):
    """The keyword arguments of `Association`, which the other layers pass on to it."""

    beta: BetaLike | None
    learn_beta: bool
    separation: str
    project: bool
    norm: bool
    head_dim: int | None
    tolerance: float
    max_steps: int


class Association(nn.Module):
    """A modern Hopfield layer: each query moves towards the stored patterns that it resembles.

    With one step and softmax, this is multi-head attention. Further steps descend the energy
    among the keys, and the last one reads the values.

    Args:
        dim: The size of a query.
        heads: The number of independent memories.
        steps: The number of updates, or None to run each query to rest.
        beta: The inverse temperature: a number, one per head, or an `nn.Parameter`, which is
            used as it is. The default is 1/√head_dim.
        learn_beta: Learn a positive β for each head, starting from `beta`.
        separation: "softmax", or "sparsemax" or "entmax" (1.5), which give exact zeros.
        dropout: The share of weights dropped from the last update, in training.
        project: Learn linear maps for queries, keys, values and output. Without them the heads
            split `dim` between them, and the answer is a blend of the patterns themselves.
        norm: Apply layer norm to queries, stored patterns and values first.
        head_dim: The size of each head's space; dim / heads by default.
        stored_dim: The size of a stored pattern; `dim` by default.
        out_dim: The size of an answer; `dim` by default.
        tolerance: A query rests once it moves by less than this share of its largest entry.
        max_steps: The limit on updates when `steps` is None.
    """

    batch_first = True  # Torch's transformer containers read this.

    def __init__(
        self,
        dim: int,
        heads: int = 1,
        steps: int | None = 1,
        *,
        beta: BetaLike | None = None,
        learn_beta: bool = False,
        separation: str = "softmax",
        dropout: float = 0.0,
        project: bool = True,
        norm: bool = False,
        head_dim: int | None = None,
        stored_dim: int | None = None,
        out_dim: int | None = None,
        tolerance: float = 1e-4,
        max_steps: int = 100,
    ) -> None:
        super().__init__()
        self.dim, self.heads = whole_number("dim", dim), whole_number("heads", heads)
        if not project and (head_dim, stored_dim, out_dim) != (None, None, None):
            raise ValueError("head_dim, stored_dim and out_dim need project=True")
        if head_dim is None and dim % heads:
            raise ValueError(f"dim is {dim}; expected a multiple of heads ({heads}), or a head_dim")
        self.head_dim = _size("head_dim", head_dim, dim // heads)
        self.stored_dim = _size("stored_dim", stored_dim, dim)
        self.steps = None if steps is None else whole_number("steps", steps)
        self.max_steps = whole_number("max_steps", max_steps)
        self.tolerance = positive("tolerance", tolerance)
        self.separation = one_of("separation", separation, SEPARATIONS)
        self.dropout = number("dropout", dropout, 0, 1)
        self.project = project
        self.beta = Beta(self.head_dim**-0.5 if beta is None else beta, heads, learn_beta)

        self.query_norm = nn.LayerNorm(dim) if norm else nn.Identity()
        self.stored_norm = nn.LayerNorm(self.stored_dim) if norm else nn.Identity()
        inner = heads * self.head_dim
        linear = _projection if project else nn.Identity
        self.query = linear(dim, inner, bias=True)
        # In attention a key bias does nothing, and a value bias only repeats the output's.
        self.key = linear(self.stored_dim, inner, bias=False)
        self.value = linear(self.stored_dim, inner, bias=False)
        self.output = linear(inner, _size("out_dim", out_dim, dim), bias=True)

    def forward(
        self,
        queries: Tensor,
        stored: Tensor | None = None,
        values: Tensor | None = None,
        *,
        key_padding_mask: Tensor | None = None,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        """Answer `queries` (batch, queries, dim) with a tensor (batch, queries, out_dim).

        A query that is left with nothing to see is answered with zeros.

        Args:
            stored: (batch, items, stored_dim); the queries themselves by default.
            values: What each stored pattern stands for, in its shape; itself by default.
            key_padding_mask: (batch, items). True hides an item; floats add to its scores.
            attn_mask: Likewise, (queries, items) or (batch × heads, queries, items).
            is_causal: Also hide from each query the items after its own position.
        """
        return self._run(queries, stored, values, key_padding_mask, attn_mask, is_causal)[0]

    def retrieve(
        self,
        queries: Tensor,
        stored: Tensor | None = None,
        values: Tensor | None = None,
        *,
        key_padding_mask: Tensor | None = None,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Retrieval:
        """Like a call, but with the association weights, the energy and the number of steps."""
        output, field, states, steps = self._run(
            queries, stored, values, key_padding_mask, attn_mask, is_causal
        )
        return field.explain(output, states, steps)

    def extra_repr(self) -> str:
        return f"{self.dim}, heads={self.heads}, steps={self.steps}, separation={self.separation!r}"

    def _run(
        self,
        queries: Tensor,
        stored: Tensor | None,
        values: Tensor | None,
        key_padding_mask: Tensor | None,
        attn_mask: Tensor | None,
        causal: bool,
    ) -> tuple[Tensor, Field, Tensor, Tensor]:
        stored = queries if stored is None else stored
        self._check(queries, stored, values)
        stored = self.stored_norm(stored)
        values = stored if values is None else self.stored_norm(values)
        start = self._split(self.query(self.query_norm(queries)))
        batch, count, items = queries.shape[0], queries.shape[1], stored.shape[1]
        shape = (batch, self.heads, count, items)
        mask = masks.merge(key_padding_mask, attn_mask, shape, start.dtype)
        fold = self._folding_pays(count, items)
        keys = self._patterns(stored, self.key, fold)
        field = Field(start, keys, self.beta(), self.separation, mask, causal)

        tolerance = self.tolerance if self.steps is None else None
        states, steps = field.approach(self.steps or self.max_steps, tolerance)
        dropout = self.dropout if self.training else 0.0
        blend = field.read(states, self._patterns(values, self.value, fold), dropout)
        output = self.output(blend.transpose(1, 2).flatten(2))
        if field.blind is not None:
            output = output.masked_fill(field.blind.all(1), 0)
        return output, field, states, steps

    def _folding_pays(self, queries: int, items: int) -> bool:
        """Whether projecting the queries at each step takes fewer products than the items once."""
        # Hooks, adapters and quantization work only if the projections are called.
        if not (_is_plain(self.key) and _is_plain(self.value)):
            return False
        reads = queries * (self.steps or _TYPICAL_STEPS)
        folded = reads * self.stored_dim * (items + self.head_dim)
        projected = items * self.head_dim * (self.stored_dim + reads)
        return folded < projected

    def _patterns(self, items: Tensor, linear: nn.Module, fold: bool) -> Patterns | Folded:
        if fold and isinstance(linear, nn.Linear):
            return Folded(items, torch.unflatten(linear.weight, 0, (self.heads, -1)))
        return Patterns(self._split(linear(items)))

    def _split(self, joined: Tensor) -> Tensor:
        return torch.unflatten(joined, -1, (self.heads, self.head_dim)).transpose(1, 2)

    def _check(self, queries: Tensor, stored: Tensor, values: Tensor | None) -> None:
        check_sets("queries", queries, self.dim)
        check_sets("stored", stored, self.stored_dim)
        if stored.shape[0] != queries.shape[0] or stored.shape[1] == 0:
            raise ValueError(
                f"stored has shape {tuple(stored.shape)}; expected a batch of {queries.shape[0]}, "
                "as the queries have, and at least one item"
            )
        if values is not None:
            check_sets("values", values, self.stored_dim)
        if values is not None and values.shape != stored.shape:
            raise ValueError(
                f"values has shape {tuple(values.shape)}; expected {tuple(stored.shape)}, as stored"
            )


_TYPICAL_STEPS = 10  # To rest. It only chooses between two ways to the same answer.


def _size(name: str, size: int | None, default: int) -> int:
    return whole_number(name, default if size is None else size)


def _projection(inputs: int, outputs: int, bias: bool) -> nn.Module:
    linear = nn.Linear(inputs, outputs, bias=bias)
    nn.init.xavier_uniform_(linear.weight)
    if bias:
        nn.init.zeros_(linear.bias)
    return linear


def _is_plain(module: nn.Module) -> bool:
    return type(module) is nn.Linear and not (module._forward_hooks or module._forward_pre_hooks)
