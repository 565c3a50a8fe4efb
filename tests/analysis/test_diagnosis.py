import numpy as np
import pytest

import hopfield as hf
from hopfield import analysis

RANDOM = np.random.default_rng(0).choice([-1, 1], (40, 200)).astype(np.int8)


@pytest.mark.parametrize("make", [hf.Hopfield, hf.DenseMemory, hf.ModernHopfield])
def test_a_healthy_memory_gets_no_advice(make):
    found = analysis.diagnose(make().store(RANDOM[:8]))
    assert (found.unstable.size, found.confusable.rows(), found.advice) == (0, [], [])
    assert found.recall["success"][0] == 1
    radii = found.radii["radius"]
    assert len(radii) == (0 if make is hf.ModernHopfield else 8)
    assert ((radii > 50) & (radii < 100)).all()


def test_an_overloaded_memory_is_told_what_does_better():
    memory = hf.Hopfield("hebb").store(RANDOM, check=False)
    found = analysis.diagnose(memory)
    assert 0 < found.unstable.size < 40
    assert np.array_equal(found.unstable, memory.unstable())
    assert set(found.radii["index"][found.radii["radius"] == 0]) >= set(found.unstable)
    assert found.better["Hopfield('ridge')"] == 1 > 0.5 > found.recall["success"][0]
    assert "DenseMemory() recalls 100%" in found.advice[0]


@pytest.mark.parametrize("make", [hf.DenseMemory, hf.ModernHopfield])
def test_twins_and_close_neighbors_are_found(make):
    patterns = np.vstack([RANDOM[:6], RANDOM[1], hf.corrupt(RANDOM[4], flips=0.02)])
    found = analysis.diagnose(make().store(patterns))
    assert [tuple(row.values()) for row in found.confusable.rows()] == [
        (1, 6, 1),
        (4, 7, pytest.approx(0.96)),
    ]
    assert "stored twice" in found.advice[-1]


def test_a_shared_background_makes_no_real_patterns_confusable():
    patterns = 1000 + np.random.default_rng(0).normal(size=(10, 50))
    assert (
        analysis.diagnose(hf.ModernHopfield().store(np.float32(patterns))).confusable.rows() == []
    )


def test_a_huge_memory_is_judged_by_a_sample():
    patterns = np.random.default_rng(0).integers(2, size=(40_000, 512), dtype=bool)
    memory = hf.DenseMemory().store(patterns, check=False)
    found = analysis.diagnose(memory)
    assert 64 <= len(found.examined) < 20_000
    assert (found.unstable.size, found.recall["success"][0]) == (0, 1)
    assert len(analysis.diagnose(memory, examine=10).examined) == 10


def test_there_must_be_patterns():
    with pytest.raises(ValueError, match="empty"):
        analysis.diagnose(hf.Hopfield())
    with pytest.raises(ValueError, match="no patterns"):
        analysis.diagnose(hf.Hopfield.from_weights(np.eye(3)))
