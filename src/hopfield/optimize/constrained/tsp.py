"""The travelling salesman problem."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import cdist

from hopfield.arguments import Array
from hopfield.kernels.constrained import tours
from hopfield.kernels.constrained.chance import new_stream
from hopfield.optimize.constrained.arcs import aligned, arc_matrix
from hopfield.optimize.constrained.base import Constrained, cooling
from hopfield.optimize.constrained.energy import check_couplings
from hopfield.optimize.constrained.graded import HopfieldTank
from hopfield.optimize.constrained.permutations import PermutationEnergy, Softassign, is_permutation
from hopfield.optimize.constrained.roads import chart_roads, check_cities, great_circles
from hopfield.optimize.matrices import Labels, is_graph, real_array
from hopfield.optimize.problem import Search


class TourEnergy(PermutationEnergy):
    """Hopfield and Tank's energy: neuron `i * n + a` says that the i-th stop is city a."""

    def __init__(self, distances: Array) -> None:
        check_couplings(8 * distances.size)
        finite = np.isfinite(distances)
        spread = float(np.ptp(distances[finite]))
        lengths = np.where(finite, distances, distances[finite].max() + len(distances) * spread + 1)
        super().__init__(np.roll(np.eye(len(distances)), 1, axis=1), lengths)
        self.symmetric = np.array_equal(lengths, lengths.T)

    def gradient(self, activity: Array, penalty: float) -> Array:
        grid = activity.reshape(self.count, self.count)
        before, after = np.roll(grid, 1, axis=0), np.roll(grid, -1, axis=0)
        if self.symmetric:
            return np.ravel((before + after) @ self.right)
        return np.ravel(before @ self.right + after @ self.right.T)


class TourSoftassign(Softassign):
    """Softassign in which staying at a city costs about as much as going on to a near one.

    Otherwise a city that is spread over neighboring stops would seem to shorten the tour. At
    first each stop feels the slopes of those around it, so the outline forms before the detail.
    """

    LONGEST_STEP, FEEDBACK, NOISE = 0.7, 0.2, 3.0
    WIDEST_BLUR, BLUR_ENDS = 0.25, 0.6  # Shares of the tour, and of a run.
    LONGEST_ROAD = 100.0  # In temperatures. Longer ones would only keep softassign from balancing.
    reach = 0

    def _adopt(self, energy: PermutationEnergy) -> None:
        super()._adopt(energy)
        self.lengths = energy.right.copy()
        self.first_sweeps = 100 + 6 * energy.count  # News travels one stop in a sweep.
        self.nearest = np.sort(energy.right, axis=1)[:, 1:3].sum(axis=1) / 2
        self.cold = min(0.15 * float(self.nearest.mean()), self.hot / 4) or self.cold

    def restart(self) -> None:
        np.fill_diagonal(self.lengths, self.rng.uniform(0.9, 1.6) * self.nearest)
        super().restart()
        fresh = self.start == self.hot
        self.blur = fresh * self.rng.uniform(0, self.WIDEST_BLUR) * self.energy.count

    def _slope(self, activity: Array) -> Array:
        slope = super()._slope(activity).reshape(self.energy.count, -1)
        if self.reach:
            slope = uniform_filter1d(slope, 2 * self.reach + 1, axis=0, mode="wrap")
        return slope.ravel()

    def advance(self, progress: Array) -> float:
        for moment in progress[:, None]:
            self.reach = int(self.blur * max(1 - moment[0] / self.BLUR_ENDS, 0) ** 2)
            temperature = cooling(self.start, self.cold, moment)
            np.minimum(self.lengths, self.LONGEST_ROAD * temperature, out=self.energy.right)
            super().advance(moment)
        return math.inf


class TourAnnealer(Search):
    """A large-step Markov chain from a nearest-neighbor tour. One sweep is `KICKS` steps."""

    KICKS = 32
    HOT, COLD = (1.0, 4.0), 0.1  # In units of how much a road exceeds its city's shortest.
    growth = 1.5

    def __init__(self, problem: "Tsp", rng: np.random.Generator) -> None:
        self.roads, self.rng, self.stream = problem.roads, rng, new_stream(rng)
        self.size = size = problem.size
        self.first_sweeps = 1 + size // 4
        trial, unsettled, *ends = (
            np.zeros(shape, np.int32) for shape in ((2, size), size, 6, 4, 4)
        )
        self.room = tours.Room(trial, unsettled, np.zeros(size, bool), *ends)

    def _steps(self, tour: Array) -> Array:
        return np.asarray(self.roads.lengths[tour[tours.CITY], np.roll(tour[tours.CITY], -1)])

    def restart(self) -> None:
        lengths, near = self.roads.lengths, self.roads.near
        self.tour = np.empty((2, self.size), np.int32)
        tours.go_to_nearest(self.roads, self.tour, int(self.rng.integers(self.size)))
        self.room.unsettled[:], self.room.listed[:] = self.tour[tours.CITY], True
        tours.descend(self.roads, self.tour, self.room, self.size)
        self.best, self.excess = self.tour.copy(), 0.0
        cities = self.tour[tours.CITY]
        detours = self._steps(self.tour) - lengths[cities, near[cities, 0]]
        unit = max(float(detours.mean()), 0)
        usual = max(float(np.minimum(detours, np.quantile(detours, 0.9)).mean()), 0)
        self.hot = unit * self.rng.uniform(*self.HOT)
        self.cold = self.COLD * (usual or unit)

    def advance(self, progress: Array) -> float:
        temperatures = np.repeat(cooling(self.hot, self.cold, progress), self.KICKS)
        self.excess = tours.anneal(
            self.roads, self.tour, self.best, self.excess, self.room, temperatures, self.stream
        )
        return float(self._steps(self.best).sum())

    def answer(self) -> Array:
        return np.array(np.roll(self.best[tours.CITY], -self.best[tours.POSITION, 0]), np.int64)


class Tsp(Constrained):
    """Visit every city once and return, by the shortest way. An answer is the order of the cities.

    Args:
        distances: Shape (n, n): from the row's city to the column's. It need not be symmetric.
            Infinity means that there is no road, and the diagonal is ignored. A data frame gives
            its names, and a NetworkX graph its nodes and the `weight`s of its edges.
        points: Shape (n, 2): where to draw the cities.
        labels: The cities' names.
    """

    methods: ClassVar[Mapping[str, Callable[..., Search]]] = {
        "thermal": TourAnnealer,
        "mean-field": TourSoftassign,
        "hopfield-tank": HopfieldTank,
    }
    objective = "length"
    ordered = True

    def __init__(
        self,
        distances: Any,
        points: ArrayLike | None = None,
        labels: Sequence[Hashable] | None = None,
    ) -> None:
        if is_graph(distances) or hasattr(distances, "columns"):
            distances, names = _named_distances(distances)
            labels = names if labels is None else labels
        self.distances = _distance_matrix(distances)
        self.size = len(self.distances)
        self.points = None if points is None else real_array("points", points).copy()
        if self.points is not None and self.points.shape != (self.size, 2):
            raise ValueError(f"points has shape {self.points.shape}; expected ({self.size}, 2)")
        self.labels = None if labels is None else list(labels)
        if self.labels is not None and len(self.labels) != self.size:
            raise ValueError(f"there are {len(self.labels)} labels; expected {self.size}")
        self.roads = chart_roads(self.distances)

    @classmethod
    def from_points(
        cls, points: ArrayLike, labels: Sequence[Hashable] | None = None, *, globe: bool = False
    ) -> "Tsp":
        """Cities at `points`, of shape (n, dimensions), joined by straight lines.

        With `globe`, each is a latitude and a longitude in degrees, and distances are kilometers.
        """
        places = real_array("points", points)
        if places.ndim != 2 or not places.shape[1] or (globe and places.shape[1] != 2):
            raise ValueError(f"points has shape {places.shape}; expected (cities, 2)")
        check_cities(len(places))
        if globe:
            return cls(great_circles(places), places[:, ::-1], labels)
        return cls(cdist(places, places), places if places.shape[1] == 2 else None, labels)

    def feasible(self, answer: ArrayLike) -> bool:
        """Whether `answer`, of shape (n,), visits every city once, on roads that exist."""
        if not is_permutation(answer, self.size):
            return False
        return bool(np.isfinite(self._value(np.asarray(answer, np.int64))))

    def _value(self, answer: Array) -> float:
        return float(self.distances[answer, np.roll(answer, -1)].sum())

    def energy(self) -> TourEnergy:
        return TourEnergy(self.distances)


def _named_distances(source: Any) -> tuple[Array, Labels]:
    """The distances in a graph or a data frame, and the names of the cities."""
    check_cities(len(source))
    if not is_graph(source):
        return aligned("distances", np.asarray(source), list(source.index), list(source.columns))
    arcs, names = arc_matrix("distances", source)
    distances = np.full(arcs.shape, np.inf)
    distances[arcs.tocoo().coords] = arcs.data
    return distances, names


def _distance_matrix(distances: ArrayLike) -> Array:
    """A checked copy, with a zero diagonal."""
    if sparse.issparse(distances):
        raise ValueError("distances is sparse; expected an array with infinity for missing roads")
    shape = np.shape(distances)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"distances has shape {shape}; expected a square matrix "
            "(Tsp.from_points takes coordinates)"
        )
    check_cities(shape[0])
    matrix = np.array(distances, order="C")
    np.fill_diagonal(matrix, 0)
    missing = matrix == np.inf
    matrix[missing] = 0
    matrix = real_array("distances", matrix)
    matrix[missing] = np.inf
    return matrix
