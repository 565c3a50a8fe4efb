import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Barrier, BrokenBarrierError
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

import hopfield as hf
from hopfield.cli import main
from hopfield.cli.storing import add

NAMES = list("ABCK")
LETTERS = hf.io.draw_letters("ABCK", 24)
PHOTOS = np.random.default_rng(0).integers(0, 256, (4, 6, 8, 3), np.uint8).repeat(3, 1).repeat(3, 2)
FRUIT = "name;grams;sugar;acid\napple;182;10,4;3\nlemon;58;2,5;50\nmango;336;13,7;1\n"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save("letters", LETTERS)
    save("photos", PHOTOS)
    Path("fruit.csv").write_text(FRUIT)
    return lambda line, *more: Outcome(main([*line.split(), *more]), *capsys.readouterr())


def save(folder, pictures, mode=None, suffix=".png"):
    Path(folder).mkdir()
    for name, pixels in zip(NAMES, pictures, strict=True):
        Image.fromarray(pixels).convert(mode).save(f"{folder}/{name}{suffix}")


def pictures_in(folder):
    return [np.asarray(Image.open(f"{folder}/{name}.png")) for name in NAMES]


def recalled(run, line):
    outcome = run(f"recall {line} --json")
    assert outcome.status == 0, outcome
    return [answer["label"] for answer in json.loads(outcome.out)]


@pytest.mark.parametrize("damage", ["", "--occlude 0.4", "--flips 0.05 --occlude 0.1 --blank"])
@pytest.mark.parametrize(
    ("folder", "options", "kind"),
    [
        ("letters", "", "dense"),
        ("letters", "--rule projection", "hopfield"),
        ("letters", "--model modern", "modern"),
        ("photos", "", "modern"),
    ],
)
def test_images_come_back_exactly(run, folder, options, kind, damage):
    assert run(f"store {folder} -o m.npz {options}").status == 0
    assert hf.load("m.npz").kind == kind
    assert run(f"corrupt {folder} -o cues {damage}").status == 0
    assert not np.array_equal(pictures_in("cues"), pictures_in(folder))
    assert recalled(run, "m.npz cues -o out") == NAMES
    np.testing.assert_array_equal(pictures_in("out"), pictures_in(folder))


def test_a_table_is_completed_in_the_cues_own_dialect(run):
    run("store fruit.csv -o m.npz")
    Path("cues.csv").write_text("Acid\tgrams\tsugar\n\n48\t\t?\nNA\t330\t13.5\n")
    answers = json.loads(run("recall m.npz cues.csv --json -o out.csv").out)
    assert list(answers[0]) == ["cue", "status", "index", "label", "confidence"]
    assert [tuple(answer.values())[:4] for answer in answers] == [
        ("cues.csv:3", "recalled", 1, "lemon"),
        ("cues.csv:4", "recalled", 2, "mango"),
    ]
    assert Path("out.csv").read_text() == "grams\tsugar\tacid\n58\t2.5\t50\n336\t13.7\t1\n"


def test_a_cue_that_is_not_recalled_gives_status_1(run):
    run("store letters -o m.npz")
    run("corrupt letters/A.png --flips 0.5 -o noise.png")
    status, out, err = run("recall m.npz noise.png letters/B.png")
    assert status == 1
    assert [line.split()[1] for line in out.splitlines()] == ["status", "uncertain", "recalled"]
    assert "1 of 2 cues not recalled" in err


def test_a_gray_cue_finds_its_color_picture_and_not_a_duller_one(run):
    ramp = np.linspace(0, 40, 24)[:, None, None] + np.zeros((24, 24, 3))
    colors = [(215, 0, 0), (80, 80, 80), (0, 215, 0), (0, 0, 215)]
    pictures = [(ramp + color).astype(np.uint8) for color in colors]
    save("vivid", pictures), save("gray", pictures, "L")
    run("store vivid -o m.npz")
    assert recalled(run, "m.npz gray -o out") == NAMES
    np.testing.assert_array_equal(pictures_in("out"), pictures)


def test_a_color_cue_finds_its_gray_picture(run):
    save("gray", PHOTOS, "L")
    run("store gray -o m.npz")
    assert recalled(run, "m.npz photos") == NAMES


@pytest.mark.parametrize(
    "memory",
    [
        lambda: hf.Hopfield().store(np.where(LETTERS, 1, -1).reshape(4, -1), labels=NAMES),
        lambda: hf.DenseMemory().store(LETTERS > 0, labels=NAMES),
        lambda: hf.ModernHopfield().store(LETTERS / 255, labels=NAMES),
    ],
)
def test_images_serve_as_cues_to_a_memory_of_arrays(run, memory):
    memory().save("m.npz")
    assert recalled(run, "m.npz letters -o out") == NAMES
    np.testing.assert_array_equal(pictures_in("out"), LETTERS)


def test_size_and_threshold_are_remembered(run):
    run("store photos/A.png photos/B.png --size 8x6 --threshold 100 -o m.npz")
    assert run("add m.npz photos/C.png photos/K.png").status == 0
    assert recalled(run, "m.npz photos") == NAMES
    facts = json.loads(run("info m.npz --json").out)
    assert (facts["model"], facts["shape"], facts["labels"]) == ("dense", [6, 8], NAMES)


def test_files_in_other_forms_are_added_as_the_same_patterns(run):
    save("jpeg", LETTERS, "RGB", ".jpg")
    np.savetxt("row.csv", LETTERS[2].reshape(1, -1), "%d", ",")
    np.save("one.npy", LETTERS[3])
    run("store letters/A.png -o m.npz")
    assert run("add m.npz jpeg/B.jpg row.csv one.npy").status == 0
    np.testing.assert_array_equal(hf.load("m.npz").patterns, LETTERS)


def test_forget_takes_labels_and_indices(run):
    run("store letters -o m.npz")
    assert run("forget m.npz B 3").status == 0
    assert hf.load("m.npz").labels == ["A", "C"]


def test_a_number_that_is_a_label_and_an_index_must_be_explained(run):
    Path("digits.csv").write_text("label,x,y\n1,5,6\n0,7,9\n7,2,2\n")
    run("store digits.csv -o m.npz")
    assert "--label or --index" in run("forget m.npz 1").err
    assert run("forget m.npz 7 --label 1").status == 0
    assert hf.load("m.npz").labels == ["0"]


def test_adds_at_once_lose_nothing(run, monkeypatch):
    run("store letters/A.png -o m.npz")
    load, all_loaded = hf.load, Barrier(3)

    def load_and_linger(path):
        memory = load(path)
        with suppress(BrokenBarrierError):  # Without the lock, all would hold the old memory here.
            all_loaded.wait(0.3)
        return memory

    monkeypatch.setattr(hf.memories, "load_memory", load_and_linger)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: add(Path("m.npz"), [Path(f"letters/{name}.png")]), "BCK"))
    assert sorted(load("m.npz").labels) == NAMES


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("store letters -o m.npz", "m.npz exists; pass --force"),
        ("store absent -o m.npz", "m.npz exists"),
        ("store absent -o n.npz", "absent: No such file"),
        ("store letters -o absent/n.npz", "no folder absent"),
        ("store letters", "--output"),
        ("store letters photos -o n.npz", "--size 24x24"),
        ("store letters -o n.npz --size 3", "such as 64x48"),
        ("store letters -o n.npz --rule heb", "'hebb'"),
        ("store letters -o n.npz --model dense --rule hebb", "--rule is a setting of"),
        ("store photos -o n.npz --model hopfield", "--threshold"),
        ("add m.npz fruit.csv", "3 columns of numbers"),
        ("add m.npz photos --size 24x24", "--threshold"),
        ("add absent.npz letters", "absent.npz: No such file"),
        ("forget m.npz Z", "no pattern is labelled 'Z'"),
        ("forget m.npz 4", "4"),
        ("info fruit.csv", "not a memory file"),
        ("recall m.npz photos", "--size 24x24"),
        ("recall m.npz letters -o letters", "A.png exists"),
        ("recall m.npz letters -o one.png", "name a folder"),
        ("recall m.npz letters -o out.json", "neither a folder nor"),
        ("recall m.npz letters/A.png -o a.jpg", "written as .png"),
        ("recall m.npz letters/A.png -o a.png --plot a.png", "two outputs"),
        ("recall m.npz letters -o out --plot a.doc", "no picture format"),
        ("recall m.npz letters --animate a.mp4", ".gif"),
        ("corrupt letters -o out --flips 10", "flips is 10"),
        ("recal", "recall"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, line, message):
    def files():
        found = Path().rglob("*")
        return {
            path: path.is_dir() or path.read_bytes() for path in found if path.suffix != ".lock"
        }

    run("store letters -o m.npz")
    before = files()
    status, out, err = run(line)
    errors = [line for line in err.splitlines() if not line.startswith("warning: ")]
    assert (status, out, len(errors)) == (2, "", 1)
    assert message in errors[0]
    assert files() == before


def test_force_overwrites(run):
    run("store letters -o m.npz")
    assert run("store fruit.csv -o m.npz --force").status == 0
    assert hf.load("m.npz").labels == ["apple", "lemon", "mango"]


def test_a_warning_is_a_line_on_standard_error(run):
    status, _, err = run("store letters -o m.npz --rule hebb")
    assert status == 0
    assert err.splitlines()[-1].startswith("warning: ")


def test_labels_stay_text(run):
    labels = ["=1+1", "[bold]x", "$a_$", "../x"]
    rows = zip(labels, np.eye(4, dtype=int).tolist(), strict=True)
    Path("odd.csv").write_text("".join(f"{label},{str(row)[1:-1]}\n" for label, row in rows))
    run("store odd.csv -o m.npz")
    before = set(Path().rglob("*"))
    status, out, _ = run("recall m.npz odd.csv -o out --plot p.svg")
    assert status == 0
    assert [line.split()[3] for line in out.splitlines()[1:]] == labels
    assert set(Path().rglob("*")) - before == {Path("out"), Path("out/odd.csv"), Path("p.svg")}
    assert Path("out/odd.csv").read_text().startswith("'=1+1,1,0,0,0\n")


def test_unusual_spaces_and_joiners_are_printed_as_they_are(run):
    label = "東京\u3000a\xa0b\u200cc"
    hf.DenseMemory().store(LETTERS[:1], labels=[label]).save("m.npz")
    assert label in run("recall m.npz letters/A.png").out


def test_a_label_cannot_steer_the_terminal(run):
    hf.DenseMemory().store(LETTERS[:1], labels=["\x1b[2Jx\n"]).save("m.npz")
    assert run("info m.npz").out.splitlines()[-1].split() == ["0", r"\x1b[2Jx\n"]


def test_the_demo_recalls_every_letter_and_its_hint_works(run):
    status, out, _ = run("demo -o here")
    assert (status, out.count("26 of 26 came back exactly")) == (0, 2)
    assert "killed, 0 did" in out
    assert "again, 26 did" in out
    assert Image.open("here/demo.png").width > 500
    assert Image.open("here/demo.gif").n_frames > 10
    assert recalled(run, out.splitlines()[-1].removeprefix("  hopfield recall")) == ["H"]
    assert run("demo -o here").status == 2


def test_interruption_is_quiet(run, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(hf, "store_files", interrupt)
    assert run("store letters -o m.npz") == (130, "", "")


@pytest.mark.parametrize("buffering", ["-E", "-u"])
def test_a_closed_pipe_is_quiet(buffering):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, buffering, "-m", "hopfield", "--version"]
    finished = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (finished.returncode, finished.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_gets_one_line():
    command = [sys.executable, "-E", "-m", "hopfield", "--version"]
    with Path("/dev/full").open("w") as full:
        finished = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (finished.returncode, finished.stderr.count(b"\n")) == (2, 1)


def test_help_imports_no_numerical_library():
    script = "import sys, hopfield.cli as cli; cli.main(['--help']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "recall" in out.split()
    assert not {"numba", "scipy", "matplotlib"} & set(out.split())
