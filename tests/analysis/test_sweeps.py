import csv
import pickle
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

import hopfield as hf
from hopfield import analysis
from hopfield.analysis.intervals import interval

HEBB = hf.Hopfield("hebb")
SWEEPS = [
    partial(analysis.capacity, neurons=60, loads=[0.1, 0.3], noise=0.2, trials=3),
    partial(analysis.robustness, neurons=60, noises=[0.1, 0.35], trials=3),
    partial(analysis.phase_diagram, neurons=200, loads=[0.05], temperatures=[0, 0.7], sweeps=3),
]


class Remote(Executor):
    """Sends tasks through pickle, as a cluster does."""

    def __init__(self):
        self.seeds = []

    def submit(self, function, trial):
        self.seeds.append(tuple(trial.seed.generate_state(2)))
        function, trial = pickle.loads(pickle.dumps((function, trial)))
        future = Future()
        future.set_result(function(trial))
        return future


@pytest.mark.parametrize("sweep", SWEEPS)
def test_an_executor_gives_the_same_table_and_each_task_its_own_seed(sweep):
    alone, remote = sweep(lambda: hf.Hopfield("hebb")), Remote()
    with ThreadPoolExecutor(3) as threads:
        for executor in (remote, threads):
            table = sweep(lambda: hf.Hopfield("hebb"), executor=executor)
            assert table.rows() == alone.rows()
            assert np.array_equal(table.overlaps, alone.overlaps)
    assert len(set(remote.seeds)) == len(remote.seeds) >= 3
    assert not np.array_equal(sweep(HEBB, seed=1).overlaps, alone.overlaps)
    assert not len(HEBB)


def test_more_loads_or_trials_leave_the_earlier_ones_as_they_were():
    few = analysis.capacity(HEBB, 60, [0.3], trials=2)
    many = analysis.capacity(HEBB, 60, [0.1, 0.3], trials=4)
    assert np.array_equal(few.overlaps[0], many.overlaps[1, :2])


def test_a_table_goes_into_pandas_and_a_file(tmp_path):
    table = SWEEPS[0](HEBB)
    table.to_csv(tmp_path / "t.csv")
    frame = pd.DataFrame(table)
    assert list(frame) == ["load", "success", "low", "high"] == repr(table).split()[:4]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), frame, rtol=1e-12)
    assert (frame.low <= frame.success).all()
    assert (frame.success <= frame.high).all()


def test_a_label_stays_text_in_a_spreadsheet(tmp_path):
    analysis.Columns(name=np.array(["=1+1", "é"], object)).to_csv(tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()
    assert list(csv.reader(lines)) == [["name"], ["'=1+1"], ["é"]]


@pytest.mark.parametrize("trials", [3, 10])
@pytest.mark.parametrize(("won", "lost"), [(500, 500), (2, 2), (18, 2)])
def test_intervals_cover_the_truth_though_cues_fail_together(trials, won, lost):
    random = np.random.default_rng(0)
    shares = random.binomial(40, random.beta(won, lost, (300, 1, trials))) / 40
    low, high = np.array([interval(each, np.array([40])) for each in shares])[..., 0].T
    assert np.mean((low <= won / (won + lost)) & (won / (won + lost) <= high)) >= 0.92
    assert trials < 10 or np.mean(high - low) < 0.4


@pytest.mark.parametrize(
    "memory",
    [
        hf.Hopfield("ridge", values=(0, 255)),
        hf.Hopfield(lambda patterns: patterns.T @ patterns),
        hf.DenseMemory(3, shape=(8, 8)),
        hf.ModernHopfield(),
    ],
    ids=repr,
)
def test_any_memory_recalls_clean_cues_and_loses_random_ones(memory):
    table = analysis.robustness(memory, 64, 0.08, [0.1, 0.5], trials=4)
    assert table["success"][0] > 0.9 > 0.4 > table["success"][1]


def test_ones_own_patterns_are_measured_with_no_theory():
    letters = hf.io.draw_letters(size=16)
    hebb, ridge = (
        analysis.capacity(hf.Hopfield(rule), loads=[10 / 256], overlap=1, patterns=letters)
        for rule in ("hebb", "ridge")
    )
    assert (hebb["success"], ridge["success"], analysis.predict(hebb)) == (0, 1, [])
    few = analysis.robustness(hf.DenseMemory(), patterns=letters[:5], trials=1)
    assert few.settings["load"] == 5 / 256
    narrow = analysis.robustness(hf.DenseMemory(), patterns=np.eye(12)[:8], trials=1)
    assert narrow.settings["load"] == 8 / 12
    assert analysis.capacity(hf.DenseMemory(), patterns=letters, trials=1)["load"][-1] <= 26 / 256


@pytest.mark.parametrize("memory", [HEBB, hf.Hopfield("projection"), hf.DenseMemory(3)], ids=repr)
def test_default_loads_span_the_collapse(memory):
    table = analysis.capacity(memory, 60, noise=0.1, overlap=1, trials=2, cues=20)
    assert table["success"][0] > 0.9 > 0.35 > table["success"][-1]
    assert 7 <= len(table["load"]) <= 20


def test_default_loads_stop_where_the_default_rule_has_no_basins_left():
    assert analysis.capacity(hf.Hopfield, 20, trials=1)["load"][-1] == 1


@pytest.mark.parametrize("scale", ["neurons", "none"])
def test_default_temperatures_follow_the_scale_of_the_energy(scale):
    memory = hf.Hopfield(hf.rules.Hebb(scale))
    table = analysis.phase_diagram(memory, 200, [0.01], trials=1, sweeps=20)
    assert table["temperature"][-1] == pytest.approx(1.4 if scale == "neurons" else 280)
    assert table["overlap"][3] > 0.9 > 0.4 > table["overlap"][-1]
    assert len(analysis.predict(table)) == (2 if scale == "neurons" else 0)


@pytest.mark.parametrize(
    ("memory", "settings", "labels"),
    [
        (HEBB, {}, ["replica equations"]),
        (HEBB, {"overlap": 1}, ["N/(2 ln N)", "Gaussian crosstalk"]),
        (HEBB, {"overlap": 1, "noise": 0.2}, ["N/(2 ln N)"]),
        (hf.Hopfield("storkey"), {}, ["N/√(2 ln N), for exact recall"]),
        (hf.Hopfield("ridge"), {}, []),
        (hf.Hopfield("ridge"), {"noise": 0.1}, ["N patterns"]),
        (hf.DenseMemory(3), {}, ["Krotov and Hopfield, for exact recall"]),
        (hf.DenseMemory(), {"noise": 0.2}, ["2^(N/2) patterns", "nearest pattern"]),
    ],
)
def test_a_sweep_gets_the_theory_of_its_memory(memory, settings, labels):
    table = analysis.capacity(memory, 60, [0.1], trials=1, **settings)
    assert [line.label for line in analysis.predict(table)] == labels


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"loads": []}, "empty"),
        ({"loads": [-1]}, "loads is -1"),
        ({"loads": [0.001]}, "no pattern at all"),
        ({"loads": [1e12]}, "the limit is"),
        ({"trials": 10**12}, "the limit is"),
        ({"neurons": 10**12, "loads": None}, "the limit is"),
        ({"neurons": None}, "neurons is None"),
        ({"noise": 2}, "noise is 2"),
        ({"executor": 4}, "executor is 4"),
        ({"updat": "sync"}, "no option 'updat'"),
        ({"patterns": np.eye(9)}, "neurons is 60"),
        ({"patterns": np.eye(60)[:2]}, "needs 6 patterns; found 2"),
        ({"make_memory": "hebb"}, "expected an empty memory"),
        ({"make_memory": lambda: hf.DenseMemory().store([[0, 1]])}, "expected an empty memory"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        analysis.capacity(**{"make_memory": HEBB, "neurons": 60, "loads": [0.1]} | arguments)
