"""The paired-associate model against its reference figures."""

import numpy as np
import pytest

import hopfield as hf
from tests.memories.plain import random_signs

KEYS, VALUES = random_signs(0, 2, 12, 70)


def learners(*settings, lists=50, repetitions=1, **options):
    """Simulated learners, each with its own list of 12 pairs of 70-bit items."""
    for seed in range(lists):
        keys, values = random_signs(seed, 2, 12, 70)
        model = hf.PairedAssociates(*settings, **options, seed=seed)
        yield model.store(keys, values, repetitions=repetitions), keys, values


def recall_rate(*settings, **options):
    # 600 tests give a standard error of at most 0.02.
    studied = learners(*settings, **options)
    return np.mean([model.recall(keys, seed=0).success for model, keys, _ in studied])


def test_recall_rises_with_the_probability_of_learning():
    rates = [recall_rate(probability, 0.2) for probability in (0.2, 0.4, 0.6, 0.8)]
    np.testing.assert_allclose(rates, [0.25, 0.56, 0.81, 0.93], atol=0.07)


def test_recall_rises_with_repetition():
    rates = [recall_rate(0.15, 0.05, repetitions=times) for times in (1, 2, 5)]
    assert (np.diff(rates) > 0.1).all()


def test_recall_falls_with_lag():
    lags, found, random = np.array([0, 2, 5, 10, 30]), [], np.random.default_rng(0)
    for model, keys, _ in learners(0.3, 0, context=70):
        trial = model.recall(np.tile(keys, (5, 1)), lag=lags.repeat(12), seed=random)
        found.append(trial.success.reshape(5, 12))
    rates = np.mean(found, axis=(0, 2))
    np.testing.assert_allclose(rates, [0.77, 0.64, 0.45, 0.24, 0.07], atol=0.07)
    assert (np.diff(rates) < 0).all()


@pytest.mark.parametrize(("correlation", "expected"), [(0, 0.03), (1, 0.51)])
def test_forward_and_backward_success_go_together_as_their_probabilities_do(correlation, expected):
    successes = [
        [model.recall(keys, seed=0).success, model.recall(values=values, seed=1).success]
        for model, keys, values in learners(0.4, 0.2, correlation)
    ]
    assert np.corrcoef(np.hstack(successes))[0, 1] == pytest.approx(expected, abs=0.12)


def test_each_block_of_weights_learns_with_its_own_probability():
    model = hf.PairedAssociates(0.5, 0.2, -1, seed=3).store(KEYS[:1], VALUES[:1], repetitions=4)
    pattern = np.hstack([KEYS[0], VALUES[0]])
    shares = (model.weights * np.outer(pattern, pattern) * 140 / 4).reshape(2, 70, 2, 70)
    forward, backward = model.probabilities[0]
    assert abs(forward - backward) > 0.1
    np.testing.assert_allclose(
        shares.mean(axis=(1, 3)), [[0.493, backward], [forward, 0.493]], atol=0.015
    )


def test_certain_learning_is_hebbs_rule():
    model = hf.PairedAssociates(1, 0).store(KEYS[:5] > 0, VALUES[:5], list("abcde"))
    np.testing.assert_allclose(
        model.weights, hf.Hopfield("hebb").store(np.hstack([KEYS, VALUES])[:5]).weights, atol=1e-12
    )
    trial = model.recall(values=VALUES[3], seed=0)
    np.testing.assert_array_equal(trial.keys, KEYS[3] > 0, strict=True)
    assert (trial.success, trial.overlap, trial.index, trial.labels) == (True, 1, 3, "d")


def test_learning_is_the_same_in_any_steps_and_across_a_file(tmp_path):
    whole = hf.PairedAssociates(context=9, seed=1).store(KEYS, VALUES, repetitions=2)
    hf.PairedAssociates(context=9, seed=1).save(path := tmp_path / "learner.npz")
    hf.load(path).store(KEYS[:5], VALUES[:5]).repeat([0, 1]).save(path)
    pieces = hf.load(path).repeat([2, 3, 4])
    early = pieces.weights
    pieces.store(KEYS[5:], VALUES[5:], repetitions=2).recall(KEYS)
    np.testing.assert_array_equal(pieces.weights, whole.weights)
    trials = (model.recall(KEYS, lag=3, seed=4) for model in (pieces, whole))
    np.testing.assert_array_equal(*(trial.values for trial in trials))
    np.testing.assert_array_equal(whole.forget(range(5, 12)).weights, early)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recall(KEYS, VALUES), "not both"),
        (lambda model: model.recall(KEYS, lag=2), "context=70"),
        (lambda model: model.recall(KEYS, lag=-1), "lag is -1"),
        (lambda model: model.repeat(times=10_000), "the limit is 10,000"),
        (lambda model: model.store(KEYS, VALUES, repetitions=0), "repetitions is 0"),
        (lambda model: hf.PairedAssociates(1.5), "probability is 1.5"),
        (lambda model: hf.PairedAssociates().recall(KEYS), "empty"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, message):
    model = hf.PairedAssociates().store(KEYS, VALUES)
    with pytest.raises(ValueError, match=message):
        call(model)
    assert model.presentations.tolist() == [1] * 12
