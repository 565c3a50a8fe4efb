"""The asymmetric weights that lead from each frame of a sequence to the next."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from hopfield.arguments import Array, check_allocation
from hopfield.kernels import bits, hamming, products
from hopfield.memories.coding import Cues

_TIE = 1e-11  # A field is a tie below this share of the largest that it could be.
_DEPENDENT = 1e-10  # Smaller eigenvalues, as a share of the largest, come from dependent frames.


RULES = ("hebb", "projection")


class Transitions:
    """Fields as a sum over the stored frames: a state's overlap with each, times its pull.

    With a history of several states, each stored frame stands for the stretch that starts at it,
    and the overlaps along that stretch add up. Each length of history has its own pulls, so that
    a single frame is a whole cue.
    """

    def __init__(
        self, frames: Array, neurons: int, following: Array, rule: str, inertia: float, context: int
    ) -> None:
        count = len(frames)
        size = count * (16 * context * neurons + (4 * context + 32) * count)
        check_allocation(f"the weights and overlaps of {count:,} frames", size)
        self.frames, self.neurons, self.following = frames, neurons, following
        self._rule, self._inertia, self._context = rule, inertia, context
        self._tiles = hamming.tile(frames)
        self._pulls: dict[int, tuple[Array, float]] = {}

    def weights(self) -> Array:
        """The N×N matrix that takes a single state on."""
        check_allocation(f"the weights of {self.neurons:,} neurons", 8 * self.neurons**2)
        return np.asarray(self._learn(1).T @ bits.signs(self.frames, self.neurons))

    def run(self, cues: Cues) -> Iterator[tuple[Array, Array]]:
        """Yield, without end, the next states and the stored frame that each is, or −1."""
        states, history = cues.rows, [self._overlaps(cues.rows, cues.known)]
        while True:
            states = self._advance(states, history)
            history = [*history, self._overlaps(states)][-self._context :]
            index = self._identify(history[-1])
            yield states, index
            # Where a stored frame leads need be worked out only once.
            while self._context == 1 and index.min() >= 0 and self._leads_to[index].min() >= 0:
                index = self._leads_to[index]
                states, history = self.frames[index], []
                yield states, index
            history = history or [self._overlaps(states)]

    def faults(self) -> Array:
        """The frames that do not lead to their successors, though the history before is right."""
        last = self._stretch(self._context)[-1]
        return np.unique(last[(self._after != self.frames[self.following[last]]).any(axis=1)])

    @cached_property
    def firsts(self) -> Array:
        """For each stored frame, the first that equals it."""
        return self._identify(self._overlaps(self.frames))

    @cached_property
    def _after(self) -> Array:
        """The state that follows each stored stretch."""
        stretch = self._stretch(self._context)
        history = [self._overlaps(self.frames[at]) for at in stretch]
        return self._advance(self.frames[stretch[-1]], history)

    @cached_property
    def _leads_to(self) -> Array:
        return self._identify(self._overlaps(self._after))

    def _stretch(self, depth: int) -> list[Array]:
        """The stored frames, their successors, and so on."""
        stretch = [np.arange(len(self.frames))]
        while len(stretch) < depth:
            stretch.append(self.following[stretch[-1]])
        return stretch

    def _overlaps(self, states: Array, known: Array | None = None) -> Array:
        overlaps = hamming.overlaps(self._tiles, states, self.neurons, known)
        return overlaps[:, : len(self.frames)]

    def _identify(self, overlaps: Array) -> Array:
        nearest = overlaps.argmax(axis=1)
        return np.where(overlaps[np.arange(len(nearest)), nearest] == self.neurons, nearest, -1)

    def _along(self, history: list[Array]) -> Array:
        """The overlaps of histories with the stored stretches."""
        total = history[0].astype(np.float64)
        for overlaps, at in zip(history[1:], self._stretch(len(history))[1:], strict=True):
            total += overlaps[:, at]
        return total

    def _learn(self, depth: int) -> Array:
        stretch, signs = self._stretch(depth), bits.signs(self.frames, self.neurons)
        targets = signs[self.following[stretch[-1]]] + self._inertia * signs[stretch[-1]]
        if self._rule == "hebb":
            return np.asarray(targets / (depth * self.neurons))
        gram = self._along([self._overlaps(self.frames[at]) for at in stretch])
        return np.asarray(np.linalg.pinv(gram, _DEPENDENT, hermitian=True) @ targets)

    def _advance(self, states: Array, history: list[Array]) -> Array:
        depth = len(history)
        if depth not in self._pulls:
            pulls = self._learn(depth)
            tie = _TIE * depth * self.neurons * np.abs(pulls).sum(axis=0).max()
            self._pulls[depth] = products.tile(pulls.T, np.float64), tie
        tiles, tie = self._pulls[depth]
        padded = len(tiles) * products.LANES  # The padding's fields are ties, and stay off.
        cut = bits.cut(products.product(self._along(history), tiles, padded), -tie, tie)
        return np.asarray(cut.on | (states & ~cut.decided))
