"""Layers and synapses joined into one energy, from which the dynamics follow."""

import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor, nn

from hopfield.arguments import one_of, positive, whole_number
from hopfield.nn.checks import check_tensor
from hopfield.nn.descent import descend
from hopfield.nn.implicit import attach
from hopfield.nn.landscape import ByLayer, Landscape
from hopfield.nn.neurons import Neurons, broadcast
from hopfield.nn.synapses import Synapse

Inputs: TypeAlias = Tensor | Mapping[str, Tensor] | None
Clamp: TypeAlias = bool | Tensor | Mapping[str, bool | Tensor] | None


class Relaxation(NamedTuple):
    """The outcome of running an `EnergyNetwork`. Gradients flow through the first two fields."""

    states: ByLayer
    """(batch, *shape) by layer."""
    activations: ByLayer
    """(batch, *shape) by layer."""
    energy: Tensor
    """(steps + 1, batch): at the start and after each step."""
    time: Tensor
    """(batch,): the time that the steps covered."""
    at_rest: Tensor
    """(batch,): whether the final state is a fixed point, within the tolerance."""


class EnergyNetwork(nn.Module):
    """A network in which each layer obeys τ dx/dt = −∂E/∂g, for the total energy E.

    Args:
        layers: The `Neurons`, by name.
        synapses: Each `Synapse`, under the name or tuple of names of the layers that it joins.
    """

    def __init__(self, layers: Mapping[str, Neurons], synapses: Mapping[Any, Synapse]) -> None:
        super().__init__()
        if all(layer.fast for layer in layers.values()):
            raise ValueError("no layer has a time constant; expected at least one with tau above 0")
        self.layers = nn.ModuleDict(layers)
        self.synapses = nn.ModuleList(synapses.values())
        self.ends = [(ends,) if isinstance(ends, str) else tuple(ends) for ends in synapses]
        for ends, synapse in zip(self.ends, synapses.values(), strict=True):
            _check_link(ends, synapse, layers)

    def forward(
        self,
        states: Inputs = None,
        currents: Inputs = None,
        clamp: Clamp = None,
        *,
        steps: int | None = None,
        dt: float | None = None,
        implicit: bool = False,
        tolerance: float | None = None,
        max_steps: int = 1000,
    ) -> Relaxation:
        """Relax the network. Inputs are dicts by layer; a bare value is for the first layer.

        A step that would raise a batch item's energy is refused, and its next one is half as long.

        Args:
            states: Where layers start, (batch, *shape); zero by default.
            currents: Constant inputs, (batch, *shape).
            clamp: True, or a boolean mask, for neurons that keep their starting state.
            steps: How many steps to try, or None to run each batch item to rest.
            dt: The longest step; by default the smallest time constant.
            implicit: Differentiate the fixed point, in constant memory, and not the steps.
            tolerance: At rest, every |input − x| ≤ tolerance × (1 + |x|). The default is the
                square root of the dtype's epsilon.
            max_steps: The limit on steps to rest, and on those of the implicit gradient's solver.
        """
        landscape, start = self._prepare(states, currents)
        speed = self._speed(landscape, start)
        longest = 1 / speed.max() if dt is None else positive("dt", dt)
        if clamp is not None:
            speed = speed * ~self._clamped(landscape, start, clamp)
        max_steps = whole_number("max_steps", max_steps)
        limit = max_steps if steps is None else whole_number("steps", steps, least=0)
        if tolerance is None:
            tolerance = torch.finfo(start.dtype).eps ** 0.5
        tolerance = positive("tolerance", tolerance)

        with _without_autocast(start):
            with torch.set_grad_enabled(torch.is_grad_enabled() and not implicit):
                path = descend(landscape, start, speed, longest, limit, tolerance, steps is None)
            state = path.state
            if torch.is_grad_enabled() and implicit:
                _warn_unless_all(path.at_rest)
                rest = state.detach()
                state = attach(landscape, rest, start, speed > 0, tolerance, max_steps)
            return Relaxation(*landscape.describe(state), path.energy, path.time, path.at_rest)

    def energy(self, states: Inputs, currents: Inputs = None) -> Tensor:
        """The total energy, of shape (batch,) and differentiable, with fast layers settled."""
        landscape, state = self._prepare(states, currents)
        with _without_autocast(state):
            return landscape.survey(state).energy

    def _prepare(self, states: Inputs, currents: Inputs) -> tuple[Landscape, Tensor]:
        layers: dict[str, Any] = dict(self.layers.items())
        starts, external = self._by_layer(states), self._by_layer(currents)
        given = [*starts.values(), *external.values()]
        if not given:
            raise ValueError("there are no states and no currents; expected some for a layer")
        for each in given:
            check_tensor("a state or current", each)
        batch = tuple(given[0].shape[:1])
        for name, tensor in (*starts.items(), *external.items()):
            if tuple(tensor.shape) != batch + layers[name].shape:
                raise ValueError(
                    f"the input for layer {name!r} has shape {tuple(tensor.shape)}; expected "
                    f"(batch, {', '.join(map(str, layers[name].shape))}), with one batch size "
                    "for all inputs"
                )
        if all(layers[name].fast for name in starts) and starts:
            raise ValueError("only fast layers have a state, and theirs follows from the others")

        dtype = reduce(torch.promote_types, [each.dtype for each in (*given, *self.parameters())])
        zero = given[0].new_zeros((), dtype=dtype if dtype.is_floating_point else torch.float32)
        external = {name: current.to(zero.dtype) for name, current in external.items()}
        for name, layer in layers.items():
            starts[name] = starts.get(name, zero.expand(batch + layer.shape)).to(zero.dtype)
            if layer.bias is not None:
                external[name] = external.get(name, zero) + layer.bias
        links: list[Any] = list(zip(self.ends, self.synapses, strict=True))
        landscape = Landscape(layers, links, external)
        return landscape, landscape.pack(starts)

    def _by_layer(self, inputs: Any) -> dict[str, Any]:
        if inputs is None:
            return {}
        if not isinstance(inputs, Mapping):
            return {next(iter(self.layers)): inputs}
        return {one_of("the layer", name, list(self.layers)): inputs[name] for name in inputs}

    def _speed(self, landscape: Landscape, start: Tensor) -> Tensor:
        """1/τ for each slow neuron, of shape (1, neurons)."""
        slow = {name: landscape.layers[name] for name in landscape.slow}
        speeds = {name: start.new_ones(1, *each.shape) / each.tau for name, each in slow.items()}
        return landscape.pack(speeds).to(start.dtype)

    def _clamped(self, landscape: Landscape, start: Tensor, clamp: Clamp) -> Tensor:
        given, held = self._by_layer(clamp), {}
        for name, layer in landscape.layers.items():
            mask = torch.as_tensor(given.get(name, False), device=start.device)
            if mask.dtype != torch.bool:
                raise ValueError(f"the clamp of {name!r} has dtype {mask.dtype}; expected bool")
            if layer.fast and name in given:
                raise ValueError(f"{name!r} is fast, so it cannot be clamped; give it a tau")
            held[name] = broadcast(f"the clamp of {name!r}", mask, (start.shape[0], *layer.shape))
            if mask.ndim and not layer.lagrangian.is_uniform(held[name]):
                raise ValueError(
                    f"the clamp of {name!r} splits neurons that share an activation, which can "
                    "raise the energy; expected all or none of each such group"
                )
        return landscape.pack(held)


def _check_link(ends: tuple[str, ...], synapse: Synapse, layers: Mapping[str, Neurons]) -> None:
    joined = [layers[one_of("a synapse's layer", end, layers)] for end in ends]
    if len(set(ends)) < len(ends):
        raise ValueError(f"a synapse names a layer twice in {ends}; use Lateral within a layer")
    shapes = [layer.shape for layer in joined]
    if not synapse.fits(*shapes):
        raise ValueError(f"{synapse} does not fit the layers {ends}, whose shapes are {shapes}")
    if sum(layer.fast for layer in joined) > (1 if synapse.linear else 0):
        raise ValueError(
            f"{synapse} cannot join {ends}: a fast layer takes only linear synapses "
            "to layers whose tau is above 0"
        )


def _without_autocast(state: Tensor) -> AbstractContextManager[Any]:
    """Step control compares nearly equal energies, which half precision cannot tell apart."""
    return nullcontext() if state.is_meta else torch.autocast(state.device.type, enabled=False)


def _warn_unless_all(at_rest: Tensor) -> None:
    if not at_rest.all():
        warnings.warn(
            f"{int((~at_rest).sum())} of {len(at_rest)} batch items are not at rest, so their "
            "implicit gradients are inexact; allow more steps",
            RuntimeWarning,
            stacklevel=2,
        )
