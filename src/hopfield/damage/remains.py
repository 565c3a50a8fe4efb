"""What is left of a projector C when neurons are killed.

With the survivors first, C = [[X, Y], [Y', Z]], and only X remains. Write C = QQ' with orthonormal
columns. Then X = FF', where F is Q less its killed rows K, and K'K = I − F'F. So the weights give K
up to a rotation of the killed neurons, and the reminders have only that rotation to supply.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hopfield.arguments import Array, generator
from hopfield.damage.record import Record, killed
from hopfield.memories.pairwise import Hopfield
from hopfield.rules import Couplings, Projection

# Eigenvalues this near to 0 or 1 are taken as such, in weights of double and of single precision.
_DOUBLE, _SINGLE = 2e-11, 5e-7
_NOISIEST = 1e-4
_MARGIN = 8  # From the error that is seen to the error that is allowed for.
_LEAST_SLACK = 1e-8
_SPARE_PROBES = 8
_NO_PROJECTOR = "its weights are not those of a raw projector, whose diagonal is not desaturated"


class BeyondRepairError(ValueError):
    """The weights are not what killing leaves of a projector."""

    def __init__(self, obstacle: str) -> None:
        super().__init__(obstacle)
        self.obstacle = obstacle

    def __str__(self) -> str:
        return (
            f"this memory cannot be repaired, because {self.obstacle}; repair needs a memory "
            "stored under the projection rule, with no other damage than killed neurons"
        )


@dataclass(frozen=True, eq=False)
class Remains:
    """The surviving weights X = FF', with the eigenvalues and eigenvectors of F'F."""

    killed: Array
    factor: Array
    """F, shape (N, columns), with zeros in the killed rows."""
    relearned: Array
    """The columns that retraining has added since."""
    values: Array
    """In rising order. Apart from zeros, they are the eigenvalues of X."""
    vectors: Array
    tolerance: float
    """How near to 0 or 1 an eigenvalue must be to count as such."""
    slack: float
    """The relative error to allow in the weights when reminders are checked against them."""
    rank: int | None
    """The rank of C, if it is known."""

    @classmethod
    def of(cls, memory: Hopfield) -> Self:
        """Examine a memory, which need not have any killed neuron."""
        record, couplings = Record.of(memory), memory.couplings
        if record.obstacle:
            raise BeyondRepairError(record.obstacle)
        if len(memory) and not isinstance(memory.rule, Projection):
            raise BeyondRepairError(f"it learned by {memory.rule!r}")
        if record.outdated(couplings):
            raise BeyondRepairError("it stored patterns before its repair was finished")
        dead = np.array(record.killed) if record.killed else killed(memory)
        whole, tolerance = factorize(couplings, len(dead))
        factor, relearned = np.hsplit(whole, [max(whole.shape[1] - record.relearned, 0)])
        values, vectors = np.linalg.eigh(factor.T @ factor)
        tolerance = _allowing(tolerance, values.max(initial=1) - 1)
        slack = max(_MARGIN * tolerance, record.slack, _LEAST_SLACK)
        rank = record.rank if dead.size else int((values > tolerance).sum())
        remains = cls(dead, factor, relearned, values, vectors, tolerance, slack, rank)
        if remains.lost < 0 or remains.weakened + remains.lost > len(dead) or factor[dead].any():
            raise BeyondRepairError(_NO_PROJECTOR)
        return remains

    @property
    def visible(self) -> Array:
        """Which eigenvalues are above zero."""
        return self.values > self.tolerance

    @property
    def weakened(self) -> int:
        """The dimensions of C's range that lay partly in the killed neurons."""
        return int((self.visible & (self.values < 1 - self.tolerance)).sum())

    @property
    def lost(self) -> int:
        """The dimensions known to have lain wholly in them, of which X shows nothing."""
        return 0 if self.rank is None else self.rank - int(self.visible.sum())

    @property
    def needed(self) -> int:
        """The rank that the reminders' killed parts must reach."""
        return self.weakened + self.lost

    def having_lost(self, lost: int) -> Self:
        """These remains with the rank that `lost` implies, and a column for every dimension."""
        rank = int(self.visible.sum()) + lost
        if (more := rank - len(self.values)) <= 0:
            return replace(self, rank=rank)
        vectors = np.pad(self.vectors, (more, 0))
        vectors[:more, :more] = np.eye(more)
        factor, values = np.pad(self.factor, ((0, 0), (more, 0))), np.pad(self.values, (more, 0))
        return replace(self, factor=factor, values=values, vectors=vectors, rank=rank)


def probes(neurons: int, count: int) -> Array:
    """Columns in general position, the same on every call."""
    columns = generator(0).random((neurons, count))
    columns -= 0.5
    return columns


def factorize(couplings: Couplings, fractions: int) -> tuple[Array, float]:
    """Return F with FF' the raw matrix, and the tolerance that its precision calls for.

    All but `fractions` of the eigenvalues must be 0 or 1. The trace then bounds the rank, and a
    large matrix is decomposed only within the range that so many probes reveal.
    """
    if couplings.right is couplings.left:
        return np.asarray(couplings.left), _DOUBLE
    neurons, diagonal = couplings.neurons, couplings.raw_diagonal()
    if not -_NOISIEST <= diagonal.min() <= diagonal.max() <= 1 + _NOISIEST:
        raise BeyondRepairError(_NO_PROJECTOR)

    def times(columns: Array) -> Array:
        return couplings.apply_raw(columns.T).T

    width = int(diagonal.sum()) + fractions + _SPARE_PROBES
    if 2 * width < neurons:
        basis = np.linalg.qr(times(np.linalg.qr(times(probes(neurons, width)))[0]))[0]
        values, vectors = np.linalg.eigh(basis.T @ times(basis))
        vectors = basis @ vectors
    else:
        values, vectors = np.linalg.eigh(couplings.raw())
    tests = generator(1).standard_normal((neurons, _SPARE_PROBES))
    unexplained = times(tests) - vectors @ (values[:, None] * (vectors.T @ tests))
    single = np.array_equal(diagonal, diagonal.astype(np.float32))
    tolerance = _allowing(
        _SINGLE if single else _DOUBLE, max(-values[0], values[-1] - 1, 2 * unexplained.std())
    )
    kept = values > tolerance
    factor = vectors[:, kept] * np.sqrt(np.where(values > 1 - tolerance, 1, values)[kept])
    factor[diagonal == 0] = 0
    return factor, tolerance


def _allowing(tolerance: float, error: float) -> float:
    if error > _NOISIEST:
        raise BeyondRepairError(_NO_PROJECTOR)
    return max(tolerance, _MARGIN * float(error))
