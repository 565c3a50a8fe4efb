"""Lets a formula that is written for numbers take arrays."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def elementwise(formula: Callable[..., float]) -> Callable[..., Any]:
    """Broadcast `formula` over its arguments. Plain numbers give a plain number."""
    vectorized = np.vectorize(formula, otypes=[float])

    @wraps(formula)
    def apply(*arguments: Any, **named: Any) -> Any:
        if any(np.ndim(value) for value in (*arguments, *named.values())):
            return vectorized(*arguments, **named)
        return float(formula(*arguments, **named))

    return apply
