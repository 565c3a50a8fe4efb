import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image
from scipy import ndimage, signal
from scipy.optimize import lsq_linear

from hopfield.optimize import analog


@pytest.mark.parametrize("bits", [1, 4, 7])
def test_the_triangular_converter_is_exact_from_every_start(bits):
    levels, starts = np.meshgrid(np.arange(-2, 2**bits + 2, 0.125), np.arange(2**bits))
    nearest = np.clip(np.floor(levels + 0.5), 0, 2**bits - 1)
    np.testing.assert_array_equal(analog.digitize(levels, bits, start=starts), nearest)


def test_the_converter_is_exact_next_to_a_threshold():
    halves = np.array([0, 1, 2**31, 2**52 - 2]) + 0.5
    np.testing.assert_array_equal(analog.digitize(halves, 52), halves + 0.5)
    np.testing.assert_array_equal(analog.digitize(np.nextafter(halves, 0), 52), halves - 0.5)


def test_the_original_converter_rests_in_local_minima_of_its_energy():
    levels, starts = np.meshgrid(np.arange(16), np.arange(16))
    codes = analog.digitize(levels, circuit="original", start=starts)
    values = 2 ** np.arange(4)
    weights = -np.outer(values, values) * (1 - np.eye(4))
    neurons = (codes[..., None] & values) > 0
    fields = neurons @ weights + levels[..., None] * values - values**2 / 2
    np.testing.assert_array_equal(neurons, fields > 0)
    assert (codes[7, 8], codes[8, 7]) == (7, 8)  # Seven and eight trap each other.


def gaussian(width, reach):
    line = signal.windows.gaussian(2 * reach + 1, width)
    return np.outer(line, line) / line.sum() ** 2


@pytest.mark.parametrize("blur", [gaussian(1.5, 4), np.eye(7)[:, :5] / 5])
@pytest.mark.parametrize(("dtype", "scale"), [(np.uint8, 1), (np.uint16, 257), (np.float32, 0.004)])
def test_restoration_gains_two_decibels(blur, dtype, scale):
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        truth = np.array(Image.open(file).convert("L"), float)[140:300, 170:350]
    noise = np.random.default_rng(0).normal(0, 2, truth.shape)
    seen = (np.clip(ndimage.convolve(truth, blur) + noise, 0, 255).round() * scale).astype(dtype)
    restored = analog.restore(seen, blur)
    assert restored.dtype == dtype
    before, after = (np.mean((picture / scale - truth) ** 2) for picture in (seen, restored))
    assert 10 * np.log10(before / after) > 2


def test_restoration_follows_the_network_written_out():
    rng = np.random.default_rng(0)
    seen, blur = rng.integers(256, size=(6, 7), dtype=np.uint8), rng.random((3, 5))
    pixels = np.eye(8 * 11).reshape(-1, 8, 11)
    spread = np.array([signal.convolve(one, blur / blur.sum(), "valid").ravel() for one in pixels])
    slopes = np.hstack([np.diff(pixels, axis=axis).reshape(88, -1) for axis in (1, 2)])
    weights, biases = -(spread @ spread.T + 0.03 * slopes @ slopes.T), spread @ seen.ravel()
    levels = np.pad(seen, ((1, 1), (2, 2)), "edge").astype(float).ravel()
    for pixel in list(range(88)) * 3:
        field = weights[pixel] @ levels + biases[pixel]
        levels[pixel] = np.clip(levels[pixel] + np.rint(-field / weights[pixel, pixel]), 0, 255)
    restored = analog.restore(seen, blur, smoothness=0.03, max_sweeps=3)
    np.testing.assert_array_equal(restored, levels.reshape(8, 11)[1:-1, 2:-2])


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_a_flat_picture_stays_flat(dtype):
    flat = np.full((9, 9), 7, dtype)
    np.testing.assert_array_equal(analog.restore(flat, gaussian(1, 2)), flat)


@pytest.mark.parametrize("seed", range(4))
def test_identification_matches_least_squares(seed):
    rng = np.random.default_rng(seed)
    regressors = rng.normal(size=(200, 6)).cumsum(axis=1) * 10.0 ** rng.integers(-2, 3, 6)
    outputs = regressors @ rng.normal(size=6) + rng.normal(size=200)
    free = np.linalg.lstsq(regressors, outputs)[0]
    np.testing.assert_allclose(analog.identify(regressors, outputs), free, rtol=1e-7)
    bounded = lsq_linear(regressors, outputs, (-0.5, 0.5), "bvls").x
    np.testing.assert_allclose(analog.identify(regressors, outputs, 0.5), bounded, atol=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: analog.digitize([np.nan]), "holds nan"),
        (lambda: analog.digitize(1, bits=60), "up to 52"),
        (lambda: analog.digitize(1, start=16), "from 0 to 15"),
        (lambda: analog.restore(np.ones((5, 5, 3)), [[1]]), "one channel at a time"),
        (lambda: analog.restore(np.ones((5, 5)), np.ones((2, 2))), "odd"),
        (lambda: analog.restore(np.ones((5, 5)), np.ones((7, 7))), "no more than"),
        (lambda: analog.restore(np.ones((5, 5)), [[0.1, 0.2, -0.3]]), "well above 0"),
        (lambda: analog.identify(np.ones((5, 2)), np.ones(5)), "depend on each other"),
        (lambda: analog.identify(np.ones((5, 2)), np.ones(4)), "samples"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
