"""Restoring a projection memory from its surviving weights and a few reminders."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, number, one_of
from hopfield.damage import reminders as reminding
from hopfield.damage.record import Record, successor
from hopfield.damage.remains import Remains, factorize
from hopfield.memories.pairwise import Hopfield
from hopfield.rules import Couplings, Projection
from hopfield.rules.projection import greville_columns

_UNIT = 1 - 1e-6  # Eigenvalues from here up are 1 to a power, which would amplify their rounding.
_RAISED_EARLY = Record(obstacle="it was raised to a power after too few reminders")


def repair(
    memory: Hopfield,
    reminders: ArrayLike,
    method: str = "exact",
    *,
    power: float | None = None,
    desaturation: float | None = None,
) -> Hopfield:
    """Return the projection memory from before `kill`, in the reminders' shape and coding.

    Args:
        memory: What `kill` returned, or `Hopfield.from_weights` of a raw projector whose killed
            rows and columns are zero. It is left as it is.
        reminders: Any number of the stored patterns. `choose_reminders` picks enough.
        method: `"exact"` solves for the lost weights, and refuses too few reminders. `"retrain"`
            makes a Greville update for each; with too few, it can go on in a later call.
        power: Raise the retrained matrix to this power, to shrink the tail of eigenvalues that
            retraining leaves. 1 keeps it and `inf` removes it. By default it is removed as soon
            as the reminders suffice, which gives the original weights.
        desaturation: The share of the diagonal that recall keeps. By default, as before.

    Raises:
        StrangerError: A reminder was never stored.
        ValueError: The reminders are too few, or the memory is no projection memory.
    """
    record, couplings = Record.of(memory), memory.couplings
    retrain = one_of("method", method, ("exact", "retrain")) == "retrain"
    if power is not None and not retrain:
        raise ValueError("power is for method='retrain'; exact repair leaves no tail")
    if power is not None and power != math.inf:
        power = number("power", power, 1)
    rule = _rule(memory, desaturation)
    signs, form = reminding.read(reminders, memory)
    if retrain and record.outdated(couplings) and not record.obstacle:
        # New patterns are mixed into the weights, so reminders can be neither checked nor counted.
        factor = factorize(rule.update(couplings, signs), len(record.killed))[0]
        before, factor = factor, _raised(factor, power or 1)
        if power != math.inf:
            record = replace(record, mixed=True)
        else:
            record = Record() if _keeps_range(record, before, factor) else _RAISED_EARLY
    else:
        remains = _remains(memory)
        lost = reminding.check(remains, signs)
        factor, record = (
            _retrained(remains, lost, signs, power)
            if retrain
            else _solved(remains.having_lost(lost), signs)
        )
    return _projection_memory(memory, factor, record, rule, **form)


def salvage(memory: Hopfield) -> Hopfield:
    """With no reminders: the exact projection memory of the patterns' surviving parts.

    The killed neurons stay dead, and the result can no longer be repaired.
    """
    remains = _remains(memory)
    if not remains.killed.size:
        raise ValueError("this memory has no killed neuron, so there is nothing to salvage")
    values, vectors = remains.values[remains.visible], remains.vectors[:, remains.visible]
    record = Record(tuple(remains.killed.tolist()), obstacle="it was salvaged without reminders")
    factor = remains.factor @ (vectors / np.sqrt(values))
    return _projection_memory(memory, factor, record, _rule(memory, None))


def reminders_needed(memory: Hopfield) -> int:
    """How many more reminders, with independent killed parts, restore a damaged memory.

    For weights that `kill` did not make, this is a lower bound.
    """
    remains = Remains.of(memory)
    return max(remains.needed - remains.relearned.shape[1], 0)


def _solved(remains: Remains, reminders: Array) -> tuple[Array, Record]:
    """Fill in the killed rows of the factor: K = P O' √(I − F'F), for the right rotation O.

    P spans the reminders' killed parts B. With A their surviving parts, (I − F'F) F'A B⁺ P is a
    positive matrix times O, so O is its polar factor. Nothing is divided by an eigenvalue.
    """
    parts = reminders[:, remains.killed].T
    span, sizes, mixes = np.linalg.svd(parts, full_matrices=False)
    rank = reminding.rank(sizes, len(parts))
    if (missing := remains.needed - rank) > 0:
        raise ValueError(
            f"too few reminders: on the killed neurons they have rank {rank} of the "
            f"{remains.needed} needed, so give at least {missing} more (choose_reminders picks a "
            "set that suffices); the method 'retrain' makes do with fewer"
        )
    first = len(remains.values) - (remains.rank or 0)
    values, vectors = remains.values[first:][:rank], remains.vectors[:, first:][:, :rank]
    lacking = np.maximum(1 - values, 0)[:, None]
    seen = lacking * (reminders @ remains.factor @ vectors).T
    left, _, right = np.linalg.svd(seen @ (mixes[:rank].T / sizes[:rank]), full_matrices=False)
    factor = remains.factor.copy()
    factor[remains.killed] = span[:, :rank] @ (left @ right).T @ (np.sqrt(lacking) * vectors.T)
    return factor, Record(slack=remains.slack)


def _retrained(
    remains: Remains, lost: int, reminders: Array, power: float | None
) -> tuple[Array, Record]:
    dead, factor = remains.killed, np.hstack([remains.factor, remains.relearned])
    # The update for a dependent reminder is zero but for rounding, which it would divide by.
    useful = reminding.independent(reminders[:, dead].T, remains.relearned[dead])
    factor = np.hstack([factor, greville_columns(Couplings(factor, factor), reminders[useful])])
    relearned = factor.shape[1] - remains.factor.shape[1]
    enough = relearned >= remains.weakened + lost
    if enough and remains.relearned.size and not _keeps_survivors(remains, factor):
        if remains.rank is not None or relearned == len(dead):
            raise ValueError(
                "a reminder, of this call or an earlier one, was never stored: together they do "
                "not fit the surviving weights; give them all in one call to learn which"
            )
        enough = False
    if power == 1 or (power is None and not enough):
        return factor, Record(tuple(dead.tolist()), remains.rank, relearned, slack=remains.slack)
    record = Record(slack=remains.slack) if enough else _RAISED_EARLY
    return _raised(factor, power or math.inf), record


def _raised(factor: Array, power: float) -> Array:
    """The factor of (FF')^power."""
    if power == 1:
        return factor
    values, vectors = np.linalg.eigh(factor.T @ factor)
    raised = np.where(values < _UNIT, values.clip(0, _UNIT) ** power, 1)
    kept = raised > np.finfo(float).eps * len(values)
    return np.asarray(factor @ (vectors[:, kept] * np.sqrt(raised[kept] / values[kept])))


def _keeps_survivors(remains: Remains, factor: Array) -> bool:
    """Reminders from separate calls never meet in `check`, but a false one would change X."""
    whole = _raised(factor, math.inf)
    before, after = (np.einsum("ik,ik->i", rows, rows) for rows in (remains.factor, whole))
    return bool(np.abs(np.delete(after - before, remains.killed)).max(initial=0) <= remains.slack)


def _keeps_range(record: Record, before: Array, after: Array) -> bool:
    """Whether the tail held nothing of the patterns: the survivors span as much without it."""
    tailed, cured = (np.delete(factor, record.killed, axis=0) for factor in (before, after))
    lost = tailed - cured @ np.linalg.lstsq(cured, tailed, rcond=None)[0]
    return after.shape[1] >= (record.rank or 0) and bool(np.square(lost).sum() <= 1 - _UNIT)


def _remains(memory: Hopfield) -> Remains:
    remains = Remains.of(memory)
    if len(memory):
        raise ValueError("this memory is whole: it has no killed neuron to repair")
    return remains


def _rule(memory: Hopfield, desaturation: float | None) -> Projection:
    if desaturation is not None:
        return Projection(desaturation)
    return memory.rule if isinstance(memory.rule, Projection) else Projection()


def _projection_memory(
    memory: Hopfield, factor: Array, record: Record, rule: Projection, **form: Any
) -> Hopfield:
    couplings = Couplings(factor, factor).desaturated(rule.desaturation)
    return successor(memory, couplings, record, rule=rule, **form)
