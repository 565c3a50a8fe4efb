"""Rizzuto and Kahana's (2001) model of how people learn pairs, as a reconstruction."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield import progress
from hopfield.arguments import Array, Seed, check_allocation, generator, number, whole_number
from hopfield.kernels import bits, encoding
from hopfield.memories import bit_search, inputs
from hopfield.memories.association.base import Association
from hopfield.memories.association.halves import Halves
from hopfield.memories.base import Memory
from hopfield.memories.coding import Cues
from hopfield.memories.dense import DenseMemory
from hopfield.memories.discrete import schedule
from hopfield.memories.network import Network
from hopfield.memories.pairwise_dynamics import PairwiseDynamics
from hopfield.memories.relaxation import relax
from hopfield.rules import Couplings

MAX_PRESENTATIONS = 10_000


@dataclass(frozen=True, eq=False)
class Trial:
    """The outcome of testing a batch of cues, or one cue without the batch axis."""

    keys: Any = field(repr=False)
    """Where the key half ended, in the keys' shape and coding."""
    values: Any = field(repr=False)
    """Likewise the value half."""
    success: Any
    """Whether `overlap` is above the criterion."""
    overlap: Any
    """From −1 to 1: how well the answer agrees with the cue's stored partner."""
    index: Any
    """The stored pair that the cue belongs to, recalled or not."""
    labels: Any
    """That pair's label, or None."""


class _Episodes(NamedTuple):
    """How each pair was studied. With the pairs themselves, this fixes the weights."""

    streams: Array
    """The key of each pair's random numbers."""
    presentations: Array
    chances: Array
    """Shape (pairs, 2): the probabilities of learning, forward and backward."""
    contexts: Array
    """Shape (pairs, context), booleans."""


class _FromChance(PairwiseDynamics):
    """Unknown neurons start as the cues have them: at random."""

    def fill(self, which: Array) -> Array:
        return self.cues.rows[which]


class PairedAssociates(Association):
    """One simulated learner of pairs of two-valued items.

    At each presentation a weight takes its Hebbian increment only by chance, so repetition helps.
    Each pair has a probability for its forward weights, from key to value, and one for its backward
    weights. They are drawn from a normal distribution and cut to the range 0 to 1.

    Args:
        probability: The mean of those probabilities, and the probability for all other weights.
        deviation: Their standard deviation.
        correlation: Between a pair's forward and backward probability. At 1 association is
            symmetric, and at 0 the two directions are learned independently.
        context: How many random bits of context are stored with each pair.
        drift: The share of the context that is drawn afresh in each unit of lag.
        seed: An integer or a NumPy `Generator`. By default every learner differs.
    """

    kind: ClassVar[str] = "paired_associates"

    def __init__(
        self,
        probability: float = 0.6,
        deviation: float = 0.2,
        correlation: float = 1.0,
        *,
        context: int = 0,
        drift: float = 0.1,
        seed: Seed = None,
    ) -> None:
        self._settings: dict[str, Any] = {
            "probability": number("probability", probability, 0, 1),
            "deviation": number("deviation", deviation, 0),
            "correlation": number("correlation", correlation, -1, 1),
            "context": whole_number("context", context, 0),
            "drift": number("drift", drift, 0, 1),
        }
        check_allocation("the context's weights", 8 * int(context) ** 2)
        self._memory = DenseMemory()  # It holds the pairs only to cue and to score the tests.
        self._halves = Halves.of(self._memory._coding)
        self._seed, self._studied = int(generator(seed).integers(2**63)), 0
        self._episodes = self._draw(0, 1)
        self._prepared: Network | None = None

    def __len__(self) -> int:
        return len(self._memory)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.items())
        return f"<PairedAssociates({settings}): {len(self)} pairs>"

    @property
    def presentations(self) -> Array:
        """How often each pair has been presented."""
        return self._episodes.presentations.copy()

    @property
    def probabilities(self) -> Array:
        """Each pair's probabilities of learning, shape (pairs, 2): forward, then backward."""
        return self._episodes.chances.copy()

    @property
    def weights(self) -> Array:
        """The increments that were learned, over N, for the key, value and context neurons."""
        return np.asarray(self._network.couplings.left / self._network.neurons)

    def store(
        self,
        keys: ArrayLike,
        values: ArrayLike,
        labels: Iterable[Any] | None = None,
        *,
        repetitions: int = 1,
    ) -> Self:
        """Present new pairs, each `repetitions` times, and return the learner.

        See `PairMemory.store` for the other arguments.
        """
        halves, joined = self._halves.admit(keys, values)
        check_allocation("the weights", 8 * (joined.shape[1] + self._settings["context"]) ** 2)
        memory = copy.copy(self._memory).store(joined, labels, check=False)
        drawn = self._draw(len(joined), _limited(whole_number("repetitions", repetitions)))
        episodes = _Episodes(*map(np.concatenate, zip(self._episodes, drawn, strict=True)))
        studied = self._studied + len(joined)
        return self._with(episodes, _memory=memory, _halves=halves, _studied=studied)

    def repeat(self, indices: ArrayLike | None = None, times: int = 1) -> Self:
        """Present the pairs at `indices`, or all, `times` more, and return the learner."""
        self._memory._refuse_empty()
        chosen = inputs.pattern_indices(range(len(self)) if indices is None else indices, len(self))
        more = np.bincount(chosen, minlength=len(self)) * _limited(whole_number("times", times))
        presentations = self._episodes.presentations + more
        _limited(int(presentations.max()))
        return self._with(self._episodes._replace(presentations=presentations))

    def forget(self, indices: ArrayLike) -> Self:
        """Undo all learning of the pairs at `indices`, renumbering the later ones."""
        memory = copy.copy(self._memory).forget(indices)
        gone = inputs.pattern_choice(indices, len(self))
        kept = _Episodes(*(np.delete(part, gone, axis=0) for part in self._episodes))
        return self._with(kept, _memory=memory)

    def recall(
        self,
        keys: ArrayLike | None = None,
        values: ArrayLike | None = None,
        *,
        lag: ArrayLike = 0,
        criterion: float = 0.95,
        max_steps: int = 50,
        seed: Seed = None,
    ) -> Trial:
        """Test keys (forward) or values (backward). A test teaches nothing.

        The cue and its pair's drifted context are held, and the other item starts at random.

        Args:
            keys: One key or a batch. NaN marks unknown entries.
            values: Likewise, in place of keys.
            lag: The time since study: one number, or one for each cue.
            criterion: The overlap with the stored partner that a success must exceed.
            max_steps: The most asynchronous sweeps. The weights are not symmetric, so some cues
                never rest.
            seed: An integer or a NumPy `Generator`. By default every test differs.
        """
        network, random = self._network, generator(seed)
        if (keys is None) == (values is None):
            raise ValueError("a test has one cue; expected keys or values, and not both")
        criterion, max_steps = (
            number("criterion", criterion, -1, 1),
            whole_number("max_steps", max_steps, 0),
        )
        joined, known, single = self._halves.read(keys, values)
        cues, _ = self._memory._read(joined, known)
        index = self._memory._stored.search(bit_search.leaders, cues.rows, cues.known).index[:, 0]
        contexts = self._drifted(index, inputs.vector("lags", lag, len(index)), random)
        guesses = np.where(known, joined, random.integers(2, size=joined.shape, dtype=bool))
        start = bits.pack(np.hstack([guesses, contexts]))
        held = bits.pack(np.hstack([known, np.ones_like(contexts)]))
        turns = schedule(network.neurons, seed=random)
        dynamics = _FromChance(Cues(start, held, cues.complete), turns, None, network)
        states = bits.signs(relax(dynamics, max_steps, True, False).states, joined.shape[1]) > 0
        target = self._halves.places[values is None]
        overlap = 2 * (states == self._memory.take(index))[:, target].mean(axis=1) - 1
        answers, labels = self._halves.write(states), self._memory._labels_at(index)
        scores = overlap > criterion, overlap, index
        if single:
            return Trial(answers[0][0], answers[1][0], *(each.item() for each in scores), *labels)
        return Trial(*answers, *scores, labels)

    @property
    def _network(self) -> Network:
        self._memory._refuse_empty()
        if self._prepared is None:
            self._prepared = Network(Couplings(self._learn()), None, 0)
        return self._prepared

    def _with(self, episodes: _Episodes, **changes: Any) -> Self:
        vars(self).update(changes, _episodes=episodes, _prepared=None)
        return self

    def _draw(self, count: int, repetitions: int) -> _Episodes:
        """Episodes for new pairs. Each has its place in one stream, so two stores equal one."""
        mean, deviation, correlation, context, _ = self._settings.values()
        source = np.random.PCG64(self._seed).advance(self._studied * (3 + context))
        raw = source.random_raw((count, 3 + context))
        streams, uniform = raw[:, 0].copy(), (raw[:, 1:] >> 11) * 2.0**-53
        # Box and Muller's transform: a generator's own normals use up a varying amount of stream.
        points = np.sqrt(-2 * np.log1p(-uniform[:, 0])) * np.exp(2j * np.pi * uniform[:, 1])
        normals, contexts = np.stack([points.real, points.imag], axis=1), uniform[:, 2:] < 0.5
        normals[:, 1] = correlation * normals[:, 0] + math.sqrt(1 - correlation**2) * normals[:, 1]
        chances = np.clip(mean + deviation * normals, 0, 1)
        return _Episodes(streams, np.full(count, repetitions, np.int64), chances, contexts)

    def _learn(self) -> Array:
        streams, presentations, own_chances, contexts = self._episodes
        blocks = np.cumsum([0, self._halves.keys.size, self._halves.values.size, contexts.shape[1]])
        check_allocation("the weights", 8 * int(blocks[-1]) ** 2)
        spins = np.where(np.hstack([self._memory.patterns, contexts]), 1.0, -1.0)
        weights = np.zeros((blocks[-1], blocks[-1]))
        chances = np.full((3, 3), self._settings["probability"])
        with progress.task("Studying", presentations.sum()) as advance:
            for pair, stream in enumerate(streams):
                chances[1, 0], chances[0, 1] = own_chances[pair]
                for presentation in range(presentations[pair]):
                    encoding.present(weights, spins[pair], blocks, chances, stream, presentation)
                    advance(1)
        np.fill_diagonal(weights, 0)
        return weights

    def _drifted(self, index: Array, lags: Array, random: np.random.Generator) -> Array:
        if lags.min() < 0:
            raise ValueError(f"lag is {lags.min():g}; expected 0 or more")
        if lags.any() and not self._settings["context"]:
            raise ValueError(
                "a lag acts through the context; make the learner with context=70, say"
            )
        contexts, kept = self._episodes.contexts[index], (1 - self._settings["drift"]) ** lags
        return np.asarray(contexts ^ (random.random(contexts.shape) < (1 - kept[:, None]) / 2))

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        header = {"settings": self._settings, "seed": self._seed, "studied": self._studied}
        return header | self._halves.describe(), self._episodes._asdict()

    @classmethod
    def _restore(cls, memory: Memory, header: dict[str, Any], arrays: dict[str, Array]) -> Self:
        model = cls(**header["settings"])
        episodes = _Episodes(*(arrays[name] for name in _Episodes._fields))
        for name, saved, empty in zip(episodes._fields, episodes, model._episodes, strict=True):
            if (saved.dtype, saved.shape) != (empty.dtype, (len(memory), *empty.shape[1:])):
                raise ValueError(f"its {name} are {saved.dtype} of shape {saved.shape}")
        _limited(int(episodes.presentations.max(initial=1)))
        chances = episodes.chances
        if not isinstance(memory, DenseMemory) or not ((chances >= 0) & (chances <= 1)).all():
            raise ValueError("its pairs are not two-valued, or its chances are no probabilities")
        model._seed, model._studied = (whole_number(n, header[n], 0) for n in ("seed", "studied"))
        return model._with(episodes, _memory=memory, _halves=Halves.restored(memory, header))


def _limited(presentations: int) -> int:
    if presentations > MAX_PRESENTATIONS:
        raise ValueError(
            f"a pair would be presented {presentations:,} times; the limit is {MAX_PRESENTATIONS:,}"
        )
    return presentations
