import itertools
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hopfield.optimize import Ising, MaxCut, Qubo, solve
from hopfield.optimize.annealing import Recombination
from hopfield.optimize.reduction import Reduction


def every(levels, size):
    return np.array(list(itertools.product(levels, repeat=size)))


def random_matrix(size, density, seed, whole=False):
    rng = np.random.default_rng(seed)
    values = rng.integers(-3, 4, (size, size)) if whole else rng.normal(size=(size, size))
    return values * (rng.random((size, size)) < density)


def lattice(side, seed=0):
    sites = np.arange(side * side).reshape(side, side)
    ends = np.tile(sites.ravel(), 2), np.append(np.roll(sites, 1, 0), np.roll(sites, 1, 1))
    return sparse.coo_array((np.random.default_rng(seed).choice([-1.0, 1.0], 2 * side**2), ends))


@pytest.mark.parametrize("method", Qubo.methods)
@pytest.mark.parametrize(("density", "whole"), [(0.12, True), (0.2, False), (1, True), (1, False)])
def test_small_problems_agree_with_brute_force(method, density, whole):
    matrix = random_matrix(11, density, 1, whole)
    biases, upper = random_matrix(11, 0.5, 2, whole)[0], np.triu(matrix, 1)
    bits, spins = every((0, 1), 11), every((-1, 1), 11)
    cuts = (upper * (spins[:, :, None] != spins[:, None])).sum((1, 2))
    optima = [
        (Qubo(matrix, 2), np.sum(bits @ matrix * bits, 1).min() + 2),
        (Ising(matrix, biases, -1), (np.sum(spins @ matrix * spins, 1) + spins @ biases).min() - 1),
        (MaxCut(upper), cuts.max()),
    ]
    for problem, optimum in optima:
        solution = solve(problem, method=method, sweeps=30, seed=0)
        assert solution.value == pytest.approx(optimum)
        assert (solution.feasible, solution.method) == (True, method)
        assert solution.value == problem.value(solution.answer)


@pytest.mark.parametrize("seed", range(12))
def test_removing_spins_keeps_every_energy_gap(seed):
    upper = np.triu(random_matrix(13, 0.4, seed, whole=seed % 2), 1) * 1e-6
    biases = random_matrix(13, 0.4, seed + 99, whole=seed % 2)[0] * 1e-6 * (seed % 3 > 0)
    reduction = Reduction(sparse.csr_array(upper), biases)
    assert len(reduction.biases) < 13

    def energy(spins, couplings=upper, biases=biases):
        return -np.sum(spins @ couplings * spins, 1) - spins @ biases

    cores = every((-1, 1), len(reduction.biases))
    extended = energy(2 * np.array([reduction.extend(core > 0) for core in cores]) - 1)
    assert np.ptp(extended - energy(cores, reduction.couplings, reduction.biases)) < 1e-18
    assert extended.min() == pytest.approx(energy(every((-1, 1), 13)).min(), rel=1e-12, abs=0)


def test_every_form_of_q_gives_the_same_value():
    matrix = random_matrix(12, 0.6, 0, whole=True)
    folded = np.triu(matrix) + np.tril(matrix, -1).T
    forms = [folded, folded.T.tolist(), (matrix + matrix.T) / 2, sparse.csc_matrix(matrix)]
    forms += [dict(np.ndenumerate(matrix)), nx.DiGraph(matrix), matrix.astype(np.int8)]
    forms += [sparse.dok_array(matrix), pd.DataFrame(matrix).iloc[:, ::-1]]
    values = {solve(Qubo(form, offset=0.5), sweeps=50, seed=0).value for form in forms}
    assert values == {solve(Qubo(matrix), sweeps=50, seed=0).value + 0.5}


def test_an_edge_counts_once_however_it_is_given():
    graph = nx.petersen_graph()
    matrix = nx.to_numpy_array(graph)
    forms = [graph, graph.to_directed(), matrix, np.tril(matrix), matrix + np.eye(10)]
    forms += [dict.fromkeys(graph.edges, 1), sparse.csr_array(matrix > 0)]
    assert {solve(MaxCut(form), sweeps=50, seed=0).value for form in forms} == {12}
    assert solve(MaxCut(nx.MultiGraph([(0, 1), (1, 0)])), sweeps=5).value == 2


def test_labels_name_the_answers_entries():
    problem = Ising({("a", (1, 2)): 1}, {"alone": 2, "a": -1})
    answer = solve(problem, sweeps=5).answer
    assert dict(zip(problem.labels, answer, strict=True)) == {"a": 1, (1, 2): -1, "alone": -1}
    assert list(solve(Ising(np.zeros((2, 2)), {1: 3, 0: -1}), sweeps=1).answer) == [1, -1]


def test_frames_and_series_go_by_their_names():
    frame = pd.DataFrame([[0, 0], [1, 0]], index=["b", "a"], columns=["b", "a"])[["a", "b"]]
    problem = Ising(frame, pd.Series({"a": 5, "b": -3}))
    assert (problem.labels, problem.value([1, -1])) == (["b", "a"], -9)
    assert Qubo(pd.DataFrame(np.eye(2), columns=["x", "y"])).labels == ["x", "y"]


def test_listed_biases_include_spins_without_couplings():
    assert list(solve(Ising({(0, 2): 1}, [5, -5, 0]), sweeps=1).answer) == [-1, 1, 1]
    assert Ising(sparse.dok_array((3, 3))).size == 3


@pytest.mark.parametrize("method", Qubo.methods)
@pytest.mark.parametrize("size", [0, 1, 3])
def test_problems_without_couplings(method, size):
    assert solve(Qubo(-np.eye(size), 1), method=method, sweeps=3).value == 1 - size
    assert solve(MaxCut(np.zeros((size, size))), method=method, seconds=0.005).value == 0


def test_default_temperatures_follow_the_problems_scale_and_form():
    couplings = np.triu(random_matrix(150, 0.1, 0, whole=True), 1)
    best = solve(Ising(couplings), sweeps=3000, seed=0).value
    one_huge = np.eye(150)[7] * 1e12  # By symmetry, pinning one spin costs nothing.
    linear = -2 * np.diag(couplings.sum(0) + couplings.sum(1))
    for problem in [Ising(couplings * scale) for scale in (1e-6, 1e6, 2**31 - 1)] + [
        Ising(couplings, one_huge),
        Qubo(4 * couplings + linear),
    ]:
        spins = np.where(solve(problem, sweeps=200, seed=0).answer > 0, 1, -1)
        assert spins @ couplings @ spins == best


def test_penalties_that_cancel_do_not_set_the_temperature():
    rng, size = np.random.default_rng(0), 200
    sides = rng.permutation(size) % 2
    edges = np.triu(rng.random((size, size)) < np.where(sides[:, None] == sides, 0.12, 0.01), 1)
    bisection = Ising(np.triu(np.ones((size, size)), 1) - edges)
    assert solve(bisection, sweeps=500, seed=0).value <= bisection.value(2 * sides - 1)


@pytest.mark.parametrize("method", [None, "descent"])
def test_hubs_and_weights_near_two_to_the_31_do_not_overflow(method):
    assert solve(MaxCut(nx.star_graph(1000)), method=method, sweeps=50, seed=0).value == 1000
    matrix = np.triu(random_matrix(10, 1, 0, whole=True) + 2**31 - 4, 1).astype(np.int32)
    problem = MaxCut(matrix)
    optimum = max(map(problem.value, every((-1, 1), 10)))
    assert solve(problem, method=method, sweeps=50, seed=0).value == optimum


def test_recombination_beats_one_cooling_on_a_large_lattice(monkeypatch):
    monkeypatch.setattr(Recombination, "least_sweeps", 100)
    problem, limits = MaxCut(lattice(60)), {"sweeps": 800, "searches": 1, "seed": 0}
    assert solve(problem, **limits).value > solve(problem, method="anneal", **limits).value


@pytest.mark.parametrize("method", Qubo.methods)
def test_a_large_dense_problem_finds_a_planted_state(method):
    planted = np.random.default_rng(0).choice([-1, 1], 810)
    problem = Ising(random_matrix(810, 1, 0) - 0.5 * np.outer(planted, planted))
    assert abs(solve(problem, method=method, sweeps=10, searches=1, seed=0).answer @ planted) == 810


def test_memory_is_proportional_to_the_edges():
    solve(MaxCut(lattice(5)), sweeps=2)
    edges = lattice(300)
    tracemalloc.start()
    solution = solve(MaxCut(edges), sweeps=20, searches=1, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * edges.nnz
    assert solution.value > 0.66 * 300**2  # The optimum is close to 0.70 for each spin.


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Qubo(np.ones((2, 3))), "square"),
        (lambda: Qubo([[np.nan]]), "nan"),
        (lambda: Qubo(np.eye(2) * 1j), "real"),
        (lambda: Qubo({"a": 1}), "pairs"),
        (lambda: Qubo(sparse.coo_array((2**40, 2**40))), "limit"),
        (lambda: Qubo(np.eye(2)).value([1, -1]), "only 0 and 1"),
        (lambda: Ising(np.eye(2)).value([1]), "shape"),
        (lambda: Ising(np.eye(2), [1, 2, 3]), "shape"),
        (lambda: Ising(np.eye(2), {5: 1}), "no row"),
        (lambda: MaxCut([[0, 1], [2, 0]]), "one weight"),
        (lambda: solve(Qubo(np.eye(2)), temperatures=(1, 0)), "a temperature is 0"),
        (lambda: solve(Qubo(np.eye(2)), temperatures=(1, 5e-324)), "a temperature"),
        (lambda: MaxCut([(0, 1), (1, 2), (0, 2)]), "list of pairs"),
        (lambda: MaxCut({(0, 1): [1, 2]}), "one number"),
        (lambda: MaxCut({(0, 1): 1e-200}), "tiny"),
        (lambda: Qubo(pd.DataFrame(np.eye(2), ["a", "b"], ["b", "c"])), "same names"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()
