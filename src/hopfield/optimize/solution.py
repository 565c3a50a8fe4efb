"""What `solve` returns."""

from dataclasses import dataclass, field
from typing import Literal

from hopfield.arguments import Array

Reason = Literal["seconds", "sweeps", "target", "optimal", "stalled", "interrupted"]


@dataclass(frozen=True, eq=False)
class Solution:
    """The best answer found, and how it was found."""

    answer: Array
    """In the problem's own terms, counted from 0."""

    value: float
    """The problem's objective, recomputed from `answer`."""

    feasible: bool
    """Whether `answer` meets every constraint."""

    method: str
    """The name of the method that found it."""

    stopped: Reason
    """Why the search ended. Only `"optimal"` is a proof that nothing better exists."""

    seconds: float
    """The time taken, compilation aside."""

    sweeps: int
    """The sweeps done, summed over runs and searches."""

    history: Array = field(repr=False)
    """Shape (improvements, 2): the seconds and the value of each feasible answer that led."""
