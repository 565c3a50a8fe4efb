"""The loop that all methods share: it cuts a search into runs, and runs into slices."""

import math
from collections.abc import Callable

import numpy as np

from hopfield.arguments import Array
from hopfield.optimize.record import Record

SHORTEST_SLICE, LONGEST_SLICE = 1e-3, 0.02  # Seconds. Ctrl-C and goals act between slices.
CHECKPOINTS = 16  # How often a run of fixed length is looked at.
FINISH_SWEEPS = 8  # A guess at what it costs to end a run, until that has been measured.


class Driver:
    """Takes one search to the end of its job, and offers what it finds to `record`."""

    def __init__(
        self, record: Record, index: int, seed: int, deadline: float, report: Callable[[int], None]
    ) -> None:
        self.record, self.job, self.index, self.report = record, record.job, index, report
        self.deadline = deadline  # In seconds since the record began.
        self.search = self.job.start(np.random.default_rng(seed))
        self.sweeps = self.sweeps_to_best = 0
        self.lowest_cost = math.inf
        self.slice_sweeps = 1
        self.next_look = 0.0
        # Measured as we go, so that the end of the last run falls on the time limit.
        self.sweep_seconds = self.look_seconds = self.finish_seconds = self.restart_seconds = 0.0

    def drive(self) -> None:
        """Run until a limit is reached. Ctrl-C ends the run in hand properly and stops the job."""
        try:
            if self.job.sweeps is None:
                self._growing_runs()
            else:
                self._fixed_run(self.job.sweeps)
        except KeyboardInterrupt:
            if not self.sweeps:
                raise
            self.record.stopped = "interrupted"
            self._finish(math.inf)

    def _growing_runs(self) -> None:
        """Short runs give an answer early, and no length has to be guessed."""
        length, stretched = float(self.search.first_sweeps), False
        while True:
            began = self.record.elapsed()
            self._timed_run(math.inf if stretched else round(length))
            stalled = self.sweeps > self.job.patience * max(
                self.sweeps_to_best, self.search.first_sweeps
            )
            spare = self._spare_seconds() - self.restart_seconds
            if self.record.stopped or stalled or spare < self.sweep_seconds:
                return
            growth = self.search.growth
            length *= growth
            next_two = (self.record.elapsed() - began) * growth * (1 + growth)
            stretched = growth > 1 and next_two > spare

    def _timed_run(self, length: float) -> None:
        """Run for `length` sweeps, or cool faster if they would not end in time."""
        self._restart()
        done, reached = 0, 0.0
        while True:
            affordable = self._spare_seconds() / self.sweep_seconds if self.sweeps else math.inf
            left = int(max(min(length - done, affordable), 1))
            count = min(self.slice_sweeps, left)
            progress = 1 - (1 - reached) / left * np.arange(left - 1, left - count - 1, -1)
            cost = self._advance(progress)
            done, reached = done + count, progress[-1]
            if count == left or self._must_stop():
                return self._finish(cost)
            if self.record.elapsed() >= self.next_look:
                self._look(cost)

    def _fixed_run(self, length: int) -> None:
        """Look only at checkpoints, since looks timed by the clock would not be repeatable."""
        self._restart()
        while True:
            done = self.sweeps
            checkpoint = -(-(done * CHECKPOINTS // length + 1) * length // CHECKPOINTS)
            count = min(self.slice_sweeps, checkpoint - done)
            cost = self._advance(np.arange(done + 1, done + count + 1) / length)
            if self.sweeps == length or self._must_stop():
                return self._finish(cost)
            if self.sweeps == checkpoint:
                self._look(cost)

    def _spare_seconds(self) -> float:
        """The time left for sweeps."""
        finish = self.finish_seconds or min(FINISH_SWEEPS * self.sweep_seconds, self.deadline / 2)
        return self.deadline - self.record.elapsed() - finish - self.look_seconds

    def _must_stop(self) -> bool:
        return bool(self.record.stopped) or self._spare_seconds() < self.sweep_seconds / 2

    def _restart(self) -> None:
        began = self.record.elapsed()
        self.search.restart()
        self.restart_seconds = self.record.elapsed() - began
        # A run starts hot, where sweeps cost more than they did at the end of the last one.
        self.slice_sweeps = max(self.slice_sweeps // 4, 1)

    def _advance(self, progress: Array) -> float:
        began = self.record.elapsed()
        cost = self.search.advance(progress)
        ended, count = self.record.elapsed(), len(progress)
        self.sweep_seconds = max((ended - began) / count, 1e-9)
        spare = self.deadline - ended
        wanted = min(max(ended / 8, SHORTEST_SLICE), spare / 4, LONGEST_SLICE)
        self.slice_sweeps = max(min(int(wanted / self.sweep_seconds), 8 * self.slice_sweeps), 1)
        self.sweeps = self.record.sweeps[self.index] = self.sweeps + count
        self.report(count)
        return cost

    def _finish(self, last_cost: float) -> None:
        self._look(last_cost)
        if self.record.stopped in self.job.goals:
            return
        began = self.record.elapsed()
        cost = self.search.finish()
        self.finish_seconds = self.record.elapsed() - began
        self._look(cost, insist=self.index not in self.record.best)

    def _look(self, cost: float, insist: bool = False) -> None:
        """Offer the search's answer if its cost is a new low."""
        if cost >= self.lowest_cost and not insist:
            return
        began = self.record.elapsed()
        find = self.record.offer(self.index, self.search.answer(), cost)
        if self.record.best[self.index] is find:
            self.sweeps_to_best = self.sweeps
        if not find.rank[0]:
            self.lowest_cost = cost
        self.look_seconds = find.seconds - began
        self.next_look = find.seconds + 10 * self.look_seconds
