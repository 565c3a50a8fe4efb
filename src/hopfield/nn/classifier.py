"""Krotov and Hopfield's (2016) dense-memory classifier, and the update that trains it."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from hopfield.arguments import number, positive, whole_number
from hopfield.nn.checks import check_tensor

_LOG_SCALE_LIMIT = 30.0  # Far into tanh's plateau, yet far from float32's limits.
_HIGH_DEGREE = 20  # Above it, overlaps to that power vary too much for all inputs to share a T.
_POWER_WITHOUT_T = 6


class DenseClassifier(nn.Module):
    """A dense memory of inputs joined to class neurons, which classifies by one update of those.

    All class neurons start off. A class scores the fall in E = −Σ max(ξ·s / T, 0)ⁿ when its neuron
    turns on. Low degrees learn features that memories combine; high degrees learn prototypes.

    Args:
        features: The number of inputs.
        classes: The number of classes.
        memories: The number of memories ξ, held in `memories` (memories, features + classes).
        degree: The power n, 2 or more.
        temperature: T. The default suits inputs that are mostly off or on. Above degree 20 there
            is none by default: scores are the rise in log(−E), scaled to the size of a vote.
        levels: The input values (off, on) that stand for −1 and 1. By default they are the least
            and greatest in the first batch given to `loss`, unless that is on the ±1 scale.
    """

    levels: Tensor

    def __init__(
        self,
        features: int,
        classes: int,
        memories: int = 100,
        degree: float = 3,
        temperature: float | None = None,
        levels: tuple[float, float] | None = None,
    ) -> None:
        super().__init__()
        self.features = whole_number("features", features)
        self.classes = whole_number("classes", classes, least=2)
        self.degree = number("degree", degree, low=2)
        shape = whole_number("memories", memories), features + classes
        if temperature is None and self.degree <= _HIGH_DEGREE:
            temperature = _temperature(features, classes, self.degree)
        self.temperature = None if temperature is None else positive("temperature", temperature)
        self.register_buffer("levels", _levels(levels))
        # Features start balanced; prototypes start near an image's background, which is −1.
        self.memories = nn.Parameter(0.1 * torch.randn(shape) - 0.3 * (1 - 2 / self.degree))

    def forward(self, inputs: Tensor) -> Tensor:
        """Scores (batch, classes) for inputs (batch, features). A class neuron is their tanh.

        A row whose scale would pass e³⁰ or e⁻³⁰ is held there, which keeps its order and signs.
        """
        self._check(inputs)
        low, high = self.levels
        inputs = inputs.to(self.memories.dtype)
        inputs = (inputs - (low + high) / 2) / ((high - low) / 2).where(low < high, 1)
        patterns, votes = self.memories.split_with_sizes([self.features, self.classes], 1)
        off = functional.linear(inputs, patterns) - votes.sum(1)
        # The powers of nearly equal overlaps are subtracted, which half precision cannot do.
        off = off.to(torch.promote_types(off.dtype, torch.float32)).unsqueeze(1)
        on = off + 2 * votes.T
        peak = torch.maximum(on.amax(1, keepdim=True), off).amax(2, keepdim=True).detach()
        peak = torch.where(peak > 0, peak, 1)
        if self.temperature is None:
            growth = self._log_depth(on / peak) - self._log_depth(off / peak)
            return growth * peak.squeeze(2) / (2 * self.degree)
        fall = (self._power(on / peak) - self._power(off / peak)).sum(2)
        log_scale = self.degree * (peak.squeeze(2).log() - math.log(self.temperature))
        return fall * log_scale.clamp(-_LOG_SCALE_LIMIT, _LOG_SCALE_LIMIT).exp()

    def loss(self, inputs: Tensor, labels: Tensor, power: float | None = None) -> Tensor:
        """The logarithm of the `power`-norm of the class neurons' errors, for `labels` (batch,).

        The default power is twice the degree, or 6 without a temperature. The paper sums the
        errors to that power, which gives a gradient in the same direction, but overflows.
        """
        if power is None:
            power = _POWER_WITHOUT_T if self.temperature is None else 2 * self.degree
        power = number("power", power, low=1)
        self._check(inputs)
        check_tensor("labels", labels)
        if labels.shape != inputs.shape[:1] or labels.is_floating_point():
            raise ValueError(
                f"labels has shape {tuple(labels.shape)} and dtype {labels.dtype}; "
                "expected one integer for each input"
            )
        if not len(inputs):
            raise ValueError("the batch is empty; expected at least one input")
        if (strays := labels[(labels < 0) | (labels >= self.classes)]).numel():
            raise ValueError(f"a label is {int(strays[0])}; expected 0 to {self.classes - 1}")
        if self.levels[0] == self.levels[1]:
            self._adopt_levels(inputs)
        targets = 2 * functional.one_hot(labels.long(), self.classes) - 1
        # |tanh(score) − target| in logarithms, where a saturated neuron still has a gradient.
        log_errors = functional.logsigmoid(-2 * targets * self(inputs)) + math.log(2)
        return (power * log_errors).logsumexp((0, 1)) / power

    def extra_repr(self) -> str:
        return f"{self.features}, {self.classes}, {len(self.memories)}, degree={self.degree:g}"

    def _check(self, inputs: Tensor) -> None:
        check_tensor("inputs", inputs)
        if inputs.ndim != 2 or inputs.shape[1] != self.features:
            raise ValueError(
                f"inputs has shape {tuple(inputs.shape)}; expected (batch, {self.features})"
            )

    def _adopt_levels(self, inputs: Tensor) -> None:
        low, high = float(inputs.detach().min()), float(inputs.detach().max())
        if low != high:
            self.levels.copy_(_levels((-1, 1) if -1 <= low < 0 and high <= 1 else (low, high)))

    def _log_depth(self, overlaps: Tensor) -> Tensor:
        """log(−E), up to a constant."""
        return (self.degree * overlaps.clamp(min=1e-6).log()).logsumexp(2)

    def _power(self, overlaps: Tensor) -> Tensor:
        return overlaps.relu().pow(self.degree)


def _levels(levels: tuple[float, float] | None) -> Tensor:
    """Two zeros stand for levels that are not known yet."""
    if levels is None:
        return torch.zeros(2)
    pair = torch.tensor(levels, dtype=torch.get_default_dtype())
    if pair.shape != (2,) or not (pair.isfinite().all() and pair[0] < pair[1]):
        raise ValueError(f"the inputs' levels are {levels}; expected finite (off, on), off lower")
    return pair


def _temperature(features: int, classes: int, degree: float) -> float:
    """The T at which a well-matched memory adds 1 to a score: 2n·overlapⁿ⁻¹ = Tⁿ."""
    overlap = (0.7 - 1 / degree) * features + classes  # A feature covers less than a prototype.
    return overlap * math.pow(2 * degree / overlap, 1 / degree)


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
