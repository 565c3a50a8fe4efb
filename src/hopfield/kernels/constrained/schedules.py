"""Thermal dynamics, with a refractory period, on the order of each machine's operations.

Only a longest path through the schedule can shorten it, so a move takes an operation along one
of that path's blocks, the runs that share a machine, to or from the block's end. Most arrays have a
first axis for the two directions of time, so that one piece of code looks both ways, and one
operation more than the shop has: the last stands for "none".
"""

from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.constrained.chance import below, jitter
from hopfield.kernels.jit import bare_kernel, inline

BEFORE, AFTER = 0, 1
PAIRS = 2**16
REST = 3  # A reordered pair stays so for this many steps, up to twice as many.
LONGEST_LEAP = 64  # Or a move would take time as the square of the number of jobs.
LAST_RESORT = 1e17  # Above any makespan.
NOISE_REACH = 6  # Noise seldom makes up for more than this many temperatures.


class Shop(NamedTuple):
    """A schedule, with what is known of its paths."""

    durations: Array  # (operations + 1,)
    last: Array  # (jobs,): each job's last operation
    job: Array  # (2, operations + 1): the neighbors within the job
    machine: Array  # (2, operations + 1): the neighbors on the machine
    reach: Array  # (2, operations + 1): the longest path to each side, the operation included
    order: Array  # (operations,): sorted so that each comes after all that it waits for
    rank: Array  # (operations + 1,): the inverse of `order`


class Room(NamedTuple):
    """Working space."""

    path: Array  # (operations,): a longest path, from its end
    moves: Array  # (4 * operations, 2)
    starts: Array  # (operations,)
    carried: Array  # (operations,)
    marks: Array  # (operations + 1,) of bool, all false between moves
    resting: Array  # (PAIRS + 1,): the step up to which each pair rests, then the present step


@inline
def _measure(shop: Shop, low: int, high: int) -> int:
    """Renew the paths after a change between two ranks, and return the makespan."""
    durations, last, job, machine, reach, order, _ = shop
    for side in range(2):
        start, stop, step = (high, -1, -1) if side else (low, len(order), 1)
        for at in range(start, stop, step):
            one = order[np.uint64(at)]
            longest = max(reach[side, job[side, one]], reach[side, machine[side, one]])
            reach[side, one] = longest + durations[one]
    makespan = 0
    for at in range(len(last)):
        makespan = max(makespan, reach[BEFORE, last[at]])
    return makespan


@inline
def _block_moves(moves: Array, count: int, first: int, last: int) -> int:
    """Add to the first `count` moves those of the block between two places on the path."""
    size = last - first
    for leap in range(1, min(size, LONGEST_LEAP) + 1):
        for source, target, distinct in (
            (last - leap, last, True),
            (first + leap, first, size > 1),
            (last, last - leap, 1 < leap < size),
            (first, first + leap, 1 < leap < size),
        ):
            moves[count, 0], moves[count, 1] = source, target
            count += distinct
    return count


@inline
def _list_moves(shop: Shop, makespan: int, path: Array, moves: Array, stream: Array) -> int:
    """Fill `moves` with rows (from, to) of places on a random longest path; return their number."""
    _, last, job, machine, reach, order, _ = shop
    at = below(stream, len(last))
    while reach[BEFORE, last[at]] != makespan:
        at = at + 1 if at + 1 < len(last) else 0
    one, length, first, count = last[at], 0, 0, 0
    while one != len(order):
        path[length] = one
        by_job, by_machine = job[BEFORE, one], machine[BEFORE, one]
        lead = reach[BEFORE, by_machine] - reach[BEFORE, by_job]
        if by_machine != len(order) and (lead > 0 or (lead == 0 and below(stream, 2))):
            one = by_machine
        else:
            count = _block_moves(moves, count, first, length)
            one, first = by_job, length + 1
        length += 1
    return count


@inline
def _estimate(shop: Shop, path: Array, source: int, target: int, starts: Array) -> float:
    """The longest path through the reordered operations (Balas and Vazacopoulos, 1998).

    It is infinite if the move might make an operation wait for itself.
    """
    durations, _, job, machine, reach, _, _ = shop
    ahead = BEFORE if target > source else AFTER  # The path runs back in time.
    behind, step = 1 - ahead, 1 - 2 * ahead
    mover, passed = path[source], path[target]
    follower = job[ahead, mover]
    if follower == passed or reach[ahead, follower] - durations[follower] >= reach[ahead, passed]:
        return np.inf
    time = reach[behind, machine[behind, mover]]
    for at in range(source + step, target + step, step):
        one = path[at]
        starts[at] = max(time, reach[behind, job[behind, one]])
        time = starts[at] + durations[one]
    rest = max(reach[ahead, follower], reach[ahead, machine[ahead, passed]]) + durations[mover]
    longest = max(time, reach[behind, job[behind, mover]]) + rest
    for at in range(target, source, -step):
        one = path[at]
        rest = max(rest, reach[ahead, job[ahead, one]]) + durations[one]
        longest = max(longest, starts[at] + rest)
    return float(longest)


@inline
def _move(shop: Shop, mover: int, passed: int, ahead: int, carried: Array, marks: Array) -> int:
    """Put `mover` just beyond `passed` on their machine, and return the new makespan."""
    _, _, job, machine, _, order, rank = shop
    behind, step = 1 - ahead, 2 * ahead - 1
    machine[ahead, machine[behind, mover]] = machine[ahead, mover]
    machine[behind, machine[ahead, mover]] = machine[behind, mover]
    machine[behind, mover], machine[ahead, mover] = passed, machine[ahead, passed]
    machine[behind, machine[ahead, passed]] = mover
    machine[ahead, passed] = mover
    # Whatever depends on the mover is carried along with it, which keeps `order` sorted.
    start, stop = int(np.int64(rank[mover])), int(np.int64(rank[passed]))
    free, count = start, 0
    for at in range(start, stop + step, step):
        one = order[at]
        marks[one] = (one == mover) | marks[job[behind, one]] | marks[machine[behind, one]]
        carried[count], order[free], rank[one] = one, one, free
        count += marks[one]
        free += step * (1 - marks[one])
    for at in range(count):
        one = carried[at]
        order[free], rank[one], marks[one] = one, free, False
        free += step
    return _measure(shop, min(start, stop), max(start, stop))


@inline
def _pair(first: int, second: int) -> int:
    """Where two operations' period of rest is kept. In a large shop, some pairs share a place."""
    return int(min(first, second) * 509 + max(first, second)) & (PAIRS - 1)


@inline
def _choose(
    shop: Shop, room: Room, count: int, record: int, temperature: float, stream: Array
) -> int:
    """The move whose estimate is lowest under thermal noise, or -1 if all are impossible.

    A move that reorders a resting pair comes last, unless it promises a record.
    """
    path, resting = room.path, room.resting
    choice, lowest = -1, np.inf
    for pick in range(count):
        source, target = room.moves[pick, 0], room.moves[pick, 1]
        estimate = _estimate(shop, path, source, target, room.starts)
        if estimate >= lowest + NOISE_REACH * temperature:
            continue
        if estimate >= record:
            awake = 0
            for at in range(min(source, target), max(source, target) + 1):
                awake = max(awake, resting[_pair(path[source], path[at])] * (at != source))
            if awake > resting[PAIRS]:
                estimate = LAST_RESORT * (1 + jitter(stream))
        estimate -= temperature * jitter(stream)
        if estimate < lowest:
            choice, lowest = pick, estimate
    return choice


@bare_kernel
def anneal(
    shop: Shop, best: Array, record: int, room: Room, temperatures: Array, stream: Array
) -> int:
    """Make one move at each temperature.

    Start times go into `best` whenever the makespan falls below `record`. Returns the new record.
    """
    path, moves, _, carried, marks, resting = room
    size = len(shop.order)
    makespan = _measure(shop, 0, size - 1)
    for temperature in temperatures:
        count = _list_moves(shop, makespan, path, moves, stream)
        pick = _choose(shop, room, count, record, temperature, stream)
        resting[PAIRS] += 1
        if pick >= 0:
            source, target = moves[pick, 0], moves[pick, 1]
            until = resting[PAIRS] + REST + below(stream, REST + 1)
            for at in range(min(source, target), max(source, target) + 1):
                resting[_pair(path[source], path[at])] = until
            ahead = BEFORE if target > source else AFTER
            makespan = _move(shop, path[source], path[target], ahead, carried, marks)
        if makespan < record:
            record = makespan
            for one in range(size):
                best[one] = shop.reach[BEFORE, one] - shop.durations[one]
    return record
