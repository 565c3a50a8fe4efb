"""Descent of a network in which each node chooses its next hop toward one goal."""

import heapq

from hopfield.arguments import Array
from hopfield.kernels.jit import kernel


@kernel
def settle(
    starts: Array, tails: Array, lengths: Array, goal: int, remaining: Array, hops: Array
) -> None:
    """Let nodes switch to a better next hop until none can.

    The arcs into node j are `starts[j]` to `starts[j + 1]`. `remaining`, infinite at first, becomes
    each node's distance to the goal by way of `hops`. Any order of updates ends alike; the nearest
    go first, as in Dijkstra's algorithm, so that each node passes its news on only once.
    """
    remaining[goal] = 0
    changed = [(0.0, goal)]
    while changed:
        distance, head = heapq.heappop(changed)
        if distance > remaining[head]:
            continue
        for arc in range(starts[head], starts[head + 1]):
            tail, through = tails[arc], lengths[arc] + distance
            if through < remaining[tail]:
                remaining[tail], hops[tail] = through, head
                heapq.heappush(changed, (through, tail))
