"""Key–value pairs through every kind of memory."""

import copy
import pickle

import numpy as np
import pytest

import hopfield as hf
from hopfield.io import memory_file
from tests.memories.plain import flipped, random_signs

KEYS = random_signs(0, 10, 10, 10)
VALUES = ((random_signs(1, 10, 100) > 0) * 255).astype(np.uint8)
NAMES = list("abcdefghij")
MEMORIES = {
    "hebb": lambda: hf.Hopfield("hebb"),
    "ridge": hf.Hopfield,
    "dense": hf.DenseMemory,
    "modern": hf.ModernHopfield,
    "blending": lambda: hf.ModernHopfield(5),
    "sharded": lambda: hf.ShardedMemory(hf.DenseMemory(), shard_size=4),
}


@pytest.fixture(params=MEMORIES)
def make(request):
    return lambda: hf.PairMemory(MEMORIES[request.param]())


def assert_holds(result, indices=slice(None)):
    np.testing.assert_array_equal(result.keys, KEYS[indices], strict=True)
    np.testing.assert_array_equal(result.values, VALUES[indices], strict=True)
    assert result.labels == NAMES[indices]


def test_either_half_brings_back_the_other_in_its_own_coding(make):
    pairs = make().store(KEYS, VALUES, NAMES)
    for result in (pairs.recall(flipped(KEYS, 0.05)), pairs.recall(values=VALUES)):
        assert_holds(result)
        assert (set(result.status), list(result.index)) == ({"recalled"}, list(range(10)))
    assert_holds(pairs)


def test_one_cue_gives_one_result_and_parts_of_both_halves_join(make):
    key, value = (np.where(np.arange(100) < 40, half[3].ravel(), np.nan) for half in (KEYS, VALUES))
    result = make().store(KEYS, VALUES, NAMES).recall(key.reshape(10, 10), value)
    assert_holds(result, 3)
    assert (result.status, result.index) == ("recalled", 3)


def test_clamping_keeps_a_noisy_key(make):
    cues = flipped(KEYS, 0.05)
    result = make().store(KEYS, VALUES).recall(cues, clamp=True)
    np.testing.assert_array_equal(result.keys, cues)
    np.testing.assert_array_equal(result.values, VALUES)


def test_pairs_are_saved_loaded_added_and_forgotten(make, tmp_path):
    pairs = make().store(KEYS[:6], VALUES[:6], NAMES[:6])
    pairs.recall(KEYS)
    pairs.metadata["note"] = 1
    pairs.save(tmp_path / "pairs.npz")
    loaded = hf.load(tmp_path / "pairs.npz")
    assert (repr(loaded), loaded.metadata) == (repr(pairs), {"note": 1})
    for each in (loaded, copy.copy(pairs), pairs):
        assert_holds(each.store(KEYS[6:], VALUES[6:], NAMES[6:]).recall(KEYS))
        assert each.forget([0, 1]).recall(values=VALUES[2:]).index.tolist() == list(range(8))
    make().save(tmp_path / "empty.npz")
    assert_holds(hf.load(tmp_path / "empty.npz").store(KEYS, VALUES, NAMES))


def test_one_matrix_holds_both_kinds_of_association():
    weights = hf.PairMemory(hf.Hopfield("hebb")).store(KEYS, VALUES).memory.weights * 200
    keys, values = KEYS.reshape(10, -1).astype(int), np.where(VALUES, 1, -1)
    np.testing.assert_allclose(weights[100:, :100], values.T @ keys, atol=1e-9)
    np.testing.assert_allclose(weights[:100, :100], keys.T @ keys - 10 * np.eye(100), atol=1e-9)


def test_phases_pair_up_too():
    keys, values = np.random.default_rng(0).integers(8, size=(2, 6, 80))
    result = hf.PairMemory(hf.PhasorHopfield(8)).store(keys, values[:, :30]).recall(keys)
    np.testing.assert_array_equal(result.values, values[:, :30])


def test_a_users_rule_is_passed_to_load(tmp_path):
    def outer(patterns):
        return patterns.T @ patterns

    hf.PairMemory(hf.Hopfield(outer)).store(KEYS, VALUES, NAMES).save(tmp_path / "pairs.npz")
    assert_holds(hf.load(tmp_path / "pairs.npz", rule=outer).recall(KEYS))


def test_single_numbers_may_be_values_and_a_shared_one_is_uncertain():
    pairs = pickle.loads(pickle.dumps(hf.PairMemory().store(KEYS[:3], [0.5, 7.25, 0.5])))
    assert pairs.recall(KEYS[1]).values == 7.25
    assert list(pairs.recall(values=[7.25, 0.5]).status) == ["recalled", "uncertain"]


def test_a_blend_comes_back_as_floats():
    pairs = hf.PairMemory(hf.ModernHopfield(1)).store([[0], [2]], [[10], [21]])
    assert pairs.recall([1], clamp=True).values == pytest.approx([15.5])


@pytest.mark.parametrize("side", ["keys", "values"])
def test_the_shortcut_answers_as_the_joined_memory_does(side):
    random = np.random.default_rng(0)
    halves = {"keys": random.normal(size=(40, 30)), "values": random.normal(size=(40, 20))}
    halves[side][5], halves[side][7] = halves[side][2], halves[side][9]
    for half in halves.values():
        half[11] = half[3]
    pairs = hf.PairMemory().store(**halves, labels=range(40))
    cues = np.vstack(
        [halves[side] + noise * random.normal(size=halves[side].shape) for noise in (0, 0.3, 3)]
    )
    quick, plain = pairs.recall(**{side: cues}), pairs.recall(**{side: cues}, max_steps=9)
    assert list(quick.status[[2, 3, 5]]) == ["uncertain", "recalled", "uncertain"]
    for name, found in vars(quick).items():
        np.testing.assert_array_equal(found, getattr(plain, name), name)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda pairs: pairs.recall(), "no cue"),
        (lambda pairs: pairs.recall(VALUES), r"among the keys, the cues have shape \(10, 100\)"),
        (lambda pairs: pairs.recall(KEYS, VALUES[:2]), "10 keys and 2 values"),
        (lambda pairs: pairs.recall(values=VALUES // 255), "among the values, the cues run from"),
        (lambda pairs: pairs.recall(KEYS * np.nan), "no known entry"),
        (lambda pairs: pairs.recall(KEYS, trace=True), "no trace="),
        (lambda pairs: pairs.store(KEYS, VALUES[:9]), "counts pairs"),
        (lambda pairs: pairs.store(VALUES[0], VALUES[0]), r"pass \[key\]"),
        (lambda pairs: pairs.store(KEYS, VALUES[:, :5]), r"values each have shape \(5,\)"),
        (lambda pairs: pairs.store(KEYS, VALUES, ["a"]), "1 labels"),
        (lambda pairs: hf.PairMemory(pairs.memory), "expected a new one"),
        (lambda pairs: hf.PairMemory().recall(KEYS), "empty"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, message):
    pairs = hf.PairMemory(hf.DenseMemory()).store(KEYS, VALUES, NAMES)
    with pytest.raises(ValueError, match=message):
        call(pairs)
    assert_holds(pairs.store(KEYS[:0], VALUES[:0]))


@pytest.mark.parametrize(
    ("model", "spoil"),
    [
        (hf.PairMemory, lambda header, arrays: header["keys"].update(shape=[7])),
        (hf.PairMemory, lambda header, arrays: header["values"].update(dtype=None)),
        (hf.PairMemory, lambda header, arrays: header["memory"].update(model="pairs")),
        (hf.PairedAssociates, lambda header, arrays: arrays["chances"].fill(np.nan)),
        (hf.PairedAssociates, lambda header, arrays: arrays["presentations"].fill(10**12)),
        (hf.PairedAssociates, lambda header, arrays: header["settings"].update(context=3)),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(model, spoil, tmp_path):
    model().store(KEYS, VALUES).save(path := tmp_path / "pairs.npz")
    header, arrays = memory_file.read(path)
    spoil(header, arrays)
    memory_file.write(path, header, arrays)
    with pytest.raises(hf.FormatError, match="valid memory"):
        hf.load(path)


def test_what_needs_a_plain_memory_says_what_the_file_holds(tmp_path):
    hf.PairMemory().store(KEYS, VALUES).save(tmp_path / "pairs.npz")
    with pytest.raises(hf.FormatError, match="holds a PairMemory"):
        hf.memories.load_memory(tmp_path / "pairs.npz")
