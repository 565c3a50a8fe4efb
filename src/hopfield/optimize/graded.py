"""The graded network: mean-field annealing."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.thermal import LANES, Replicas, pack
from hopfield.optimize.annealing import Annealing, Temperatures
from hopfield.optimize.landscape import Landscape

if TYPE_CHECKING:
    from hopfield.optimize.quadratic import Quadratic

LARGE = 2**18  # Past this many sparse couplings one network runs, and not 16 side by side.
WARMER = 2.5  # Mean fields order at a higher temperature than spins do.
NOISE = 0.5  # In units of T. With none, a network without biases would sit at v = 0 for ever.


class Graded(Annealing):
    """The graded network dv/dt = −v + tanh((Wv + b) / T), with a little noise, as T falls.

    A sweep is one Euler step. At the end of a run the outputs are rounded, and descend as spins.
    """

    def __init__(
        self,
        problem: "Quadratic",
        rng: np.random.Generator,
        temperatures: Temperatures = None,
    ) -> None:
        super().__init__(problem, rng, temperatures)
        self.replicas = Replicas(self.landscape.network, LANES, rng)
        self.warmer = WARMER if temperatures is None else 1.0
        network, matrix = self.landscape.network, self.landscape.matrix
        self.weights = matrix.toarray() if network.full else matrix
        self.biases = network.biases[:, None]
        self.count = 16 if network.full or matrix.nnz + network.size < LARGE else 1
        self.first_sweeps = 16
        self.stiffness = _spectral_radius(matrix, rng)

    def restart(self) -> None:
        self.outputs = np.zeros((self.problem.size, self.count))

    def advance(self, progress: Array) -> float:
        for temperature in self.warmer * self.schedule(progress):
            noise = self.rng.uniform(-NOISE, NOISE, self.outputs.shape)
            drive = (self.weights @ self.outputs + self.biases) / temperature + noise
            step = 1 / (1 + self.stiffness / temperature)  # Longer steps would oscillate.
            self.outputs += step * (np.tanh(drive) - self.outputs)
        return self.lowest

    def finish(self) -> float:
        self.replicas.words = pack(np.tile(self.outputs.T > 0, (LANES // self.count, 1)), LANES)
        return super().finish()

    def _landscape(self) -> Landscape:
        return self.problem.whole


def _spectral_radius(matrix: Any, rng: np.random.Generator) -> float:
    """A rough estimate, by a few steps of the power method."""
    vector, radius = rng.random(matrix.shape[0]), 0.0
    for _ in range(6):
        vector = matrix @ (vector / (np.linalg.norm(vector) or 1))
        radius = float(np.linalg.norm(vector))
    return radius
