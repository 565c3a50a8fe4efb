"""The limits of one `solve`, and the best answers that its searches have found."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.optimize.clock import now
from hopfield.optimize.problem import Problem, Search
from hopfield.optimize.solution import Reason, Solution

ROUNDING = 1e-12  # A target is met when the value falls short by no more than this share.


@dataclass(frozen=True)
class Job:
    """A problem, a method and when to stop. It can be sent to another process."""

    problem: Problem
    start: Callable[[np.random.Generator], Search]
    seconds: float
    sweeps: int | None
    goals: dict[Reason, float]
    """Values that end the search, by the reason they give."""
    patience: float
    """A search gives up after this many times the sweeps that led to its best answer."""


class Find(NamedTuple):
    """An answer that a search came upon."""

    rank: tuple[bool, float]
    """Lower is better: feasible answers by value, then the others by the method's cost."""
    search: int
    seconds: float
    value: float
    answer: Array


class Outcome(NamedTuple):
    """What a search sends back from another process. Times count from its own start."""

    best: Find
    history: list[tuple[float, float]]
    sweeps: int
    seconds: float
    interrupted: bool


class Record:
    """Collects what the searches of a job find. Threads share one; each writes its own slots."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.began = now()
        self.stopped: Reason | None = None
        self.best: dict[int, Find] = {}
        self.sweeps: dict[int, int] = {}
        self.history: list[tuple[float, float]] = []
        self._sign = -1 if job.problem.maximize else 1

    def elapsed(self) -> float:
        """Seconds since the job began."""
        return now() - self.began

    def restart_clock(self) -> None:
        """Count time from now."""
        self.began = now()

    def offer(self, search: int, answer: Array, cost: float) -> Find:
        """Judge an answer, and keep a copy if it is the best of its search."""
        value, feasible = self.job.problem.value(answer), self.job.problem.feasible(answer)
        rank = (False, self._sign * value) if feasible else (True, cost)
        find = Find(rank, search, self.elapsed(), value, answer.copy())
        if self.keep(find) and feasible:
            self.history.append((find.seconds, value))
        return find

    def keep(self, find: Find) -> bool:
        """Keep `find` if it is the best of its search, and stop the job if it meets a goal."""
        if find.search in self.best and self.best[find.search].rank <= find.rank:
            return False
        self.best[find.search] = find
        for reason, goal in self.job.goals.items():
            if find.rank <= (False, self._sign * goal + ROUNDING * abs(goal)):
                self.stopped = reason
        return True

    def outcome(self, search: int) -> Outcome:
        """The work of the one search that wrote to this record."""
        interrupted = self.stopped == "interrupted"
        return Outcome(
            self.best[search], self.history, self.sweeps[search], self.elapsed(), interrupted
        )

    def absorb(self, outcome: Outcome) -> int:
        """Add the work of a search that has just ended elsewhere, and return its sweeps."""
        delay = max(self.elapsed() - outcome.seconds, 0)
        self.history += [(delay + seconds, value) for seconds, value in outcome.history]
        self.sweeps[outcome.best.search] = outcome.sweeps
        if outcome.interrupted:
            self.stopped = "interrupted"
        self.keep(outcome.best)
        return outcome.sweeps

    def solution(self, method: str, otherwise: Reason) -> Solution:
        """The best answer; of equal ones, that of the first search, whichever came sooner."""
        best = min(list(self.best.values()), key=lambda find: (find.rank, find.search))
        history = np.array(sorted(self.history), np.float64).reshape(-1, 2)
        costs = self._sign * history[:, 1]
        leads = costs < np.minimum.accumulate(np.append(math.inf, costs))[:-1]
        return Solution(
            answer=best.answer,
            value=best.value,
            feasible=not best.rank[0],
            method=method,
            stopped=self.stopped or otherwise,
            seconds=self.elapsed(),
            sweeps=sum(list(self.sweeps.values())),
            history=history[leads],
        )
