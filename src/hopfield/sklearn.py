"""scikit-learn estimators: a denoiser, an imputer and a classifier."""

import copy
import math
import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, positive, whole_number
from hopfield.errors import needs_extra
from hopfield.memories import Memory, ModernHopfield
from hopfield.memories.association.pairs import PairMemory
from hopfield.memories.association.readout import Readout
from hopfield.memories.base import MAX_STEPS

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data

__all__ = ["HopfieldClassifier", "HopfieldDenoiser", "HopfieldImputer"]

_FLOATS = [np.float64, np.float32]
_WITH_GAPS = {"dtype": _FLOATS, "ensure_all_finite": "allow-nan"}


def _own_copy(memory: object, beta_is_set: bool) -> Memory:
    """A memory to fit, with the model and settings of the user's."""
    if not isinstance(memory, Memory) or len(memory):
        raise ValueError(f"memory is {memory!r}; expected None or an empty memory")
    if beta_is_set:
        raise ValueError("beta is for the default memory; set it on the one that you pass")
    own = copy.copy(memory)
    own.metadata = dict(memory.metadata)
    return own


class _KeepsColumns(OneToOneFeatureMixin, TransformerMixin):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class HopfieldDenoiser(_KeepsColumns, BaseEstimator):  # type: ignore[misc]
    """Stores the rows that it is fitted on, and lets later rows relax toward them.

    Args:
        memory: An empty memory to use. By default `ModernHopfield(beta)`.
        beta: Infinity gives the nearest stored row, and less blends similar ones.
        max_steps: The most sweeps or updates for one row.

    Attributes:
        memory_: The fitted memory.
    """

    def __init__(
        self, memory: Memory | None = None, *, beta: float = math.inf, max_steps: int = MAX_STEPS
    ) -> None:
        self.memory, self.beta, self.max_steps = memory, beta, max_steps

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Store the clean rows of `X`."""
        whole_number("max_steps", self.max_steps, 0)
        if self.memory is None:
            memory: Memory = ModernHopfield(self.beta)
        else:
            memory = _own_copy(self.memory, self.beta != math.inf)
        self.memory_ = memory.store(validate_data(self, X, dtype=_FLOATS))
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Where each row of `X` ends. `memory_.recall` also says how sure that is."""
        check_is_fitted(self)
        cues = validate_data(self, X, dtype=_FLOATS, reset=False)
        states = self.memory_.recall(cues, max_steps=self.max_steps).states
        return states.astype(cues.dtype, copy=False)


class _Completer(BaseEstimator):  # type: ignore[misc]
    """What the estimators share that work out the unknown part of a row."""

    def __init__(
        self, memory: Memory | None = None, *, beta: float | str = "auto", n_neighbors: int = 16
    ) -> None:
        self.memory, self.beta, self.n_neighbors = memory, beta, n_neighbors

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _readout_of(self, rows: Array) -> Readout:
        beta = None
        if self.beta != "auto":
            beta = (
                math.inf if self.beta == math.inf else positive('beta, unless "auto",', self.beta)
            )
        return Readout(rows, whole_number("n_neighbors", self.n_neighbors), beta)


class HopfieldImputer(_KeepsColumns, _Completer):
    """Fills in NaN by recall, and leaves the known entries as they are.

    By default a gap gets one update of a modern Hopfield network: the softmax-weighted mean of the
    nearest fitted rows that have that entry. Those rows may have gaps of their own.

    Args:
        memory: An empty memory to use instead. It stores the complete rows only.
        beta: The inverse temperature. `"auto"` sets it for each gap from its neighbors' distances,
            and gives a row that matches a fitted one exactly that row's entries.
        n_neighbors: How many rows get a weight.

    Attributes:
        memory_: A memory of the fitted rows; by default, with their columns' means in their gaps.
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Store the rows of `X`."""
        rows = validate_data(self, X, **_WITH_GAPS)
        self._readout: Readout | None = None
        if self.memory is None:
            self._readout = self._readout_of(rows.copy())
            self.memory_: Memory = ModernHopfield().store(self._readout.rows, check=False)
            if (empty := np.flatnonzero(~self._readout.present.any(axis=1))).size:
                warnings.warn(f"columns {empty} have no known entry, so they get 0", stacklevel=2)
            return self
        if not len(complete := rows[~np.isnan(rows).any(axis=1)]):
            raise ValueError(
                "every row has a gap; a memory needs complete rows, memory=None does not"
            )
        self.memory_ = _own_copy(self.memory, self.beta != "auto").store(complete)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """A copy of `X` with its gaps filled. A row with nothing known gets the columns' means."""
        check_is_fitted(self)
        rows: Array = validate_data(self, X, **_WITH_GAPS, reset=False, copy=True)
        if self._readout is not None:
            self._readout.fill(rows)
            return rows
        gaps = np.isnan(rows)
        if (blank := gaps.all(axis=1)).any():
            rows[blank] = self.memory_.patterns.mean(axis=0)
        if (partial := gaps.any(axis=1) & ~blank).any():
            states = self.memory_.recall(rows[partial], clamp=True).states
            rows[partial] = np.where(gaps[partial], states, rows[partial])
        return rows


class HopfieldClassifier(ClassifierMixin, _Completer):  # type: ignore[misc]
    """Associates rows with their classes, and recalls the class from a row, which may have gaps.

    By default that is one update of a modern Hopfield network: a class's probability is the softmax
    weight of its members among the nearest fitted rows.

    Args:
        memory: An empty memory to use instead, for pairs of a row and its one-hot class.
        beta: The inverse temperature. `"auto"` sets it for each row from its neighbors' distances,
            and gives a row that matches a fitted one exactly that row's class.
        n_neighbors: How many rows get a weight.

    Attributes:
        classes_: The classes, in the order of `predict_proba`'s columns.
        memory_: By default a memory of the fitted rows, labeled by their places in `classes_`.
            Given a `memory`, a `PairMemory` on it.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows of `X` with their classes `y`."""
        rows, targets = validate_data(self, X, y, **_WITH_GAPS)
        check_classification_targets(targets)
        self.classes_, self._members = np.unique(targets, return_inverse=True)
        self._readout: Readout | None = None
        if self.memory is None:
            self._readout = self._readout_of(rows)
            labels = self._members.tolist()
            self.memory_: Any = ModernHopfield().store(self._readout.rows, labels, check=False)
        else:
            one_hot = self._members[:, None] == np.arange(len(self.classes_))
            pairs = PairMemory(_own_copy(self.memory, self.beta != "auto"))
            self.memory_ = pairs.store(rows, one_hot, check=False)
            self._off = float(self.memory_.values.min())  # The memory's own `values=` spell it.
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """The share of each class. Where recall shows none, they get their shares in `fit`."""
        check_is_fitted(self)
        rows = validate_data(self, X, **_WITH_GAPS, reset=False)
        if self._readout is not None:
            return self._readout.vote(rows, self._members)
        shares = np.zeros((len(rows), len(self.classes_)))
        if (told := ~np.isnan(rows).all(axis=1)).any():
            shares[told] = self.memory_.recall(rows[told], clamp=True).values - self._off
        shares[~shares.any(axis=1)] = np.bincount(self._members)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
