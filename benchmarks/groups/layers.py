"""The PyTorch layers beside plain torch, with the same weights and answers."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.rows import Race
from hopfield.nn import Association, Pooling, functional

PEER = "nn.MultiheadAttention"


def attention_like(layer: Association) -> Callable[[Tensor, Tensor], Tensor]:
    """Torch's attention with the layer's weights, on its fast path: no weights are returned."""
    peer = nn.MultiheadAttention(layer.dim, layer.heads, batch_first=True).train(layer.training)
    with torch.no_grad():
        peer.in_proj_weight.copy_(
            torch.cat([layer.query.weight, layer.key.weight, layer.value.weight])
        )
        peer.out_proj.weight.copy_(layer.output.weight)
    return lambda queries, stored: peer(queries, stored, stored, need_weights=False)[0]


def race(
    work: str,
    ours: Callable[[Tensor], Tensor],
    theirs: Callable[[Tensor], Tensor],
    shape: tuple[int, ...],
    backward: bool = True,
    input_gradient: bool = False,
    peer: str = PEER,
) -> Race:
    @cache
    def items() -> Tensor:
        return torch.randn(shape, requires_grad=input_gradient)

    def run(layer: Callable[[Tensor], Tensor]) -> Tensor:
        items().grad = None
        with torch.set_grad_enabled(backward):
            output = layer(items())
        if backward:
            output.backward(output.detach())
        return items().grad if input_gradient else output.detach()

    def agree(first: Tensor, second: Tensor) -> bool:
        return bool((first - second).abs().max() <= 1e-3 * second.abs().max())

    passes = "forward and backward" if backward else "inference"
    name = f"{work}, {' × '.join(f'{size:,}' for size in shape)}, {passes}"
    name += ", with the input's gradient" * input_gradient
    return Race(name, peer, lambda: run(ours), lambda: run(theirs), agree, repeats=9)


def pooling(shape: tuple[int, int, int], heads: int, **passes: bool) -> Race:
    layer = Pooling(shape[2], heads)
    peer = attention_like(layer.association)
    queries = layer.queries.expand(shape[0], -1, -1)
    work = f"`nn.Pooling`, {heads} heads"
    return race(work, layer, lambda items: peer(queries, items), shape, **passes)


def association(shape: tuple[int, int, int], heads: int, backward: bool = True) -> Race:
    layer = Association(shape[2], heads).train(backward)
    peer = attention_like(layer)
    work = f"`nn.Association`, {heads} heads"
    return race(work, layer, lambda items: peer(items, items), shape, backward)


def sorted_sparsemax(scores: Tensor) -> Tensor:
    """Martins and Astudillo's (2016) algorithm."""
    ranked = scores.sort(descending=True).values
    surplus = ranked.cumsum(-1) - 1
    size = (ranked * torch.arange(1, scores.shape[-1] + 1) > surplus).sum(-1, keepdim=True)
    return (scores - surplus.gather(-1, size - 1) / size).relu()


def rows(data: Path | None) -> Iterator[Race]:
    torch.manual_seed(0)
    yield pooling((8, 20_000, 256), heads=8)
    yield pooling((8, 20_000, 256), heads=8, input_gradient=True)
    yield pooling((32, 333, 100), heads=4)
    yield association((16, 512, 256), heads=8)
    yield association((16, 512, 256), heads=8, backward=False)
    yield association((5, 77, 120), heads=3)
    yield race(
        "`nn.functional.sparsemax`",
        functional.sparsemax,
        sorted_sparsemax,
        (3000, 700),
        input_gradient=True,
        peer="sorting in torch",
    )
