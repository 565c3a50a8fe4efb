"""A table's text as rows of cells, and what a single cell says."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

import clevercsv

SEPARATOR = "\x01"
"""What stands between the cells of a `Row` once its quotes or its padding are gone."""

_DELIMITERS = [",", ";", "\t", "|", " "]
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 30, 4000
_UNKNOWN = {"", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_WORDS = {"true": 1.0, "false": 0.0, "inf": math.inf, "+inf": math.inf, "-inf": -math.inf}
_POINT_DIGITS = r"(\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d*)?|\.\d+"
# Beside decimal commas, 1.234 might be a fraction or thousands, so only 1.234,5 is allowed.
_COMMA_DIGITS = r"(\d+|\d{1,3}([ ']\d{3})+)(,\d*)?|(\d{1,3}(\.\d{3})+)?,\d+"
_NUMBERS = {
    mark: re.compile(rf"[+-]?({digits})(e[+-]?\d+)?")
    for mark, digits in {".": _POINT_DIGITS, ",": _COMMA_DIGITS}.items()
}
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUANTITY = re.compile(r"[-+(<>~$€£¥ ]*\d[\d., ]*(?:[-)%$€£¥*]|[^\d\s]{1,3}| [^\d\s]{1,6})")


class Row(NamedTuple):
    """A row that is not blank, and the line of the file, from 1, on which it starts."""

    line: int
    text: str
    separator: str

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split(self.separator)]

    @property
    def width(self) -> int:
        return self.text.count(self.separator) + 1

    def cell(self, place: int) -> str:
        return "".join(self.text.split(self.separator, place + 1)[place : place + 1]).strip()


def find_delimiter(lines: list[str]) -> str | None:
    """Return what separates the cells of `lines`, or None if nothing clearly does."""
    sample: list[str] = []
    # The end of a file is free of titles.
    for line in filter(str.strip, reversed(lines)):
        sample.insert(0, line.strip(" ")[:_SAMPLE_CHARACTERS] + "\n")
        if len(sample) == _SAMPLE_LINES or sum(map(len, sample)) > _SAMPLE_CHARACTERS:
            break
    dialect = clevercsv.Detector().detect("".join(sample), delimiters=_DELIMITERS)
    return None if dialect is None else dialect.delimiter or SEPARATOR


def split_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Yield the rows of `lines` that are not blank. A quoted cell may span several lines."""
    numbered, blank = enumerate(lines, 1), re.compile(rf"[\s{delimiter}{SEPARATOR}]*")
    for number, line in numbered:
        if '"' in line:
            rest = (" " + later for _, later in numbered)
            reader = csv.reader(chain([line], rest), delimiter=delimiter, skipinitialspace=True)
            row = Row(number, SEPARATOR.join(next(reader)), SEPARATOR)
        elif delimiter == " ":
            row = Row(number, SEPARATOR.join(line.split()), SEPARATOR)
        else:
            row = Row(number, line, delimiter)
        if not blank.fullmatch(row.text):
            yield row


@lru_cache(maxsize=2**12)
def read_number(cell: str, decimal: str) -> float | None:
    """Return the value of `cell`: NaN if it is marked unknown, and None if it is no number."""
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-")
    if text in _UNKNOWN:
        return math.nan
    if not _NUMBERS[decimal].fullmatch(text):
        return _WORDS.get(text)
    return float(re.sub(rf"[^\de+\-{decimal}]", "", text).replace(",", "."))


@lru_cache(maxsize=2**12)
def kind(cell: str) -> Literal["number", "unknown", "text"]:
    """Say what `cell` is, under either decimal mark."""
    value = read_number(cell, ".")
    if value is None:
        return "text" if read_number(cell, ",") is None else "number"
    return "unknown" if math.isnan(value) else "number"


def is_quantity(cell: str) -> bool:
    """Is `cell` a number with something attached, such as `12 kg` or `$3`, and so not a name?"""
    return _QUANTITY.fullmatch(cell) is not None


def decimal_marks(cells: Iterable[str]) -> list[str]:
    """Return the decimal marks that the first telling cell allows: both, if no cell tells."""
    for cell in cells:
        marks = [mark for mark in ".," if read_number(cell, mark) is not None]
        if len(marks) == 1:
            return marks
    return [".", ","]


def guarded(text: str) -> str:
    """Keep a spreadsheet from running `text` as a formula, with a leading apostrophe."""
    return "'" + text if _FORMULA.match(text) and not re.fullmatch(r"[+-][\d.]+", text) else text


def unguarded(text: str) -> str:
    """Undo `guarded`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
