"""What memories with discrete neurons share: the ways in which neurons take turns."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, Seed, generator, one_of
from hopfield.memories.base import MAX_STEPS, MIN_CONFIDENCE, Memory
from hopfield.memories.coding import Cues
from hopfield.memories.heat import Heat
from hopfield.memories.relaxation import Dynamics, Step, same_rows
from hopfield.memories.result import Recall


@dataclass(frozen=True)
class Schedule:
    """Which neuron is updated when, for every cue of a call."""

    update: str
    ties_up: bool
    order: Array
    key: int = 0
    """Seeds the picks of random updates."""

    def picks(self, sweep: int) -> Array:
        """The neurons, drawn with replacement, that one random sweep visits."""
        neurons = len(self.order)
        return np.random.default_rng([self.key, sweep]).integers(
            neurons, size=neurons, dtype=np.int32
        )


@lru_cache(maxsize=8)
def _drawn_order(seed: int, neurons: int) -> Array:
    return generator(seed).permutation(neurons).astype(np.int32)


def schedule(
    neurons: int,
    update: str = "async",
    ties: str = "keep",
    order: ArrayLike | None = None,
    seed: Seed = 0,
) -> Schedule:
    """Read the arguments of `recall` that say how neurons take turns."""
    one_of("update", update, ("async", "sync", "random"))
    ties_up = one_of("ties", ties, ("keep", "up")) == "up"
    if order is not None:
        visits = np.ravel(order)
        if update != "async":
            raise ValueError(f"order applies to update='async', not {update!r}")
        if visits.dtype.kind not in "iu" or not np.array_equal(np.sort(visits), np.arange(neurons)):
            raise ValueError(f"order must name each neuron from 0 to {neurons - 1} exactly once")
        return Schedule(update, ties_up, visits.astype(np.int32))
    if update == "async":
        draw = _drawn_order if isinstance(seed, int) else _drawn_order.__wrapped__
        return Schedule(update, ties_up, draw(seed, neurons))
    return Schedule(update, ties_up, _drawn_order(0, neurons), int(generator(seed).integers(2**63)))


class DiscreteDynamics(Dynamics):
    """Sweeps on a schedule."""

    def __init__(self, cues: Cues, turns: Schedule) -> None:
        super().__init__(cues)
        self.turns = turns
        self.deterministic = turns.update != "random"
        self.order = turns.order if turns.update == "async" else None

    @abstractmethod
    def sweep(self, which: Array, states: Array, held: Array | None, order: Array | None) -> Array:
        """Return the states after updating the neurons in `order`, or all at once if it is None."""

    def landed(self, which: Array, states: Array, moved: Array) -> Array | None:
        """Say which stored patterns these free states are known to rest on, as `Step.landed`."""
        return None

    def step(self, which: Array, states: Array, held: Array | None, sweep: int) -> Step:
        after = self.sweep(which, states, held, self.order)
        moved = ~same_rows(after, states)
        if not self.deterministic and moved.any():
            # Random picks miss neurons, so rest was judged by the synchronous sweep above.
            mask = None if held is None else held[moved]
            after[moved] = self.sweep(which[moved], states[moved], mask, self.turns.picks(sweep))
        return Step(after, moved, self.landed(which, after, moved) if held is None else None)


class DiscreteMemory(Memory):
    """A memory whose neurons take discrete values, one after another or all at once."""

    def recall(
        self,
        cues: ArrayLike,
        *,
        known: ArrayLike | None = None,
        clamp: bool = False,
        max_steps: int = MAX_STEPS,
        min_confidence: float = MIN_CONFIDENCE,
        trace: bool = False,
        seed: Seed = 0,
        update: str = "async",
        ties: str = "keep",
        order: ArrayLike | None = None,
    ) -> Recall:
        """Let cues relax, and say where each ended. See `Memory.recall` for the other arguments.

        Args:
            update: `"async"` visits every neuron once per sweep, `"sync"` updates all at once, and
                `"random"` picks N neurons with replacement.
            ties: A neuron whose field is zero keeps its state (`"keep"`) or turns on (`"up"`).
            order: The flat indices of the neurons, in the order of an asynchronous sweep. By
                default one is drawn from `seed`, and shared by the batch.
        """
        self._refuse_empty()
        turns = schedule(self.neurons, update, ties, order, seed)
        return self._recall(
            lambda batch: self._dynamics(batch, turns),
            *(cues, known, clamp, max_steps, min_confidence, trace),
        )

    def fields(self, states: ArrayLike) -> Any:
        """The field on each neuron of one state, or of each in a batch, in the patterns' shape."""
        rows, single = self._read_states(states)
        fields = self._shaped(self._in_chunks(self._fields, rows))
        return fields[0] if single else fields

    def sample(
        self,
        states: ArrayLike,
        temperature: ArrayLike = 1.0,
        sweeps: int = 100,
        *,
        seed: Seed = None,
        method: str = "glauber",
    ) -> Any:
        """Run a thermal chain from one state, or from each in a batch, and return where it ends.

        The temperature is on the scale of `energy`: in the long run a state s turns up in
        proportion to exp(−energy(s)/temperature), provided that any weights are symmetric.

        Args:
            states: Where the chains start, in the patterns' shape and coding.
            temperature: From 0 up; one number, or one for each sweep.
            sweeps: How long to run, in updates per neuron.
            seed: An integer or a NumPy `Generator`. By default every call differs.
            method: `"glauber"` redraws each neuron in turn, given the others. `"metropolis"` picks
                neurons at random, and changes one with probability min(1, exp(−ΔE/temperature)).
        """
        heat = Heat.read(temperature, sweeps, seed, method)
        rows, single = self._read_states(states)
        finals = self._shaped(self._write_states(self._sample(rows, heat), None))
        return finals[0] if single else finals

    @abstractmethod
    def _sample(self, states: Array, heat: Heat) -> Array: ...

    @abstractmethod
    def _dynamics(self, cues: Cues, turns: Schedule) -> DiscreteDynamics: ...

    @abstractmethod
    def _fields(self, states: Array) -> Array: ...

    def _holds(self, indices: Array) -> Array:
        rows = self._stored.take(indices)
        turns = Schedule("sync", ties_up=False, order=_drawn_order(0, self.neurons))
        dynamics = self._dynamics(Cues.whole(rows), turns)
        return dynamics.at_rest(np.arange(len(rows)), rows, None)
