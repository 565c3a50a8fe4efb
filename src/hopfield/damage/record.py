"""What a damaged memory knows of its past. It is kept in `metadata["damage"]`."""

import copy
import math
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from hopfield.arguments import Array, number, whole_number
from hopfield.memories import inputs
from hopfield.memories.pairwise import Hopfield
from hopfield.rules import Couplings

_KEY = "damage"


@dataclass(frozen=True)
class Record:
    """Facts that the weights no longer show. None of them says anything of a pattern."""

    killed: tuple[int, ...] = ()
    """The neurons whose repair is not finished."""
    rank: int | None = None
    """The rank of the projector before they were killed."""
    relearned: int = 0
    """How many of the factor's columns, the last ones, come from retraining."""
    obstacle: str | None = None
    """Why repair is impossible, if it is."""
    pruned: bool = False
    slack: float = 0.0
    """The relative error of the weights, where they began with less than double precision."""
    trace: float | None = None
    """The raw matrix's trace, which shows whether the memory has learned since."""
    mixed: bool = False
    """Whether it stored patterns at an earlier point of an unfinished repair."""

    @classmethod
    def of(cls, memory: Hopfield) -> Self:
        """The record of `memory`, which may come from a file and is not trusted."""
        if not isinstance(memory, Hopfield):
            raise ValueError(
                f"damage and repair act on pairwise weights, and {memory!r} has none; "
                "store the patterns under the projection rule"
            )
        try:
            saved = cls(**memory.metadata.get(_KEY, {}))
            return cls(
                tuple(inputs.neuron_indices(saved.killed, (memory.neurons,)).tolist()),
                None if saved.rank is None else whole_number("rank", saved.rank, 0),
                whole_number("relearned", saved.relearned, 0),
                None if saved.obstacle is None else str(saved.obstacle),
                bool(saved.pruned),
                number("slack", saved.slack, 0, 1),
                None if saved.trace is None else number("trace", saved.trace),
                bool(saved.mixed),
            )
        except (TypeError, ValueError) as error:
            raise ValueError(f"the memory's record of its damage is not valid ({error})") from error

    def outdated(self, couplings: Couplings) -> bool:
        """Whether a memory with killed neurons has stored patterns since they were killed."""
        if not self.killed or self.trace is None:
            return False
        return self.mixed or not math.isclose(self.trace, _trace(couplings), rel_tol=1e-12)


def successor(memory: Hopfield, couplings: Couplings, record: Record, **changes: Any) -> Hopfield:
    """A memory like `memory`, but for `changes`, that has `couplings` and no patterns."""
    settings: dict[str, Any] = {
        "rule": memory.rule,
        "values": memory.values,
        "shape": memory.shape,
        "dtype": memory.dtype,
    }
    thresholds = memory.thresholds
    new = Hopfield.from_weights(
        replace(couplings, thresholds=None),
        thresholds if thresholds.any() else None,
        **settings | changes,
    )
    new.metadata = copy.deepcopy({k: v for k, v in memory.metadata.items() if k != _KEY})
    if new.values != memory.values:
        new.metadata.pop("files", None)  # It says how files are read into the old coding.
    if record != Record():
        facts = asdict(replace(record, killed=(), trace=_trace(couplings)))
        new.metadata[_KEY] = facts | {"killed": list(record.killed)}
    return new


def killed(memory: Hopfield) -> Array:
    """The flat indices of the neurons that have no connection at all."""
    Record.of(memory)
    left, right = memory.couplings.left, memory.couplings.right
    if right is None:
        connected = np.ravel((left != 0).sum(axis=0) + (left != 0).sum(axis=1))
        return np.flatnonzero(connected == 0)
    unheard = np.flatnonzero(~left.any(axis=1))
    return unheard[~right[unheard].any(axis=1)]


def is_whole(memory: Hopfield) -> bool:
    """Whether `memory` has no killed neuron, no harmed connection and no unfinished repair."""
    record = Record.of(memory)
    return not (record.killed or record.obstacle or killed(memory).size)


def awaits_repair(memory: Hopfield) -> bool:
    """Whether `memory` has killed neurons that reminders could still restore."""
    record = Record.of(memory)
    return bool(record.killed) and record.obstacle is None


def _trace(couplings: Couplings) -> float:
    return float(couplings.raw_diagonal().sum())
