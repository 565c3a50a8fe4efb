"""The complex-valued memory against its formulas."""

import itertools

import numpy as np
import pytest
from scipy import stats

import hopfield as hf

RULES = ["hebb", "projection"]


def random_phases(seed, phases, *shape):
    return np.random.default_rng(seed).integers(phases, size=shape)


def redrawn(patterns, phases, count, seed=1):
    random, cues = np.random.default_rng(seed), patterns.copy()
    for cue in cues:
        cue[random.choice(cue.size, count, replace=False)] = random.integers(phases, size=count)
    return cues


def units(states, phases):
    return np.exp(2j * np.pi * states / phases)


def plain_weights(patterns, phases, rule):
    columns = units(patterns, phases).T
    weights = columns @ (
        columns.conj().T / len(columns) if rule == "hebb" else np.linalg.pinv(columns)
    )
    np.fill_diagonal(weights, 0)
    return weights


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("phases", "count"), [(2, 3), (7, 21), (300, 4)])
def test_weights_fields_and_energy_follow_the_formulas(rule, phases, count):
    patterns, states = random_phases(0, phases, count, 45), random_phases(1, phases, 5, 45)
    memory = hf.PhasorHopfield(phases, rule).store(patterns, check=False)
    weights, values = plain_weights(patterns, phases, rule), units(states, phases)
    np.testing.assert_allclose(memory.weights, weights, atol=1e-12)
    np.testing.assert_allclose(memory.fields(states), values @ weights.T, atol=1e-12)
    energy = -np.einsum("ci,ij,cj->c", values.conj(), weights, values).real / 2
    np.testing.assert_allclose(memory.energy(states), energy, atol=1e-11)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("update", ["async", "sync"])
@pytest.mark.parametrize("phases", [2, 7, 8, 100])
def test_a_sweep_is_the_plain_one_turned_to_the_cue(rule, update, phases):
    patterns, cues = random_phases(0, phases, 9, 60), random_phases(1, phases, 20, 60)
    memory = hf.PhasorHopfield(phases, rule).store(patterns, check=False)
    weights, states = plain_weights(patterns, phases, rule), cues.copy()
    order = np.random.default_rng(2).permutation(60)
    for neuron in order:
        fields = units(states if update == "async" else cues, phases) @ weights[neuron]
        states[:, neuron] = np.rint(np.angle(fields) * phases / (2 * np.pi)) % phases
    options = {"order": order} if update == "async" else {"update": update}
    found = memory.recall(cues, max_steps=1, **options).states
    assert not np.ptp((found - states) % phases, axis=1).any()
    agreement = [units(found + turn - cues, phases).real.sum(axis=1) for turn in range(phases)]
    assert (agreement[0] >= np.max(agreement, axis=0) - 1e-9).all()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("update", ["async", "random"])
def test_the_energy_and_the_shadow_cut_fall_together(rule, update):
    memory = hf.PhasorHopfield(6, rule).store(random_phases(0, 6, 12, 50), check=False)
    result = memory.recall(random_phases(1, 6, 50), update=update, trace=True)
    path, weights = result.trace.states, memory.weights
    assert result.status in ("spurious", "uncertain")
    assert len(path) > 3
    assert (np.diff(result.trace.energy) <= 1e-12).all()
    cut, apart = memory.shadow_cut(path), path[:, :, None] != path[:, None]
    turned = units(path[:, None] - path[:, :, None], 6) * weights
    np.testing.assert_allclose(cut.plain, (apart * weights.real).sum(axis=(1, 2)), atol=1e-10)
    np.testing.assert_allclose(cut.shadow, (apart * turned.real).sum(axis=(1, 2)), atol=1e-10)
    np.testing.assert_allclose(cut.difference, 2 * result.trace.energy + weights.real.sum())
    assert memory.shadow_cut(path[0]).difference == pytest.approx(cut.difference[0])


def test_projection_recalls_where_hebb_cannot():
    shares = {rule: [] for rule in RULES}
    for seed, rule in itertools.product(range(20), RULES):
        patterns = random_phases(seed, 8, 8, 100)
        memory = hf.PhasorHopfield(8, rule).store(patterns, check=False)
        states = memory.recall(redrawn(patterns, 8, 20)).states
        shares[rule].append((states == patterns).all(axis=1))
    assert np.mean(shares["projection"]) == 1
    assert 0.05 < np.mean(shares["hebb"]) < 0.35


def test_an_overloaded_hebb_memory_warns():
    with pytest.warns(hf.CapacityWarning, match="projection"):
        memory = hf.PhasorHopfield(8, "hebb").store(random_phases(0, 8, 20, 100))
    assert memory.unstable().size > 10


@pytest.mark.parametrize("phases", [2, 8, 64])
def test_an_answer_keeps_the_rotation_of_its_cue(phases):
    patterns = random_phases(0, phases, 5, 400)
    turned = (patterns + np.arange(5)[:, None]) % phases
    memory = hf.PhasorHopfield(phases).store(patterns)
    result = memory.recall(redrawn(turned, phases, 20))
    np.testing.assert_array_equal(result.states, turned)
    assert (list(result.index), set(result.status)) == (list(range(5)), {"recalled"})
    np.testing.assert_array_equal(memory.recall(turned, known=np.arange(400) < 150).states, turned)


def test_rotations_of_one_pattern_are_equal_patterns():
    first, second = random_phases(0, 8, 2, 100)
    patterns = np.stack([first, second, first, (second + 3) % 8])
    result = hf.PhasorHopfield(8).store(patterns).recall(redrawn(patterns, 8, 10))
    np.testing.assert_array_equal(result.states, patterns)
    assert (list(result.index), set(result.status)) == ([0, 1, 0, 1], {"recalled"})


@pytest.mark.parametrize("phases", [2, 3, 16])
def test_ties_noise_and_blanks_are_not_recalled(phases):
    patterns = random_phases(0, phases, 3, 200)
    midway = np.where(np.arange(200) % 2, patterns[0], patterns[1])
    cues = np.vstack([midway, np.zeros(200), random_phases(1, phases, 500, 200)])
    assert "recalled" not in hf.PhasorHopfield(phases).store(patterns).recall(cues).status


def test_a_neuron_with_no_field_keeps_its_phase_or_takes_the_highest():
    memory = hf.PhasorHopfield(4).store([[0, 1, 2, 3, 0], [0, 1, 2, 3, 1]])
    assert memory.fields([0, 1, 2, 3, 2])[4] == pytest.approx(0)
    assert memory.recall([0, 1, 2, 3, 2]).states[4] == 2
    assert memory.recall([0, 1, 2, 3, 2], ties="up").states[4] == 3


@pytest.mark.parametrize("method", ["glauber", "metropolis"])
def test_samples_have_boltzmann_frequencies(method):
    memory = hf.PhasorHopfield(3, "hebb").store([[0, 1, 1, 2], [0, 0, 1, 1]], check=False)
    chances = np.exp(-memory.energy(list(itertools.product(range(3), repeat=4))) / 0.8)
    finals = memory.sample(np.zeros((20_000, 4), int), 0.8, 40, seed=0, method=method)
    counts = np.bincount(finals @ [27, 9, 3, 1], minlength=81)
    assert stats.chisquare(counts, 20_000 * chances / chances.sum()).pvalue > 1e-3


def test_answers_get_a_dtype_that_holds_every_phase(tmp_path):
    patterns = random_phases(0, 100, 3, 30).astype(np.int8)
    hf.PhasorHopfield(1000).store(patterns).save(tmp_path / "memory.npz")
    memory = hf.load(tmp_path / "memory.npz")
    np.testing.assert_array_equal(memory.recall(patterns + np.int64(900)).states - 900, patterns)
    assert hf.PhasorHopfield(100).store(patterns).recall(patterns).states.dtype == np.int8


def test_cues_between_phases_are_rounded_round_the_circle():
    memory = hf.PhasorHopfield(4).store([[0, 1, 2, 3]])
    assert memory.recall([3.8, 1.2, 1.7, 3.1], max_steps=0).states.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hf.PhasorHopfield(1), "phases is 1"),
        (lambda: hf.PhasorHopfield(5000), "at most 4,096"),
        (lambda: hf.PhasorHopfield(4, "ridge"), "rule is 'ridge'"),
        (lambda: hf.PhasorHopfield(4).store([[0, 4]]), "from 0 to 4; expected phases from 0 to 3"),
        (lambda: hf.PhasorHopfield(4).store([[0, 0.5]]), "whole numbers"),
        (lambda: hf.PhasorHopfield(4).store([[0, 1]]).recall([-1, 1]), "cues run from -1"),
        (lambda: hf.PhasorHopfield(4).weights, "empty"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
