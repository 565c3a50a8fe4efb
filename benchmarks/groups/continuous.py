"""The networks of `hopfield.dynamics`, beside plain SciPy and NumPy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp

import hopfield as hf
from benchmarks.patterns import flipped, random_signs
from benchmarks.rows import Race
from hopfield import dynamics


def races(count, neurons, batch):
    patterns = random_signs(count, neurons)
    memory, cues = hf.Hopfield().store(patterns), flipped(patterns[:batch], 0.1).astype(float)
    weights = memory.weights
    graded = dynamics.Graded.from_memory(memory, gain=4)
    bistable = dynamics.Bistable.from_memory(memory, coupling=1)
    iterated = dynamics.Iterated.from_memory(memory, gain=4)
    lattice = dynamics.WaveLattice.from_memory(memory, sweeps=2)

    def integrate(drive):
        def velocity(time, flat):
            return drive(flat.reshape(cues.shape)).ravel()

        solution = solve_ivp(velocity, (0, 20), cues.ravel(), t_eval=[20], rtol=1e-6, atol=1e-6)
        return solution.y.reshape(cues.shape)

    def iterate():
        before, states = 0, cues
        while np.abs(states - before).max() > 1e-4:
            before, states = states, np.tanh(4 * states @ weights)
        return states

    def columns():
        states = cues.copy()
        for neuron in lattice.order:
            states[:, neuron] = np.sign(states @ weights[neuron])
        return states

    def race(work, peer, ours, theirs):
        def agree(ours, theirs):
            return np.allclose(ours, theirs, atol=0.01)

        return Race(f"{work}, {count} × {neurons:,}, {batch} cues", peer, ours, theirs, agree, 3)

    yield race(
        "`Graded.run`",
        "SciPy `solve_ivp` on the matrix",
        lambda: graded.run(cues, 20, frames=2).states[:, -1],
        lambda: integrate(lambda x: np.tanh(4 * x) @ weights - x),
    )
    yield race(
        "`Bistable.run`",
        "SciPy `solve_ivp` on the matrix",
        lambda: bistable.run(cues, 20, frames=2).states[:, -1],
        lambda: integrate(lambda x: x * (1 - x * x) + x @ weights),
    )
    yield race("`Iterated.settle`", "a NumPy loop", lambda: iterated.settle(cues).states, iterate)
    yield race("`WaveLattice`", "a NumPy loop", lambda: lattice(cues), columns)


def rows(data: Path | None) -> Iterator[Race]:
    yield from races(50, 1000, 20)
    yield from races(100, 3000, 2)
