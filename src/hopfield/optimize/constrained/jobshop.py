"""Job-shop scheduling."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield.arguments import Array
from hopfield.kernels.constrained import schedules
from hopfield.kernels.constrained.chance import new_stream
from hopfield.optimize.constrained.base import Constrained, answer_array, cooling, whole_array
from hopfield.optimize.constrained.energy import Energy, blocks, check_couplings, linear
from hopfield.optimize.constrained.graded import HopfieldTank, MeanField
from hopfield.optimize.problem import Search

MAX_OPERATIONS, MAX_DURATION = 2**20, 2**32
TICKS = 64  # About how many steps of time the graded networks tell apart.


class ScheduleEnergy(Energy):
    """A neuron for each operation and each time at which it could start, then for each makespan.

    The makespan is the start of one more operation, which takes no time and follows every job.
    Time is counted in steps of `tick`, to which the shop's durations are rounded up.
    """

    def __init__(self, shop: "JobShop", tick: int = 1, to_beat: float = math.inf) -> None:
        self.shop, self.tick = shop, tick
        coarse = JobShop(shop.machines, -(-shop.durations // tick))
        durations, least = coarse.durations, int(coarse.bound())
        stretch = max(durations.sum(), 1) / max(shop.durations.sum(), 1)
        horizon = max(int(min(coarse.value(coarse.by_work_left()), (to_beat - 1) * stretch)), least)
        self.durations = np.append(durations, 0)
        self.earliest = np.append(durations.cumsum(axis=1) - durations, least)
        slack = np.repeat(horizon - durations.sum(axis=1), durations.shape[1])
        self.widths = np.append(slack, horizon - least) + 1
        self.size, self.groups = int(self.widths.sum()), len(self.widths)
        check_couplings(8 * self.size)
        self.rules, self.totals = blocks(self.widths, self.size), np.ones(self.groups)
        self.firsts = self.rules.indptr[:-1]
        self.times = np.arange(self.size) + np.repeat(self.earliest - self.firsts, self.widths)
        self.offset, self.penalty = float(least), float(horizon - least + 1)

    def cost(self) -> Any:
        delays = np.zeros(self.size)
        delays[self.firsts[-1] :] = np.arange(self.widths[-1])
        return linear(delays)

    def clashes(self) -> Any:
        machines, end = self.shop.machines.ravel(), self.groups - 1
        steps = self.shop.machines.shape[1]
        check_couplings(
            self.widths.max() * float(self.size) + np.square(np.bincount(machines)).sum()
        )
        pairs = [(one, one + 1 if (one + 1) % steps else end, -math.inf) for one in range(end)]
        for machine in np.unique(machines):
            sharing = np.flatnonzero(machines == machine).tolist()
            pairs += [(a, b, -self.durations[b]) for a in sharing for b in sharing if a < b]
        rows, columns, weights, count = [], [], [], 0
        unit = max(self.durations.mean(), 1)
        for a, b, too_late in pairs:
            first, second = (self.firsts[one] + np.arange(self.widths[one]) for one in (a, b))
            lags = self.times[second] - self.times[first, None]
            at, to = np.nonzero((too_late < lags) & (lags < self.durations[a]))
            check_couplings(count := count + len(at))
            rows.append(first[at])
            columns.append(second[to])
            # Deeper clashes weigh more, which tells graded neurons which way to move.
            depths = np.minimum(self.durations[a] - lags[at, to], lags[at, to] - too_late)
            weights.append(1 + (depths - 1) * 4 // unit)
        entries = np.concatenate(weights), (np.concatenate(rows), np.concatenate(columns))
        return sparse.csr_array(entries, shape=(self.size, self.size))

    def decode(self, bits: Array) -> Array:
        starts = np.where(self.rules @ bits == 1, self.rules @ (bits * self.times) * self.tick, -1)
        return starts[:-1].astype(np.int64).reshape(self.shop.machines.shape)

    def round(self, activity: Array) -> Array:
        middles = self.rules @ (activity * self.times) + self.durations / 2
        return self.shop.dispatch(middles[:-1].reshape(self.shop.machines.shape))


def _work_left(durations: Array) -> Array:
    """The duration of each operation and of those after it in its job."""
    return durations[:, ::-1].cumsum(axis=1)[:, ::-1]


def _sequence(priorities: Array) -> Array:
    """The operations by rising priority, as far as each job's own order allows."""
    return np.argsort(np.maximum.accumulate(priorities, axis=1), axis=None, kind="stable")


def _links(chains: Array, order: Array) -> Array:
    """Shape (2, operations + 1): who comes before and after each, in `order`, on its own chain."""
    links = np.full((2, len(order) + 1), len(order), np.uint32)
    order = order[np.argsort(chains[order], kind="stable")]
    joined = chains[order[1:]] == chains[order[:-1]]
    earlier, later = order[:-1][joined], order[1:][joined]
    links[schedules.BEFORE, later], links[schedules.AFTER, earlier] = earlier, later
    return links


class ScheduleAnnealer(Search):
    """Noisy descent along the longest path, in which a pair that was just reordered must rest.

    One sweep is `MOVES` moves. The best schedules of earlier runs are kept, and a run starts from a
    blend of two, which keeps every order that they agree on.
    """

    MOVES = 32
    HOT, COLD = 0.2, 0.05  # In units of the mean duration.
    KEPT = 10
    growth = 1.01

    def __init__(self, problem: "JobShop", rng: np.random.Generator) -> None:
        self.problem, self.rng, self.stream = problem, rng, new_stream(rng)
        size = problem.machines.size
        self.first_sweeps = 3 * size
        self.unit = float(problem.durations.mean())
        self.room = schedules.Room(
            path=np.zeros(size, np.uint32),
            moves=np.zeros((4 * size, 2), np.int64),
            starts=np.zeros(size, np.int64),
            carried=np.zeros(size, np.uint32),
            marks=np.zeros(size + 1, bool),
            resting=np.zeros(schedules.PAIRS + 1, np.int64),
        )
        self.kept: list[tuple[int, Array]] = []

    def _priorities(self) -> Array:
        if len(self.kept) < self.KEPT:
            work_left = _work_left(self.problem.durations)
            return np.asarray(self.rng.normal(-work_left, len(self.kept) * self.unit / 2))
        first, second = (self.kept[at][1] for at in self.rng.choice(self.KEPT, 2, replace=False))
        return np.asarray(self.rng.normal((first + second) / 2, 0.7 * self.unit))

    def restart(self) -> None:
        machines = self.problem.machines
        jobs, steps = machines.shape
        order = _sequence(self._priorities())
        self.shop = schedules.Shop(
            durations=np.append(self.problem.durations, 0),
            last=np.arange(steps - 1, jobs * steps, steps, dtype=np.uint32),
            job=_links(np.arange(jobs).repeat(steps), order),
            machine=_links(machines.ravel(), order),
            reach=np.zeros((2, len(order) + 1), np.int64),
            order=order.astype(np.uint32),
            rank=np.append(np.argsort(order), 0).astype(np.uint32),
        )
        self.best, self.record = np.zeros(machines.size, np.int64), 2**62

    def advance(self, progress: Array) -> float:
        temperatures = np.repeat(self.unit * cooling(self.HOT, self.COLD, progress), self.MOVES)
        self.record = schedules.anneal(
            self.shop, self.best, self.record, self.room, temperatures, self.stream
        )
        return self.record

    def finish(self) -> float:
        found = self.record, self.answer()
        if len(self.kept) < self.KEPT:
            self.kept.append(found)
        else:
            # It competes only with the schedule most like it, so that the others stay varied.
            rival = np.argmin([np.abs(starts - found[1]).sum() for _, starts in self.kept])
            if self.record <= self.kept[rival][0]:
                self.kept[rival] = found
        return self.record

    def answer(self) -> Array:
        return self.best.reshape(self.problem.machines.shape)


class JobShop(Constrained):
    """Run each job's operations in order, one at a time on each machine, and finish soonest.

    An answer holds the start times, of shape (jobs, operations).

    Args:
        machines: Shape (jobs, operations): the machine, from 0, of each operation. A job may
            return to a machine.
        durations: The same shape, in whole units of time.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": ScheduleAnnealer,
        "mean-field": MeanField,
        "hopfield-tank": HopfieldTank,
    }
    objective = "makespan"

    def __init__(self, machines: ArrayLike, durations: ArrayLike) -> None:
        self.machines = whole_array("machines", machines, 0, MAX_OPERATIONS)
        self.durations = whole_array("durations", durations, 0, MAX_DURATION)
        if self.machines.ndim != 2 or self.durations.shape != self.machines.shape:
            raise ValueError(
                f"machines has shape {self.machines.shape} and durations {self.durations.shape}; "
                "expected (jobs, operations) for both"
            )
        if not 1 <= (size := self.machines.size) <= MAX_OPERATIONS:
            raise ValueError(f"there are {size:,} operations; expected 1 to {MAX_OPERATIONS:,}")

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether the start times keep each job's order, and never overlap on a machine."""
        starts = answer_array(answer, *self.machines.shape)
        ends = starts + self.durations
        if starts.min() < 0 or (starts[:, 1:] < ends[:, :-1]).any():
            return False
        order = np.lexsort((ends.ravel(), starts.ravel(), self.machines.ravel()))
        shared = np.diff(self.machines.ravel()[order]) == 0
        return not (shared & (starts.ravel()[order[1:]] < ends.ravel()[order[:-1]])).any()

    def _value(self, answer: Array) -> float:
        return float((answer + self.durations).max())

    def bound(self) -> float:
        """The longest job, or a machine's load with the least time before and after it."""
        done = self.durations.cumsum(axis=1)
        machines = np.unique(self.machines, return_inverse=True)[1].ravel()
        loads = np.bincount(machines, self.durations.ravel())
        for waits in (done - self.durations, done[:, -1:] - done):
            least = np.full(len(loads), np.inf)
            np.minimum.at(least, machines, waits.ravel())
            loads += least
        return float(max(done.max(), loads.max()))

    def dispatch(self, priorities: Array) -> Array:
        """Start the operations as early as they can go, taking those of lower priority first."""
        steps = self.machines.shape[1]
        starts = np.zeros(self.machines.size, np.int64)
        job_free, machine_free = [0] * len(self.machines), [0] * (self.machines.max() + 1)
        machines, durations = self.machines.ravel().tolist(), self.durations.ravel().tolist()
        for one in _sequence(priorities).tolist():
            starts[one] = start = max(job_free[one // steps], machine_free[machines[one]])
            job_free[one // steps] = machine_free[machines[one]] = start + durations[one]
        return starts.reshape(self.machines.shape)

    def by_work_left(self) -> Array:
        """The schedule that always serves the job with the most work left."""
        return self.dispatch(-_work_left(self.durations))

    def energy(self) -> ScheduleEnergy:
        return ScheduleEnergy(self)

    def network(self, to_beat: float) -> ScheduleEnergy:
        return ScheduleEnergy(self, max(int(self.bound()) // TICKS, 1), to_beat)
