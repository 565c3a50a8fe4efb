"""A sharded memory answers as the whole one does."""

import dask.array as da
import numpy as np
import pytest

import hopfield as hf
from hopfield.memories.shards import hosts, table
from tests.memories.plain import flipped, random_signs
from tests.memories.test_contract import assert_same

# Families of near and exact copies, so that rivals and equals fall in different shards.
BITS = flipped(np.tile(random_signs(0, 15, 130), (6, 1)), 0.02)
BITS[70:75] = BITS[:5]
REALS = BITS * np.random.default_rng(1).uniform(0.5, 1, 130)
LABELS = [f"pattern {number}" for number in range(len(BITS))]

MODELS = {
    "exponential": (hf.DenseMemory, BITS),
    "quartic": (lambda: hf.DenseMemory(4), BITS),
    "nearest": (hf.ModernHopfield, REALS),
    "cosine": (lambda: hf.ModernHopfield(similarity="cosine"), REALS),
    "attention": (lambda: hf.ModernHopfield(0.3, "dot"), REALS),
    "sparsemax": (lambda: hf.ModernHopfield(0.1, separation="sparsemax"), REALS),
    "entmax": (lambda: hf.ModernHopfield(0.2, separation="entmax"), REALS),
}


def cues_for(patterns):
    cues = np.concatenate([flipped(patterns[::9], 0.15), random_signs(2, 4, 130)]).astype(float)
    cues[::3, 70:] = np.nan
    return cues


def assert_alike(sharded, whole, cues, **options):
    ours, theirs = (memory.recall(cues, max_steps=8, **options) for memory in (sharded, whole))
    assert_same(ours, theirs)
    if isinstance(whole, hf.DenseMemory):
        np.testing.assert_array_equal(ours.states, theirs.states)


@pytest.mark.parametrize("shard_size", [1, 13, 64, 90])
@pytest.mark.parametrize("model", MODELS)
def test_any_number_of_shards_gives_the_same_answers(model, shard_size):
    make, patterns = MODELS[model]
    whole = make().store(patterns, LABELS, check=False)
    sharded = hf.ShardedMemory(whole, shard_size=shard_size)
    assert len(sharded.shard_sizes) == -(-90 // shard_size)
    assert_alike(sharded, whole, cues_for(patterns))
    if isinstance(whole, hf.DenseMemory):
        assert_alike(sharded, whole, cues_for(patterns), update="sync")
        np.testing.assert_array_equal(sharded.unstable(), whole.unstable())
    else:
        tops = (memory.top_weights(cues_for(patterns), 3) for memory in (sharded, whole))
        np.testing.assert_allclose(*tops, atol=1e-9)


@pytest.mark.parametrize("model", ["exponential", "attention", "sparsemax"])
def test_a_dask_array_becomes_a_shard_for_each_chunk(model, client):
    make, patterns = MODELS[model]
    array = da.from_array(patterns, chunks=((40, 0, 35, 15), 50))
    sharded = hf.dask.ShardedMemory(make(), client=client).store(array, LABELS, check=False)
    assert sharded.shard_sizes == [40, 35, 15]
    assert_alike(sharded, make().store(patterns, LABELS, check=False), cues_for(patterns))


def test_chunks_that_each_show_one_value_share_a_coding():
    patterns = np.repeat([[255], [0], [255]], 70, axis=1).astype(np.uint8)
    memory = hf.ShardedMemory(hf.DenseMemory()).store(da.from_array(patterns, chunks=(1, -1)))
    assert (memory.values, memory.dtype) == ((0, 255), np.uint8)
    np.testing.assert_array_equal(memory.patterns, patterns)


def test_a_bad_chunk_is_refused_and_changes_nothing(client):
    memory = hf.ShardedMemory(hf.DenseMemory(), client=client).store(BITS[:15])
    for chunk, message in [(REALS[:9], "more than two values"), (BITS[:9] + 1, "values 0 and 2")]:
        with pytest.raises(ValueError, match=message):
            memory.store(da.concatenate([da.from_array(BITS[:9]), da.from_array(chunk)]))
    np.testing.assert_array_equal(memory.patterns, BITS[:15])


def test_shards_of_different_precision_are_searched_as_one():
    parts = REALS[:40].astype(np.float32), REALS[40:]
    sharded, whole = hf.ShardedMemory(hf.ModernHopfield(), shard_size=30), hf.ModernHopfield()
    for part in parts:
        sharded.store(part), whole.store(part)
    assert_alike(sharded, whole, cues_for(REALS))


def test_patterns_added_one_at_a_time_share_a_shard():
    memory = hf.ShardedMemory(hf.ModernHopfield())
    for number, pattern in enumerate(REALS[:5]):
        memory.store([pattern], [number] if number % 2 else None)
    assert (memory.shard_sizes, memory.labels) == ([5], [None, 1, None, 3, None])
    np.testing.assert_array_equal(memory.patterns, REALS[:5])


def test_shards_past_the_cache_are_made_for_each_use(monkeypatch):
    monkeypatch.setattr(hosts, "CACHE_BYTES", 0)
    whole = hf.DenseMemory().store(BITS, check=False)
    sharded = hf.ShardedMemory(whole, shard_size=20)
    assert_alike(sharded, whole, cues_for(BITS))
    assert not sharded._host._kept


def test_a_large_polynomial_memory_is_synchronous_only(monkeypatch):
    monkeypatch.setattr(table, "MOST_GATHERED", 100)
    memory = hf.ShardedMemory(hf.DenseMemory(4), shard_size=4).store(BITS[:15])
    assert memory.recall(flipped(BITS[:1], 0.1)[0], update="sync").index == 0
    with pytest.raises(ValueError, match="update='sync'"):
        memory.recall(flipped(BITS[:1], 0.1))


def test_only_dense_and_modern_memories_are_sharded():
    with pytest.raises(ValueError, match="only a DenseMemory or a ModernHopfield"):
        hf.ShardedMemory(hf.Hopfield())
    with pytest.raises(ValueError, match=r"expected a dask\.distributed\.Client"):
        hf.ShardedMemory(hf.DenseMemory(), client="localhost:8786")


def test_any_number_of_forgets_leaves_a_usable_memory():
    patterns = np.arange(1200.0).reshape(600, 2)
    sharded, whole = hf.ShardedMemory(hf.ModernHopfield()), hf.ModernHopfield()
    for memory in (sharded, whole):
        memory.store(patterns)
        for step in range(550):
            memory.forget([step * 7 % len(memory)])
    np.testing.assert_array_equal(sharded.patterns, whole.patterns)
