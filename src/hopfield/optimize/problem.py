"""What a problem and a method give to `solve`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import ClassVar

from numpy.typing import ArrayLike

from hopfield.arguments import Array


class Search(ABC):
    """One thread's work on a problem: a series of runs, each done in short slices.

    A run is `restart`, then `advance` any number of times, then `finish`. `solve` chooses the
    length of runs and slices, so the outcome must not depend on where a run is cut. One sweep is
    the least that `solve` can ask for: keep it well under the time limits that users will set.

    A cost is a number on the method's own scale, lower being better. It describes what `answer`
    would return now; infinity means that there is nothing worth looking at.
    """

    first_sweeps: int = 16
    """The length of the first run."""

    growth: float = 2.0
    """Each run is this many times as long as the one before. Above 1, the last run is stretched
    to end at the time limit."""

    @abstractmethod
    def restart(self) -> None:
        """Begin a run. It may build on what earlier runs found."""

    @abstractmethod
    def advance(self, progress: Array) -> float:
        """Do one sweep for each entry of `progress`, and return the cost.

        `progress` is float64, and rises over a run from just above 0 to 1: it sets the temperature.
        """

    def finish(self) -> float:
        """End a run, even one that was cut short, with a quench for example. Return the cost."""
        return math.inf

    @abstractmethod
    def answer(self) -> Array:
        """The best answer at hand, in the problem's own terms. It must work after any slice."""


class Problem(ABC):
    """Something to optimize. Problems can be pickled, and solving never changes them."""

    methods: ClassVar[Mapping[str, Callable[..., Search]]]
    """Each method by name, the default first; it is called as `method(problem, rng, **options)`."""

    maximize: ClassVar[bool] = False
    """Whether a higher value is better."""

    objective: ClassVar[str] = "value"
    """What the value is called in reports and figures."""

    labels: Sequence[Hashable] | None = None
    """The user's names for the variables or nodes, if they came with names."""

    ordered: ClassVar[bool] = False
    """Whether an answer lists nodes, as a tour does, and does not give a value to each."""

    @abstractmethod
    def value(self, answer: ArrayLike) -> float:
        """The objective at `answer`."""

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether `answer` meets every constraint."""
        return True

    def bound(self) -> float | None:
        """A value that no answer can beat, if one is cheap to find. Reaching it ends the search."""
        return None
