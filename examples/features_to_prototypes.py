"""Train dense-memory classifiers, whose memories turn from features into prototypes with degree.

Uses scikit-learn's 8×8 digits, or MNIST's 10,000 test images if their folder is given. The last
fifth is held out. Writes features_to_prototypes.png.
"""

import argparse
import gzip
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

import hopfield as hf
from hopfield.nn import DenseClassifier, MemoryDescent

DEGREES = (2, 3, 10, 20)


def load(folder):
    """Flat images with pixels from −1 to 1, and their labels."""
    if folder is None:
        pixels, labels = load_digits(return_X_y=True)
    else:
        pixels = hf.read_patterns(folder / "t10k-images-idx3-ubyte.gz").values
        content = gzip.decompress((folder / "t10k-labels-idx1-ubyte.gz").read_bytes())
        labels = np.frombuffer(content, np.uint8, offset=8)
    images = torch.tensor(pixels).flatten(1).float()
    return 2 * images / images.max() - 1, torch.tensor(labels)


def train(images, labels, degree, updates):
    model = DenseClassifier(images.shape[1], classes=10, memories=100, degree=degree)
    optimizer = MemoryDescent(model.parameters())
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, updates)
    for _ in range(updates):
        batch = torch.randint(len(images), (100,))
        optimizer.zero_grad()
        model.loss(images[batch], labels[batch]).backward()
        optimizer.step()
        schedule.step()
    return model.requires_grad_(False)


def likeness(patterns, images):
    """How well a memory correlates with its nearest image, on average, about the mean image."""
    shapes = [each - each.mean(0) for each in (patterns, images)]
    patterns, images = (torch.nn.functional.normalize(each) for each in shapes)
    return (patterns @ images.T).amax(1).mean()


def mosaic(patterns, across=5):
    side = round(patterns.shape[1] ** 0.5)
    tiles = torch.nn.functional.pad(patterns[: across**2].view(-1, side, side), (0, 1, 0, 1))
    return torch.cat([torch.cat(list(row), 1) for row in tiles.split(across)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", nargs="?", type=Path, help="the folder of MNIST's .gz files")
    parser.add_argument("--quick", action="store_true", help="a small run, to see that it works")
    options = parser.parse_args()
    torch.manual_seed(0)
    try:
        images, labels = load(options.mnist)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    cut = len(images) * 4 // 5
    print(f"Training on {cut:,} digits, testing on {len(images) - cut:,}")

    figure = Figure(figsize=(8, 2.3), layout="constrained")
    for axes, degree in zip(figure.subplots(1, len(DEGREES)), DEGREES, strict=True):
        model = train(images[:cut], labels[:cut], degree, updates=20 if options.quick else 5000)
        accuracy = (model(images[cut:]).argmax(1) == labels[cut:]).float().mean()
        patterns = model.memories[:, : model.features]
        print(f"degree {degree}: {accuracy:.1%} right, likeness {likeness(patterns, images):.2f}")
        axes.imshow(mosaic(patterns).numpy(), cmap="RdBu_r", vmin=-1, vmax=1)
        axes.set_title(f"degree {degree}")
        axes.set_axis_off()
    figure.savefig("features_to_prototypes.png", dpi=100)


if __name__ == "__main__":
    main()
