"""One pattern file as a batch of patterns, with a record of where each came from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hopfield import io
from hopfield.arguments import Array
from hopfield.errors import FormatError
from hopfield.io import arrays
from hopfield.io.listing import OTHER_FORMATS, Kind, kind_of


@dataclass(slots=True)
class Source:
    """A file that patterns were read from, and how to write others like it."""

    path: Path
    kind: Kind
    count: int
    shape: tuple[int, ...]
    """The shape of one pattern in the file."""
    table: "io.Table | None" = None
    single: bool = False
    """The file is one pattern, with no axis that counts patterns."""
    deep: bool = False
    transparent: bool = False

    def origins(self) -> list[str]:
        """Name each pattern: `a.png`, `rows.csv:7` for row 7 of the file, or `array.npy[0]`."""
        path = str(self.path)
        if self.table:
            return [f"{path}:{line}" for line in self.table.lines.tolist()]
        if self.single:
            return [path]
        return [f"{path}[{index}]" for index in range(self.count)]

    def labels(self) -> list[str | None]:
        """Return each pattern's label: an image's file name, or a row's name."""
        if self.table and self.table.names:
            names = self.table.names
            return list(names) if all(names) else [name or None for name in names]
        return [self.path.stem if self.single else None] * self.count


@dataclass(frozen=True)
class Reading:
    """How files are to be read. See `read_patterns`."""

    shape: tuple[int, ...] | None
    size: tuple[int, int] | None
    holes: bool
    header: bool | None
    labels: str | None


def read_source(path: Path, reading: Reading) -> tuple[Source, Array]:
    """Return a file's description and its patterns, of shape (count, ...)."""
    kind = kind_of(path)
    if kind is None and path.suffix.lower() in OTHER_FORMATS:
        raise FormatError(f"{path} is not a pattern file; expected an image, CSV, TSV, .npy or IDX")
    return _READERS[kind or "table"](path, reading)


# The names of `io` load on first use, so reading images pays nothing for the table libraries.


def _image(path: Path, reading: Reading) -> tuple[Source, Array]:
    pixels, deep, transparent = io.read_image(path, reading.size, reading.holes)
    return Source(path, "image", 1, pixels.shape, None, True, deep, transparent), pixels[None]


def _table(path: Path, reading: Reading) -> tuple[Source, Array]:
    width = math.prod(reading.shape) if reading.shape else None
    table = io.read_table(path, header=reading.header, labels=reading.labels, width=width)
    return Source(path, "table", len(table.values), table.values.shape[1:], table), table.values


def _npy(path: Path, reading: Reading) -> tuple[Source, Array]:
    array = arrays.read_npy(path)
    single = array.ndim == 1 or array.shape == reading.shape
    batch = array[None] if single else array
    return Source(path, "npy", len(batch), batch.shape[1:], single=single), batch


def _idx(path: Path, reading: Reading) -> tuple[Source, Array]:
    batch = arrays.read_idx(path)
    return Source(path, "idx", len(batch), batch.shape[1:]), batch


_READERS: dict[Kind, Callable[[Path, Reading], tuple[Source, Array]]] = {
    "image": _image,
    "table": _table,
    "npy": _npy,
    "idx": _idx,
}
