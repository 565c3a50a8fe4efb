"""Synapses: terms of the energy that depend on the activations of one or more layers."""

import math
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from hopfield.arguments import whole_number
from hopfield.nn.lagrangians import total

Shape = tuple[int, ...]


class Synapse(nn.Module):
    """An energy between layers. To add one, subclass this and write `forward`."""

    linear = False
    """Whether the energy is linear in each layer's activation, as a fast layer requires."""

    def forward(self, *activations: Tensor) -> Tensor:
        """The energy, of shape (batch,), given each layer's activation (batch, *shape)."""
        raise NotImplementedError

    def current(self, end: int, *activations: Tensor) -> Tensor:
        """The input to layer number `end`: minus the energy's gradient, by autograd by default."""
        gradient: Tensor = torch.func.grad(lambda *g: self(*g).sum(), end)(*activations)
        return -gradient

    def fits(self, *shapes: Shape) -> bool:
        """Whether it can join layers of these shapes."""
        return True


class _Bilinear(Synapse):
    linear = True

    def forward(self, *activations: Tensor) -> Tensor:
        return -total(activations[1] * self.current(1, *activations))


class _Matrix(Synapse):
    weight: nn.Parameter

    def _adopt(self, weight: Tensor) -> Self:
        dtype = weight.dtype if weight.is_floating_point() else torch.get_default_dtype()
        self.weight = nn.Parameter(weight.detach().to(dtype, copy=True))
        return self

    def extra_repr(self) -> str:
        return f"weight of shape {tuple(self.weight.shape)}"


class Dense(_Bilinear, _Matrix):
    """E = −f'Wg between the flattened activations g of `lower` neurons and f of `upper` ones.

    `weight` has shape (upper, lower), with a memory in each row.
    """

    def __init__(self, lower: int, upper: int) -> None:
        super().__init__()
        shape = whole_number("upper", upper), whole_number("lower", lower)
        self.weight = nn.Parameter(torch.randn(shape) / math.sqrt(lower + upper))

    @classmethod
    def from_weights(cls, weight: Tensor) -> Self:
        """Start from a copy of `weight` (upper, lower)."""
        weight = torch.as_tensor(weight)
        if weight.ndim != 2:
            raise ValueError(f"the weights have shape {tuple(weight.shape)}; expected a matrix")
        return cls(weight.shape[1], weight.shape[0])._adopt(weight)

    def current(self, end: int, *activations: Tensor) -> Tensor:
        weight = self.weight.T if end else self.weight
        return (activations[1 - end].flatten(1) @ weight).view(activations[end].shape)

    def fits(self, *shapes: Shape) -> bool:
        return [math.prod(shape) for shape in reversed(shapes)] == list(self.weight.shape)


class Lateral(_Matrix):
    """E = −½ g'Wg within one layer. W is the symmetric part of `weight`, diagonal included."""

    def __init__(self, size: int) -> None:
        super().__init__()
        size = whole_number("size", size)
        self.weight = nn.Parameter(torch.randn(size, size) / math.sqrt(4 * size))

    @classmethod
    def from_weights(cls, weight: Tensor) -> Self:
        """Start from a copy of a symmetric `weight`."""
        weight = torch.as_tensor(weight)
        if weight.ndim != 2 or weight.shape[0] != weight.shape[1]:
            raise ValueError(f"the weights have shape {tuple(weight.shape)}; expected a square")
        if (gap := (weight - weight.T).abs().max()) > 1e-4 * weight.abs().max():
            raise ValueError(
                f"the weights differ from their transpose by up to {gap:g}; "
                "only symmetric ones have an energy"
            )
        return cls(len(weight))._adopt(weight)

    def forward(self, *activations: Tensor) -> Tensor:
        flat = activations[0].flatten(1)
        return -total(flat * (flat @ self.weight)) / 2

    def current(self, end: int, *activations: Tensor) -> Tensor:
        flat = activations[0].flatten(1)
        return ((flat @ self.weight + flat @ self.weight.T) / 2).view(activations[0].shape)

    def fits(self, *shapes: Shape) -> bool:
        return [math.prod(shape) for shape in shapes] == [len(self.weight)]


class Convolution(_Bilinear):
    """E = −f·conv(g) between two layers of shape (channels, height, width).

    The arguments, and the upper layer's shape, are those of `torch.nn.Conv2d`.
    """

    def __init__(
        self, lower: int, upper: int, kernel_size: int, stride: int = 1, padding: int = 0
    ) -> None:
        super().__init__()
        self.kernel_size = size = whole_number("kernel_size", kernel_size)
        self.stride = whole_number("stride", stride)
        self.padding = whole_number("padding", padding, least=0)
        shape = whole_number("upper", upper), whole_number("lower", lower), size, size
        self.weight = nn.Parameter(torch.randn(shape) / (size * math.sqrt(lower + upper)))

    def current(self, end: int, *activations: Tensor) -> Tensor:
        lower, upper = activations
        if end:
            return functional.conv2d(lower, self.weight, None, self.stride, self.padding)
        if lower.shape[1] == 1 and self.stride > 1 and lower.is_cpu:
            # The CPU's transposed convolution vectorizes over channels, so it is slow with one.
            patches = self.weight.flatten(1).T @ upper.flatten(2)
            size = tuple(lower.shape[2:])
            return functional.fold(patches, size, self.kernel_size, 1, self.padding, self.stride)
        unreached = [self._travel(side) % self.stride for side in lower.shape[2:]]
        return functional.conv_transpose2d(
            upper, self.weight, None, self.stride, self.padding, unreached
        )

    def fits(self, *shapes: Shape) -> bool:
        if [len(shape) for shape in shapes] != [3, 3]:
            return False
        (channels, *sides), upper = shapes
        places = (self._travel(side) // self.stride + 1 for side in sides)
        return channels == self.weight.shape[1] and upper == (len(self.weight), *places)

    def extra_repr(self) -> str:
        upper, lower = self.weight.shape[:2]
        return f"{lower}, {upper}, {self.kernel_size}, stride={self.stride}, padding={self.padding}"

    def _travel(self, side: int) -> int:
        return side + 2 * self.padding - self.kernel_size
