"""Recall pictures of eight hues from cues that are noisy and shifted. Writes phasor.png."""

import numpy as np

import hopfield as hf
from hopfield import plot

y, x = np.mgrid[-1:1:24j, -1:1:24j]
waves = {
    "spiral": np.arctan2(y, x) / np.pi + np.hypot(x, y),
    "rings": 2 * np.hypot(x, y),
    "saddle": 2 * x * y,
}
pictures = np.floor(8 * np.stack(list(waves.values()))).astype(int) % 8
memory = hf.PhasorHopfield(phases=8).store(pictures, labels=list(waves))

random = np.random.default_rng(0)
noisy = np.where(
    random.random(pictures.shape) < 0.5, random.integers(8, size=pictures.shape), pictures
)
cues = (noisy + np.array([0, 2, 4])[:, None, None]) % 8
result = memory.recall(cues)
print(result.labels, result.status)

figure = plot.new_figure((6, 6))
rows = {"stored": pictures, "cue": cues, "answer": result.states}
for line, (title, images) in zip(figure.subplots(3, 3), rows.items(), strict=True):
    for axes, image in zip(line, images, strict=True):
        axes.imshow(image, cmap="twilight", vmin=0, vmax=8)
        axes.set(title=title, xticks=[], yticks=[])
plot.save(figure, "phasor.png")
