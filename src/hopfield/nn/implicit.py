"""Gradients at a fixed point x = drive(g(x)), in memory that does not grow with the steps.

With H = ∂g/∂x and W = ∂drive/∂g, a gradient v at x becomes u = v + HWu at the drive. Both
matrices are symmetric, H is positive semi-definite, and so is H − HWH at a minimum of the energy.
Conjugate gradients in the inner product of H therefore solve for u.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hopfield.nn.landscape import Landscape

Operator = Callable[[Tensor], Tensor]


def attach(
    landscape: Landscape, rest: Tensor, start: Tensor, free: Tensor, tolerance: float, steps: int
) -> Tensor:
    """`rest`, made differentiable in the parameters, the currents and the clamped states."""
    with torch.no_grad():
        activation, activate_back, *_ = torch.func.vjp(landscape.activate, rest)
        _, drive_back, *_ = torch.func.vjp(landscape.drive, activation)
    solve = partial(
        _adjoint,
        lambda vector: activate_back(vector)[0] * free,
        lambda vector: drive_back(vector)[0] * free,
        tolerance,
        steps,
    )
    drive = landscape.drive(landscape.activate(torch.where(free, rest, start)))
    # Clamped entries bypass the solver: they depend on nothing but their start.
    settled = _FixedPoint.apply(drive, rest, solve)  # type: ignore[no-untyped-call]
    return torch.where(free, settled, start)


class _FixedPoint(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, drive: Tensor, rest: Tensor, solve: Operator) -> Tensor:
        ctx.solve = solve
        return rest.clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.solve(gradient), None, None


def _adjoint(h: Operator, w: Operator, tolerance: float, steps: int, gradient: Tensor) -> Tensor:
    # Unit scale keeps the inner products of very small or large gradients in range.
    scale = gradient.abs().amax(1, keepdim=True).clamp(min=torch.finfo(gradient.dtype).tiny)
    solution = gradient / scale
    residual = direction = w(solution)
    error = h_direction = h(residual)
    size = _dot(residual, error)
    for _ in range(steps):
        active = _dot(error, error) > tolerance**2 * _dot(solution, solution)
        if not active.any():
            break
        response = direction - w(h_direction)
        length = torch.where(active, size / _dot(h_direction, response), 0)
        solution = solution + length * h_direction
        residual = residual - length * response
        error = h(residual)
        size, previous = _dot(residual, error), size
        carry = torch.where(active, size / previous, 0)
        direction, h_direction = residual + carry * direction, error + carry * h_direction
    else:
        warnings.warn(
            f"the implicit gradient has not converged in {steps} steps; raise max_steps",
            RuntimeWarning,
            stacklevel=1,
        )
    return solution * scale


def _dot(left: Tensor, right: Tensor) -> Tensor:
    return (left * right).sum(1, keepdim=True)
