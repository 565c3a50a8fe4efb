"""What `load` makes of sound files that do not describe a sound memory."""

import numpy as np
import pytest
from scipy import sparse

import hopfield as hf
from hopfield.io import memory_file
from tests.memories.plain import random_signs

PATTERNS = random_signs(0, 3, 70)
MEMORIES = {
    "ridge": lambda: hf.Hopfield(thresholds=0.01).store(PATTERNS, list("abc")),
    "factors": lambda: hf.Hopfield.from_weights(hf.Hopfield().store(PATTERNS).couplings),
    "sparse": lambda: hf.Hopfield.from_weights(sparse.eye_array(70)),
    "dense": lambda: hf.DenseMemory(4).store(PATTERNS),
    "modern": lambda: hf.ModernHopfield(2).store(PATTERNS),
}
NONSENSE = [None, -1, 1e300, "x", [], [7], [2**40, 2**40], {}, {"name": "x"}, {"low": 9, "high": 1}]


def loads_soundly(path):
    """Whether the file opens. If it does, the memory must work."""
    try:
        memory = hf.load(path)
    except hf.FormatError:
        return False
    if len(memory):
        assert memory.recall(memory.patterns).states.shape == memory.patterns.shape
    elif "empty" not in repr(memory):
        assert np.isfinite(memory.energy(np.ones(memory.shape, bool)))
    return True


@pytest.mark.parametrize("make", MEMORIES.values(), ids=MEMORIES)
def test_any_header_or_array_gives_a_working_memory_or_a_format_error(make, tmp_path):
    path = tmp_path / "memory.npz"
    make().save(path)
    header, arrays = memory_file.read(path)
    variants = [({**header, key: value}, arrays) for key in header for value in NONSENSE]
    for name, array in arrays.items():
        changes = [array.ravel()[:-1], array.astype(str), array.T.astype(float) * 900, array[None]]
        variants += [(header, {**arrays, name: change}) for change in changes]
    opened = []
    for variant in variants:
        memory_file.write(path, *variant)
        opened.append(loads_soundly(path))
    assert np.mean(opened) < 0.5


def test_two_valued_patterns_are_packed_and_numpy_opens_them(tmp_path):
    hf.Hopfield().store(PATTERNS).save(tmp_path / "memory.npz")
    with np.load(tmp_path / "memory.npz", allow_pickle=False) as file:
        assert sorted(file) == ["header", "patterns"]
        flags = np.unpackbits(file["patterns"], axis=1, count=70, bitorder="little")
    np.testing.assert_array_equal(flags, PATTERNS > 0)


@pytest.mark.parametrize(("apart", "kind"), [(1, "modern"), (9, "dense")])
def test_the_automatic_model_holds_every_pattern(tmp_path, apart, kind):
    patterns = np.random.default_rng(0).integers(0, 2, (6000, 64), np.uint8)
    patterns[1:3] = patterns[0] ^ (np.arange(64) < np.array([[apart], [2 * apart]]))
    np.save(tmp_path / "patterns.npy", patterns)
    memory = hf.store_files(tmp_path / "patterns.npy")
    assert (memory.kind, list(memory.recall(patterns[:3]).index)) == (kind, [0, 1, 2])
