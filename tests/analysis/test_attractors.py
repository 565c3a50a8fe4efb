"""False memories, mixtures, the exact list of attractors, and cuts."""

from itertools import product

import numpy as np
import pytest

import hopfield as hf
from hopfield import analysis


def signs(*shape, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], shape)


def hebb(patterns, **more):
    return hf.Hopfield("hebb").store(patterns, check=False, **more)


def brute_force(field, neurons, order, ties):
    """The cycle, as a set of states, that each numbered state ends in."""

    def sweep(state):
        old, new = np.array(state), np.array(state)
        for neuron in range(neurons) if order is None else order:
            pull = field(old if order is None else new, neuron)
            new[neuron] = np.sign(pull) or (1 if ties == "up" else new[neuron])
        return tuple(new.tolist())

    after = {state[::-1]: sweep(state[::-1]) for state in product((-1, 1), repeat=neurons)}
    for state in after:
        path = []
        while state not in path:
            path.append(state)
            state = after[state]
        yield frozenset(path[path.index(state) :])


def small_network(kind):
    patterns, random = signs(4, 8), np.random.default_rng(1)
    if kind == "cubic":

        def field(state, neuron):
            rest = patterns @ state - patterns[:, neuron] * state[neuron]
            return np.sum((rest + patterns[:, neuron]) ** 3 - (rest - patterns[:, neuron]) ** 3)

        return hf.DenseMemory(3).store(patterns, check=False), field
    weights, thresholds = patterns.T @ patterns - 4 * np.eye(8), np.zeros(8)
    memory = hebb(patterns)
    if kind == "asymmetric":
        weights, thresholds = random.integers(-3, 4, (8, 8)), random.integers(-1, 2, 8)
    if kind == "ring":
        weights = np.roll(np.diag([-1, 1, 1, 1, 1, 1, 1, 1]), 1, axis=1)
    if kind != "hebb":
        memory = hf.Hopfield.from_weights(weights, thresholds)
    return memory, lambda state, neuron: weights[neuron] @ state - thresholds[neuron]


@pytest.mark.parametrize("kind", ["hebb", "asymmetric", "ring", "cubic"])
@pytest.mark.parametrize("order", [None, [3, 1, 7, 0, 2, 6, 5, 4]])
@pytest.mark.parametrize("ties", ["keep", "up"])
def test_the_list_of_attractors_is_that_of_brute_force(kind, order, ties):
    memory, field = small_network(kind)
    found = analysis.attractors(memory, update="async" if order else "sync", order=order, ties=ties)
    cycles = list(brute_force(field, 8, order, ties))
    assert len(found.states) == len(set(cycles))
    for cycle, row in zip(cycles, found.ends, strict=True):
        assert tuple(found.states[row]) in cycle
        assert (found["period"][row], found["count"][row]) == (len(cycle), cycles.count(cycle))
        assert (found["kind"][row] == "cycle") == (len(cycle) > 1)


def test_sampling_agrees_with_the_exact_basins():
    memory, order = hebb(signs(3, 17, seed=3)), range(17)
    exact = analysis.attractors(memory, order=order)
    sampled = analysis.sample_attractors(memory, 4000, order=order)
    shares = dict(zip(map(bytes, exact.states), exact["share"], strict=True))
    truth = np.array([shares[bytes(state)] for state in sampled.states])
    assert exact["count"].sum() == 2**17
    assert sampled["share"] == pytest.approx(truth, abs=0.02)
    assert np.mean((sampled["low"] <= truth) & (truth <= sampled["high"])) > 0.8


def test_three_patterns_have_only_negatives_and_mixtures_for_false_memories():
    patterns = (signs(3, 15, 15) > 0) * np.uint8(255)
    found = analysis.false_memories(hebb(patterns, labels=["A", "B", "C"]), 2000)
    assert sorted(found["kind"]) == ["mixture"] * 8 + ["negative"] * 3
    assert {"-A", "A + B - C", "-A - B - C"} <= set(found["name"])
    for row, state in zip(found.rows(), found.states, strict=True):
        assert np.array_equal(state, analysis.mixture(patterns[list(row["parts"])], row["signs"]))
    assert np.array_equal(np.bincount(found.ends + 1)[1:], found["count"])


@pytest.mark.parametrize("patterns", [signs(40, 900), hf.io.draw_letters(size=48)], ids=["", "abc"])
@pytest.mark.parametrize("parts", [(2, 11, 20), (0, 5, 9, 17, 23)])
def test_a_mixtures_parts_are_found_among_many(patterns, parts):
    directions = (1, -1, 1, 1, -1)[: len(parts)]
    state = analysis.mixture(patterns[list(parts)], directions)
    (row,) = analysis.classify(hf.DenseMemory().store(patterns), state).rows()
    assert (row["kind"], row["parts"], row["signs"]) == ("mixture", parts, directions)


def test_a_distorted_state_is_seen_through_only_on_request():
    patterns = signs(5, 400)
    states = hf.corrupt([patterns[1], -patterns[2], signs(400, seed=1)], flips=0.01)
    assert list(analysis.classify(hebb(patterns), states)["kind"]) == ["other"] * 3
    assert list(analysis.classify(hebb(patterns), states, overlap=0.95)["name"]) == [
        "#1",
        "-#2",
        "",
    ]


def test_a_modern_memory_blends_its_close_patterns():
    points = np.float32([[0, 0], [0.2, 0], [5, 5], [-5, 5]])
    memory = hf.ModernHopfield(4).store(points, labels=list("abcd"))
    found = analysis.sample_attractors(memory, 200)
    assert sorted(found["name"]) == ["a + b", "c", "d"]
    assert list(analysis.classify(memory, [[4, 4], [0.1, 1]])["kind"]) == ["other"] * 2


def test_starts_that_never_rest_are_in_no_row():
    found = analysis.sample_attractors(hf.Hopfield.from_weights([[0, 1], [-1, 0]]), 20)
    assert (found.rows(), set(found.ends)) == ([], {-1})


@pytest.mark.parametrize("self_weights", [False, True])
@pytest.mark.parametrize(("count", "neurons"), [(3, 12), (5, 100)])
def test_a_mixture_that_meets_the_condition_is_stable(count, neurons, self_weights):
    held = []
    for seed in range(100):
        patterns, directions = signs(count, neurons, seed=seed), signs(count, seed=seed + 500)
        strengths = 1 + np.random.default_rng(seed).integers(3, size=count) / 8
        condition = analysis.mixture_condition(
            patterns, directions, strengths=strengths, self_weights=self_weights
        )
        memory = hf.Hopfield(hf.rules.Hebb(self_weights=self_weights))
        memory.store(patterns, strengths=strengths, check=False)
        if condition.holds:
            held.append(memory.recall(analysis.mixture(patterns, directions)).steps == 0)
    assert 5 < len(held) < 100
    assert all(held)


@pytest.mark.parametrize("kind", ["weights", "hebb", "projection"])
def test_both_pseudo_cuts_fall_at_every_flip(kind):
    random = np.random.default_rng(0)
    upper, thresholds = np.triu(random.normal(size=(60, 60)), 1), random.normal(size=60)
    if kind == "weights":
        memory = hf.Hopfield.from_weights(upper + upper.T, 3 * thresholds)
    else:
        memory = hf.Hopfield(kind, thresholds=thresholds / 5).store(signs(9, 60), check=False)
    weights, thresholds = memory.weights, memory.thresholds
    for cue in signs(5, 60, seed=1):
        states = analysis.trajectory(memory.recall(cue, trace=True))
        assert len(states) > 5
        assert ((states[1:] != states[:-1]).sum(axis=1) == 1).all()
        falls = np.diff(memory.energy(states))
        assert (falls < 0).all()
        assert np.diff(analysis.pseudo_cut(memory, states)) == pytest.approx(falls / 2)
        assert np.diff(analysis.squared_cut(memory, states)) == pytest.approx(falls * 4)
    crossing = weights[cue < 0][:, cue > 0].sum() + thresholds[cue > 0].sum()
    stretch = (weights * np.subtract.outer(cue, cue) ** 2).sum() + 4 * thresholds @ cue
    assert analysis.pseudo_cut(memory, cue) == pytest.approx(crossing)
    assert analysis.squared_cut(memory, cue) == pytest.approx(stretch)


def test_the_continuous_cut_can_rise_but_stays_under_a_bound_that_falls():
    rose = []
    for random in map(np.random.default_rng, range(8)):
        upper, currents = np.triu(random.normal(size=(10, 10)), 1), random.normal(size=10)
        network = hf.dynamics.Graded(upper + upper.T, currents)
        states = network.run(random.normal(size=10), 5).states
        cut, bound = analysis.continuous_cut(network, states)
        last = np.tanh(states[-1])
        stretch = ((upper + upper.T) * np.subtract.outer(last, last) ** 2).sum()
        assert cut[-1] == pytest.approx(stretch - 4 * currents @ last)
        assert (cut <= bound).all()
        assert (np.diff(bound) < 1e-5).all()
        rose.append((np.diff(cut) > 1e-3).any())
    assert any(rose)


def test_a_landscape_has_true_energies_and_its_patterns_in_the_corners():
    patterns = signs(2, 50)
    memory = hebb(patterns, labels=["p", "q"])
    surface = analysis.landscape(memory)
    assert surface.energy == pytest.approx(1 - 25 * (surface.x**2 + surface.y**2))
    assert [mark[0] for mark in surface.marks] == ["p", "q", "−p", "−q"]
    assert surface.marks[0][1:] == pytest.approx(patterns @ patterns[0] / 50)


def test_a_real_landscape_keeps_distances():
    surface = analysis.landscape(
        hf.ModernHopfield().store(np.eye(3, 5, dtype=np.float32)), points=9
    )
    squares = [(surface.x - x) ** 2 + (surface.y - y) ** 2 for _, x, y in surface.marks]
    assert surface.energy == pytest.approx(np.min(squares, axis=0) / 2, abs=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: analysis.attractors(hebb(signs(2, 27))), "up to 26"),
        (lambda: analysis.attractors(hf.ModernHopfield().store(np.eye(2))), "two-valued"),
        (lambda: analysis.attractors(hebb(signs(2, 5)), update="random"), "update is"),
        (lambda: analysis.false_memories(hf.Hopfield()), "empty"),
        (lambda: analysis.false_memories(hebb(signs(2, 5)), 10**12), "the limit is"),
        (lambda: analysis.mixture(signs(2, 5)), "odd number"),
        (lambda: analysis.mixture(signs(3, 5), [1, 0, 1]), "expected 1 or -1"),
        (lambda: analysis.pseudo_cut(hf.DenseMemory().store([[0, 1]]), [0, 1]), "has weights"),
        (lambda: analysis.trajectory(hebb([[0, 1]]).recall([0, 1])), "trace=True"),
        (lambda: analysis.landscape(hebb([[0, 1], [1, 0]])), "equal or opposite"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
