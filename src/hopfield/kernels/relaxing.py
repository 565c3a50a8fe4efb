"""Asynchronous updates under a bare matrix, with the fields kept up to date."""

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel


@bare_kernel
def relax(
    outgoing: Array, order: Array, sweeps: int, tolerances: Array, spins: Array, fields: Array
) -> None:
    """Sweep `spins` and their `fields` in place, until they rest or `sweeps` times.

    Row i of `outgoing` holds the weights from neuron i. A spin is ±1, or 0 while it is undecided,
    and keeps its value if its field is within its tolerance of zero.
    """
    for state in range(spins.shape[0]):
        for _ in range(sweeps):
            moved = False
            for neuron in order:
                spin, field = spins[state, neuron], fields[state, neuron]
                if spin * field <= 0 and abs(field) > tolerances[neuron]:
                    spins[state, neuron], moved = 1 if field > 0 else -1, True
                    change = spins[state, neuron] - spin
                    for other in range(outgoing.shape[1]):
                        fields[state, other] += change * outgoing[neuron, other]
            if not moved:
                break
