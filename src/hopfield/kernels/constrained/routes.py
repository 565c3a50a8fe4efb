"""Descent of a network in which each node chooses the hop by which it is reached."""

import heapq

from hopfield.arguments import Array
from hopfield.kernels.jit import kernel


@kernel
def settle(
    starts: Array, heads: Array, lengths: Array, source: int, goal: int, ways: Array, hops: Array
) -> None:
    """Let nodes switch to a better hop until the goal's is final.

    The arcs out of node i are `starts[i]` to `starts[i + 1]`. `ways`, infinite at first, becomes
    each node's distance from the source by way of `hops`. Any order of updates ends alike; the
    nearest go first, as in Dijkstra's algorithm, so that each node passes its news on only once.
    """
    ways[source] = 0
    changed = [(0.0, source)]
    while changed:
        distance, tail = heapq.heappop(changed)
        if tail == goal:
            return
        if distance > ways[tail]:
            continue
        for arc in range(starts[tail], starts[tail + 1]):
            head, through = heads[arc], lengths[arc] + distance
            if through < ways[head]:
                ways[head], hops[head] = through, tail
                heapq.heappush(changed, (through, head))
