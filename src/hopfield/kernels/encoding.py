"""Hebbian learning in which each weight takes its increment only by chance."""

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel
from hopfield.kernels.variates import random_bits


@bare_kernel
def present(
    weights: Array, spins: Array, blocks: Array, chances: Array, key: np.uint64, number: int
) -> None:
    """Add presentation `number` of a pattern of ±1 to `weights`, diagonal included.

    A weight from a neuron of block j to one of block i learns with probability `chances[i, j]`.
    Block i runs from `blocks[i]` to `blocks[i + 1]`. The draws depend on `key` and `number` alone.
    """
    stream = random_bits(key, number)
    for target in range(chances.shape[0]):
        for row in range(np.uint64(blocks[target]), np.uint64(blocks[target + 1])):
            spin, first = spins[row], int(np.uint64(row * spins.size))
            for source in range(chances.shape[1]):
                bar = np.uint64(chances[target, source] * 2.0**53)
                for column in range(np.uint64(blocks[source]), np.uint64(blocks[source + 1])):
                    learns = random_bits(stream, first + column) >> np.uint64(11) < bar
                    weights[row, column] += learns * spin * spins[column]
