"""Descent of a network in which each node chooses its next hop toward one goal."""

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel


@bare_kernel
def settle(
    starts: Array,
    tails: Array,
    lengths: Array,
    goal: int,
    remaining: Array,
    hops: Array,
    queue: Array,
    queued: Array,
) -> None:
    """Let nodes switch to a better next hop until none can.

    The arcs into node j are `starts[j]` to `starts[j + 1]`. `remaining`, infinite at first, becomes
    each node's distance to the goal by way of `hops`. Only the nodes behind one that has changed
    are looked at again; `queue` and `queued` have room for every node.
    """
    remaining[goal], queue[0] = 0, goal
    taken, given = 0, 1
    while taken < given:
        head = queue[taken % len(queue)]
        taken += 1
        queued[head] = False
        for arc in range(starts[head], starts[head + 1]):
            tail, distance = tails[arc], lengths[arc] + remaining[head]
            if distance < remaining[tail]:
                remaining[tail], hops[tail] = distance, head
                if not queued[tail]:
                    queue[given % len(queue)], queued[tail] = tail, True
                    given += 1
