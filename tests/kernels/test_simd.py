import numba
import numpy as np
import pytest

from hopfield.kernels import simd
from hopfield.kernels.jit import inline

LANES = 32


@inline
def combine(left, right):
    mixed = simd.where(left < right, left + right, abs(-left) * 2 - right)
    mixed += simd.multiply_add(left, 3, simd.lane_numbers(left))
    return simd.maximum(simd.minimum(mixed, 50), right)


@numba.njit
def arithmetic(data, out):
    left = simd.load(data, 1, LANES)
    mixed = combine(left, simd.load(data, 40, left))
    simd.store(out, 0, mixed)
    wide = simd.convert(mixed, np.float64)
    return simd.total(wide), simd.smallest(mixed), simd.largest(mixed), simd.lane(mixed, 3)


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.float32])
def test_arithmetic_follows_numpy(dtype):
    data = np.random.default_rng(0).integers(-15, 15, 80).astype(dtype)
    left, right = data[1 : 1 + LANES], data[40 : 40 + LANES]
    mixed = np.where(left < right, left + right, abs(left) * 2 - right) + 3 * left + range(LANES)
    expected = np.maximum(np.minimum(mixed, 50), right)
    out = np.zeros(LANES, dtype)
    assert arithmetic(data, out) == (expected.sum(), expected.min(), expected.max(), expected[3])
    np.testing.assert_array_equal(out, expected)


def test_bits_and_masks():
    @numba.njit
    def inspect(words, flags):
        vector = simd.load(words, 0)
        odd = (vector & 1) == simd.splat(np.uint64(1))
        bits = simd.to_bits(odd)
        simd.store(flags, 0, simd.where(~simd.from_bits(bits, 8), np.int8(0), 1))
        low_bytes = simd.reinterpret(vector >> 1, np.uint8)
        ones = simd.total(simd.popcount(vector))
        return ones, bits, simd.lowest_bit(bits), simd.any_lane(odd), simd.lane(low_bytes, 8)

    words = np.array([2, 6, 7, 2**63, 0, 1, 4, 8], np.uint64)
    flags = np.zeros(8, np.int8)
    assert inspect(words, flags) == (np.bitwise_count(words).sum(), 0b100100, 2, True, 3)
    np.testing.assert_array_equal(flags, words & 1)


def test_loads_are_checked_when_numba_checks_bounds():
    @numba.njit(boundscheck=True)
    def add_up(data, index):
        return simd.total(simd.load(data, index))

    data = np.ones(20, np.float32)
    assert add_up(data, 4) == 16
    for index in (5, -1):
        with pytest.raises(IndexError):
            add_up(data, index)


def test_aligned_zeros_start_on_a_cache_line():
    array = simd.aligned_zeros((3, 5), np.int16)
    assert (array.ctypes.data % 64, array.shape, array.any()) == (0, (3, 5), False)
