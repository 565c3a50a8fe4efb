"""The one thread pool on which kernels run.

Numba's own `parallel=True` is avoided: it kills forked children under OpenMP, aborts concurrent
callers under its work queue, and resets PyTorch's thread count.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

# In nanoseconds. Shorter work does not repay waking a thread, and longer work delays Ctrl-C.
SHORTEST_PIECE, LONGEST_PIECE = 1e5, 1e8

_limit: ContextVar[int | None] = ContextVar("limit", default=None)


@cache
def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(1, min(usable or 1, int(asked))) if asked.isdecimal() else usable or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="hopfield", max_workers=os.cpu_count())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child inherits no threads.


def thread_count() -> int:
    """How many threads kernels use: the CPU affinity, capped by `OMP_NUM_THREADS`."""
    return _limit.get() or _cores()


@contextmanager
def use_threads(count: int) -> Iterator[None]:
    """Run the kernels that this block calls on `count` threads."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def spread(work: Callable[[Piece], Outcome], pieces: Sequence[Piece]) -> list[Outcome]:
    """Return `work(piece)` for every piece, in order, computed on the pool and by the caller.

    Ctrl-C takes effect between pieces, so keep each short. A nested call runs on its own thread.
    """
    helpers = min(thread_count(), len(pieces)) - 1
    if helpers <= 0:
        return [work(piece) for piece in pieces]
    outcomes: list[Any] = [None] * len(pieces)
    waiting = iter(range(len(pieces)))

    def drain() -> None:
        try:
            with use_threads(1):
                for position in waiting:
                    outcomes[position] = work(pieces[position])
        finally:
            list(waiting)  # After a failure the other threads find nothing more to start.

    futures = [_pool().submit(drain) for _ in range(helpers)]
    try:
        drain()
    finally:
        started = [future for future in futures if not future.cancel()]
        wait(started)
    for future in started:
        future.result()
    return outcomes


def slices(count: int, most: int, least: int = 1, multiple: int = 1) -> list[slice]:
    """Cut `range(count)` into even slices for the threads, each of about `least` to `most`."""
    threads = thread_count()
    pieces = -(-count // (max(most, 1) * threads)) * threads
    size = max(-(-count // max(pieces, 1)), least, 1)
    size = -(-size // multiple) * multiple
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def for_rows(work: Callable[[slice], object], count: int, cost: float, multiple: int = 1) -> None:
    """Call `work` on slices of `count` rows that each take about `cost` nanoseconds."""
    if count * cost < 2 * SHORTEST_PIECE:
        work(slice(0, count))
    else:
        most, least = int(LONGEST_PIECE / cost), int(SHORTEST_PIECE / cost)
        spread(work, slices(count, most, least, multiple))
