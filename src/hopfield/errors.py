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


class OwnObjectError(ValueError):
    """A saved memory and the call that loads it disagree on a rule or function of the user's."""

    @classmethod
    def check(cls, argument: str, saved: str | None, given: object) -> None:
        """Require `given` if, and only if, the file names a `saved` object."""
        if saved is not None and given is None:
            raise cls(
                f"the memory was saved with its own {argument} ({saved}), which a file cannot "
                f"hold; pass it again, as in hopfield.load(path, {argument}=...)"
            )
        if saved is None and given is not None:
            raise cls(f"the memory was saved with a built-in {argument}, so load takes none")
