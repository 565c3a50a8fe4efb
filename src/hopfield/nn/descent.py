"""Euler steps down a landscape, each batch item with its own step size.

The steps are chosen without autograd and replayed with it, so a refused step, which may have
overflowed, never reaches a gradient.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from hopfield.nn.landscape import Landscape, Point

_SHRINK, _GROW = 0.5, 1.1
_OVERSHOOT = 0.8  # The steepest rise at a step's end, as a share of the fall at its start.
_ROUNDING = 4  # The error of a sum, in units in the last place of its terms.


class Path(NamedTuple):
    """Where a descent ended and how it got there."""

    state: Tensor
    energy: Tensor
    """(steps + 1, batch)."""
    durations: list[Tensor]
    """(batch,) for each step: the time it covered, 0 if it was refused."""
    at_rest: Tensor


@torch.no_grad()
def descend(
    landscape: Landscape,
    start: Tensor,
    speed: Tensor,
    dt: float | Tensor,
    steps: int,
    tolerance: float,
    stop_at_rest: bool,
) -> Path:
    """Try `steps` steps of at most `dt`. `speed` is 1/τ, or 0 for a clamped neuron."""
    here = landscape.survey(start)
    free = speed > 0
    longest = torch.ones_like(here.energy) * dt
    duration = longest
    energies, durations = [here.energy], []
    for _ in range(steps):
        if stop_at_rest:
            duration = duration * ~_at_rest(here, free, tolerance)
            if not (duration * here.energy.isfinite()).any():
                break
        there = landscape.survey(_step(here.state, here.force, speed, duration))
        taken = _descends(here, there)
        here = Point(*(_choose(taken, new, old) for new, old in zip(there, here, strict=True)))
        energies.append(here.energy)
        durations.append(duration * taken)
        duration = torch.where(taken, (duration * _GROW).minimum(longest), duration * _SHRINK)
    return Path(here.state, torch.stack(energies), durations, _at_rest(here, free, tolerance))


def replay(landscape: Landscape, start: Tensor, speed: Tensor, path: Path) -> Tensor:
    """The state at the end of `path`, with the graph of every step behind it."""
    state = start
    for duration in path.durations:
        force = landscape.drive(landscape.activate(state)) - state
        state = _step(state, force, speed, duration)
    return state


def _step(state: Tensor, force: Tensor, speed: Tensor, duration: Tensor) -> Tensor:
    # No neuron goes past its input, which keeps stable even those the energy cannot see.
    return state.addcmul((duration.unsqueeze(1) * speed).clamp(max=1), force)


def _descends(here: Point, there: Point) -> Tensor:
    rounding = _ROUNDING * torch.finfo(here.energy.dtype).eps
    # A neuron's term may be a small difference of numbers near 1, as log cosh is near zero.
    ceiling = here.energy + rounding * (here.magnitude + here.state.shape[1])
    # Near rest, rounding hides changes of energy. Slopes stay accurate, and reveal oscillation.
    push = there.force + _OVERSHOOT * here.force
    work = ((there.activation - here.activation) * push).sum(1)
    steady = work >= -rounding * (here.activation * push).abs().sum(1)
    return there.energy.isfinite() & (there.energy <= ceiling) & steady


def _at_rest(point: Point, free: Tensor, tolerance: float) -> Tensor:
    still = ((point.force * free).abs() <= tolerance * (1 + point.state.abs())).all(1)
    return still & point.energy.isfinite()


def _choose(taken: Tensor, new: Tensor, old: Tensor) -> Tensor:
    return torch.where(taken.unsqueeze(1) if new.ndim > 1 else taken, new, old)
