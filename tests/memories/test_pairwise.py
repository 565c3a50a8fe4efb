import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import hopfield as hf
from hopfield import rules
from tests.memories import plain
from tests.memories.plain import flipped, random_signs

WORKED_WEIGHTS = [[0, -1, 1, 1], [-1, 0, -1, -1], [1, -1, 0, 1], [1, -1, 1, 0]]


@pytest.mark.parametrize(
    ("order", "fields"), [([2, 3, 0, 1], [1, 1, 3, -3]), ([2, 3, 1, 0], [1, 1, -1, 3])]
)
def test_four_neurons_step_by_step(order, fields):
    pattern, cue = [1, -1, 1, 1], np.array([-1, -1, 1, 1])
    memory = hf.Hopfield(rules.Hebb(scale="none")).store([pattern])
    np.testing.assert_array_equal(memory.weights, WORKED_WEIGHTS)
    np.testing.assert_array_equal(memory.fields(pattern), [3, -3, 3, 3])
    assert (memory.energy(pattern), memory.energy(cue)) == (-6, 0)
    state = cue
    for neuron, field in zip(order, fields, strict=True):
        assert memory.fields(state)[neuron] == field
        after = memory.recall(state, known=np.arange(4) != neuron, clamp=True).states
        assert list(np.flatnonzero(after != state)) == ([0] if neuron == 0 else [])
        state = after
    result = memory.recall(cue, order=order, trace=True)
    assert (result.trace.states.tolist(), result.status) == ([list(cue), pattern], "recalled")
    assert list(result.trace.energy) == [0, -6]


def network(kind, neurons, seed):
    """A memory of some kind, and patterns near which its dynamics is interesting."""
    rng = np.random.default_rng(seed)
    patterns = random_signs(seed, int(rng.integers(1, neurons // 3 + 2)), neurons)
    patterns[-1, 1:] = patterns[0, 1:]
    thresholds = rng.integers(-1, 2, neurons) * rng.choice([0, 2 / neurons])
    if kind in rules.RULES:
        return hf.Hopfield(kind, thresholds=thresholds).store(patterns, check=False), patterns
    matrix = rng.integers(-2, 3, (neurons, neurons)) * (rng.random((neurons, neurons)) < 0.3) / 10
    if kind != "asymmetric":
        matrix = matrix + matrix.T
        np.fill_diagonal(matrix, abs(matrix.diagonal()))
    given = sparse.coo_array(matrix) if kind == "sparse" else matrix
    return hf.Hopfield.from_weights(given, thresholds), patterns


KINDS = ["hebb", "storkey", "projection", "ridge", "dense", "sparse"]


@pytest.mark.parametrize("kind", [*KINDS, "asymmetric"])
@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    neurons=st.sampled_from([2, 7, 31, 32, 33, 64, 97]),
    seed=st.integers(0, 999),
    ties=st.sampled_from(["keep", "up"]),
    synchronous=st.booleans(),
)
def test_sweeps_follow_the_plain_rule(kind, neurons, seed, ties, synchronous):
    memory, patterns = network(kind, neurons, seed)
    weights = memory.weights.toarray() if kind == "sparse" else memory.weights
    field = plain.pairwise_field(weights, memory.thresholds)
    cues = flipped(np.resize(patterns, (53, neurons)), 0.3, seed)
    order = np.random.default_rng(seed).permutation(neurons)
    options = {"update": "sync"} if synchronous else {"order": order}
    batch = memory.recall(cues > 0, max_steps=2, ties=ties, **options)
    for cue in (0, 5, 6, 52):
        state, steps = plain.run(field, cues[cue], order, 2, ties=ties, synchronous=synchronous)
        for result in (batch[cue], memory.recall(cues[cue] > 0, max_steps=2, ties=ties, **options)):
            assert (list(result.states > 0), result.steps) == (list(state > 0), steps)
    expected = cues @ weights.T - memory.thresholds
    np.testing.assert_allclose(memory.fields(cues > 0), expected, atol=1e-9)
    energies = -((cues @ weights.T) * cues).sum(axis=1) / 2 + cues @ memory.thresholds
    np.testing.assert_allclose(memory.energy(cues > 0), energies, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("update", ["async", "random"])
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(neurons=st.integers(2, 90), seed=st.integers(0, 999), ties=st.sampled_from(["keep", "up"]))
def test_asynchronous_energy_never_rises(kind, update, neurons, seed, ties):
    memory, _ = network(kind, neurons, seed)
    cues = random_signs(seed, 50, neurons) > 0
    result = memory.recall(cues, update=update, ties=ties, seed=seed, trace=True)
    assert (np.diff(result.trace.energy) <= 1e-9).all()
    assert not {"cycle", "unfinished"} & set(result.status)
    spins = np.where(result.states > 0, 1, -1)
    assert (memory.fields(spins > 0) * spins >= -1e-9).all()


@pytest.mark.parametrize("count", [1, 60])
def test_partial_cues_fill_in_with_graded_values_then_hold_the_known(count):
    patterns = random_signs(0, 25, 70)
    memory, known = hf.Hopfield().store(patterns), np.arange(70) % 3 == 0
    cues, weights = flipped(np.resize(patterns, (count, 70)), 0.1), memory.weights
    graded = cues * known * 1.0
    for _ in range(20):
        graded = np.where(known, cues, np.clip(graded @ weights, -1, 1))
    result = memory.recall(cues, known=known, clamp=True, trace=True)
    np.testing.assert_array_equal(result.trace.states[:, 0], np.sign(graded))
    free = [neuron for neuron in result.trace.order if not known[neuron]]
    for start, state in zip(np.sign(graded), result.states, strict=True):
        expected, _ = plain.run(plain.pairwise_field(weights), start, free, 100)
        np.testing.assert_array_equal(state, expected)


@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_the_scale_of_the_weights_does_not_matter(scale):
    weights = hf.Hopfield("hebb").store(random_signs(0, 8, 50), check=False).weights
    first, second = (
        hf.Hopfield.from_weights(weights * factor).recall(random_signs(1, 60, 50))
        for factor in (1, scale)
    )
    np.testing.assert_array_equal(first.states, second.states)


def test_two_opposed_neurons_cycle_only_when_synchronous():
    memory = hf.Hopfield.from_weights([[0, -1], [-1, 0]])
    result = memory.recall([-1, -1], update="sync")
    assert (result.status, result.index, result.steps) == ("cycle", -1, 2)
    assert memory.recall([-1, -1]).status == "settled"


def test_weights_that_never_rest_end_in_bounded_time():
    ring = np.roll(np.eye(7), 1, axis=0)
    ring[0, -1] = -1
    memory = hf.Hopfield.from_weights(ring)
    assert memory.recall(np.ones(7), update="sync").status == "cycle"
    assert memory.recall(np.ones(7)).status == "cycle"
    result = memory.recall(np.ones(7), update="random", max_steps=40)
    assert (result.status, result.steps) == ("unfinished", 40)


def test_ties():
    memory = hf.Hopfield.from_weights(np.zeros((3, 3)))
    assert list(memory.recall([1, -1, -1]).states) == [1, -1, -1]
    assert list(memory.recall([1, -1, -1], ties="up").states) == [1, 1, 1]


@pytest.mark.parametrize("update", ["async", "sync", "random"])
def test_rest_is_declared_only_after_every_neuron_is_checked(update):
    pattern = random_signs(0, 100)
    cue = np.where(np.arange(100) >= 70, -pattern, pattern)
    result = hf.Hopfield().store([pattern]).recall(cue, update=update)
    assert (list(result.states), result.status) == (list(pattern), "recalled")


def test_the_seed_chooses_the_order():
    memory, cues = network("hebb", 90, 3)[0], random_signs(1, 20, 90)
    first, again, other = (
        memory.recall(cues, seed=seed).states for seed in (1, np.random.default_rng(1), 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"update": "asinc"}, "update is 'asinc'; expected one of 'async'"),
        ({"ties": "down"}, "ties is 'down'"),
        ({"order": [0, 0]}, "exactly once"),
        ({"order": [0, 1], "update": "sync"}, "order applies"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_dynamics_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        hf.Hopfield().store([[1, -1]]).recall([1, -1], **options)


@pytest.mark.parametrize("matrix", [np.ones((2, 3)), [[np.nan]], np.ones(3), np.ones((0, 0)), 3])
def test_bad_weights_are_refused(matrix):
    with pytest.raises(ValueError, match="weights"):
        hf.Hopfield.from_weights(matrix)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_memory_of_weights_saves_and_learns_only_incrementally(form, tmp_path):
    patterns = random_signs(0, 4, 60)
    weights = form(hf.Hopfield("hebb").store(patterns[:2]).weights)
    with pytest.raises(ValueError, match="incremental"):
        hf.Hopfield.from_weights(weights).store(patterns)
    hf.Hopfield.from_weights(weights, 0.01, rule="hebb").save(tmp_path / "memory.npz")
    memory = hf.load(tmp_path / "memory.npz").store(patterns[2:])
    np.testing.assert_allclose(
        memory.weights, hf.Hopfield("hebb").store(patterns).weights, atol=1e-12
    )
    result = memory.recall(flipped(patterns, 0.1))
    np.testing.assert_array_equal(result.states, patterns)
    assert (set(result.status), len(memory), memory.thresholds[0]) == ({"settled"}, 0, 0.01)
    with pytest.raises(ValueError, match="no patterns"):
        memory.forget([0])


@pytest.mark.parametrize("rule", ["hebb", "storkey", "projection", "ridge"])
def test_large_images_never_cost_the_full_matrix(rule):
    patterns = random_signs(0, 4, 256, 256)
    hf.Hopfield(rule).store(patterns[:, :9]).recall(patterns[:, :9])  # Compiling allocates too.
    tracemalloc.start()
    result = hf.Hopfield(rule).store(patterns).recall(flipped(patterns, 0.2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(result.index) == [0, 1, 2, 3]
    assert peak < 100e6
