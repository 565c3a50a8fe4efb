"""Blur Matplotlib's sample portrait, add noise, and restore it. Writes restoration.png."""

import numpy as np
from matplotlib import cbook
from PIL import Image
from scipy import ndimage

from hopfield import plot
from hopfield.optimize import analog

with cbook.get_sample_data("grace_hopper.jpg") as file:
    sharp = np.array(Image.open(file).convert("L"))[60:380, 100:420]
rng = np.random.default_rng(0)
blurs = {"5×5 box": np.ones((5, 5)) / 25, "diagonal motion": np.eye(9) / 9}
figure = plot.new_figure((9, 2.5))
panels = iter(figure.subplots(1, 4))
for name, blur in blurs.items():
    noisy = ndimage.convolve(sharp.astype(float), blur) + rng.normal(0, 2, sharp.shape)
    seen = noisy.round().clip(0, 255).astype(np.uint8)
    restored = analog.restore(seen, blur)
    before, after = (np.mean((each - sharp.astype(float)) ** 2) for each in (seen, restored))
    gain = f"{10 * np.log10(before / after):+.1f} dB"
    print(f"{name}: {gain}")
    plot.pattern(seen, next(panels), title=name)
    plot.pattern(restored, next(panels), title=f"restored, {gain}")
plot.save(figure, "restoration.png")
