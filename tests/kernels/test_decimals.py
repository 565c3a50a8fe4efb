import numpy as np
import pytest

from hopfield.kernels.decimals import NAME, SKIP, read_decimals


def read_lines(lines, separator, targets):
    encoded = [f"{line}\n".encode() for line in lines]
    starts, values = np.cumsum([0, *map(len, encoded)]), np.empty((len(lines), max(targets) + 1))
    plain, names = read_decimals(
        b"".join(encoded), starts, separator, ".", np.array(targets), values
    )
    return values, np.flatnonzero(~plain), names


def read(cells):
    values, left, _ = read_lines([f"name;1;{cell}" for cell in cells], ";", [SKIP, 1, 0])
    return values[:, 0], left


@pytest.mark.parametrize("style", ["{!r}", "{:.18e}", "{:.6f}", "{:+.9E}", " {:.0f} "])
def test_numbers_are_rounded_as_python_rounds_them(style):
    random = np.random.default_rng(0)
    numbers = random.standard_normal(20_000) * 10.0 ** random.integers(-30, 12, 20_000)
    cells = list(map(style.format, numbers.tolist()))
    values, left = read(cells)
    assert len(left) == 0
    assert values.tobytes() == np.array(list(map(float, cells))).tobytes()


def test_marks_for_unknown_give_nan():
    values, left = read(["", " ", "?", "NA", "nan", "NaN", "#N/A", "n/a", "NULL", "None", '""'])
    assert len(left) == 0
    assert np.isnan(values).all()


def test_truth_values_are_one_and_zero():
    values, left = read(["TRUE", "true ", "False"])
    assert (values.tolist(), len(left)) == ([1, 1, 0], 0)


def test_names_lose_their_quotes():
    values, left, names = read_lines(['é,x,"1"', '"a,""b""", "y,z" ,2'], ",", [NAME, SKIP, 0])
    assert (values.tolist(), len(left), names) == ([[1], [2]], 0, 'é\na,"b"\n')


def test_spaces_in_a_row_are_one_separator():
    values, left, _ = read_lines(["  1   2 ", "1 ", "1-2", "NA ?"], " ", [0, 1])
    assert (values[0].tolist(), left.tolist()) == ([1, 2], [1, 2, 3])


def test_whatever_is_in_doubt_is_left():
    cells = ["-", ".", "1e", "1e+", "1.2.3", "1 2", "e5", "1,5", "N", "nano", "??", "é", "1e999"]
    cells += ["9007199254740993", "truer", "fals", "1;2", "1" * 20, "1e" + "0" * 30, '"1', '"1"2']
    assert read(cells)[1].tolist() == list(range(len(cells)))
