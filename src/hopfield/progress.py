"""Progress of long work: the library reports it always, and it is drawn only on request."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Timer
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5  # Work that ends sooner gets no bar.
_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def show_progress() -> Iterator[None]:
    """Draw progress bars on standard error, if it is a terminal, for the work in this block."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    display = Progress(console=console, transient=True, redirect_stdout=False)
    token = _display.set(display if console.is_terminal else None)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def task(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Report a piece of work. Call what this yields, from any thread, with each amount done.

    Only the outermost task is drawn. `description` is Rich markup, so keep users' text out.
    """
    display = _display.get()
    if display is None:
        yield lambda amount: None
        return
    bar = display.add_task(description, total=total)
    reveal = Timer(_QUIET_SECONDS, display.start)
    reveal.start()
    token = _display.set(None)
    try:
        yield lambda amount: display.advance(bar, amount)
    finally:
        _display.reset(token)
        reveal.cancel()
        reveal.join()
        display.stop()
        display.remove_task(bar)
