"""What every memory promises."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hopfield as hf
from hopfield.kernels.threads import use_threads
from tests.memories.plain import flipped, random_signs

SHAPE = (10, 21)
PATTERNS = random_signs(0, 6, *SHAPE)
CUES = flipped(PATTERNS, 0.1)
NAMES = list("abcdef")

MEMORIES = {
    "hebb": lambda **options: hf.Hopfield("hebb", **options),
    "storkey": lambda **options: hf.Hopfield("storkey", **options),
    "projection": lambda **options: hf.Hopfield("projection", **options),
    "ridge": hf.Hopfield,
    "exponential": hf.DenseMemory,
    "quartic": lambda **options: hf.DenseMemory(4, **options),
    "nearest": hf.ModernHopfield,
    "manhattan": lambda **options: hf.ModernHopfield(similarity="manhattan", **options),
    "cosine": lambda **options: hf.ModernHopfield(similarity="cosine", **options),
    "attention": lambda **options: hf.ModernHopfield(2, "dot", **options),
    "entmax": lambda **options: hf.ModernHopfield(1, separation="entmax", **options),
}


# A model, and whether its shards are on a cluster.
SHARDED = {
    "exponential shards": ("exponential", False),
    "quartic shards": ("quartic", False),
    "attention shards": ("attention", False),
    "entmax shards": ("entmax", False),
    "exponential cluster": ("exponential", True),
    "nearest cluster": ("nearest", True),
}


@pytest.fixture(params=[*MEMORIES, *SHARDED])
def make(request):
    if request.param in MEMORIES:
        return MEMORIES[request.param]
    model, on_cluster = SHARDED[request.param]
    client = request.getfixturevalue("client") if on_cluster else None
    return lambda **options: hf.ShardedMemory(
        MEMORIES[model](**options), client=client, shard_size=4
    )


@pytest.fixture
def memory(make):
    return make().store(PATTERNS, labels=NAMES)


def assert_same(first, second):
    np.testing.assert_allclose(first.states, second.states, atol=1e-9)
    np.testing.assert_allclose(first.energy, second.energy, rtol=1e-9, atol=1e-9)
    for field in ("status", "index", "labels", "confidence", "steps"):
        np.testing.assert_array_equal(getattr(first, field), getattr(second, field))


def mixed_cues():
    """Noisy, hopeless and partial cues."""
    cues = np.concatenate([CUES, random_signs(9, 6, *SHAPE), CUES]).astype(float)
    cues[-6:, 5:] = np.nan
    return cues


def test_noisy_cues_come_back_with_their_labels(memory):
    result = memory.recall(CUES)
    np.testing.assert_array_equal(result.states, PATTERNS)
    assert list(result.status) == ["recalled"] * 6
    assert (list(result.index), result.labels) == (list(range(6)), NAMES)
    np.testing.assert_allclose(result.confidence, 0.8, atol=0.15)
    np.testing.assert_allclose(result.energy, memory.energy(PATTERNS), atol=1e-9)
    assert (result.steps >= 1).all()


def test_one_cue_gives_one_unbatched_result(memory):
    result = memory.recall(CUES[2])
    assert (result.states.shape, result.status, result.index) == (SHAPE, "recalled", 2)
    assert result.labels == "c"
    assert result.energy == pytest.approx(memory.energy(PATTERNS[2]))
    assert memory.recall(CUES[2:3]).states.shape == (1, *SHAPE)


def test_stored_patterns_are_at_rest(memory):
    result = memory.recall(PATTERNS)
    assert not result.steps.any()
    np.testing.assert_allclose(result.confidence, 1)
    assert memory.unstable().size == 0
    assert (len(memory), memory.labels, memory.shape) == (6, NAMES, SHAPE)
    np.testing.assert_array_equal(memory.patterns, PATTERNS)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_noise_is_never_recalled(make, count):
    result = make().store(PATTERNS[:count]).recall(random_signs(1, 200, *SHAPE))
    assert "recalled" not in result.status


def test_a_cue_midway_between_two_patterns_is_not_recalled(memory):
    differing = np.flatnonzero(PATTERNS[0] != PATTERNS[1])
    cue = PATTERNS[0].copy()
    cue.flat[differing[::2]] *= -1
    assert memory.recall(cue).status in ("uncertain", "spurious")


def test_unknown_entries_are_filled_in_and_known_noise_is_corrected(memory):
    known = np.broadcast_to(np.arange(10)[:, None] < 6, SHAPE)
    by_nan = memory.recall(np.where(known, CUES, np.nan))
    np.testing.assert_array_equal(by_nan.states, PATTERNS)
    assert list(by_nan.status) == ["recalled"] * 6
    assert_same(memory.recall(np.where(known, CUES, -PATTERNS), known=known), by_nan)
    assert_same(memory.recall(np.ma.array(CUES, mask=np.broadcast_to(~known, CUES.shape))), by_nan)


def test_clamping_holds_the_known_entries(memory):
    known = np.broadcast_to(np.arange(10)[:, None] < 6, SHAPE)
    result = memory.recall(CUES, known=known, clamp=True)
    np.testing.assert_array_equal(result.states, np.where(known, CUES, PATTERNS))
    assert list(memory.recall(PATTERNS, known=known, clamp=True).index) == list(range(6))


def test_a_trace_runs_from_cue_to_answer(memory):
    cues = np.concatenate([CUES[:2], PATTERNS[:1]])
    result = memory.recall(cues, trace=True)
    np.testing.assert_array_equal(result.trace.states[:, 0], cues)
    np.testing.assert_array_equal(result.trace.states[:, -1], result.states)
    np.testing.assert_allclose(result.trace.energy[:, 0], memory.energy(cues))
    assert (np.diff(result.trace.energy) <= 1e-9).all()
    assert [len(one.trace.states) for one in result] == list(result.steps + 1)
    assert memory.recall(cues).trace is None


def test_running_out_of_steps_is_reported(memory):
    result = memory.recall(np.stack([CUES[0], PATTERNS[0]]), max_steps=0)
    assert (list(result.status), list(result.index)) == (["unfinished", "recalled"], [-1, 0])
    np.testing.assert_array_equal(result.states[0], CUES[0])
    assert memory.recall(flipped(PATTERNS, 0.02)[0], max_steps=1).status == "recalled"


def test_min_confidence_decides_between_recalled_and_uncertain(memory):
    result = memory.recall(CUES[0], min_confidence=0.99)
    assert (result.status, result.index) == ("uncertain", 0)


def test_an_answer_depends_on_neither_batch_nor_threads(memory):
    cues = np.tile(mixed_cues(), (12, 1, 1))
    with use_threads(1):
        batch = memory.recall(cues)
    with use_threads(3):
        assert_same(memory.recall(cues), batch)
    for position in range(0, 18, 2):
        assert_same(memory.recall(cues[position]), batch[position])


def test_concurrent_recalls_agree(make):
    memory, cues = make().store(PATTERNS, check=False), np.tile(mixed_cues(), (4, 1, 1))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda seed: memory.recall(cues, seed=seed), [0, 1] * 4))
    for seed, result in zip([0, 1] * 4, results, strict=True):
        assert_same(result, memory.recall(cues, seed=seed))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_the_threads():
    patterns = random_signs(0, 3000, 512)
    memory = hf.DenseMemory().store(patterns, check=False)

    def check():
        with use_threads(2):
            assert list(memory.recall(patterns[:500]).index) == list(range(500))

    check()
    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_inputs_and_outputs_are_not_shared_with_the_memory(make):
    patterns, cues = PATTERNS.astype(float), mixed_cues()
    cues.flags.writeable = False
    memory = make().store(patterns)
    patterns[:] = memory.patterns[:] = memory.recall(cues).states[:] = 0
    np.testing.assert_array_equal(memory.patterns, PATTERNS)
    np.testing.assert_array_equal(cues, mixed_cues())


def test_two_stores_equal_one(make, memory):
    twice = make().store(PATTERNS[:4], NAMES[:4]).store(PATTERNS[4:], NAMES[4:])
    assert_same(twice.recall(mixed_cues()), memory.recall(mixed_cues()))


def test_copies_grow_apart(make):
    first = make().store(PATTERNS[:4]).store(PATTERNS[:1])
    first.store(PATTERNS[:3], check=False).store(PATTERNS[3:4], check=False)
    second = copy.copy(first).store(PATTERNS[4:5], check=False)
    first.store(PATTERNS[5:], check=False)
    np.testing.assert_array_equal([second.patterns[-1], first.patterns[-1]], PATTERNS[4:])


def test_forgetting_renumbers(make, memory):
    earlier = memory.recall(CUES)
    energies = memory.energy(earlier.states)
    memory.forget([1, -1])
    assert memory.labels == list("acde")
    fresh = make().store(PATTERNS[[0, 2, 3, 4]], list("acde"))
    assert_same(memory.recall(CUES), fresh.recall(CUES))
    np.testing.assert_array_equal(earlier.energy, energies)
    assert len(memory.forget(range(4)).store(PATTERNS[:1])) == 1


def test_equal_patterns_and_negatives_come_back(make):
    patterns = np.stack([PATTERNS[0], PATTERNS[1], PATTERNS[0], -PATTERNS[1]])
    result = make().store(patterns).recall(flipped(patterns, 0.1))
    assert (list(result.index), set(result.status)) == ([0, 1, 0, 3], {"recalled"})


def test_labels_may_be_missing_or_numbers(make):
    memory = make().store(PATTERNS[:2]).store(PATTERNS[2:4], np.array([7, 8])).store(PATTERNS[4:5])
    assert memory.recall(CUES[:5]).labels == [None, None, 7, 8, None]


def test_a_loaded_memory_answers_and_learns_as_the_saved_one(make, tmp_path):
    memory = make().store(PATTERNS[:4].astype(np.int8), ["=1+1", 2, None, "é"])
    memory.metadata.update(source="test", version=np.int8(3))
    memory.save(tmp_path / "memory.npz")
    loaded = hf.load(tmp_path / "memory.npz")
    assert (repr(loaded), loaded.dtype, loaded.metadata) == (repr(memory), np.int8, memory.metadata)
    assert loaded.labels == ["=1+1", 2, None, "é"]
    assert_same(loaded.recall(mixed_cues()), memory.recall(mixed_cues()))
    assert_same(*(each.store(PATTERNS[4:]).recall(mixed_cues()) for each in (loaded, memory)))


def test_an_empty_memory_saves_and_loads(make, tmp_path):
    make(shape=SHAPE).save(tmp_path / "memory.npz")
    assert len(hf.load(tmp_path / "memory.npz").store(PATTERNS[0])) == 1


def test_memories_and_results_pickle(memory):
    result = memory.recall(mixed_cues(), trace=True)
    assert_same(pickle.loads(pickle.dumps(memory)).recall(mixed_cues()), result)
    assert_same(pickle.loads(pickle.dumps(result))[1], result[1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory: memory.recall(np.full(SHAPE, np.nan)), "no known entry"),
        (lambda memory: memory.recall(CUES, known=np.zeros(SHAPE, bool)), "no known entry"),
        (lambda memory: memory.recall(CUES * np.inf), "infinite"),
        (lambda memory: memory.recall(CUES[:, :5]), r"shape \(6, 5, 21\); expected \(10, 21\)"),
        (lambda memory: memory.recall(CUES[:0]), "no cues"),
        (lambda memory: memory.recall(CUES, known=np.ones(4, bool)), "known has shape"),
        (lambda memory: memory.recall(CUES, known=CUES), "known has values"),
        (lambda memory: memory.recall(CUES, max_steps=-1), "max_steps"),
        (lambda memory: memory.recall(CUES.astype(str)), "dtype"),
        (lambda memory: memory.energy(mixed_cues()), "state 12 has unknown"),
        (lambda memory: memory.store(PATTERNS[0, 0]), r"pass \[pattern\]"),
        (lambda memory: memory.store(PATTERNS[:, :5]), "this memory's have"),
        (lambda memory: memory.store([[1, -1], [1]]), "one shape"),
        (lambda memory: memory.store(mixed_cues()), "pattern 12 has nan at entry 105"),
        (lambda memory: memory.store(PATTERNS, ["a"]), "1 labels for 6"),
        (lambda memory: memory.store(PATTERNS, "abcdef"), "list with a label"),
        (lambda memory: memory.store(PATTERNS[:1], [object()]), "a label is"),
        (lambda memory: memory.forget([0, 6]), "no pattern 6"),
        (lambda memory: memory.forget([0, 0, 1, 0, 1, 0]), "for a mask, pass booleans"),
        (lambda memory: memory.forget([0.5]), "whole numbers"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(memory, call, message):
    with pytest.raises(ValueError, match=message):
        call(memory)
    assert memory.labels == NAMES
    np.testing.assert_array_equal(memory.patterns, PATTERNS)


def test_an_empty_memory_says_so(make):
    with pytest.raises(ValueError, match="empty"):
        make().recall(CUES)
    with pytest.raises(ValueError, match="no patterns"):
        make().forget([0])
