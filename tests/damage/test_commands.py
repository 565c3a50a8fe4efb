from pathlib import Path

import numpy as np
import pytest

import hopfield as hf
from hopfield import damage
from hopfield.cli import main

NAMES = "ABCDEFGHIJKL"
LETTERS = hf.io.draw_letters(NAMES, 24)
ROWS = np.random.default_rng(0).integers(0, 2, (12, 48))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(line):
        return main(line.split()), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    for name, letter in zip(NAMES, LETTERS, strict=True):
        hf.io.write_image(f"{name}.png", letter)
    np.savetxt("rows.csv", ROWS, "%d", ",")
    run(f"store {pictures(NAMES)} --rule projection -o letters.npz")
    run("store rows.csv --rule projection -o rows.npz")
    run("kill rows.npz --neurons 0-3,20 -o hurt.npz")
    return run


def pictures(names):
    return " ".join(f"{name}.png" for name in names)


def same_weights(one, other):
    return np.allclose(hf.load(one).weights, hf.load(other).weights, rtol=0, atol=1e-10)


@pytest.mark.parametrize("method", ["exact", "retrain"])
def test_the_suggested_reminders_restore_pictures(run, method):
    status, out, err = run("kill letters.npz --block 3x2+8+10 -o blind.npz")
    assert (status, err) == (0, "")
    assert damage.killed(hf.load("blind.npz")).tolist() == [248, 249, 250, 272, 273, 274]
    assert sorted(np.load("blind.npz")) == ["diagonal", "header", "left"]
    names = out.split("such as the patterns ")[1].strip().split(", ")
    assert len(names) <= 6

    status, out, _ = run(f"repair blind.npz {pictures(names)} --method {method} -o healed.npz")
    assert (status, out.startswith("Restored the whole memory")) == (0, True)
    assert same_weights("healed.npz", "letters.npz")
    run(f"corrupt {pictures(NAMES)} --flips 0.03 -o cues")
    run("recall healed.npz cues -o answers")
    assert np.array_equal(hf.read_patterns("answers").values, LETTERS)


def test_pictures_are_answered_after_a_repair_in_another_coding(run):
    damage.repair(damage.kill(hf.load("letters.npz"), [250]), LETTERS > 0).save("healed.npz")
    run("recall healed.npz A.png -o answer.png")
    assert np.array_equal(hf.read_patterns("answer.png").values, LETTERS[:1])


def test_retraining_goes_on_and_counts_down(run):
    chosen = ROWS[damage.choose_reminders(ROWS, [0, 1, 2, 3, 20])]
    np.save("first.npy", chosen[:2])
    np.save("rest.npy", chosen[2:] > 0)
    assert "at least 3 more" in run("repair hurt.npz first.npy -o half.npz")[2]
    assert "needs 3 reminders" in run("repair hurt.npz first.npy --method retrain -o half.npz")[1]
    assert "tail" in run("repair half.npz rest.npy --method retrain --power 1 -o tail.npz")[1]
    assert "Restored" in run("repair half.npz rest.npy --method retrain -o healed.npz")[1]
    assert same_weights("healed.npz", "rows.npz")


def test_random_victims_are_new_and_seeded(run):
    victims = []
    for seed in (1, 1, 2):
        run(f"kill hurt.npz --random 30 --seed {seed} -o worse.npz --force")
        victims.append(damage.killed(hf.load("worse.npz")).tolist())
    assert len(victims[0]) == 35
    assert victims[0] == victims[1] != victims[2]


def test_connections_are_harmed_as_in_python(run):
    out = run("kill rows.npz --prune 0.3 --by random --noise 0.1 --levels 4 -o worn.npz")[1]
    pruned = damage.prune(hf.load("rows.npz"), 0.3, by="random")
    expected = damage.quantize(damage.add_noise(pruned, 0.1), 4)
    assert np.array_equal(hf.load("worn.npz").weights, expected.weights)
    assert "No reminders will restore it exactly: it was pruned" in out


def test_salvage(run):
    assert "43 surviving" in run("repair hurt.npz --salvage -o rest.npz")[1]
    assert np.allclose(hf.load("rest.npz").weights, damage.salvage(hf.load("hurt.npz")).weights)


def test_retraining_after_new_patterns_says_how_to_finish(run):
    hurt = hf.load("hurt.npz")
    hurt.store(np.random.default_rng(1).random((1, *hurt.shape)) < 0.5).save("hurt.npz")
    assert "--power inf" in run("repair hurt.npz rows.csv --method retrain -o tailed.npz")[1]
    run("repair tailed.npz rows.csv --method retrain --power inf -o healed.npz")
    assert damage.is_whole(hf.load("healed.npz"))


def test_kill_warns_of_another_rule(run):
    run("store rows.csv --rule ridge -o ridge.npz")
    status, _, err = run("kill ridge.npz --random 3 -o lost.npz")
    assert (status, err.startswith("warning: this memory cannot be repaired")) == (0, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("kill rows.npz", "no damage"),
        ("kill rows.npz --neurons 48", "within 0-47"),
        ("kill rows.npz --neurons 9-3", "'9-3'"),
        ("kill rows.npz --neurons 1,,2", "commas"),
        ("kill hurt.npz --random 44", "43 still alive"),
        ("kill rows.npz --block 2x2+0+0", "for pictures"),
        ("kill letters.npz --block 2x2", "a corner"),
        ("kill letters.npz --block 5x5+20+0", "outside"),
        ("kill rows.npz --random 1 --by random", "--prune"),
        ("kill dense.npz --random 1", "--rule projection"),
        ("repair hurt.npz", "--salvage"),
        ("repair hurt.npz rows.csv --salvage", "takes no"),
        ("repair rows.npz rows.csv", "is whole"),
        ("repair hurt.npz rows.csv stranger.npy", "stranger.npy[0] was never stored"),
        ("repair hurt.npz partial.npy", "partial.npy[0]: entry 24 is unknown"),
        ("repair hurt.npz signs.npy", "is -1; a reminder must"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(run, line, message):
    hf.DenseMemory().store(ROWS, check=False).save("dense.npz")
    np.save("stranger.npy", ROWS[:1, ::-1])
    np.save("partial.npy", hf.corrupt(ROWS, occlude=0.5))
    np.save("signs.npy", 2 * ROWS - 1)
    status, out, err = run(f"{line} -o out.npz")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not Path("out.npz").exists()


@pytest.mark.parametrize("line", ["kill rows.npz --random 3", "repair hurt.npz rows.csv"])
def test_nothing_is_overwritten(run, line):
    before = Path("rows.npz").read_bytes()
    assert run(f"{line} -o rows.npz")[0] == 2
    assert Path("rows.npz").read_bytes() == before


def test_a_memory_that_awaits_repair_says_so_and_takes_no_new_patterns(run):
    before = Path("hurt.npz").read_bytes()
    status, _, err = run("add hurt.npz rows.csv")
    assert (status, "repair first" in err, Path("hurt.npz").read_bytes()) == (2, True, before)
    assert "5 dead neurons" in run("info hurt.npz")[1]
