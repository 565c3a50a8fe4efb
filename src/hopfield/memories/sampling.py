"""Thermal dynamics of the pairwise and the dense memory, on packed states."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import bits, dense, hamming, overlap_sampling, thermal
from hopfield.memories.heat import Heat
from hopfield.memories.interactions import Interaction
from hopfield.memories.network import Network
from hopfield.memories.table import Table
from hopfield.rules import Couplings

# Weights are always laid out for the fewer neurons, and factored ones never past the more.
_FEW_NEURONS, _MANY_NEURONS = 128, 2048
_LAYOUT_COST = 30  # Nanoseconds for each of the N×N weights.
_MOST_PAIRS = 2**24  # Of chain and pattern, held at once.

_layouts: WeakKeyDictionary[Network, thermal.Network] = WeakKeyDictionary()


def sample_pairwise(network: Network, states: Array, heat: Heat) -> Array:
    """Run the annealer's loop, unless its N×N layout would cost more than it saves.

    Self-weights add only a constant to the energy, so they are left out.
    """
    neurons, couplings = network.neurons, network.couplings
    if not couplings.sparse and neurons > _FEW_NEURONS:
        cost = neurons * (10 + couplings.left.shape[1] / 10)
        brief = cost * len(states) * len(heat.temperatures) < _LAYOUT_COST * neurons**2
        thin = couplings.right is not None and neurons > _MANY_NEURONS
        # Under one-way weights the loop sums every field afresh, which only many chains repay.
        if brief or thin or (cost * min(len(states), 64) < neurons**2 and _one_way(couplings)):
            wiring = network.wiring._replace(self_weights=-couplings.raw_diagonal())
            states, sweep = states.copy(), partial(overlap_sampling.factored, wiring)
            heat.run(sweep, cost, network._summarize_bits(states), states)
            return states
    starts = bits.unpack(states, neurons, np.array([False, True]))
    shuffled = heat.method == "metropolis"
    finals, _ = thermal.sample(
        _layout(network), starts, heat.temperatures, heat.rng, heat.method, shuffled
    )
    return bits.pack(finals)


def _one_way(couplings: Couplings) -> bool:
    """Whether x'Wy and y'Wx differ for two random vectors, which spares building W."""
    probes = np.random.default_rng(0).standard_normal((2, couplings.neurons))
    products = probes @ couplings.apply_raw(probes).T
    return bool(abs(products[0, 1] - products[1, 0]) > 1e-9 * np.abs(products).max())


def _layout(network: Network) -> thermal.Network:
    if network not in _layouts:
        matrix = network.couplings.weights()
        if isinstance(matrix, np.ndarray):
            # Rounding must not pass for asymmetry, which takes a much slower loop.
            mirrored = (matrix + matrix.T) / 2
            if np.abs(matrix - mirrored).max() <= 1e-12 * np.abs(matrix).max():
                matrix = mirrored
        _layouts[network] = thermal.Network.from_matrix(matrix, -network.thresholds)
    return _layouts[network]


def sample_dense(
    table: Table, interaction: Interaction, neurons: int, states: Array, heat: Heat
) -> Array:
    """Sample on the scale of `DenseMemory.energy`."""
    logs, signs = interaction.gains
    gains = signs * np.exp(logs - logs[-1] if interaction.exponential else logs)
    model = table.layout(dense.columns), len(table), neurons, gains, interaction.exponential
    sweep, cost = partial(overlap_sampling.dense, *model), neurons * (25 + len(table) / 3)
    states, size = states.copy(), max(_MOST_PAIRS // len(table), 1)
    for start in range(0, len(states), size):
        part = states[start : start + size]
        heat.run(sweep, cost, hamming.overlaps(table.layout(hamming.tile), part, neurons), part)
    return states
