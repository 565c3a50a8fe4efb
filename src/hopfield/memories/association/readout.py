"""One update of a modern Hopfield network, for what the stored rows say about a new one."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from hopfield.arguments import Array, check_allocation
from hopfield.kernels import neighbors, products
from hopfield.kernels.threads import slices, spread, thread_count

_FALL = 3.0  # A chosen β gives the last neighbor exp(−3) times the weight of the first.
_NEARLY = 1e-3  # But a neighbor 30 times as far as the first gets no more than about exp(−1).
_LARGEST = 1e14  # Sums of squares of these fit a float32.
_DISTANCES = 2**21  # So many are held at once by each thread.
_SHARPEST = 1e200  # This times a distance does not overflow.
_TREE_ROWS = 500  # A k-d tree beats a scan of so many rows, doubled for each of their entries.
_ALL_PRESENT = np.zeros((0, 0), bool)


class Readout:
    """Softmax weights under the Euclidean score, over the stored rows nearest to each cue.

    Args:
        rows: A matrix of floats. NaN marks missing entries.
        count: How many rows get a weight.
        beta: The inverse temperature, or None to set it for each cue from its neighbors'
            distances. A cue that equals stored rows then gets those alone.
    """

    def __init__(self, rows: Array, count: int, beta: float | None) -> None:
        self.count, self.beta = min(count, len(rows)), beta
        self.means, self.present = rows.mean(axis=0, dtype=np.float64), _ALL_PRESENT
        if np.isnan(self.means).any():
            known = ~np.isnan(rows)
            self.means = rows.sum(0, np.float64, where=known) / np.maximum(known.sum(axis=0), 1)
            rows, self.present = np.where(known, rows, self.means), np.ascontiguousarray(known.T)
        self.rows = rows
        """The stored rows, with the column's mean for each missing entry."""
        # Centered and of moderate size, rows in any units fit single precision. A median of a few
        # serves, where one huge outlier would drag a mean away from all the rest.
        few = np.sort(rows[:: len(rows) // 32 + 1], axis=0)
        self._center = few[len(few) // 2]
        reach = max(
            (rows.max(axis=0) - self._center).max(), (self._center - rows.min(axis=0)).max()
        )
        self._unit = 1.0 if 1e-6 < reach < 1e6 or not reach else float(reach) / 1e6
        self._keys = self._scaled(rows)

    def __getstate__(self) -> dict[str, Any]:
        # Tiles are laid out for one processor.
        return {
            name: value for name, value in vars(self).items() if name not in ("_tiles", "_tree")
        }

    def fill(self, cues: Array) -> None:
        """Replace each NaN in `cues` by the weighted mean of the neighbors that have that entry."""

        def work(batch: Array) -> None:
            rows = cues[batch]
            which, entries = map(np.ascontiguousarray, np.isnan(rows).nonzero())
            index, distances = self._scan(rows, which, entries, self.present)
            weights = self._weigh(distances)
            blends = np.einsum("ek,ek->e", weights, self.rows[index, entries[:, None]])
            cues[batch[which], entries] = np.where(weights[:, 0], blends, self.means[entries])

        self._in_batches(work, np.flatnonzero(np.isnan(cues).any(axis=1)))

    def vote(self, cues: Array, classes: Array) -> Array:
        """The weight that each cue gives to each class; `classes` numbers those of the rows."""
        index, distances = self._neighbors(cues)
        weights, priors = self._weigh(distances), np.bincount(classes) / len(classes)
        places = np.arange(len(cues))[:, None] * len(priors) + classes[index]
        sums = np.bincount(places.ravel(), weights.ravel(), len(cues) * len(priors))
        return np.where(weights[:, :1], sums.reshape(len(cues), -1), priors)

    @cached_property
    def _tiles(self) -> Array:
        return products.tile(self._keys, np.float32)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._keys, balanced_tree=False)

    def _scaled(self, rows: Array) -> Array:
        out = np.empty(rows.shape, np.float32)
        with np.errstate(over="ignore"):
            if self._unit == 1:
                np.subtract(rows, self._center, out=out, casting="same_kind")
            else:
                np.divide(rows - self._center, self._unit, out=out, casting="same_kind")
        return np.clip(out, -_LARGEST, _LARGEST, out=out)

    def _in_batches(self, work: Callable[[Array], None], cues: Array) -> None:
        if cues.size:
            _ = self._tiles  # Built here once, rather than by every thread.
            most = min(max(_DISTANCES // len(self.rows), 24), 264)
            spread(work, [cues[part] for part in slices(cues.size, most, 60, products.ROWS)])

    def _neighbors(self, cues: Array) -> tuple[Array, Array]:
        """The nearest rows to each cue, and their squared distances."""
        index, distances = (
            np.empty((len(cues), self.count), np.int64),
            np.empty((len(cues), self.count)),
        )
        scanned = np.ones(len(cues), bool)
        if len(self.rows) >= _TREE_ROWS * 2 ** cues.shape[1]:
            scanned = np.asarray(np.isnan(cues).any(axis=1))
            ranks = range(1, self.count + 1)
            found = self._tree.query(self._scaled(cues[~scanned]), ranks, workers=thread_count())
            distances[~scanned], index[~scanned] = np.square(found[0]), found[1]

        def work(batch: Array) -> None:
            which = np.arange(len(batch))
            index[batch], distances[batch] = self._scan(cues[batch], which, which, _ALL_PRESENT)

        self._in_batches(work, np.flatnonzero(scanned))
        return index, distances

    def _scan(
        self, cues: Array, which: Array, entries: Array, present: Array
    ) -> tuple[Array, Array]:
        """See `neighbors.nearest_with`. Nothing is near to a cue with no known entry."""
        check_allocation(f"the lists of {self.count:,} neighbors", 64 * len(which) * self.count)
        scaled, known, tiles = self._scaled(cues), ~np.isnan(cues), self._tiles
        distances = products.product(
            np.where(known, scaled, 0),
            tiles,
            len(tiles) * products.LANES,
            term=products.SQUARED_DIFFERENCE,
            known=None if known.all() else known,
        )
        distances[~known.any(axis=1)] = distances[:, len(self.rows) :] = np.inf
        return neighbors.nearest_with(distances, which, entries, present, self.count)

    def _weigh(self, distances: Array) -> Array:
        """Weights for rows of rising distances, which sum to 1 unless all are infinite."""
        usable = distances < np.inf
        distances = np.where(usable, distances, 0).astype(np.float64)
        behind = np.maximum(distances - distances[:, :1], 0)
        if self.beta is None:
            width = np.minimum(
                behind.max(axis=1, keepdims=True) / _FALL, distances[:, :1] / _NEARLY
            )
            weights = np.exp(-behind / np.where(width > 0, width, 1))
            usable &= (distances[:, :1] > 0) | (behind == 0)
        else:
            weights = np.exp(behind * -min(self.beta * self._unit * self._unit / 2, _SHARPEST))
        weights *= usable
        return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))
