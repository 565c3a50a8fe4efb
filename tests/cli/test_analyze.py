import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hopfield as hf
from hopfield import analysis
from hopfield.cli import main

PATTERNS = np.random.default_rng(0).choice([-1, 1], (3, 201))
HEBB = hf.Hopfield("hebb")


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    hf.Hopfield("hebb").store(PATTERNS, labels=["=a", "b", "c"]).save("m.npz")
    hf.Hopfield("hebb").store([[1, 1, 0, 0, 0]]).save("small.npz")

    def run(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in line else printed

    return run


def saved(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize(
    ("line", "sweep"),
    [
        (
            "capacity --loads 0.1:0.3:3 --noise 0.1",
            lambda: analysis.capacity(HEBB, 200, [0.1, 0.2, 0.3], 0.1, trials=2, seed=3),
        ),
        (
            "noise --noises 0.1,0.4 --degree 3 --update sync",
            lambda: analysis.robustness(
                hf.DenseMemory(3), 200, noises=[0.1, 0.4], trials=2, seed=3, update="sync"
            ),
        ),
        (
            "phases --loads 0.05 --temperatures 0,0.8 --sweeps 5",
            lambda: analysis.phase_diagram(HEBB, 200, [0.05], [0, 0.8], trials=2, seed=3, sweeps=5),
        ),
    ],
)
def test_one_command_measures_draws_and_writes_a_sweep(run, line, sweep):
    rows = run(f"analyze {line} --neurons 200 --trials 2 --seed 3 --json --csv t.csv --plot t.png")
    assert rows == sweep().rows()
    assert [{key: float(cell) for key, cell in row.items()} for row in saved("t.csv")] == rows
    assert Image.open("t.png").width > 500


def test_the_table_is_printed_with_its_theory(run):
    lines = run("analyze capacity --trials 1 --cues 8").out.splitlines()
    assert lines[0].split() == ["load", "success", "low", "high"]
    assert "0.1379" in lines[-1]


@pytest.mark.parametrize("rule", ["ridge", "projection", "projection --phases 4"])
def test_a_rule_that_becomes_the_identity_is_not_credited_with_any_load(run, rule):
    rows = run(f"analyze capacity --neurons 40 --loads 0.1,2 --trials 1 --json --rule {rule}")
    assert rows[0]["success"] == 1 > 0.3 > rows[1]["success"]


def test_a_sweep_reports_its_progress(run, monkeypatch):
    from rich.progress import Progress

    done = []
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setattr(Progress, "advance", lambda self, bar, amount: done.append(amount))
    with hf.show_progress():
        run("analyze capacity --neurons 50 --loads 0.1,0.2 --trials 3")
    assert done == [1] * 6


def test_a_cluster_gives_the_same_table(run):
    from distributed import LocalCluster

    line = "analyze capacity --neurons 60 --loads 0.2,0.3 --trials 4 --json"
    local = {"protocol": "tcp://", "host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False}}
    local |= dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **local) as cluster:
        assert run(f"{line} --scheduler {cluster.scheduler_address}") == run(line)


def test_a_sweep_takes_patterns_from_files(run):
    np.save("letters.npy", hf.io.draw_letters(size=16))
    line = "analyze noise --patterns letters.npy --noises 0 --overlap 1 --trials 1 --json --rule"
    assert [run(f"{line} {rule}")[0]["success"] for rule in ("hebb", "projection")] == [0, 1]


def test_false_memories_are_named(run):
    printed = run("analyze false-memories m.npz --csv t.csv")
    assert "=a + b - c" in printed.out
    assert printed.err.startswith("Of 1,000 random starts: ")
    assert {row["kind"] for row in saved("t.csv")} == {"negative", "mixture"}
    assert "'=a + b - c" in {row["name"] for row in saved("t.csv")}


def test_attractors_and_basins(run):
    rows = run("analyze attractors small.npz --json")
    assert {(row["state"], row["kind"], row["count"]) for row in rows} == {
        ("11000", "stored", 16),
        ("00111", "negative", 16),
    }
    radii = analysis.radius(hf.load("m.npz"))
    rows = run("analyze basins m.npz --json")
    assert {row["label"]: row["radius"] for row in rows} == dict(
        zip(["=a", "b", "c"], radii, strict=True)
    )


@pytest.mark.parametrize(
    "line", ["mixture m.npz", "landscape m.npz --index 2 --index 0", "states small.npz"]
)
def test_a_memory_is_drawn(run, line):
    run(f"analyze draw {line} -o p.svg")
    assert "<svg" in Path("p.svg").read_text()


def test_info_diagnoses(run):
    letters = hf.io.draw_letters("EFOQX", 32)
    hf.Hopfield("hebb").store(letters, labels=list("EFOQX"), check=False).save("bad.npz")
    text, facts = run("info bad.npz").out, run("info bad.npz --json --check")
    assert "#2 (O) and #3 (Q) at 0.96" in text
    assert "DenseMemory() recalls 100%" in text
    assert (facts["examined"], facts["unstable"]) == (5, hf.load("bad.npz").unstable().tolist())
    assert facts["radii"][0]["radius"] == 0
    assert "advice" not in run("info m.npz").out
    assert "unstable" not in run("info bad.npz --brief").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("capacity --loads 0.1:0.2:0.01", "FIRST:LAST:COUNT"),
        ("capacity --loads a,b", "--loads is 'a,b'"),
        ("capacity --csv m.npz", "--force"),
        ("capacity --plot a.doc", "no picture format"),
        ("capacity --size 8x8", "--patterns"),
        ("capacity --model modern --update sync", "no option 'update'"),
        ("phases --model modern", "no thermal dynamics"),
        ("attractors m.npz", "up to 26"),
        ("draw weight m.npz -o a.png", "expected one of"),
        ("draw weights m.npz -o a.png --index 1", "--index applies"),
        ("draw mixture small.npz -o a.png", "three patterns"),
        ("noise --patterns grey.npy", "--threshold"),
        ("noise --phases 4 --degree 3", "only other setting"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    np.save("grey.npy", np.arange(12).reshape(3, 4))
    printed = run(f"analyze {line}", status=2)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
