"""A dimod sampler that takes the place of `dwave.samplers.SimulatedAnnealingSampler`."""

import inspect
from collections.abc import Callable, Sequence
from numbers import Integral
from time import perf_counter_ns
from typing import Any

import numpy as np

from hopfield.arguments import Array, Seed, check_allocation, generator, one_of, whole_number
from hopfield.errors import needs_extra
from hopfield.kernels import thermal
from hopfield.optimize.matrices import real_array

with needs_extra("dimod"):
    import dimod

__all__ = ["HopfieldSampler"]

_SCHEDULES = ("linear", "geometric", "custom")
_CRITERIA = {"metropolis": "metropolis", "gibbs": "glauber"}
_READS_PER_INTERRUPT = 4 * thermal.LANES


class HopfieldSampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc]
    """Simulated annealing of binary quadratic models, 64 reads at a time on every thread.

    It has the arguments and defaults of `SimulatedAnnealingSampler`, and samples the same
    distribution: a read is the state at the end of the schedule, with no descent added.
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        """The keyword arguments of `sample`, each with the properties that bear on it."""
        names = list(inspect.signature(HopfieldSampler.sample).parameters)[2:-1]
        return {name: ["beta_schedule_options"] * (name == "beta_schedule_type") for name in names}

    @property
    def properties(self) -> dict[str, Any]:
        """The kinds of schedule."""
        return {"beta_schedule_options": _SCHEDULES}

    def sample(
        self,
        bqm: Any,
        beta_range: Sequence[float] | None = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_schedule_type: str = "geometric",
        seed: Seed = None,
        interrupt_function: Callable[[], bool] | None = None,
        beta_schedule: Sequence[float] | Array | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        randomize_order: bool = False,
        proposal_acceptance_criteria: str = "Metropolis",
        **unknown: Any,
    ) -> Any:
        """Anneal `bqm`, and return a `dimod.SampleSet` with a row for each read.

        Args:
            bqm: A `dimod.BinaryQuadraticModel`.
            beta_range: The first and last inverse temperature; from the biases by default.
            num_reads: By default, one for each initial state, or else one.
            num_sweeps: The length of each read; 1,000 by default.
            num_sweeps_per_beta: How many of them are done at each temperature.
            beta_schedule_type: `"geometric"`, `"linear"` or `"custom"`.
            seed: Equal seeds give equal samples, on any number of threads.
            interrupt_function: Called after each read. If it returns true, the rest are left out.
            beta_schedule: The inverse temperatures of a custom schedule.
            initial_states: Samples to start from, in any form that `dimod.as_samples` takes.
            initial_states_generator: What to do if there are too few: `"random"`, `"tile"` or
                `"none"`, which is an error.
            randomize_order: Pick the variables at random, with replacement, and not in turn.
                Reads that are annealed together share the picks.
            proposal_acceptance_criteria: `"Metropolis"` or `"Gibbs"`.
            **unknown: Ignored with a warning, as dimod asks of its samplers.
        """
        began = perf_counter_ns()
        if not isinstance(bqm, dimod.BinaryQuadraticModel):
            raise TypeError(
                f"bqm is a {type(bqm).__name__}; expected a BinaryQuadraticModel "
                "(dicts go to sample_ising or sample_qubo)"
            )
        if unknown:
            self.remove_unknown_kwargs(**unknown)
        if interrupt_function and not callable(interrupt_function):
            raise TypeError(f"interrupt_function is {interrupt_function!r}; expected a function")
        if not isinstance(seed, np.random.Generator):
            _check_integers(seed=seed)
        _check_integers(num_reads=num_reads, num_sweeps_per_beta=num_sweeps_per_beta)
        criterion = str(proposal_acceptance_criteria).lower()
        acceptance = _CRITERIA[one_of("proposal_acceptance_criteria", criterion, _CRITERIA)]
        rng = generator(seed)
        starts, labels = self._starts(bqm, num_reads, initial_states, initial_states_generator, rng)
        spin_model = bqm if bqm.vartype is dimod.SPIN else bqm.change_vartype("SPIN", inplace=False)
        linear, (rows, columns, quadratic), offset = spin_model.to_numpy_vectors(labels)
        couplings, biases = -real_array("bqm", quadratic), -real_array("bqm", linear)
        network = thermal.Network(rows, columns, couplings, biases)
        if beta_range is None and beta_schedule_type != "custom":
            beta_range = _default_beta_range(network)
        temperatures = _temperatures(
            beta_schedule_type, beta_range, beta_schedule, num_sweeps, num_sweeps_per_beta
        )

        def read(part: Array | int) -> tuple[Array, Array]:
            return thermal.sample(
                network, part, temperatures, rng, acceptance, bool(randomize_order)
            )

        prepared = perf_counter_ns()
        up, energies = (
            _read_until(read, starts, interrupt_function) if interrupt_function else read(starts)
        )
        sampled = perf_counter_ns()
        values = up.view(np.int8) if bqm.vartype is dimod.BINARY else 2 * up.view(np.int8) - 1
        samples = dimod.SampleSet.from_samples(
            (values, labels), bqm.vartype, energies + float(offset)
        )
        timing = {
            "preprocessing_ns": prepared - began,
            "sampling_ns": sampled - prepared,
            "postprocessing_ns": perf_counter_ns() - sampled,
        }
        samples.info.update(
            beta_range=beta_range, beta_schedule_type=beta_schedule_type, timing=timing
        )
        return samples

    def _starts(
        self, bqm: Any, reads: int | None, states: Any, filler: str, rng: np.random.Generator
    ) -> tuple[Array | int, Any]:
        """The initial states, or their number if all are random, and the order of variables."""
        count = 1 if reads is None else whole_number("num_reads", reads)
        check_allocation("the samples", count * (bqm.num_variables + 16))
        if states is None and filler == "random":
            return count, bqm.variables
        # dimod would work out the states' energies, which takes longer than annealing them.
        bare = dimod.BinaryQuadraticModel(dict.fromkeys(bqm.variables, 0), {}, 0, bqm.vartype)
        parsed = self.parse_initial_states(bare, states, filler, reads, int(rng.integers(2**31)))
        return parsed.initial_states.record.sample > 0, parsed.initial_states.variables


def _check_integers(**arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None and not isinstance(value, Integral):
            raise TypeError(f"{name} is {value!r}; expected a whole number")


def _read_until(
    read: Callable[[Array | int], tuple[Array, Array]],
    starts: Array | int,
    interrupt: Callable[[], bool],
) -> tuple[Array, Array]:
    count, parts = starts if isinstance(starts, int) else len(starts), []
    for first in range(0, count, _READS_PER_INTERRUPT):
        size = min(_READS_PER_INTERRUPT, count - first)
        up, energies = read(size if isinstance(starts, int) else starts[first : first + size])
        kept = next((done for done in range(1, size + 1) if interrupt()), None)
        parts.append((up[:kept], energies[:kept]))
        if kept:
            break
    up, energies = map(np.concatenate, zip(*parts, strict=True))
    return up, energies


def _default_beta_range(network: thermal.Network) -> list[float]:
    """The range that dwave-samplers takes.

    At first, even the costliest flip is accepted half of the time. At last, the spins with the
    weakest bias or coupling have a 1% chance between them of being excited by it.
    """
    if not network.reach.any():
        return [0.1, 1.0]
    couplings, biases = np.abs(network.couplings), np.abs(network.biases)
    weakest = min(couplings.min(initial=np.inf), biases[biases > 0].min(initial=np.inf))
    excitable = biases == weakest
    for ends in (network.rows, network.columns):
        excitable[ends[couplings == weakest]] = True
    hot, cold = np.log(2) / network.reach.max(), np.log(100 * excitable.sum()) / weakest
    return [float(hot / 2), float(cold / 2)]


def _temperatures(kind: str, limits: Any, custom: Any, sweeps: int | None, hold: int) -> Array:
    """The temperature of each sweep."""
    hold = whole_number("num_sweeps_per_beta", hold)
    if (one_of("beta_schedule_type", kind, _SCHEDULES) == "custom") != (custom is not None):
        raise ValueError("beta_schedule and beta_schedule_type='custom' must be given together")
    if limits is not None and (limits := _betas("beta_range", limits)).shape != (2,):
        raise ValueError(f"beta_range has {len(limits)} values; expected the first and last beta")
    if custom is None:
        betas = _interpolated(kind, limits, 1000 if sweeps is None else sweeps, hold)
    else:
        betas = _betas("beta_schedule", custom)
        if sweeps not in (None, len(betas) * hold):
            raise ValueError(f"num_sweeps is {sweeps}; beta_schedule makes {len(betas) * hold}")
        if limits is not None and [*limits] != [*betas[:1], *betas[-1:]]:
            raise ValueError(f"beta_range is {limits}; expected the ends of beta_schedule, or None")
    check_allocation("the schedule", 8 * len(betas) * hold)
    with np.errstate(divide="ignore", over="ignore"):
        return np.repeat(1 / np.abs(betas), hold)


def _interpolated(kind: str, limits: Any, sweeps: int, hold: int) -> Array:
    count, extra = divmod(whole_number("num_sweeps", sweeps, 0), hold)
    if extra:
        raise ValueError(
            f"num_sweeps is {sweeps}; expected a multiple of num_sweeps_per_beta, {hold}"
        )
    if count == 1:
        return np.asarray(limits[1:])
    if np.isinf(limits).any() or (kind == "geometric" and not limits.all()):
        raise ValueError(f"beta_range is {limits}, which no {kind} schedule can span")
    check_allocation("the schedule", 8 * count)
    first, last = (np.log(limits) if kind == "geometric" else limits).tolist()
    steps = np.linspace(first, last, count)
    return np.exp(steps) if kind == "geometric" else steps


def _betas(name: str, given: Any) -> Array:
    try:
        betas = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        betas = np.array(np.nan)
    if betas.ndim != 1 or not (betas >= 0).all():
        raise ValueError(f"{name} is {given!r}; expected a sequence of numbers, 0 or more")
    return betas
