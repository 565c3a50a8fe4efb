"""Every module under torch's containers, compiler, autocast, casts, devices and checkpoints."""

import io

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from hopfield import nn as hnn


class Stack(nn.Module):
    """Each layer, separation, kind of β and kind of mask, in one module."""

    def __init__(self):
        super().__init__()
        self.encoder = hnn.EncoderBlock(8, 2, steps=2, dropout=0, beta=[0.3, 0.6])
        self.lookup = hnn.Lookup(8, 5, separation="entmax", norm=True)
        self.association = hnn.Association(8, 2, separation="sparsemax", beta=0.2)
        self.pooling = hnn.Pooling(8, 2, steps=2, learn_beta=True)

    def forward(self, items):
        mask = torch.arange(items.shape[1], device=items.device).expand(len(items), -1) > 9
        items = self.encoder(items, src_key_padding_mask=mask)
        items = self.association(items + self.lookup(items), is_causal=True)
        return self.pooling(items, mask)


class Relaxed(nn.Module):
    def __init__(self):
        super().__init__()
        kinds = [hnn.LogCosh(), hnn.Quadratic()] * 4
        self.network = hnn.fully_connected(0.1 * torch.ones(8, 8), kinds, torch.rand(8) + 0.5)
        self.memory = hnn.model_b(torch.randn(5, 8))

    def forward(self, items):
        held = torch.arange(8, device=items.device) < 2
        states = self.network(items[:, 0], clamp=held, steps=2).states["neurons"]
        return self.memory(states, steps=2).states["visible"]


class Classified(hnn.DenseClassifier):
    def __init__(self):
        super().__init__(8, 3, memories=20)

    def forward(self, items):
        return super().forward(items[:, 0])


each_module = pytest.mark.parametrize("make", [Stack, Relaxed, Classified])


def output_and_gradients(call, module, items):
    output = call(items)
    return output, torch.autograd.grad(output.square().sum(), list(module.parameters()))


def test_layers_compile_into_one_graph():
    module, items = Stack(), torch.randn(2, 12, 8)
    compiled = torch.compile(module, fullgraph=True, backend="aot_eager")
    assert_close(*(output_and_gradients(call, module, items) for call in (compiled, module)))


@each_module
def test_bf16_autocast(make):
    module, items = make(), torch.randn(2, 12, 8)
    output, gradients = output_and_gradients(torch.autocast("cpu")(module), module, items)
    expected = module(items)
    assert output.dtype == (torch.bfloat16 if make is Stack else torch.float32)
    assert (output - expected).abs().max() < 0.05 * expected.abs().max()
    assert all(gradient.isfinite().all() for gradient in gradients)


@pytest.mark.parametrize("make", [hnn.Association, hnn.Pooling])
def test_running_to_rest_in_bf16(make):
    layer, items = make(8, steps=None, beta=2), torch.randn(2, 200, 8)
    with torch.autocast("cpu"):
        result = layer.retrieve(items)
    assert result.output.isfinite().all()
    assert 1 < result.steps.max() < 100


@each_module
def test_float64(make):
    module, items = make(), torch.randn(2, 12, 8)
    single = module(items)
    assert_close(module.double()(items.double()), single.double(), atol=1e-4, rtol=1e-4)


@each_module
def test_state_dict_round_trip(make):
    saved, loaded, items, file = make(), make(), torch.randn(2, 12, 8), io.BytesIO()
    assert not torch.equal(loaded(items), saved(items))
    torch.save(saved.state_dict(), file)
    file.seek(0)
    loaded.load_state_dict(torch.load(file, weights_only=True))
    assert torch.equal(loaded(items), saved(items))


@each_module
def test_results_are_on_the_device_of_the_input(make):
    module = make().to("meta")
    output, _ = output_and_gradients(module, module, torch.empty(2, 12, 8, device="meta"))
    assert output.is_meta


@each_module
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu(make):
    module, items = make(), torch.randn(2, 12, 8)
    expected = module(items)
    assert_close(module.cuda()(items.cuda()).cpu(), expected, atol=1e-3, rtol=1e-3)


def copy_block(ours, theirs):
    pairs = [(ours.self_attn, theirs.self_attn)]
    if isinstance(ours, hnn.DecoderBlock):
        pairs.append((ours.cross_attn, theirs.multihead_attn))
    for layer, peer in pairs:
        peer.in_proj_weight.data = torch.cat(
            [layer.query.weight, layer.key.weight, layer.value.weight]
        )
        peer.out_proj = layer.output
    theirs.linear1, theirs.linear2 = ours.feedforward[0], ours.feedforward[3]
    return ours, theirs


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize("norm_first", [False, True])
@pytest.mark.parametrize("causal", [False, True])
def test_blocks_equal_torchs_own_inside_its_containers(norm_first, causal):
    options = {"batch_first": True, "norm_first": norm_first}
    encoders = copy_block(
        hnn.EncoderBlock(8, 2, norm_first=norm_first), nn.TransformerEncoderLayer(8, 2, **options)
    )
    decoders = copy_block(
        hnn.DecoderBlock(8, 2, norm_first=norm_first), nn.TransformerDecoderLayer(8, 2, **options)
    )
    source, target = torch.randn(3, 6, 8), torch.randn(3, 6, 8)
    padding = torch.arange(6) >= torch.tensor([[2], [4], [6]])
    mask = torch.ones(6, 6).triu(1 if causal else 3).bool()
    outputs = []
    for encoder, decoder in zip(encoders, decoders, strict=True):
        memory = nn.TransformerEncoder(encoder, 2).eval()(source, mask, padding)
        stack = nn.TransformerDecoder(decoder, 2).eval()
        outputs.append(stack(target, memory, mask, memory_key_padding_mask=padding))
    assert_close(*outputs)


def test_several_steps_do_not_see_the_future():
    block = hnn.EncoderBlock(8, 2, steps=3, dropout=0)
    encoder = nn.TransformerEncoder(block, 2, enable_nested_tensor=False)
    items, mask = torch.randn(2, 6, 8), nn.Transformer.generate_square_subsequent_mask(6)
    assert_close(encoder(items, mask)[:, :4], encoder(items[:, :4], mask[:4, :4]))


def test_a_block_keeps_a_mask_that_hides_more_than_the_future():
    block, items = hnn.EncoderBlock(8, dropout=0), torch.randn(2, 6, 8)
    distant, future = torch.ones(6, 6).tril(-2).bool(), torch.ones(6, 6).triu(1).bool()
    assert_close(block(items, distant, is_causal=True), block(items, distant | future))
