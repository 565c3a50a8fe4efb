"""Sweep a voltage up and down through two four-bit converters. Writes converter.png."""

import numpy as np

from hopfield import plot
from hopfield.optimize import analog

levels = np.concatenate([np.linspace(0, 15, 151), np.linspace(15, 0, 151)])
axes = plot.new_axes()
for circuit in ("original", "triangular"):
    codes = [0]
    for level in levels:  # The neurons are never reset, so each conversion starts from the last.
        codes.append(analog.digitize(level, bits=4, circuit=circuit, start=codes[-1]))
    print(f"{circuit}: wrong by up to {np.abs(codes[1:] - levels).max():.1f}")
    axes.step(levels, codes[1:], where="mid", label=circuit)
axes.set(xlabel="input", ylabel="code")
axes.legend()
plot.save(axes, "converter.png")
