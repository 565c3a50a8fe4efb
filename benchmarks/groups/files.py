"""Reading pattern files, saving and loading memories, and the command's start-up."""

import csv
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

import hopfield as hf
from benchmarks.rows import Race


def rows(data):
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield images(folder / "small", "10,000 PNGs of 28×28", 10_000, (28, 28), ".png")
        yield images(folder / "large", "40 JPEGs of 1,024×768", 40, (768, 1024, 3), ".jpg")
        yield images(
            folder / "photos",
            "8 JPEGs of 4,000×3,000 at 128×96",
            8,
            (3000, 4000, 3),
            ".jpg",
            (128, 96),
        )
        yield table(folder / "pixels.csv", "100 MB CSV of whole numbers", 784, "%d", 255)
        yield table(folder / "vectors.csv", "100 MB CSV of decimals", 384, "%.6f", 1)
        yield table(folder / "narrow.csv", "20 MB CSV of four columns", 4, "%.3f", 1, 20)
        yield frame(folder / "named.csv", "500,000 named rows of four", 500_000, 4)
        yield frame(folder / "wide.csv", "10,000 named rows of 384", 10_000, 384)
        yield frame(folder / "quoted.csv", "500,000 rows, all quoted", 500_000, 4, csv.QUOTE_ALL)
        yield frame(folder / "cues.csv", "200,000 rows of 16, 30% empty", 200_000, 16, empty=0.3)
        yield writing(folder)
        yield from saving(folder)
        yield start_up(folder)


def images(folder, what, count, shape, suffix, size=None):
    @cache
    def made():
        folder.mkdir()
        coarse = np.random.default_rng(0).integers(0, 256, (7, 7, *shape[2:]), np.uint8)
        first = folder / f"00000{suffix}"
        Image.fromarray(coarse).resize((shape[1], shape[0])).save(first)
        for number in range(1, count):
            os.link(first, folder / f"{number:05}{suffix}")
        return folder

    def plainly(path):
        image = Image.open(path)
        return np.asarray(image.resize(size, Image.Resampling.BOX) if size else image)

    return Race(
        f"Read {what}",
        "a Pillow loop",
        lambda: hf.read_patterns(made(), size=size).values,
        lambda: np.stack([plainly(path) for path in sorted(made().iterdir())]),
        lambda ours, theirs: abs(ours.astype(int) - theirs).mean() <= (1 if size else 0),
        repeats=3,
    )


def table(path, what, columns, style, scale, megabytes=100):
    @cache
    def made():
        np.savetxt(path, np.random.default_rng(0).random((100, columns)) * scale, style, ",")
        block = path.read_bytes()
        path.write_bytes(block * (megabytes * 10**6 // len(block)))
        return path

    return Race(
        f"Read a {what}",
        "pandas.read_csv",
        lambda: hf.read_patterns(made()).values,
        lambda: pd.read_csv(made(), header=None).to_numpy(),
        np.allclose,
        repeats=3,
    )


def frame(path, what, count, columns, quoting=csv.QUOTE_MINIMAL, empty=0):
    @cache
    def made():
        random = np.random.default_rng(0)
        values = random.standard_normal((count // 10, columns)).round(4)
        values[:, 1:][random.random(values[:, 1:].shape) < empty] = np.nan
        names = pd.Index([f"item {row}" for row in range(len(values))], name="name")
        text = pd.DataFrame(values, names).add_prefix("x").to_csv(quoting=quoting)
        path.write_text(text + text.partition("\n")[2] * 9)
        return path

    return Race(
        f"Read a CSV of {what}",
        "pandas.read_csv",
        lambda: hf.read_patterns(made(), cues=True),
        lambda: pd.read_csv(made()),
        lambda ours, theirs: (
            ours.labels == theirs["name"].tolist()
            and np.allclose(ours.values, theirs.iloc[:, 1:], equal_nan=True)
        ),
        repeats=3,
    )


def writing(folder):
    ours, theirs = folder / "ours.csv", folder / "theirs.csv"

    @cache
    def made():
        values = np.random.default_rng(0).standard_normal((30_000, 16))
        table = pd.DataFrame(values).add_prefix("x").rename("item {}".format).rename_axis("name")
        table.to_csv(theirs)
        return table, hf.read_patterns(theirs)

    return Race(
        "Write a CSV of 30,000 named rows of 16",
        "DataFrame.to_csv",
        lambda: hf.write_patterns(ours, made()[1].values, made()[1]),
        lambda: made()[0].to_csv(theirs),
        lambda *_: ours.read_text() == theirs.read_text(),
        repeats=3,
    )


def saving(folder):
    ours, theirs = folder / "memory.npz", folder / "plain.npz"

    @cache
    def made():
        patterns = np.random.default_rng(0).standard_normal((50_000, 384), np.float32)
        memory = hf.ModernHopfield().store(patterns, check=False)
        memory.save(ours)
        np.savez(theirs, patterns=patterns)
        return memory, patterns

    def save_plainly():
        with theirs.open("wb") as file:
            np.savez(file, patterns=made()[1])
            file.flush()
            os.fsync(file.fileno())

    yield Race(
        "Save 50,000 × 384 floats",
        "np.savez and fsync",
        lambda: made()[0].save(ours),
        save_plainly,
        lambda *_: np.array_equal(hf.load(ours).patterns, np.load(theirs)["patterns"]),
    )
    yield Race(
        "Load them",
        "np.load",
        lambda: made() and hf.load(ours),
        lambda: np.load(theirs)["patterns"],
        lambda memory, patterns: np.array_equal(memory.patterns, patterns),
    )


def start_up(folder):
    memory, cue = folder / "letters.npz", folder / "cue.png"

    # Both sides keep their bytecode, as an installed package does.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}

    def python(*words):
        return subprocess.check_output([sys.executable, *words], env=os.environ | bytecode)

    @cache
    def made():
        letters = hf.io.draw_letters("ABC")
        hf.DenseMemory().store(letters).save(memory)
        hf.io.write_image(cue, hf.corrupt(letters, flips=0.1)[0])
        return memory, cue

    return Race(
        "A small warm `hopfield recall`",
        "`import numba`",
        lambda: python("-m", "hopfield", "recall", *made()),
        lambda: python("-c", "import numba"),
        lambda printed, _: b"recalled" in printed,
    )
