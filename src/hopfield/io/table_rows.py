"""A table's text as rows of cells, each split only when it is asked for."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import clevercsv
import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.threads import spread

ONE_COLUMN = "\x01"
"""The delimiter of a table that has none."""

_DELIMITERS = [",", ";", "\t", "|", " "]
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 30, 4000
_BLOCK_BYTES = 2**20


class Row(NamedTuple):
    """A row that is not blank, on the lines from `start` up to `stop`, counted from 0."""

    start: int
    stop: int
    cells: list[str]


class Lines:
    """The lines of UTF-8 text. A million strings would take longer to make than to read."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        ending = len(text[-64:]) - len(text[-64:].rstrip(b"\n"))  # Stripping it all would copy it.
        body = np.frombuffer(text, np.uint8)[: len(text) - ending]

        def starts_after(at: int) -> Array:
            return np.flatnonzero(body[at : at + _BLOCK_BYTES] == ord("\n")) + (at + 1)

        later = spread(starts_after, range(0, len(body), _BLOCK_BYTES))
        self.starts = np.concatenate([[0], *later, [len(body) + 1]])
        self.delimiter = _find_delimiter(self._from_the_end())

    def __len__(self) -> int:
        return len(self.starts) - 1

    def rows(self, places: Iterable[int]) -> Iterator[Row]:
        """Yield the rows that start at `places`, which ascend. A quoted cell may span lines."""
        stop = 0
        for start in places:
            if start >= stop:
                line = self._line(start)
                cells, stop = (
                    self._unquoted(start) if '"' in line else (self._split(line), start + 1)
                )
                if any(cells := list(map(str.strip, cells))):
                    yield Row(start, stop, cells)

    def last_width(self) -> int:
        """Count the cells of the last line that is not blank, without heed to what it continues."""
        return len(self._split(re.sub(r'"[^"]*"', "q", next(self._from_the_end(), "q"))))

    def _split(self, line: str) -> list[str]:
        return line.split(None if self.delimiter == " " else self.delimiter)

    def _line(self, place: int) -> str:
        return self.text[self.starts[place] : self.starts[place + 1] - 1].decode(errors="replace")

    def _from_the_end(self) -> Iterator[str]:
        return filter(str.strip, map(self._line, reversed(range(len(self)))))

    def _unquoted(self, start: int) -> tuple[list[str], int]:
        later = iter(range(start + 1, len(self) + 1))
        rest = (" " + self._line(place) for place in later if place < len(self))
        lines = chain([self._line(start)], rest)
        with suppress(csv.Error):  # The cell outgrew the reader's limit.
            cells = next(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True))
            if stop := next(later, None):
                return cells, stop
        raise ValueError(f"row {start + 1} opens a quote that is not closed")


def _find_delimiter(last_lines: Iterable[str]) -> str:
    """The end of a file is free of titles, so it shows best what separates the cells."""
    sample: list[str] = []
    for line in last_lines:
        sample.insert(0, line.strip(" ")[:_SAMPLE_CHARACTERS] + "\n")
        if len(sample) == _SAMPLE_LINES or sum(map(len, sample)) > _SAMPLE_CHARACTERS:
            break
    if not sample:
        return ONE_COLUMN
    dialect = clevercsv.Detector().detect("".join(sample), delimiters=_DELIMITERS)
    if dialect is None:
        raise ValueError("its separator is unclear; expected commas, semicolons or tabs")
    return dialect.delimiter or ONE_COLUMN
