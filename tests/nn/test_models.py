"""The Lagrangian models against the networks that they generalize."""

import math

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.testing import assert_close

import hopfield as hf
from hopfield import nn as hnn
from hopfield.dynamics import Graded

pytestmark = pytest.mark.usefixtures("float64")


def test_one_step_of_model_b_is_attention():
    memories, cues = torch.randn(30, 16), torch.randn(7, 16)
    step = hnn.model_b(memories, beta=0.4)(cues, steps=1).states["visible"]
    assert_close(step, scaled_dot_product_attention(cues, memories, memories, scale=0.4))
    assert_close(step, hnn.Lookup(16, memories, beta=0.4, project=False)(cues))


def test_one_step_of_model_b_is_a_modern_hopfield_update():
    memories, cues = torch.randn(30, 16), torch.randn(7, 16)
    step = hnn.model_b(memories, beta=0.4)(cues, steps=1).states["visible"]
    memory = hf.ModernHopfield(beta=0.4, similarity="dot").store(memories.numpy())
    assert_close(step, torch.tensor(memory.recall(cues.numpy(), max_steps=1).states))


def graded(weights, start, current, time, tau=1.0):
    network = Graded(weights.numpy(), current.numpy(), gain=2, time_constants=tau)
    return torch.tensor(network.run(start.numpy(), time).states[-1])


@torch.no_grad()
def test_model_a_with_quadratic_hidden_neurons_follows_the_graded_network():
    memories, start, current = 0.4 * torch.randn(3, 10), torch.randn(10), 0.2 * torch.randn(10)
    network = hnn.model_a(memories, hnn.Quadratic(), gain=2)
    expected = graded(memories.T @ memories, start, current, time=2)
    errors = []
    for steps in (100, 400):
        result = network(start[None], current[None], steps=steps, dt=2 / steps)
        assert result.time.item() == pytest.approx(2)
        errors.append((result.states["visible"][0] - expected).abs().max().item())
    assert errors[1] < 0.01
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)  # Euler's method has order 1.


@torch.no_grad()
def test_each_neuron_keeps_its_own_time_constant():
    weights, start, tau = 0.3 * torch.randn(5, 5), torch.randn(5), [0.3, 1, 2, 5, 20]
    weights = weights + weights.T
    result = hnn.fully_connected(weights, hnn.LogCosh(2), tau)(start[None], steps=400, dt=0.005)
    expected = graded(weights, start, torch.zeros(5), 2, tau)
    assert_close(result.states["neurons"][0], expected, atol=0.01, rtol=0)


def test_effective_energies():
    memories, x = torch.randn(5, 6), torch.randn(4, 6)

    def cubic(activation):
        return -(activation @ memories.T).relu().pow(3).sum(1) / 3

    assert_close(hnn.model_a(memories, gain=math.inf).energy(x), cubic(x.sign()))
    assert_close(hnn.model_b(memories, 2).energy(x), hnn.functional.energy(x, memories, beta=2))
    assert_close(hnn.model_c(memories).energy(x), cubic(x / x.norm(dim=1, keepdim=True)))


@pytest.mark.parametrize("model", [hnn.model_a, hnn.model_b, hnn.model_c])
@pytest.mark.parametrize("hidden_tau", [0, 0.1, 1])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@torch.no_grad()
def test_noisy_memories_are_recalled(model, hidden_tau, dtype):
    memories = torch.randn(12, 784, dtype=dtype).sign()
    cues = memories * (torch.rand(12, 784, dtype=dtype) - 0.1).sign()
    result = model(memories, hidden_tau=hidden_tau)(cues)
    assert result.at_rest.all()
    assert torch.equal(result.states["visible"].sign(), memories)


@pytest.mark.parametrize("model", [hnn.model_b, hnn.model_c])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@torch.no_grad()
def test_the_rounding_of_long_sums_does_not_stall_a_wide_network(model, dtype):
    memories = torch.randn(12, 5000, dtype=dtype).sign()
    cues = memories * (torch.rand(12, 5000, dtype=dtype) - 0.1).sign()
    assert model(memories)(cues, dt=0.2, max_steps=150).at_rest.all()
