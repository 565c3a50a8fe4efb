"""Sweeps, false memories and the diagnosis, beside the loops that one would write for them."""

from functools import cache, partial

import hopfieldnetwork
import numpy as np

import hopfield as hf
from benchmarks.rows import Figure, Race, duration, time_call
from hopfield import analysis

LOADS = np.linspace(0.02, 0.2, 10)
NUMPY = "NumPy, all states at once"


def rows(data):
    # The peer would take minutes, so it relaxes a quarter of one trial's cues, and its learning
    # is left out of its time.
    yield Race(
        "Hebb capacity sweep, N = 1,000, 10 loads, 20 trials",
        "hopfieldnetwork",
        partial(capacity, 1000, LOADS, 20),
        partial(capacity_of_package, 1000, every=4),
        alike,
        repeats=1,
        peer_scale=20 * 4,
    )
    for neurons, loads, trials in ((100, LOADS, 20), (1000, LOADS, 2), (3001, [0.1, 0.13], 1)):
        yield Race(
            f"Capacity, N = {neurons:,}, {len(loads)} loads × {trials}",
            NUMPY,
            partial(capacity, neurons, loads, trials),
            partial(plain_sweep, neurons, loads, [0], trials, None, 0.9),
            alike,
            repeats=1,
        )
    grid = 500, [0.02, 0.12], [0.3, 0.9]
    yield Race(
        "Phase diagram, N = 500, 2 loads × 2 temperatures × 2",
        NUMPY,
        lambda: analysis.phase_diagram(hf.Hopfield("hebb"), *grid, trials=2)["success"],
        partial(plain_sweep, *grid, 2, 16, 0.5),
        alike,
        repeats=1,
    )
    for neurons in (10, 20):
        memory = hf.Hopfield("hebb").store(random_signs(3, neurons), check=False)
        yield Race(
            f"Every attractor and basin, N = {neurons}",
            NUMPY,
            lambda m=memory: analysis.attractors(m, order=range(m.neurons))["count"],
            partial(plain_basins, memory.patterns),
            lambda ours, theirs: sorted(ours) == sorted(theirs),
            repeats=1,
        )
    for neurons, count in ((100, 5), (1000, 30)):
        memory = hf.Hopfield("hebb").store(random_signs(count, neurons), check=False)
        starts = random_signs(1000, neurons, seed=1)
        yield Race(
            f"False memories from 1,000 starts, classified, N = {neurons:,}",
            "NumPy, unclassified",
            lambda m=memory, s=starts: analysis.sample_attractors(m, s, order=range(m.neurons))[
                "count"
            ],
            partial(plain_basins, memory.patterns, starts),
            lambda ours, theirs: sorted(ours) == sorted(theirs),
            repeats=1,
        )
    yield Figure("Diagnosis of a million patterns of 256 bits", partial(diagnosis, 10**6, 256))


def random_signs(count, neurons, seed=0):
    return 2 * np.random.default_rng(seed).integers(2, size=(count, neurons), dtype=np.int8) - 1


def alike(ours, theirs):
    """Whether two curves, measured on different random patterns, agree."""
    return np.abs(np.subtract(ours, theirs)).mean() < 0.08


def capacity(neurons, loads, trials):
    return analysis.capacity(hf.Hopfield("hebb"), neurons, loads, trials=trials)["success"]


@cache
def trained_by_package(neurons, load):
    network = hopfieldnetwork.HopfieldNetwork(neurons)
    network.train_pattern(random_signs(round(load * neurons), neurons).T.astype(float))
    return network


def capacity_of_package(neurons, every):
    shares = []
    for load in LOADS:
        network, overlaps = trained_by_package(neurons, load), []
        for pattern in network.xi.T[::every]:
            network.set_initial_neurons_state(pattern.copy())
            network.update_neurons(0, "async", run_max=True)
            overlaps.append(network.S @ pattern / neurons)
        shares.append(np.mean(np.array(overlaps) >= 0.9))
    return shares


def hebb(patterns):
    weights = patterns.T.astype(np.float32) @ patterns.astype(np.float32)
    np.fill_diagonal(weights, 0)
    return weights


def relax(weights, states):
    """Asynchronous sweeps until every state rests. Those that do are dropped from the batch."""
    columns, moving = states.T.astype(np.float32, order="C"), np.arange(len(states))
    while moving.size:
        part = np.ascontiguousarray(columns[:, moving])
        for row, spins in zip(weights, part, strict=True):
            spins[(row @ part) * spins < 0] *= -1
        moved = (part != columns[:, moving]).any(axis=0)
        columns[:, moving], moving = part, moving[moved]
    return columns.T


def heat(weights, states, temperature, sweeps=100):
    columns, random = states.T.astype(np.float32, order="C"), np.random.default_rng(0)
    for _ in range(sweeps):
        noise = random.logistic(0, temperature * len(weights) / 2, columns.shape)
        for row, spins, bar in zip(weights, columns, noise, strict=True):
            np.sign(row @ columns - bar, out=spins)
    return columns.T


def plain_sweep(neurons, loads, temperatures, trials, cues, overlap):
    shares = np.zeros((len(loads), trials, len(temperatures)))
    for place, trial in np.ndindex(shares.shape[:2]):
        patterns = random_signs(round(loads[place] * neurons), neurons, seed=trial)
        weights, wanted = hebb(patterns), patterns[:cues]
        for column, hot in enumerate(temperatures):
            ends = heat(weights, wanted, hot) if hot else relax(weights, wanted)
            shares[place, trial, column] = np.mean((ends * wanted).mean(axis=1) >= overlap - 1e-6)
    return shares.mean(axis=1).ravel()


def plain_basins(patterns, starts=None):
    if starts is None:
        neurons = patterns.shape[1]
        starts = 2 * (np.arange(2**neurons)[:, None] >> np.arange(neurons) & 1) - 1
    ends = np.ascontiguousarray(np.packbits(relax(hebb(patterns), starts) > 0, axis=1))
    return np.unique(ends.view(f"V{ends.shape[1]}"), return_counts=True)[1]


def diagnosis(count, neurons):
    memory = hf.DenseMemory().store(random_signs(count, neurons), check=False)
    analysis.diagnose(memory)  # Loads the kernels.
    return duration(time_call(partial(analysis.diagnose, memory)))
