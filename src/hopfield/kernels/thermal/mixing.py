"""Making new states out of the replicas' own."""

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import kernel


@kernel
def resample(spins: Array, energies: Array, cooling: float, offset: float, out: Array) -> None:
    """Fill the 64 lanes of `out`, all zero, with copies of those of `spins`.

    A lane is copied in proportion to exp(−`cooling` × its energy), by systematic resampling from
    `offset`, which is uniform in [0, 1).
    """
    peak, total, shares = -np.inf, 0.0, energies  # The energies are overwritten.
    for lane in range(64):
        peak = max(peak, -cooling * energies[lane])
    for lane in range(64):
        total += np.exp(-cooling * energies[lane] - peak)
        shares[lane] = total
    parent = 0
    for child in range(64):
        while parent < 63 and shares[parent] <= (child + offset) * total / 64:
            parent += 1
        for spin in range(len(spins)):
            out[spin] |= ((spins[spin] >> np.uint64(parent)) & np.uint64(1)) << np.uint64(child)


@kernel
def borrow_clusters(
    starts: Array,
    neighbors: Array,
    weights: Array,
    biases: Array,
    spins: Array,
    other: Array,
    queue: Array,
) -> None:
    """Improve `spins`, of ±1, with whatever is better in `other`, which is 0 or 1 and is used up.

    The spins on which the two differ fall into connected clusters, and so do those on which they
    agree. Each cluster is flipped unless that raises the energy. The couplings are a symmetric CSR
    matrix, and `queue` is room for N + 1 indices.
    """
    differs, seen = np.uint8(1), np.uint8(2)
    for spin in range(len(spins)):
        other[spin] ^= spins[spin] > 0
    for seed in range(len(spins)):
        if other[seed] & seen:
            continue
        side, queue[0], size, done, support = other[seed], seed, 1, 0, 0.0
        other[seed] |= seen
        while done < size:
            spin = queue[done]
            field, done = biases[spin], done + 1
            for edge in range(starts[spin], starts[spin + 1]):
                neighbor = neighbors[edge]
                mark = other[neighbor]
                field += weights[edge] * (spins[neighbor] * ((mark ^ side) & differs))
                queue[size] = neighbor  # Kept only if it joins, which spares a branch.
                size += mark == side
                other[neighbor] = mark | seen * (mark == side)
            support += spins[spin] * field
        if support <= 0:
            for member in range(size):
                spins[queue[member]] *= -1
