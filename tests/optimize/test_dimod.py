import unittest

import dimod
import dimod.testing
import numpy as np
import pytest

from hopfield.dimod import HopfieldSampler

SAMPLER = HopfieldSampler()
PAIR = dimod.BQM({"a": 0.5, ("b", 1): 0}, {("a", ("b", 1)): -1}, 3, "SPIN")


@dimod.testing.load_sampler_bqm_tests(HopfieldSampler)
class TestConformance(unittest.TestCase):
    pass


def test_api():
    dimod.testing.assert_sampler_api(SAMPLER)
    assert len(SAMPLER.parameters) == 12
    assert SAMPLER.parameters["beta_schedule_type"] == list(SAMPLER.properties)
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        SAMPLER.sample(PAIR, annealing_time=20)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_the_exact_solver(vartype, seed):
    labels = [3, "x", (0, 1), frozenset("q"), *"abcdefg"]
    bqm = dimod.generators.gnp_random_bqm(labels, 0.6, vartype, random_state=seed)
    bqm.add_linear_from((label, -1.0) for label in labels[::2])
    samples = SAMPLER.sample(bqm, num_reads=70, num_sweeps=100, seed=seed)
    dimod.testing.assert_sampleset_energies(samples, bqm, precision=10)
    assert len(samples) == 70
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)


@pytest.mark.parametrize("randomize_order", [False, True])
@pytest.mark.parametrize("criteria", ["Metropolis", "Gibbs"])
def test_a_warm_schedule_gives_boltzmann_samples_and_no_quench(criteria, randomize_order):
    samples = SAMPLER.sample(
        PAIR,
        num_reads=6400,
        beta_schedule_type="custom",
        beta_schedule=[0, 0.7],
        num_sweeps_per_beta=30,
        seed=0,
        randomize_order=randomize_order,
        proposal_acceptance_criteria=criteria,
    )
    energies = dimod.ExactSolver().sample(PAIR).record.energy
    mean = np.average(energies, weights=np.exp(-0.7 * energies))
    assert samples.record.energy.mean() == pytest.approx(mean, abs=0.04)


def test_default_range_and_info():
    info = SAMPLER.sample(PAIR).info
    assert info["beta_range"] == pytest.approx([np.log(2) / 3, np.log(100)])
    assert set(info["timing"]) == {"preprocessing_ns", "sampling_ns", "postprocessing_ns"}


def test_initial_states_in_either_coding_and_any_order():
    states = ([[1, 0], [0, 0]], [("b", 1), "a"])
    tiled = SAMPLER.sample(
        PAIR, num_reads=3, num_sweeps=0, initial_states=states, initial_states_generator="tile"
    )
    rows = [(row["a"], row["b", 1]) for row in tiled.samples(sorted_by=None)]
    assert rows == [(-1, 1), (-1, -1), (-1, 1)]
    assert len(SAMPLER.sample(PAIR, initial_states=states)) == 2


def test_seed_and_interrupt():
    bqm, calls = dimod.generators.ran_r(1, 30, seed=0), iter(range(1, 999))
    settings = {"num_reads": 300, "num_sweeps": 3, "seed": 2**32 - 1}
    whole = SAMPLER.sample(bqm, **settings)
    cut = SAMPLER.sample(bqm, interrupt_function=lambda: next(calls) == 150, **settings)
    np.testing.assert_array_equal(cut.record.sample, whole.record.sample[:150])


@pytest.mark.parametrize(
    ("error", "wrong"),
    [
        (TypeError, {"seed": 1.5}),
        (TypeError, {"num_reads": "3"}),
        (TypeError, {"interrupt_function": 3}),
        (ValueError, {"num_reads": 0}),
        (ValueError, {"num_reads": 10**12}),
        (ValueError, {"num_sweeps": 10, "num_sweeps_per_beta": 3}),
        (ValueError, {"num_sweeps": 10**12}),
        (ValueError, {"beta_range": (0, 1)}),
        (ValueError, {"beta_range": (1, 2, 3)}),
        (ValueError, {"beta_schedule": [1]}),
        (ValueError, {"beta_schedule_type": "custom"}),
        (ValueError, {"beta_schedule_type": "custom", "beta_schedule": [-1]}),
        (ValueError, {"beta_schedule_type": "custom", "beta_schedule": [1], "num_sweeps": 2}),
        (ValueError, {"beta_schedule_type": "custom", "beta_schedule": [1], "beta_range": (1, 2)}),
        (ValueError, {"proposal_acceptance_criteria": "other"}),
        (ValueError, {"initial_states_generator": "none"}),
        (ValueError, {"initial_states": {"a": 1}}),
    ],
)
def test_bad_arguments(error, wrong):
    with pytest.raises(error):
        SAMPLER.sample(PAIR, **wrong)
