"""Metropolis dynamics on partial allocations of channels, or colors, that break no separation.

A move gives a waiting call a channel and evicts the calls that then clash with it, so the energy is
the weight of the calls left waiting (Morgenstern, 1996). When none is left, the allocation is
kept and the highest channel is closed.
"""

from typing import NamedTuple

from hopfield.arguments import Array
from hopfield.kernels.constrained.chance import accepts, below
from hopfield.kernels.jit import bare_kernel, inline

WAITING, OPEN = 0, 1
TRIES = 2048


class Cells(NamedTuple):
    """The separations between cells as a CSR matrix, and the weight of a call in each cell."""

    starts: Array
    others: Array
    separations: Array
    weights: Array


class Allocation(NamedTuple):
    """Who has which channel, and who is waiting."""

    used: Array  # (channels, cells) of bool
    blocked: Array  # (channels, cells): the weight of the calls in the way
    waiting: Array  # (calls,): the cell of each waiting call
    counts: Array  # The number of waiting calls, and that of open channels.


@inline
def _switch(cells: Cells, allocation: Allocation, cell: int, channel: int, on: bool) -> None:
    used, blocked, waiting, counts = allocation
    used[channel, cell] = on
    weight = cells.weights[cell] if on else -cells.weights[cell]
    for at in range(cells.starts[cell], cells.starts[cell + 1]):
        other, gap = cells.others[at], cells.separations[at]
        if gap == 1:
            blocked[channel, other] += weight
        else:
            for near in range(max(channel - gap + 1, 0), min(channel + gap, len(blocked))):
                blocked[near, other] += weight
    if not on:
        waiting[counts[WAITING]] = cell
        counts[WAITING] += 1


@inline
def _clear(cells: Cells, allocation: Allocation, cell: int, channel: int) -> None:
    """Evict every call that keeps `cell` from `channel`."""
    used, blocked, _, _ = allocation
    at = cells.starts[cell]
    while blocked[channel, cell]:
        other, gap = cells.others[at], cells.separations[at]
        for near in range(max(channel - gap + 1, 0), min(channel + gap, len(blocked))):
            if used[near, other]:
                _switch(cells, allocation, other, near, False)
        at += 1


@inline
def _close_channel(cells: Cells, allocation: Allocation, best: Array) -> None:
    """Copy a complete allocation to `best`, and evict the calls on its highest channel."""
    used, _, _, counts = allocation
    counts[OPEN] -= 1
    for channel in range(len(used)):
        for cell in range(used.shape[1]):
            best[channel, cell] = used[channel, cell]
            if used[channel, cell] and channel == counts[OPEN]:
                _switch(cells, allocation, cell, channel, False)


@bare_kernel
def occupy(cells: Cells, allocation: Allocation, callers: Array, channels: Array) -> None:
    """Enter calls that do not clash, given by their cells and their channels."""
    for call in range(len(callers)):
        _switch(cells, allocation, callers[call], channels[call], True)


@bare_kernel
def anneal(
    cells: Cells, allocation: Allocation, best: Array, temperatures: Array, stream: Array
) -> None:
    """Offer `TRIES` moves at each temperature. `best` gets `used` whenever no call is waiting."""
    _, blocked, waiting, counts = allocation
    for temperature in temperatures:
        for _try in range(TRIES):
            while counts[OPEN] and not counts[WAITING]:
                _close_channel(cells, allocation, best)
            if not counts[OPEN]:
                return
            call, channel = below(stream, counts[WAITING]), below(stream, counts[OPEN])
            cell = waiting[call]
            rise = blocked[channel, cell] - cells.weights[cell]
            if accepts(rise, temperature, stream):
                counts[WAITING] -= 1
                waiting[call] = waiting[counts[WAITING]]
                _clear(cells, allocation, cell, channel)
                _switch(cells, allocation, cell, channel, True)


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
