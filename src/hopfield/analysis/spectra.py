"""The eigenvalues of a pairwise network."""

from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.memories import weights
from hopfield.memories.pairwise import Hopfield
from hopfield.rules import Couplings


def spectrum(memory: Any, *, raw: bool = True) -> Array:
    """The eigenvalues of a `Hopfield` memory or of a square matrix, largest first: shape (N,).

    They are real for symmetric weights, and otherwise complex and ordered by their real parts.

    Args:
        memory: The memory, or its weights.
        raw: Take the matrix as the rule learned it, which needs no N×N array if it has low rank.
            A projection memory then shows a 1 for each independent pattern. Otherwise take
            `memory.weights`, with the diagonal that recall uses.
    """
    if hasattr(memory, "recall") and not isinstance(memory, Hopfield):
        raise ValueError(f"only a Hopfield memory has a matrix of weights; found {memory!r}")
    couplings = memory.couplings if isinstance(memory, Hopfield) else weights.checked(memory)
    core = _core(couplings if raw else Couplings(couplings.weights()))
    symmetric = np.abs(core - core.T).max() <= 1e-9 * np.abs(core).max()
    values = np.linalg.eigvalsh(core) if symmetric else np.linalg.eigvals(core)
    return np.sort(np.append(values, np.zeros(couplings.neurons - len(values))))[::-1].copy()


def _core(couplings: Couplings) -> Array:
    """A small matrix with the raw one's nonzero eigenvalues, and symmetric if that is."""
    left, right = couplings.left, couplings.right
    if right is None or right.shape[1] >= couplings.neurons:
        return couplings.raw()
    if right is left:
        return np.asarray(left.T @ left)
    basis, coordinates = np.linalg.qr(left)
    return np.asarray(coordinates @ (right.T @ basis))
