import pytest
import torch
from torch.testing import assert_close

from hopfield import nn as hnn

pytestmark = pytest.mark.usefixtures("float64")

LAGRANGIANS = [
    hnn.Quadratic(),
    hnn.Absolute(),
    hnn.LogCosh(2),
    hnn.RectifiedPower(2),
    hnn.RectifiedPower(3.5),
    hnn.Exponential(0.5),
    hnn.LogSumExp(2),
    hnn.LogSumExp(axis=-1),
    hnn.Spherical(axis=1),
    hnn.LayerNorm(),
]


@pytest.mark.parametrize("lagrangian", LAGRANGIANS, ids=lambda each: type(each).__name__)
def test_activation_is_the_gradient_of_a_convex_function(lagrangian):
    x, y = 2 * torch.randn(2, 50, 3, 4)
    assert_close(lagrangian.activation(x), hnn.Lagrangian.activation(lagrangian, x))
    rise = (lagrangian(y) - lagrangian(x)).flatten(1).sum(1)
    assert (rise >= (lagrangian.activation(x) * (y - x)).sum((1, 2))).all()
    assert lagrangian.activation(torch.zeros(1, 3, 4)).isfinite().all()


def test_log_cosh_does_not_overflow():
    assert hnn.LogCosh()(torch.tensor([-1e4])).item() == pytest.approx(1e4 - 0.693147)


def test_mixed_neurons_keep_their_places():
    shared, x = hnn.LogSumExp(), torch.randn(4, 4)
    activation = hnn.Mixed([shared, hnn.LogCosh(), hnn.Quadratic(), shared]).activation(x)
    assert_close(activation[:, [0, 3]], x[:, [0, 3]].softmax(1))
    assert_close(activation[:, 1], x[:, 1].tanh())
    assert_close(activation[:, 2], x[:, 2])


@pytest.mark.parametrize(
    ("synapse", "shapes"),
    [
        (hnn.Dense(6, 4), [(2, 3), (4,)]),
        (hnn.Lateral(6), [(2, 3)]),
        (hnn.Convolution(2, 3, 3), [(2, 5, 4), (3, 3, 2)]),
        (hnn.Convolution(1, 3, 4, stride=3, padding=1), [(1, 9, 7), (3, 3, 2)]),
        (hnn.Convolution(2, 3, 4, stride=3, padding=1), [(2, 9, 7), (3, 3, 2)]),
    ],
)
def test_currents_are_minus_the_gradient_of_the_energy(synapse, shapes):
    assert synapse.double().fits(*shapes)
    activations = [torch.randn(2, *shape) for shape in shapes]
    for end in range(len(shapes)):
        by_autograd = hnn.Synapse.current(synapse, end, *activations)
        assert_close(synapse.current(end, *activations), by_autograd)
