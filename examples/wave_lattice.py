"""Two noisy cues follow each other through a wave lattice, which mends one row in each column."""

import numpy as np

import hopfield as hf
from hopfield.dynamics import WaveLattice

patterns = np.repeat([[1, 1, -1, -1], [1, -1, 1, -1]], 4, axis=1)
lattice = WaveLattice.from_memory(hf.Hopfield("hebb").store(patterns), sweeps=1)
frames = lattice.waves(hf.corrupt(patterns, flips=0.15, seed=0))
ticks = range(1, len(frames), 7)
print(*(f"tick {tick}".ljust(16) for tick in ticks), sep="  ")
for row in range(16):
    print(*("".join(" #."[cell] for cell in frames[tick, :, row]) for tick in ticks), sep="  ")
