"""The modern Hopfield network, for real patterns."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from hopfield.arguments import Array, Seed, one_of, positive, whole_number
from hopfield.memories import real_search
from hopfield.memories.base import MAX_STEPS, MIN_CONFIDENCE, Memory
from hopfield.memories.coding import Cues
from hopfield.memories.modern_dynamics import BlendingDynamics, NearestDynamics
from hopfield.memories.real_search import Query
from hopfield.memories.real_valued import RealValued
from hopfield.memories.relaxation import same_rows
from hopfield.memories.result import Recall
from hopfield.memories.separations import SEPARATIONS
from hopfield.memories.similarities import SIMILARITIES

_SHARPEST = 1e30  # β times a float32 must not overflow.


class ModernHopfield(Memory):
    """Real patterns ξ, and the update x ← Σ p ξ with p = separation(β·score(x, ξ)).

    Under the defaults every distinct pattern is its own attractor. With a finite `beta` and
    `similarity="dot"` this is the network of Ramsauer et al. (2021), and one update is attention.

    The energy is −Φ(β·score)/β, plus ½ x·x for the dot score. Φ is log-sum-exp for softmax, and
    Φ/β is the best score at β = ∞. Ramsauer's energy adds the constant ln(M)/β + ½ max‖ξ‖².
    Updates never raise the energy under the Euclidean and dot scores.

    Args:
        beta: The inverse temperature. Infinity picks the best pattern, and less blends.
        similarity: The score: `"euclidean"` (−½‖x − ξ‖²), `"dot"`, `"cosine"` or `"manhattan"`.
        separation: `"softmax"`, `"sparsemax"` or `"entmax"` (of order 1.5).
        shape: The shape of one pattern. By default, that of the first ones stored.
    """

    kind: ClassVar[str] = "modern"

    def __init__(
        self,
        beta: float = math.inf,
        similarity: str = "euclidean",
        separation: str = "softmax",
        *,
        shape: int | Sequence[int] | None = None,
    ) -> None:
        super().__init__(RealValued(), shape)
        self._beta = math.inf if beta == math.inf else min(positive("beta", beta), _SHARPEST)
        self._similarity = one_of("similarity", similarity, SIMILARITIES)
        self._separation = one_of("separation", separation, SEPARATIONS)

    @property
    def beta(self) -> float:
        """The inverse temperature."""
        return self._beta

    @property
    def similarity(self) -> str:
        """The name of the score."""
        return self._similarity

    @property
    def separation(self) -> str:
        """The name of the map from scores to weights."""
        return self._separation

    def recall(
        self,
        cues: ArrayLike,
        *,
        known: ArrayLike | None = None,
        clamp: bool = False,
        max_steps: int = MAX_STEPS,
        min_confidence: float = MIN_CONFIDENCE,
        trace: bool = False,
        seed: Seed = 0,
    ) -> Recall:
        """Let cues relax, and say where each ended; see `Memory.recall`. Nothing is drawn."""
        return self._recall(self._dynamics, cues, known, clamp, max_steps, min_confidence, trace)

    def top_weights(
        self, states: ArrayLike, k: int = 5, *, known: ArrayLike | None = None
    ) -> tuple[Array, Array]:
        """The `k` patterns that weigh most in an update from each state, and their weights.

        An answer at rest is its own update, so `top_weights(result.states)` gives its makeup.

        Returns:
            Indices and weights, each of shape ([states,] min(k, len(memory))), the heaviest first.
        """
        k = min(whole_number("k", k), len(self))
        batch, single = self._read(states, known)
        parts = [self._top_weights(batch.part(chunk), k) for chunk in self._chunks(len(batch.rows))]
        index, weights = map(np.concatenate, zip(*parts, strict=True))
        return (index[0], weights[0]) if single else (index, weights)

    def _top_weights(self, cues: Cues, k: int) -> tuple[Array, Array]:
        query = Query(cues.rows, cues.known, SIMILARITIES[self._similarity])
        hits = real_search.keep_best(self._stored.search(real_search.best, query, k), k)
        index, scores = hits.index.reshape(-1, k), hits.score.reshape(-1, k).astype(np.float64)
        if self._beta == math.inf:
            return index, np.broadcast_to(np.eye(1, k), index.shape)
        return index, SEPARATIONS[self._separation].weigh(self._stored, query, self._beta, scores)

    def _nearest(self, indices: Array) -> Array:
        """For some stored patterns: the first equal one, and the nearest that differs."""
        query = Query(self._stored.take(indices), None, SIMILARITIES["euclidean"])
        return self._stored.search(real_search.leaders, query).index

    def _dynamics(self, cues: Cues) -> NearestDynamics:
        common = cues, self._stored, SIMILARITIES[self._similarity]
        if self._beta == math.inf:
            return NearestDynamics(*common)
        return BlendingDynamics(*common, self._beta, SEPARATIONS[self._separation])

    def _energy(self, states: Array) -> Array:
        query = Query(states, None, SIMILARITIES[self._similarity])
        if self._beta == math.inf:
            potential = self._stored.search(real_search.leaders, query).score[:, 0]
        else:
            separation = SEPARATIONS[self._separation]
            potential = separation.mix(self._stored, query, self._beta, states=False).potential
        squares = np.square(states, dtype=np.float64).sum(axis=1)
        return np.asarray(query.similarity.confinement * squares - potential)

    def _holds(self, indices: Array) -> Array:
        rows, everyone = self._stored.take(indices), np.arange(len(indices))
        dynamics = self._dynamics(Cues.whole(rows))
        reached = dynamics.locate(dynamics.step(everyone, rows, None, 0).states)
        return (reached >= 0) & same_rows(self._stored.take(np.maximum(reached, 0)), rows)

    @property
    def _worth_checking(self) -> bool:
        return self._beta == math.inf and not SIMILARITIES[self._similarity].is_distance

    def _advice(self) -> str:
        return (
            "other patterns score as high against them, and similarity='euclidean' would hold them"
        )

    def _write_states(self, rows: Array, index: Array | None) -> Array:
        if self._beta == math.inf and index is not None and (index >= 0).all():
            return super()._write_states(rows, index)
        return rows.copy()

    def _settings(self) -> dict[str, Any]:
        return {"beta": self._beta, "similarity": self._similarity, "separation": self._separation}

    def _export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        header, arrays = super()._export()
        if self._beta == math.inf:
            del header["settings"]["beta"]  # JSON has no infinity.
        return header, arrays
