"""One sweep of a pairwise network over packed states.

A neuron's field is its row of `left` times a summary of the state. For factored weights
`left @ right.T` the summary is `state @ right`, so a field is one short dot product and a flip one
short update. For a plain matrix the summary is the state itself.
"""

from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.bits import bit, toggle
from hopfield.kernels.jit import bare_kernel, inline
from hopfield.kernels.products import LANES, PRODUCT, ROWS, six_rows, sum_terms

CHUNK = 16
"""The rows of `right` are padded with zeros to a multiple of this."""


class Wiring(NamedTuple):
    """A network as the kernels read it."""

    left: Array
    """Shape (N, K), or (1, entries) for a sparse matrix."""
    right: Array
    """Shape (N, K), or empty for a plain matrix."""
    starts: Array
    columns: Array
    """With `starts`, the layout of a sparse matrix by rows. Both are empty for any other."""
    self_weights: Array
    """What is added to the diagonal of the matrix."""
    thresholds: Array
    tolerances: Array
    """A field no larger than this is a tie."""


class Screen(NamedTuple):
    """A network in blocks of `LANES` neurons of one order, scaled so that no field exceeds 1."""

    order: Array
    tiles: Array
    within: Array
    """For each neuron, its weights onto the neurons of its own block."""
    self_weights: Array
    thresholds: Array
    error: float
    """No field computed from these is off by more."""


@inline
def flips(support: float, tolerance: float, spin: float, ties_up: bool) -> bool:
    """Whether a neuron flips, given its field times its spin."""
    return support < -tolerance or (ties_up and spin < 0 and support <= tolerance)


@inline
def _support(wiring: Wiring, summary: Array, cue: int, neuron: int, spin: float) -> Any:
    field = spin * wiring.self_weights[neuron] - wiring.thresholds[neuron]
    if wiring.starts.size:
        for entry in range(wiring.starts[neuron], wiring.starts[neuron + 1]):
            field += wiring.left[0, entry] * summary[cue, wiring.columns[entry]]
        return spin * field
    width = wiring.left.shape[1]
    sums = simd.splat(0.0, CHUNK)
    for at in range(width - width % CHUNK, width):
        field += wiring.left[neuron, at] * summary[cue, at]
    for at in range(0, width - CHUNK + 1, CHUNK):
        terms = simd.convert(simd.load(summary, cue * summary.shape[1] + at, CHUNK), np.float64)
        sums = simd.multiply_add(simd.load(wiring.left, neuron * width + at, CHUNK), terms, sums)
    return spin * (field + simd.total(sums))


@inline
def _note_flip(right: Array, summary: Array, cue: int, neuron: int, spin: float) -> None:
    width = right.shape[1]
    if not width:
        summary[cue, neuron] = -spin
    for at in range(0, width, CHUNK):
        place = cue * summary.shape[1] + at
        row = simd.convert(simd.load(right, neuron * width + at, CHUNK), summary.dtype)
        simd.store(
            summary, place, simd.multiply_add(row, -2 * spin, simd.load(summary, place, row))
        )


@bare_kernel
def sweep_plainly(
    wiring: Wiring,
    order: Array,
    summary: Array,
    states: Array,
    held: Array,
    synchronous: bool,
    ties_up: bool,
) -> None:
    """Update the neurons in `order`, in place, but for those in `held`, which may be empty."""
    for cue in range(states.shape[0]):
        for neuron in order:
            if held.size and bit(held, cue, neuron):
                continue
            spin = 2.0 * bit(states, cue, neuron) - 1.0
            support = _support(wiring, summary, cue, neuron, spin)
            if flips(support, wiring.tolerances[neuron], spin, ties_up):
                toggle(states, cue, neuron)
                if not synchronous:
                    _note_flip(wiring.right, summary, cue, neuron, spin)


@inline
def _gather(words: Array, cue: int, places: Any) -> Any:
    """The bits of a cue at a vector of places, as a mask."""
    halves = simd.gather(words, cue * words.shape[1] + (places >> 5))
    return (halves >> simd.convert(places & 31, np.uint32)) & 1 != 0


@bare_kernel
def sweep_in_blocks(
    wiring: Wiring,
    screen: Screen,
    scratch: Array,
    summary: Array,
    states: Array,
    held: Array,
    synchronous: bool,
    ties_up: bool,
) -> None:
    """Do what `sweep_plainly` does, getting the fields of a block for six cues from one product.

    Those fields only screen: one that is within rounding of zero is computed again, exactly.
    """
    count, neurons, depth = states.shape[0], wiring.thresholds.size, screen.tiles.shape[1]
    one, right = summary.dtype.type(1), wiring.right
    state_halves, held_halves = states.view(np.uint32), held.view(np.uint32)
    for start in range(0, neurons, LANES):
        places = simd.load(screen.order, start, LANES)
        present = ~np.uint64(0) >> np.uint64(64 - min(LANES, neurons - start))
        for first in range(0, count, ROWS):
            rows = six_rows(first, count)
            sum_terms(PRODUCT, summary, None, rows, screen.tiles, start * depth, 0, depth, scratch)
            for cue in range(first, min(first + ROWS, count)):
                up = _gather(state_halves, cue, places)
                spins, up_bits = simd.where(up, one, -one), simd.to_bits(up)
                fields = simd.load(scratch, (cue - first) * LANES, LANES)
                fields -= simd.load(screen.thresholds, start, LANES)
                support = fields * spins + simd.load(screen.self_weights, start, LANES)
                pending = present
                if held.size:
                    pending &= ~simd.to_bits(_gather(held_halves, cue, places))
                while True:
                    doubtful = simd.to_bits(support <= screen.error) & pending
                    if not doubtful:
                        break
                    lane = np.uint64(simd.lowest_bit(doubtful))
                    pending &= ~np.uint64(1) << lane
                    position = start + int(np.int64(lane))
                    neuron = screen.order[position]
                    spin = 2.0 * ((up_bits >> lane) & np.uint64(1)) - 1.0
                    if not (simd.to_bits(support < -screen.error) >> lane) & np.uint64(1):
                        exact = _support(wiring, summary, cue, neuron, spin)
                        if not flips(exact, wiring.tolerances[neuron], spin, ties_up):
                            continue
                    toggle(states, cue, neuron)
                    if not synchronous:
                        _note_flip(right, summary, cue, neuron, spin)
                        weights = simd.load(screen.within, position * LANES, LANES)
                        support = simd.multiply_add(weights * spins, -2 * spin, support)
