"""A network's energy and forces under given currents, as functions of one flat state."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor

from hopfield.nn.lagrangians import total
from hopfield.nn.neurons import Neurons
from hopfield.nn.synapses import Synapse

ByLayer: TypeAlias = dict[str, Tensor]
Link: TypeAlias = tuple[tuple[str, ...], Synapse]


class Point(NamedTuple):
    """What step control knows of a flat state."""

    state: Tensor
    activation: Tensor
    force: Tensor
    """Input less state, which is τ dx/dt and −∂E/∂activation."""
    energy: Tensor
    terms: Tensor
    """(batch, terms): the parts of the energy, whose sizes set its rounding error."""


class Signals(NamedTuple):
    """Every layer's activation and input, and the currents that each link delivers."""

    activations: ByLayer
    inputs: ByLayer
    currents: list[ByLayer]


class Landscape:
    """The slow layers lie side by side in a state (batch, neurons); the fast ones follow it."""

    def __init__(
        self, layers: Mapping[str, Neurons], links: Sequence[Link], external: ByLayer
    ) -> None:
        self.layers, self.links, self.external = layers, links, external
        self.slow = [name for name, layer in layers.items() if not layer.fast]
        self.fast = [name for name, layer in layers.items() if layer.fast]
        self.sizes = [math.prod(layers[name].shape) for name in self.slow]

    def pack(self, parts: Mapping[str, Tensor]) -> Tensor:
        flat = [parts[name].flatten(1) for name in self.slow]
        return torch.cat(flat, 1) if len(flat) > 1 else flat[0]

    def unpack(self, flat: Tensor) -> ByLayer:
        parts = flat.split_with_sizes(self.sizes, 1) if len(self.sizes) > 1 else [flat]
        layers = zip(self.slow, parts, strict=True)
        return {name: _shaped(part, self.layers[name].shape) for name, part in layers}

    def activate(self, state: Tensor) -> Tensor:
        """The slow layers' activations, flat."""
        return self.pack(self._activate(self.unpack(state)))

    def drive(self, activation: Tensor) -> Tensor:
        """The slow layers' inputs, flat."""
        return self.pack(self._propagate(self.unpack(activation)).inputs)

    def describe(self, state: Tensor) -> tuple[ByLayer, ByLayer]:
        """The states and the activations of all layers."""
        slow = self.unpack(state)
        activations, inputs, _ = self._settle_fast(self._activate(slow))
        states = inputs | slow
        return (
            {name: states[name] for name in self.layers},
            {name: activations[name] for name in self.layers},
        )

    def survey(self, state: Tensor) -> Point:
        """E = Σ layers ((x − I)·g − L) + Σ synapses, and the force, from one pass."""
        slow = self.unpack(state)
        activations, inputs, currents = self._propagate(self._activate(slow))
        terms = [-total(self.layers[name].lagrangian(x)) for name, x in (inputs | slow).items()]
        # A fast layer's (x − I)·g cancels the energy of its synapses, so both are left out.
        for name, x in slow.items():
            net = x - self.external[name] if name in self.external else x
            terms.append(total(net * activations[name]))
        for (ends, synapse), delivered in zip(self.links, currents, strict=True):
            if not synapse.linear:
                terms.append(total(synapse(*(activations[end] for end in ends))))
            elif all(end in slow for end in ends):
                terms.append(-total(activations[ends[0]] * delivered[ends[0]]))
        stacked = torch.stack(terms, 1)
        force = self.pack(inputs) - state
        return Point(state, self.pack(activations), force, stacked.sum(1), stacked)

    def _activate(self, states: ByLayer) -> ByLayer:
        return {name: self.layers[name].lagrangian.activation(x) for name, x in states.items()}

    def _propagate(self, activations: ByLayer) -> Signals:
        signals = self._settle_fast(activations)
        for name in self.slow:
            self._gather(name, signals)
        return signals

    def _settle_fast(self, activations: ByLayer) -> Signals:
        signals = Signals(activations, {}, [{} for _ in self.links])
        like = activations[self.slow[0]]
        for name in self.fast:
            # Its synapses are linear, so a fast layer's input reads only this stand-in's shape.
            activations[name] = like.new_zeros(()).expand(like.shape[0], *self.layers[name].shape)
            self._gather(name, signals)
            activations[name] = self.layers[name].lagrangian.activation(signals.inputs[name])
        return signals

    def _gather(self, name: str, signals: Signals) -> None:
        own = signals.activations[name]
        parts = [self.external[name].expand(own.shape)] if name in self.external else []
        for (ends, synapse), delivered in zip(self.links, signals.currents, strict=True):
            if name in ends:
                senders = (signals.activations[end] for end in ends)
                delivered[name] = synapse.current(ends.index(name), *senders)
                parts.append(delivered[name])
        signals.inputs[name] = sum(parts[1:], parts[0]) if parts else torch.zeros_like(own)


def _shaped(flat: Tensor, shape: tuple[int, ...]) -> Tensor:
    return torch.unflatten(flat, 1, shape) if len(shape) > 1 else flat
