"""Checks of the arrays, shapes and labels that users give a memory."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, whole_number
from hopfield.memories.coding import as_numbers

Shape = tuple[int, ...]

MAX_NEURONS = 2**28
_LABEL_TYPES = {str, int, float, bool, type(None)}


def pattern_shape(shape: int | Sequence[int] | None) -> Shape | None:
    """Read a `shape=` argument."""
    if shape is None:
        return None
    sides = tuple(whole_number("a side of shape", side) for side in np.ravel(shape).tolist())
    if not 0 < len(sides) < 30 or math.prod(sides) > MAX_NEURONS:
        raise ValueError(f"the patterns' shape is {sides}; expected 1 to {MAX_NEURONS:,} entries")
    return sides


def dtype(name: str | None) -> np.dtype[Any] | None:
    """Read the name of a pattern dtype from a file."""
    return None if name is None else as_numbers("patterns", np.empty(0, np.dtype(name))).dtype


def is_one_pattern(given: Shape, shape: Shape | None, pinned: bool) -> bool:
    """Whether an array to store is plainly one pattern, with no axis that counts them."""
    return given == shape and (pinned or len(given) > 1)


def patterns(given: ArrayLike, shape: Shape | None, pinned: bool) -> tuple[Array, Shape]:
    """Return patterns to store as a matrix, and the shape of one."""
    array = as_numbers("patterns", given)
    if is_one_pattern(array.shape, shape, pinned):
        array = array[None]
    shape = batch_shape(array.shape, shape)
    return array.reshape(len(array), math.prod(shape)), shape


def batch_shape(given: Shape, shape: Shape | None) -> Shape:
    """Return the shape of one pattern of a batch, which must be `shape` if that is known."""
    if len(given) < 2:
        raise ValueError(
            f"the patterns have shape {given}, but the first axis counts patterns; "
            "for a single one, pass [pattern]"
        )
    if shape not in (None, given[1:]):
        raise ValueError(f"each pattern has shape {given[1:]}, but this memory's have {shape}")
    return shape or pattern_shape(given[1:]) or ()


def cues(
    given: ArrayLike, known: ArrayLike | None, shape: Shape
) -> tuple[Array, Array | None, bool]:
    """Return cues and their mask as matrices, and whether there was one cue with no batch axis."""
    array = as_numbers("cues", given)
    single = array.shape == shape
    if not single and array.shape[1:] != shape:
        raise ValueError(
            f"the cues have shape {array.shape}; expected {shape} for one, "
            f"or (count, {', '.join(map(str, shape))}) for a batch"
        )
    if not array.size:
        raise ValueError("the batch holds no cues; expected at least one")
    matrix = array.reshape(-1, math.prod(shape))
    if known is None:
        return matrix, None, single
    mask = as_numbers("entries of known", known)
    if mask.dtype != bool and not np.isin(mask, (0, 1)).all():
        raise ValueError("known has values other than 0 and 1; expected booleans")
    try:
        mask = np.broadcast_to(mask, array.shape)
    except ValueError:
        raise ValueError(
            f"known has shape {mask.shape}; expected {shape} or {array.shape}"
        ) from None
    return matrix, mask.astype(bool, order="C").reshape(matrix.shape), single


def labels(given: Iterable[Any] | None, count: int) -> Array | None:
    """Return labels as a column of Python objects that JSON keeps unchanged."""
    if given is None:
        return None
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise ValueError(f"labels is {given!r}; expected a list with a label for each pattern")
    names = [name.item() if isinstance(name, np.generic) else name for name in given]
    if len(names) != count:
        raise ValueError(f"there are {len(names)} labels for {count} patterns; expected one each")
    for kind in set(map(type, names)) - _LABEL_TYPES:
        raise ValueError(f"a label is a {kind.__name__}; expected text, a number or None")
    return np.array(names, object).reshape(count, 1)


def pattern_indices(given: ArrayLike, count: int) -> Array:
    """Read indices of stored patterns, which may count from the end, or a mask over them."""
    indices = np.ravel(given)
    if indices.dtype == bool and indices.shape == (count,):
        return np.flatnonzero(indices)
    if indices.size and indices.dtype.kind not in "iu":
        raise ValueError(f"the indices have dtype {indices.dtype}; expected whole numbers")
    return _from_start("pattern", indices, count)


def _from_start(what: str, indices: Array, count: int) -> Array:
    """Refuse indices out of range, and count negative ones from the end."""
    for index in indices[(indices < -count) | (indices >= count)][:1] if indices.size else ():
        raise ValueError(f"there is no {what} {index}; the indices run from 0 to {count - 1}")
    return indices.astype(np.int64) % count


def pattern_choice(given: ArrayLike, count: int) -> Array:
    """`pattern_indices` where repeats mean nothing, so that only a mask is all zeros and ones."""
    _refuse_numbers_as_mask(np.ravel(given), count)
    return pattern_indices(given, count)


def _refuse_numbers_as_mask(indices: Array, count: int) -> None:
    if indices.size == count > 2 and indices.dtype != bool and np.isin(indices, (0, 1)).all():
        raise ValueError(
            f"these {count} zeros and ones would be read as the indices 0 and 1; "
            "for a mask, pass booleans"
        )


def neuron_indices(given: ArrayLike, shape: Shape) -> Array:
    """Read flat indices of neurons, or a mask over them, as sorted indices without repeats."""
    indices, count = np.asarray(list(given) if isinstance(given, set) else given), math.prod(shape)
    if indices.dtype == bool and indices.shape in (shape, (count,)):
        return np.flatnonzero(indices)
    _refuse_numbers_as_mask(indices, count)
    if indices.size and (indices.dtype.kind not in "iu" or indices.ndim > 1):
        raise ValueError(
            f"the neurons are {indices.dtype} of shape {indices.shape}; expected a list of flat "
            f"indices, or booleans of shape {shape}"
        )
    return np.unique(_from_start("neuron", indices, count))


def vector(name: str, given: ArrayLike, length: int) -> Array:
    """Read `length` finite numbers, or one that stands for all."""
    values = as_numbers(name, given).astype(np.float64).ravel()
    if values.size not in (1, length):
        raise ValueError(f"there are {values.size} {name}; expected 1 or {length}")
    if not np.isfinite(values).all():
        raise ValueError(f"the {name} hold NaN or an infinity; expected finite numbers")
    return np.broadcast_to(values, length).copy()
