"""Layers that learn one side of an association: the queries, or the stored patterns."""

from typing import Any, Unpack

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hopfield.arguments import whole_number
from hopfield.nn.association import Association, Options
from hopfield.nn.checks import check_sets, check_tensor
from hopfield.nn.retrieval import Retrieval


class Pooling(nn.Module):
    """Summarize a bag of items, in any order, by what learned queries retrieve from it.

    With few queries the bag is never projected, so a large one costs little more than reading it.
    The other arguments are those of `Association`.
    """

    def __init__(
        self,
        dim: int,
        heads: int = 1,
        queries: int = 1,
        steps: int | None = 1,
        *,
        dropout: float = 0.0,
        out_dim: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        self.association = Association(
            dim, heads, steps, dropout=dropout, out_dim=out_dim, **options
        )
        # Short queries start the layer near the bag's mean, so every item gets a gradient.
        self.queries = nn.Parameter(torch.randn(whole_number("queries", queries), dim) * dim**-0.5)

    def forward(self, items: Tensor, key_padding_mask: Tensor | None = None) -> Tensor:
        """Map (batch, items, dim) to (batch, queries, dim). In the mask, True hides an item."""
        pooled: Tensor = self.association(
            self._ask(items), items, key_padding_mask=key_padding_mask
        )
        return pooled

    def retrieve(self, items: Tensor, key_padding_mask: Tensor | None = None) -> Retrieval:
        """Like a call, but with the association weights, the energy and the number of steps."""
        return self.association.retrieve(self._ask(items), items, key_padding_mask=key_padding_mask)

    def _ask(self, items: Tensor) -> Tensor:
        check_sets("items", items, self.association.dim)
        return self.queries.expand(items.shape[0], -1, -1)


class Lookup(nn.Module):
    """Answer each query from a table of learned patterns.

    `patterns` is their number, or a matrix (patterns, dim) to start from. The other arguments
    are those of `Association`.
    """

    def __init__(
        self,
        dim: int,
        patterns: int | Tensor | NDArray[Any],
        heads: int = 1,
        steps: int | None = 1,
        *,
        dropout: float = 0.0,
        out_dim: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        self.association = Association(
            dim, heads, steps, dropout=dropout, out_dim=out_dim, **options
        )
        if isinstance(patterns, np.ndarray):
            patterns = torch.tensor(patterns.copy(), dtype=torch.get_default_dtype())
        if not isinstance(patterns, Tensor):
            patterns = torch.randn(whole_number("patterns", patterns), dim)
        elif patterns.ndim != 2 or patterns.shape[1] != dim or not len(patterns):
            raise ValueError(f"patterns has shape {tuple(patterns.shape)}; expected (count, {dim})")
        dtype = patterns.dtype if patterns.is_floating_point() else torch.get_default_dtype()
        self.patterns = nn.Parameter(patterns.detach().to(dtype, copy=True))
        self.association.to(patterns.device, dtype)

    def forward(self, queries: Tensor) -> Tensor:
        """Map (..., dim) to (..., dim)."""
        answers: Tensor = self.association(self._as_one_set(queries), self.patterns.unsqueeze(0))
        return answers.reshape(*queries.shape[:-1], answers.shape[-1])

    def retrieve(self, queries: Tensor) -> Retrieval:
        """Like a call, with weights (..., heads, patterns), and energy and steps (..., heads)."""
        output, *details = self.association.retrieve(
            self._as_one_set(queries), self.patterns.unsqueeze(0)
        )
        parts = [output[0], *(detail[0].transpose(0, 1) for detail in details)]
        return Retrieval(*(part.reshape(queries.shape[:-1] + part.shape[1:]) for part in parts))

    def _as_one_set(self, queries: Tensor) -> Tensor:
        dim = self.association.dim
        check_tensor("queries", queries)
        if queries.shape[-1:] != (dim,):
            raise ValueError(f"queries has shape {tuple(queries.shape)}; expected (..., {dim})")
        return queries.reshape(-1, dim).unsqueeze(0)
