import itertools

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from hopfield.nn import Association, Lookup, Pooling, functional
from hopfield.nn.separations import SEPARATIONS

pytestmark = pytest.mark.usefixtures("float64")
each_separation = pytest.mark.parametrize("separation", SEPARATIONS)


def scrambled(layer):
    """The layer with no parameter left at zero or one."""
    for parameter in layer.parameters():
        nn.init.normal_(parameter, std=0.4)
    return layer


def padding(batch, items):
    return torch.arange(items) >= torch.linspace(1, items, batch).long()[:, None]


@pytest.mark.parametrize("queries", [1, 20], ids=["folded", "projected"])
@pytest.mark.parametrize("masks", ["none", "padding", "float", "per head", "causal", "all"])
def test_one_step_is_multihead_attention(queries, masks):
    layer = scrambled(Association(12, heads=3))
    assert layer._folding_pays(queries, 20) == (queries == 1)
    peer = nn.MultiheadAttention(12, 3, batch_first=True)
    peer.in_proj_weight.data = torch.cat([layer.query.weight, layer.key.weight, layer.value.weight])
    peer.in_proj_bias.data[:12] = layer.query.bias
    peer.out_proj = layer.output
    future = torch.ones(queries, 20, dtype=torch.bool).triu(1)
    options = {
        "none": {},
        "padding": {"key_padding_mask": padding(2, 20)},
        "float": {"key_padding_mask": torch.randn(2, 20), "attn_mask": torch.randn(queries, 20)},
        "per head": {"attn_mask": torch.rand(6, queries, 20) < 0.3},
        "causal": {"is_causal": True},
        "all": {"is_causal": True, "key_padding_mask": padding(2, 20)},
    }[masks]
    inputs = torch.randn(2, queries, 12), torch.randn(2, 20, 12), torch.randn(2, 20, 12)
    spelled_out = options | {"attn_mask": future} if "is_causal" in options else options
    output, weights = peer(*inputs, average_attn_weights=False, **spelled_out)
    assert_close(layer(*inputs, **options), output)
    assert_close(layer.retrieve(*inputs, **options).weights, weights)


@each_separation
@pytest.mark.parametrize("steps", [1, 3, None])
def test_folding_changes_no_answer_or_gradient(separation, steps, monkeypatch):
    layer = scrambled(Pooling(8, 2, 2, steps, separation=separation, learn_beta=True, norm=True))
    items = torch.randn(3, 11, 8, requires_grad=True)
    results = []
    for fold in (True, False):
        monkeypatch.setattr(Association, "_folding_pays", lambda *_, fold=fold: fold)
        result = layer.retrieve(items, padding(3, 11))
        gradients = torch.autograd.grad(result.output.square().sum(), [items, *layer.parameters()])
        results.append([*result, *gradients])
    assert_close(*results)


def test_a_folded_bag_has_first_and_second_derivatives():
    layer = scrambled(Pooling(4, 2, steps=2))
    inputs = torch.randn(2, 9, 4, requires_grad=True), torch.randn(2, 9, requires_grad=True)
    assert layer.association._folding_pays(1, 9)
    assert torch.autograd.gradcheck(layer, inputs, fast_mode=True)
    assert torch.autograd.gradgradcheck(layer, inputs, fast_mode=True)


def test_gradients_by_sample_under_vmap():
    layer, bags = Pooling(4, 2), torch.randn(3, 1, 9, 4)
    gradient = torch.func.grad(lambda bag: layer(bag).square().sum())
    assert_close(torch.vmap(gradient)(bags)[:, 0], gradient(bags[:, 0]))


def test_a_hooked_projection_is_called():
    layer, items = Pooling(8), torch.randn(2, 50, 8)
    plain = layer(items)
    layer.association.value.register_forward_hook(lambda module, inputs, output: 2 * output)
    assert_close(layer(items), 2 * plain)


@pytest.mark.parametrize("form", [list, torch.tensor, lambda b: nn.Parameter(torch.tensor(b))])
@pytest.mark.parametrize("learn", [False, True])
def test_each_head_uses_its_own_beta(form, learn):
    betas = [0.1, 1.0, 5.0]
    layer = Association(9, 3, steps=2, beta=form(betas), learn_beta=learn, project=False)
    items = torch.randn(3, 3, 9)  # Equal sizes let a β on the wrong axis pass unnoticed.
    heads = zip(items.chunk(3, -1), betas, strict=True)
    expected = [functional.retrieve(part, part, beta=beta, steps=2) for part, beta in heads]
    assert_close(layer(items), torch.cat(expected, -1))


def test_beta_may_be_an_int():
    items = torch.randn(2, 4, 6)
    expected = (2 * items @ items.mT).softmax(-1) @ items
    assert_close(Association(6, beta=2, project=False)(items), expected)


def test_beta_learns_and_stays_positive():
    given = nn.Parameter(torch.ones(2))
    Association(4, 2, beta=given)(torch.randn(2, 5, 4)).sum().backward()
    assert given.grad.ne(0).all()
    layer = Association(4, 2, learn_beta=True)
    layer.beta().sum().backward()
    torch.optim.SGD(layer.parameters(), lr=10).step()
    assert ((layer.beta() > 0) & (layer.beta() < 0.1)).all()


@each_separation
@pytest.mark.parametrize("steps", [1, 2, None])
@pytest.mark.parametrize("make", [Association, Pooling])
def test_a_fully_masked_bag_gives_zeros_and_finite_gradients(make, steps, separation):
    layer = scrambled(make(8, 2, steps=steps, separation=separation, learn_beta=True))
    items = torch.randn(2, 30, 8, requires_grad=True)
    mask = torch.tensor([[True], [False]]).expand(2, 30)
    output, weights, energy, _ = layer.retrieve(items, key_padding_mask=mask)
    (output.sum() + energy.sum()).backward()
    assert not any(part[0].any() for part in (output, weights, energy, items.grad))
    assert_close(output[1:], layer(items[1:]))
    assert all(each.grad.isfinite().all() for each in (items, *layer.parameters()))


@each_separation
def test_each_item_stops_as_it_would_alone(separation):
    layer = Association(8, 2, steps=None, separation=separation, tolerance=1e-2)
    items = torch.randn(5, 6, 8) * torch.linspace(0.3, 3, 5)[:, None, None]
    together = layer.retrieve(items)
    assert len(together.steps.unique()) > 2
    assert_close(together.output, torch.cat([layer(item[None]) for item in items]))


def test_running_to_rest_reaches_a_fixed_point():
    patterns = torch.randn(10, 32)
    layer = Lookup(32, patterns, steps=None, beta=0.5, project=False, tolerance=1e-10)
    result = layer.retrieve(patterns + 0.3 * torch.randn(10, 32))
    assert_close(functional.retrieve(result.output, patterns, beta=0.5), result.output)
    assert_close(result.energy[:, 0], functional.energy(result.output, patterns, beta=0.5))
    assert result.weights[:, 0].argmax(-1).tolist() == list(range(10))
    assert result.steps.max() < layer.association.max_steps


@pytest.mark.parametrize("make", [Association, Pooling, lambda dim, **o: Lookup(dim, 9, **o)])
def test_separations_differ(make):
    items, results = 2 * torch.randn(2, 9, 8), {}
    for separation in SEPARATIONS:
        torch.manual_seed(1)
        results[separation] = make(8, beta=1, separation=separation).retrieve(items)
    for first, second in itertools.combinations(results.values(), 2):
        assert (first.output - second.output).abs().max() > 1e-2
    zeros = {name: result.weights.eq(0).sum() for name, result in results.items()}
    assert 0 == zeros["softmax"] < zeros["entmax"] < zeros["sparsemax"]


@pytest.mark.parametrize("make", [Association, Pooling])
def test_dropout_acts_only_in_training(make):
    layer, items = make(8, dropout=0.5), torch.randn(2, 30, 8)
    assert not torch.equal(layer(items), layer(items))
    assert torch.equal(layer.eval()(items), layer(items))


def test_pooling_ignores_order_and_padding():
    layer, items = Pooling(8, 2, queries=3, steps=2), torch.randn(1, 9, 8)
    padded = torch.cat([items.flip(1), 100 * torch.randn(1, 4, 8)], 1)
    assert_close(layer(padded, torch.arange(13)[None] >= 9), layer(items))


def test_shapes():
    layer = Association(5, heads=2, head_dim=7, stored_dim=3, out_dim=4, norm=True)
    assert layer(torch.randn(2, 6, 5), torch.randn(2, 9, 3)).shape == (2, 6, 4)
    assert Pooling(6, 2, queries=3)(torch.randn(0, 9, 6)).shape == (0, 3, 6)
    lookup = Lookup(6, 10, heads=2, out_dim=3)
    for batch in [(), (0,), (4,), (4, 5)]:
        assert lookup(torch.randn(*batch, 6)).shape == (*batch, 3)
        assert lookup.retrieve(torch.randn(*batch, 6)).weights.shape == (*batch, 2, 10)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Association(8, heads=3), "multiple of heads"),
        (lambda: Association(8, steps=0), "steps is 0"),
        (lambda: Association(8, 2, beta=[1, 2, 3]), "beta has 3 values"),
        (lambda: Association(8, beta=-1), "beta is -1"),
        (lambda: Association(8, beta="high"), "beta is 'high'"),
        (lambda: Association(8, separation="sparse"), "expected one of"),
        (lambda: Association(8, project=False, out_dim=2), "project=True"),
        (lambda: Association(8)(torch.ones(2, 3, 7)), r"expected \(batch, items, 8\)"),
        (lambda: Association(8)(torch.ones(2, 3, 8), torch.ones(1, 3, 8)), "batch of 2"),
        (lambda: Pooling(8)(torch.ones(2, 0, 8)), "at least one item"),
        (lambda: Pooling(8)(torch.ones(2, 3, 8), torch.ones(3, 2)), r"expected \(2, 3\)"),
        (lambda: Association(8)((torch.ones(2, 3, 8),) * 3), "has type tuple"),
        (lambda: Pooling(8)(torch.ones(2, 3, 8), torch.ones(2, 3).numpy()), "has type ndarray"),
        (lambda: functional.sparsemax(torch.tensor([3, 3, 1])), "floating-point"),
        (lambda: Lookup(8, torch.ones(3, 7).numpy()), "patterns has shape"),
        (lambda: Lookup(8, torch.ones(3, 7)), "patterns has shape"),
        (lambda: Lookup(8, 3)(torch.ones(2, 4)), "queries has shape"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
