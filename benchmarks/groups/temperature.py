"""Glauber dynamics, beside the hopfieldnetwork package and NumPy."""

from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from hopfieldnetwork import HopfieldNetwork

import hopfield as hf
from benchmarks.patterns import random_signs
from benchmarks.rows import Race


def same_overlap(pattern, tolerance):
    return lambda *finals: np.ptp([np.mean(states * pattern) for states in finals]) < tolerance


def beside_the_package(count, neurons, chains, sweeps, temperature, fresh=False):
    """The package runs one chain at a time, so it is timed on one."""
    patterns = random_signs(count, neurons)
    starts = np.tile(patterns[0], (chains, 1))
    memory, network = hf.Hopfield("hebb").store(patterns, check=False), HopfieldNetwork(neurons)
    network.train_pattern(patterns.T.astype(np.float64))
    rng = np.random.default_rng(0)

    def draw(size):
        return rng.random()

    def ours():
        used = hf.Hopfield.from_weights(network.w) if fresh else memory
        return used.sample(starts, temperature, sweeps, seed=0)

    def theirs():
        network.set_initial_neurons_state(patterns[0].astype(np.float64))
        # The package assigns `rand(1)` to a scalar, which NumPy now refuses. A float is quicker.
        with mock.patch("numpy.random.rand", draw):
            network.update_neurons_with_finite_temp(sweeps, "async", 1 / temperature)
        return network.S

    name = "Hopfield.from_weights(W)" if fresh else "Hopfield('hebb')"
    return Race(
        f"`{name}.sample`, {count} × {neurons:,}, {chains} × {sweeps} sweeps at T = {temperature}",
        "hopfieldnetwork",
        ours,
        theirs,
        same_overlap(patterns[0], 6 / neurons**0.5),
        repeats=3,
        peer_scale=chains,
    )


def dense(count, neurons, chains, sweeps, temperature):
    patterns = random_signs(count, neurons)
    starts, memory = np.tile(patterns[0], (chains, 1)), hf.DenseMemory().store(patterns)
    columns, rng = patterns.T.astype(np.float32, order="C"), np.random.default_rng(0)

    def plainly():
        states = starts.astype(np.float32)
        overlaps = states @ columns
        for neuron in np.tile(np.arange(neurons), sweeps):
            overlaps -= states[:, neuron, None] * columns[neuron]
            shares = np.exp(np.maximum(overlaps - overlaps.max(axis=1, keepdims=True), -80))
            gain = np.log(shares @ np.exp(columns[neuron]) / (shares @ np.exp(-columns[neuron])))
            states[:, neuron] = np.sign(gain - temperature * rng.logistic(size=chains))
            overlaps += states[:, neuron, None] * columns[neuron]
        return states

    return Race(
        f"`DenseMemory().sample`, {count:,} × {neurons:,}, {chains} × {sweeps} sweeps "
        f"at T = {temperature}",
        "NumPy, all chains at once",
        lambda: memory.sample(starts, temperature, sweeps, seed=0),
        plainly,
        same_overlap(patterns[0], 6 / starts.size**0.5),
        repeats=3,
    )


def rows(data: Path | None) -> Iterator[Race]:
    yield beside_the_package(10, 1000, 1, 100, 0.5)
    yield beside_the_package(10, 1000, 1, 100, 0.5, fresh=True)
    yield beside_the_package(10, 1000, 1, 1, 0.5)
    yield beside_the_package(100, 1000, 1, 100, 1.5)
    yield beside_the_package(50, 1000, 256, 100, 0.4)
    yield beside_the_package(3, 100, 1, 100, 0.5)
    yield beside_the_package(30, 4000, 1, 10, 0.5)
    yield dense(100, 1000, 1, 10, 1.5)
    yield dense(2000, 250, 64, 5, 1.5)
