"""Sequences of two-valued frames, stored in asymmetric weights and replayed."""

import copy
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.arguments import Array, check_allocation, number, one_of, whole_number
from hopfield.errors import CapacityWarning
from hopfield.memories import inputs
from hopfield.memories.association.base import Association
from hopfield.memories.association.transitions import RULES, Transitions
from hopfield.memories.base import MIN_CONFIDENCE, Memory
from hopfield.memories.binary import BinaryDynamics
from hopfield.memories.coding import Cues
from hopfield.memories.dense import DenseMemory
from hopfield.memories.discrete import schedule

MAX_CONTEXT = 64


@dataclass(frozen=True, eq=False)
class Replay:
    """The frames that followed a batch of cues, or one cue without the batch axis."""

    states: Array = field(repr=False)
    """Shape ([cues,] steps, *shape), in the stored coding. The cue itself is left out."""
    status: Any
    """`recalled` if the replay shows no stored frame out of turn and ends on the right one,
    `uncertain` if it does so but the cue singles out no frame, and otherwise `spurious`."""
    index: Array
    """Shape ([cues,] steps): the stored frame that each state is (the first of equals), or −1."""
    labels: list[Any]
    """Those frames' labels, or None."""
    confidence: Any
    """From 0 to 1: how clearly the cue singles out one stored frame."""


class SequenceMemory(Association):
    """Two-valued neurons, updated all at once, whose weights lead from each frame to the next.

    Under Hebb's rule W = Σ (ξ⁺ + inertia·ξ) ξ'/N, where ξ⁺ follows ξ. The projection rule puts the
    frames' pseudo-inverse in the place of ξ'/N, so that similar frames do not blur. The last frame
    of a sequence follows itself, unless the sequence is cyclic. There is no energy.

    Args:
        rule: `"projection"` or `"hebb"`.
        inertia: The pull of a frame on itself. Above 1 a frame holds still; near 1 frames blur.
        context: How many of the latest states decide the next, up to 64. More than one tells apart
            the places at which a frame comes up again.
        values: Off and on, as `(low, high)`. By default, what the stored frames show.
        shape: The shape of one frame. By default, that of the first ones stored.
    """

    kind: ClassVar[str] = "sequences"
    _memory: DenseMemory

    def __init__(
        self,
        rule: str = "projection",
        *,
        inertia: float = 0.0,
        context: int = 1,
        values: tuple[float, float] | None = None,
        shape: int | Sequence[int] | None = None,
    ) -> None:
        if whole_number("context", context) > MAX_CONTEXT:
            raise ValueError(f"context is {context}; expected at most {MAX_CONTEXT}")
        self._settings: dict[str, Any] = {
            "rule": one_of("rule", rule, RULES),
            "inertia": number("inertia", inertia, 0, 1e6),
            "context": int(context),
        }
        self._memory = DenseMemory(values=values, shape=shape)  # It codes and finds the frames.
        self._lengths, self._cyclic = np.zeros(0, np.int64), np.zeros(0, bool)
        self._prepared: Transitions | None = None

    def __len__(self) -> int:
        return len(self._lengths)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_prepared": None}  # Its tiles suit one processor.

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.items())
        return f"<SequenceMemory({settings}): {len(self)} sequences, {len(self._memory)} frames>"

    @property
    def frames(self) -> Array:
        """A copy of all the stored frames, one sequence after another."""
        return self._memory.patterns

    @property
    def sequences(self) -> list[Array]:
        """A copy of each stored sequence."""
        return np.split(self.frames, self._lengths.cumsum())[:-1]

    @property
    def weights(self) -> Array:
        """The N×N matrix that takes a single state of ±1 on. Replay never builds it."""
        return self._transitions.weights()

    def store(
        self,
        frames: ArrayLike,
        labels: Iterable[Any] | None = None,
        *,
        cyclic: bool = False,
        check: bool = True,
    ) -> Self:
        """Add one sequence, and return the memory.

        Args:
            frames: The first axis is time; any shape may follow.
            labels: Text or a number for each frame.
            cyclic: The first frame follows the last.
            check: Warn with `CapacityWarning` if a stored frame does not lead to its successor.
        """
        changed = copy.copy(self)
        changed._memory = copy.copy(self._memory).store(frames, labels, check=False)
        if not (length := len(changed._memory) - len(self._memory)):
            return self
        changed._lengths = np.append(self._lengths, length)
        changed._cyclic, changed._prepared = np.append(self._cyclic, bool(cyclic)), None
        complaint = changed._complaint() if check and self._settings["inertia"] < 1 else None
        vars(self).update(vars(changed))
        if complaint:
            warnings.warn(complaint, CapacityWarning, stacklevel=2)
        return self

    def forget(self, indices: ArrayLike) -> Self:
        """Remove the sequences at `indices`, renumbering the later ones, and return the memory."""
        gone = np.isin(np.arange(len(self)), inputs.pattern_choice(indices, len(self)))
        vars(self).update(
            _memory=copy.copy(self._memory).forget(gone.repeat(self._lengths)),
            _lengths=self._lengths[~gone],
            _cyclic=self._cyclic[~gone],
            _prepared=None,
        )
        return self

    def replay(
        self,
        cues: ArrayLike,
        steps: int | None = None,
        *,
        known: ArrayLike | None = None,
        min_confidence: float = MIN_CONFIDENCE,
    ) -> Replay:
        """Run on from one frame, or from each in a batch.

        Args:
            cues: Frames, which may be noisy. NaN marks unknown entries.
            steps: How many frames to give. By default, enough for every cue to reach the end of
                its sequence, or to go once round a cyclic one.
            known: Booleans that broadcast to the cues; entries where it is false are unknown.
            min_confidence: Below this, a replay is `uncertain`.
        """
        memory, least = self._memory, number("min_confidence", min_confidence, 0, 1)
        batch, single = memory._read(cues, known)
        network, count = self._transitions, len(batch.rows)
        expected, confidence = self._locate(batch)
        steps = self._remaining(expected) if steps is None else whole_number("steps", steps)
        size = memory.neurons * np.dtype(memory.dtype).itemsize + 24
        check_allocation("the replay", count * steps * size)
        rows = np.empty((count, steps, batch.rows.shape[1]), np.uint64)
        index = np.empty((count, steps), np.int64)
        strayed = np.zeros(count, bool)
        with progress.task("Replaying", count * steps) as advance:
            for chunk in memory._chunks(count):
                for step, found in zip(range(steps), network.run(batch.part(chunk)), strict=False):
                    rows[chunk, step], index[chunk, step] = found
                    expected[chunk] = network.following[expected[chunk]]
                    strayed[chunk] |= (found[1] >= 0) & (
                        found[1] != network.firsts[expected[chunk]]
                    )
                    advance(len(found[0]))
        arrived = (index[:, -1] >= 0) & ~strayed
        status = np.where(
            arrived, np.where(confidence < least, "uncertain", "recalled"), "spurious"
        )
        states = memory._write_states(rows.reshape(count * steps, -1), None)
        states = states.reshape(count, steps, *memory.shape or ())
        names = memory._labels_at(index.ravel())
        if single:
            return Replay(states[0], str(status[0]), index[0], names, float(confidence[0]))
        labels = [names[start : start + steps] for start in range(0, len(names), steps)]
        return Replay(states, status, index, labels, confidence)

    @property
    def _transitions(self) -> Transitions:
        self._memory._refuse_empty()
        if self._prepared is None:
            last, following = self._lengths.cumsum() - 1, np.arange(len(self._memory)) + 1
            following[last] = last - self._cyclic * (self._lengths - 1)
            frames = self._memory._stored.whole().rows
            self._prepared = Transitions(frames, self._memory.neurons, following, **self._settings)
        return self._prepared

    def _locate(self, cues: Cues) -> tuple[Array, Array]:
        """The stored frame nearest to each cue, and the confidence in it."""
        judge: BinaryDynamics = self._memory._dynamics(cues, schedule(self._memory.neurons))
        everyone = np.arange(len(cues.rows))
        return judge.identify(everyone, judge.leaders.rows[:, 0], np.full(len(everyone), -1))

    def _remaining(self, frames: Array) -> int:
        ends = self._lengths.cumsum()
        own = np.searchsorted(ends, frames, side="right")
        left = np.where(self._cyclic[own], self._lengths[own], ends[own] - frames - 1)
        return max(int(left.max()), 1)

    def _complaint(self) -> str | None:
        if not (faults := len(self._transitions.faults())):
            return None
        rule = "rule='projection', or " * (self._settings["rule"] != "projection")
        return (
            f"{faults} of {len(self._memory)} stored frames do not lead to their successors; "
            f"{rule}a longer context= for frames that come up again, would tell them apart"
        )

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"settings": self._settings}, {"lengths": self._lengths, "cyclic": self._cyclic}

    @classmethod
    def _restore(cls, memory: Memory, header: dict[str, Any], arrays: dict[str, Array]) -> Self:
        model, lengths, cyclic = cls(**header["settings"]), arrays["lengths"], arrays["cyclic"]
        if not isinstance(memory, DenseMemory) or lengths.dtype != np.int64 or cyclic.dtype != bool:
            raise ValueError("its frames, lengths or marks of cycles are of the wrong kind")
        fits = cyclic.shape == lengths.shape == (lengths.size,) and (lengths > 0).all()
        if not fits or sum(lengths.tolist()) != len(memory):
            raise ValueError(f"its sequences' lengths do not divide {len(memory)} frames")
        model._memory, model._lengths, model._cyclic = memory, lengths, cyclic
        return model
