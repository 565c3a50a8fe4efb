import numpy as np
import pytest

import hopfield as hf

BITS = np.random.default_rng(0).random((5, 10, 20)) < 0.3
GRAYS = np.random.default_rng(1).integers(0, 256, (4, 30, 30, 3), np.uint8)


@pytest.mark.parametrize("how", ["flips", "noise"])
@pytest.mark.parametrize(
    "patterns", [BITS, BITS * 1.0, BITS * np.uint8(255), BITS * np.int8(2) - np.int8(1)]
)
def test_two_valued_patterns_get_exactly_their_share_of_flips(patterns, how):
    before = patterns.copy()
    cues = hf.corrupt(patterns, **{how: 0.1})
    assert (cues != patterns).sum(axis=(1, 2)).tolist() == [20] * 5
    np.testing.assert_array_equal(np.unique(cues), np.unique(patterns), strict=True)
    np.testing.assert_array_equal(patterns, before)


def test_the_seed_decides():
    first, again, other = (hf.corrupt(BITS, flips=0.2, seed=seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_a_color_pixel_is_flipped_whole():
    changed = hf.corrupt(GRAYS, flips=0.5) != GRAYS
    assert changed.sum(axis=(1, 2)).tolist() == [[450] * 3] * 4


def test_noise_follows_the_range_of_each_column():
    table = np.random.default_rng(2).random((2000, 2)) * [1, 1000]
    spread = (hf.corrupt(table, noise=0.1) - table).std(axis=0)
    np.testing.assert_allclose(spread, [0.1, 100], rtol=0.06)


def test_noise_does_not_wrap_integers():
    assert abs(hf.corrupt(GRAYS, noise=0.05).astype(int) - GRAYS).max() < 70


@pytest.mark.parametrize(
    ("side", "region"),
    [
        ("bottom", np.s_[:, 7:]),
        ("top", np.s_[:, :3]),
        ("left", np.s_[..., :6]),
        ("right", np.s_[..., 14:]),
    ],
)
@pytest.mark.parametrize(("blank", "mark"), [(False, np.nan), (True, 0)])
def test_occlusion_hides_one_side(side, region, blank, mark):
    expected = BITS * 1.0
    expected[region] = mark
    np.testing.assert_array_equal(hf.corrupt(BITS, occlude=0.3, side=side, blank=blank), expected)


def test_one_flat_pattern_loses_scattered_entries():
    cue = hf.corrupt(BITS[0].ravel(), occlude=0.25, side="random")
    assert (cue.shape, np.isnan(cue).sum()) == ((200,), 50)


@pytest.mark.parametrize(
    ("patterns", "options", "message"),
    [
        (BITS, {"flips": 10}, "flips is 10"),
        (BITS, {"side": "up"}, "side is 'up'"),
        (BITS, {"values": (1, 0)}, "low, high"),
        (GRAYS, {"values": (-1, 1)}, "cannot hold"),
        (np.ones((2, 3)), {}, "pass values="),
        (["a"], {}, "expected real numbers"),
    ],
)
def test_bad_arguments_are_named(patterns, options, message):
    with pytest.raises(ValueError, match=message):
        hf.corrupt(patterns, **options)


@pytest.mark.parametrize("shape", [(3000, 100), (3, 200_000)])
def test_every_pattern_of_a_large_batch_gets_its_exact_share(shape):
    flipped = hf.corrupt(np.zeros(shape, bool), flips=0.1)
    assert set(flipped.sum(axis=1)) == {shape[1] // 10}
    assert len(np.unique(np.packbits(flipped, axis=1), axis=0)) == shape[0]
