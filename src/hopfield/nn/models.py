"""The networks of Krotov and Hopfield (2021) and Krotov (2021), as `EnergyNetwork`s.

`memories` is a matrix with one memory in each row. It is copied, and can then be trained.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from torch import Tensor

from hopfield.nn.lagrangians import (
    Absolute,
    Lagrangian,
    LogCosh,
    LogSumExp,
    Mixed,
    Quadratic,
    RectifiedPower,
    Spherical,
)
from hopfield.nn.network import EnergyNetwork
from hopfield.nn.neurons import Neurons
from hopfield.nn.synapses import Dense, Lateral, Synapse


def hierarchy(
    layers: Mapping[str, Neurons], synapses: Sequence[Synapse] | None = None
) -> EnergyNetwork:
    """A chain of layers, bottom first, with a synapse between neighbors: dense ones by default."""
    if not isinstance(layers, Mapping):
        raise ValueError(f"layers has type {type(layers).__name__}; expected a dict by name")
    if synapses is None:
        sizes = (math.prod(layer.shape) for layer in layers.values())
        synapses = [Dense(lower, upper) for lower, upper in pairwise(sizes)]
    if len(synapses) != len(layers) - 1:
        raise ValueError(f"there are {len(synapses)} synapses; expected {len(layers) - 1}")
    return EnergyNetwork(layers, dict(zip(pairwise(layers), synapses, strict=True)))


def two_layer(
    memories: Tensor, visible: Lagrangian, hidden: Lagrangian, hidden_tau: float = 0.0
) -> EnergyNetwork:
    """The layers "visible", with τ = 1, and "hidden", with a neuron for each memory.

    The hidden neurons are fast unless `hidden_tau` is above 0.
    """
    synapse = Dense.from_weights(memories)
    count, size = synapse.weight.shape
    layers = {"visible": Neurons(size, visible), "hidden": Neurons(count, hidden, hidden_tau)}
    return hierarchy(layers, [synapse])


def model_a(
    memories: Tensor, hidden: Lagrangian | None = None, gain: float = 1.0, hidden_tau: float = 0.0
) -> EnergyNetwork:
    """The dense memory. Visible neurons send tanh(gain × x), or the sign if `gain` is infinite.

    `hidden` is elementwise; `RectifiedPower(3)` by default.
    """
    visible = Absolute() if gain == math.inf else LogCosh(gain)
    return two_layer(memories, visible, hidden or RectifiedPower(3), hidden_tau)


def model_b(memories: Tensor, beta: float = 1.0, hidden_tau: float = 0.0) -> EnergyNetwork:
    """The modern Hopfield network. With fast hidden neurons, one step is attention."""
    return two_layer(memories, Quadratic(), LogSumExp(beta), hidden_tau)


def model_c(
    memories: Tensor, hidden: Lagrangian | None = None, hidden_tau: float = 0.0
) -> EnergyNetwork:
    """The spherical memory: visible neurons send x / ‖x‖. `hidden` is as in `model_a`."""
    return two_layer(memories, Spherical(), hidden or RectifiedPower(3), hidden_tau)


def fully_connected(
    weights: Tensor,
    lagrangian: Lagrangian | Sequence[Lagrangian],
    tau: float | Sequence[float] | Tensor = 1.0,
) -> EnergyNetwork:
    """One layer, "neurons", under symmetric `weights`; each may have its own Lagrangian and τ."""
    synapse = Lateral.from_weights(weights)
    size = len(synapse.weight)
    if isinstance(lagrangian, Sequence):
        lagrangian = Mixed(lagrangian)
    network = EnergyNetwork({"neurons": Neurons(size, lagrangian, tau)}, {"neurons": synapse})
    return network.to(synapse.weight.device)
