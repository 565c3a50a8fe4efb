"""A large-step Markov chain on tours (Martin, Otto and Felten, 1991).

One step kicks the tour with a double bridge, lets it fall by exchanges of up to three roads, and
keeps the outcome by the Metropolis rule. A tour is an array (2, cities): the city at each position,
and the position of each city.
"""

from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.constrained.chance import accepts, below
from hopfield.kernels.jit import bare_kernel, inline

CITY, POSITION = 0, 1
LONGEST_WALK = 16


class Roads(NamedTuple):
    """The fixed side of the problem."""

    lengths: Array  # (cities, cities), none negative
    near: Array  # (cities, k): where each city may get a new road to, nearest first
    symmetric: bool
    rounding: float  # A smaller gain may be rounding error.


class Room(NamedTuple):
    """Working space, all int32 but `listed`."""

    trial: Array  # A tour.
    unsettled: Array  # (cities,): a stack of the cities around which a gain may be found
    listed: Array  # (cities,) of bool: which those are
    touched: Array  # (6,): the ends of the roads that an exchange cut
    tails: Array  # (4,): where the roads that a kick cuts begin
    heads: Array  # (4,): where they end


@inline
def _beside(tour: Array, city: int, way: int) -> int:
    """The next city when `way` is 1, the one before when it is -1."""
    count = tour.shape[1]
    at = tour[POSITION, city] + way
    found: int = tour[CITY, 0 if at == count else at]
    return found


@inline
def _steps(tour: Array, start: int, end: int, way: int) -> int:
    """How far `end` lies from `start`, going `way`: from 1 up to a whole round."""
    steps: int = (tour[POSITION, end] - tour[POSITION, start]) * way
    return steps if steps > 0 else steps + tour.shape[1]


@bare_kernel
def _reverse(tour: Array, before: int, first: int, last: int, symmetric: bool) -> None:
    """Reverse the path from `first`, which is beside `before`, to `last`."""
    count = tour.shape[1]
    low, high = tour[POSITION, first], tour[POSITION, last]
    if _beside(tour, before, 1) != first:
        low, high = high, low
    size = high - low + 1 + (count if high < low else 0)
    if symmetric and 2 * size > count:  # Reversing all the rest gives the same tour.
        low, high, size = high + 1, low - 1, count - size
    for _ in range(size // 2):
        low = 0 if low == count else low
        high = count - 1 if high < 0 else high
        left, right = tour[CITY, low], tour[CITY, high]
        tour[CITY, low], tour[CITY, high] = right, left
        tour[POSITION, right], tour[POSITION, left] = low, high
        low, high = low + 1, high - 1


@inline
def _improve(roads: Roads, tour: Array, b: int, way: int, touched: Array) -> float:
    """Make the first shortening exchange that starts by cutting the road from `b`; give its gain.

    The roads a–b, c–d and e–f give way to b–c, d–e and f–a. Those six cities are put in `touched`.
    """
    lengths, near, symmetric, rounding = roads
    a = _beside(tour, b, way)
    for i in range(near.shape[1]):
        c = near[b, i]
        opened = lengths[b, a] - lengths[b, c]
        if opened <= 0:
            break
        c_steps = _steps(tour, b, c, way)
        for turns in range(1 + symmetric):  # One-way roads allow no part to be turned round.
            d = _beside(tour, c, way if turns else -way)
            if d == b:
                continue
            ahead = opened + lengths[d, c]
            if turns and ahead - lengths[d, a] > rounding:
                _reverse(tour, b, a, c, symmetric)
                touched[0], touched[1], touched[2], touched[3] = a, b, c, d
                touched[4], touched[5] = a, b
                return float(ahead - lengths[d, a])
            for j in range(near.shape[1]):
                e = near[d, j]
                reopened = ahead - lengths[d, e]
                if reopened <= 0:
                    break
                if e in (a, c):
                    continue
                beyond = _steps(tour, b, e, way) > c_steps
                if not (turns or beyond):
                    continue
                side = way if turns and not beyond else -way
                f = _beside(tour, e, side)
                gain: float = reopened + lengths[f, e] - lengths[f, a]
                if gain <= rounding and symmetric and not turns and e != b:
                    side = way
                    f = _beside(tour, e, side)
                    gain = reopened + lengths[f, e] - lengths[f, a]
                if gain <= rounding:
                    continue
                if turns:
                    _reverse(tour, b, a, c, symmetric)
                    _reverse(tour, a, d, f, symmetric)
                elif side == way:
                    _reverse(tour, b, a, e, symmetric)
                    _reverse(tour, b, e, c, symmetric)
                else:
                    _reverse(tour, b, a, f, symmetric)
                    _reverse(tour, b, f, c, symmetric)
                    _reverse(tour, f, d, a, symmetric)
                touched[0], touched[1], touched[2], touched[3] = a, b, c, d
                touched[4], touched[5] = e, f
                return gain
    return 0.0


@inline
def _unsettle(room: Room, count: int, city: int) -> int:
    if room.listed[city]:
        return count
    room.unsettled[count], room.listed[city] = city, True
    return count + 1


@bare_kernel
def descend(roads: Roads, tour: Array, room: Room, count: int) -> float:
    """Shorten the tour around the first `count` unsettled cities, and return the gain."""
    gained = 0.0
    while count:
        count -= 1
        city = room.unsettled[count]
        room.listed[city] = False
        for turned in range(1 + roads.symmetric):
            gain = _improve(roads, tour, city, 1 - 2 * turned, room.touched)
            if gain:
                gained += gain
                for at in range(6):
                    count = _unsettle(room, count, room.touched[at])
                break
    return gained


@inline
def _pick_cuts(near: Array, tour: Array, cuts: Array, stream: Array) -> bool:
    """Choose four positions, in order, by a random walk among near cities. Are they distinct?"""
    city, walk = below(stream, len(near)), 1 + below(stream, LONGEST_WALK)
    for filled in range(4):
        for _ in range(walk if filled else 0):
            city = near[city, below(stream, near.shape[1])]
        at, position = filled, tour[POSITION, city]
        while at and cuts[at - 1] > position:
            cuts[at] = cuts[at - 1]
            at -= 1
        cuts[at] = position
    return bool(cuts[0] < cuts[1] < cuts[2] < cuts[3])


@inline
def _copy(source: Array, target: Array) -> None:
    for row in range(2):
        for at in range(source.shape[1]):
            target[row, at] = source[row, at]


@bare_kernel
def anneal(
    roads: Roads,
    tour: Array,
    best: Array,
    excess: float,
    room: Room,
    temperatures: Array,
    stream: Array,
) -> float:
    """Take a step at each temperature. `excess`, the length of `tour` over `best`, is returned."""
    lengths, symmetric = roads.lengths, roads.symmetric
    trial, tails, heads = room.trial, room.tails, room.heads
    for temperature in temperatures:
        if not _pick_cuts(roads.near, tour, tails, stream):
            continue
        _copy(tour, trial)
        change, count = 0.0, int(np.int64(0))  # A literal zero would compile `descend` twice.
        for at in range(4):
            tails[at] = tour[CITY, tails[at]]
            heads[at] = _beside(tour, tails[at], 1)
            count = _unsettle(room, _unsettle(room, count, tails[at]), heads[at])
        for at in range(4):
            change += lengths[tails[at], heads[(at + 2) % 4]] - lengths[tails[at], heads[at]]
        _reverse(trial, tails[0], heads[0], tails[3], symmetric)
        _reverse(trial, tails[0], tails[3], heads[2], symmetric)
        _reverse(trial, tails[3], tails[2], heads[1], symmetric)
        _reverse(trial, tails[2], tails[1], heads[0], symmetric)
        change -= descend(roads, trial, room, count)
        if accepts(change, temperature, stream):
            _copy(trial, tour)
            excess += change
            if excess < 0:
                _copy(tour, best)
                excess = 0.0
    return excess


@bare_kernel
def go_to_nearest(roads: Roads, tour: Array, city: int) -> None:
    """Fill `tour` from `city` on, going each time to the nearest city that is left."""
    count = tour.shape[1]
    for at in range(count):
        tour[CITY, at] = at
    nearest = city
    for at in range(count):
        city, tour[CITY, nearest] = tour[CITY, nearest], tour[CITY, at]
        tour[CITY, at], tour[POSITION, city] = city, at
        shortest = np.inf
        for later in range(at + 1, count):
            if roads.lengths[city, tour[CITY, later]] < shortest:
                nearest, shortest = later, roads.lengths[city, tour[CITY, later]]
