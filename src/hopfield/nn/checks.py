"""Checks on the tensors that users pass in."""

from torch import Tensor


def check_tensor(name: str, value: object) -> None:
    """Refuse arrays, lists and tuples, which would otherwise fail somewhere deep inside."""
    if not isinstance(value, Tensor):
        raise ValueError(f"{name} has type {type(value).__name__}; expected a torch.Tensor")


def check_floats(name: str, value: Tensor) -> None:
    """Refuse anything but a floating-point tensor."""
    check_tensor(name, value)
    if not value.is_floating_point():
        raise ValueError(f"{name} has dtype {value.dtype}; expected a floating-point one")


def check_sets(name: str, sets: Tensor, dim: int) -> None:
    """Refuse anything but a batch of sets of vectors of size `dim`."""
    check_floats(name, sets)
    if sets.ndim != 3 or sets.shape[-1] != dim:
        raise ValueError(f"{name} has shape {tuple(sets.shape)}; expected (batch, items, {dim})")
