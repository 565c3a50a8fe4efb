"""The inverse temperature of a layer's heads."""

from collections.abc import Sequence
from numbers import Real
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from hopfield.arguments import positive

BetaLike: TypeAlias = float | Sequence[float] | Tensor


class Beta(nn.Module):
    """One β for all heads or one for each, fixed or learned. Call it for the present value."""

    value: float | Tensor

    def __init__(self, beta: BetaLike, heads: int, learn: bool) -> None:
        super().__init__()
        given = beta.flatten() if isinstance(beta, Tensor) else np.ravel(beta)
        values = [positive("beta", value) for value in given.tolist()]
        if len(values) not in (1, heads):
            raise ValueError(
                f"beta has {len(values)} values; expected one, or {heads} for the heads"
            )
        per_head = torch.tensor(values).expand(heads).clone()
        self.logarithmic = learn and not isinstance(beta, nn.Parameter)
        if self.logarithmic:  # Learning log β keeps β positive.
            self.value = nn.Parameter(per_head.log())
        elif isinstance(beta, nn.Parameter):
            self.value = beta
        elif isinstance(beta, Real):  # A float loses no digits when the module is cast.
            self.value = values[0]
        else:
            self.register_buffer("value", per_head)

    def forward(self) -> float | Tensor:
        """A float, or a tensor of shape (heads, 1, 1)."""
        if not isinstance(self.value, Tensor):
            return self.value
        return (self.value.exp() if self.logarithmic else self.value).reshape(-1, 1, 1)
