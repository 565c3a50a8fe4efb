"""What a single cell of a table says."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

_UNKNOWN = {"", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_WORDS = {"true": 1.0, "false": 0.0, "inf": math.inf, "+inf": math.inf, "-inf": -math.inf}
_POINT_DIGITS = r"(\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d*)?|\.\d+"
# Beside decimal commas, 1.234 might be a fraction or thousands, so only 1.234,5 is allowed.
_COMMA_DIGITS = r"(\d+|\d{1,3}([ ']\d{3})+)(,\d*)?|(\d{1,3}(\.\d{3})+)?,\d+"
_NUMBERS = {
    mark: re.compile(rf"[+-]?({digits})(e[+-]?\d+)?")
    for mark, digits in {".": _POINT_DIGITS, ",": _COMMA_DIGITS}.items()
}
_PLAIN = re.compile(r"-?\d+(\.\d*)?")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUANTITY = re.compile(
    r"[-+(<>~$€£¥ ]*\d[\d., ]*(?:[-)%$€£¥*]|[^\d\s]{1,3}| [^\d\s]{1,6})"
    r"|[-+]?[<>~$€£¥][-+ ]?\d[\d., ]*"
)


@lru_cache(maxsize=2**12)
def read_number(cell: str, decimal: str) -> float | None:
    """Return the value of `cell`: NaN if it is marked unknown, and None if it is no number."""
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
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
