"""The temperatures at which a network melts and freezes, found from its own couplings."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.arguments import Array, number
from hopfield.kernels.thermal import LANES, Network, Replicas
from hopfield.optimize.reduction import Reduction

# A spin's scale is the spread of its field over random states. Spin glasses order at about that
# temperature, and have nearly stopped moving at a tenth of it.
HOT, COLD = 0.82, 0.1
GLASSY_FIELD = 1.25  # The mean field at a spin glass's local minima, in those scales.
STRAY_SHARE = 0.1  # The most of a run given to each side of the main range of temperatures.
LARGE_DENSE = 800
BRIEF_WORK, QUENCH_WORK = 6 * 2**20, 2**25  # In the units of `Network.work`.


class Landscape:
    """A network, and how to cool it. With a `reduction`, it is the core of a larger one."""

    def __init__(self, couplings: Any, biases: Array, reduction: Reduction | None = None) -> None:
        entries = couplings.tocoo()
        network = self.network = Network(entries.row, entries.col, entries.data, biases)
        self.reduction = reduction
        self.lanes = 1 if network.full and network.size >= LARGE_DENSE else LANES
        """Large dense rows fill the vectors themselves, so one replica can cool for longer."""
        self.brief_sweeps = min(max(BRIEF_WORK // network.work, 16), 512)
        """A run just long enough for its sweeps to cost more than starting and ending it."""
        self.quench_sweeps = min(max(QUENCH_WORK // network.work, 3), 1000)
        """A bound on a final descent, which keeps it short on the largest problems."""
        self.scales = np.sqrt(network.row_sums(network.couplings**2))
        coupled = self.scales[self.scales > 0]
        scales = coupled * self._softness() if len(coupled) else np.ones(1)
        top, high, low, bottom = np.log(np.quantile(scales, [1, 0.75, 0.25, 0.01]))
        # Spins far from the usual scale get their own temperatures, but only a little time.
        lead, tail = (STRAY_SHARE * min(gap / 2, 1) for gap in (top - high, low - bottom))
        self._marks = np.array([0, lead, 1 - tail, 1])
        self._log_scales = np.array([top, high, low, bottom])

    def extend(self, up: Array) -> Array:
        """A boolean state of this network as one of the whole problem."""
        return self.reduction.extend(up) if self.reduction else up

    def schedule(self, temperatures: tuple[float, float] | None = None) -> Callable[[Array], Array]:
        """The temperature as a run's progress goes from 0 to 1: our own, or a given (hot, cold)."""
        if temperatures is None:
            return self._own_schedule
        if np.shape(temperatures) != (2,):
            raise ValueError(f"temperatures is {temperatures!r}; expected (hot, cold)")
        logs = np.log([number("a temperature", each, 1e-200, 1e200) for each in temperatures])
        return lambda progress: np.exp(np.interp(progress, (0, 1), logs))

    def _own_schedule(self, progress: Array) -> Array:
        """Linear while spins share one scale, and geometric across scales."""
        scale = np.exp(np.interp(progress, self._marks, self._log_scales))
        return np.asarray(scale * np.interp(progress, self._marks[1:3], (HOT, COLD)))

    def _softness(self) -> float:
        """How much weaker the fields at a local minimum are than a spin glass's.

        Penalties are large couplings that mostly cancel, and so freeze far below their own scale.
        Biases can only make a spin stiffer, so however large they are they heat nothing.
        """
        network, replica = self.network, Replicas(self.network, 1, np.random.default_rng(0))
        replica.descend(self.quench_sweeps)
        spins, coupled = 2 * replica.state(0).view(np.int8) - 1, self.scales > 0
        bonds = network.couplings * (spins[network.rows] * spins[network.columns])
        supports = network.row_sums(bonds) + network.biases * spins
        strengths = np.abs(supports[coupled]) / self.scales[coupled]
        return float(
            np.clip(np.minimum(strengths, 3).mean() / GLASSY_FIELD, 1 / network.size**0.5, 1)
        )

    @cached_property
    def matrix(self) -> Any:
        """The symmetric couplings W, as a sparse matrix."""
        network = self.network
        ends, shape = (network.rows, network.columns), (network.size, network.size)
        half = sparse.csr_array((network.couplings, ends), shape=shape)
        return half + half.T
