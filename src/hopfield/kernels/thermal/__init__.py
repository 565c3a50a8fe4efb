"""Metropolis and Glauber dynamics of pairwise networks, at a fixed temperature or on a schedule.

    network = Network.from_matrix(weights, biases)
    states, energies = sample(network, states > 0, np.full(sweeps, temperature), rng, "glauber")

Building the `Network` reads every coupling several times, so keep it between calls.
"""

from hopfield.kernels.thermal.network import Network
from hopfield.kernels.thermal.replicas import LANES, Replicas, pack, unpack
from hopfield.kernels.thermal.sampling import sample

__all__ = ["LANES", "Network", "Replicas", "pack", "sample", "unpack"]
