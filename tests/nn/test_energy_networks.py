import math

import pytest
import torch
from torch.testing import assert_close

from hopfield import nn as hnn
from hopfield.nn import Neurons

pytestmark = pytest.mark.usefixtures("float64")


class Gate(hnn.Synapse):
    """A user's synapse: three layers, and not linear."""

    def __init__(self):
        super().__init__()
        self.strength = torch.nn.Parameter(torch.tensor(0.3))

    def forward(self, first, second, gate):
        return self.strength * ((first - second).square() * gate.square()).sum(1)


def memories(scale=1.0):
    return scale * torch.randn(5, 6)


def symmetric(scale):
    weights = scale * torch.randn(6, 6)
    return weights + weights.T


def mixed():
    shared = hnn.LogSumExp(2)
    kinds = [shared, hnn.LogCosh(3), shared, hnn.Spherical(eps=1), hnn.LogCosh(), shared]
    return hnn.fully_connected(symmetric(1), kinds, tau=[2, 0.5, 2, 1, 3, 2])


def convolutional(tau):
    layers = {
        "image": Neurons((1, 5, 4), hnn.Quadratic(), bias=True),
        "patches": Neurons((3, 3, 2), hnn.LogSumExp(2), tau),
        "objects": Neurons(4, hnn.LogSumExp(2), 0.5),
    }
    return hnn.hierarchy(layers, [hnn.Convolution(1, 3, 3, 2, 1), hnn.Dense(18, 4)])


def deep():
    kinds = [hnn.LayerNorm(), hnn.LogCosh(2), hnn.RectifiedPower(), hnn.LogSumExp(3)]
    return hnn.hierarchy({f"layer{i}": Neurons(6 - i, kind) for i, kind in enumerate(kinds)})


def users_own():
    softplus = hnn.Custom(torch.nn.functional.softplus, elementwise=True)
    layers = {
        "a": Neurons(3, softplus),
        "b": Neurons(3, lambda x: (1 + x.square().sum(1)).sqrt()),
        "c": Neurons(3, hnn.LogCosh(), bias=True),
    }
    synapses = {("a", "b", "c"): Gate(), ("a", "c"): hnn.Dense(3, 3), "b": hnn.Lateral(3)}
    return hnn.EnergyNetwork(layers, synapses)


SMOOTH = {
    "A": lambda: hnn.model_a(memories(0.6)),
    "A in full": lambda: hnn.model_a(memories(0.6), hidden_tau=0.5),
    "A, exponential": lambda: hnn.model_a(memories(0.3), hnn.Exponential()),
    "B": lambda: hnn.model_b(memories(), beta=0.8),
    "B in full": lambda: hnn.model_b(memories(), beta=0.8, hidden_tau=1),
    "C": lambda: hnn.model_c(memories()),
    "C in full": lambda: hnn.model_c(memories(), hidden_tau=2),
    "two layers": lambda: hnn.two_layer(memories(), hnn.LayerNorm(), hnn.LogCosh(), 1),
    "inhibitory": lambda: hnn.fully_connected(-torch.ones(6, 6), hnn.LogCosh(2)),
    "mixed": mixed,
    "convolutional": lambda: convolutional(1),
    "convolutional, fast": lambda: convolutional(0),
    "deep": deep,
    "user's own": users_own,
}
NETWORKS = SMOOTH | {
    "A, signs": lambda: hnn.model_a(memories(), gain=math.inf),
    "A in full, signs": lambda: hnn.model_a(memories(), gain=math.inf, hidden_tau=0.3),
}


def random_states(network, batch):
    layers = network.layers.items()
    return {name: torch.randn(batch, *layer.shape) for name, layer in layers if not layer.fast}


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@torch.no_grad()
def test_energy_never_rises_on_the_way_to_rest(name, dtype):
    torch.set_default_dtype(dtype)
    network = NETWORKS[name]()
    start, currents = random_states(network, 16), random_states(network, 16)
    result = network(start, currents, dt=10)
    assert result.at_rest.all()
    assert (
        result.energy.diff(dim=0).max() <= 32 * torch.finfo(dtype).eps * result.energy.abs().max()
    )
    assert result.energy[-1].mean() < result.energy[0].mean() - 1
    assert_close(result.energy[0], network.energy(start, currents))
    assert_close(result.energy[-1], network.energy(result.states, currents))


@pytest.mark.parametrize("name", SMOOTH)
def test_dynamics_follow_the_gradient_of_the_energy(name):
    """∂E/∂x = −H τ dx/dt, where H is the Hessian of the layer's Lagrangian."""
    network = SMOOTH[name]()
    start, currents = random_states(network, 3), random_states(network, 3)
    gradients = torch.func.grad(lambda states: network.energy(states, currents).sum())(start)
    moved = network(start, currents, steps=1, dt=1e-4).states
    for key, x in start.items():
        layer = network.layers[key]
        _, hessian = torch.func.vjp(layer.lagrangian.activation, x)
        assert_close(gradients[key], -hessian(layer.tau * (moved[key] - x) / 1e-4)[0])


@pytest.mark.parametrize("name", SMOOTH)
@pytest.mark.parametrize("implicit", [False, True], ids=["unrolled", "implicit"])
def test_gradcheck(name, implicit):
    network = SMOOTH[name]()
    first = next(iter(network.layers))
    start, current = (random_states(network, 2)[first] for _ in range(2))
    names, weights = zip(*network.named_parameters(), strict=True)
    options = {"implicit": True, "tolerance": 1e-12} if implicit else {"steps": 4}

    def relax(start, current, *weights):
        parameters = dict(zip(names, weights, strict=True))
        result = torch.func.functional_call(network, parameters, (start, current), options)
        return torch.cat(
            [x.flatten() for x in (*result.states.values(), result.activations[first])]
        )

    inputs = [each.detach().requires_grad_() for each in (start, current, *weights)]
    assert torch.autograd.gradcheck(relax, inputs, fast_mode=True)


@pytest.mark.parametrize("implicit", [False, True])
def test_clamped_neurons_stay_and_pass_gradients(implicit):
    network, start = hnn.model_b(memories(), beta=0.3), torch.randn(2, 6, requires_grad=True)
    held = torch.arange(6) < torch.tensor([[2], [4]])

    def complete(start):
        return network(start, clamp=held, implicit=implicit, tolerance=1e-12).states["visible"]

    assert torch.equal(complete(start)[held], start[held])
    assert (complete(start) != start)[~held].all()
    assert torch.autograd.gradcheck(complete, start)


def test_a_clamped_layer_drives_the_others():
    network, start = hnn.model_c(memories(), hidden_tau=1), torch.randn(2, 6)
    hidden = network(start, clamp={"visible": True}).states["hidden"]
    assert_close(hidden, start / start.norm(dim=1, keepdim=True) @ network.synapses[0].weight.T)


def test_implicit_gradients_take_constant_memory():
    network, start = hnn.model_b(memories(), beta=5), torch.randn(2, 6)

    def graph_size(**options):
        nodes, seen = [network(start, **options).states["visible"].grad_fn], set()
        while nodes:
            if (node := nodes.pop()) is not None and node not in seen:
                seen.add(node)
                nodes += [parent for parent, _ in node.next_functions]
        return len(seen)

    assert graph_size(steps=20, implicit=True) == graph_size(steps=60, implicit=True)
    assert graph_size(steps=60) > 2 * graph_size(steps=20)


def test_implicit_gradients_away_from_rest_warn():
    with pytest.warns(RuntimeWarning, match="2 of 2 batch items are not at rest"):
        deep()(torch.randn(2, 6), steps=1, implicit=True)


def test_each_item_relaxes_as_it_would_alone():
    network, start = mixed(), 3 * torch.randn(4, 6)
    together = network(start, dt=5, tolerance=1e-3)
    alone = [network(row[None], dt=5, tolerance=1e-3).states["neurons"] for row in start]
    assert len(together.time.unique()) > 1
    assert_close(together.states["neurons"], torch.cat(alone))


def test_rest_at_zero_is_found_although_rounding_swamps_the_energy():
    network = hnn.fully_connected(symmetric(0.08), hnn.LogCosh())
    assert network(torch.randn(50, 6), tolerance=1e-13).at_rest.all()


def test_a_step_that_overflows_is_refused_and_leaves_gradients_finite():
    network = hnn.fully_connected(-torch.ones(1, 1), hnn.Exponential())
    result = network(currents=torch.tensor([[2000.0]]))
    x = result.states["neurons"].squeeze()
    x.backward()
    assert (x + x.exp()).item() == pytest.approx(2000)
    assert network.synapses[0].weight.grad.isfinite().all()


@pytest.mark.parametrize("value", [1.0, math.nan, math.inf])
@torch.no_grad()
def test_divergence_is_not_called_rest(value):
    network = hnn.fully_connected(3 * torch.eye(2), hnn.Quadratic())
    result = network(torch.tensor([[value, 1.0], [0.0, 0.0]]), max_steps=400)
    assert result.at_rest.tolist() == [False, True]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_autograd_activations_work_with_gradients_off(mode):
    network, start = users_own(), torch.randn(2, 3)
    expected = network(start, steps=3).states
    with mode():
        assert_close(network(start, steps=3).states, expected)


def flat(kind=None, **options):
    return Neurons(3, kind or hnn.LogSumExp(), **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: flat(tau=[1, 2, 3]), "share an activation"),
        (lambda: flat(hnn.LogCosh(), tau=[1, 0, 3]), "all above 0"),
        (lambda: flat(hnn.LogCosh(), tau=[1, 2]), "tau has shape"),
        (lambda: flat(hnn.LogCosh), "such as LogCosh"),
        (lambda: flat(hnn.LogSumExp(axis=1)), "axis"),
        (lambda: flat(hnn.LogSumExp(axis=-2)), "axis"),
        (lambda: flat(hnn.Mixed([hnn.LogCosh()] * 2)), "2 Lagrangians"),
        (lambda: hnn.RectifiedPower(1), "degree is 1"),
        (lambda: hnn.hierarchy({"a": flat(tau=0)}), "no layer has a time constant"),
        (lambda: hnn.hierarchy({"a": flat(), "b": flat(tau=0), "c": flat(tau=0)}), "fast layer"),
        (lambda: hnn.hierarchy({"a": flat(), "b": flat()}, [hnn.Dense(3, 4)]), "does not fit"),
        (lambda: hnn.hierarchy({"a": flat(), "b": flat()}, [hnn.Convolution(3, 3, 1)]), "not fit"),
        (lambda: hnn.EnergyNetwork({"a": flat()}, {"b": hnn.Lateral(3)}), "layer is 'b'"),
        (lambda: hnn.EnergyNetwork({"a": flat()}, {("a", "a"): hnn.Dense(3, 3)}), "twice"),
        (lambda: hnn.fully_connected(torch.ones(3, 3).triu(), hnn.LogCosh()), "symmetric"),
        (lambda: deep()(), "no states"),
        (lambda: deep()(torch.ones(6)), r"expected \(batch, 6\)"),
        (lambda: deep()({"top": torch.ones(2, 6)}), "layer is 'top'"),
        (lambda: deep()(torch.ones(2, 6), clamp=torch.arange(6) < 2), "share an activation"),
        (lambda: deep()(torch.ones(2, 6), clamp=torch.ones(6)), "expected bool"),
        (lambda: hnn.model_b(memories())(torch.ones(2, 6), clamp={"hidden": True}), "is fast"),
        (lambda: hnn.model_b(memories())({"hidden": torch.ones(2, 5)}), "only fast layers"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
