"""A clock that stands still while Numba compiles a kernel or loads one from its cache."""

import time
from threading import Lock
from typing import Any

from numba.core import event


class _Clock(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._lock = Lock()
        self._compiling = 0
        self._paused_at = self._lost = 0.0

    def on_start(self, started: Any) -> None:
        with self._lock:
            if not self._compiling:
                self._paused_at = time.perf_counter()
            self._compiling += 1

    def on_end(self, ended: Any) -> None:
        with self._lock:
            if self._compiling == 1:
                self._lost += time.perf_counter() - self._paused_at
            self._compiling = max(self._compiling - 1, 0)

    def now(self) -> float:
        """Seconds since an arbitrary start."""
        with self._lock:
            return (self._paused_at if self._compiling else time.perf_counter()) - self._lost


_clock = _Clock()
event.register("numba:compiler_lock", _clock)
now = _clock.now
