"""A network as a graph that its state cuts in two (Bruck 1990; Uykan 2020)."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.analysis.alphabets import as_batch, stored_alphabet
from hopfield.arguments import Array
from hopfield.memories.pairwise import Hopfield
from hopfield.rules import Couplings

if TYPE_CHECKING:
    from hopfield.dynamics import Graded


def pseudo_cut(memory: Hopfield, states: ArrayLike) -> Any:
    """The weights that run from off neurons to on ones, plus the thresholds of the on ones.

    For symmetric weights this is half the energy plus a constant, so it falls at every
    asynchronous flip. Gives a number for one state, or one for each in a batch.
    """
    spins, single = _spins(memory, states)
    on = (1 + spins) / 2
    cut = np.vecdot(1 - on, memory.couplings.apply_raw(on)) + on @ memory.thresholds
    return float(cut[0]) if single else cut


def squared_cut(memory: Hopfield, states: ArrayLike) -> Any:
    """Σ wᵢⱼ(sᵢ − sⱼ)² + 4θ·s, which is four times the energy plus a constant."""
    spins, single = _spins(memory, states)
    cut = _stretch(memory.couplings, spins) + 4 * spins @ memory.thresholds
    return float(cut[0]) if single else cut


def continuous_cut(network: "Graded", states: ArrayLike) -> tuple[Any, Any]:
    """Σ wᵢⱼ(vᵢ − vⱼ)² − 4I·v for the outputs v of a graded network, and a bound above it.

    The cut itself can rise on the way to rest. The bound, 4E + 2 Σᵢ max(0, Σⱼ wᵢⱼ), cannot.

    Args:
        network: A `dynamics.Graded` whose activation lies within ±1 and is 0 at 0.
        states: The neurons' inputs, as in a trajectory's `states`.
    """
    from hopfield.dynamics import Graded

    if not isinstance(network, Graded):
        raise ValueError(f"expected a hopfield.dynamics.Graded; found {type(network).__name__}")
    outputs, couplings = network.outputs(states), network.couplings
    if np.abs(outputs).max() > 1 or network.outputs(np.zeros(network.shape)).any():
        raise ValueError("the bound needs an activation that lies within ±1 and is 0 at 0")
    rows = outputs.reshape(-1, network.neurons)
    cut = _stretch(couplings, rows) - 4 * rows @ network.currents
    degrees = _degrees(couplings)
    if couplings.diagonal is not None:
        degrees += 2 * (couplings.diagonal - couplings.raw_diagonal())
    bound = 4 * network.energy(states) + np.maximum(degrees, 0).sum()
    return (float(cut[0]), float(bound)) if outputs.shape == network.shape else (cut, bound)


def _spins(memory: Hopfield, states: ArrayLike) -> tuple[Array, bool]:
    if not isinstance(memory, Hopfield):
        raise ValueError(f"a cut needs a Hopfield, which has weights; found {memory!r}")
    batch, single = as_batch(memory, states)
    return stored_alphabet(memory).vectors(batch), single


def _stretch(couplings: Couplings, rows: Array) -> Array:
    """Σ wᵢⱼ(vᵢ − vⱼ)², without the N×N matrix. The diagonal adds nothing to it."""
    return np.asarray(
        rows**2 @ _degrees(couplings) - 2 * np.vecdot(rows, couplings.apply_raw(rows))
    )


def _degrees(couplings: Couplings) -> Array:
    """The raw weights into and out of each neuron."""
    outgoing = couplings.left.sum(axis=0)
    if couplings.right is not None:
        outgoing = couplings.right @ outgoing
    return np.asarray(couplings.apply_raw(np.ones((1, couplings.neurons)))[0] + outgoing)
