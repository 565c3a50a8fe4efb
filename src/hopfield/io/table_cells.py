"""A table's text as rows of cells, and what a single cell says."""

import csv
import math
import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, compress, count, repeat
from operator import contains
from typing import Literal, NamedTuple

import clevercsv

SEPARATOR = "\x01"
"""What stands between the cells of a `Row` once its quotes or its padding are gone."""

_DELIMITERS = [",", ";", "\t", "|", " "]
_SPACES = string.whitespace + "\xa0\u202f\u3000"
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


@dataclass(frozen=True)
class Rows:
    """Rows, kept as a list for each field: a million objects take longer to make than to read."""

    lines: list[int]
    texts: list[str]
    separators: str

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Row]:
        return map(Row, self.lines, self.texts, self.separators)

    def __getitem__(self, place: int) -> Row:
        return Row(self.lines[place], self.texts[place], self.separators[place])

    def part(self, span: slice) -> "Rows":
        return Rows(self.lines[span], self.texts[span], self.separators[span])

    def column(self, place: int) -> list[str]:
        """Return each row's cell at `place`."""
        pairs = zip(self.texts, self.separators, strict=True)
        return [(text + end * place).split(end, place + 1)[place].strip() for text, end in pairs]

    def containing(self, mark: str) -> Iterator[Row]:
        """Yield the rows that have `mark` within a cell."""
        if self.separators.count(mark) < len(self):
            places = (place for place, text in enumerate(self.texts) if mark in text)
            yield from (self[place] for place in places if self.separators[place] != mark)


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


def split_rows(lines: list[str], delimiter: str) -> Rows:
    """Return the rows of `lines` that are not blank. A quoted cell may span several lines."""
    texts, separators = lines.copy(), [delimiter] * len(lines)
    if delimiter == " ":
        texts = [SEPARATOR.join(line.split()) for line in lines]
        separators = [SEPARATOR] * len(lines)
    quoted = list(compress(count(), map(contains, lines, repeat('"'))))
    for place, text in _unquoted(lines, quoted, delimiter):
        texts[place], separators[place] = text, SEPARATOR
    filled = list(map(str.lstrip, texts, repeat(_SPACES + delimiter + SEPARATOR)))
    return Rows(
        list(compress(count(1), filled)),
        list(compress(texts, filled)),
        "".join(compress(separators, filled)),
    )


def _unquoted(lines: list[str], quoted: list[int], delimiter: str) -> Iterable[tuple[int, str]]:
    """Return the new text of the `quoted` lines, and blanks for those that a cell runs on into."""

    def rows_of(part: Iterable[str]) -> Iterator[str]:
        return map(SEPARATOR.join, csv.reader(part, delimiter=delimiter, skipinitialspace=True))

    with suppress(csv.Error):
        rows = list(rows_of([*(lines[place] for place in quoted), ""]))
        if len(rows) > len(quoted):  # No row took the next line, so each closes its own quotes.
            return zip(quoted, rows, strict=False)
    texts: dict[int, str] = {}
    for start in (place for place in quoted if place not in texts):
        later = iter(range(start + 1, len(lines) + 1))
        rest = (" " + "".join(lines[place : place + 1]) for place in later)
        with suppress(csv.Error):  # The cell outgrew the reader's limit.
            texts[start] = next(rows_of(chain([lines[start]], rest)))
        if start not in texts or (stop := next(later, None)) is None:
            raise ValueError(f"row {start + 1} opens a quote that is not closed")
        texts.update(dict.fromkeys(range(start + 1, stop), ""))
    return texts.items()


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
