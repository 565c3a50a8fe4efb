"""The settings of one call of `sample`, and the slices in which its chains run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.arguments import Array, Seed, check_allocation, generator, one_of, whole_number
from hopfield.kernels.threads import LONGEST_PIECE, for_rows
from hopfield.kernels.variates import ACCEPTANCE
from hopfield.memories import inputs

_COLDEST = 1e-300  # Above zero, so that Glauber dynamics settles a tie by the toss of a coin.


@dataclass(frozen=True)
class Heat:
    """A temperature for each sweep, the rule that accepts moves, and the source of chance."""

    temperatures: Array
    method: str
    rng: np.random.Generator

    @classmethod
    def read(cls, temperature: ArrayLike, sweeps: int, seed: Seed, method: str) -> Self:
        """Check the arguments of `sample`."""
        one_of("method", method, ACCEPTANCE)
        check_allocation("the sweeps' temperatures", 8 * whole_number("sweeps", sweeps, 0))
        temperatures = inputs.vector("temperatures", temperature, sweeps)
        if (lowest := temperatures.min(initial=0)) < 0:
            raise ValueError(f"temperature is {lowest:g}; expected 0 or more")
        return cls(np.maximum(temperatures, _COLDEST), method, generator(seed))

    def run(self, sweep: Callable[..., None], cost: float, *chains: Array) -> None:
        """Call `sweep(*chains, keys, temperatures, done, acceptance)` in short slices.

        Each of `chains` has a row for each chain, whose sweep takes about `cost` nanoseconds.
        """
        count, acceptance = len(chains[0]), ACCEPTANCE[self.method]
        keys = self.rng.integers(2**63, size=count, dtype=np.uint64)
        stride = max(int(LONGEST_PIECE / cost), 1)
        with progress.task("Sampling", count * len(self.temperatures)) as advance:
            for done in range(0, len(self.temperatures), stride):
                part = self.temperatures[done : done + stride]

                def work(rows: slice, part: Array = part, done: int = done) -> None:
                    sweep(*(each[rows] for each in (*chains, keys)), part, done, acceptance)
                    advance(len(part) * (rows.stop - rows.start))

                for_rows(work, count, cost * len(part))
