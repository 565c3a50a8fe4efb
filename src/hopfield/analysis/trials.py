"""One trial of a sweep, and the running of many, here or on an executor."""

import copy
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from hopfield import progress
from hopfield.analysis.alphabets import alphabet_of
from hopfield.arguments import Array
from hopfield.kernels.threads import use_threads
from hopfield.memories.base import Memory

_IN_FLIGHT = 1024  # Trials that an executor holds at once, each perhaps with patterns of its own.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Trial:
    """Store patterns in an empty memory, and cue them under each of some conditions."""

    memory: Memory
    size: tuple[int, ...]
    """The shape of the batch of patterns."""
    patterns: Array | None
    """None for random ones."""
    cues: int
    conditions: list[tuple[float, float]]
    """Pairs of noise and temperature."""
    overlap: float
    sweeps: int
    options: dict[str, Any]
    seed: np.random.SeedSequence

    def learn(self, random: np.random.Generator) -> tuple[Memory, Array]:
        """A copy of the memory that holds the trial's patterns, and those patterns."""
        patterns = self.patterns
        if patterns is None:
            patterns = alphabet_of(self.memory).draw(self.size, random)
        return copy.copy(self.memory).store(patterns, check=False), patterns

    def run(self) -> Array:
        """For each condition, the share of successes and the mean overlap: (conditions, 2)."""
        random = np.random.default_rng(self.seed)
        memory, patterns = self.learn(random)
        wanted = patterns
        if self.cues < len(patterns):  # Some rules favor recent patterns, so the first won't do.
            wanted = patterns[random.permutation(len(patterns))[: self.cues]]
        alphabet, outcomes = alphabet_of(memory, self.patterns), []
        for noise, temperature in self.conditions:
            cues = alphabet.disturb(wanted, noise, random) if noise else wanted
            overlaps = alphabet.overlap(self._relax(memory, cues, temperature, random), wanted)
            outcomes.append((np.mean(overlaps >= self.overlap - _ROUNDING), overlaps.mean()))
        return np.array(outcomes)

    def _relax(
        self, memory: Any, cues: Array, temperature: float, random: np.random.Generator
    ) -> Any:
        seed = int(random.integers(2**32))
        if not temperature:
            return memory.recall(cues, seed=seed, **self.options).states
        return memory.sample(cues, temperature=temperature, sweeps=self.sweeps, seed=seed)


def run_trials(
    trials: Iterable[Trial], count: int, executor: Executor | None, description: str
) -> Array:
    """The outcomes of `count` trials, in their order: shape (count, conditions, 2)."""
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise ValueError(f"executor is {executor!r}; expected a concurrent.futures.Executor")
    outcomes: dict[int, Array] = {}
    waiting = enumerate(trials)
    running: dict[Future[Array], int] = {}
    with progress.task(description, count) as advance:
        if executor is None:
            for place, trial in waiting:
                outcomes[place] = trial.run()
                advance(1)
        try:
            while executor is not None and len(outcomes) < count:
                for place, trial in islice(waiting, _IN_FLIGHT - len(running)):
                    running[executor.submit(_run_on_one_thread, trial)] = place
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    outcomes[running.pop(future)] = future.result()
                    advance(1)
        finally:
            for future in running:
                future.cancel()
    return np.array([outcomes[place] for place in range(count)])


def _run_on_one_thread(trial: Trial) -> Array:
    with use_threads(1):  # The executor's workers already fill the cores.
        return trial.run()
