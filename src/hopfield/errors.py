"""The errors and warnings that the library raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class FormatError(ValueError):
    """A file is damaged, or is not of the kind expected."""


class CapacityWarning(UserWarning):
    """Some stored patterns are not fixed points, so they cannot be recalled."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that a missing one names its cure."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is not installed; it comes with hopfield's {extra!r} extra: "
            f'run pip install ".[{extra}]" in a clone of hopfield',
            name=error.name,
        ) from error
