"""Finding where a table's header, names and numbers are, from its first rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from hopfield.io.table_cells import is_quantity, kind, read_number

Cells = list[str]

# A column under one of these headings holds no values, even if it holds numbers.
_NAME_HEADINGS = ("label", "name")
_NUMBERING_HEADINGS = ("id", "index", "unnamed: 0")
_CODINGS = ({0, 1}, {-1, 1}, {0, 255})


class DoubtfulHeaderError(ValueError):
    """A first row of numbers may be a header or data."""


@dataclass(frozen=True)
class Layout:
    """Rows and columns are counted from 0, among the rows that are not blank."""

    start: int
    """The first row of data."""
    width: int
    least_width: int
    """The width without the empty columns that separators at the ends of rows make."""
    headings: Cells | None
    name_column: int | None
    value_columns: list[int]
    ignored_columns: list[int]


def find_layout(rows: list[Cells], header: bool | None, labels: str | None) -> Layout:
    """Lay out a table from its first `rows`. `header` and `labels` are those of `read_table`."""
    with_numbers = [row for row in rows if "number" in map(kind, row) and not _is_remark(row)]
    body = with_numbers or [row for row in rows if "number" in map(kind, row)]
    if not body:
        raise ValueError("it holds no numbers; expected a table with numbers in its rows")
    width = Counter(map(len, reversed(body))).most_common(1)[0][0]
    columns = list(islice(zip_longest(*body, fillvalue=""), width))
    numeric = [place for place, cells in enumerate(columns) if _is_numeric(cells, place)]
    if labels and labels.isdecimal():
        numeric = [place for place in numeric if place != int(labels) - 1]
    if len(numeric) == 1 and _are_bit_strings(columns[numeric[0]]):
        raise ValueError(
            f"{columns[numeric[0]][0][:40]!r} is several bits in one cell; "
            "expected commas or spaces between them"
        )

    if header is not False and _lacks_first_heading(rows, columns, numeric):
        rows = [["", *rows[0]], *rows[1:]]
    start, headings = _find_start(rows, numeric, width, header)
    if headings:
        headings = [headings[0].removeprefix("# "), *headings[1:]]
        width = max(width, _filled_width(headings))
        headings = (headings + [""] * width)[:width]
    text = sorted(set(range(len(columns))) - set(numeric))
    names = _name_columns(headings or [], text, width, labels)
    if headings and not headings[0] and any(columns[0]):  # The index of a data frame.
        names.append(0)
    return Layout(
        start=start,
        width=width,
        least_width=min(width, max(map(_filled_width, [*body, headings or []]))),
        headings=headings,
        name_column=names[0] if names else None,
        value_columns=sorted(set(range(width)) - set(names)),
        ignored_columns=[place for place in text if place != names[0]],
    )


def _filled_width(row: Cells) -> int:
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def _is_remark(row: Cells) -> bool:
    return row[0] == "#" or row[0].startswith("# ")


def _are_bit_strings(cells: tuple[str, ...]) -> bool:
    bits = re.compile(f"[01]{{{max(len(cells[0]), 4)}}}")
    return len(set(cells)) > 1 and all(map(bits.fullmatch, cells))


def _lacks_first_heading(
    rows: list[Cells], columns: list[tuple[str, ...]], numeric: list[int]
) -> bool:
    """Is the first row a header as R writes it, with no cell above the rows' names or numbers?"""
    top = rows[0]
    return (
        1 < len(top) == len(columns) - 1
        and all(columns[-1])
        and (0 not in numeric or (columns[0][0] == "1" and _counts_up(list(columns[0]))))
        and all(kind(cell) == "text" for cell in top)
        and not _is_remark(top)
        and top[0].casefold() not in _NAME_HEADINGS + _NUMBERING_HEADINGS
        and "number" in map(kind, rows[1])
    )


def _is_numeric(cells: tuple[str, ...], place: int) -> bool:
    """A stray word among numbers is a mistake to report, and so is a column of `12 kg`."""
    words = [cell for cell in cells if kind(cell) == "text"]
    if not words:
        return True
    # Names such as 1a or 2nd belong in the first column.
    quantities = sum(is_quantity(word) and not (place == 0 and word.isalnum()) for word in words)
    numbers = sum(kind(cell) == "number" for cell in cells)
    return numbers + quantities >= len(words) - quantities


def _name_columns(headings: Cells, text: list[int], width: int, labels: str | None) -> list[int]:
    """Return the columns that hold no values, with the best source of names first."""
    folded = [heading.casefold() for heading in headings]

    def under(*names: str) -> list[int]:
        return [folded.index(name) for name in names if name in folded]

    chosen = under(labels.casefold()) if labels else []
    if labels and not chosen:
        if not (labels.isdecimal() and 1 <= int(labels) <= width):
            raise ValueError(f"it has no column {labels!r}; expected a heading, or 1 to {width}")
        chosen = [int(labels) - 1]
    return chosen + under(*_NAME_HEADINGS) + text + under(*_NUMBERING_HEADINGS)


def _find_start(
    rows: list[Cells], numeric: list[int], width: int, header: bool | None
) -> tuple[int, Cells | None]:
    """Return the first row of data, and the header above it if there is one."""
    places = set(numeric)

    def values(row: Cells) -> Cells:
        return [cell for place, cell in enumerate(row) if cell and place in places]

    def is_prose(row: Cells) -> bool:
        kinds = Counter(map(kind, values(row)))
        return _is_remark(row) or kinds["text"] > kinds["number"] + kinds["unknown"]

    def is_above_data(row: Cells) -> bool:
        return is_prose(row) or not values(row)

    def is_full_data(row: Cells) -> bool:
        return len(row) >= width - 1 and not is_above_data(row)

    def distinct(place: int) -> int:
        return len(set(rows[place]) - {""})

    first = next((place for place, row in enumerate(rows) if is_full_data(row)), 0)
    filled = len(values(rows[first]))
    # A title, a row of groups or a row of units says less than the header beside it.
    candidates = [place for place in range(first) if is_prose(rows[place])]
    heading = max(reversed(candidates), key=distinct, default=None)
    if header is not False and heading is not None and 2 * len(values(rows[heading])) > filled:
        return candidates[-1] + 1, rows[heading]
    start = next((place for place, row in enumerate(rows) if not is_above_data(row)), 0)
    if header is None:
        header = _is_numeric_header(rows[start], [values(row) for row in rows[start:]])
    return (start + 1, rows[start]) if header else (start, None)


def _is_numeric_header(row: Cells, values: list[Cells]) -> bool:
    """Decide whether `row`, whose numbers are `values[0]`, is a header such as 0,1,2 or years."""
    top, below = values[0], [cell for cells in values[1:] for cell in cells]
    if not below:
        return False
    if any(cell.lower() in _NAME_HEADINGS + _NUMBERING_HEADINGS for cell in row):
        return True
    if not _counts_up(top) or any(map(_counts_up, values[1:2])):
        return False
    first = int(top[0])
    if not row[0] and all(row[1:]) and len(values[1]) == len(row) and first == 0:
        return True  # A data frame, with its index.
    usual = first in (0, 1) or 1800 <= first <= 2200
    seen = {read_number(cell, ".") for cell in below if kind(cell) != "unknown"}
    two_valued = len(top) > 2 and any(seen <= coding for coding in _CODINGS)
    fractions = not any(cell.lstrip("-").isdecimal() for cell in below)
    if usual and len(below) >= 8 and (fractions or two_valued):
        return True
    if len(top) >= (3 if usual and first != 1 else 6):
        raise DoubtfulHeaderError(
            f"its first row counts {top[0]}, {top[1]}, {top[2]}..., so it may be a header or "
            "data; say which with --header or --no-header (header= in Python)"
        )
    return False


def _counts_up(cells: Cells) -> bool:
    return (
        len(cells) > 1
        and all(cell.isdecimal() and len(cell) < 20 for cell in cells)
        and all(int(after) - int(before) == 1 for before, after in pairwise(cells))
    )
