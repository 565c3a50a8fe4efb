"""Files of every released format open, whole. The files are never made again."""

from pathlib import Path

import numpy as np
import pytest

import hopfield as hf

FOLDER = Path(__file__).parent / "1"
# What was stored: rows of a Hadamard matrix, and four phases in a scrambled order.
SIGNS = 1 - 2 * (np.bitwise_count(np.array([[5], [22], [43]]) & np.arange(64)) % 2).astype(int)
PHASES = np.arange(64) ** 2 // np.array([[3], [5], [7]]) % 4
LABELS = ["é", 2, None]
NOISY = np.where(np.arange(64) % 13 == 0, -SIGNS, SIGNS)


def opened(name):
    return hf.load(FOLDER / name)


@pytest.mark.parametrize(
    ("name", "described"),
    [
        ("hebb.npz", "Hopfield(rule=Hebb(scale='none'"),
        ("ridge.npz", "Hopfield(rule=Ridge(penalty=0.05"),
        ("projection.npz", "Hopfield(rule=Projection("),
        ("margin.npz", "Hopfield(rule=Margin("),
        ("dense.npz", "DenseMemory(degree=4)"),
        ("modern.npz", "ModernHopfield(beta=2.0, similarity='dot', separation='sparsemax')"),
        ("shards", "DenseMemory(degree=None): 3 patterns of shape (8, 8) in 2 shards"),
    ],
)
def test_a_memory_keeps_its_patterns_labels_and_settings(name, described):
    memory = opened(name)
    assert described in repr(memory)
    assert (memory.labels, memory.dtype, memory.metadata) == (LABELS, np.int8, {"note": "kept"})
    np.testing.assert_array_equal(memory.patterns, SIGNS.reshape(3, 8, 8))
    assert memory.recall(NOISY.reshape(3, 8, 8)).labels == LABELS


def test_strengths_and_thresholds_are_kept():
    memory, expected = opened("hebb.npz"), SIGNS.T * [1, 2, 1] @ SIGNS - 4 * np.eye(64)
    np.testing.assert_allclose(memory.weights, expected)
    np.testing.assert_allclose(memory.thresholds, 0.5)


def test_sparse_weights_are_kept():
    np.testing.assert_array_equal(opened("sparse.npz").weights.toarray(), [[0, -1], [2, 0]])


def test_a_damaged_memory_can_still_be_repaired():
    hurt = opened("killed.npz")
    assert list(hf.damage.killed(hurt)) == [0, 1]
    healed = hf.damage.repair(hurt, SIGNS[:2].reshape(2, 8, 8))
    np.testing.assert_allclose(healed.weights, opened("projection.npz").weights, atol=1e-9)


def test_a_phasor_memory_is_kept():
    memory = opened("phasor.npz")
    assert (memory.phases, memory.recall(PHASES).labels) == (4, LABELS)
    np.testing.assert_array_equal(memory.patterns, PHASES)


def test_associations_are_kept():
    np.testing.assert_array_equal(opened("pairs.npz").recall(keys=NOISY).values, PHASES[:, :5])
    assert opened("sequence.npz").replay(NOISY[0]).labels == LABELS[1:]
    assert opened("associates.npz").recall(keys=SIGNS, seed=0).success.all()


def test_a_memory_made_from_a_table_keeps_its_columns(tmp_path):
    (tmp_path / "cue.csv").write_text("sugar,grams\n2.5,\n")
    memory = opened("table.npz")
    assert memory.recall(hf.read_cues(tmp_path / "cue.csv", memory).values).labels == ["lemon"]


@pytest.mark.parametrize("coding", [{"low": 1e300}, {"low": 1, "high": -1}, {"high": 300}])
def test_a_coding_that_cannot_be_is_refused(coding, tmp_path):
    header, arrays = hf.io.memory_file.read(FOLDER / "dense.npz")
    header["coding"] |= coding
    hf.io.memory_file.write(tmp_path / "odd.npz", header, arrays)
    with pytest.raises(hf.FormatError, match="valid memory"):
        hf.load(tmp_path / "odd.npz")
