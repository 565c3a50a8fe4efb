"""Which theory goes with which sweep."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfield import rules
from hopfield.analysis import theory
from hopfield.analysis.results import Sweep
from hopfield.arguments import Array
from hopfield.memories.base import Memory
from hopfield.memories.binary import BinaryMemory
from hopfield.memories.dense import DenseMemory
from hopfield.memories.discrete import DiscreteMemory
from hopfield.memories.pairwise import Hopfield

_POINTS = 101


@dataclass(frozen=True, eq=False)
class Prediction:
    """A line to draw over a sweep: a curve through (`x`, `y`), or a limit at `x` alone."""

    label: str
    x: Any
    y: Array | None = None


def predict(sweep: Sweep) -> list[Prediction]:
    """The theory that applies to a sweep. There is none for patterns of your own.

    `y` is the share of successes, or the temperature in a phase diagram.
    """
    if not isinstance(sweep, Sweep):
        raise ValueError(f"expected the table that a sweep returns; found {type(sweep).__name__}")
    if not sweep.settings["random"] or sweep.settings["neurons"] < 2:
        return []
    if "temperature" in sweep:
        return list(_phase_lines(sweep))
    return list(_noise_lines(sweep) if "noise" in sweep else _load_lines(sweep))


def load_limit(memory: Memory, neurons: int, exact: bool = False) -> Prediction | None:
    """The load at which theory expects a kind of memory to give way, if it names one.

    With `exact`, that is where patterns stop being fixed points.
    """
    degree, proviso = _degree(memory), "" if exact else ", for exact recall"
    if degree == 2 and not exact:
        return Prediction("replica equations", theory.critical_load())
    if degree is not None:
        label = ("N/(2 ln N)" if degree == 2 else "Krotov and Hopfield") + proviso
        return Prediction(label, theory.dense_capacity(neurons, degree) / neurons)
    if isinstance(memory, Hopfield):
        if type(memory.rule) is rules.Storkey:
            return Prediction(f"N/√(2 ln N){proviso}", theory.storkey_capacity(neurons) / neurons)
        if holds_anything(memory):
            return Prediction("N patterns", 1.0)
        return Prediction("Gardner's bound", theory.gardner_load())
    if isinstance(memory, DenseMemory) and "interaction" not in memory._settings():
        return Prediction("2^(N/2) patterns", theory.dense_capacity(neurons) / neurons)
    return None


def holds_anything(memory: Memory) -> bool:
    """Whether a memory keeps its patterns stable at any load, by losing their basins."""
    rule = getattr(memory, "rule", None)
    return rule == "projection" or isinstance(rule, rules.Projection | rules.Ridge)


def _degree(memory: Memory) -> int | None:
    """The degree of a polynomial energy, of which Hebb's is the simplest."""
    if isinstance(memory, Hopfield):
        return 2 if type(memory.rule) is rules.Hebb and not memory.rule.self_weights else None
    degree = memory.degree if isinstance(memory, DenseMemory) else None
    return None if degree == 1 else degree


def _holds_signs(memory: Memory) -> bool:
    return isinstance(memory, BinaryMemory) or not isinstance(memory, DiscreteMemory)


def _span(values: Array) -> Array:
    return np.linspace(values.min(), values.max(), _POINTS)


def _load_lines(sweep: Sweep) -> Iterator[Prediction]:
    neurons, noise, degree = (
        sweep.settings["neurons"],
        sweep.settings["noise"],
        _degree(sweep.memory),
    )
    exact, loads = sweep.settings["overlap"] > 1 - 2 / neurons, _span(sweep["load"])
    counts = np.maximum(loads * neurons, 1)
    limit = load_limit(sweep.memory, neurons, exact)
    if limit and (noise or not holds_anything(sweep.memory)):
        yield limit
    if degree and exact and not noise:
        yield Prediction("Gaussian crosstalk", loads, theory.stable_share(neurons, counts, degree))
    if (
        noise
        and not degree
        and not isinstance(sweep.memory, Hopfield)
        and _holds_signs(sweep.memory)
    ):
        yield Prediction("nearest pattern", loads, theory.nearest_share(neurons, counts, noise))


def _noise_lines(sweep: Sweep) -> Iterator[Prediction]:
    neurons, load = sweep.settings["neurons"], sweep.settings["load"]
    if _degree(sweep.memory) == 2:
        yield Prediction("Amari and Maginu", theory.critical_noise(load))
    if _holds_signs(sweep.memory):
        noises = np.unique(np.round(_span(sweep["noise"]) * neurons)) / neurons
        shares = theory.nearest_share(neurons, round(load * neurons), noises)
        yield Prediction("nearest pattern", noises, shares)


def _phase_lines(sweep: Sweep) -> Iterator[Prediction]:
    # Any other scale of the weights is another scale of temperature.
    if isinstance(sweep.memory, Hopfield) and sweep.memory.rule == rules.Hebb():
        temperatures = np.linspace(0, 1, 41)
        loads = 1.5 * sweep["load"].max() * np.linspace(0, 1, _POINTS) ** 2
        yield Prediction("retrieval ends", theory.critical_load(temperatures), temperatures)
        yield Prediction("spin glass melts", loads, theory.glass_temperature(loads))
