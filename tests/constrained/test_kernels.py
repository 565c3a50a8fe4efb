"""What each kernel keeps up to date as it moves, against the same computed afresh in NumPy."""

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree

from hopfield.kernels.constrained import assignments, channels, programs, schedules, tours
from hopfield.optimize import BinaryProgram, ChannelAllocation, JobShop, Qap, Tsp


def stirred(problem, sweeps=30):
    """The problem's thermal search, after some sweeps at its highest temperature."""
    search = problem.methods["thermal"](problem, np.random.default_rng(0))
    search.restart()
    search.advance(np.zeros(sweeps))
    return search


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("size", [3, 4, 5, 60])
def test_a_tour_stays_a_tour_of_the_length_that_its_moves_add_up_to(size, symmetric):
    lengths = np.random.default_rng(size).random((size, size))
    problem = Tsp(lengths + lengths.T if symmetric else lengths)
    search = stirred(problem)
    for tour in (search.tour, search.best):
        np.testing.assert_array_equal(tour[tours.POSITION], np.argsort(tour[tours.CITY]))
    now, best = (problem.value(tour[tours.CITY]) for tour in (search.tour, search.best))
    assert now - best == pytest.approx(search.excess, abs=1e-9)


def test_candidate_roads_join_far_clusters():
    rng = np.random.default_rng(0)
    problem = Tsp.from_points(rng.random((120, 2)) + 50 * rng.random((4, 2)).repeat(30, axis=0))
    for a, b in zip(*minimum_spanning_tree(problem.distances).nonzero(), strict=True):
        assert b in problem.roads.near[a]


@pytest.mark.parametrize("symmetric", [(), (0,), (1,), (0, 1)])
@pytest.mark.parametrize(("size", "scale"), [(19, 1), (19, 0.37), (160, 1)])
def test_the_fields_of_an_assignment(symmetric, size, scale):
    matrices = np.random.default_rng(0).integers(-9, 9, (2, size, size)) * scale
    for which in symmetric:
        matrices[which] = matrices[which] + matrices[which].T
    problem = Qap(*matrices)
    state = stirred(problem, 8).state
    flows, distances = (matrix * (1 - np.eye(size)) for matrix in matrices)
    expected = flows @ distances.T[state.order] + flows.T @ distances[state.order]
    expected += np.outer(*map(np.diag, matrices))
    np.testing.assert_allclose(state.fields[:, :size], expected, atol=1e-8)
    excess = problem.value(state.order) - problem.value(state.best)
    assert state.levels[assignments.EXCESS] == pytest.approx(excess, abs=1e-8)


@pytest.mark.parametrize(("seed", "jobs"), [(0, 7), (1, 7), (2, 7), (3, 90)])
def test_the_paths_of_a_schedule_with_revisits_and_empty_operations(seed, jobs):
    rng = np.random.default_rng(seed)
    problem = JobShop(*rng.integers(4, size=(2, jobs, 6)))
    search = stirred(problem, 200)
    shop = search.shop
    for side in (schedules.BEFORE, schedules.AFTER):
        reach = np.zeros(6 * jobs + 1, int)
        for _ in range(6 * jobs):
            reach = shop.durations + np.maximum(reach[shop.job[side]], reach[shop.machine[side]])
            reach[-1] = 0
        np.testing.assert_array_equal(shop.reach[side], reach)
    starts = (shop.reach[schedules.BEFORE] - shop.durations)[:-1].reshape(jobs, 6)
    assert problem.value(search.answer()) == search.record <= problem.value(starts) < np.inf


@pytest.mark.parametrize("urge", [False, True])
def test_the_blocked_channels_of_an_allocation(urge, monkeypatch):
    monkeypatch.setattr(ChannelAllocation.methods["thermal"], "IMPATIENT", urge)
    rng = np.random.default_rng(0)
    problem = ChannelAllocation(rng.integers(5, size=12), rng.integers(4, size=(12, 12)))
    search = stirred(problem)
    state, placed = search.state, search.state.channels >= 0
    cells, given = problem.callers[placed], state.channels[placed]
    apart = abs(np.arange(len(state.blocked))[:, None, None] - given)
    in_the_way = apart < problem.separations.toarray()[:, cells]
    np.testing.assert_array_equal(state.blocked, in_the_way @ state.weights[placed])
    assert (state.weights > channels.GRAIN * problem.cells.weights[problem.callers]).any() == urge
    assert (in_the_way[given, cells].sum(axis=1) == 1).all()
    waiting = state.waiting[: state.counts[channels.WAITING]]
    np.testing.assert_array_equal(np.sort(waiting), np.flatnonzero(~placed))
    assert problem.value(search.answer()) < problem.value(problem.greedy())


def test_the_totals_of_a_program():
    rng = np.random.default_rng(0)
    limits = [(rng.normal(size=(3, 20)), -0.5, 0.5)]
    problem = BinaryProgram(rng.normal(size=(20, 20)), np.arange(12).reshape(4, 3), limits)
    search = stirred(problem)
    bits, totals = search.state.bits, search.state.totals
    assert (bits[:12].reshape(4, 3).sum(axis=1) == 1).all()
    assert totals[programs.COST] == pytest.approx(bits @ problem.matrix @ bits)
    assert totals[programs.BROKEN] == (abs(limits[0][0] @ bits) > 0.5).sum()
    assert totals[programs.RECORD] == pytest.approx(problem.value(search.answer()))
