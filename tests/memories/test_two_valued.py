"""The coding of two-valued patterns."""

import numpy as np
import pytest

import hopfield as hf
from tests.memories.plain import flipped, random_signs

SIGNS = random_signs(0, 4, 130)
NOISY = flipped(SIGNS, 0.1)


@pytest.fixture(params=[hf.Hopfield, hf.DenseMemory])
def make(request):
    return request.param


def coded(signs, low, high, dtype=np.int64):
    return np.where(signs > 0, high, low).astype(dtype)


@pytest.mark.parametrize(
    "coding",
    [
        (0, 1, bool),
        (0, 1, np.float32),
        (-1, 1, np.int8),
        (0, 255, np.uint8),
        (-1, 1, np.float16),
        (0.1, 0.9, np.float32),
        (0, 255, ">f8"),
    ],
)
def test_answers_come_back_in_the_stored_coding(make, coding):
    patterns = coded(SIGNS, *coding)
    memory = make().store(patterns)
    for cues in (coded(NOISY, *coding), NOISY > 0):
        states = memory.recall(cues).states
        np.testing.assert_array_equal(states, patterns)
        assert states.dtype == patterns.dtype.newbyteorder("=")


def test_grey_cues_are_cut_at_the_midpoint(make):
    memory = make().store(coded(SIGNS, 0, 255))
    grey = coded(NOISY, 90, 160) + np.random.default_rng(0).uniform(-30, 30, SIGNS.shape)
    np.testing.assert_array_equal(memory.recall(grey, max_steps=0).states, coded(NOISY, 0, 255))
    noisy = coded(SIGNS, 0, 1) + np.random.default_rng(0).normal(0, 0.4, SIGNS.shape)
    assert list(make().store(SIGNS > 0).recall(noisy).index) == [0, 1, 2, 3]


def test_the_midpoint_is_unknown(make):
    memory = make().store(SIGNS)
    result = memory.recall(SIGNS * (np.arange(130) < 50))
    np.testing.assert_array_equal(result.states, SIGNS)
    np.testing.assert_array_equal(result.confidence, 1)
    assert make().store([[1, 1, -1, -1]]).recall([1, 1, 0, 0]).status == "recalled"


@pytest.mark.parametrize("stored", [(0, 1), (-1, 1), (0, 255)])
@pytest.mark.parametrize("shown", [(0, 1), (-1, 1), (0, 255)])
def test_another_coding_is_refused(make, stored, shown):
    memory = make().store(coded(SIGNS, *stored))
    if stored == shown:
        assert set(memory.recall(coded(NOISY, *shown)).status) == {"recalled"}
        return
    with pytest.raises(ValueError, match="in its coding or as booleans"):
        memory.recall(coded(NOISY, *shown))
    with pytest.raises(ValueError, match="in its coding or as booleans"):
        memory.store(coded(NOISY, *shown))


@pytest.mark.parametrize(("stored", "top"), [((0, 255), 1), ((0, 1), 255), ((-1, 1), 1)])
def test_grey_cues_on_another_scale_are_refused(make, stored, top):
    grey = coded(NOISY, 0.1, 0.8, float) + np.random.default_rng(0).uniform(0, 0.1, SIGNS.shape)
    with pytest.raises(ValueError, match="in its coding"):
        make().store(coded(SIGNS, *stored)).recall(top * grey)


def test_grey_patterns_are_refused(make):
    with pytest.raises(ValueError, match="ModernHopfield"):
        make().store([[0, 0.4, 1]])


@pytest.mark.parametrize("low", [0, -1])
def test_while_only_on_has_been_shown_anything_lower_is_off(make, low):
    memory = make().store(np.ones((1, 130), np.uint8))
    cue = coded(flipped(np.ones((1, 130)), 0.1)[0], low, 1)
    result = memory.recall(cue)
    assert (result.status, result.confidence) == ("recalled", pytest.approx(0.8))
    memory.store(coded(SIGNS, low, 1, np.int8))
    assert memory.values == (low, 1)
    np.testing.assert_array_equal(memory.patterns[1:], coded(SIGNS, low, 1))


def test_a_blank_first_pattern_leaves_on_open(make):
    memory = make().store(np.zeros((1, 130), np.uint8)).store(coded(SIGNS, 0, 255, np.uint8))
    assert memory.values == (0, 255)
    assert not memory.patterns[0].any()


def test_values_fix_the_coding(make):
    memory = make(values=(0, 255)).store(SIGNS > 0)
    np.testing.assert_array_equal(memory.patterns, coded(SIGNS, 0, 255))
    with pytest.raises(ValueError, match="low below high"):
        make(values=(1, 0))


def test_a_blank_cue_is_not_recalled_as_the_sparsest_pattern(make):
    patterns = np.random.default_rng(0).random((3, 400)) < [[0.05], [0.3], [0.3]]
    assert make().store(patterns).recall(np.zeros(400, bool)).status != "recalled"


@pytest.mark.parametrize("dtypes", [(np.float32, np.float64), (np.float64, np.float32)])
def test_the_same_values_at_another_precision_are_the_same_coding(dtypes):
    memory, patterns = hf.DenseMemory(), np.where(np.eye(2, 40).repeat(8, axis=1), 0.9, 0.1)
    for pattern, dtype in zip(patterns, dtypes, strict=True):
        memory.store([pattern.astype(dtype)])
    np.testing.assert_allclose(memory.patterns, patterns, rtol=1e-6)
