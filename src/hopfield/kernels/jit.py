"""How kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero gives inf or NaN, as in NumPy, so inner loops carry no checks.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: bool) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def bare_kernel(function: Function) -> Function:
    """A `kernel` that neither makes nor returns arrays, and so can skip reference counting.

    Numba otherwise leaves atomic counts in loops that hand arrays to helpers with several exits.
    """
    return kernel(function, _nrt=False)


def inline(function: Function) -> Function:
    """Compile a function into the kernels that call it. It may take and return vectors."""
    compiled = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    return cast(Function, compiled)


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run, once, on the `hopfield` logger."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("hopfield."):
            self.given = True
            logging.getLogger("hopfield").info("Compiling for this processor (first run only)...")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
