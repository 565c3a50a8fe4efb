"""What all sweeps share: their checked arguments, their trials and their table."""

import inspect
import math
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hopfield.analysis.intervals import interval
from hopfield.analysis.results import Sweep
from hopfield.analysis.trials import Trial, run_trials
from hopfield.arguments import Array, Seed, check_allocation, generator, number, whole_number
from hopfield.memories.base import Memory
from hopfield.memories.coding import as_numbers

MakeMemory: TypeAlias = Callable[[], Memory] | Memory


class Experiment:
    """Memories of one kind and size, and the test of a cue's success."""

    def __init__(
        self,
        make_memory: MakeMemory,
        neurons: int | None,
        patterns: ArrayLike | None,
        overlap: float,
        trials: int,
        cues: int | None,
        options: dict[str, Any],
    ) -> None:
        self.make_memory, self.options = make_memory, options
        self.memory = self._empty_memory()
        for name in options.keys() - inspect.signature(self.memory.recall).parameters.keys():
            raise ValueError(f"the recall of a {type(self.memory).__name__} has no option {name!r}")
        self.pool = None if patterns is None else as_numbers("patterns", patterns)
        if self.pool is not None and (self.pool.ndim < 2 or not self.pool.size):
            raise ValueError(f"patterns have shape {self.pool.shape}; expected (count, ...)")
        self.available = math.inf if self.pool is None else len(self.pool)
        shape = self.memory.shape if self.pool is None else self.pool.shape[1:]
        self.shape = shape or (whole_number("neurons", neurons),)
        self.neurons = math.prod(self.shape)
        if neurons not in (None, self.neurons):
            raise ValueError(f"neurons is {neurons}, but the patterns have shape {self.shape}")
        check_allocation("one pattern", 8 * self.neurons)
        self.overlap = number("overlap", overlap, -1, 1)
        self.trials = whole_number("trials", trials)
        self.cues = None if cues is None else whole_number("cues", cues)

    def sweep(
        self,
        axes: dict[str, Array],
        fixed: dict[str, Any],
        seed: Seed,
        executor: Executor | None,
        description: str,
    ) -> Sweep:
        """Measure the grid of `axes`. The memories of a load serve all its other conditions."""
        loads, noises, temperatures = (
            axes.get(name, [fixed.get(name, 0.0)]) for name in ("load", "noise", "temperature")
        )
        counts = [self._count(load) for load in loads]
        conditions = [(float(noise), float(heat)) for noise in noises for heat in temperatures]
        total, entropy = len(counts) * self.trials, int(generator(seed).integers(2**63))
        check_allocation("the trials' results", total * (256 + 16 * len(conditions)))
        # A trial's seed does not depend on the other loads, or on how many trials follow it.
        seeds = ((count, trial) for count in counts for trial in range(self.trials))
        trials = (self.trial(entropy, key, conditions, fixed.get("sweeps", 0)) for key in seeds)
        outcomes = run_trials(trials, total, executor, description)
        outcomes = outcomes.reshape(len(counts), self.trials, -1, 2).transpose(3, 0, 2, 1)
        shares, overlaps = outcomes.reshape(2, -1, self.trials)
        cues = np.repeat([min(count, self.cues or count) for count in counts], len(conditions))
        low, high = interval(shares, cues)
        grid = np.meshgrid(*axes.values(), indexing="ij")
        columns = {name: values.ravel() for name, values in zip(axes, grid, strict=True)}
        columns |= {"success": shares.mean(axis=1), "low": low, "high": high}
        settings = {"neurons": self.neurons, "overlap": self.overlap, "random": self.pool is None}
        return Sweep(columns, self.memory, settings | fixed | self.options, shares, overlaps)

    def _empty_memory(self) -> Memory:
        # Memories are made here and not by the workers, which could not be sent a lambda.
        memory = self.make_memory() if callable(self.make_memory) else self.make_memory
        if not isinstance(memory, Memory) or len(memory):
            raise ValueError(
                f"make_memory gives {memory!r}; expected an empty memory, as from "
                "lambda: hopfield.Hopfield('hebb')"
            )
        return memory

    def _count(self, load: float) -> int:
        check_allocation(f"the patterns at load {load:g}", 8.0 * float(load) * self.neurons**2)
        count = round(load * self.neurons)
        if not count:
            raise ValueError(
                f"load {load:g} is no pattern at all in {self.neurons:,} neurons; "
                f"expected at least {1 / self.neurons:.3g}"
            )
        if count > self.available:
            raise ValueError(f"load {load:g} needs {count:,} patterns; found {self.available:,}")
        return count

    def trial(
        self, entropy: int, key: tuple[int, int], conditions: list[tuple[float, float]], sweeps: int
    ) -> Trial:
        """The trial whose `key` is its count of patterns and its number."""
        seed = np.random.SeedSequence(entropy, spawn_key=key)
        count, pool = key[0], self.pool
        if pool is not None:
            pool = pool[
                np.random.default_rng(seed.spawn(1)[0]).choice(len(pool), count, replace=False)
            ]
        return Trial(
            memory=self._empty_memory(),
            size=(count, *self.shape),
            patterns=pool,
            cues=self.cues or count,
            conditions=conditions,
            overlap=self.overlap,
            sweeps=sweeps,
            options=self.options,
            seed=seed,
        )
