import pytest
import torch
from sklearn.datasets import load_digits
from torch.testing import assert_close

from hopfield.nn import DenseClassifier, MemoryDescent


@pytest.mark.parametrize("degree", [2, 3, 10])
def test_a_score_is_the_fall_in_energy_when_its_neuron_turns_on(degree):
    model = DenseClassifier(12, 3, memories=20, degree=degree, temperature=2).double()
    inputs = torch.randn(4, 12).sign().double()

    def energy(classes):
        state = torch.cat([inputs, classes.expand(4, 3)], 1)
        return -(state @ model.memories.T / 2).relu().pow(degree).sum(1)

    falls = [energy(-torch.ones(3)) - energy(one_on) for one_on in 2 * torch.eye(3) - 1]
    assert_close(model(inputs), torch.stack(falls, 1))


def test_the_loss_is_the_papers_on_a_logarithmic_scale():
    model, inputs = DenseClassifier(12, 3, degree=3).double(), torch.randn(3, 12).double().tanh()
    papers = (model(inputs).tanh() - (2 * torch.eye(3) - 1)).pow(6).sum()
    assert_close(model.loss(inputs, torch.arange(3)), papers.log() / 6)


@pytest.mark.parametrize("degree", [30, 200])
@pytest.mark.parametrize("temperature", [1e-3, None, 1e6])
def test_high_degrees_neither_overflow_nor_underflow(degree, temperature):
    patterns, labels = torch.randn(5, 784).sign(), torch.arange(5)
    model = DenseClassifier(784, 5, memories=5, degree=degree, temperature=temperature)
    model.memories.data = torch.cat([patterns, 2 * torch.eye(5) - 1], 1)
    assert model(patterns).argmax(1).tolist() == labels.tolist()
    loss = model.loss(patterns, labels.roll(1))
    loss.backward()
    assert loss.isfinite()
    assert model.memories.grad.isfinite().all()


@pytest.mark.parametrize("degree", [2, 3, 20, 100])
def test_it_learns_digits_with_its_defaults(degree):
    pixels, labels = map(torch.tensor, load_digits(return_X_y=True))
    images = pixels.float() / 8 - 1
    model = DenseClassifier(64, 10, memories=50, degree=degree)
    optimizer = MemoryDescent(model.parameters())
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 300)
    for batch in torch.randint(1400, (300, 64)):
        optimizer.zero_grad()
        model.loss(images[batch], labels[batch]).backward()
        optimizer.step()
        schedule.step()
    assert (model(images[1400:]).argmax(1) == labels[1400:]).float().mean() > 0.8
    assert model.memories.abs().max() <= 1


@pytest.mark.parametrize(
    ("top", "dtype"), [(1, torch.float64), (1, torch.bool), (255, torch.uint8)]
)
def test_inputs_that_start_at_zero_act_as_signs_do(top, dtype):
    bits, labels = torch.rand(6, 20) < 0.5, torch.arange(6) % 3
    model, signed, loaded = (DenseClassifier(20, 3) for _ in range(3))
    signed.memories = model.memories
    inputs, signs = (top * bits).to(dtype), 2.0 * bits - 1
    assert_close(model.loss(inputs, labels), signed.loss(signs, labels))
    model.loss(inputs / 2, labels)  # Only the first batch sets the levels.
    loaded.load_state_dict(model.state_dict())
    assert_close(loaded(inputs), signed(signs))


def test_levels_may_be_given():
    model, inputs = DenseClassifier(4, 2, levels=(0, 16)), torch.rand(2, 4)
    model.loss(inputs, torch.arange(2))
    assert model.levels.tolist() == [0, 16]
    with pytest.raises(ValueError, match="off lower"):
        DenseClassifier(4, 2, levels=(1, 0))


def test_each_memory_moves_by_the_rate_whatever_its_gradient():
    memories = torch.zeros(3, 2, requires_grad=True)
    memories.grad = torch.tensor([[1e-30, -5e-31], [2e30, 4e30], [0, 0]])
    MemoryDescent([memories], lr=0.1).step()
    assert_close(memories.detach(), torch.tensor([[-0.1, 0.05], [-0.05, -0.1], [0, 0]]))


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0.0, 1.0], "one integer"), ([0], "one integer"), ([0, 3], "0 to 2"), ([-1, 1], "0 to 2")],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(ValueError, match=message):
        DenseClassifier(4, 3).loss(torch.ones(2, 4), torch.tensor(labels))


def test_scores_without_a_temperature_keep_the_order_and_signs_of_the_energy():
    plain, logarithmic = (DenseClassifier(12, 5, degree=21, temperature=t) for t in (4, None))
    logarithmic.memories = plain.double().memories
    inputs = torch.randn(20, 12).double() - 0.5
    assert torch.equal(logarithmic(inputs).argsort(1), plain(inputs).argsort(1))
    assert torch.equal(logarithmic(inputs).sign(), plain(inputs).sign())
