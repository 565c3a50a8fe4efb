"""Train a convolutional hierarchical memory to denoise and complete digits it has never seen.

Uses scikit-learn's 8×8 digits, or MNIST's 10,000 test images if their folder is given. The last
fifth is held out. Writes denoising_hierarchy.png.
"""

import argparse
from pathlib import Path

import torch
from matplotlib.figure import Figure
from sklearn.datasets import load_digits
from torch.nn.functional import mse_loss

import hopfield as hf
from hopfield.nn import Convolution, Dense, LogSumExp, Neurons, Quadratic, hierarchy

NOISE = 0.3  # Its standard deviation; pixels run from 0 to 1.
TRUST = 0.25  # The share of a noisy image that keeps flowing in as a current.


def load(folder):
    if folder is None:
        return torch.tensor(load_digits().images).float()[:, None] / 16
    images = hf.read_patterns(folder / "t10k-images-idx3-ubyte.gz").values
    return torch.tensor(images).float()[:, None] / 255


def build(side, channels=48, objects=64):
    """Pixels, a softmax among strokes at each place, and a softmax among whole shapes."""
    stride = 2 if side < 16 else 4
    places = side // stride
    layers = {
        "pixels": Neurons((1, side, side), Quadratic(), bias=True),
        "strokes": Neurons((channels, places, places), LogSumExp(beta=4), tau=0, bias=True),
        "shapes": Neurons(objects, LogSumExp(beta=1), bias=True),
    }
    synapses = [
        Convolution(1, channels, 2 * stride, stride, padding=stride // 2),
        Dense(channels * places**2, objects),
    ]
    return hierarchy(layers, synapses)


def denoise(network, clean, steps=None):
    noisy = clean + NOISE * torch.randn_like(clean)
    return noisy, network(noisy, currents=TRUST * noisy, steps=steps)


def complete(network, clean, steps=None):
    """Hide a band of rows, clamp the others, and let the network fill the gap."""
    side = clean.shape[2]
    height = side // 4
    offset = torch.arange(side)[:, None] - torch.randint(side - height + 1, (len(clean), 1, 1, 1))
    known = (offset < 0) | (offset >= height)
    return clean * known, network(clean * known, clamp=known, steps=steps)


def train(network, images, updates):
    optimizer = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=updates)
    for _ in range(updates):
        clean = images[torch.randint(len(images), (32,))]
        # A varying number of steps teaches the network to stay at its answer.
        steps = int(torch.randint(4, 13, ()))
        answers = (task(network, clean, steps)[1].states["pixels"] for task in (denoise, complete))
        optimizer.zero_grad()
        sum(mse_loss(answer, clean) for answer in answers).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.1)
        optimizer.step()
        schedule.step()


def draw(rows, path, count=14):
    figure = Figure(figsize=(7.5, 0.5 * len(rows)), layout="constrained")
    for axes, (name, images) in zip(figure.subplots(len(rows)), rows.items(), strict=True):
        axes.imshow(torch.cat(list(images[:count, 0]), 1).numpy(), cmap="gray_r", vmin=0, vmax=1)
        axes.set(xticks=[], yticks=[])
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", nargs="?", type=Path, help="the folder of MNIST's .gz files")
    parser.add_argument("--quick", action="store_true", help="a small run, to see that it works")
    options = parser.parse_args()
    torch.manual_seed(0)
    try:
        images = load(options.mnist)[: 100 if options.quick else None]
    except (OSError, ValueError) as error:
        parser.error(str(error))
    training, held_out = images.tensor_split([len(images) * 4 // 5])
    network = build(images.shape[2])
    train(network, training, updates=10 if options.quick else 800)

    print(f"Trained on {len(training):,} digits. Mean squared error on {len(held_out):,} others:")
    rows = {"held out": held_out}
    for task, before, after in ((denoise, "noisy", "denoised"), (complete, "cut", "completed")):
        with torch.no_grad():
            rows[before], result = task(network, held_out)
        rows[after] = result.states["pixels"]
        first, last = (mse_loss(rows[name], held_out) for name in (before, after))
        resting = result.at_rest.float().mean()
        print(f"{before} {first:.4f}, {after} {last:.4f} ({resting:.1%} at rest)")
    print(f"noisy, merely clipped to [0, 1]: {mse_loss(rows['noisy'].clamp(0, 1), held_out):.4f}")
    draw(rows, "denoising_hierarchy.png")


if __name__ == "__main__":
    main()
