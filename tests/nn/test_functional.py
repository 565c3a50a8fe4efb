import math

import numpy as np
import pytest
import torch
from scipy.optimize import brentq
from torch.testing import assert_close

from hopfield.nn import functional
from hopfield.nn.separations import SEPARATIONS

pytestmark = pytest.mark.usefixtures("float64")
each_separation = pytest.mark.parametrize("separation", SEPARATIONS)


def by_root_finding(scores, order):
    def weights(threshold):
        return np.maximum((order - 1) * scores - threshold, 0) ** (1 / (order - 1))

    top = (order - 1) * scores.max()
    return weights(brentq(lambda t: weights(t).sum() - 1, top - 2, top, xtol=1e-14))


@pytest.mark.parametrize(("name", "order"), [("sparsemax", 2), ("entmax", 1.5)])
@pytest.mark.parametrize("scale", [0, 1e-3, 1, 1e3])
@pytest.mark.parametrize("items", [40, 30_000], ids=["sorted", "iterated"])
def test_sparse_weights_solve_their_defining_equation(name, order, scale, items):
    scores = torch.randn(6, items).round(decimals=1) * scale  # Rounding makes ties.
    scores[0, 1:] = scores[1, ::2] = -math.inf
    expected = np.array([by_root_finding(row, order) for row in scores.numpy()])
    assert_close(getattr(functional, name)(scores), torch.from_numpy(expected))


@pytest.mark.parametrize("name", ["sparsemax", "entmax"])
@pytest.mark.parametrize("scale", [1e-4, 1e-2, 1])
def test_long_float32_rows_sum_to_one(name, scale):
    weights = getattr(functional, name)((torch.randn(2, 20_000) * scale).float())
    assert_close(weights.sum(-1), torch.ones(2).float(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", ["sparsemax", "entmax"])
def test_many_scores_behave_as_few_do(name):
    weigh, scores = getattr(functional, name), torch.randn(2, 3, 2000, requires_grad=True)
    expected = torch.stack([weigh(row) for row in scores.flatten(0, 1)]).view_as(scores)
    compiled = torch.compile(weigh, fullgraph=True, backend="eager")
    for call in (weigh, torch.vmap(weigh), compiled):
        assert_close(call(scores), expected)
    assert weigh(scores.to("meta")).shape == scores.shape
    assert weigh(scores * math.nan).isnan().all()
    assert torch.autograd.gradgradcheck(weigh, scores, fast_mode=True)


@each_separation
def test_weights_are_the_gradient_of_the_potential(separation):
    scores = torch.randn(3, 7)
    scores[0, 2] = -math.inf
    weigh, potential, _ = SEPARATIONS[separation]
    assert_close(torch.func.grad(lambda z: potential(z).sum())(scores), weigh(scores))


@each_separation
def test_updates_descend_the_energy(separation):
    states, keys = torch.randn(2, 9, 5), torch.randn(2, 12, 5)
    options = {"beta": 0.7, "separation": separation, "mask": torch.rand(9, 12) < 0.3}
    path = [states] + [functional.retrieve(states, keys, steps=n, **options) for n in range(1, 8)]
    changes = torch.stack([functional.energy(x, keys, **options) for x in path]).diff(dim=0)
    assert changes.max() < 1e-12
    assert changes[0].max() < 0


def test_energy_is_ramsauers_less_its_constant():
    energy = functional.energy(torch.tensor([[1.0, 0.0]]), torch.eye(2))
    assert energy.item() + math.log(2) + 0.5 == pytest.approx(0.379885, abs=1e-6)


@each_separation
def test_gradcheck(separation):
    inputs = [torch.randn(2, 3), torch.randn(5, 3), torch.randn(5, 2), torch.tensor(0.4)]

    def retrieve(queries, keys, values, beta):
        return functional.retrieve(queries, keys, values, beta=beta, steps=2, separation=separation)

    assert torch.autograd.gradcheck(retrieve, [each.requires_grad_() for each in inputs])


@each_separation
def test_batch_axes_broadcast(separation):
    queries, keys, beta = torch.randn(3, 2, 4, 5), torch.randn(6, 5), torch.tensor([0.5, 2.0])
    options = {"steps": 2, "separation": separation}
    together = functional.retrieve(queries, keys, beta=beta[:, None, None], **options)
    assert_close(together[2, 1], functional.retrieve(queries[2, 1], keys, beta=2, **options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beta": torch.ones(3)}, "one value per head"),
        ({"beta": 0}, "beta is 0"),
        ({"values": torch.ones(3, 3)}, "values has shape"),
        ({"mask": torch.ones(4, dtype=torch.long)}, "expected bool"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        functional.retrieve(torch.ones(2, 3), torch.ones(4, 3), **options)
