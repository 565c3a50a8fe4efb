"""Multiple-instance learning with `Pooling`: labels belong to bags, not to their items.

With no FILE, learn to find one marked item in bags of 1,000. With a MATLAB file of bags, run
three repeats of 10-fold cross-validation. Either way the last line is the AUC.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
import torch
from scipy import io, sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from hopfield.nn import Pooling

FOLDS = 10


class BagClassifier(nn.Module):
    def __init__(self, features, width=64, heads=4):
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(features, width), nn.ReLU(), nn.Dropout(0.5))
        self.pool = Pooling(width, heads, out_dim=1)

    def forward(self, bags, padding):
        return self.pool(self.embed(bags), padding).flatten()


def read_items(path):
    """Each item's features, its bag and its label, from either of two common layouts."""
    try:
        file = io.loadmat(str(path), squeeze_me=True, struct_as_record=False)
    except (IndexError, TypeError, zlib.error, io.matlab.MatReadError) as error:
        raise ValueError(f"it is damaged, or not a MATLAB file ({error})") from error
    if {"features", "bag_ids", "labels"} <= file.keys():
        columns = file["features"], file["bag_ids"], file["labels"]
    elif hasattr(getattr(file.get("x"), "ident", None), "milbag"):
        columns = file["x"].data, file["x"].ident.milbag, file["x"].nlab
    else:
        raise ValueError("expected features, bag_ids and labels, or a MIL toolbox data set x")
    features, bags, labels = (c.toarray() if sparse.issparse(c) else np.asarray(c) for c in columns)
    if not len(features) == bags.size == labels.size:
        raise ValueError(f"{len(features)} items have {bags.size} bag ids and {labels.size} labels")
    if features.dtype.kind not in "biuf" or labels.dtype.kind not in "biuf":
        raise ValueError("features and labels must be numbers, not text or cells")
    if not (np.abs(features) <= np.finfo(np.float32).max).all():
        raise ValueError("some features are missing, or too large for single precision")
    if (bags != bags).any() or np.isnan(labels).any():
        raise ValueError("some bag ids or labels are missing")
    if len(np.unique(labels)) != 2:
        raise ValueError(f"the labels take {len(np.unique(labels))} values; expected 2")
    return features.reshape(bags.size, -1), bags.ravel(), labels.ravel() == labels.max()


def read_bags(path):
    """Padded bags (bags, items, features), their padding mask, and whether each is positive."""
    features, bag_ids, positive = read_items(path)
    members = [bag_ids == bag for bag in np.unique(bag_ids)]
    bags = [torch.tensor(features[each].astype(np.float32)) for each in members]
    labels = torch.tensor([float(positive[each].any()) for each in members])
    if (fewest := int(min(labels.sum(), (1 - labels).sum()))) < FOLDS:
        raise ValueError(f"one class has {fewest} bags; {FOLDS} folds need at least {FOLDS}")
    sizes = torch.tensor([len(bag) for bag in bags])
    padding = torch.arange(sizes.max()) >= sizes[:, None]
    return nn.utils.rnn.pad_sequence(bags, batch_first=True), padding, labels


def standardize(bags, training_items):
    # A column that is almost constant turns its rare other values into huge ones, hence the clip.
    spread = training_items.std(0)
    return ((bags - training_items.mean(0)) / spread.where(spread > 0, torch.inf)).clamp(-3, 3)


def fit(model, batches, lr, weight_decay=0.0):
    optimizer = torch.optim.AdamW(model.parameters(), lr, weight_decay=weight_decay)
    for *inputs, labels in batches:
        optimizer.zero_grad()
        binary_cross_entropy_with_logits(model(*inputs).flatten(), labels).backward()
        optimizer.step()
    return model.eval().requires_grad_(False)


def baseline_auc(train_means, train_labels, test_means, test_labels):
    regression = LogisticRegression(max_iter=1000).fit(train_means, train_labels)
    return roc_auc_score(test_labels, regression.decision_function(test_means))


def cross_validate(raw, padding, labels, repeats, members=3, epochs=60):
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0)
    ours, baseline = [], []
    for train, test in folds.split(labels, labels):
        bags = standardize(raw, raw[train][~padding[train]])
        batches = [(bags[train], padding[train], labels[train])] * epochs
        models = [fit(BagClassifier(bags.shape[2]), batches, 2e-3, 0.1) for _ in range(members)]
        scores = sum(model(bags[test], padding[test]) for model in models)
        ours.append(roc_auc_score(labels[test], scores))
        means = (bags * ~padding[..., None]).sum(1) / (~padding).sum(1, keepdim=True)
        baseline.append(baseline_auc(means[train], labels[train], means[test], labels[test]))
    print(f"{len(labels)} bags; mean AUC over {len(ours)} folds, which vary by {np.std(ours):.3f}")
    return np.mean(baseline), np.mean(ours)


def haystacks(count, mark, items):
    """Bags of Gaussian noise. In every other one, an item at a random place is a noisy `mark`."""
    bags = torch.randn(count, items, len(mark))
    labels, places = torch.arange(count) % 2, torch.randint(items, (count,))
    marked = labels == 1
    bags[marked, places[marked]] = mark + 0.3 * torch.randn(int(marked.sum()), len(mark))
    return bags, labels.float(), places


def find_needles(steps, items=1000, features=32):
    mark = torch.randn(features).sign()  # As long as a typical item, so size gives no hint.
    bags, labels, _ = haystacks(2000, mark, items)
    picks = (torch.randint(len(bags), (32,)) for _ in range(steps))
    model = Pooling(features, heads=8, head_dim=8, out_dim=1)
    fit(model, ((bags[pick], labels[pick]) for pick in picks), lr=0.01)

    new_bags, new_labels, places = haystacks(500, mark, items)
    result = model.retrieve(new_bags)
    found = result.weights.amax((1, 2)).argmax(1) == places
    print(f"The marked item has the most weight in {found[new_labels == 1].float().mean():.1%}")
    baseline = baseline_auc(bags.mean(1), labels, new_bags.mean(1), new_labels)
    return baseline, roc_auc_score(new_labels, result.output.flatten())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="a .mat file of bags")
    parser.add_argument("--quick", action="store_true", help="a small run, to see that it works")
    options = parser.parse_args()
    torch.manual_seed(0)
    if options.file is None:
        baseline, auc = find_needles(30, items=20) if options.quick else find_needles(1000)
    else:
        try:
            data = read_bags(options.file)
        except (OSError, ValueError, NotImplementedError) as error:
            parser.error(f"cannot read {options.file}: {error}")
        baseline, auc = cross_validate(*data, repeats=1 if options.quick else 3)
    print(f"Logistic regression on bag means: {baseline:.3f}")
    print(f"Pooling AUC: {auc:.3f}")


if __name__ == "__main__":
    main()
