"""The complex-valued Hopfield network."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from numpy.typing import ArrayLike

from hopfield.arguments import Array, one_of, whole_number
from hopfield.memories.coding import Cues
from hopfield.memories.discrete import DiscreteMemory, Schedule
from hopfield.memories.heat import Heat
from hopfield.memories.phasor.coding import MAX_PHASES, Phases
from hopfield.memories.phasor.dynamics import PhasorDynamics
from hopfield.memories.phasor.network import RULES, Network


class ShadowCut(NamedTuple):
    """Two sums over the ordered pairs of neurons that are in different phases."""

    plain: Any
    """D = Σ Re w_ij."""
    shadow: Any
    """S = Σ Re(conj(s_i) w_ij s_j), in which each edge is turned by its ends' phases."""

    @property
    def difference(self) -> Any:
        """D − S, which is twice the energy plus a constant. Only this is bound to fall."""
        return self.plain - self.shadow


class PhasorHopfield(DiscreteMemory):
    """Neurons that are roots of unity, with Hermitian weights: E = −½ Re(s*Ws).

    An entry k of a pattern stands for exp(2πik/phases), and a neuron takes the phase nearest to its
    field. Adding one number to every entry, modulo `phases`, changes no energy. So each rotation of
    a stored pattern counts as that pattern, and an answer is turned to its cue's own rotation.

    Args:
        phases: How many states a neuron has, from 2 to 4,096.
        rule: `"projection"`, under which every pattern is a fixed point, or `"hebb"`.
        shape: The shape of one pattern. By default, that of the first ones stored.
    """

    kind: ClassVar[str] = "phasor"
    _coding: Phases

    def __init__(
        self, phases: int, rule: str = "projection", *, shape: int | Sequence[int] | None = None
    ) -> None:
        if whole_number("phases", phases, 2) > MAX_PHASES:
            raise ValueError(f"phases is {phases}; expected at most {MAX_PHASES:,}")
        super().__init__(Phases(int(phases)), shape)
        self._rule = one_of("rule", rule, RULES)
        self._prepared: Network | None = None

    @property
    def phases(self) -> int:
        """How many states a neuron has."""
        return self._coding.count

    @property
    def rule(self) -> str:
        """The name of the learning rule."""
        return self._rule

    @property
    def weights(self) -> Array:
        """The complex N×N matrix, with its zero diagonal. Recall never builds it."""
        return self._network.weights()

    def shadow_cut(self, states: ArrayLike) -> ShadowCut:
        """The cut between the clusters of equal phase, for one state or for each in a batch.

        This is a reconstruction of Uykan's shadow cut, and may differ from the original.
        """
        rows, single = self._read_states(states)
        cuts = self._in_chunks(self._network.cuts, rows)
        return ShadowCut(*(cuts[0].tolist() if single else cuts.T))

    @property
    def _network(self) -> Network:
        self._refuse_empty()
        if self._prepared is None:
            self._prepared = Network(self._stored.whole().rows, self.phases, self._rule)
        return self._prepared

    @property
    def _worth_checking(self) -> bool:
        return self._rule != "projection"

    def _add(self, rows: Array, labels: Array | None) -> None:
        super()._add(rows, labels)
        self._prepared = None

    def _keep(self, kept: Array) -> None:
        super()._keep(kept)
        self._prepared = None

    def _advice(self) -> str:
        return "rule='projection' would hold them"

    def _dynamics(self, cues: Cues, turns: Schedule) -> PhasorDynamics:
        return PhasorDynamics(cues, turns, self._network, not self._worth_checking)

    def _sample(self, states: Array, heat: Heat) -> Array:
        from hopfield.kernels.phasor_sampling import sample

        network, finals = self._network, states.copy()
        cost = network.cost + 5 * self.phases * self.neurons
        heat.run(partial(sample, network.wiring), cost, network.summarize(states), finals)
        return finals

    def _fields(self, states: Array) -> Array:
        return self._network.fields(states)

    def _energy(self, states: Array) -> Array:
        return self._network.energy(states)

    def _settings(self) -> dict[str, Any]:
        return {"phases": self.phases, "rule": self._rule}
