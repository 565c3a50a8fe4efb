"""`read`, and the table of the kinds of problem file."""

from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hopfield.errors import FormatError

if TYPE_CHECKING:
    from hopfield.optimize.problem import Problem

# Readers take a Path. They are named, not imported, so that listing the kinds costs nothing.
READERS = {
    "maxcut": "hopfield.optimize.quadratic_files:read_maxcut",
    "qubo": "hopfield.optimize.quadratic_files:read_qubo",
    "ising": "hopfield.optimize.quadratic_files:read_ising",
    "tsp": "hopfield.optimize.constrained.files.tsplib:read_tsp",
    "qap": "hopfield.optimize.constrained.files.qaplib:read_qap",
    "jobshop": "hopfield.optimize.constrained.files.shops:read_jobshop",
    "coloring": "hopfield.optimize.constrained.files.dimacs:read_coloring",
    "channels": "hopfield.optimize.constrained.files.dimacs:read_channels",
}


def read(path: str | PathLike[str], kind: str) -> "Problem":
    """Read a problem from a file. `kind` says which, such as `"maxcut"`, `"qubo"` or `"tsp"`.

    A malformed file raises `FormatError`, with the line at fault.
    """
    from hopfield.arguments import one_of

    reader = resolve_name(READERS[one_of("kind", kind, READERS)])
    try:
        problem: Problem = reader(Path(path))
    except FormatError:
        raise
    except ValueError as error:  # The problem's own checks do not know the file's name.
        raise FormatError(f"{path}: {error}") from error
    return problem
