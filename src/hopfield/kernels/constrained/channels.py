"""Metropolis dynamics on partial allocations of channels, or colors, that break no separation.

A move gives a waiting call a channel and evicts the calls that then clash with it, so the energy is
the weight of the calls left waiting (Morgenstern, 1996). In between, placed calls hop to free
channels. When none is left waiting, the allocation is kept and the highest channel is closed.
With an urge, a call gains weight at each offer until it is placed, and loses most when moved.
"""

from typing import Any, NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.constrained.chance import accepts, below
from hopfield.kernels.jit import bare_kernel, inline

WAITING, OPEN, RECORD, URGE = range(4)
TRIES = 1024
GRAIN = 2**16  # Weights are whole numbers of this part of a unit, so their sums never drift.
HEAVIEST = 16  # Waiting makes a call at most this many times as heavy.
NOWHERE: Any = np.int64(-1)  # A plain -1 would have its callees compiled a second time.


class Cells(NamedTuple):
    """The separations between cells as a CSR matrix, and the calls."""

    starts: Array
    others: Array
    separations: Array
    weights: Array  # (cells,): the weight of each call in the cell
    callers: Array  # (calls,): the cell of each call


class Allocation(NamedTuple):
    """Who has which channel, and who is waiting."""

    channels: Array  # (calls,): -1 for a waiting call
    holders: Array  # (channels, cells): the call, or -1
    blocked: Array  # (channels, cells): the weight of the calls in the way
    waiting: Array  # (calls,)
    weights: Array  # (calls,): the cell's weight, and what the call has gained by waiting
    counts: Array  # The waiting calls, the open channels, the best answer's, and the urge.


@inline
def _block(cells: Cells, blocked: Array, cell: int, channel: int, weight: int) -> None:
    for at in range(cells.starts[cell], cells.starts[cell + 1]):
        other, gap = cells.others[at], cells.separations[at]
        if gap == 1:
            blocked[channel, other] += weight
        else:
            for near in range(max(channel - gap + 1, 0), min(channel + gap, len(blocked))):
                blocked[near, other] += weight


@bare_kernel
def _retune(cells: Cells, allocation: Allocation, call: int, channel: int) -> None:
    """Move a call to a channel or, for -1, to the end of the waiting list."""
    channels, holders, blocked, waiting, weights, counts = allocation
    cell, old = cells.callers[call], channels[call]
    channels[call] = channel
    if old >= 0:
        holders[old, cell] = -1
        _block(cells, blocked, cell, old, -weights[call])
        weights[call] = (weights[call] + 2 * GRAIN * cells.weights[cell]) // 3
    if channel >= 0:
        holders[channel, cell] = call
        _block(cells, blocked, cell, channel, weights[call])
    else:
        waiting[counts[WAITING]] = call
        counts[WAITING] += 1


@inline
def _clear(cells: Cells, allocation: Allocation, cell: int, channel: int) -> None:
    """Evict every call that keeps `cell` from `channel`."""
    _, holders, blocked, _, _, _ = allocation
    at = cells.starts[cell]
    while blocked[channel, cell]:
        other, gap = cells.others[at], cells.separations[at]
        for near in range(max(channel - gap + 1, 0), min(channel + gap, len(blocked))):
            if holders[near, other] >= 0:
                _retune(cells, allocation, int(np.int64(holders[near, other])), NOWHERE)
        at += 1


@bare_kernel
def occupy(cells: Cells, allocation: Allocation, channels: Array) -> None:
    """Fill an empty allocation from channels that do not clash, -1 for the calls that must wait."""
    for call in range(len(channels)):
        _retune(cells, allocation, call, channels[call])


@bare_kernel
def anneal(
    cells: Cells, allocation: Allocation, best: Array, temperatures: Array, stream: Array
) -> None:
    """Offer `TRIES` placements and hops at each temperature. Complete allocations go to `best`."""
    channels, _, blocked, waiting, weights, counts = allocation
    for temperature in temperatures:
        for _try in range(TRIES):
            while counts[OPEN] and not counts[WAITING]:
                counts[RECORD] = counts[OPEN]
                counts[OPEN] -= 1
                for call in range(len(channels)):
                    best[call] = channels[call]
                    if channels[call] == counts[OPEN]:
                        _retune(cells, allocation, call, NOWHERE)
            if not counts[OPEN]:
                return
            call, channel = below(stream, len(channels)), below(stream, counts[OPEN])
            if not blocked[channel, cells.callers[call]] and channels[call] >= 0:
                _retune(cells, allocation, call, channel)
            at, channel = below(stream, counts[WAITING]), below(stream, counts[OPEN])
            call = waiting[at]
            cell = cells.callers[call]
            impatient = weights[call] + counts[URGE] * cells.weights[cell]
            weights[call] = min(impatient, HEAVIEST * GRAIN * cells.weights[cell])
            if accepts(blocked[channel, cell] - weights[call], temperature, stream):
                counts[WAITING] -= 1
                waiting[at] = waiting[counts[WAITING]]
                _clear(cells, allocation, cell, channel)
                _retune(cells, allocation, call, channel)


@bare_kernel
def first_fit(cells: Cells, firsts: Array, order: Array, channels: Array, barred: Array) -> None:
    """Give the cells in `order` the channels they ask for where free, and else the lowest free.

    Cell i's calls are `channels[firsts[i]:firsts[i + 1]]`. Each comes in as -1 minus the channel
    that it asks for. `barred` is working space, zeros, longer than any channel that is reached.
    """
    for cell in order:
        for call in range(firsts[cell], firsts[cell + 1]):
            for at in range(cells.starts[cell], cells.starts[cell + 1]):
                other, gap = cells.others[at], cells.separations[at]
                for rival in range(firsts[other], firsts[other + 1]):
                    if channels[rival] >= 0:
                        for near in range(max(channels[rival] - gap + 1, 0), channels[rival] + gap):
                            barred[near] = call + 1
            channel = -1 - channels[call]
            channel = 0 if barred[channel] == call + 1 else channel
            while barred[channel] == call + 1:
                channel += 1
            channels[call] = channel
