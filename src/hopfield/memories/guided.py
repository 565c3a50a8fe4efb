"""Two-valued memories seen from outside, by models that move the cues themselves."""

import copy
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, number
from hopfield.kernels import bits
from hopfield.memories.binary import BinaryMemory
from hopfield.memories.coding import Cues
from hopfield.memories.discrete import schedule
from hopfield.memories.relaxation import AT_REST, UNFINISHED, Relaxation
from hopfield.memories.result import Recall


def spins(cues: Cues, neurons: int) -> Array:
    """Packed cues as ±1, and 0 where they are unknown."""
    signs = bits.signs(cues.rows, neurons)
    return signs if cues.known is None else signs * (bits.signs(cues.known, neurons) > 0)


def recall_by(
    memory: BinaryMemory,
    evolve: Callable[[Array], tuple[Array, Array]],
    cues: ArrayLike,
    known: ArrayLike | None,
    min_confidence: float,
) -> Recall:
    """Recall in one step, by `evolve`: from `spins` to final outputs and whether each rests."""
    least, memory = number("min_confidence", min_confidence, 0, 1), copy.copy(memory)
    batch, single = memory._read(cues, known)
    outputs, at_rest = evolve(spins(batch, memory.neurons))
    rows = bits.pack(outputs > 0)
    steps = (rows != batch.rows).any(axis=1).astype(np.int64)
    ending = np.where(at_rest, AT_REST, UNFINISHED)
    run = Relaxation(rows, ending, steps, np.full(len(rows), -1), None)
    judge = memory._dynamics(batch, schedule(memory.neurons))
    result = memory._result(rows, steps, *memory._judge(judge, run, least))
    return result[0] if single else result
