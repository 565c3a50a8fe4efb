"""Modern Hopfield retrieval as plain functions of tensors, with any leading batch axes."""

from torch import Tensor

from hopfield.arguments import one_of, positive, whole_number
from hopfield.nn import masks
from hopfield.nn.checks import check_floats
from hopfield.nn.retrieval import Field, Patterns
from hopfield.nn.separations import SEPARATIONS, entmax, sparsemax

__all__ = ["energy", "entmax", "retrieve", "sparsemax"]


def retrieve(
    queries: Tensor,
    keys: Tensor,
    values: Tensor | None = None,
    *,
    beta: float | Tensor = 1.0,
    steps: int = 1,
    separation: str = "softmax",
    mask: Tensor | None = None,
    tolerance: float | None = None,
) -> Tensor:
    """Update `queries` (..., queries, size) towards `keys` (..., items, size).

    Args:
        values: (..., items, any size). The last update blends these in place of the keys.
        beta: A number, or a tensor that broadcasts against (..., queries, 1).
        steps: The number of updates, or their limit if there is a `tolerance`.
        separation: "softmax", "sparsemax" or "entmax".
        mask: Broadcasts against (..., queries, items). True hides; floats add to the scores.
        tolerance: A query stops once it moves by less than this share of its largest entry.
    """
    field = _field(queries, keys, beta, separation, mask)
    if values is not None and values.shape[-2:-1] != keys.shape[-2:-1]:
        raise ValueError(
            f"values has shape {tuple(values.shape)}; expected a row for each of the "
            f"{keys.shape[-2]} keys"
        )
    if tolerance is not None:
        tolerance = positive("tolerance", tolerance)
    states, _ = field.approach(whole_number("steps", steps), tolerance)
    return field.read(states, Patterns(keys if values is None else values))


def energy(
    states: Tensor,
    keys: Tensor,
    *,
    beta: float | Tensor = 1.0,
    separation: str = "softmax",
    mask: Tensor | None = None,
) -> Tensor:
    """The energy ½ x·x − Φ(β ξ·x)/β that `retrieve` descends, of shape (..., queries).

    For softmax, Φ is log-sum-exp. Ramsauer et al. add the constant ln(items)/β + ½ max‖ξ‖².
    """
    return _field(states, keys, beta, separation, mask).energy(states)


def _field(
    queries: Tensor, keys: Tensor, beta: float | Tensor, separation: str, mask: Tensor | None
) -> Field:
    check_floats("queries", queries)
    check_floats("keys", keys)
    if min(queries.ndim, keys.ndim) < 2 or queries.shape[-1] != keys.shape[-1] or not keys.size(-2):
        raise ValueError(
            f"queries and keys have shapes {tuple(queries.shape)} and {tuple(keys.shape)}; "
            "expected (..., queries, size) and (..., items, size), with at least one item"
        )
    if not isinstance(beta, Tensor):
        beta = positive("beta", beta)
    elif beta.ndim and beta.shape[-1] != 1:
        raise ValueError(
            f"beta has shape {tuple(beta.shape)}; expected a last axis of 1, "
            "such as (heads, 1, 1) for one value per head"
        )
    if mask is not None:
        mask = masks.additive("mask", mask, queries.dtype)
        mask = mask.unsqueeze(0) if mask.ndim == 1 else mask
    return Field(queries, Patterns(keys), beta, one_of("separation", separation, SEPARATIONS), mask)
