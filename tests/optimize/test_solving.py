import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import numpy as np
import pytest

from hopfield.kernels.threads import use_threads
from hopfield.optimize import Ising, Problem, Search, record, solve


class Countdown(Search):
    """Its answer is the sweeps done so far. It moves a pretended clock, so nothing is timed."""

    def __init__(self, problem, rng, sweep=1e-3, ending=0.0, fail_at=np.inf, failure=None):
        self.problem, self.sweep, self.ending = problem, sweep, ending
        self.fail_at, self.failure, self.done = fail_at, failure, 0

    def restart(self):
        self.problem.runs.append([])

    def advance(self, progress):
        if self.done >= self.fail_at:
            raise self.failure
        self.problem.runs[-1] += list(progress)
        self.problem.time += self.sweep * len(progress)
        self.done += len(progress)
        return -min(self.done, self.problem.most)

    def finish(self):
        self.problem.time += self.ending
        return np.inf

    def answer(self):
        return np.array([min(self.done, self.problem.most)])


class Counting(Problem):
    methods: ClassVar = {"count": Countdown}
    maximize = True
    most, least, proved, time = np.inf, 0, None, 0.0

    def value(self, answer):
        return float(answer[0])

    def feasible(self, answer):
        return answer[0] >= self.least

    def bound(self):
        return self.proved


@pytest.fixture
def counting(monkeypatch):
    problem = Counting()
    problem.runs = []
    monkeypatch.setattr(record, "now", lambda: problem.time)
    with use_threads(1):
        yield problem


@pytest.fixture(scope="module")
def glass():
    rng = np.random.default_rng(0)
    return Ising(rng.normal(size=(300, 300)) * (rng.random((300, 300)) < 0.02))


@pytest.mark.parametrize("searches", [1, 3])
@pytest.mark.parametrize(("sweep", "ending"), [(1e-5, 0), (1e-3, 5e-3), (0.02, 0.05)])
def test_the_time_limit_is_kept_and_every_run_cools_fully(counting, sweep, ending, searches):
    solution = solve(counting, seconds=1, searches=searches, sweep=sweep, ending=ending)
    assert counting.time == pytest.approx(1, rel=0.1)
    assert solution.stopped == "seconds"
    for run in counting.runs:
        assert np.all(np.diff([0, *run]) > 0)
        assert run[-1] == pytest.approx(1, abs=1.5 / len(run))
    assert max(map(len, counting.runs)) > 0.3 * solution.sweeps / searches


def test_sweeps_fix_the_schedule(counting):
    solution = solve(counting, sweeps=50, searches=2)
    assert (solution.stopped, solution.sweeps) == ("sweeps", 100)
    assert counting.runs == [list(np.arange(1, 51) / 50)] * 2
    assert solve(counting, sweeps=10**9, seconds=0.5).stopped == "seconds"


def test_a_target_a_bound_or_a_standstill_ends_the_search(counting):
    reached = solve(counting, target=500)
    assert (reached.stopped, reached.value) == ("target", pytest.approx(510, abs=10))
    counting.most = 40
    assert solve(counting).stopped == "stalled"
    missed = solve(counting, target=41)
    assert (missed.stopped, missed.value, round(missed.seconds)) == ("seconds", 40, 60)
    counting.proved = 40
    assert solve(counting, seconds=5).stopped == "optimal"


def test_infeasible_answers_meet_no_target_and_leave_no_history(counting):
    counting.least = 10**6
    solution = solve(counting, seconds=0.2, target=1)
    assert (solution.feasible, solution.stopped, len(solution.history)) == (False, "seconds", 0)


@pytest.mark.parametrize("limits", [{"seconds": 100}, {"sweeps": 10**6}])
def test_ctrl_c_keeps_the_best_answer(counting, limits):
    solution = solve(counting, fail_at=300, failure=KeyboardInterrupt, **limits)
    assert solution.stopped == "interrupted"
    assert 300 <= solution.value < 330
    with pytest.raises(KeyboardInterrupt):
        solve(counting, fail_at=0, failure=KeyboardInterrupt, **limits)


def test_a_methods_failure_is_not_swallowed(counting):
    with use_threads(2), pytest.raises(ZeroDivisionError):
        solve(counting, seconds=1e6, fail_at=100, failure=ZeroDivisionError)


class PicklingExecutor(ThreadPoolExecutor):
    def submit(self, *call):
        function, *arguments = pickle.loads(pickle.dumps(call))
        return super().submit(lambda: pickle.loads(pickle.dumps(function(*arguments))))


@pytest.mark.parametrize("method", Ising.methods)
def test_seed_and_sweeps_give_one_answer_anywhere(glass, method):
    answers = []
    with PicklingExecutor(3) as pool:
        for threads, executor in [(1, None), (3, None), (1, pool)]:
            with use_threads(threads):
                answers.append(
                    solve(glass, method=method, sweeps=9, seed=5, executor=executor).answer
                )
    assert (answers[0] == answers).all()
    assert (answers[0] != solve(glass, method=method, sweeps=9, seed=6).answer).any()


def test_the_workers_start_is_not_counted(counting):
    def start():
        counting.time += 30

    with ThreadPoolExecutor(1, initializer=start) as pool:
        solution = solve(counting, seconds=10, searches=1, executor=pool, sweep=0.05)
    assert solution.seconds == pytest.approx(10, rel=0.1)
    assert counting.time == pytest.approx(40, abs=1)


def test_a_dask_client_runs_searches(glass):
    distributed = pytest.importorskip("distributed")
    local = solve(glass, sweeps=200, seed=0)
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        remote = solve(glass, sweeps=200, seed=0, executor=client.get_executor())
        sought = solve(glass, target=0.9 * local.value, executor=client.get_executor())
    np.testing.assert_array_equal(remote.answer, local.answer)
    assert sought.stopped == "target"


def test_history_improves_up_to_the_value(glass):
    solution = solve(glass, sweeps=2000, seed=0)
    seconds, values = solution.history.T
    assert len(values) > 3
    assert (np.diff(seconds) >= 0).all()
    assert (np.diff(values) < 0).all()
    assert values[-1] == solution.value


@pytest.mark.parametrize(
    "wrong",
    [
        {"seconds": 0},
        {"sweeps": 1.5},
        {"target": np.nan},
        {"method": "x"},
        {"searches": 0},
        {"heat": 1},
        {"executor": 4},
    ],
)
def test_bad_arguments_are_named(glass, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        solve(glass, **wrong)
