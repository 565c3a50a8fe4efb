import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopfield as hf
from hopfield.kernels.threads import use_threads
from hopfield.memories import real_search
from tests.memories import plain

SIMILARITIES = ["euclidean", "dot", "cosine", "manhattan"]
SEPARATIONS = ["softmax", "sparsemax", "entmax"]


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(real_search, "_BLOCK_SCORES", 64 * 132)


def test_a_dim_pattern_is_not_lost_to_a_bright_one():
    patterns = [[0.2, 0.4], [1, 0.9]]
    result = hf.ModernHopfield().store(patterns).recall(patterns[0])
    assert (list(result.states), result.status) == (patterns[0], "recalled")
    with pytest.warns(hf.CapacityWarning, match="1 of 2.*euclidean"):
        assert hf.ModernHopfield(similarity="dot").store(patterns).recall(patterns[0]).index == 1


def test_energy_differs_from_ramsauers_by_the_documented_constant():
    energy = hf.ModernHopfield(1, "dot").store(np.eye(2)).energy([1, 0])
    assert energy + np.log(2) + 0.5 == pytest.approx(0.379885, abs=1e-6)


@pytest.mark.parametrize("similarity", SIMILARITIES)
@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    length=st.sampled_from([2, 5, 16, 33, 130]),
    count=st.sampled_from([1, 2, 31, 33, 700]),
    seed=st.integers(0, 999),
    offset=st.sampled_from([0, 50]),
)
def test_the_best_pattern_wins(similarity, length, count, seed, offset):
    patterns = normal(seed, count, length) * np.exp(normal(seed + 1, count, 1)) + offset
    patterns[count // 2 :] = patterns[: count - count // 2] + 1e-4 * normal(seed + 2, length)
    cues = np.resize(patterns, (13, length)) + normal(seed + 3, 13, length)
    memory = hf.ModernHopfield(similarity=similarity).store(patterns, check=False)
    scores = np.array([plain.scores(patterns, cue, similarity) for cue in cues])
    states = memory.recall(cues, max_steps=1).states
    reached = [
        plain.scores(*pair, similarity)[0] for pair in zip(states[:, None], cues, strict=True)
    ]
    np.testing.assert_allclose(reached, scores.max(axis=1), rtol=1e-13)
    confinement = (cues**2).sum(axis=1) / 2 * (similarity == "dot")
    np.testing.assert_allclose(memory.energy(cues), confinement - scores.max(axis=1), rtol=1e-9)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e25])
def test_close_patterns_with_a_large_offset_stay_distinct(scale):
    patterns = np.full((300, 40), 1000.0) + normal(0, 40)
    patterns[np.arange(300), np.arange(300) % 40] += 0.001 * (1 + np.arange(300) // 40)
    patterns = (patterns * scale).astype(np.float32)
    memory = hf.ModernHopfield().store(patterns)
    result = memory.recall(patterns)
    assert (list(result.index), set(result.status)) == (list(range(300)), {"recalled"})
    assert result.states.dtype == np.float32


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("separation", SEPARATIONS)
@pytest.mark.parametrize("beta", [0.02, 1.5, 300])
def test_one_update_follows_the_plain_rule(similarity, separation, beta):
    patterns, cues = normal(0, 333, 37), normal(1, 140, 37)
    memory = hf.ModernHopfield(beta, similarity, separation).store(patterns)
    known = np.random.default_rng(2).random(cues.shape) < 0.6
    whole, filled = memory.recall(cues, max_steps=1), memory.recall(cues, known=known, clamp=True)
    index, top = memory.top_weights(cues, 4)
    for cue in (0, 139):
        weights = plain.separate(beta * plain.scores(patterns, cues[cue], similarity), separation)
        np.testing.assert_allclose(whole.states[cue], weights @ patterns, atol=1e-9)
        np.testing.assert_allclose(top[cue], np.sort(weights)[:-5:-1], atol=1e-9)
        np.testing.assert_allclose(weights[index[cue]], top[cue], atol=1e-9)
        scores = plain.scores(patterns, cues[cue], similarity, known[cue])
        blend = plain.separate(beta * scores, separation) @ patterns
        np.testing.assert_allclose(
            filled.states[cue], np.where(known[cue], cues[cue], blend), atol=1e-9
        )


@pytest.mark.parametrize("similarity", ["euclidean", "dot"])
@pytest.mark.parametrize("separation", SEPARATIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_energy_never_rises_and_blends_come_to_rest(similarity, separation, dtype):
    memory = hf.ModernHopfield(0.15, similarity, separation).store(normal(0, 60, 4).astype(dtype))
    result = memory.recall(normal(1, 20, 4), trace=True)
    assert (np.diff(result.trace.energy) <= 1e3 * np.finfo(dtype).eps).all()
    assert (set(result.status), set(result.index)) == ({"spurious"}, {-1})


@pytest.mark.parametrize("separation", SEPARATIONS)
def test_the_energys_gradient_is_the_state_less_its_update(separation):
    memory = hf.ModernHopfield(0.4, "dot", separation).store(normal(0, 30, 5))
    state, nudges = normal(1, 5), 1e-6 * np.eye(5)
    gradient = (memory.energy(state + nudges) - memory.energy(state - nudges)) / 2e-6
    np.testing.assert_allclose(
        gradient, state - memory.recall(state, max_steps=1).states, atol=1e-6
    )


@pytest.mark.parametrize("separation", SEPARATIONS)
def test_threads_share_the_patterns_of_one_cue(separation):
    patterns, cue = normal(0, 60_000, 24).astype(np.float32), normal(1, 24)
    with use_threads(4):
        blend = hf.ModernHopfield(0.3, "dot", separation).store(patterns).recall(cue, max_steps=1)
        nearest = hf.ModernHopfield().store(patterns).recall(cue)
    weights = plain.separate(0.3 * plain.scores(patterns, cue, "dot"), separation)
    np.testing.assert_allclose(blend.states, weights @ patterns, atol=1e-4)
    assert nearest.index == plain.scores(patterns, cue, "euclidean").argmax()


def test_whole_patterns_keep_their_dtype_and_blends_are_floats():
    images = np.random.default_rng(0).integers(0, 256, (5, 6, 6, 3), np.uint8)
    assert hf.ModernHopfield().store(images).recall(images + 0.4).states.dtype == np.uint8
    blend = hf.ModernHopfield(1e-9).store(images).recall(images[0]).states
    np.testing.assert_allclose(blend, images.mean(axis=0), atol=0.1)


def test_noise_is_not_recalled_among_a_few_smooth_pictures():
    ramps = np.linspace(0, 1, 400) * normal(0, 4, 1) * 0.1 + [[0.1], [0.45], [0.9], [0.95]]
    memory = hf.ModernHopfield().store(ramps)
    assert "recalled" not in memory.recall(np.random.default_rng(1).random((100, 400))).status
    assert set(memory.recall(ramps[:2] + 0.1 * normal(2, 2, 400)).status) == {"recalled"}


def test_cosine_ignores_a_cues_length_and_admits_a_tie():
    patterns = normal(0, 5, 50)
    memory = hf.ModernHopfield(similarity="cosine").store(patterns)
    np.testing.assert_allclose(memory.recall(0.01 * patterns).confidence, 1)
    assert memory.store(3 * patterns[:1], check=False).recall(patterns[0]).status == "uncertain"


@pytest.mark.parametrize("beta", [np.inf, 0.5])
def test_working_memory_does_not_grow_with_cues_times_patterns(beta):
    patterns = normal(0, 40_000, 8).astype(np.float32)
    memory = hf.ModernHopfield(beta).store(patterns)
    assert memory.recall(patterns[:20] + 1, max_steps=1).energy.shape == (20,)
    tracemalloc.start()
    with use_threads(2):
        memory.recall(patterns[:1000], max_steps=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 1000 / 2


@pytest.mark.parametrize(
    "options", [{"beta": 0}, {"beta": np.nan}, {"similarity": "l2"}, {"separation": "max"}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        hf.ModernHopfield(**options)


@pytest.mark.parametrize("similarity", ["euclidean", "dot", "cosine"])
def test_the_first_few_cues_get_the_answers_of_later_ones(similarity):
    patterns = np.random.default_rng(0).normal(3, 1, (900, 90)).astype(np.float32)
    memory = hf.ModernHopfield(similarity=similarity).store(patterns, check=False)
    cues = (patterns[:40] + patterns[40:80]) / 2
    early = memory.energy(cues[:3])
    np.testing.assert_array_equal(memory.energy(cues)[:3], early)


@pytest.mark.parametrize("separation", ["sparsemax", "entmax"])
@pytest.mark.parametrize("beta", [1e-3, 1, 1e20])
def test_sparse_blends_are_the_same_in_blocks_and_in_batches(separation, beta, monkeypatch):
    patterns = np.random.default_rng(0).normal(size=(2500, 5))
    memory = hf.ModernHopfield(beta, separation=separation).store(patterns)
    cues = patterns[:30] + 0.01
    whole = memory.recall(cues, max_steps=1)
    index, weights = memory.top_weights(cues, len(patterns))
    np.testing.assert_allclose(whole.states, (weights[..., None] * patterns[index]).sum(axis=1))
    monkeypatch.setattr("hopfield.memories.separations._MOST_HITS", 100)
    monkeypatch.setattr("hopfield.memories.real_search._block", lambda cues: 64)
    np.testing.assert_allclose(memory.recall(cues, max_steps=1).states, whole.states)


@pytest.mark.parametrize(("scale", "level"), [(255, 0), (3, 0), (1 / 255, 0), (1, 2), (1, -2)])
def test_a_cue_on_another_scale_is_not_recalled(scale, level):
    letters = hf.io.draw_letters("BEFHILMOPQRTW", 24) / 255
    result = hf.ModernHopfield().store(letters).recall(letters * scale + level)
    assert set(result.status) == {"uncertain"}
