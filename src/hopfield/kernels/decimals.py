"""Reading millions of plain decimal numbers, each to the float that `float` would give."""

from fractions import Fraction
from functools import cache

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel, inline
from hopfield.kernels.simd import item, lane, load, lowest_bit, reinterpret, to_bits

_MOST_EXPONENT = 100
_MOST_DIGITS = 19  # What 64 bits hold.
_NEWLINE, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _E = b'\n "+-0e'
_LOWER_CASE = 0x20
_WORD = 8
_SCALES = 10 ** np.arange(_WORD + 1, dtype=np.uint64)
_SPELLINGS = [b"false", b"true", b"?", b"nan", b"na", b"n/a", b"#n/a", b"null", b"none"]
_WORDS = np.array(
    [
        (int.from_bytes(word, "little"), int.from_bytes(word.upper(), "little"), len(word))
        for word in _SPELLINGS
    ]
)

SKIP, NAME = -1, -2
"""The targets of cells that hold no value."""


def read_decimals(
    text: bytes, starts: Array, separator: str, mark: str, targets: Array, values: Array
) -> tuple[Array, str]:
    """Fill `values` (lines, columns) from lines of cells, which may be in quotes.

    Args:
        text: UTF-8.
        starts: Where each line starts, and where one more would.
        separator: The ASCII character between cells. Spaces in a row count as one.
        mark: The decimal mark.
        targets: For each cell that a line must have, its column in `values`, `SKIP` or one `NAME`.
        values: An empty cell, `?`, `NA` and the like give NaN, and `TRUE` and `FALSE` 1 and 0.

    Returns:
        Whether each line was plain, with a known value; and the names, each with a line end.
    """
    padding = b"\n" * (_WORD + 1)  # Digits are loaded a word at a time.
    part = np.frombuffer(b"".join([memoryview(text)[starts[0] : starts[-1]], padding]), np.uint8)
    plain, names = np.empty(len(values), np.bool_), np.empty(len(part), np.uint8)
    signs, powers = (ord(separator), ord(mark)), _powers_of_ten()
    size = _read(part, starts - starts[0], signs, targets, powers, values, plain, names)
    return plain, names[:size].tobytes().decode(errors="replace")


@cache
def _powers_of_ten() -> Array:
    """Each power as the sum of two floats."""
    exact = [Fraction(10) ** power for power in range(-_MOST_EXPONENT, _MOST_EXPONENT + 1)]
    return np.array([(float(power), float(power - Fraction(float(power)))) for power in exact])


@bare_kernel
def _read(
    text: Array,
    starts: Array,
    signs: tuple[int, int],
    targets: Array,
    powers: Array,
    values: Array,
    plain: Array,
    names: Array,
) -> int:
    (separator, mark), size = signs, 0
    bare_mark, spaced = -1 if mark == separator else mark, separator == _SPACE
    for row in range(len(plain)):
        at, known, whole = starts[row], False, False
        for cell in range(len(targets)):
            target, start = targets[cell], _past_spaces(text, at)
            at, quoted = start, _byte(text, start) == _QUOTE
            if quoted:
                at = _past_spaces(text, start + 1)
            if target < 0:
                at, end = _copy_text(text, at, quoted, separator, names, size)
                size = end if target == NAME else size
            elif _byte(text, start) == separator:
                values[row, target] = np.nan
            else:
                value, stop = _number(text, at, mark if quoted else bare_mark, powers)
                if stop == at:
                    value, stop = _word(text, at)
                values[row, target], at, known = value, stop, known | (value == value)
            if quoted:
                if _byte(text, at) != _QUOTE:
                    break
                at += 1
            if spaced and at == start:
                break
            if cell == len(targets) - 1:
                whole = _byte(text, _past_spaces(text, at)) == _NEWLINE
            elif _byte(text, at) != separator:
                at = _past_spaces(text, at)
                if _byte(text, at) != separator:
                    break
            at += 1
        plain[row] = whole and known
        names[size] = _NEWLINE
        size += 1
    return size


@inline
def _copy_text(
    text: Array, at: int, quoted: bool, separator: int, names: Array, size: int
) -> tuple[int, int]:
    """Append the text of a cell to `names[:size]`. Return where it stops, and the new size."""
    end = _QUOTE if quoted else separator
    while _byte(text, at) != _NEWLINE:
        byte = _byte(text, at)
        if quoted and byte == _QUOTE and _byte(text, at + 1) == _QUOTE:
            at += 1
        elif byte == end or (end == _SPACE and byte < _SPACE):
            break
        names[size] = byte
        at, size = at + 1, size + 1
    return at, size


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
    letters = np.int64(lane(reinterpret(load(text, at, _WORD), np.uint64), 0))
    for place in range(len(_WORDS)):
        lower, upper, length = _WORDS[place, 0], _WORDS[place, 1], _WORDS[place, 2]
        if (letters | (lower ^ upper)) & ((1 << 8 * length) - 1) == lower:
            return float(place) if place < 2 else np.nan, at + length
    return np.nan, at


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
    # Most fractions start with one digit, and a predicted branch need not wait for a count.
    digits, at = np.uint64(_byte(text, first) - _ZERO), first + 1
    if digits > 9 or _byte(text, at) != mark:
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
