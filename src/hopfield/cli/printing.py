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
    columns = [_padded(list(map(str, column))) for column in zip(*rows, strict=True)]
    print("\n".join(map(str.rstrip, map("  ".join, zip(*columns, strict=True)))))


def _padded(cells: list[str]) -> list[str]:
    joined = "".join(cells)
    if joined.isascii() and joined.isprintable():
        width = max(map(len, cells))
        return [cell.ljust(width) for cell in cells]
    cells = list(map(plain, cells))
    widths = list(map(cell_len, cells))
    width = max(widths)
    return [cell + " " * (width - own) for cell, own in zip(cells, widths, strict=True)]


def print_json(value: object) -> None:
    """Print strict JSON: NumPy values become plain ones, and NaN and infinities become null."""
    try:
        text = json.dumps(value, allow_nan=False, default=_jsonable)
    except ValueError:  # Visiting every value is slow, so it is done only to replace a NaN.
        text = json.dumps(_jsonable(value))
    print(text)


def _jsonable(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
