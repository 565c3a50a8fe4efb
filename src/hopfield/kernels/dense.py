"""The dynamics of a dense memory over packed states.

A pattern pulls on a neuron with the gain F(r + 1) − F(r − 1), where r is its overlap with the other
neurons. Gains come as a table over r of logarithms and signs, so that no F overflows; r = 0 is at
the table's middle.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import simd
from hopfield.kernels.bits import WORD, bit, toggle
from hopfield.kernels.jit import inline, kernel
from hopfield.kernels.pairwise import flips

TIE = 1e-11
"""A field is a tie when it is below this share of the pulls' summed sizes."""
NEGLIGIBLE = 32.0
"""Pulls that add up to less than exp(−NEGLIGIBLE) of the strongest are left out."""
_LANES = 32


class Company(NamedTuple):
    """The patterns among which each state of a batch moves."""

    words: Array
    """Patterns from `columns`."""
    members: Array
    """The states' patterns, as columns of `words`. If empty, each state has the first `count`."""
    overlaps: Array
    """Each state's overlap with each of its patterns."""
    starts: Array
    counts: Array
    """With `starts`, each state's part of `members` and `overlaps`."""
    outside: Array
    """Under F = exp, a bound on the log of the summed pulls of the other patterns; else NaN."""


@inline
def _scale_gains(logs: Array, signs: Array, top: float, gains: Array) -> None:
    for at in range(logs.size):
        exponent = logs[at] - top
        gains[at] = signs[at] * math.exp(min(exponent, 600.0)) if exponent > -600 else 0.0


@inline
def _weigh(gains: Array, places: Array, count: int, agreeing: Array, opposing: Array) -> Any:
    """Look up each pattern's pull on the neurons that agree with it, and on the others."""
    sizes = simd.splat(0.0, _LANES)
    for at in range(0, count, _LANES):
        place = simd.load(places, at, _LANES)
        present = simd.lane_numbers(place) < count - at
        agree = simd.where(present, simd.gather(gains, place - 1), 0.0)
        oppose = simd.where(present, simd.gather(gains, place + 1), 0.0)
        simd.store(agreeing, at, agree)
        simd.store(opposing, at, -oppose)
        sizes += abs(agree) + abs(oppose)
    return simd.total(sizes)


@inline
def _agrees(words: Array, at: int, neuron: int, up: Any) -> Any:
    """Which of the patterns from column `at` on agree with a neuron."""
    entries = simd.load(words, (neuron >> 5) * words.shape[1] + at, _LANES)
    return (entries >> (neuron & 31)) & 1 == up


@inline
def _sweep_one(
    words: Array,
    count: int,
    overlaps: Array,
    logs: Array,
    signs: Array,
    outside: float,
    order: Array,
    states: Array,
    held: Array,
    cue: int,
    ties_up: bool,
) -> bool:
    """Sweep one state among `count` patterns, the columns of `words`.

    Returns False, midway, if the patterns `outside` could come to matter.
    """
    middle, padded = logs.size // 2, -(-count // _LANES) * _LANES
    gains, agreeing, opposing = np.empty(logs.size), np.empty(padded), np.empty(padded)
    places = np.empty(padded, np.int32)
    for column in range(padded):
        places[column] = middle + overlaps[min(column, count - 1)]
    size, stale, leader = 0.0, True, -1
    for neuron in order:
        if held.size and bit(held, cue, neuron):
            continue
        up = bit(states, cue, neuron)
        if stale and leader < 0:
            size = _weigh(gains, places, count, agreeing, opposing) if size else 0.0
            if not 1e-100 < size < 1e100:
                top = -1e300
                for column in range(count):
                    top = max(top, logs[places[column] - 1], logs[places[column] + 1])
                _scale_gains(logs, signs, top, gains)
                size = _weigh(gains, places, count, agreeing, opposing)
            if not math.isnan(outside):
                best = 0
                for column in range(count):
                    best = column if places[column] > places[best] else best
                if outside > logs[places[best] - 1] - NEGLIGIBLE:
                    return False
                # A pattern that outpulls all the others together only gains on them from now on.
                if size < 1.99 * agreeing[best] - opposing[best]:
                    leader = best
            stale = False
        if leader >= 0:
            if (words[neuron >> 5, leader] >> (neuron & 31)) & 1 != np.int64(up):
                toggle(states, cue, neuron)
            continue
        sums = simd.splat(0.0, _LANES)
        for at in range(0, padded, _LANES):
            pulls = simd.load(agreeing, at, _LANES), simd.load(opposing, at, _LANES)
            sums += simd.where(_agrees(words, at, neuron, up), pulls[0], pulls[1])
        if flips(simd.total(sums), TIE * size, 2.0 * up - 1.0, ties_up):
            toggle(states, cue, neuron)
            for at in range(0, padded, _LANES):
                change = simd.where(_agrees(words, at, neuron, up), np.int32(-2), 2)
                present = simd.lane_numbers(change) < count - at
                simd.store(
                    places, at, simd.load(places, at, change) + simd.where(present, change, 0)
                )
            outside += 2
            stale = True
    return True


@kernel
def sweep(
    company: Company,
    logs: Array,
    signs: Array,
    order: Array,
    states: Array,
    held: Array,
    ties_up: bool,
) -> Array:
    """Update the neurons in `order`, in place, but for those in `held`, which may be empty.

    Returns whether each state's company sufficed.
    """
    words, finished = company.words, np.empty(states.shape[0], np.bool_)
    for cue in range(states.shape[0]):
        start, count = company.starts[cue], company.counts[cue]
        own = words
        if company.members.size:
            own = np.empty((words.shape[0], -(-count // _LANES) * _LANES), words.dtype)
            for word in range(words.shape[0]):
                for column in range(count):
                    own[word, column] = words[word, company.members[start + column]]
        overlaps, outside = company.overlaps[start:], company.outside[cue]
        finished[cue] = _sweep_one(
            own, count, overlaps, logs, signs, outside, order, states, held, cue, ties_up
        )
    return finished


def columns(rows: Array) -> Array:
    """Lay packed patterns out with a row for each 32 neurons, and a column each."""
    words = np.zeros((2 * rows.shape[1], -(-len(rows) // _LANES) * _LANES), np.uint32)
    words[:, : len(rows)] = rows.view(np.uint32).T
    return words


@kernel
def tally(
    overlaps: Array,
    rows: Array,
    logs: Array,
    signs: Array,
    reach: int,
    top: Array,
    totals: Array,
    votes: Array,
) -> None:
    """Sum the table's entries at each overlap − `reach` (a) and + `reach` (b), over exp(`top`).

    `totals` gets the sums of (a + b)/2, (a − b)/2 and |a| + |b|. `votes`, unless it has no columns,
    gets the sum of the ±1 patterns in `rows`, each times its (a + b)/2.
    """
    middle, count = logs.size // 2, rows.shape[0]
    peaks = np.full(logs.size, -1e300)
    for at in range(reach, logs.size - reach):
        peaks[at] = max(logs[at - reach], logs[at + reach], -1e300)
    # For each overlap: the cue that last met it, and its three terms.
    met, terms = np.full(logs.size, -1), np.empty((logs.size, 3))
    voters, weights = np.empty(count, np.uint64), np.empty(count)
    for cue in range(overlaps.shape[0]):
        highest = -1e300
        for pattern in range(count):
            highest = max(highest, peaks[np.uint64(middle + overlaps[cue, pattern])])
        top[cue] = highest
        floor, found = highest - NEGLIGIBLE - math.log(count), 0
        means = halves = sizes = 0.0
        for pattern in range(count):
            at = middle + overlaps[cue, pattern]
            place = np.uint64(at)
            if peaks[place] < floor:
                continue
            if met[place] != cue:
                below = signs[at - reach] * math.exp(logs[at - reach] - highest)
                above = signs[at + reach] * math.exp(logs[at + reach] - highest)
                met[place], terms[place, 0] = cue, (below + above) / 2
                terms[place, 1], terms[place, 2] = (below - above) / 2, abs(below) + abs(above)
            means, halves = means + terms[place, 0], halves + terms[place, 1]
            sizes += terms[place, 2]
            voters[found], weights[found] = pattern * rows.shape[1], terms[place, 0]
            found += 1
        totals[cue, 0], totals[cue, 1], totals[cue, 2] = means, halves, sizes
        for word in range(votes.shape[1] // WORD):
            ons = simd.splat(0.0, WORD)
            for voter in range(found):
                on = simd.from_bits(simd.item(rows, voters[voter] + np.uint64(word)), WORD)
                ons = simd.where(on, ons + simd.item(weights, voter), ons)
            simd.store(votes, cue * votes.shape[1] + word * WORD, ons * 2 - means)
