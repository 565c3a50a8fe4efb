import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

import hopfield as hf
from hopfield.kernels.threads import use_threads
from hopfield.memories import dense_dynamics
from tests.memories import plain
from tests.memories.plain import flipped, random_signs


def crowded(seed, count, neurons):
    """Patterns among which some are equal and some a bit or two apart."""
    patterns = random_signs(seed, count, neurons)
    twins = patterns[: count // 3]
    patterns[count - len(twins) :] = flipped(twins, seed % 3 / neurons, seed) if len(twins) else 0
    return patterns


@pytest.mark.parametrize("degree", [None, 2, 3, 9])
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    neurons=st.sampled_from([3, 20, 63, 64, 65, 130]),
    count=st.sampled_from([1, 2, 31, 65, 140]),
    seed=st.integers(0, 999),
    ties=st.sampled_from(["keep", "up"]),
    synchronous=st.booleans(),
)
def test_sweeps_follow_the_plain_rule(degree, neurons, count, seed, ties, synchronous):
    patterns = crowded(seed, count, neurons)
    memory, field = hf.DenseMemory(degree, values=(-1, 1)), plain.dense_field(patterns, degree)
    cues = np.concatenate([flipped(patterns[:1], share, seed) for share in (0.05, 0.3, 0.5)])
    order = np.random.default_rng(seed).permutation(neurons)
    options = {"update": "sync"} if synchronous else {"order": order}
    batch = memory.store(patterns, check=False).recall(cues, max_steps=2, ties=ties, **options)
    for cue, result in zip(cues, batch, strict=True):
        state, steps = plain.run(field, cue, order, 2, ties=ties, synchronous=synchronous)
        assert (list(result.states), result.steps) == (list(state), steps)


@pytest.mark.parametrize("degree", [None, 4])
def test_partial_cues_follow_the_plain_rule(degree):
    patterns, known = crowded(1, 90, 75), np.arange(75) % 4 == 0
    cues = flipped(patterns[:8], 0.2)
    memory = hf.DenseMemory(degree).store(patterns, check=False)
    field, order = plain.dense_field(patterns, degree), np.arange(75)
    for cue, result in zip(cues, memory.recall(cues, known=known, order=order), strict=True):
        filled = np.where(known, cue, [1 if field(cue * known, i) > 0 else -1 for i in order])
        held, first = plain.run(field, filled, order[~known], 99)
        state, second = plain.run(field, held, order, 99)
        assert (list(result.states), result.steps) == (list(state), first + second)


def test_patterns_left_out_of_a_sweep_are_brought_in_when_they_could_matter(monkeypatch):
    patterns, cues = crowded(2, 300, 400), random_signs(5, 30, 400)
    memory = hf.DenseMemory().store(patterns, check=False)
    monkeypatch.setattr(dense_dynamics, "_FIRST_SLACK", 1000)
    with_all = memory.recall(cues, max_steps=1).states
    monkeypatch.setattr(dense_dynamics, "_FIRST_SLACK", 1)
    np.testing.assert_array_equal(memory.recall(cues, max_steps=1).states, with_all)


@pytest.mark.parametrize("update", ["async", "sync", "random"])
def test_degree_two_is_hebb(update):
    patterns, cues = random_signs(0, 10, 50), random_signs(1, 40, 50)
    first, second = (
        memory.store(patterns, check=False).recall(cues, update=update)
        for memory in (hf.DenseMemory(2), hf.Hopfield("hebb"))
    )
    np.testing.assert_array_equal(first.states, second.states)
    np.testing.assert_array_equal(first.steps, second.steps)


def test_the_exponential_shortcuts_equal_a_user_written_exp_under_random_updates():
    patterns, cues = crowded(1, 40, 60), random_signs(2, 30, 60)
    first, second = (
        memory.store(patterns, check=False).recall(cues, update="random", trace=True)
        for memory in (hf.DenseMemory(), hf.DenseMemory(interaction=np.exp))
    )
    np.testing.assert_array_equal(first.trace.states, second.trace.states)
    assert (np.diff(first.trace.energy) <= 1e-9).all()


@pytest.mark.parametrize(
    ("options", "energy"),
    [
        ({}, lambda overlaps: -logsumexp(overlaps, axis=-1)),
        ({"degree": 3}, lambda overlaps: -((overlaps / 21) ** 3).sum(axis=-1)),
        ({"interaction": np.abs}, lambda overlaps: -np.abs(overlaps).sum(axis=-1)),
    ],
)
def test_energy_and_fields(options, energy):
    patterns, states = random_signs(0, 70, 21), random_signs(1, 5, 21)
    memory = hf.DenseMemory(**options).store(patterns, check=False)
    np.testing.assert_allclose(memory.energy(states), energy(states @ patterns.T), atol=1e-10)
    off, on = (np.where(np.eye(21), spin, states[:, None]) @ patterns.T for spin in (-1, 1))
    np.testing.assert_allclose(memory.fields(states), (energy(off) - energy(on)) / 2, atol=1e-10)
    assert (np.diff(memory.recall(states, trace=True).trace.energy) <= 1e-9).all()


@pytest.mark.parametrize("degree", [None, 30, 1000])
@pytest.mark.parametrize("neurons", [784, 65_536])
def test_nothing_overflows(degree, neurons):
    patterns = random_signs(0, 5, neurons)
    result = hf.DenseMemory(degree).store(patterns).recall(flipped(patterns, 0.3))
    np.testing.assert_array_equal(result.states, patterns)
    np.testing.assert_allclose(result.energy, -neurons if degree is None else -1)


def test_an_odd_degree_cancels_a_negative_and_warns():
    patterns = random_signs(0, 3, 60)
    with pytest.warns(hf.CapacityWarning, match="even degree"):
        hf.DenseMemory(3).store([*patterns, -patterns[0]])


def test_threads_share_the_patterns_of_one_cue():
    patterns = np.random.default_rng(0).random((600_000, 100), np.float32) < 0.5
    patterns[-1] = patterns[7]
    memory = hf.DenseMemory().store(patterns, check=False)
    for cue in (patterns[7], patterns[-2], ~patterns[0]):
        with use_threads(1):
            alone = memory.recall(cue)
        with use_threads(4):
            shared = memory.recall(cue)
        assert (shared.index, shared.confidence) == (alone.index, alone.confidence)
        assert shared.energy == pytest.approx(alone.energy)
    assert memory.recall(patterns[-1]).index == 7


def test_confidence_follows_its_formula():
    patterns = random_signs(0, 200, 300)
    cues = flipped(patterns[:20], 0.2)
    distances = (cues[:, None] != patterns).sum(axis=2)
    rivals = np.argsort(distances, axis=1, kind="stable")[:, 1]
    lead = distances[range(20), rivals] - distances.diagonal()
    expected = lead / (patterns[:20] != patterns[rivals]).sum(axis=1)
    np.testing.assert_allclose(hf.DenseMemory().store(patterns).recall(cues).confidence, expected)


def test_an_own_interaction_is_passed_to_load_again(tmp_path):
    def rectified(overlaps):
        return np.maximum(overlaps, 0) ** 3

    patterns = random_signs(0, 20, 80)
    hf.DenseMemory(interaction=rectified).store(patterns).save(tmp_path / "memory.npz")
    with pytest.raises(ValueError, match="interaction="):
        hf.load(tmp_path / "memory.npz")
    memory = hf.load(tmp_path / "memory.npz", interaction=rectified)
    assert list(memory.recall(flipped(patterns, 0.1)).index) == list(range(20))


def test_an_overflowing_interaction_is_refused():
    with pytest.raises(ValueError, match="finite value"):
        hf.DenseMemory(interaction=np.exp).store(random_signs(0, 2, 800))


def test_the_check_of_a_large_memory_includes_what_was_just_added():
    patterns = random_signs(0, 3000, 128)
    memory = hf.DenseMemory(11).store(patterns)
    with pytest.warns(hf.CapacityWarning, match=r"\d of a sample of \d+ of the 3001"):
        memory.store(-patterns[:1])  # An odd degree cancels a negative.


def test_an_odd_degree_warns_of_a_pattern_beside_its_negative():
    pattern = random_signs(0, 50)
    with pytest.warns(hf.CapacityWarning, match="2 of 2"):
        hf.DenseMemory(3).store([pattern, -pattern])


@pytest.mark.parametrize("make", [hf.DenseMemory, hf.ModernHopfield])
def test_a_lookalike_is_uncertain_where_a_blend_that_leads_as_little_is_recalled(make):
    answer, places = random_signs(0, 1000), np.arange(1000)
    rival, blend = (np.where(places < flips, -answer, answer) for flips in (100, 35))
    lookalike = np.where(places >= 970, -blend, blend)
    result = make().store([answer, rival]).recall([blend, lookalike])
    assert (list(result.status), list(result.index)) == (["recalled", "uncertain"], [0, 0])
    np.testing.assert_allclose(result.confidence, [0.3, 0])
