"""The one loop that takes cues to rest, whatever the memory."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.memories.coding import Cues

AT_REST, CYCLE, UNFINISHED = range(3)


class Step(NamedTuple):
    """The outcome of one sweep or update."""

    states: Array
    moved: Array
    """False for a state that was at rest, whose row of `states` is then ignored."""
    landed: Array | None = None
    """The stored pattern that a state is now known to rest on, or −1."""


class Dynamics(ABC):
    """How one memory moves one batch of cues. `which` arguments number cues in that batch."""

    order: Array | None = None
    """The order of an asynchronous sweep."""
    deterministic = True
    """Whether a state that comes back means a cycle."""
    fill_rests = False
    """Whether `fill` leaves nothing to do while the known entries are held."""

    def __init__(self, cues: Cues) -> None:
        self.cues = cues

    @abstractmethod
    def fill(self, which: Array) -> Array:
        """Return some partial cues with first values for their unknown entries."""

    @abstractmethod
    def step(self, which: Array, states: Array, held: Array | None, sweep: int) -> Step:
        """Move `states`, which must not be changed, but for the entries in `held`."""

    def at_rest(self, which: Array, states: Array, held: Array | None) -> Array:
        """Whether states that may take no more steps are at rest."""
        return ~self.step(which, states, held, 0).moved

    @abstractmethod
    def identify(self, which: Array, states: Array, landed: Array) -> tuple[Array, Array]:
        """Return the stored pattern that each resting state is, or −1, and the confidence in it."""


@dataclass
class Relaxation:
    """Cues on their way to rest."""

    states: Array
    ending: Array
    steps: Array
    landed: Array
    history: list[tuple[Array, Array, Array]] | None
    """For each step: which cues took it, its number for each, and their new states."""


def relax(dynamics: Dynamics, max_steps: int, clamp: bool, trace: bool) -> Relaxation:
    """Fill in the unknown entries while the known are held, then release all, unless `clamp`."""
    cues = dynamics.cues
    everyone, states = np.arange(len(cues.rows)), cues.rows.copy()
    if cues.known is not None:
        partial = everyone[~cues.complete]
        states[partial] = dynamics.fill(partial)
    ending, steps = np.zeros((2, len(states)), np.int64)
    history = [(everyone, steps.copy(), states.copy())] if trace else None
    run = Relaxation(states, ending, steps, ending - 1, history)
    if cues.known is not None and not dynamics.fill_rests:
        _settle(dynamics, run, partial, cues.known, max_steps)
    if not clamp:
        ending[:] = AT_REST
        _settle(dynamics, run, everyone, None, max_steps)
    return run


def _settle(
    dynamics: Dynamics, run: Relaxation, which: Array, known: Array | None, max_steps: int
) -> None:
    # Period 2 is the usual cycle and shows at once. Longer ones come back to an anchor that moves
    # up at each power of two (Brent 1980).
    previous, anchor = run.states.copy(), run.states.copy()
    taken = int(run.steps.max())
    for sweep in count():
        if taken + sweep >= max_steps and (spent := run.steps[which] >= max_steps).any():
            last, which = which[spent], which[~spent]
            resting = dynamics.at_rest(
                last, run.states[last], None if known is None else known[last]
            )
            run.ending[last[~resting]] = UNFINISHED
        if not which.size:
            return
        before = run.states[which]
        after, moved, landed = dynamics.step(
            which, before, None if known is None else known[which], sweep
        )
        going = moved
        if landed is not None:
            run.landed[which] = landed
            going = moved & (landed < 0)
        movers, after = (which, after) if moved.all() else (which[moved], after[moved])
        run.states[movers] = after
        run.steps[movers] += 1
        if run.history is not None:
            run.history.append((movers, run.steps[movers], after))
        which = which[going]
        if which.size and dynamics.deterministic:
            now = run.states[which]
            cycling = same_rows(now, previous[which]) | same_rows(now, anchor[which])
            previous[which] = before[going]
            if not sweep & (sweep + 1):
                anchor[which] = now
            run.ending[which[cycling]] = CYCLE
            which = which[~cycling]


def same_rows(first: Array, second: Array) -> Array:
    """Whether each row of one matrix equals that of another."""
    return np.asarray((first == second).all(axis=1))


def frames(run: Relaxation, length: int) -> Array:
    """The history as (cues, `length` frames, row length), the last state repeating."""
    assert run.history is not None
    path = np.repeat(run.states[:, None], length, axis=1)
    for which, number, states in run.history:
        path[which, number] = states
    return path
