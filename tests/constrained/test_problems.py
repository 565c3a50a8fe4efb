"""Every constrained problem against brute force, through its methods and its exported energy."""

import itertools
import math
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import LinearConstraint, milp
from scipy.sparse.csgraph import dijkstra

from hopfield.kernels.threads import use_threads
from hopfield.optimize import (
    BinaryProgram,
    ChannelAllocation,
    Coloring,
    JobShop,
    Qap,
    Routing,
    Tsp,
    solve,
)

# Each maker gives a random problem, tiny or small, and its optimum from code of its own.


def tour(rng, tiny, symmetric=True):
    size = 4 if tiny else 7
    lengths = rng.integers(-3, 20, (size, size)).astype(float)
    lengths = lengths + lengths.T if symmetric else lengths
    lengths[0, 2] = lengths[2, 0] = np.inf
    orders = np.array(list(itertools.permutations(range(size))))
    return Tsp(lengths), lengths[orders, np.roll(orders, -1, axis=1)].sum(axis=1).min()


def one_way_tour(rng, tiny):
    return tour(rng, tiny, symmetric=False)


def assignment(rng, tiny):
    size = 4 if tiny else 6
    flows, distances = rng.integers(-4, 9, (2, size, size))
    orders = itertools.permutations(range(size))
    return Qap(flows, distances), min((flows * distances[np.ix_(p, p)]).sum() for p in orders)


def shop(rng, tiny):
    jobs, steps = (2, 2) if tiny else (3, 3)
    machines, durations = rng.integers(steps, size=(jobs, steps)), rng.integers(0, 9, (jobs, steps))
    durations = durations % 3 if tiny else durations
    best = math.inf
    for turns in set(itertools.permutations(list(range(jobs)) * steps)):
        done, job_free, machine_free = [0] * jobs, [0] * jobs, [0] * steps
        for job in turns:
            machine, duration = machines[job, done[job]], durations[job, done[job]]
            end = max(job_free[job], machine_free[machine]) + duration
            job_free[job], machine_free[machine], done[job] = end, end, done[job] + 1
        best = min(best, max(job_free))
    return JobShop(machines, durations), best


def fewest_channels(gaps):
    first, second = np.triu_indices(len(gaps), 1)
    span = 0
    while span := span + 1:
        tries = np.indices((span,) * len(gaps)).reshape(len(gaps), -1).T
        if (abs(tries[:, first] - tries[:, second]) >= gaps[first, second]).all(axis=1).any():
            break
    return span


def coloring(rng, tiny):
    size = 4 if tiny else 7
    edges = np.triu(rng.random((size, size)) < 0.5, 1)
    return Coloring(edges), fewest_channels(edges)


def channels(rng, tiny):
    demands = np.array([2, 0, 1] if tiny else [2, 1, 0, 2])
    gaps = rng.integers(3, size=(len(demands),) * 2)
    callers = np.repeat(range(len(demands)), demands)
    between = np.maximum(np.maximum(gaps, gaps.T), np.eye(len(gaps)))[np.ix_(callers, callers)]
    return ChannelAllocation(demands, gaps), fewest_channels(between)


def route(rng, tiny):
    size = 4 if tiny else 9
    lengths = rng.integers(1, 20, (size, size)) * (rng.random((size, size)) < 0.4)
    lengths[range(size - 1), range(1, size)] = 15
    return Routing(lengths, 0, size - 1), dijkstra(sparse.csr_array(lengths), indices=0)[-1]


def all_states(size):
    return (np.arange(2**size)[:, None] >> np.arange(size)) & 1


def program(rng, tiny):
    size = 7 if tiny else 12
    cost, weights = rng.integers(-9, 9, (size, size)), rng.integers(1, 4, size) / 2
    groups = [[0, 3, 5], [1, 2], [2, 3, 6]]
    states = all_states(size)
    valid = np.all([states[:, group].sum(axis=1) == 1 for group in groups], axis=0)
    states = states[valid & (states @ weights >= 1.5) & (states @ weights <= 3.2)]
    problem = BinaryProgram(cost, groups, [(weights, 1.5, 3.2)], offset=2.5)
    return problem, ((states @ cost) * states).sum(axis=1).min() + 2.5


MAKERS = [tour, one_way_tour, assignment, shop, coloring, channels, route, program]
each_problem = pytest.mark.parametrize("make", MAKERS)


@each_problem
def test_thermal_dynamics_agrees_with_brute_force(make):
    for seed in range(8):
        problem, optimum = make(np.random.default_rng(seed), tiny=False)
        solution = solve(problem, sweeps=300, seed=seed)
        assert (solution.value, solution.feasible, solution.method) == (optimum, True, "thermal")
        assert problem.bound() is None or problem.bound() <= optimum


@each_problem
def test_every_ground_state_of_the_qubo_decodes_to_the_optimum(make):
    checked = 0
    for seed in range(10):
        problem, optimum = make(np.random.default_rng(seed), tiny=True)
        qubo = problem.to_qubo()
        if qubo.size <= 16:
            states = all_states(qubo.size).astype(float)
            energies = ((states @ qubo.matrix.toarray()) * states).sum(axis=1) + qubo.offset
            assert energies.min() == pytest.approx(optimum)
            for state in states[energies < energies.min() + 1e-6]:
                assert problem.value(problem.decode(state)) == optimum
            checked += 1
    assert checked >= 3


@each_problem
def test_the_graded_networks_descend_the_exported_energy(make):
    rng = np.random.default_rng(0)
    problem, _ = make(rng, tiny=False)
    network, matrix = problem.methods["hopfield-tank"](problem, rng), problem.to_qubo().matrix
    activity, line = rng.random(matrix.shape[0]), matrix.diagonal()
    expected = (matrix + matrix.T) @ activity + line * (1 - 2 * activity)
    np.testing.assert_allclose(network._slope(activity), expected, atol=1e-8)


@each_problem
def test_mean_field_annealing_solves_most_small_problems(make):
    optimal = 0
    for seed in range(4):
        problem, optimum = make(np.random.default_rng(seed), tiny=True)
        solution = solve(problem, method="mean-field", sweeps=100, searches=2, seed=seed)
        assert solution.feasible or make is program  # Its linear constraints are only priced.
        assert solution.method == "mean-field"
        optimal += solution.value == optimum
    assert optimal >= 3


@each_problem
def test_the_original_dynamics_reaches_valid_states(make):
    problems = [make(np.random.default_rng(seed), tiny=True) for seed in range(3)]
    found = [solve(p, method="hopfield-tank", sweeps=300, searches=2, seed=0) for p, _ in problems]
    assert any(solution.feasible for solution in found)
    for solution, (_, optimum) in zip(found, problems, strict=True):
        assert optimum <= solution.value < math.inf or not solution.feasible


@each_problem
@pytest.mark.parametrize("method", ["thermal", "mean-field", "hopfield-tank"])
def test_a_run_does_not_depend_on_its_slices_or_on_pickling(make, method):
    problem, _ = make(np.random.default_rng(1), tiny=False)
    answers = []
    for each, pieces in ((problem, 1), (pickle.loads(pickle.dumps(problem)), 7)):
        search = each.methods[method](each, np.random.default_rng(2))
        for _ in range(3):
            search.restart()
            for progress in np.array_split(np.arange(1, 15) / 14, pieces):
                search.advance(progress)
            search.finish()
        answers.append(search.answer())
    np.testing.assert_array_equal(*answers)


def cities(count, seed=0):
    return np.random.default_rng(seed).random((count, 2))


def test_a_seed_gives_one_answer_on_any_number_of_threads():
    problem, answers = Tsp.from_points(cities(300)), []
    for threads in (1, 3):
        with use_threads(threads):
            answers.append(solve(problem, sweeps=20, seed=5).answer)
    np.testing.assert_array_equal(*answers)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_grid_gets_its_perfect_tour_at_any_scale(scale):
    points = np.random.default_rng(0).permutation(np.indices((12, 12)).reshape(2, -1).T)
    solution = solve(Tsp.from_points(points * scale), sweeps=100, seed=0)
    assert solution.value == pytest.approx(144 * scale)
    assert solution.answer[0] == 0


@pytest.mark.parametrize("forbidden", [np.inf, 1e30])
def test_forbidden_roads_do_not_drown_the_others(forbidden):
    problem = Tsp.from_points(cities(40))
    best = solve(problem, sweeps=100, seed=0)
    lengths = np.where(problem.distances > 0.6, forbidden, problem.distances)
    assert solve(Tsp(lengths), sweeps=100, seed=0).value == pytest.approx(best.value)


@pytest.mark.parametrize("scale", [1e-6, 1, 2**31])
def test_a_planted_assignment_is_found_at_any_scale(scale):
    rng = np.random.default_rng(0)
    flows, order = rng.integers(10, size=(14, 14)), rng.permutation(14)
    problem = Qap(flows[np.ix_(order, order)] * scale, -flows)
    np.testing.assert_array_equal(solve(problem, sweeps=3000, seed=0).answer, order)


def test_mean_field_crosses_a_wide_gap_only_once_each_way():
    points = cities(30)
    points[:5] += 500
    solution = solve(Tsp.from_points(points), method="mean-field", sweeps=300, seed=0)
    assert solution.value < 3 * 500 * math.sqrt(2)


def test_cities_from_a_graph_or_a_frame_keep_their_names():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", 0), ("b", "c", 2), ("c", "a", 3), ("a", "c", 4)])
    lengths = [[0, 0, 4], [np.inf, 0, 2], [3, np.inf, 0]]
    frame = pd.DataFrame(lengths, list("abc"), list("abc"))[list("bca")]
    for problem in (Tsp(graph), Tsp(frame)):
        assert (problem.distances.tolist(), problem.labels) == (lengths, list("abc"))


@pytest.mark.parametrize(
    ("demands", "separations", "labels"),
    [
        ({"a": 1, "b": 2, "c": 3}, {("c", "a"): 4}, ["a", "b", "c"]),
        (
            pd.Series({"c": 3, "b": 2, "a": 1}),
            pd.DataFrame({"a": 0, "b": 0, "c": [4, 0, 0]}, list("abc")),
            ["a", "b", "c"],
        ),
        ({2: 3, 1: 2, 0: 1}, 4 * np.eye(3, k=2), None),
        ([1, 2, 3], {(2, 0): 4}, None),
    ],
)
def test_demands_and_separations_are_matched_by_name(demands, separations, labels):
    problem = ChannelAllocation(demands, separations)
    assert (problem.demands.tolist(), problem.labels) == ([1, 2, 3], labels)
    assert problem.separations[0, 2] == 4


@pytest.mark.parametrize(
    "graph",
    [[[0, 1, np.inf], [0, 7, 2], [0, 0, 0]], {(0, 1): 1, (1, 1): 7, (1, 2): 2, (0, 2): np.inf}],
)
def test_an_infinite_arc_is_no_arc(graph):
    problem = Routing(graph, 0, 2)
    assert (solve(problem).value, problem.feasible([0, 2])) == (3, False)


def test_a_huge_coefficient_hides_no_broken_constraint():
    problem = BinaryProgram([1, 2, 3], [{0, 1, 2}], constraints=([1e13, 0, 1], 1, 1))
    assert not problem.feasible([0, 1, 0])
    assert solve(problem, sweeps=50, seed=0).answer.tolist() == [0, 0, 1]


def test_a_planted_coloring_is_found_and_proved_optimal():
    rng = np.random.default_rng(0)
    hidden = np.arange(150) % 4
    edges = (rng.random((150, 150)) < 0.1) & (hidden[:, None] != hidden)
    problem = Coloring(edges)
    assert problem.value(problem.greedy()) > 4
    solution = solve(problem, seconds=30, seed=0)
    assert (solution.value, solution.stopped) == (4, "optimal")


def test_a_generalized_assignment_agrees_with_scipy():
    rng = np.random.default_rng(0)
    costs, loads = rng.integers(10, 50, (2, 15, 4))
    once = np.kron(np.eye(15), np.ones(4))
    capacity = LinearConstraint(np.tile(np.eye(4), 15) * loads.ravel(), ub=100)
    exact = milp(costs.ravel(), integrality=1, constraints=[capacity, (once, 1, 1)])
    problem = BinaryProgram(costs.ravel(), np.arange(60).reshape(15, 4), capacity)
    assert solve(problem, target=exact.fun + 0.5, seed=0).value == pytest.approx(exact.fun)


@pytest.mark.parametrize("method", ["thermal", "mean-field"])
def test_routing_agrees_with_dijkstra(method):
    for seed in range(5):
        graph = nx.MultiGraph(nx.grid_2d_graph(9, 9))
        graph.add_edges_from(list(graph.edges())[::3])
        rng = np.random.default_rng(seed)
        for *_, data in graph.edges(data=True):
            data["weight"] = rng.integers(20)
        problem = Routing(graph, (0, 1), (8, 7))
        solution = solve(problem, method=method, sweeps=200, searches=1)
        assert solution.value == nx.dijkstra_path_length(graph, (0, 1), (8, 7))
        assert nx.is_path(graph, [problem.labels[node] for node in solution.answer])


@pytest.mark.parametrize("method", ["thermal", "mean-field", "hopfield-tank"])
@pytest.mark.parametrize(
    "problem",
    [
        Tsp(np.where(np.arange(5) == 3, np.inf, np.ones((5, 5)))),
        Routing({("a", "b"): 1, ("c", "b"): 1}, "a", "c"),
        Routing(np.zeros((2, 2)), 0, 1),
        BinaryProgram([1, 1, 1], [[0, 1]], [([1, 1, 0], 2, None)]),
        BinaryProgram([1, 1], constraints=[([2, 2], 1, 1)]),
    ],
)
def test_constraints_that_cannot_be_met_are_reported(problem, method):
    solution = solve(problem, method=method, sweeps=20, searches=1, seed=0)
    assert (solution.feasible, solution.value) == (False, math.inf)


@pytest.mark.parametrize("method", ["thermal", "mean-field", "hopfield-tank"])
@pytest.mark.parametrize(
    ("problem", "value"),
    [
        (Tsp([[9, 0], [0, 9]]), 0),
        (Tsp.from_points(np.zeros((6, 2))), 0),
        (Qap([[2]], [[3]]), 6),
        (Qap(np.zeros((3, 3)), np.ones((3, 3))), 0),
        (JobShop([[0]], [[4]]), 4),
        (JobShop([[0, 1], [1, 0]], np.zeros((2, 2))), 0),
        (Coloring(np.eye(3)), 1),
        (Routing({(0, 1): 2}, 1, 1), 0),
        (BinaryProgram([-1.5]), -1.5),
    ],
)
def test_degenerate_problems(problem, value, method):
    assert solve(problem, method=method, sweeps=300, searches=2, seed=0).value == value


@pytest.mark.parametrize(
    ("problem", "good", "bad"),
    [
        (Tsp(np.ones((3, 3))), [2, 0, 1], [[0, 1, 1], [0, 1, 3], [-1, 0, 1]]),
        (Qap(np.eye(2), np.eye(2)), [1, 0], [[1, 1]]),
        (JobShop([[0, 1], [0, 1]], [[2, 1], [1, 1]]), [[0, 2], [2, 3]], [[[0, 2], [1, 3]]]),
        (JobShop([[0, 1]], [[2, 1]]), [[0, 2]], [[[0, 1]], [[-1, 2]]]),
        (Coloring(nx.path_graph(3)), [0, 1, 0], [[0, 0, 1], [0, -1, 0]]),
        (ChannelAllocation([2, 1], [[4, 2], [0, 0]]), [4, 0, 2], [[0, 3, 6], [0, 4, 5], [0, 0, 3]]),
        (Routing({(0, 1): 1, (1, 2): 1}, 0, 2), [0, 1, 2], [[0, 2], [1, 2], [0, 7, 2]]),
        (BinaryProgram([0, 0], constraints=[([0.1, 0.2], 0.3, 0.3)]), [1, 1], [[0, 1], [3, 0]]),
    ],
)
def test_feasibility(problem, good, bad):
    assert problem.feasible(good)
    for answer in bad:
        assert not problem.feasible(answer)
        assert problem.value(answer) == math.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tsp(np.ones((5, 2))), "from_points"),
        (lambda: Tsp([[0, np.nan], [1, 0]]), "holds nan"),
        (lambda: Tsp([[0, "far"], [1, 0]]), "real numbers"),
        (lambda: Tsp.from_points(np.zeros((20_001, 2))), "expected 2 to 20,000"),
        (lambda: Tsp.from_points([[100, 0], [0, 0]], globe=True), "latitude is 100"),
        (lambda: Tsp.from_points(cities(500)).to_qubo(), "couplings"),
        (lambda: Tsp.from_points(cities(3)).decode([1, 0]), r"expected \(9,\)"),
        (lambda: Tsp.from_points(cities(3)).value([0, 1]), r"expected \(3,\)"),
        (lambda: Qap(np.eye(2), np.eye(3)), "square matrices"),
        (lambda: JobShop([[0]], [[1.5]]), "holds 1.5"),
        (lambda: JobShop([[0, 1]] * 2, [[2**30] * 2] * 2).to_qubo(), "couplings"),
        (lambda: ChannelAllocation([1, -1], np.eye(2)), "holds -1"),
        (lambda: ChannelAllocation([10**6], [[1]]), "the limit is"),
        (lambda: ChannelAllocation([1, 2], {("b", "a"): 2}), "a dict of demands"),
        (lambda: Tsp(sparse.eye_array(3)), "is sparse"),
        (lambda: BinaryProgram({(0, 0): 1, (2, 2): 1}), "is a dict"),
        (lambda: BinaryProgram([1, 1], [[False, True]]), "distinct positions"),
        (lambda: Routing({(0, 1): -1}, 0, 1), "length -1"),
        (lambda: Routing({(0, 1): 1}, 0, "x"), "goal is 'x'"),
        (lambda: BinaryProgram([1, 1], [[0, 2]]), "holds 2"),
        (lambda: BinaryProgram([1, 1], constraints=[([1], 0, 1)]), r"expected \(rows, 2\)"),
        (lambda: BinaryProgram([1], constraints=[([1], np.nan, 1)]), "a limit is nan"),
        (lambda: BinaryProgram([1], constraints=[([np.pi], 0, 4)]).to_qubo(), "decimals"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_assignment_matches_a_frames_columns_by_name():
    flows = pd.DataFrame([[0, 1, 2], [3, 0, 4], [5, 6, 0]], index=[*"abc"], columns=[*"abc"])
    problem = Qap(flows[[*"cab"]], flows[[*"bac"]])
    assert problem.flows.tolist() == problem.distances.tolist() == flows.to_numpy().tolist()
