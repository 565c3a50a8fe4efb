"""The contract that every memory keeps."""

import copy
import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.arguments import Array, check_allocation, number, whole_number
from hopfield.errors import CapacityWarning
from hopfield.io.atomic import FilePath
from hopfield.memories import inputs, spot_check
from hopfield.memories.coding import Coding, Cues
from hopfield.memories.relaxation import AT_REST, Dynamics, Relaxation, frames, relax
from hopfield.memories.result import Recall, Trace
from hopfield.memories.table import Searchable, Table

MAX_STEPS = 1000
MIN_CONFIDENCE = 0.25

# The first three follow the endings of a relaxation.
_STATUS = np.array(["spurious", "cycle", "unfinished", "uncertain", "recalled", "settled"])
_UNCERTAIN, _RECALLED, _SETTLED = 3, 4, 5
_CHUNK_ENTRIES, _CHUNK_CUES = 2**22, 4096  # The most that is relaxed at once.


class Memory(ABC):
    """Patterns of one shape, with their labels, and the dynamics that recalls them.

    Changes replace attributes rather than alter them, so a shallow copy is a snapshot.
    """

    kind: ClassVar[str]
    """The model's name in memory files and on the command line."""

    def __init__(self, coding: Coding, shape: int | Sequence[int] | None) -> None:
        self._coding = coding
        self._shape = inputs.pattern_shape(shape)
        self._pinned = shape is not None
        self._table: Searchable | None = None
        self._labels: Searchable | None = None
        self.metadata: dict[str, Any] = {}
        """Anything that JSON can hold, saved with the memory."""

    def __len__(self) -> int:
        return 0 if self._table is None else len(self._table)

    def __sizeof__(self) -> int:
        # Shards are cached and moved by this. A search lays the rows out a second time.
        rows = self._table.rows.nbytes if isinstance(self._table, Table) else 0
        return super().__sizeof__() + 2 * rows

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings().items())
        content = f"{len(self)} patterns of shape {self._shape}" if self._shape else "empty"
        return f"<{type(self).__name__}({settings}): {content}>"

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The shape of one pattern, once it is known."""
        return self._shape

    @property
    def neurons(self) -> int:
        """The number of entries in one pattern, or 0 while that is not known."""
        return math.prod(self._shape or (0,))

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """The dtype of the stored patterns."""
        return self._coding.dtype

    @property
    def patterns(self) -> Array:
        """A copy of the stored patterns, shape (len(memory), *shape)."""
        if self._table is None:
            return np.empty((0, *(self._shape or ())), self.dtype)
        return self.take(np.arange(len(self)))

    @property
    def labels(self) -> list[Any]:
        """A label for each stored pattern; None where none was given."""
        return self._labels_at(np.arange(len(self)))

    def store(
        self, patterns: ArrayLike, labels: Iterable[Any] | None = None, *, check: bool = True
    ) -> Self:
        """Add patterns, and return the memory.

        Args:
            patterns: The first axis counts them; any shape may follow.
            labels: Text or a number for each.
            check: Warn with `CapacityWarning` if a stored pattern is not a fixed point.
        """
        return self._store(patterns, labels, check)

    def take(self, indices: ArrayLike) -> Array:
        """A copy of the stored patterns at `indices`, without the cost of spelling out the rest."""
        if self._table is None:
            raise ValueError("this memory holds no patterns")
        rows = self._table.take(inputs.pattern_indices(indices, len(self)))
        return self._shaped(self._coding.write(rows, self.neurons))

    def forget(self, indices: ArrayLike) -> Self:
        """Remove the patterns at `indices`, renumbering the later ones, and return the memory."""
        if self._table is None:
            raise ValueError("this memory holds no patterns, so it has none to forget")
        kept = np.delete(np.arange(len(self)), inputs.pattern_choice(indices, len(self)))
        changed = copy.copy(self)
        changed._keep(kept)
        vars(self).update(vars(changed))
        return self

    @abstractmethod
    def recall(
        self,
        cues: ArrayLike,
        *,
        known: ArrayLike | None = None,
        clamp: bool = False,
        max_steps: int = MAX_STEPS,
        min_confidence: float = MIN_CONFIDENCE,
        trace: bool = False,
        seed: Any = 0,
    ) -> Recall:
        """Let cues relax, and say where each ended.

        Args:
            cues: One cue in the patterns' shape, or a batch of them. NaN marks unknown entries.
            known: Booleans that broadcast to the cues; entries where it is false are unknown.
            clamp: Hold the known entries to the end, instead of letting their noise be corrected.
            max_steps: The most sweeps or updates for one cue.
            min_confidence: Below this, a cue that rests on a stored pattern is `uncertain`.
            trace: Keep every step, in `result.trace`.
            seed: An integer or a NumPy `Generator`, for whatever the dynamics draws.
        """

    def energy(self, states: ArrayLike) -> Any:
        """The energy of one state, or of each in a batch."""
        rows, single = self._read_states(states)
        energy = self._in_chunks(self._energy, rows)
        return float(energy[0]) if single else energy

    def unstable(self) -> Array:
        """The indices of the stored patterns that are not fixed points."""
        return self._unstable_among(np.arange(len(self)))

    def save(self, path: FilePath) -> None:
        """Write the memory to one .npz file, replacing any file at `path` atomically."""
        from hopfield.io import memory_file

        memory_file.write(path, *self._export())

    @abstractmethod
    def _settings(self) -> dict[str, Any]:
        """The constructor's arguments that choose the model."""

    @abstractmethod
    def _energy(self, states: Array) -> Array: ...

    @abstractmethod
    def _holds(self, indices: Array) -> Array:
        """Whether each of some stored patterns is a fixed point."""

    @abstractmethod
    def _advice(self) -> str:
        """What would hold the patterns that this memory does not."""

    @property
    def _worth_checking(self) -> bool:
        return True

    @property
    def _has_weights(self) -> bool:
        """Whether the memory can recall without holding patterns."""
        return False

    @property
    def _stored(self) -> Searchable:
        assert self._table is not None
        return self._table

    def _store(
        self, patterns: ArrayLike, labels: Iterable[Any] | None, check: bool, **extras: Any
    ) -> Self:
        matrix, shape = inputs.patterns(patterns, self._shape, self._pinned)
        names = inputs.labels(labels, len(matrix))
        if not len(matrix):
            return self
        changed = copy.copy(self)  # A failure or Ctrl-C leaves this memory as it was.
        changed._coding, rows = self._coding.admit(matrix)
        changed._shape = shape
        changed._add(rows, names, **extras)
        return self._become(changed, check)

    def _become(self, changed: Self, check: bool) -> Self:
        complaint = changed._complaint(len(changed) - len(self)) if check and len(changed) else None
        vars(self).update(vars(changed))
        if complaint:
            warnings.warn(complaint, CapacityWarning, stacklevel=4)
        return self

    def _add(self, rows: Array, labels: Array | None) -> None:
        if labels is not None and self._labels is None:
            self._labels = Table(np.full((len(self), 1), None))
        if self._labels is not None:
            self._labels = self._labels.whole().extended(
                np.full((len(rows), 1), None) if labels is None else labels
            )
        self._table = Table(rows) if self._table is None else self._table.whole().extended(rows)

    def _keep(self, kept: Array) -> None:
        self._table, self._labels = (
            Table(table.take(kept)) if table is not None and kept.size else None
            for table in (self._table, self._labels)
        )

    def _complaint(self, added: int) -> str | None:
        if not self._worth_checking:
            return None
        count, sample = len(self), spot_check.sample(len(self), added, self.neurons)
        if not (failed := len(self._unstable_among(sample))):
            return None
        among = f"a sample of {len(sample)} of the " * (len(sample) < count) + str(count)
        return (
            f"{failed} of {among} stored patterns are not fixed points, so they cannot be "
            f"recalled; {self._advice()}"
        )

    def _unstable_among(self, indices: Array) -> Array:
        return indices[~self._in_chunks(self._holds, indices)] if indices.size else indices

    def _recall(
        self,
        dynamics: Callable[[Cues], Dynamics],
        cues: ArrayLike,
        known: ArrayLike | None,
        clamp: bool,
        max_steps: int,
        min_confidence: float,
        trace: bool,
    ) -> Recall:
        max_steps = whole_number("max_steps", max_steps, 0)
        min_confidence = number("min_confidence", min_confidence, 0, 1)
        batch, single = self._read(cues, known)
        runs, answers, order = [], [], None
        with progress.task("Recalling", len(batch.rows)) as advance:
            for chunk in self._chunks(len(batch.rows)):
                moving = dynamics(batch.part(chunk))
                run = relax(moving, max_steps, clamp, trace)
                runs.append(run)
                answers.append((run.states, run.steps, *self._judge(moving, run, min_confidence)))
                order = moving.order
                advance(len(run.states))
        states, steps, status, index, confidence = (
            answers[0] if len(answers) == 1 else map(np.concatenate, zip(*answers, strict=True))
        )
        path = self._trace(runs, order) if trace else None
        result = self._result(states, steps, status, index, confidence, path)
        return result[0] if single else result

    def _result(
        self,
        states: Array,
        steps: Array,
        status: Array,
        index: Array,
        confidence: Array,
        trace: Trace | None = None,
    ) -> Recall:
        snapshot = copy.copy(self)  # The energy may be read after this memory has changed.
        return Recall(
            self._shaped(self._write_states(states, index)),
            status,
            index,
            self._labels_at(index),
            confidence,
            steps,
            trace,
            lambda: snapshot._in_chunks(snapshot._energy, states),
        )

    def _judge(
        self, dynamics: Dynamics, run: Relaxation, least: float
    ) -> tuple[Array, Array, Array]:
        """The status, index and confidence of each cue."""
        codes, resting = run.ending, (run.ending == AT_REST).nonzero()[0]
        index, confidence = np.full(len(codes), -1), np.zeros(len(codes))
        if self._table is None:
            codes[resting] = _SETTLED
        elif resting.size:
            found = dynamics.identify(resting, run.states[resting], run.landed[resting])
            index[resting], confidence[resting] = found
            codes = np.where(index < 0, codes, np.where(confidence >= least, _RECALLED, _UNCERTAIN))
        return _STATUS[codes], index, confidence

    def _trace(self, runs: list[Relaxation], order: Array | None) -> Trace:
        length = 1 + max(int(run.steps.max(initial=0)) for run in runs)
        count = sum(len(run.states) for run in runs)
        check_allocation(
            "the trace", count * length * self.neurons * (self.dtype or np.dtype(float)).itemsize
        )
        rows = np.concatenate([frames(run, length) for run in runs])
        rows = rows.reshape(count * length, rows.shape[2])
        states = self._write_states(rows, None).reshape(count, length, *self._shape or ())
        energy = self._in_chunks(self._energy, rows).reshape(count, length)
        return Trace(states, energy, None if order is None else order.copy())

    def _write_states(self, rows: Array, index: Array | None) -> Array:
        """Spell out final states, which rest on the patterns at `index`, or a trace's (None)."""
        return self._coding.write(rows, self.neurons)

    def _refuse_empty(self) -> None:
        if self._table is None and not self._has_weights:
            raise ValueError("this memory is empty; store patterns first")

    def _read(self, cues: ArrayLike, known: ArrayLike | None) -> tuple[Cues, bool]:
        self._refuse_empty()
        matrix, mask, single = inputs.cues(cues, known, self._shape or ())
        batch = self._coding.read(matrix, mask)
        if batch.known is not None and not (some := batch.known.any(axis=1)).all():
            raise ValueError(
                f"cue {some.argmin()} has no known entry: all are NaN, masked or at the midpoint"
            )
        return batch, single

    def _read_states(self, states: ArrayLike) -> tuple[Array, bool]:
        batch, single = self._read(states, None)
        if not batch.complete.all():
            raise ValueError(f"state {batch.complete.argmin()} has unknown entries; expected none")
        return batch.rows, single

    def _chunks(self, count: int) -> list[slice]:
        size = min(max(_CHUNK_ENTRIES // self.neurons, 12), _CHUNK_CUES)
        return [slice(start, start + size) for start in range(0, count, size)]

    def _in_chunks(self, function: Callable[[Array], Array], rows: Array) -> Array:
        return np.concatenate([function(rows[chunk]) for chunk in self._chunks(len(rows))])

    def _shaped(self, matrix: Array) -> Array:
        return matrix.reshape(len(matrix), *self._shape or ())

    def _labels_at(self, index: Array) -> list[Any]:
        labels = np.full(len(index), None)
        if self._labels is not None:
            labels[index >= 0] = self._labels.take(index[index >= 0])[:, 0]
        return list(labels.tolist())

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The header and arrays of the memory file."""
        header = {
            "model": self.kind,
            "settings": self._settings(),
            "shape": self._shape,
            "pinned": self._pinned,
            "dtype": None if self.dtype is None else self.dtype.name,
            "coding": self._coding.describe(),
            "labels": None if self._labels is None else self.labels,
            "metadata": self.metadata,
        }
        if self._table is None:
            return header, {}
        return header, {"patterns": self._coding.export(self._table.whole().rows, self.neurons)}

    def _own_objects(self) -> dict[str, Any]:
        """What `load` must be given again to open this memory."""
        return {}

    @classmethod
    def _from_settings(cls, settings: dict[str, Any], own: dict[str, Any]) -> Self:
        """An empty memory from saved settings and the user's `own` objects."""
        return cls(**settings, **own)

    def _restore(self, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        """Undo `_export` on an empty memory, trusting nothing."""
        self._shape, self._pinned = inputs.pattern_shape(header["shape"]), bool(header["pinned"])
        self.metadata = dict(header["metadata"])
        described = {k: None if v is None else number(k, v) for k, v in header["coding"].items()}
        self._coding = replace(self._coding, **described, dtype=inputs.dtype(header["dtype"]))  # type: ignore[type-var]
        if "patterns" in arrays:
            self._coding, rows = self._coding.restore(arrays["patterns"], self.neurons)
            if not rows.size or self.dtype is None:
                raise ValueError("its patterns are empty or have no dtype")
            Memory._add(self, rows, inputs.labels(header["labels"], len(rows)))
