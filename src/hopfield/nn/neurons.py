"""A layer of an energy network."""

from collections.abc import Callable, Sequence
from numbers import Real

import torch
from torch import Tensor, nn

from hopfield.arguments import number, whole_number
from hopfield.nn.lagrangians import Custom, Lagrangian


def broadcast(name: str, tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    """View `tensor` in `shape`, or say why it does not fit."""
    sizes = zip(reversed(tensor.shape), reversed(shape), strict=False)
    if tensor.ndim > len(shape) or any(size != 1 and size != full for size, full in sizes):
        raise ValueError(f"{name} has shape {tuple(tensor.shape)}; expected it to fit {shape}")
    return tensor.expand(shape)


class Neurons(nn.Module):
    """Neurons that obey τ dx/dt = input − x and send out the gradient of their Lagrangian.

    Args:
        shape: The number of neurons, or their shape, such as (channels, height, width).
        lagrangian: A `Lagrangian`, or a convex function as `Custom` takes it.
        tau: The time constant, or one per neuron. With 0 the layer is fast: its state is its input.
        bias: Learn a constant input current for each neuron.
    """

    tau: float | Tensor

    def __init__(
        self,
        shape: int | Sequence[int],
        lagrangian: Lagrangian | Callable[[Tensor], Tensor],
        tau: float | Sequence[float] | Tensor = 1.0,
        bias: bool = False,
    ) -> None:
        super().__init__()
        sizes = shape if isinstance(shape, Sequence) and shape else [shape]
        self.shape = tuple(whole_number("shape", size) for size in sizes)
        if isinstance(lagrangian, type) or not callable(lagrangian):
            raise ValueError(f"lagrangian is {lagrangian!r}; expected one such as LogCosh()")
        self.lagrangian = lagrangian if isinstance(lagrangian, Lagrangian) else Custom(lagrangian)
        self.lagrangian.check(self.shape)
        self.bias = nn.Parameter(torch.zeros(self.shape)) if bias else None
        self.fast = isinstance(tau, Real) and float(tau) == 0
        if isinstance(tau, Real):
            self.tau = number("tau", tau, low=0)
        else:
            self.register_buffer("tau", self._time_constants(torch.as_tensor(tau).detach()))

    def extra_repr(self) -> str:
        return f"{self.shape}, tau={self.tau}"

    def _time_constants(self, given: Tensor) -> Tensor:
        tau = broadcast("tau", given if given.is_floating_point() else given.float(), self.shape)
        if not (tau.isfinite() & (tau > 0)).all():
            raise ValueError(f"tau runs from {tau.min():g} to {tau.max():g}; expected all above 0")
        if not self.lagrangian.is_uniform(tau.unsqueeze(0)):
            raise ValueError(
                "tau differs between neurons that share an activation, which can raise the "
                "energy; expected one value for each such group, or an elementwise Lagrangian"
            )
        return tau.clone()
