"""Reading a text file of numbers line by line, with errors that name the line."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io.text import read_text

MAX_FILE_BYTES = 2**30
MAX_COUNT = 2**24
"""The most nodes, or other things, that a header may claim without the file listing them."""


class Lines:
    """A cursor over the lines of a file that are neither blank nor comments.

    Iterating yields each remaining line, stripped. Nothing is allocated on a header's word alone.
    """

    def __init__(self, path: Path, comments: tuple[str, ...] = ("#",)) -> None:
        self.path = path
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise FormatError(f"{path} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
        lines = [line.strip() for line in read_text(path).split("\n")]
        self._numbers = [
            number for number, line in enumerate(lines, 1) if line and not line.startswith(comments)
        ]
        self._texts = [lines[number - 1] for number in self._numbers]
        self._taken = 0

    def __iter__(self) -> Iterator[str]:
        while self.remaining:
            yield self.text("a line")

    @property
    def remaining(self) -> int:
        """How many lines have not been read."""
        return len(self._texts) - self._taken

    def peek(self) -> str:
        """The next line without taking it, or "" at the end."""
        return self._texts[self._taken] if self.remaining else ""

    def ahead(self) -> list[str]:
        """The remaining lines, without taking them."""
        return self._texts[self._taken :]

    def error(self, message: str, back: int = 0) -> FormatError:
        """An error to raise about the line last read, or the one `back` lines before it."""
        number = self._numbers[self._taken - 1 - back] if self._taken else 1
        return FormatError(f"{self.path}, line {number}: {message}")

    def text(self, what: str) -> str:
        """Take the next line. Here and below, `what` says what was expected, for errors."""
        if not self.remaining:
            raise self.error(f"the file ends here; expected {what}")
        self._taken += 1
        return self._texts[self._taken - 1]

    def parse(self, text: str, what: str, count: int | None = None) -> list[float]:
        """The finite numbers in `text`, a part of the line last read; `count` of them if given."""
        with suppress(ValueError):
            values = [float(word) for word in text.split()]
            if all(map(math.isfinite, values)) and count in (None, len(values)):
                return values
        raise self.error(f"found {text[:60]!r}; expected {what}")

    def whole(self, value: float, what: str, low: int = 0, high: int = MAX_COUNT) -> int:
        """`value`, from the line last read, as an integer from `low` to `high`."""
        if value != int(value) or not low <= value <= high:
            raise self.error(_outside(what, value, low, high))
        return int(value)

    def numbers(self, what: str, count: int | None = None) -> list[float]:
        """Take a line of numbers; `count` of them if given."""
        return self.parse(self.text(what), what, count)

    def stream(self, count: int, what: str) -> Array:
        """Take `count` numbers, however they are spread over whole lines. Shape (count,)."""
        values: list[float] = []
        while len(values) < count:
            line = self.text(f"{count:,} numbers for {what}, but found {len(values):,}")
            values += self.parse(line, f"numbers for {what}")
        if len(values) > count:
            raise self.error(f"found {len(values):,} numbers for {what}; expected {count:,}")
        return np.array(values, np.float64)

    def table(self, rows: int, columns: int, what: str, skip: int = 0) -> Array:
        """Take `rows` lines of `skip` letters and `columns` numbers each. Shape (rows, columns)."""
        if 0 < rows <= self.remaining:
            with suppress(ValueError):
                texts = [text[skip:] for text in self._texts[self._taken : self._taken + rows]]
                values = np.loadtxt(texts, comments=None, ndmin=2)
                if values.shape == (rows, columns) and np.isfinite(values).all():
                    self._taken += rows
                    return values
        # Line by line is slower, but finds the fault.
        left = min(rows, self.remaining)
        found = [self.parse(self.text(what)[skip:], what, columns) for _ in range(left)]
        if len(found) < rows:
            raise self.error(f"the file ends after {len(found):,} of {rows:,} lines of {what}")
        return np.array(found, np.float64).reshape(rows, columns)

    def whole_columns(self, values: Array, what: str, low: int, high: int) -> Array:
        """Columns of the `table` just taken, as integers from `low` to `high`."""
        wrong = np.argwhere((values != np.floor(values)) | (values < low) | (values > high))
        if len(wrong):
            message = _outside(what, values[tuple(wrong[0])], low, high)
            raise self.error(message, back=len(values) - 1 - int(wrong[0, 0]))
        return values.astype(np.int64)

    def end(self, after: str) -> None:
        """Check that nothing is left."""
        if self.remaining:
            raise self.error(f"found {self.text('')[:60]!r}; expected nothing after {after}")


def _outside(what: str, value: float, low: int, high: int) -> str:
    return f"{what} is {value:.15g}; expected a whole number from {low:,} to {high:,}"
