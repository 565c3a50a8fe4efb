"""Restoration of a blurred, noisy grey image (Zhou, Chellappa, Vaid and Jenkins, 1988)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, signal

from hopfield import progress
from hopfield.arguments import Array, positive, whole_number
from hopfield.kernels.restoration import Picture, sweep_rows
from hopfield.optimize.matrices import real_array

FINEST_STEPS = 1024  # A deeper picture moves in steps of this share of its range.
SLICE_WORK = 2**24


def restore(
    image: ArrayLike, blur: ArrayLike, smoothness: float | None = None, max_sweeps: int = 100
) -> Array:
    """Undo a known blur, by descending ½‖image − blur ∗ x‖² + ½ · smoothness · ‖∇x‖².

    Each pixel in turn moves by whole grey levels to where its field is weakest, so the energy never
    rises. What lies just outside the frame is estimated too, which keeps the edges from ringing.

    Args:
        image: Shape (height, width). Integers stay within the range of their dtype.
        blur: The point spread function, with an odd height and width. It is scaled to sum to 1.
        smoothness: The more noise, the higher it should be. By default it is estimated from the
            image's spectrum.
        max_sweeps: The most passes over the image, if it has not come to rest before.

    Returns:
        The restored image, in the shape and dtype of `image`.
    """
    seen, spread = real_array("image", image), real_array("blur", blur)
    dtype = np.asarray(image).dtype
    if seen.ndim != 2 or min(seen.shape) < 3 or dtype.kind not in "iuf":
        raise ValueError(
            f"image has shape {seen.shape} and dtype {dtype}; expected grey levels of shape "
            "(height, width), at least 3 by 3: restore colors one channel at a time"
        )
    cancels = spread.sum() <= 1e-6 * np.abs(spread).sum()
    if spread.ndim != 2 or not all(side % 2 for side in spread.shape) or cancels:
        raise ValueError(
            f"blur has shape {spread.shape} and sums to {spread.sum():g}; "
            "expected an odd height and width, and a sum well above 0"
        )
    if (np.array(spread.shape) > seen.shape).any():
        raise ValueError(f"blur has shape {spread.shape}; expected no more than {seen.shape}")
    spread, sweeps = spread / spread.sum(), whole_number("max_sweeps", max_sweeps)
    weight = _likeliest(seen, spread) if smoothness is None else positive("smoothness", smoothness)
    top, left = (side // 2 for side in spread.shape)
    levels = np.pad(seen, ((top, top), (left, left)), "edge")
    step, low, high = float(np.ptp(seen)) / FINEST_STEPS or 1.0, -np.inf, np.inf
    if dtype.kind != "f":
        step, low, high = max(step // 1, 1.0), np.iinfo(dtype).min, np.iinfo(dtype).max
    errors = np.ascontiguousarray(seen - signal.fftconvolve(levels, spread, "valid"))
    grip = np.maximum(signal.fftconvolve(np.ones(seen.shape), spread[::-1, ::-1] ** 2), 0)
    picture = Picture(*map(np.ascontiguousarray, (levels, errors, spread, grip)))
    rows = max(SLICE_WORK // (levels.shape[1] * spread.size), 1)
    with progress.task("Restoring", sweeps) as advance:
        for _ in range(sweeps):
            moves = sum(
                sweep_rows(picture, first, first + rows, weight, step, float(low), float(high))
                for first in range(0, len(levels), rows)
            )
            advance(1)
            if not moves:
                break
    return picture.levels[top : top + seen.shape[0], left : left + seen.shape[1]].astype(dtype)


def _likeliest(seen: Array, spread: Array) -> float:
    """A smoothness from that under which the image's spectrum is likeliest, for white noise."""
    window = np.outer(*(signal.windows.tukey(side + 2, 0.5)[1:-1] for side in seen.shape))
    thinned = np.s_[1 :: 1 + seen.size // 2**17 | 1]  # Without the mean, which says nothing.
    power = np.abs(fft.rfft2((seen - seen.mean()) * window).ravel()[thinned]) ** 2
    passed = np.abs(fft.rfft2(spread, seen.shape).ravel()[thinned]) ** 2
    down, across = fft.fftfreq(seen.shape[0]), fft.rfftfreq(seen.shape[1])
    rough = 4 * np.add.outer(np.sin(np.pi * down) ** 2, np.sin(np.pi * across) ** 2)
    ratio = passed / rough.ravel()[thinned]

    def misfit(weight: float) -> float:
        noise_share = weight / (weight + ratio)
        return float((power * noise_share).mean() / np.exp(np.log(noise_share).mean()))

    # Real pictures have edges, which the model takes for detail everywhere: it asks for too little.
    return 1.5 * float(min(np.geomspace(1e-4, 100, 40), key=misfit))
