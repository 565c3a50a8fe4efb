"""How a phasor network moves its cues."""

from functools import cached_property

import numpy as np

from hopfield.arguments import Array
from hopfield.kernels import confidence, phasor
from hopfield.memories.coding import Cues
from hopfield.memories.discrete import DiscreteDynamics, Schedule
from hopfield.memories.phasor.network import NOTHING_HELD, Network
from hopfield.memories.relaxation import Step


class PhasorDynamics(DiscreteDynamics):
    """Each neuron takes the phase nearest to its field, and each state keeps its cue's rotation."""

    def __init__(self, cues: Cues, turns: Schedule, network: Network, all_stable: bool) -> None:
        super().__init__(cues, turns)
        self.network, self.all_stable = network, all_stable

    @cached_property
    def summary(self) -> Array:
        """The summary of the cues' known entries."""
        return self.network.summarize(self.cues.rows, self.cues.known)

    @cached_property
    def leaders(self) -> Array:
        """For each cue the nearest pattern, and the nearest that differs."""
        return self.network.leaders(self.summary)

    def fill(self, which: Array) -> Array:
        assert self.cues.known is not None
        return self.network.fill(self.cues.rows[which], self.summary[which], self.cues.known[which])

    def sweep(self, which: Array, states: Array, held: Array | None, order: Array | None) -> Array:
        visits = self.turns.order if order is None else order
        unmoved = self.cues.known is None and np.array_equal(states, self.cues.rows[which])
        summary = self.summary[which] if unmoved else self.network.summarize(states)
        return self.network.sweep(states, summary, held, visits, order is None, self.turns.ties_up)

    def step(self, which: Array, states: Array, held: Array | None, sweep: int) -> Step:
        step = super().step(which, states, held, sweep)
        if held is None:  # Nothing anchors a free state, and a rotation costs no energy.
            self.network.turned(step.states, *self.cues.part(which)[:2])
        return step

    def at_rest(self, which: Array, states: Array, held: Array | None) -> Array:
        return np.asarray((self.sweep(which, states, held, None) == states).all(axis=1))

    def landed(self, which: Array, states: Array, moved: Array) -> Array | None:
        if not self.all_stable or self.turns.ties_up:
            return None
        nearest = self.leaders[which, 0]
        return np.where(self.network.are_patterns(states, nearest), nearest, -1)

    def identify(self, which: Array, states: Array, landed: Array) -> tuple[Array, Array]:
        network, (cues, known, _) = self.network, self.cues.part(which)
        index, rival = self.leaders[which].T
        answers, rivals = (
            network.turned(network.patterns[at], cues, known) for at in (index, rival)
        )
        deviations = confidence.deviations(len(network.patterns) * len(network.roots))
        mask = NOTHING_HELD if known is None else known
        sure = phasor.confidence(network.roots, cues, mask, answers, rivals, deviations)
        if (elsewhere := ~network.are_patterns(states, index)).any():
            found = network.leaders(network.summarize(states[elsewhere]))[:, 0]
            index[elsewhere] = np.where(network.are_patterns(states[elsewhere], found), found, -1)
        # A cue that is nearer to another pattern than to its answer does not single that out.
        return index, sure * ~elsewhere
