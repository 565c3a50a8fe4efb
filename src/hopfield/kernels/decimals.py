"""Reading millions of plain decimal numbers, each to the float that `float` would give."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel, inline
from hopfield.kernels.simd import item, lane, load, lowest_bit, reinterpret, to_bits

_MOST_EXPONENT = 100
_MOST_DIGITS = 19  # What 64 bits hold.
_NEWLINE, _SPACE, _PLUS, _MINUS, _ZERO, _QUESTION, _E = b"\n +-0?e"
_FALSE, _TRUE, _NA, _NAN = (int.from_bytes(word, "little") for word in b"false true na nan".split())
_LOWER_CASE, _LOWER_CASES = 0x20, 0x2020202020
_WORD = 8
_SCALES = 10 ** np.arange(_WORD + 1, dtype=np.uint64)


def read_decimals(
    lines: Sequence[str], separators: str, mark: str, targets: Array, values: Array
) -> Array:
    """Fill `values` (lines, columns) from `lines`, and return the lines that were not plain.

    Args:
        lines: Rows of cells, with no line end among them.
        separators: For each line, the ASCII character between its cells.
        mark: The decimal mark.
        targets: For each cell that a line must have, its column in `values`, or -1 to skip it.
        values: An empty cell, `?`, `NA` and `NaN` give NaN, and `TRUE` and `FALSE` 1 and 0.
    """
    text = "\n".join(lines).encode(errors="replace")
    return read_encoded(text, separators, mark, targets, values)


def read_encoded(lines: bytes, separators: str, mark: str, targets: Array, values: Array) -> Array:
    """Do what `read_decimals` does, for exactly `len(values)` lines that are joined as bytes."""
    padding = b"\n" * (_WORD + 1)  # Digits are loaded a word at a time.
    text = np.frombuffer(lines + padding, np.uint8)
    plain = np.ones(len(values), np.bool_)
    between = np.frombuffer(separators.encode(), np.uint8)
    _read(text, between, ord(mark), targets, _powers_of_ten(), values, plain)
    return np.flatnonzero(~plain)


@cache
def _powers_of_ten() -> Array:
    """Each power as the sum of two floats."""
    exact = [Fraction(10) ** power for power in range(-_MOST_EXPONENT, _MOST_EXPONENT + 1)]
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in exact])


@bare_kernel
def _read(
    text: Array,
    between: Array,
    mark: int,
    targets: Array,
    powers: Array,
    values: Array,
    plain: Array,
) -> None:
    at = 0
    for row in range(len(plain)):
        separator = between[row]
        own_mark = -1 if mark == separator else mark
        for cell in range(len(targets)):
            if targets[cell] < 0:
                while _byte(text, at) != separator and _byte(text, at) != _NEWLINE:
                    at += 1
            else:
                at = _past_spaces(text, at)
                values[row, targets[cell]], stop = _number(text, at, own_mark, powers)
                if stop == at:
                    values[row, targets[cell]], stop = _word(text, at)
                at = _past_spaces(text, stop)
            if _byte(text, at) != (separator if cell < len(targets) - 1 else _NEWLINE):
                plain[row] = False
                while _byte(text, at) != _NEWLINE:
                    at += 1
                at += 1
                break
            at += 1


@inline
def _byte(text: Array, at: int) -> int:
    return int(item(text, at))


@inline
def _past_spaces(text: Array, at: int) -> int:
    while _byte(text, at) == _SPACE:
        at += 1
    return at


@inline
def _word(text: Array, at: int) -> tuple[float, int]:
    """Return the value of the word at `at` and where it stops, or NaN and `at` if it is none."""
    letters = np.int64(lane(reinterpret(load(text, at, _WORD), np.uint64), 0)) | _LOWER_CASES
    if letters & 0xFFFFFFFFFF == _FALSE:
        return 0.0, at + 5
    if letters & 0xFFFFFFFF == _TRUE:
        return 1.0, at + 4
    if letters & 0xFFFF == _NA:
        return np.nan, at + 2 + (letters & 0xFFFFFF == _NAN)
    return np.nan, at + (_byte(text, at) == _QUESTION)


@inline
def _digits(text: Array, at: int, number: np.uint64) -> tuple[np.uint64, int]:
    """Append a run of digits to `number`, eight at a time, so that its length costs no branch."""
    while True:
        digits = load(text, at, _WORD) - _ZERO
        count = lowest_bit(to_bits(digits > 9) | np.uint64(1 << _WORD))
        half = np.uint64(4 * (_WORD - count))  # One shift cannot clear all 64 bits.
        word = lane(reinterpret(digits, np.uint64), 0) << half << half
        word = _merged(word, 8, 10, 0x00FF00FF00FF00FF)
        word = _merged(word, 16, 100, 0x0000FFFF0000FFFF)
        word = _merged(word, 32, 10_000, 0x00000000FFFFFFFF)
        number, at = number * item(_SCALES, count) + word, at + count
        if count < _WORD:
            return number, at


@inline
def _merged(word: np.uint64, bits: int, scale: int, mask: int) -> np.uint64:
    """Join each pair of fields of `bits` bits into one number, the lower field leading."""
    return (word * np.uint64(scale) + (word >> np.uint64(bits))) & np.uint64(mask)


@inline
def _sign(text: Array, at: int) -> tuple[int, int]:
    negative = _byte(text, at) == _MINUS
    return 1 - 2 * negative, at + (negative | (_byte(text, at) == _PLUS))


@inline
def _number(text: Array, start: int, mark: int, powers: Array) -> tuple[float, int]:
    """Return the number at `start` and where it stops, or NaN and `start` if in any doubt."""
    sign, first = _sign(text, start)
    digits, at = _digits(text, first, np.uint64(0))
    count, exponent = at - first, 0
    if _byte(text, at) == mark:
        digits, stop = _digits(text, at + 1, digits)
        exponent = at + 1 - stop
        count, at = count - exponent, stop
    if count == 0:
        return np.nan, start
    while count > _MOST_DIGITS and (_byte(text, first) == _ZERO or _byte(text, first) == mark):
        count -= _byte(text, first) == _ZERO
        first += 1
    if _byte(text, at) | _LOWER_CASE == _E:
        direction, first = _sign(text, at + 1)
        power, at = _digits(text, first, np.uint64(0))
        if not 0 < at - first < 5:
            return np.nan, start
        exponent += direction * int(np.int64(power))
    if count > _MOST_DIGITS or abs(exponent) > _MOST_EXPONENT:
        return np.nan, start
    if count <= 15 and exponent == 0:
        return sign * float(np.int64(digits)), at
    if count <= 15 and -22 <= exponent <= 0:  # Both floats are exact, so one rounding happens.
        return sign * (float(digits) / powers[_MOST_EXPONENT - exponent, 0]), at
    row = _MOST_EXPONENT + exponent
    value = _product(digits, powers[row, 0], powers[row, 1])
    return sign * value, start if np.isnan(value) else at


@inline
def _halves(value: float) -> tuple[float, float]:
    scaled = value * (2**27 + 1)
    high = scaled - (scaled - value)
    return high, value - high


@inline
def _product(digits: np.uint64, power: float, remainder: float) -> float:
    """Round digits × (power + remainder) by Dekker's product. NaN if it is too near a tie."""
    tail = digits & np.uint64(2**11 - 1)
    head = float(digits - tail)
    whole = head + float(tail)
    rest = float(tail) - (whole - head)
    product = whole * power
    (a, b), (c, d) = _halves(whole), _halves(power)
    error = (a * c - product) + a * d + b * c + b * d + (whole * remainder + rest * power)
    doubt = product * 2.0**-90
    below, above = product + (error - doubt), product + (error + doubt)
    return below if below == above else np.nan
