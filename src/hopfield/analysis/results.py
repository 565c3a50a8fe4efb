"""The tables that measurements return."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from hopfield.arguments import Array
from hopfield.io.atomic import FilePath, replacing
from hopfield.io.table_cells import guarded
from hopfield.memories.base import Memory

_SHOWN = 40


class Columns(dict[str, Array]):
    """Named arrays of one length. Being a dict, it is accepted by `pandas.DataFrame`."""

    def rows(self) -> list[dict[str, Any]]:
        """The table as a dict of plain Python values for each row."""
        values = (column.tolist() for column in self.values())
        return [dict(zip(self, row, strict=True)) for row in zip(*values, strict=True)]

    def cells(self, most: int | None = None) -> list[list[str]]:
        """The headings, and then the first `most` rows, as text with rounded numbers."""
        head = Columns({name: column[:most] for name, column in self.items()})
        return [list(self), *([_rounded(value) for value in row.values()] for row in head.rows())]

    def to_csv(self, path: FilePath) -> None:
        """Write the table, at full precision, replacing any file at `path`."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(self)
        for row in self.rows():
            writer.writerow(
                guarded(value) if isinstance(value, str) else value for value in row.values()
            )
        content = text.getvalue()
        with replacing(path, durable=False) as file:
            file.write(content.encode("ascii" if content.isascii() else "utf-8-sig"))

    def __repr__(self) -> str:
        cells = self.cells(_SHOWN)
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        hidden = max(map(len, self.values()), default=0) - _SHOWN
        return "\n".join(lines + [f"and {hidden:,} more rows"] * (hidden > 0))


class Sweep(Columns):
    """The table of a sweep, with what it was measured on."""

    def __init__(
        self,
        columns: Mapping[str, Array],
        memory: Memory,
        settings: dict[str, Any],
        trials: Array,
        overlaps: Array,
    ) -> None:
        super().__init__(columns)
        self.memory = memory
        """An empty memory of the kind that was measured."""
        self.settings = settings
        """The sweep's fixed arguments, such as `neurons` and `overlap`."""
        self.trials = trials
        """The share of cues that succeeded in each trial, shape (rows, trials)."""
        self.overlaps = overlaps
        """The mean final overlap in each trial, shape (rows, trials)."""


class Attractors(Columns):
    """A table with a row for each attractor, the one with the largest basin first."""

    def __init__(self, columns: Mapping[str, Array], states: Array, ends: Array) -> None:
        super().__init__(columns)
        self.states = states
        """Each attractor, in the memory's shape and coding. One state stands for a cycle."""
        self.ends = ends
        """For each start, the row in which it ended, or −1 if that is none of them."""

    def where(self, chosen: Array) -> "Attractors":
        """The rows where `chosen` is true, as in `found.where(found["kind"] == "mixture")`."""
        renumbered = np.append(np.where(chosen, np.cumsum(chosen) - 1, -1), -1)
        columns = {name: column[chosen] for name, column in self.items()}
        return Attractors(columns, self.states[chosen], renumbered[self.ends])


def _rounded(value: object) -> str:
    return f"{value:z.4g}" if isinstance(value, float | np.floating) else str(value)
