"""Three kinds of graded neuron clean up one cue, as their energy falls. Writes graded.png."""

import numpy as np

import hopfield as hf
from hopfield import dynamics, plot

patterns = np.random.default_rng(0).choice([-1, 1], (4, 60))
memory, cue = hf.Hopfield().store(patterns), hf.corrupt(patterns, flips=0.2, seed=0)[0]
paths = {
    "graded": dynamics.Graded.from_memory(memory, gain=3).run(cue, duration=5),
    "bistable": dynamics.Bistable.from_memory(memory).run(cue, duration=5),
    "iterated": dynamics.Iterated.from_memory(memory, gain=3).run(0.5 * cue, steps=5),
}
figure = plot.new_figure((9, 4.5))
for (name, path), (top, bottom) in zip(paths.items(), figure.subplots(2, 3).T, strict=True):
    top.plot(path.times, path.outputs[:, patterns[0] > 0], "C1", linewidth=0.7)
    top.plot(path.times, path.outputs[:, patterns[0] < 0], "C0", linewidth=0.7)
    top.set(title=name, ylabel="outputs")
    bottom.plot(path.times, path.energy, "k")
    bottom.set(xlabel="time", ylabel="energy")
plot.save(figure, "graded.png")
