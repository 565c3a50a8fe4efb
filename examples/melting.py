"""Heat melts a pattern, in a pairwise and a dense memory. Writes melting.png."""

import numpy as np

import hopfield as hf
from hopfield import plot

patterns = np.random.default_rng(0).choice([-1, 1], (2, 2500))
starts, temperatures = np.tile(patterns[0], (2, 1)), np.linspace(0.1, 1.5, 15)
axes = plot.new_axes()
for name, memory in ("Hebb", hf.Hopfield("hebb")), ("exponential", hf.DenseMemory()):
    memory.store(patterns)
    overlaps = [np.mean(memory.sample(starts, t, 30, seed=0) * starts) for t in temperatures]
    axes.plot(temperatures, overlaps, "o", label=name)
m = np.linspace(0.001, 0.99999, 500)
axes.plot(m / np.arctanh(m), m, "C0", label="m = tanh(m/T)")
axes.plot(temperatures, np.tanh(1 / temperatures), "C1", label="m = tanh(1/T)")
axes.set(xlabel="temperature T", ylabel="overlap m")
axes.legend()
plot.save(axes, "melting.png")
