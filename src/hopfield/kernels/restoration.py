"""Descent of a network with a many-leveled neuron for each pixel of a blurred image."""

from typing import NamedTuple

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels.jit import bare_kernel


class Picture(NamedTuple):
    """An estimate, with a margin as wide as the blur reaches, and how it misses what was seen."""

    levels: Array  # (height + blur's height - 1, width + blur's width - 1)
    errors: Array  # (height, width): what was seen, less the blurred estimate
    blur: Array
    grip: Array  # As `levels`: the sum of squares of the part of each pixel's blur that was seen.


@bare_kernel
def sweep_rows(
    picture: Picture, first: int, last: int, smoothness: float, step: float, low: float, high: float
) -> int:
    """Move each pixel of some rows to its best level, in whole steps. Return how many moved."""
    levels, errors, blur, grip = picture
    (height, width), (tall, wide) = levels.shape, blur.shape
    moves = 0
    for y in range(first, min(last, height)):
        top, bottom = max(tall - 1 - y, 0), min(height - y, tall)
        for x in range(width):
            left, right = max(wide - 1 - x, 0), min(width - x, wide)
            field, stiffness = 0.0, grip[y, x]
            for i in range(top, bottom):
                row, partial = np.uint64(y + i + 1 - tall), 0.0
                for j in range(left, right):
                    weight = blur[np.uint64(i), np.uint64(j)]
                    partial += weight * errors[row, np.uint64(x + j + 1 - wide)]
                field += partial
            for near_y, near_x in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if 0 <= near_y < height and 0 <= near_x < width:
                    field += smoothness * (levels[near_y, near_x] - levels[y, x])
                    stiffness += smoothness
            wanted = levels[y, x] + step * np.rint(field / (stiffness * step))
            change = min(max(wanted, low), high) - levels[y, x]
            if change:
                moves += 1
                levels[y, x] += change
                for i in range(top, bottom):
                    row = np.uint64(y + i + 1 - tall)
                    for j in range(left, right):
                        weight = blur[np.uint64(i), np.uint64(j)]
                        errors[row, np.uint64(x + j + 1 - wide)] -= change * weight
    return moves
