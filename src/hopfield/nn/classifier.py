"""Krotov and Hopfield's (2016) dense-memory classifier, and the update that trains it."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hopfield.arguments import number, positive, whole_number

_LOG_SCALE_LIMIT = 30.0  # Far into tanh's plateau, yet far from float32's limits.


class DenseClassifier(nn.Module):
    """A dense memory of inputs joined to class neurons, which classifies by one update of those.

    All class neurons start off. A class scores the fall in E = −Σ max(ξ·s / T, 0)ⁿ when its neuron
    turns on. Low degrees learn features that memories combine; high degrees learn prototypes.

    Args:
        features: The number of inputs, each from −1 to 1.
        classes: The number of classes.
        memories: The number of memories ξ, held in `memories` (memories, features + classes).
        degree: The power n.
        temperature: T. The default suits inputs that are mostly near ±1.
    """

    def __init__(
        self,
        features: int,
        classes: int,
        memories: int = 100,
        degree: float = 3,
        temperature: float | None = None,
    ) -> None:
        super().__init__()
        self.features = whole_number("features", features)
        self.classes = whole_number("classes", classes, least=2)
        self.degree = number("degree", degree, low=1)
        if temperature is None:
            # At this T, a memory whose overlap is 0.7 × features adds about 1 to a score.
            typical = 0.7 * features
            temperature = typical * (2 * degree / typical) ** (1 / degree)
        self.temperature = positive("temperature", temperature)
        shape = whole_number("memories", memories), features + classes
        self.memories = nn.Parameter((0.3 * torch.randn(shape) - 0.3).clamp(-1, 1))

    def forward(self, inputs: Tensor) -> Tensor:
        """Scores (batch, classes) for inputs (batch, features). A class neuron is their tanh.

        A row whose scale would pass e³⁰ or e⁻³⁰ is held there, which keeps its order and signs.
        """
        if inputs.ndim != 2 or inputs.shape[1] != self.features:
            raise ValueError(
                f"inputs has shape {tuple(inputs.shape)}; expected (batch, {self.features})"
            )
        patterns, votes = self.memories.split_with_sizes([self.features, self.classes], 1)
        off = functional.linear(inputs, patterns) - votes.sum(1)
        # The powers of nearly equal overlaps are subtracted, which half precision cannot do.
        off = off.to(torch.promote_types(off.dtype, torch.float32)).unsqueeze(1)
        on = off + 2 * votes.T
        peak = torch.maximum(on.amax(1, keepdim=True), off).amax(2, keepdim=True).detach()
        peak = torch.where(peak > 0, peak, 1)
        fall = (self._power(on / peak) - self._power(off / peak)).sum(2)
        log_scale = self.degree * (peak.squeeze(2).log() - math.log(self.temperature))
        return fall * log_scale.clamp(-_LOG_SCALE_LIMIT, _LOG_SCALE_LIMIT).exp()

    def loss(self, inputs: Tensor, labels: Tensor, power: float | None = None) -> Tensor:
        """The `power`-norm of the class neurons' errors, for integer `labels` (batch,).

        The default power is twice the degree. The paper's loss is this to that power: it has the
        same gradient but for its length, and overflows.
        """
        power = 2 * self.degree if power is None else number("power", power, low=1)
        targets = 2 * functional.one_hot(labels.long(), self.classes) - 1
        errors = self(inputs).tanh() - targets
        worst = errors.detach().abs().max().clamp(min=torch.finfo(errors.dtype).tiny)
        norm: Tensor = torch.linalg.vector_norm(errors / worst, power)
        return worst * norm

    def extra_repr(self) -> str:
        return f"{self.features}, {self.classes}, {len(self.memories)}, degree={self.degree:g}"

    def _power(self, overlaps: Tensor) -> Tensor:
        return overlaps.relu().pow(self.degree)


class MemoryDescent(torch.optim.Optimizer):
    """The paper's optimizer, for matrices with a memory in each row.

    Each memory moves against its smoothed gradient, scaled so that the largest entry changes by
    `lr`, and is then clipped to ±1. At a high degree, gradients differ between memories by many
    orders of magnitude; this way all of them learn.
    """

    def __init__(self, params: Iterable[Tensor], lr: float = 0.04, momentum: float = 0.6) -> None:
        settings = {"lr": positive("lr", lr), "momentum": number("momentum", momentum, 0, 1)}
        super().__init__(params, settings)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update every memory that has a gradient."""
        loss = None if closure is None else closure()
        for group in self.param_groups:
            for memories in group["params"]:
                if memories.grad is not None:
                    self._move(memories, group["lr"], group["momentum"])
        return loss

    @torch.no_grad()
    def _move(self, memories: Any, lr: float, momentum: float) -> None:
        velocity = self.state[memories].setdefault("velocity", torch.zeros_like(memories))
        velocity.mul_(momentum).add_(memories.grad)
        largest = velocity.abs().amax(-1, keepdim=True).clamp(min=torch.finfo(velocity.dtype).tiny)
        memories.addcdiv_(velocity, largest, value=-lr).clamp_(-1, 1)
