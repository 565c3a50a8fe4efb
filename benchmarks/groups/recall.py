"""Storing and recalling, beside FAISS, PyTorch and NumPy."""

from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np
import torch

import hopfield as hf
from benchmarks.patterns import flipped, mnist, random_signs
from benchmarks.plain import signs_of_products
from benchmarks.rows import Race


def same(ours, theirs):
    return np.array_equal(ours, theirs)


def dense(name, patterns, share):
    cues = flipped(patterns[:512], share)
    memory = hf.DenseMemory().store(patterns, check=False)
    packed, packed_cues = (np.packbits(rows > 0, axis=1) for rows in (patterns, cues))
    index = faiss.IndexBinaryFlat(8 * packed.shape[1])
    index.add(packed)
    return Race(
        f"`DenseMemory().recall`, {name}, 512 cues, {share:.0%} flips",
        "FAISS `IndexBinaryFlat`",
        lambda: memory.recall(cues).index,
        lambda: index.search(packed_cues, 1)[1][:, 0],
        lambda ours, theirs: np.mean(ours == theirs) > 0.99,
    )


def pairwise(rule, name, patterns, count):
    cues = flipped(np.resize(patterns, (count, patterns.shape[1])), 0.1).astype(np.float32)
    memory = hf.Hopfield(rule).store(patterns.astype(np.float32), check=False)
    weights = memory.weights.astype(np.float32)
    return Race(
        f"`Hopfield({rule!r}).recall`, {name}, {count:,} cues, 10% flips",
        "NumPy `sign(S @ W)`",
        lambda: memory.recall(cues).states,
        lambda: signs_of_products(weights, cues),
        lambda ours, theirs: (ours == theirs).all(axis=1).mean() > 0.95,
    )


def one_small_cue():
    patterns = random_signs(5, 100)
    cue, memory = flipped(patterns, 0.1)[0], hf.Hopfield("hebb").store(patterns)
    weights, rng = memory.weights, np.random.default_rng(0)

    def loop():
        state, changed = cue.astype(float), True
        while changed:
            changed = False
            for neuron in rng.permutation(len(state)):
                if weights[neuron] @ state * state[neuron] < 0:
                    state[neuron], changed = -state[neuron], True
        return state

    work = "`Hopfield('hebb').recall`, 5 × 100, one cue"
    return Race(work, "a NumPy loop", lambda: memory.recall(cue).states, loop, same)


def noisy(patterns):
    noise = np.random.default_rng(1).standard_normal((512, patterns.shape[1]), np.float32)
    return patterns[:512] + 0.5 * patterns.std() * noise


def nearest(name, patterns):
    cues, memory = noisy(patterns), hf.ModernHopfield().store(patterns)
    index = faiss.IndexFlatL2(patterns.shape[1])
    index.add(patterns)
    return Race(
        f"`ModernHopfield().recall`, {name}, 512 cues",
        "FAISS `IndexFlatL2`",
        lambda: memory.recall(cues).index,
        lambda: index.search(cues, 1)[1][:, 0],
        same,
    )


def nearest_by_numpy(name, patterns):
    """FAISS's wheel bundles a BLAS that may not know the processor; NumPy's is newer."""
    cues, memory = noisy(patterns), hf.ModernHopfield().store(patterns)
    halves = (patterns**2).sum(axis=1) / 2

    def theirs():
        scores = cues @ patterns.T
        return np.subtract(scores, halves, out=scores).argmax(axis=1)

    work = f"`ModernHopfield().recall`, {name}, 512 cues"
    return Race(work, "NumPy, one product", lambda: memory.recall(cues).index, theirs, same)


def attention(name, patterns, beta):
    cues, memory = noisy(patterns), hf.ModernHopfield(beta, "dot").store(patterns)
    queries, keys = (torch.from_numpy(rows)[None, None] for rows in (cues, patterns))
    attend = torch.nn.functional.scaled_dot_product_attention
    return Race(
        f"One update at β = {beta:.2g}, {name}, 512 cues",
        "PyTorch `scaled_dot_product_attention`",
        lambda: memory.recall(cues, max_steps=1).states,
        lambda: attend(queries, keys, keys, scale=beta)[0, 0].numpy(),
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-3),
    )


def projection(name, patterns):
    patterns = patterns.astype(np.float64)
    return Race(
        f"`Hopfield('projection').store`, {name}",
        "NumPy `pinv(V) @ V`",
        lambda: hf.Hopfield("projection").store(patterns),
        lambda: np.linalg.pinv(patterns) @ patterns,
        lambda memory, projector: np.allclose(memory.couplings.raw(), projector, atol=1e-9),
    )


def rows(data: Path | None) -> Iterator[Race]:
    yield dense("100,000 × 1,024", random_signs(100_000, 1024), 0.2)
    yield dense("30,001 × 1,000", random_signs(30_001, 1000), 0.2)
    for rule in ("hebb", "ridge"):
        yield pairwise(rule, "256 × 4,096", random_signs(256, 4096), 256)
        yield pairwise(rule, "64 × 1,024", random_signs(64, 1024), 1000)
    yield pairwise("ridge", "150 × 2,500", random_signs(150, 2500), 333)
    yield one_small_cue()
    normal = np.random.default_rng(0).standard_normal((50_000, 384), np.float32)
    yield nearest("50,000 × 384", normal)
    yield nearest_by_numpy("50,000 × 384", normal)
    yield nearest("20,001 × 100", normal[:20_001, :100].copy())
    for beta in (0.01, 384**-0.5, 1):
        yield attention("50,000 × 384", normal, beta)
    yield projection("256 × 4,096", random_signs(256, 4096))
    if data is not None:
        images = mnist(data)
        signs = np.where(images > 127, 1, -1).astype(np.int8)
        yield dense("10,000 MNIST digits", signs, 0.1)
        yield pairwise("ridge", "100 MNIST digits", signs[:100], 1000)
        yield nearest("10,000 MNIST digits", images.astype(np.float32))
        yield projection("100 MNIST digits", signs[:100])
