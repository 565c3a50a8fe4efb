"""Couplings that come from outside: from a user, a rule or a memory file."""

from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.memories import inputs
from hopfield.memories.coding import as_numbers
from hopfield.rules import Couplings

_LARGEST = 1e150  # Products of two such weights still fit a float.


def checked(given: Any, neurons: int | None = None, name: str = "weights") -> Couplings:
    """Return a matrix or `Couplings` as couplings that the kernels can trust."""
    couplings = given if isinstance(given, Couplings) else Couplings(given)
    left, right = couplings.left, couplings.right
    if hasattr(left, "tocsr"):
        from scipy import sparse

        left = sparse.csr_array(left, copy=True)
        left.data = _finite(name, left.data, copy=False)
        left.check_format(full_check=True)
        if (left.indptr[1:] < left.indptr[:-1]).any():  # Unchecked by SciPy when nnz is 0.
            raise ValueError(f"the sparse {name} have row starts that decrease")
        left.sum_duplicates()
    else:
        # A bare matrix is the user's to change later; couplings promise not to change.
        left = _finite(name, left, copy=couplings is not given)
    if right is couplings.left:
        right = left
    elif right is not None:
        right = as_numbers(name, right)
        signs = right.dtype == np.int8 and bool((np.abs(right) == 1).all())
        right = right if signs else _finite(name, right, copy=False)
    size = (left.shape[0] if left.ndim else 0) if neurons is None else neurons
    expected = (size, size) if right is None else (size, *right.shape[-1:])
    if not size or left.shape != expected or (right is not None and right.shape != expected):
        wanted = "a square matrix" if neurons is None else f"{neurons}×{neurons}"
        raise ValueError(f"{name} have shape {left.shape}; expected {wanted}")
    if right is not None and not right.size:
        left = right = np.zeros((size, 1))
    diagonal, thresholds = (
        None if values is None else inputs.vector(what, values, size)
        for what, values in (
            ("self-weights", couplings.diagonal),
            ("thresholds", couplings.thresholds),
        )
    )
    return Couplings(left, right, diagonal, thresholds)


def _finite(name: str, given: Any, copy: bool) -> Array:
    values = as_numbers(name, given).astype(np.float64, copy=copy)
    if not -_LARGEST <= values.min(initial=0) <= values.max(initial=0) <= _LARGEST:
        raise ValueError(f"{name} hold NaN or huge values; expected sizes up to {_LARGEST:g}")
    return values


def export(couplings: Couplings) -> dict[str, Array]:
    """The arrays that stand for couplings in a memory file."""
    left, right = couplings.left, couplings.right
    if couplings.sparse:
        arrays = {
            "sparse_weights": left.data,
            "sparse_columns": left.indices,
            "sparse_starts": left.indptr,
        }
    elif right is None:
        arrays = {"weights": left}
    else:
        arrays = {"left": left} if right is left else {"left": left, "right": right}
    vectors = {"diagonal": couplings.diagonal, "learned_thresholds": couplings.thresholds}
    return arrays | {name: vector for name, vector in vectors.items() if vector is not None}


def restore(arrays: dict[str, Array], neurons: int) -> Couplings | None:
    """Undo `export`, trusting nothing."""
    left, right = arrays.get("weights"), None
    if "sparse_weights" in arrays:
        from scipy import sparse

        layout = arrays["sparse_weights"], arrays["sparse_columns"], arrays["sparse_starts"]
        left = sparse.csr_array(layout, shape=(neurons, neurons))
    elif "left" in arrays:
        left, right = arrays["left"], arrays.get("right", arrays["left"])
    if left is None:
        return None
    return checked(
        Couplings(left, right, arrays.get("diagonal"), arrays.get("learned_thresholds")), neurons
    )
