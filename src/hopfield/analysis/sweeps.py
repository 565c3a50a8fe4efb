"""Recall against load, noise and temperature, over many random memories."""

import math
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield.analysis import pilots
from hopfield.analysis.experiment import Experiment, MakeMemory
from hopfield.analysis.results import Sweep
from hopfield.arguments import Array, Seed, number, whole_number
from hopfield.memories.coding import as_numbers

_NOISES = tuple(step / 20 for step in range(11))
_LOAD, _OWN_PATTERNS = 0.1, 100
# The most entries that default loads store in a memory without weights, which may never give way.
_MOST_ENTRIES, _MOST_HEATED = 2**20, 2**16


def capacity(
    make_memory: MakeMemory,
    neurons: int | None = None,
    loads: ArrayLike | None = None,
    noise: float = 0.0,
    overlap: float = 0.9,
    trials: int = 10,
    seed: Seed = 0,
    executor: Executor | None = None,
    *,
    patterns: ArrayLike | None = None,
    cues: int | None = None,
    **options: Any,
) -> Sweep:
    """Recall against the load: each trial stores new random patterns, and cues every one.

    Args:
        make_memory: A function that returns an empty memory, or such a memory, which is copied.
        neurons: N. It may be left out if `patterns` or the memory's shape gives it.
        loads: Patterns per neuron. Each is rounded to a whole number of patterns. By default,
            about a dozen that reach past the load at which a quick pilot sees recall give way.
        noise: The share of each cue's entries that are flipped, as `corrupt` takes it.
        overlap: A cue succeeds if it ends with this overlap or more. 1 asks for exact recall.
        trials: Memories at each load.
        seed: An integer or a NumPy `Generator`. Each trial gets a seed of its own from it.
        executor: Runs the trials. The table is the same with or without one.
        patterns: Shape (count, ...). Each trial stores a random choice of these.
        cues: Cue at most this many patterns in each trial.
        options: Passed to `memory.recall`, such as `update="sync"`.

    Returns:
        The columns `load`, `success` (the share of cues that succeeded), `low` and `high` (its
        95% interval).
    """
    noise = number("noise", noise, 0, 1)
    experiment = Experiment(make_memory, neurons, patterns, overlap, trials, cues, options)
    loads = pilots.loads(experiment, noise, _MOST_ENTRIES) if loads is None else loads
    axes = {"load": _axis("loads", loads)}
    return experiment.sweep(axes, {"noise": noise}, seed, executor, "Measuring capacity")


def robustness(
    make_memory: MakeMemory,
    neurons: int | None = None,
    load: float | None = None,
    noises: ArrayLike = _NOISES,
    overlap: float = 0.9,
    trials: int = 10,
    seed: Seed = 0,
    executor: Executor | None = None,
    *,
    patterns: ArrayLike | None = None,
    cues: int | None = None,
    **options: Any,
) -> Sweep:
    """Recall against noise, at one load. See `capacity` for the other arguments.

    Args:
        load: Patterns per neuron. By default 0.1, but all of `patterns` up to 100 of them.
        noises: Shares of each cue's entries that are flipped.

    Returns:
        The columns `noise`, `success`, `low` and `high`.
    """
    experiment = Experiment(make_memory, neurons, patterns, overlap, trials, cues, options)
    if load is None:
        fewest = 1 if patterns is None else _OWN_PATTERNS
        load = min(
            max(_LOAD, fewest / experiment.neurons), experiment.available / experiment.neurons
        )
    load = number("load", load, 0)
    axes = {"noise": _axis("noises", noises, 1)}
    return experiment.sweep(axes, {"load": load}, seed, executor, "Measuring recall")


def phase_diagram(
    make_memory: MakeMemory,
    neurons: int | None = None,
    loads: ArrayLike | None = None,
    temperatures: ArrayLike | None = None,
    overlap: float = 0.5,
    trials: int = 4,
    seed: Seed = 0,
    executor: Executor | None = None,
    *,
    sweeps: int = 100,
    patterns: ArrayLike | None = None,
    cues: int | None = 16,
) -> Sweep:
    """What is left of stored patterns after thermal dynamics. See `capacity` for the arguments.

    Args:
        temperatures: As `memory.sample` takes them. At 0 the patterns relax by `recall`. By
            default 0 to 1.4 for Hebb's rule, and in proportion to the energy for other memories.
        sweeps: How long each state is kept at its temperature.

    Returns:
        A row for each load and temperature, the latter changing faster, with the columns `load`,
        `temperature`, `success`, `low`, `high` and `overlap` (the mean at the end).
    """
    fixed = {"noise": 0.0, "sweeps": whole_number("sweeps", sweeps)}
    experiment = Experiment(make_memory, neurons, patterns, overlap, trials, cues, {})
    if not hasattr(experiment.memory, "sample"):
        raise ValueError(f"{type(experiment.memory).__name__} has no thermal dynamics to measure")
    loads = pilots.loads(experiment, 0.0, _MOST_HEATED) if loads is None else loads
    temperatures = pilots.temperatures(experiment) if temperatures is None else temperatures
    axes = {"load": _axis("loads", loads), "temperature": _axis("temperatures", temperatures)}
    table = experiment.sweep(axes, fixed, seed, executor, "Mapping the phases")
    table["overlap"] = table.overlaps.mean(axis=1)
    return table


def _axis(name: str, given: ArrayLike, most: float = math.inf) -> Array:
    values = np.ravel(as_numbers(name, given)).tolist()
    if not values:
        raise ValueError(f"{name} is empty; expected at least one number")
    return np.array([number(f"one of the {name}", value, 0, most) for value in values])
