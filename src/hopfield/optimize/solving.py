"""`solve`: independent searches, on the threads or on an executor."""

import inspect
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, as_completed, wait
from functools import partial
from typing import Any

import numpy as np

from hopfield import progress
from hopfield.arguments import Seed, generator, number, one_of, positive, whole_number
from hopfield.kernels.threads import spread, thread_count, use_threads
from hopfield.optimize.driver import Driver
from hopfield.optimize.problem import Problem
from hopfield.optimize.record import Job, Outcome, Record
from hopfield.optimize.solution import Reason, Solution

DEFAULT_SECONDS = 10.0
TARGET_SECONDS = 60.0
PATIENCE = 64.0
FIXED_SEARCHES = 4  # Not the number of threads, on which the answer must not depend.
MAX_SEARCHES = 2**16
FIRST_ROUND_SECONDS = 0.25


def solve(
    problem: Problem,
    *,
    method: str | None = None,
    seconds: float | None = None,
    sweeps: int | None = None,
    target: float | None = None,
    seed: Seed = None,
    searches: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Solution:
    """Search for the best answer to `problem`. Ctrl-C returns the best one so far.

    The first limit reached ends the search. With none, it ends once the best answer has stood for
    64 times the work it took to find, or after 10 seconds.

    Args:
        problem: A `Qubo`, `Ising`, `MaxCut` or any other `Problem`.
        method: A name in `problem.methods`; the first by default.
        seconds: The time limit, not counting compilation.
        sweeps: Make each search one run of this length. With a `seed` and no other limit, the
            answer is the same on any number of threads, and on any executor.
        target: Stop at a feasible answer this good. On its own, it is sought for up to 60 seconds.
        seed: An integer or a NumPy `Generator`.
        searches: How many independent searches to make: by default one for each thread, or 4
            with `sweeps`. Give an executor as many as it has workers.
        executor: Where to run the searches, such as a process pool or a Dask client's
            `get_executor()`. By default, on this process's threads.
        **options: Settings of the method.
    """
    if not isinstance(problem, Problem):
        raise ValueError(
            f"problem is a {type(problem).__name__}; expected a Problem, such as Qubo(matrix)"
        )
    method = one_of("method", method or next(iter(problem.methods)), problem.methods)
    job = _plan(
        problem, partial(problem.methods[method], problem, **options), seconds, sweeps, target
    )
    if options:
        _check_options(method, problem.methods[method], options)
    if executor is not None and not hasattr(executor, "submit"):
        raise ValueError(f"executor is {executor!r}; expected a concurrent.futures.Executor")
    if searches is None:
        searches = thread_count() if sweeps is None else FIXED_SEARCHES
    searches = int(number("searches", whole_number("searches", searches), 1, MAX_SEARCHES))
    rng, record = generator(seed), Record(job)
    with progress.task("Solving", 1.0) as advance:
        report = _reporter(record, searches, advance)
        try:
            if executor is None:
                _on_threads(record, _seeds(rng, searches), report)
            else:
                _on_executor(record, rng, searches, executor, report)
        except KeyboardInterrupt:
            record.stopped = "interrupted"
            if not record.best:
                raise
    return record.solution(method, _natural_end(record, searches))


def _check_options(name: str, method: Callable[..., Any], options: dict[str, Any]) -> None:
    signature = inspect.signature(method)
    try:
        signature.bind(None, None, **options)
    except TypeError as error:
        known = ", ".join(list(signature.parameters)[2:]) or "none"
        raise ValueError(f"method {name!r} {error}; its settings are: {known}") from error


def _plan(
    problem: Problem,
    start: Callable[..., Any],
    seconds: float | None,
    sweeps: int | None,
    target: float | None,
) -> Job:
    goals: dict[Reason, float] = {} if target is None else {"target": number("target", target)}
    unlimited = seconds is None and sweeps is None and target is None
    if sweeps is not None:
        sweeps, limit = whole_number("sweeps", sweeps), math.inf
    else:
        limit = DEFAULT_SECONDS if unlimited else TARGET_SECONDS
        if (bound := problem.bound()) is not None:
            goals["optimal"] = bound
    if seconds is not None:
        limit = positive("seconds", seconds)
    return Job(problem, start, limit, sweeps, goals, PATIENCE if unlimited else math.inf)


def _natural_end(record: Record, searches: int) -> Reason:
    """Why a job ended that met no goal and was not interrupted."""
    job = record.job
    if job.sweeps and sum(record.sweeps.values()) == job.sweeps * searches:
        return "sweeps"
    early = record.elapsed() < 0.9 * job.seconds
    return "stalled" if early and job.patience < math.inf else "seconds"


def _seeds(rng: np.random.Generator, count: int) -> list[int]:
    return [int(seed) for seed in rng.integers(2**63, size=count)]


def _reporter(
    record: Record, searches: int, advance: Callable[[float], None]
) -> Callable[[int], None]:
    """Turn the sweeps just done, or else the time gone by, into a share of the progress bar."""
    job, shown = record.job, 0.0

    def report(sweeps: int) -> None:
        nonlocal shown
        step = sweeps / (job.sweeps * searches) if job.sweeps else 0.0
        step = max(step, record.elapsed() / job.seconds - shown)
        shown += step
        advance(step)

    return report


def _on_threads(record: Record, seeds: list[int], report: Callable[[int], None]) -> None:
    threads = thread_count()
    waves = -(-len(seeds) // threads)

    def work(index: int) -> None:
        if record.best and (record.stopped or record.elapsed() >= record.job.seconds):
            return
        # Searches that must wait for a thread get an equal share of the time.
        share = 1 if record.job.sweeps else (index // threads + 1) / waves
        try:
            Driver(record, index, seeds[index], share * record.job.seconds, report).drive()
        except BaseException:
            record.stopped = "interrupted"  # Or the other threads would go on to the limit.
            raise

    spread(work, range(len(seeds)))


def _on_executor(
    record: Record,
    rng: np.random.Generator,
    searches: int,
    executor: Executor,
    report: Callable[[int], None],
) -> None:
    for turn, seconds in enumerate(_rounds(record)):
        deadline = time.time() + seconds
        futures = [
            executor.submit(_task, record.job, index, seed, seconds, deadline)
            for index, seed in enumerate(_seeds(rng, searches), turn * searches)
        ]
        try:
            if not turn and not seconds:
                wait(futures)
                record.restart_clock()
            for future in as_completed(futures):
                report(record.absorb(future.result()))
                if record.stopped:
                    return
        finally:
            for future in futures:
                future.cancel()


def _rounds(record: Record) -> Iterator[float]:
    """Time limits for rounds of tasks, each four times the last.

    A task reports only when it ends, and cannot be called back. Rounds give an answer early, for
    Ctrl-C and for targets, and leave little work running after either. The first has no time at
    all: it lets the workers start, import and compile before the clock does.
    """
    job, length = record.job, FIRST_ROUND_SECONDS
    if not job.sweeps:
        yield 0.0
    while not job.sweeps and job.patience == math.inf:
        if job.seconds - record.elapsed() < 4 * length:
            break
        yield length
        length *= 4
    yield job.seconds - record.elapsed()


def _task(job: Job, index: int, seed: int, seconds: float, deadline: float) -> Outcome:
    """One search, on a worker. Time spent in the executor's queue counts against its limit."""
    record = Record(job)
    with use_threads(1):
        seconds = min(seconds, deadline - time.time())
        Driver(record, index, seed, seconds, lambda sweeps: None).drive()
    return record.outcome(index)
