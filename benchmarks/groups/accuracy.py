"""How often the memories are right, and honest, on MNIST with their default settings."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import hopfield as hf
from benchmarks.patterns import flipped, mnist, random_signs
from benchmarks.rows import Figure

UPPER_HALF = np.arange(784) < 392
LARGE_IMAGES = """
import resource, numpy as np, hopfield as hf
images = np.random.default_rng(0).integers(0, 2, (200, 256, 256), np.uint8)
memory = hf.Hopfield().store(images)
noisy = memory.recall(hf.corrupt(images, flips=0.1, seed=0))
partial = memory.recall(images, known=np.arange(256) < 128)
assert np.array_equal(noisy.states, images) and np.array_equal(partial.states, images)
print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
"""


def exact(make, sets, hide):
    shares = []
    for seed, patterns in enumerate(sets):
        memory = make().store(patterns, check=False)
        if hide:
            result = memory.recall(patterns, known=UPPER_HALF)
        else:
            result = memory.recall(flipped(patterns, 0.1, seed))
        shares.append((result.states == patterns).all(axis=1).mean())
    return f"{np.mean(shares):.2%}"


def called_recalled(make, sets, strangers):
    shares = []
    for seed, patterns in enumerate(sets):
        memory = make().store(patterns, check=False)
        kinds = flipped(patterns, 0.1, seed), strangers, random_signs(200, 784, seed)
        shares.append([np.mean(memory.recall(cues).status == "recalled") for cues in kinds])
    return " / ".join(f"{share:.1%}" for share in np.mean(shares, axis=0))


def peak_memory():
    return subprocess.check_output([sys.executable, "-c", LARGE_IMAGES], text=True).strip()


def rows(data: Path | None) -> Iterator[Figure]:
    yield Figure("Peak memory: `Hopfield()` stores and recalls 200 images of 256×256", peak_memory)
    if data is None:
        return
    images = mnist(data)
    signs = np.where(images > 127, 1, -1).astype(np.int8)
    hundreds = signs[:1000].reshape(10, 100, 784)
    for make, name, sets in (
        (hf.Hopfield, "ten sets of 100", hundreds),
        (hf.DenseMemory, "10,000", [signs]),
        (hf.ModernHopfield, "10,000", [signs]),
    ):
        title = f"`{make.__name__}()`"
        yield Figure(f"{title}, {name}: exact from 10% flips", partial(exact, make, sets, False))
        yield Figure(
            f"{title}, {name}: exact from the upper half", partial(exact, make, sets, True)
        )
        yield Figure(
            f"{title}, ten sets of 100: called `recalled` (10% flips / never stored / noise)",
            partial(called_recalled, make, hundreds, signs[-200:]),
        )
    yield Figure(
        "`ModernHopfield()`, 1,000 grey images: exact from the upper half",
        partial(exact, hf.ModernHopfield, [images[:1000]], True),
    )
