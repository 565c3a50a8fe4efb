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
    magnitude: Tensor
    """The summed sizes of the energy's terms, which set its rounding error."""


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

    def pack(self, parts: Mapping[str, Tensor]) -> Tensor:
        flat = [parts[name].flatten(1) for name in self.slow]
        return torch.cat(flat, 1) if len(flat) > 1 else flat[0]

    def unpack(self, flat: Tensor) -> ByLayer:
        shapes = {name: self.layers[name].shape for name in self.slow}
        parts = flat.split_with_sizes([math.prod(shape) for shape in shapes.values()], 1)
        return {name: torch.unflatten(parts[i], 1, shapes[name]) for i, name in enumerate(shapes)}

    def activate(self, state: Tensor) -> Tensor:
        """The slow layers' activations, flat."""
        parts = self.unpack(state).items()
        return self.pack({name: self.layers[name].lagrangian.activation(x) for name, x in parts})

    def drive(self, activation: Tensor) -> Tensor:
        """The slow layers' inputs, flat."""
        return self.pack(self._propagate(activation).inputs)

    def describe(self, state: Tensor) -> tuple[ByLayer, ByLayer]:
        """The states and the activations of all layers."""
        signals = self._propagate(self.activate(state))
        states = signals.inputs | self.unpack(state)
        return (
            {name: states[name] for name in self.layers},
            {name: signals.activations[name] for name in self.layers},
        )

    def survey(self, state: Tensor) -> Point:
        """E = Σ layers ((x − I)·g − L) + Σ synapses, and the force, from one pass."""
        activation = self.activate(state)
        activations, inputs, currents = self._propagate(activation)
        terms = []
        for name, x in (inputs | self.unpack(state)).items():
            net = x - self.external[name] if name in self.external else x
            terms += [total(net * activations[name]), -total(self.layers[name].lagrangian(x))]
        for (ends, synapse), delivered in zip(self.links, currents, strict=True):
            if synapse.linear:
                terms.append(-total(activations[ends[0]] * delivered[ends[0]]))
            else:
                terms.append(total(synapse(*(activations[end] for end in ends))))
        stacked = torch.stack(terms)
        force = self.pack(inputs) - state
        return Point(state, activation, force, stacked.sum(0), stacked.abs().sum(0))

    def _propagate(self, activation: Tensor) -> Signals:
        signals = Signals(self.unpack(activation), {}, [{} for _ in self.links])
        for name in self.fast:
            # Its synapses are linear, so a fast layer's input reads only this stand-in's shape.
            shape = (activation.shape[0], *self.layers[name].shape)
            signals.activations[name] = activation.new_zeros(()).expand(shape)
            self._gather(name, signals)
            signals.activations[name] = self.layers[name].lagrangian.activation(
                signals.inputs[name]
            )
        for name in self.slow:
            self._gather(name, signals)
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
