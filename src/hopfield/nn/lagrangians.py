"""Convex Lagrangians. A layer's activation is the gradient of its Lagrangian."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from hopfield.arguments import number, positive


def total(terms: Tensor) -> Tensor:
    """Sum over all axes but the batch."""
    return terms.flatten(1).sum(1) if terms.ndim > 1 else terms


class Lagrangian(nn.Module):
    """A convex function of a layer's state. To add one, subclass this and write `forward`."""

    def forward(self, x: Tensor) -> Tensor:
        """Terms (batch, ...) that add up to the Lagrangian of each state in (batch, *shape)."""
        raise NotImplementedError

    def activation(self, x: Tensor) -> Tensor:
        """The gradient, in the shape of `x`. Autograd finds it unless this is overridden."""
        gradient: Tensor = torch.func.grad(lambda state: self(state).sum())(x)
        return gradient

    def is_uniform(self, setting: Tensor) -> bool:
        """Whether `setting` (batch, *shape) is the same for neurons that share an activation.

        Descent is guaranteed only if that holds for time constants and for clamping.
        """
        flat = setting.flatten(1)
        return bool((flat == flat[:, :1]).all())

    def check(self, shape: tuple[int, ...]) -> None:
        """Raise a `ValueError` if it cannot serve a layer of this shape."""


class Elementwise(Lagrangian):
    """A sum of one term per neuron, so each may have its own time constant, or be clamped."""

    def is_uniform(self, setting: Tensor) -> bool:
        return True


class Custom(Lagrangian):
    """Your own convex `function`, from states (batch, *shape) to terms (batch, ...) to be summed.

    Pass `elementwise=True` if each term depends on one neuron only.
    """

    def __init__(self, function: Callable[[Tensor], Tensor], elementwise: bool = False) -> None:
        super().__init__()
        self.function, self.elementwise = function, elementwise

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x)

    def is_uniform(self, setting: Tensor) -> bool:
        return self.elementwise or super().is_uniform(setting)


class Quadratic(Elementwise):
    """L = ½ x·x, whose activation is x itself."""

    def forward(self, x: Tensor) -> Tensor:
        return x.square() / 2

    def activation(self, x: Tensor) -> Tensor:
        return x


class Absolute(Elementwise):
    """L = Σ |x|, whose activation is the sign. No gradient passes through it."""

    def forward(self, x: Tensor) -> Tensor:
        return x.abs()

    def activation(self, x: Tensor) -> Tensor:
        return x.sign()


class LogCosh(Elementwise):
    """L = Σ log cosh(βx) / β, whose activation is tanh(βx)."""

    def __init__(self, beta: float = 1.0) -> None:
        super().__init__()
        self.beta = positive("beta", beta)

    def forward(self, x: Tensor) -> Tensor:
        return (torch.logaddexp(self.beta * x, -self.beta * x) - math.log(2)) / self.beta

    def activation(self, x: Tensor) -> Tensor:
        return (self.beta * x).tanh()


class RectifiedPower(Elementwise):
    """L = Σ max(x, 0)ⁿ / n, whose activation is max(x, 0)ⁿ⁻¹: ReLU at degree 2."""

    def __init__(self, degree: float = 2) -> None:
        super().__init__()
        self.degree = number("degree", degree, low=2)

    def forward(self, x: Tensor) -> Tensor:
        return x.relu().pow(self.degree) / self.degree

    def activation(self, x: Tensor) -> Tensor:
        return x.relu().pow(self.degree - 1)


class Exponential(Elementwise):
    """L = Σ exp(βx) / β, whose activation is exp(βx)."""

    def __init__(self, beta: float = 1.0) -> None:
        super().__init__()
        self.beta = positive("beta", beta)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(x) / self.beta

    def activation(self, x: Tensor) -> Tensor:
        return (self.beta * x).exp()


class _AlongAxis(Lagrangian):
    """Couples the neurons along one axis of the layer's shape, such as a map's channels."""

    def __init__(self, axis: int) -> None:
        super().__init__()
        self.axis = axis
        self.dim = axis + 1 if axis >= 0 else axis  # States have the batch in front.

    def check(self, shape: tuple[int, ...]) -> None:
        if self.axis not in range(-len(shape), len(shape)):
            raise ValueError(f"axis is {self.axis}; expected an axis of the layer's shape {shape}")

    def is_uniform(self, setting: Tensor) -> bool:
        return bool((setting == setting.narrow(self.dim, 0, 1)).all())


class LogSumExp(_AlongAxis):
    """L = log Σ exp(βx) / β, whose activation is softmax(βx), along `axis` of the layer's shape."""

    def __init__(self, beta: float = 1.0, axis: int = 0) -> None:
        super().__init__(axis)
        self.beta = positive("beta", beta)

    def forward(self, x: Tensor) -> Tensor:
        return (self.beta * x).logsumexp(self.dim) / self.beta

    def activation(self, x: Tensor) -> Tensor:
        return (self.beta * x).softmax(self.dim)


class Spherical(_AlongAxis):
    """L = √(x·x + eps), whose activation is x / ‖x‖, along `axis`; `eps` defines it at zero."""

    def __init__(self, axis: int = 0, eps: float = 1e-12) -> None:
        super().__init__(axis)
        self.eps = positive("eps", eps)

    def forward(self, x: Tensor) -> Tensor:
        return (x.square().sum(self.dim, keepdim=True) + self.eps).sqrt()

    def activation(self, x: Tensor) -> Tensor:
        return x / self.forward(x)


class LayerNorm(_AlongAxis):
    """L = n √(variance + eps) over the n neurons along `axis`, whose activation is layer norm."""

    def __init__(self, axis: int = 0, eps: float = 1e-5) -> None:
        super().__init__(axis)
        self.eps = positive("eps", eps)

    def forward(self, x: Tensor) -> Tensor:
        return x.shape[self.dim] * (x.var(self.dim, correction=0) + self.eps).sqrt()

    def activation(self, x: Tensor) -> Tensor:
        last = x.movedim(self.dim, -1)
        return functional.layer_norm(last, last.shape[-1:], eps=self.eps).movedim(-1, self.dim)


class Mixed(Lagrangian):
    """One Lagrangian for each neuron of a flat layer.

    Neurons that are given the same object form a group, and share its softmax or norm.
    """

    def __init__(self, lagrangians: Sequence[Lagrangian]) -> None:
        super().__init__()
        groups: dict[Lagrangian, list[int]] = {}
        for neuron, lagrangian in enumerate(lagrangians):
            groups.setdefault(lagrangian, []).append(neuron)
        self.parts = nn.ModuleList(groups)
        self.groups = list(groups.items())
        grouped = [neuron for members in groups.values() for neuron in members]
        self.places = sorted(range(len(grouped)), key=grouped.__getitem__)

    def check(self, shape: tuple[int, ...]) -> None:
        if shape != (len(self.places),):
            raise ValueError(
                f"there are {len(self.places)} Lagrangians for a layer of shape {shape}; "
                "expected a flat layer, and one for each neuron"
            )
        for part, members in self.groups:
            part.check((len(members),))

    def forward(self, x: Tensor) -> Tensor:
        return torch.stack([total(part(x[:, members])) for part, members in self.groups], 1)

    def activation(self, x: Tensor) -> Tensor:
        grouped = [part.activation(x[:, members]) for part, members in self.groups]
        return torch.cat(grouped, 1)[:, self.places]

    def is_uniform(self, setting: Tensor) -> bool:
        return all(part.is_uniform(setting[:, members]) for part, members in self.groups)
