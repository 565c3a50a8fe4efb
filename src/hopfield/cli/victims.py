"""The neurons that the options of `hopfield kill` name."""

import re
from typing import TYPE_CHECKING

import hopfield as hf

if TYPE_CHECKING:
    from hopfield.arguments import Array


def victims(
    memory: "hf.Hopfield", listed: str | None, block: str | None, random: int, seed: int
) -> "Array":
    """A mask of the neurons that are to be dead."""
    import numpy as np

    dead = hf.damage.killed(memory)
    mask = np.zeros(memory.shape or (), bool)
    mask.flat[dead] = True
    if listed is not None:
        for word in re.split(r"\s*,\s*|(?<=\d)\s+(?=\d)", listed.strip()):
            mask.flat[_span(word, mask.size)] = True
    if block is not None:
        mask[_rectangle(block, mask.shape)] = True
    alive = np.flatnonzero(~mask)
    if random > len(alive):
        raise ValueError(f"--random is {random:,}; expected at most the {len(alive):,} still alive")
    mask.flat[np.random.default_rng(seed).choice(alive, random, replace=False)] = True
    return mask


def _span(word: str, neurons: int) -> slice:
    ends = re.fullmatch(r"(\d+)(?:\s*-\s*(\d+))?", word)
    if not ends or not int(ends[1]) <= (last := int(ends[2] or ends[1])) < neurons:
        raise ValueError(
            f"--neurons has {word!r}; expected numbers or rising ranges within 0-{neurons - 1}, "
            "with commas between them"
        )
    return slice(int(ends[1]), last + 1)


def _rectangle(text: str, shape: tuple[int, ...]) -> tuple[slice, slice]:
    numbers = re.fullmatch(r"([1-9]\d*)[xX×]([1-9]\d*)\+(\d+)\+(\d+)", text.strip())
    if not numbers:
        raise ValueError(f"--block is {text!r}; expected a size and a corner, such as 8x6+20+10")
    if len(shape) < 2:
        raise ValueError(f"--block is for pictures, and the patterns have shape {shape}")
    width, height, left, top = map(int, numbers.groups())
    if left + width > shape[1] or top + height > shape[0]:
        raise ValueError(f"--block {text} reaches outside the pictures of {shape[1]}x{shape[0]}")
    return slice(top, top + height), slice(left, left + width)
