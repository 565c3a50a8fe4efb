"""What `recall` returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from hopfield.arguments import Array


@dataclass(frozen=True, eq=False)
class Trace:
    """The way from cues to their answers.

    Frame 0 is the cue with its unknown entries filled in, and each step adds one. In a batch, a cue
    that ends early repeats its last frame.
    """

    states: Array
    """Shape ([cues,] frames, *shape)."""
    energy: Array
    """Shape ([cues,] frames)."""
    order: Array | None
    """The order in which each asynchronous sweep visited the neurons, as flat indices."""


@dataclass(frozen=True, eq=False)
class Recall:
    """The answers to a batch of cues, or to one cue without the batch axis.

    `result[i]` is the result for cue i alone.
    """

    states: Array = field(repr=False)
    """Where each cue ended, in the stored shape and coding."""
    status: Any
    """`recalled`, `uncertain`, `spurious`, `cycle`, `unfinished` or `settled`."""
    index: Any
    """The stored pattern on which the cue came to rest (the first of equal ones), or −1."""
    labels: Any
    """That pattern's label, or None."""
    confidence: Any
    """From 0 to 1: how clearly the cue singles that pattern out."""
    steps: Any
    """The sweeps or updates that it took. A cue that is already at rest takes none."""
    trace: Trace | None = field(repr=False)
    _measure_energy: Callable[[], Array] = field(repr=False)

    @cached_property
    def energy(self) -> Any:
        """The energy of each final state. It can cost as much as a step, so it waits to be read."""
        energy = self._measure_energy()
        return energy.item() if isinstance(self.status, str) else energy

    def __getitem__(self, cue: int) -> "Recall":
        if isinstance(self.status, str):
            raise TypeError("this is the result for one cue, not for a batch")
        steps, trace = int(self.steps[cue]), self.trace
        if trace is not None:
            trace = Trace(
                trace.states[cue, : steps + 1], trace.energy[cue, : steps + 1], trace.order
            )
        return Recall(
            self.states[cue],
            str(self.status[cue]),
            int(self.index[cue]),
            self.labels[cue],
            float(self.confidence[cue]),
            steps,
            trace,
            lambda: self.energy[cue],
        )

    def __iter__(self) -> Iterator["Recall"]:
        return map(self.__getitem__, range(len(self.status)))

    def __getstate__(self) -> dict[str, Any]:
        # The energy goes along, so that the memory need not.
        return {**vars(self), "energy": self.energy, "_measure_energy": None}


def trace_of_one(result: Recall) -> Trace:
    """The trace of a result, which must be for a single cue."""
    if not isinstance(result, Recall) or result.trace is None or np.ndim(result.index):
        raise ValueError("expected the result of recall(..., trace=True), for one cue")
    return result.trace
