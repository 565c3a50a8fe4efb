"""Thermal dynamics against the distributions that it must sample."""

import itertools
import tracemalloc

import numpy as np
import pytest
from scipy import optimize, sparse, stats

import hopfield as hf
from hopfield.kernels.threads import use_threads
from hopfield.memories import sampling
from tests.memories.plain import random_signs

PATTERNS = np.array([[1, 1, -1, -1, 1], [1, -1, 1, -1, 1], [1, 1, 1, -1, -1]])
STATES = np.array(list(itertools.product((-1, 1), repeat=5)))
RING = np.roll(np.eye(5), 1, axis=0) + np.roll(np.eye(5), -1, axis=0)
CHAINS = 12_800

MEMORIES = {
    "hebb": lambda: hf.Hopfield("hebb", thresholds=[0.3, 0, -0.2, 0, 0.1]).store(
        PATTERNS, check=False
    ),
    "self-weights": lambda: hf.Hopfield(hf.rules.Projection(1)).store(PATTERNS),
    "matrix": lambda: hf.Hopfield.from_weights(PATTERNS.T @ PATTERNS / 5, 0.2),
    "sparse ring": lambda: hf.Hopfield.from_weights(sparse.csr_array(RING / 2 + 3 * np.eye(5))),
    "exponential": lambda: hf.DenseMemory().store(PATTERNS),
    "cubic": lambda: hf.DenseMemory(3).store(PATTERNS, check=False),
    "own": lambda: hf.DenseMemory(lambda r: np.maximum(r, 0) / 3).store(PATTERNS, check=False),
}


@pytest.fixture(params=["glauber", "metropolis"])
def method(request):
    return request.param


@pytest.fixture
def factored(monkeypatch):
    """Leave weights as they are, however small the network and long the run."""
    monkeypatch.setattr(sampling, "_FEW_NEURONS", 0)
    monkeypatch.setattr(sampling, "_LAYOUT_COST", np.inf)


def assert_boltzmann(memory, method, temperature=1.3):
    starts = np.tile(STATES[5], (CHAINS, 1))
    finals = memory.sample(starts, temperature, 40, seed=0, method=method)
    seen = np.bincount((finals > 0) @ 2 ** np.arange(4, -1, -1), minlength=32)
    weights = np.exp(-memory.energy(STATES) / temperature)
    assert stats.chisquare(seen, CHAINS * weights / weights.sum()).pvalue > 1e-4


@pytest.mark.parametrize("name", MEMORIES)
def test_states_turn_up_with_boltzmann_frequencies(name, method):
    assert_boltzmann(MEMORIES[name](), method)


@pytest.mark.parametrize("name", ["hebb", "self-weights", "matrix"])
def test_weights_that_are_not_laid_out_give_the_same_frequencies(name, method, factored):
    assert_boltzmann(MEMORIES[name](), method)


@pytest.mark.parametrize(("neurons", "sweeps"), [(400, 150), (4000, 40)], ids=["matrix", "factors"])
@pytest.mark.parametrize("temperature", [0.5, 0.8])
def test_the_overlap_solves_the_mean_field_equation(neurons, sweeps, temperature, method):
    patterns = random_signs(0, 1, neurons)
    memory = hf.Hopfield("hebb").store(patterns)
    starts = np.repeat(patterns, 128_000 // neurons, axis=0)
    finals = memory.sample(starts, temperature, sweeps, seed=0, method=method)
    expected = optimize.brentq(lambda m: np.tanh(m / temperature) - m, 0.1, 1)
    assert np.abs(finals @ patterns[0]).mean() / neurons == pytest.approx(expected, abs=0.02)


def test_the_pattern_melts_above_a_temperature_of_one():
    patterns = random_signs(0, 2, 4000)
    finals = hf.Hopfield("hebb").store(patterns).sample(patterns, 1.3, 60, seed=0)
    assert np.abs(finals @ patterns.T).max() / 4000 < 0.12


def test_a_large_exponential_memory_holds_each_neuron_with_a_field_of_one(method):
    patterns = random_signs(0, 70, 2001)
    finals = hf.DenseMemory().store(patterns).sample(patterns[:20], 1.5, 10, seed=0, method=method)
    assert (finals * patterns[:20]).mean() == pytest.approx(np.tanh(1 / 1.5), abs=0.02)


def test_one_way_weights_act_one_way():
    memory = hf.Hopfield.from_weights([[0, 0], [2, 0]], thresholds=[-0.5, 0])
    finals = memory.sample(np.ones((CHAINS, 2)), 1, 5, seed=0)
    assert finals[:, 0].mean() == pytest.approx(np.tanh(0.5), abs=0.03)
    assert finals.prod(axis=1).mean() == pytest.approx(np.tanh(2), abs=0.03)


def test_one_long_chain_of_many_one_way_pairs_needs_no_layout():
    weights = np.kron(np.eye(200), [[0, 0], [2, 0]])
    memory = hf.Hopfield.from_weights(weights, thresholds=np.tile([-0.5, 0], 200))
    pairs = memory.sample(np.ones(400), 1, 300, seed=0).reshape(200, 2)
    assert pairs[:, 0].mean() == pytest.approx(np.tanh(0.5), abs=0.2)
    assert pairs.prod(axis=1).mean() == pytest.approx(np.tanh(2), abs=0.06)
    assert memory._network not in sampling._layouts


@pytest.mark.parametrize("make", [hf.Hopfield, hf.DenseMemory])
@pytest.mark.parametrize("shape", [(6, 7), (20, 21)])
def test_a_seed_fixes_the_chains_in_the_memorys_shape_and_coding(make, shape):
    patterns = (random_signs(0, 3, *shape) > 0).astype(np.uint8) * 255
    memory, starts = make().store(patterns), np.repeat(patterns, 30, axis=0)
    with use_threads(1):
        finals = memory.sample(starts, 0.9, 5, seed=1)
    with use_threads(3):
        np.testing.assert_array_equal(memory.sample(starts, 0.9, 5, seed=1), finals)
    assert (finals.shape, finals.dtype, set(finals.flat)) == (starts.shape, np.uint8, {0, 255})
    assert not np.array_equal(*(memory.sample(starts, 0.9, 5) for _ in range(2)))
    np.testing.assert_array_equal(starts, np.repeat(patterns, 30, axis=0))
    np.testing.assert_array_equal(memory.sample(finals, 0.9, 0), finals)
    cooled = memory.sample(patterns[0], [0.4, 0.2, 0, 0], 4, seed=0)
    np.testing.assert_array_equal(cooled, patterns[0])


def test_a_large_network_needs_no_matrix():
    patterns = random_signs(0, 3, 2**15)
    memory = hf.Hopfield("hebb").store(patterns)
    memory.sample(patterns[0], 0.5, 1)
    tracemalloc.start()
    memory.sample(patterns[0], 0.5, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"temperature": -1}, "temperature is -1"),
        ({"temperature": np.nan}, "expected finite"),
        ({"temperature": [1, 2], "sweeps": 3}, "2 temperatures"),
        ({"sweeps": 1.5}, "sweeps is"),
        ({"sweeps": 10**15}, "the limit"),
        ({"method": "gibbs"}, "method is"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        MEMORIES["hebb"]().sample(PATTERNS, **options)
