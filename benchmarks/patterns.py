"""Patterns and cues for the benchmarks."""

from pathlib import Path

import numpy as np

import hopfield as hf


def random_signs(count: int, neurons: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).integers(0, 2, (count, neurons), np.int8) * 2 - 1


def flipped(patterns: np.ndarray, share: float, seed: int = 1) -> np.ndarray:
    """±1 patterns, each entry negated with probability `share`."""
    chosen = np.random.default_rng(seed).random(patterns.shape, np.float32) < share
    return np.where(chosen, -patterns, patterns)


def mnist(data: Path) -> np.ndarray:
    """The 10,000 MNIST test images, as rows of 784 grey levels."""
    images = hf.read_patterns(data / "mnist" / "t10k-images-idx3-ubyte.gz")
    return np.asarray(images).reshape(-1, 784)
