"""Neurons whose states are roots of unity, in real arithmetic.

A state is a row of phase numbers, and `roots[phase]` is its cosine and sine. The weights are
`factor @ factor.T` less the diagonal, with two rows of `factor` for each neuron. A state's summary
is its product with `factor`, so a field is two short dot products and a move one short update.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.confidence import judge, significant
from hopfield.kernels.jit import bare_kernel, inline, kernel
from hopfield.kernels.ranking import offer

CHUNK = 16
"""The rows of `factor` are padded with zeros to a multiple of this."""
_TIE = 1e-11  # Two phases suit a field equally if they differ by less than this share of its scale.
_GROUP = 8  # So many cues visit a neuron while its rows of the factor are in the cache.


class Wiring(NamedTuple):
    """A phasor network as the kernels read it."""

    factor: Array
    """Shape (2N, K)."""
    diagonal: Array
    """Shape (N,): the self-weights, which are left out."""
    roots: Array
    """Shape (phases, 2)."""


@inline
def field(wiring: Wiring, summary: Array, cue: int, neuron: int, x: float, y: float) -> Any:
    """The field on a neuron whose own value is x + iy."""
    width, own = wiring.factor.shape[1], wiring.diagonal[neuron]
    real = imaginary = simd.splat(0.0, CHUNK)
    for at in range(0, width, CHUNK):
        terms, place = (
            simd.load(summary, cue * summary.shape[1] + at, CHUNK),
            2 * neuron * width + at,
        )
        real = simd.multiply_add(simd.load(wiring.factor, place, CHUNK), terms, real)
        imaginary = simd.multiply_add(
            simd.load(wiring.factor, place + width, CHUNK), terms, imaginary
        )
    return simd.total(real) - own * x, simd.total(imaginary) - own * y


@inline
def note_move(factor: Array, summary: Array, cue: int, neuron: int, x: float, y: float) -> None:
    """Bring a summary up to date after a neuron's value has changed by x + iy."""
    width = factor.shape[1]
    for at in range(0, width, CHUNK):
        target, place = cue * summary.shape[1] + at, 2 * neuron * width + at
        terms = simd.multiply_add(
            simd.load(factor, place, CHUNK), x, simd.load(summary, target, CHUNK)
        )
        simd.store(
            summary, target, simd.multiply_add(simd.load(factor, place + width, CHUNK), y, terms)
        )


@inline
def _nearest(roots: Array, x: float, y: float, old: Any, tie: float, ties_up: bool) -> Any:
    """The phase nearest to x + iy: `old` if that is as near, or else the highest of equals."""
    along, across = x * roots[old, 0] + y * roots[old, 1], y * roots[old, 0] - x * roots[old, 1]
    lead = along * (1 - roots[1, 0]) - abs(across) * roots[1, 1]  # Over the nearer neighbor.
    if lead > tie or (lead >= -tie and not ties_up):
        return old
    phases = roots.shape[0]
    if x * x + y * y <= tie * tie:
        return phases - 1 if ties_up else old
    lower = math.floor(math.atan2(y, x) * (phases / math.tau))
    lower += phases * (lower < 0)
    upper = lower + 1 if lower + 1 < phases else 0
    lead = x * (roots[upper, 0] - roots[lower, 0]) + y * (roots[upper, 1] - roots[lower, 1])
    return max(lower, upper) if abs(lead) <= tie else upper if lead > 0 else lower


@bare_kernel
def sweep(
    wiring: Wiring,
    order: Array,
    summary: Array,
    states: Array,
    held: Array,
    synchronous: bool,
    ties_up: bool,
) -> None:
    """Update the neurons in `order`, in place, but for those in `held`, which may be empty."""
    roots, count = wiring.roots, states.shape[0]
    for first in range(0, count, _GROUP):
        for neuron in order:
            for cue in range(first, min(first + _GROUP, count)):
                if held.size and held[cue, neuron]:
                    continue
                old = np.int64(states[cue, neuron])
                x, y = field(wiring, summary, cue, neuron, roots[old, 0], roots[old, 1])
                new = _nearest(roots, x, y, old, _TIE, ties_up)
                if new != old:
                    states[cue, neuron] = new
                    if not synchronous:
                        x, y = roots[new, 0] - roots[old, 0], roots[new, 1] - roots[old, 1]
                        note_move(wiring.factor, summary, cue, neuron, x, y)


@bare_kernel
def grow(wiring: Wiring, summary: Array, values: Array, known: Array) -> None:
    """Sweep the unknown neurons once, in place, giving each its field cut to the unit disc.

    `values` has two columns for each neuron.
    """
    count, neurons = known.shape
    for first in range(0, count, _GROUP):
        for neuron in range(neurons):
            for cue in range(first, min(first + _GROUP, count)):
                if known[cue, neuron]:
                    continue
                old_x, old_y = values[cue, 2 * neuron], values[cue, 2 * neuron + 1]
                x, y = field(wiring, summary, cue, neuron, old_x, old_y)
                shrink = 1 / math.sqrt(max(x * x + y * y, 1.0))
                x, y = x * shrink, y * shrink
                values[cue, 2 * neuron], values[cue, 2 * neuron + 1] = x, y
                note_move(wiring.factor, summary, cue, neuron, x - old_x, y - old_y)


@inline
def _overlap(roots: Array, first: Array, second: Array, known: Array, cue: int) -> Any:
    """Σ first·conj(second) over the known entries of one row of each."""
    x = y = 0.0
    for at in range(first.shape[1]):
        if not known.size or known[cue, at]:
            difference = np.int64(first[cue, at]) - second[cue, at]  # A negative one wraps round.
            x, y = x + roots[difference, 0], y + roots[difference, 1]
    return x, y


@bare_kernel
def turn(roots: Array, states: Array, cues: Array, known: Array) -> None:
    """Rotate each state, in place, to agree best with its cue. `known` may be empty."""
    phases, neurons = roots.shape[0], states.shape[1]
    for cue in range(states.shape[0]):
        x, y = _overlap(roots, cues, states, known, cue)
        rotation = _nearest(roots, x, y, 0, _TIE * neurons, False)
        if rotation:
            for at in range(neurons):
                phase = states[cue, at] + rotation
                states[cue, at] = phase - phases * (phase >= phases)


@bare_kernel
def rank(roots: Array, overlaps: Array, patterns: Array, index: Array, score: Array) -> None:
    """Rank `patterns`, each in its best rotation, by two columns of `overlaps` for each."""
    for cue in range(overlaps.shape[0]):
        for pattern in range(patterns.shape[0]):
            x, y = overlaps[cue, 2 * pattern], overlaps[cue, 2 * pattern + 1]
            if math.sqrt(x * x + y * y) >= score[cue, 1]:
                best = _nearest(roots, x, y, 0, 0.0, False)
                offer(patterns, pattern, x * roots[best, 0] + y * roots[best, 1], cue, index, score)


@kernel
def confidence(
    roots: Array, cues: Array, known: Array, answers: Array, rivals: Array, deviations: float
) -> Array:
    """What `kernels.confidence` describes, for answers and rivals already turned to the cues.

    Where the two are equal, the pattern is alone, and its negative stands in as the rival.
    """
    sure = np.empty(cues.shape[0])
    for cue in range(cues.shape[0]):
        entries, alone = 0, True
        to_answer = to_rival = apart = cue_x = cue_y = answer_x = answer_y = 0.0
        for at in range(cues.shape[1]):
            query, answer, rival = cues[cue, at], answers[cue, at], rivals[cue, at]
            alone &= answer == rival
            if not known.size or known[cue, at]:
                entries += 1
                # Distances are in units of that between opposite phases, as for bits.
                to_answer += (1 - roots[query - answer, 0]) / 2
                to_rival += (1 - roots[query - rival, 0]) / 2
                apart += (1 - roots[answer - rival, 0]) / 2
                cue_x, cue_y = cue_x + roots[query, 0], cue_y + roots[query, 1]
                answer_x, answer_y = answer_x + roots[answer, 0], answer_y + roots[answer, 1]
        if alone:
            to_rival, apart = entries - to_answer, entries
        shared = entries - 2 * to_answer - (cue_x * answer_x + cue_y * answer_y) / entries
        cue_spread = entries - (cue_x * cue_x + cue_y * cue_y) / entries
        answer_spread = entries - (answer_x * answer_x + answer_y * answer_y) / entries
        # Beyond two phases an entry has two coordinates, so chance correlations are smaller.
        needed = min(significant(entries * min(roots.shape[0] - 1, 2), deviations), 0.5)
        varied = min(cue_spread, answer_spread) > 1e-9 * entries
        beats_chance = varied and shared >= needed * math.sqrt(cue_spread * answer_spread)
        span = min(apart, entries / 2)
        sure[cue] = judge(entries, to_answer, to_rival, apart, span, beats_chance)
    return sure
