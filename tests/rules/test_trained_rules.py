"""The centered, margin, ETAM, MPF and unlearning rules, and rules of a user's own."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import optimize
from sklearn.datasets import load_digits

import hopfield as hf
from benchmarks import plain_rules
from hopfield import rules
from hopfield.kernels import threads
from hopfield.kernels.relaxing import relax
from tests.memories import plain
from tests.memories.plain import flipped, random_signs

ITERATIVE = ["margin", "etam", "mpf"]
WITH_SETTINGS = [
    rules.Centered(),
    rules.Margin(tolerance=0.1),
    rules.Etam(rate=0.02, steps=np.int64(40)),
    rules.Mpf(decay=np.float32(0.5), steps=20),
    rules.Unlearning(amount=0.3, rate=0.05, seed=7),
]


def stored(rule, patterns):
    return hf.Hopfield(rule).store(patterns, check=False)


def recalled_share(memory, patterns):
    return (memory.recall(flipped(patterns, 0.1)).states == patterns).all(axis=1).mean()


def margins(memory, patterns):
    """Each neuron's distance from its hyperplane to the worst-held pattern."""
    return (memory.fields(patterns) * patterns).min(axis=0) / np.linalg.norm(memory.weights, axis=1)


@pytest.mark.parametrize("rule", ITERATIVE)
@pytest.mark.parametrize("seed", range(3))
def test_64_random_patterns_are_held_in_64_neurons_without_self_weights(rule, seed):
    patterns = random_signs(seed, 64, 64)
    memory = hf.Hopfield(rule).store(patterns)
    assert not memory.weights.diagonal().any()
    assert (patterns * (patterns @ memory.weights.T - memory.thresholds)).min() > 0.1


@pytest.mark.parametrize("rule", ITERATIVE)
def test_correlated_digits_are_recalled_from_noise(rule):
    digits = np.where(load_digits().images[:20].repeat(3, axis=1).repeat(3, axis=2) > 7, 1, -1)
    patterns = digits.reshape(20, -1)
    assert recalled_share(hf.Hopfield(rule).store(patterns), patterns) > 0.9


@pytest.mark.parametrize("rule", ITERATIVE)
@pytest.mark.parametrize("size", [3, 8, 50])
def test_one_hot_patterns_are_held(rule, size):
    assert not stored(rule, np.eye(size)).unstable().size


@pytest.mark.parametrize("rule", ["centered", *ITERATIVE, "unlearning"])
@pytest.mark.parametrize("signs", [[1], [1, 1], [1, -1]], ids=["alone", "twice", "negative"])
def test_a_pattern_comes_back_alone_twice_or_with_its_negative(rule, signs):
    patterns = np.outer(signs, random_signs(0, 40))
    assert recalled_share(hf.Hopfield(rule).store(patterns), patterns) == 1


@pytest.mark.parametrize("rule", ITERATIVE)
def test_an_impossible_load_ends_with_a_warning(rule):
    with pytest.warns(hf.CapacityWarning):
        memory = hf.Hopfield(rule).store(random_signs(0, 60, 12))
    assert np.isfinite(memory.weights).all()


@pytest.mark.parametrize("count", [6, 50])
def test_centered_follows_its_definition(count):
    patterns, states = (
        np.sign(random_signs(0, 2, count, 30).sum(axis=0) - 1),
        random_signs(1, 4, 30),
    )
    mean = patterns.mean(axis=0)
    weights = plain_rules.hollow(np.cov(patterns.T, bias=True) * count / 30)
    expected = (states - mean) @ weights + np.mean(1 - mean**2) * mean
    np.testing.assert_allclose(stored("centered", patterns).fields(states), expected, atol=1e-12)


def test_centered_holds_patterns_on_a_shared_background_and_hebb_does_not():
    patterns = flipped(np.tile(random_signs(0, 500), (10, 1)), 0.2, seed=1)
    assert recalled_share(stored("centered", patterns), patterns) == 1
    assert recalled_share(stored("hebb", patterns), patterns) == 0


def test_margin_solves_each_neurons_quadratic_program():
    patterns = random_signs(0, 19, 21)
    memory = stored(rules.Margin(tolerance=1e-8), patterns)
    for neuron in range(0, 21, 5):
        inputs = np.where(np.arange(21) == neuron, -1, patterns)  # Its own place holds θ.
        free = np.arange(21) != neuron
        best = optimize.minimize(
            lambda row, free=free: row[free] @ row[free],
            np.zeros(21),
            method="SLSQP",
            constraints=optimize.LinearConstraint(inputs * patterns[:, [neuron]], 1),
            tol=1e-12,
        )
        found = np.where(free, memory.weights[neuron], memory.thresholds[neuron])
        np.testing.assert_allclose(found, best.x, atol=2e-3)


def test_etam_nears_the_widest_margins_with_unit_rows():
    patterns = random_signs(0, 37, 45)
    memory, widest = stored("etam", patterns), margins(stored("margin", patterns), patterns)
    np.testing.assert_allclose(np.linalg.norm(memory.weights, axis=1), 1)
    np.testing.assert_allclose(margins(memory, patterns), widest, atol=0.07)
    weights, _ = plain_rules.etam(patterns.astype(float))
    np.testing.assert_allclose(memory.weights, weights, atol=0.04)


def test_etam_starts_from_hebb_and_survives_long_strides():
    patterns = random_signs(0, 9, 45)
    hebb = stored("hebb", patterns).weights
    start = stored(rules.Etam(steps=0), patterns)
    free = np.ptp(patterns, axis=0) > 0
    expected = hebb / np.linalg.norm(hebb, axis=1, keepdims=True)
    np.testing.assert_allclose(start.weights[free], expected[free], atol=1e-12)
    wild = stored(rules.Etam(rate=1), patterns)
    np.testing.assert_allclose(np.linalg.norm(wild.weights[free], axis=1), 1)


@pytest.mark.parametrize("rule", ["margin", "etam"])
def test_work_cut_into_rounds_gives_the_same_margins(rule, monkeypatch):
    patterns = random_signs(0, 37, 45)
    whole = margins(stored(rule, patterns), patterns)
    monkeypatch.setattr(threads, "LONGEST_PIECE", 1)
    np.testing.assert_allclose(margins(stored(rule, patterns), patterns), whole, atol=0.05)


@pytest.mark.parametrize("count", [12, 30])
def test_mpf_finds_the_minimum_over_all_symmetric_weights(count):
    patterns, settings = random_signs(0, count, 20), {"decay": 0.3, "steps": 999, "tolerance": 0}
    memory = stored(rules.Mpf(**settings), patterns)
    weights, thresholds = plain_rules.mpf(patterns.astype(float), **settings)
    np.testing.assert_allclose(memory.weights, weights, atol=1e-4)
    np.testing.assert_allclose(memory.thresholds, thresholds, atol=1e-3)


def test_mpf_without_decay_drives_the_flow_to_zero():
    patterns = random_signs(0, 64, 64)
    memory = stored(rules.Mpf(decay=0), patterns)
    assert np.exp(-patterns * memory.fields(patterns)).sum() < 0.01


def test_unlearning_thins_out_false_memories():
    patterns, starts = random_signs(0, 8, 100), random_signs(1, 1000, 100)

    def false_share(rule):
        ends = hf.Hopfield(rule).store(patterns).recall(starts).states
        return np.mean(np.abs(ends @ patterns.T).max(axis=1) < 100)

    assert false_share("hebb") > 0.4
    assert false_share("unlearning") < 0.25


def test_unlearning_doubles_hebbs_capacity():
    patterns = random_signs(0, 45, 150)
    assert recalled_share(stored("hebb", patterns), patterns) < 0.1
    assert recalled_share(stored("unlearning", patterns), patterns) > 0.9
    np.testing.assert_allclose(
        stored(rules.Unlearning(0), patterns).weights, stored("hebb", patterns).weights, atol=1e-6
    )


def test_a_dream_is_an_asynchronous_recall():
    patterns, starts = random_signs(0, 8, 41), random_signs(1, 10, 41)
    weights = plain_rules.hollow(patterns.T @ patterns).astype(np.float32)
    order, spins = np.random.default_rng(0).permutation(41), starts.astype(np.float32)
    relax(weights, order, 99, np.zeros(41, np.float32), spins, spins @ weights)
    field = plain.pairwise_field(weights)
    np.testing.assert_array_equal(spins, [plain.run(field, cue, order, 99)[0] for cue in starts])


def assert_same(memory, other):
    np.testing.assert_array_equal(memory.weights, other.weights)
    np.testing.assert_array_equal(memory.thresholds, other.thresholds)


@pytest.mark.parametrize("rule", WITH_SETTINGS, ids=lambda rule: type(rule).__name__)
def test_a_loaded_memory_answers_and_goes_on_learning(rule, tmp_path):
    patterns = random_signs(0, 9, 70)
    saved = stored(rule, patterns[:5])
    saved.save(tmp_path / "memory.npz")
    loaded = hf.load(tmp_path / "memory.npz")
    assert loaded.rule == rule
    assert_same(loaded, saved)
    assert list(loaded.recall(flipped(patterns[:5], 0.1)).index) == list(range(5))
    assert_same(loaded.store(patterns[5:], check=False), stored(rule, patterns))
    assert_same(loaded.forget([0, 1]), stored(rule, patterns[2:]))


@pytest.mark.parametrize("rule", ["margin", "etam"])
def test_threads_do_not_change_the_weights(rule):
    patterns = random_signs(0, 40, 90)
    with threads.use_threads(1):
        alone = hf.Hopfield(rule).store(patterns)
    with threads.use_threads(3):
        assert_same(hf.Hopfield(rule).store(patterns), alone)


@dataclass(frozen=True)
class Fading(rules.Rule):
    keep: float

    def learn(self, patterns):
        return self.update(rules.Couplings.zero(patterns.shape[1]), patterns)

    def update(self, couplings, patterns):
        for pattern in patterns:
            couplings = couplings.plus(pattern[:, None], pattern[:, None], self.keep)
        return couplings.desaturated(0)


def test_an_incremental_rule_of_ones_own_saves_loads_and_goes_on_learning(tmp_path):
    patterns, path = random_signs(0, 50, 40), tmp_path / "memory.npz"
    stored(Fading(0.6), patterns[:35]).save(path)
    with pytest.raises(ValueError, match=r"own rule \(Fading\)"):
        hf.load(path)
    memory = hf.load(path, rule=Fading(0.6)).store(patterns[35:], check=False)
    expected = plain_rules.hollow(patterns.T * 0.6 ** np.arange(50)[::-1] @ patterns)
    np.testing.assert_allclose(memory.weights, expected, atol=1e-12)
    assert memory.recall(flipped(patterns, 0.1)[-1]).index == 49
    bare = hf.Hopfield.from_weights(expected, rule=Fading(0.0)).store(patterns[:1])
    np.testing.assert_array_equal(bare.weights, stored(rules.Hebb("none"), patterns[:1]).weights)


def test_a_rule_of_ones_own_may_set_thresholds():
    def biased(patterns):
        return rules.Couplings(np.zeros((3, 3)), thresholds=-patterns.mean(axis=0))

    assert list(hf.Hopfield(biased).store([[1, -1, 1]]).recall([-1, 1, 1]).states) == [1, -1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rules.Margin(tolerance=0), "tolerance is 0"),
        (lambda: rules.Margin(passes=0.5), "passes is"),
        (lambda: rules.Etam(rate=-1), "rate is -1"),
        (lambda: rules.Mpf(decay=np.nan), "decay is nan"),
        (lambda: rules.Unlearning(seed=None), "seed is None"),
        (lambda: hf.Hopfield("margin").store(random_signs(0, 50_000, 4)), "the limit"),
        (lambda: hf.Hopfield("unlearning").store(random_signs(0, 2, 50_000)), "the limit"),
        (lambda: hf.Hopfield.from_weights(np.eye(2), rule="mpf").store([[1, -1]]), "incremental"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
