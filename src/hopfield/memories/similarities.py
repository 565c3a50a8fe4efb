"""The ways to score real patterns against cues, over the cues' known entries."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import products, screening


@dataclass(frozen=True)
class Similarity:
    """A score, and what is known about it."""

    scores: Callable[[Array, Array | None, Array, int], Array]
    """From cues, their mask, tiles of patterns and their number, to a matrix of scores."""
    screen: int | None
    """The kind of 8-bit screen that can rank it."""
    is_distance: bool
    """Whether a pattern always scores best against itself."""
    ignores_length: bool = False
    confinement: float = 0.0
    """The weight of x·x in the energy."""


def _euclidean(cues: Array, known: Array | None, tiles: Array, count: int) -> Array:
    # Differences are squared directly: ‖a‖² − 2a·b + ‖b‖² cancels for close or offset patterns.
    squares = products.product(cues, tiles, count, term=products.SQUARED_DIFFERENCE, known=known)
    return np.multiply(squares, -0.5, out=squares)


def _manhattan(cues: Array, known: Array | None, tiles: Array, count: int) -> Array:
    sums = products.product(cues, tiles, count, term=products.ABSOLUTE_DIFFERENCE, known=known)
    return np.multiply(sums, -1, out=sums)


def _dot(cues: Array, known: Array | None, tiles: Array, count: int) -> Array:
    return products.product(cues, tiles, count)


def _cosine(cues: Array, known: Array | None, tiles: Array, count: int) -> Array:
    origin = np.zeros_like(cues[:1] if known is None else cues)
    lengths = np.sqrt(-2 * _euclidean(origin, known, tiles, count))
    dots = _dot(unit_rows(cues), None, tiles, count)
    return np.divide(dots, np.where(lengths > 0, lengths, 1), out=dots)


def unit_rows(rows: Array) -> Array:
    """Scale the last axis to length 1, leaving zeros alone."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1))


SIMILARITIES = {
    "euclidean": Similarity(_euclidean, screening.EUCLIDEAN, is_distance=True),
    "dot": Similarity(_dot, screening.DOT, is_distance=False, confinement=0.5),
    "cosine": Similarity(_cosine, screening.COSINE, is_distance=False, ignores_length=True),
    "manhattan": Similarity(_manhattan, None, is_distance=True),
}
