"""Thermal dynamics of memories that are held as overlaps with their patterns, not as N×N weights.

A flip that costs ΔE is taken when ΔE ≤ T·x, for a variate x. Each chain has its own key, and its
random numbers depend only on that and on the number of the step.
"""

import math
from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.bits import bit, toggle
from hopfield.kernels.dense import _LANES, _agrees, _weigh
from hopfield.kernels.jit import bare_kernel, inline, kernel
from hopfield.kernels.pairwise import Wiring, _note_flip, _support
from hopfield.kernels.variates import METROPOLIS, below, random_bits, variate

_LARGEST_VARIATE = 37.0


@inline
def turn(key: np.uint64, step: int, place: int, neurons: int, acceptance: int) -> tuple[Any, Any]:
    """The neuron to visit at one `place` of a sweep, and the random bits that decide its move.

    Metropolis picks at random: in a fixed order its certain flips can lock a chain into a cycle.
    """
    if acceptance == METROPOLIS:
        place = int(below(random_bits(key, 2 * step + 1), neurons))
    return place, random_bits(key, 2 * step)


@inline
def accepts(cost: float, temperature: float, bits: np.uint64, acceptance: int) -> bool:
    """Whether a move that raises the energy by `cost` is taken."""
    if abs(cost) > _LARGEST_VARIATE * temperature:
        return cost < 0
    return cost <= temperature * variate(bits, acceptance)


@bare_kernel
def factored(
    wiring: Wiring,
    summary: Array,
    states: Array,
    keys: Array,
    temperatures: Array,
    done: int,
    acceptance: int,
) -> None:
    """Sweep packed `states` in place once at each temperature, after `done` earlier sweeps.

    The wiring must have no diagonal, so that a flip costs twice the neuron's support.
    """
    neurons = wiring.thresholds.size
    for chain in range(states.shape[0]):
        step = done * neurons
        for temperature in temperatures:
            for place in range(neurons):
                neuron, bits = turn(keys[chain], step + place, place, neurons, acceptance)
                spin = 2.0 * bit(states, chain, neuron) - 1.0
                cost = 2 * _support(wiring, summary, chain, neuron, spin)
                if accepts(cost, temperature, bits, acceptance):
                    toggle(states, chain, neuron)
                    _note_flip(wiring.right, summary, chain, neuron, spin)
            step += neurons


@inline
def _look_up(overlaps: Array, count: int, entries: int, logarithmic: bool, places: Array) -> None:
    """Find each overlap's place in a table of gains, which is by the largest if `logarithmic`."""
    last, origin = entries - 2, entries // 2
    if logarithmic:
        top = overlaps[0]
        for column in range(count):
            top = max(top, overlaps[column])
        origin = last - top
    for at in range(0, places.size, _LANES):
        simd.store(places, at, simd.minimum(simd.load(overlaps, at, _LANES) + origin, last))


@kernel
def dense(
    words: Array,
    count: int,
    neurons: int,
    gains: Array,
    logarithmic: bool,
    overlaps: Array,
    states: Array,
    keys: Array,
    temperatures: Array,
    done: int,
    acceptance: int,
) -> None:
    """Do the same for a dense memory of `count` patterns, laid out by `dense.columns`.

    `gains` is F(r + 1) − F(r − 1) for r from −N − 1 to N + 1, and the energy is −ΣF. If
    `logarithmic`, F is exp times any constant, and the energy is −log ΣF.
    """
    padded = words.shape[1]
    agreeing, opposing, places = np.empty(padded), np.empty(padded), np.empty(padded, np.int32)
    for chain in range(states.shape[0]):
        own, step, size, stale = overlaps[chain], done * neurons, 0.0, True
        for temperature in temperatures:
            for place in range(neurons):
                if stale:
                    _look_up(own, count, gains.size, logarithmic, places)
                    size = _weigh(gains, places, count, agreeing, opposing)
                neuron, bits = turn(keys[chain], step + place, place, neurons, acceptance)
                up, sums = bit(states, chain, neuron), simd.splat(0.0, _LANES)
                for at in range(0, padded, _LANES):
                    pulls = simd.load(agreeing, at, _LANES), simd.load(opposing, at, _LANES)
                    sums += simd.where(_agrees(words, at, neuron, up), pulls[0], pulls[1])
                cost = simd.total(sums)
                if logarithmic:  # The gains' summed sizes are 2 sinh(2) ΣF.
                    cost = -math.log(1 - 2 * math.sinh(2.0) * cost / size)
                stale = accepts(cost, temperature, bits, acceptance)
                if stale:
                    toggle(states, chain, neuron)
                    for at in range(0, padded, _LANES):
                        change = simd.where(_agrees(words, at, neuron, up), np.int32(-2), 2)
                        simd.store(own, at, simd.load(own, at, change) + change)
            step += neurons
