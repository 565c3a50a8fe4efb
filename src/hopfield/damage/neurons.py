"""Killing neurons."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array
from hopfield.damage.record import Record, killed, successor
from hopfield.damage.remains import BeyondRepairError, Remains, probes
from hopfield.memories import inputs
from hopfield.memories.pairwise import Hopfield
from hopfield.rules import Couplings


class RepairWarning(UserWarning):
    """No reminders will restore this memory."""


def kill(memory: Hopfield, neurons: ArrayLike) -> Hopfield:
    """Return a memory without patterns, in which `neurons` have lost every connection.

    A killed neuron influences no other, and keeps whatever the cue gave it unless it has a
    threshold. Warns with `RepairWarning` if `repair` will refuse the result.

    Args:
        memory: A pairwise memory, which is left as it is. It may be damaged already.
        neurons: Flat indices, or booleans in the shape of a pattern.
    """
    record, couplings = Record.of(memory), memory.couplings
    dead = np.union1d(killed(memory), inputs.neuron_indices(neurons, memory.shape or ()))
    try:
        remains = Remains.of(memory)
        if remains.relearned.size:
            raise BeyondRepairError("it lost more neurons while the tail of retraining was there")
        record = Record(rank=remains.rank, slack=remains.slack)
    except BeyondRepairError as error:
        warnings.warn(str(error), RepairWarning, stacklevel=2)
        record = Record(obstacle=error.obstacle, pruned=record.pruned)
    alive = np.ones(memory.neurons)
    alive[dead] = 0
    record = replace(record, killed=tuple(dead.tolist()))
    return successor(memory, _silenced(couplings, alive), record)


def _silenced(couplings: Couplings, alive: Array) -> Couplings:
    left, right, rows = couplings.left, couplings.right, alive[:, None]
    diagonal = None if couplings.diagonal is None else couplings.diagonal * alive
    if right is None:
        matrix = left * rows * alive
        if couplings.sparse:
            matrix = matrix.tocsr()
            matrix.eliminate_zeros()
        return Couplings(matrix, None, diagonal)
    # A rule's factors are the patterns, or betray them. The new ones come from the response to
    # fixed probes, so they depend on the surviving weights and on nothing else.
    response = probes(couplings.neurons, right.shape[1]) * rows
    response = right.T @ response
    if right is left:
        factor = left @ _orthonormalized(response)
        factor *= rows
        return Couplings(factor, factor, diagonal)
    left = left * rows
    basis = _orthonormalized(left @ response) * rows
    return Couplings(basis, right @ (left.T @ basis) * rows, diagonal)


def _orthonormalized(columns: Array) -> Array:
    """Gram-Schmidt's result, whose signs do not depend on the coordinates as QR's do."""
    basis, triangle = np.linalg.qr(columns)
    return np.asarray(basis * np.copysign(1, triangle.diagonal()))
