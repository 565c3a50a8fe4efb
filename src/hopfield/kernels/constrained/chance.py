"""Random choices, one at a time, from a stream: an array of a key and a counter."""

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import variates
from hopfield.kernels.jit import inline

HOPELESS = 24  # A rise of this many temperatures is refused without a draw.


def new_stream(rng: np.random.Generator) -> Array:
    """A stream seeded from `rng`."""
    return np.array([rng.integers(2**63), 0], np.int64)


@inline
def _bits(stream: Array) -> np.uint64:
    stream[1] += 1
    return variates.random_bits(np.uint64(stream[0]), stream[1])


@inline
def below(stream: Array, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return int(variates.below(_bits(stream), count))


@inline
def jitter(stream: Array) -> float:
    """An exponential variate of mean 1."""
    return variates.variate(_bits(stream), variates.METROPOLIS)


@inline
def accepts(rise: float, temperature: float, stream: Array) -> bool:
    """The Metropolis rule: true with probability exp(-rise / temperature), at most 1."""
    if rise <= 0 or rise >= HOPELESS * temperature:
        return rise <= 0
    return rise < temperature * jitter(stream)
