"""Results go to standard output and remarks to standard error. Users' text is never markup."""

import json
import math
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji are spelled with them.


def plain(value: object) -> str:
    """Return `value` as one line, with whatever could steer a terminal spelled as an escape."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(letter if _is_harmless(letter) else repr(letter)[1:-1] for letter in text)


def _is_harmless(letter: str) -> bool:
    return letter.isprintable() or letter in _JOINERS or unicodedata.category(letter) == "Zs"


def say(line: object) -> None:
    """Print one line of a result."""
    print(plain(line))


def note(line: object) -> None:
    """Print one line that is no part of the result."""
    print(plain(line), file=sys.stderr)


def count(number: int, noun: str) -> str:
    """Return "1 pattern" or "1,200 patterns"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Print rows of equal length in aligned columns. A heading is simply the first row."""
    cells = [[plain(value) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        pairs = zip(row, widths, strict=True)
        print("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in pairs).rstrip())


def print_json(value: object) -> None:
    """Print strict JSON: NumPy values become plain ones, and NaN and infinities become null."""
    print(json.dumps(_jsonable(value)))


def _jsonable(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
