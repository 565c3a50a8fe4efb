"""Descent of a network in which each node chooses the hop by which it is reached."""

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel, inline


@inline
def _rise(keys: Array, nodes: Array, at: int, key: float, node: int) -> None:
    """Fill the hole at `at` in a heap, whose root is at 1, and restore the heap's order."""
    while at > 1 and keys[at >> 1] > key:
        keys[at], nodes[at] = keys[at >> 1], nodes[at >> 1]
        at >>= 1
    keys[at], nodes[at] = key, node


@inline
def _drop_root(keys: Array, nodes: Array, count: int) -> None:
    """The hole sinks to the bottom without a branch to mispredict, and the last entry fills it."""
    at = 1
    while 2 * at < count:
        child = 2 * at + (keys[2 * at + 1] < keys[2 * at])
        keys[at], nodes[at] = keys[child], nodes[child]
        at = child
    if at != count:
        _rise(keys, nodes, at, keys[count], nodes[count])


@bare_kernel
def settle(
    arcs: tuple[Array, Array, Array],
    source: int,
    goal: int,
    ways: Array,
    hops: Array,
    heap: tuple[Array, Array],
) -> None:
    """Let nodes switch to a better hop until the goal's is final.

    `arcs` is a CSR matrix, and `heap` has room for two entries more than there are arcs. `ways`,
    infinite at first, becomes each node's distance from the source by way of `hops`. Any order of
    updates ends alike; the nearest go first, as in Dijkstra's algorithm, so that each node passes
    its news on only once.
    """
    (starts, heads, lengths), (keys, nodes) = arcs, heap
    ways[source], keys[1], nodes[1], count = 0, 0, source, 1
    while count and nodes[1] != goal:
        distance, tail = keys[1], nodes[1]
        _drop_root(keys, nodes, count)
        count -= 1
        if distance > ways[tail]:
            continue
        for arc in range(starts[tail], starts[tail + 1]):
            head, through = heads[arc], lengths[arc] + distance
            if through < ways[head]:
                ways[head], hops[head] = through, tail
                count += 1
                _rise(keys, nodes, count, through, head)
