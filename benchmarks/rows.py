"""The two kinds of benchmark row. Nothing is computed until a row is measured."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# Idle BLAS and OpenMP threads spin for a moment, which would slow whichever side runs next.
SETTLE_SECONDS = 0.15
SAMPLE_SECONDS = 0.05


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def time_call(call: Callable[[], Any]) -> float:
    """Seconds for one call; quick calls are repeated and averaged."""
    time.sleep(SETTLE_SECONDS)
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SAMPLE_SECONDS or not calls:
        call()
        calls += 1
    return elapsed / calls


@dataclass
class Race:
    """The same work done by us and by a peer, in turns, after a check that they agree."""

    work: str
    peer: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    agree: Callable[[Any, Any], bool]
    repeats: int = 5
    peer_scale: float = 1.0
    """How many times the peer's call must be run to equal our work, where it does only a part."""

    def measure(self) -> list[str]:
        if not self.agree(self.ours(), self.theirs()):
            raise AssertionError(f"the two sides disagree on {self.work}")
        turns = [(time_call(self.ours), time_call(self.theirs)) for _ in range(self.repeats)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        theirs *= self.peer_scale
        return [self.work, duration(ours), self.peer, duration(theirs), f"{theirs / ours:.1f}×"]


@dataclass
class Figure:
    """A measurement with no peer, such as a recall rate or the time to a record."""

    work: str
    result: Callable[[], str]

    def measure(self) -> list[str]:
        return [self.work, self.result(), "", "", ""]
