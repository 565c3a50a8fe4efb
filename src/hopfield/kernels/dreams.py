"""Relaxation under a symmetric matrix that changes too often to be worth laying out."""

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel

_MOST_SWEEPS = 1000  # Rounding could otherwise keep a tie flipping for ever.


@bare_kernel
def relax(weights: Array, order: Array, spins: Array, fields: Array) -> None:
    """Take ±1 `spins` and their `fields` to rest, in place. The diagonal must be zero."""
    for state in range(spins.shape[0]):
        for _ in range(_MOST_SWEEPS):
            moved = False
            for neuron in order:
                spin = spins[state, neuron]
                if spin * fields[state, neuron] < 0:
                    spins[state, neuron], moved, change = -spin, True, -(spin + spin)
                    for other in range(weights.shape[1]):
                        fields[state, other] += change * weights[neuron, other]
            if not moved:
                break
