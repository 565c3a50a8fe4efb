"""Default grids for sweeps, from a few quick trials. They do not depend on the sweep's seed."""

import math
from dataclasses import replace

import numpy as np

from hopfield.analysis.alphabets import alphabet_of
from hopfield.analysis.experiment import Experiment
from hopfield.analysis.predictions import holds_anything
from hopfield.arguments import Array

_STEPS, _CUES = 12, 16
_PAST_COLLAPSE = 1.4
_MOST_PAIRWISE = 2.4  # Loads past Gardner's bound hold nothing new.


def loads(experiment: Experiment, noise: float, most_entries: int) -> Array:
    """Round, evenly spaced loads that end a little past the one at which half the cues are lost."""
    neurons = experiment.neurons
    pairwise = hasattr(experiment.memory, "rule")
    highest = 1 if holds_anything(experiment.memory) else _MOST_PAIRWISE
    most = highest * neurons if pairwise else max(most_entries // neurons, _STEPS)
    most = int(min(most, experiment.available))

    def holds(count: int) -> bool:
        trial = replace(experiment.trial(0, (count, 0), [(noise, 0.0)], 0), cues=_CUES)
        return bool(trial.run()[0, 0] >= 0.5)

    held, lost = 1, 2
    while lost < most and holds(lost):
        held, lost = lost, 2 * lost
    for _ in range(3 if lost < most else 0):
        middle = (held + lost) // 2
        held, lost = (middle, lost) if holds(middle) else (held, middle)
    top = min(max(_PAST_COLLAPSE * lost, 4), most)
    step = max(_round(top / neurons / _STEPS), 1 / neurons)
    steps = np.arange(1, round(top / neurons / step) + 1)
    return np.round(step * steps[np.round(step * steps * neurons) <= most], 12)


def temperatures(experiment: Experiment) -> Array:
    """From 0 to 1.4 times twice a pattern's depth per neuron, which is 1 under Hebb's rule."""
    count, random = int(min(4, experiment.available)), np.random.default_rng(0)
    memory, patterns = experiment.trial(0, (count, 0), [], 0).learn(random)
    elsewhere = alphabet_of(memory).anywhere((_CUES, *experiment.shape), random)
    depth = abs(memory.energy(elsewhere).mean() - memory.energy(patterns).mean())
    return np.round(_round(2 * depth / experiment.neurons or 1) / 10 * np.arange(15), 15)


def _round(value: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    unit = 10.0 ** math.floor(math.log10(value))
    return min((unit * digit for digit in (1, 2, 5, 10)), key=lambda to: abs(math.log(to / value)))
