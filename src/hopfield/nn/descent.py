"""Euler steps down a landscape, each batch item with its own step size."""

from typing import NamedTuple

import torch
from torch import Tensor

from hopfield.nn.landscape import Landscape, Point

_SHRINK, _GROW = 0.5, 1.1
_OVERSHOOT = 0.8  # The steepest rise at a step's end, as a share of the fall at its start.


class Path(NamedTuple):
    """Where a descent ended and how it got there."""

    state: Tensor
    energy: Tensor
    """(steps + 1, batch)."""
    time: Tensor
    at_rest: Tensor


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
    free = speed.sign()
    energies = [here.energy.detach()]
    time = torch.zeros_like(energies[0])
    duration = longest = time + dt
    for _ in range(steps):
        if stop_at_rest:
            duration = duration * ~_at_rest(here, free, tolerance)
            if not (duration * energies[-1].isfinite()).any():
                break
        there = landscape.survey(_step(here, speed, duration))
        taken = _descends(here, there)
        if _surely(taken):
            here, time, duration = there, time + duration, duration * _GROW
        else:
            if there.force.requires_grad:
                # A refused step may have overflowed, so it must stay out of the graph.
                here = landscape.survey(_step(here, speed, duration * taken))
            else:
                here = Point(*(_choose(taken, *pair) for pair in zip(there, here, strict=True)))
            time = time + duration * taken
            duration = torch.where(taken, duration * _GROW, duration * _SHRINK)
        duration = duration.minimum(longest)
        energies.append(here.energy.detach())
    return Path(here.state, torch.stack(energies), time, _at_rest(here, free, tolerance))


def _step(point: Point, speed: Tensor, duration: Tensor) -> Tensor:
    # No neuron goes past its input, which keeps stable even those the energy cannot see.
    return point.state.addcmul((duration.unsqueeze(1) * speed).clamp_(max=1), point.force)


@torch.no_grad()
def _descends(here: Point, there: Point) -> Tensor:
    # Near rest, rounding hides changes of energy. Slopes stay accurate, and reveal oscillation.
    push = there.force.add(here.force, alpha=_OVERSHOOT)
    work = (there.activation - here.activation).mul_(push).sum(1)
    fall = here.energy - there.energy
    clearly = (fall.minimum(work) >= 0) & (fall < torch.inf)
    if _surely(clearly):
        return clearly
    neurons = here.state.shape[1]
    rounding = (4 + neurons**0.5) * torch.finfo(fall.dtype).eps  # Long sums round more.
    # A neuron's term may be a small difference of numbers near 1, as log cosh is near zero.
    ceiling = here.energy + rounding * (here.terms.abs().sum(1) + neurons)
    steady = work >= -rounding * push.mul_(here.activation).abs_().sum(1)
    taken: Tensor = there.energy.isfinite() & (there.energy <= ceiling) & steady
    return taken


@torch.no_grad()
def _at_rest(point: Point, free: Tensor, tolerance: float) -> Tensor:
    excess = point.force.abs().sub_(point.state.abs(), alpha=tolerance).mul_(free)
    return (excess.amax(1) <= tolerance) & point.energy.isfinite()


def _surely(flags: Tensor) -> bool:
    return not flags.is_meta and bool(flags.all())


def _choose(taken: Tensor, new: Tensor, old: Tensor) -> Tensor:
    return torch.where(taken.unsqueeze(1) if new.ndim > 1 else taken, new, old)
