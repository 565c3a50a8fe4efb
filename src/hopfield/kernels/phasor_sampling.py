"""Thermal dynamics of neurons whose states are roots of unity."""

import math

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import inline, kernel
from hopfield.kernels.overlap_sampling import accepts, turn
from hopfield.kernels.phasor import Wiring, field, note_move
from hopfield.kernels.variates import METROPOLIS, below, random_bits


@inline
def _redrawn(
    roots: Array, x: float, y: float, temperature: float, bits: np.uint64, sums: Array
) -> int:
    """A phase drawn in proportion to exp(its support by the field x + iy, over the temperature)."""
    top, total = -math.inf, 0.0
    for phase in range(sums.size):
        sums[phase] = x * roots[phase, 0] + y * roots[phase, 1]
        top = max(top, sums[phase])
    for phase in range(sums.size):
        total += math.exp((sums[phase] - top) / temperature)
        sums[phase] = total
    drawn, phase = total * np.int64(bits >> np.uint64(12)) * 2.0**-52, 0
    while phase < sums.size - 1 and sums[phase] <= drawn:
        phase += 1
    return phase


@kernel
def sample(
    wiring: Wiring,
    summary: Array,
    states: Array,
    keys: Array,
    temperatures: Array,
    done: int,
    acceptance: int,
) -> None:
    """Sweep `states` in place once at each temperature, after `done` earlier sweeps."""
    roots, neurons, phases = wiring.roots, states.shape[1], wiring.roots.shape[0]
    sums = np.empty(phases)
    for chain in range(states.shape[0]):
        step = done * neurons
        for temperature in temperatures:
            for place in range(neurons):
                neuron, bits = turn(keys[chain], step + place, place, neurons, acceptance)
                old = np.int64(states[chain, neuron])
                x, y = field(wiring, summary, chain, neuron, roots[old, 0], roots[old, 1])
                if acceptance == METROPOLIS:
                    new = (old + 1 + below(random_bits(bits, 1), phases - 1)) % phases
                else:
                    new = _redrawn(roots, x, y, temperature, bits, sums)
                dx, dy = roots[new, 0] - roots[old, 0], roots[new, 1] - roots[old, 1]
                if acceptance != METROPOLIS or accepts(
                    -x * dx - y * dy, temperature, bits, acceptance
                ):
                    states[chain, neuron] = new
                    note_move(wiring.factor, summary, chain, neuron, dx, dy)
            step += neurons
