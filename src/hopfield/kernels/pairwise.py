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
from hopfield.kernels.jit import bare_kernel, inline, kernel
from hopfield.kernels.products import LANES, PRODUCT, ROWS, six_rows, sum_terms

CHUNK = 16
"""The rows of `right` are padded with zeros to a multiple of this."""
_GROUP = 5 * ROWS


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


@bare_kernel
def follow(
    raw: Array, self_weights: Array, thresholds: Array, lowest: Array, highest: Array, graded: Array
) -> None:
    """Set `graded` states to their fields, between bounds. `raw` lacks a neuron's own terms."""
    for cue in range(graded.shape[0]):
        for at in range(graded.shape[1]):
            field = raw[cue, at] + (graded[cue, at] * self_weights[at] - thresholds[at])
            graded[cue, at] = min(max(field, lowest[cue, at]), highest[cue, at])


@kernel
def by_neuron(rows: Array) -> Array:
    """Transpose packed `rows`, seen as uint32: a word holds one neuron of `_GROUP` of them."""
    count, words = rows.shape
    columns = np.empty((-(-count // _GROUP), 32 * words), np.uint32)
    for group in range(columns.shape[0]):
        members = simd.lane_numbers(simd.splat(0, 32)) + group * _GROUP
        for word in range(words):
            entries = simd.gather(rows, simd.minimum(members, count - 1) * words + word)
            for place in range(32):
                columns[group, 32 * word + place] = simd.to_bits((entries >> place) & 1 != 0)
    return columns


@inline
def _sweep_block(
    wiring: Wiring,
    screen: Screen,
    start: int,
    pending: Any,
    support: Any,
    spins: Array,
    summary: Array,
    states: Array,
    cue: int,
    synchronous: bool,
    ties_up: bool,
) -> None:
    """Update the `pending` neurons of one block, skipping those whose support is clear."""
    while True:
        doubtful = simd.to_bits(support <= screen.error) & pending
        if not doubtful:
            return
        lane = np.uint64(simd.lowest_bit(doubtful))
        pending &= ~np.uint64(1) << lane
        position = np.uint64(start) + lane
        neuron, spin = screen.order[position], spins[lane]
        if not (simd.to_bits(support < -screen.error) >> lane) & np.uint64(1):
            exact = _support(wiring, summary, cue, neuron, spin)
            if not flips(exact, wiring.tolerances[neuron], spin, ties_up):
                continue
        toggle(states, cue, neuron)
        if not synchronous:
            weights = simd.load(screen.within, position * np.uint64(LANES), LANES)
            support = simd.multiply_add(weights, simd.load(spins, 0, LANES) * -2 * spin, support)
            _note_flip(wiring.right, summary, cue, neuron, spin)


@bare_kernel
def sweep_in_blocks(
    wiring: Wiring,
    screen: Screen,
    scratch: Array,
    spins: Array,
    summary: Array,
    states: Array,
    first_states: Array,
    held: Array,
    synchronous: bool,
    ties_up: bool,
) -> None:
    """Do what `sweep_plainly` does, getting the fields of a block for six cues from one product.

    Those fields only screen: one that is within rounding of zero is computed again, exactly.
    `first_states` and `held` come from `by_neuron`.
    """
    count, neurons, depth = states.shape[0], wiring.thresholds.size, screen.tiles.shape[1]
    one, width = summary.dtype.type(1), first_states.shape[1]
    ups = holds = simd.splat(np.uint32(0), LANES)
    for start in range(0, neurons, LANES):
        places = simd.convert(simd.load(screen.order, start, LANES), np.int64)
        present = ~np.uint64(0) >> np.uint64(64 - min(LANES, neurons - start))
        for first in range(0, count, ROWS):
            if first % _GROUP == 0:
                ups = simd.gather(first_states, first // _GROUP * width + places)
                if held.size:
                    holds = simd.gather(held, first // _GROUP * width + places)
            rows = six_rows(first, count)
            sum_terms(PRODUCT, summary, None, rows, screen.tiles, start * depth, 0, depth, scratch)
            for cue in range(first, min(first + ROWS, count)):
                signs = simd.where(ups & 1 != 0, one, -one)
                pending = present & simd.to_bits(holds & 1 == 0)
                ups, holds = ups >> 1, holds >> 1
                simd.store(spins, 0, signs)
                fields = simd.load(scratch, (cue - first) * LANES, LANES)
                fields -= simd.load(screen.thresholds, start, LANES)
                support = fields * signs + simd.load(screen.self_weights, start, LANES)
                _sweep_block(
                    wiring,
                    screen,
                    start,
                    pending,
                    support,
                    spins,
                    summary,
                    states,
                    cue,
                    synchronous,
                    ties_up,
                )
