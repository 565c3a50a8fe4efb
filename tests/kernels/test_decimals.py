import numpy as np
import pytest

from hopfield.kernels.decimals import read_decimals


def read(cells):
    values = np.empty((len(cells), 1))
    lines = [f"name;{cell}" for cell in cells]
    return values[:, 0], read_decimals(lines, ";" * len(lines), ".", np.array([-1, 0]), values)


@pytest.mark.parametrize("style", ["{!r}", "{:.18e}", "{:.6f}", "{:+.9E}", " {:.0f} "])
def test_numbers_are_rounded_as_python_rounds_them(style):
    random = np.random.default_rng(0)
    numbers = random.standard_normal(20_000) * 10.0 ** random.integers(-30, 12, 20_000)
    cells = list(map(style.format, numbers.tolist()))
    values, left = read(cells)
    assert len(left) == 0
    assert values.tobytes() == np.array(list(map(float, cells))).tobytes()


def test_marks_for_unknown_give_nan():
    values, left = read(["", " ", "?", "NA", "nan", "NaN"])
    assert len(left) == 0
    assert np.isnan(values).all()


def test_truth_values_are_one_and_zero():
    values, left = read(["TRUE", "true ", "False"])
    assert (values.tolist(), len(left)) == ([1, 1, 0], 0)


def test_whatever_is_in_doubt_is_left():
    cells = ["-", ".", "1e", "1e+", "1.2.3", "1 2", "e5", "1,5", "N", "nano", "??", "é", "1e999"]
    cells += ["9007199254740993", "truer", "fals", "1;2", "1" * 20, "1e" + "0" * 30]
    assert read(cells)[1].tolist() == list(range(len(cells)))
