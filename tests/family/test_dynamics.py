"""Graded networks against their equations, and the lattice against asynchronous updates."""

import math
import pickle
from functools import partial

import numpy as np
import pytest
from scipy import linalg, optimize, sparse

import hopfield as hf
from hopfield.dynamics import ACTIVATIONS, Activation, Bistable, Graded, Iterated, WaveLattice
from tests.memories import plain
from tests.memories.plain import flipped, random_signs

RNG = np.random.default_rng(0)
WEIGHTS = RNG.normal(size=(12, 12)) / 3
WEIGHTS += WEIGHTS.T
CURRENTS, TIMES, STARTS = RNG.normal(size=12), RNG.uniform(0.2, 5, 12), RNG.uniform(-1, 1, (8, 12))
PATTERNS = random_signs(0, 5, 9, 11)


def logistic(x):
    return (1 + np.tanh(x / 2)) / 2


FLOWS = {
    **{name: partial(Graded, activation=name, gain=3) for name in ACTIVATIONS},
    "own": partial(Graded, activation=logistic, gain=5),
    "bistable": partial(Bistable, coupling=0.7),
}


def assert_descends(energy):
    assert np.diff(energy).max() < 1e-6
    assert (energy[:, -1] < energy[:, 0] - 0.1).all()


@pytest.mark.parametrize("name", FLOWS)
def test_a_flow_descends_its_energy_to_rest(name):
    network = FLOWS[name](WEIGHTS, CURRENTS, time_constants=TIMES)
    assert_descends(network.run(STARTS, 20).energy)
    rest = network.settle(STARTS)
    assert rest.at_rest.all()
    assert np.abs(network.velocity(rest.states) * TIMES).max() < 1e-3
    np.testing.assert_allclose(network.settle(STARTS[3]).states, rest.states[3], atol=1e-3)


@pytest.mark.parametrize("name", FLOWS)
def test_the_drive_is_minus_the_energys_gradient_in_the_outputs(name):
    network, state = FLOWS[name](WEIGHTS, CURRENTS, time_constants=TIMES), STARTS[0] / 4
    ahead, behind = state + 1e-5 * np.eye(12), state - 1e-5 * np.eye(12)
    rise = network.energy(ahead) - network.energy(behind)
    gradient = rise / np.diag(network.outputs(ahead) - network.outputs(behind))
    np.testing.assert_allclose(network.velocity(state) * TIMES, -gradient, atol=1e-5)


@pytest.mark.parametrize("time_constants", [TIMES, np.geomspace(1e-4, 1, 12)], ids=["", "stiff"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_linear_network_follows_the_matrix_exponential(time_constants, form):
    weights = WEIGHTS / 5
    network = Graded(form(weights), activation=lambda x: x, time_constants=time_constants)
    path = network.run(STARTS[0], 2, frames=5)
    rates = (weights - np.eye(12)) / time_constants[:, None]
    expected = [linalg.expm(rates * time) @ STARTS[0] for time in path.times]
    np.testing.assert_allclose(path.states, expected, atol=1e-4)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_numerical_integrals_and_inverses_match_the_formulas(name):
    known, inputs = ACTIVATIONS[name], np.array([[-300, -2, -0.3], [0, 0.7, 40]])
    np.testing.assert_allclose(
        Activation(known.function).integral(inputs), known.integral(inputs), atol=1e-6
    )
    np.testing.assert_allclose(known(known.inverse(known(inputs))), known(inputs), atol=1e-9)


@pytest.mark.parametrize("activation", [*ACTIVATIONS, np.tanh])
def test_the_iteration_descends_its_energy_even_into_cycles(activation):
    network = Iterated(WEIGHTS, CURRENTS / 5, activation=activation, gain=4)
    path = network.run(np.sign(STARTS), 30)
    assert_descends(path.energy)
    fields = path.states[:, :-1] @ WEIGHTS + CURRENTS / 5
    np.testing.assert_allclose(path.states[:, 1:], network.activation.function(4 * fields))
    assert not network.settle(STARTS, 100).at_rest.all()


def test_both_graded_networks_rest_at_the_mean_field_overlap_with_one_energy():
    pattern = PATTERNS[0].ravel()
    weights = np.outer(pattern, pattern) / len(pattern)
    overlap = optimize.brentq(lambda m: np.tanh(2 * m) - m, 0.1, 1)
    energies = []
    for network in Graded(weights, gain=2), Iterated(weights, gain=2):
        rest = network.settle(1e-7 * pattern)
        np.testing.assert_allclose(rest.outputs, overlap * pattern, atol=1e-3)
        energies.append(network.energy(rest.states))
    assert energies[0] == pytest.approx(energies[1], abs=1e-4)
    assert np.abs(Graded(weights, gain=0.5).settle(pattern).outputs).max() < 1e-3


@pytest.mark.parametrize(("coupling", "errors"), [(0.3, 6), (0.5, 0)])
def test_weak_coupling_freezes_the_errors_of_bistable_neurons(coupling, errors):
    patterns = linalg.hadamard(64)[1:4]
    network = Bistable(patterns.T @ patterns / 64, coupling=coupling)
    final = network.settle(flipped(patterns, 6 / 64)[0]).states
    assert (np.sign(final) != patterns[0]).sum() == errors
    at_home = network.settle(patterns).states
    np.testing.assert_allclose(at_home, np.sqrt(1 + coupling) * patterns, atol=1e-3)


@pytest.mark.parametrize("kind", [Graded, Bistable, Iterated, WaveLattice])
@pytest.mark.parametrize("rule", ["ridge", "mpf", hf.rules.Hebb("none"), hf.rules.Hebb(1e-4)])
def test_a_network_made_from_a_memory_recalls_its_patterns(kind, rule):
    memory = hf.Hopfield(rule).store(PATTERNS > 0, labels=list("abcde"))
    network = kind.from_memory(memory)
    np.testing.assert_allclose(network.weights, memory.weights)
    memory.forget([0])
    result = network.recall(flipped(PATTERNS, 0.1) > 0)
    np.testing.assert_array_equal(result.states, PATTERNS > 0)
    assert (result.labels, set(result.status)) == (list("abcde"), {"recalled"})
    assert network.recall(PATTERNS[2] > 0, known=np.arange(11) < 7).index == 2
    assert "recalled" not in network.recall(random_signs(1, 10, 9, 11) > 0).status


def test_rest_is_seen_under_strong_coupling_and_not_on_an_orbit():
    assert Bistable(WEIGHTS, coupling=200).settle(STARTS, 20).at_rest.all()
    spinning = Graded([[1, -np.pi / 2], [np.pi / 2, 1]], activation=lambda x: x)
    assert not spinning.settle([1, 0], 4).at_rest  # One whole turn.
    assert not Graded(WEIGHTS).settle(STARTS, 1e-9).at_rest.any()


def test_the_lattice_fills_in_unknown_cells_under_one_way_weights():
    lattice, cues = WaveLattice(np.triu(WEIGHTS), CURRENTS, sweeps=2), np.round(STARTS)
    field = plain.pairwise_field(np.triu(WEIGHTS), -CURRENTS)
    expected = [plain.sweep(field, cue, lattice.order) for cue in cues]
    np.testing.assert_array_equal(lattice(np.asfortranarray(cues)), expected)
    np.testing.assert_array_equal(lattice.run(cues).states[:, -1], expected)


def test_thresholds_become_currents():
    memory = hf.Hopfield.from_weights(WEIGHTS, CURRENTS)
    np.testing.assert_allclose(
        WaveLattice.from_memory(memory).energy(np.sign(STARTS)), memory.energy(np.sign(STARTS))
    )


def test_the_lattice_equals_asynchronous_updates_in_its_order():
    weights = np.round(3 * WEIGHTS)  # Whole numbers give ties.
    np.fill_diagonal(weights, 0)
    order, cues = np.random.default_rng(1).integers(12, size=30), random_signs(2, 40, 12)
    lattice, field = WaveLattice(weights, order=order), plain.pairwise_field(weights)
    expected = np.array([[plain.sweep(field, cue, order[:k]) for k in range(31)] for cue in cues])
    np.testing.assert_array_equal(lattice(cues), expected[:, -1])
    np.testing.assert_array_equal(lattice.run(cues).states, expected)
    assert np.diff(lattice.run(cues).energy).max() <= 0
    waves = lattice.waves(cues[:3])
    assert waves.shape == (32, 30, 12)
    np.testing.assert_array_equal(waves[9, [9, 8, 7]], expected[[0, 1, 2], [10, 9, 8]])
    assert np.count_nonzero(waves[9].any(axis=1)) == 3


def test_the_lattice_agrees_with_the_memory_it_came_from():
    memory, cues = hf.Hopfield().store(PATTERNS), random_signs(3, 20, 9, 11)
    order = np.random.default_rng(0).permutation(99)
    lattice = WaveLattice.from_memory(memory, order=order, sweeps=2)
    np.testing.assert_array_equal(
        lattice(cues), memory.recall(cues, order=order, max_steps=2).states
    )


@pytest.mark.parametrize(
    "make", [partial(Graded, gain=3), partial(Iterated, gain=1.2), partial(Bistable, coupling=0.5)]
)
def test_a_far_start_rests_where_a_near_one_does(make):
    near, far = make([[0, 1], [1, 0]]).settle([[1, 1], [1e6, 1e6]]).states
    assert far == pytest.approx(near, abs=1e-3)


def test_faint_weights_recall_as_strong_ones_do():
    weights = hf.Hopfield("hebb").store(PATTERNS).weights
    start = flipped(PATTERNS.reshape(5, -1), 0.1)
    rest = Graded(1e-9 * weights, gain=1e10).settle(start)
    assert (np.sign(rest.outputs) == PATTERNS.reshape(5, -1)).all()


def test_a_neuron_comes_to_rest_on_the_steep_part_of_its_activation():
    rest = Graded([[-1]], currents=0.5, gain=1e6).settle([0.1])
    assert (rest.at_rest, rest.outputs[0]) == (True, pytest.approx(0.5, abs=1e-3))


def test_booleans_are_signs_and_a_network_pickles():
    for name in ACTIVATIONS:
        network = pickle.loads(pickle.dumps(Graded(WEIGHTS, activation=name)))
        assert (network.energy(STARTS > 0) == network.energy(np.sign(STARTS))).all()


def one_signed():
    return Graded.from_memory(hf.Hopfield().store(PATTERNS), activation=logistic)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Graded(WEIGHTS[:3]), "square"),
        (lambda: Graded(WEIGHTS, activation=np.sin), "never fall"),
        (lambda: Graded(WEIGHTS, activation=math.tanh), "each entry of an array"),
        (lambda: Graded([[-1]], activation=np.sign).settle([1e-3]), "without jumps"),
        (lambda: one_signed().recall(PATTERNS), "both signs"),
        (lambda: Graded(hf.Hopfield()), "Graded.from_memory"),
        (lambda: Graded(WEIGHTS, activation="relu"), "activation is"),
        (lambda: Graded(WEIGHTS, time_constants=0), "time constant is"),
        (lambda: Graded(WEIGHTS).run(STARTS * np.nan, 1), "NaN"),
        (lambda: Graded(WEIGHTS).run(STARTS, 1, frames=10**12), "the limit"),
        (lambda: Graded(WEIGHTS).recall(STARTS), "from_memory"),
        (lambda: Graded(WEIGHTS, activation=lambda x: x**3, gain=9).settle(STARTS), "bound"),
        (lambda: Iterated(WEIGHTS, activation=lambda x: x**3, gain=9).settle(STARTS), "bound"),
        (lambda: Graded.from_memory(hf.DenseMemory()), "expected a Hopfield"),
        (lambda: Graded.from_memory(hf.Hopfield()), "empty"),
        (lambda: WaveLattice(WEIGHTS, order=[12]), "from 0 to 11"),
        (lambda: WaveLattice(WEIGHTS, order=np.arange(0)), "from 0 to 11"),
        (lambda: WaveLattice(WEIGHTS)(STARTS), "other than"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
