"""The formulas give the published figures, and networks do what the formulas say."""

import math

import numpy as np
import pytest
from scipy import special

import hopfield as hf
from hopfield import analysis
from hopfield.analysis import theory

approx = pytest.approx


def signs(*shape, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], shape)


def test_the_replica_equations_give_the_critical_load():
    y = np.linspace(0.5, 3, 100_001)
    closed = ((special.erf(y) / y - 2 / math.sqrt(math.pi) * np.exp(-(y**2))) ** 2 / 2).max()
    assert theory.critical_load() == approx(closed, abs=1e-8) == approx(0.1379, abs=1e-4)
    assert theory.retrieval_overlap([0, closed - 1e-8, 0.14]) == approx([1, 0.967, 0], abs=1e-3)


def test_the_retrieval_phase_closes_at_temperature_one():
    loads = theory.critical_load(np.linspace(0.1, 1, 10))
    assert (np.diff(loads) < 0).all()
    assert loads[-1] == 0
    assert theory.critical_load(0.99) == approx((0.01 / 1.95) ** 2, rel=0.03)  # T = 1 − 1.95√α
    assert theory.glass_temperature(0.04) == approx(1.2)


def test_the_figures_for_few_patterns():
    overlaps = theory.magnetization([0, 0.5, 0.8, 0.9, 1, 2])
    assert overlaps == approx([1, 0.9575, 0.7104, 0.5254, 0, 0], abs=1e-4)
    assert theory.mixture_overlap([3, 5, 7]) == approx([1 / 2, 3 / 8, 5 / 16])
    assert theory.mixture_temperature([3, 5, 7]) == approx([0.46, 0.385, 0.345], abs=0.005)


def test_the_capacity_formulas():
    assert theory.error_free_capacity(256, [False, True]) == approx([23.08, 11.54], abs=0.01)
    assert theory.storkey_capacity(256) == approx(76.9, abs=0.1)
    assert theory.dense_capacity(100, 3) == approx(362, abs=0.5)
    assert theory.dense_capacity(20) == approx(1024)
    assert theory.dense_capacity(10**6) == math.inf
    assert theory.gardner_load([0, 1]) == approx([2, 0.5196], abs=1e-4)
    assert theory.separable_share(50, [50, 75, 100, 125]) == approx(
        [1, 0.998, 0.5, 0.012], abs=1e-3
    )


@pytest.mark.parametrize(
    ("formula", "argument"),
    [
        (theory.magnetization, -1),
        (theory.critical_load, math.nan),
        (theory.dense_capacity, 1),
        (theory.mixture_overlap, 4),
        (theory.critical_noise, "a"),
    ],
)
def test_a_formula_refuses_what_is_outside_its_domain(formula, argument):
    with pytest.raises(ValueError, match="expected"):
        formula(argument)


def test_hebb_collapses_near_the_critical_load():
    """A finite network holds out a little longer: within 0.03 at N = 1,500, and more at 500."""
    loads = [0.1, 0.138, 0.15, 0.17, 0.2]
    small, large = (
        analysis.capacity(hf.Hopfield("hebb"), neurons, loads, trials=3, cues=48)["success"]
        for neurons in (500, 1500)
    )
    assert large[[0, 1, 4]] == approx([1, 0.94, 0.05], abs=0.07)
    halfway = [np.interp(-0.5, -shares, loads) for shares in (small, large)]
    assert theory.critical_load() < halfway[1] < theory.critical_load() + 0.03
    assert halfway[1] < halfway[0]


def exactly_stable(memory, neurons, counts, **settings):
    loads = np.divide(counts, neurons)
    return analysis.capacity(memory, neurons, loads, overlap=1, max_steps=1, **settings)


def test_hebb_keeps_all_or_most_patterns_at_its_error_free_capacities():
    counts = theory.error_free_capacity(256, [True, False]).astype(int)
    table = exactly_stable(hf.Hopfield("hebb"), 256, counts, trials=100)
    assert table["success"] == approx([1, 0.936], abs=0.025)
    assert table["success"] == approx(theory.stable_share(256, counts), abs=0.03)
    assert (table.trials == 1).mean(axis=1) == approx([1, 0.22], abs=0.12)


def test_storkey_holds_what_hebb_cannot():
    counts = [60, round(theory.storkey_capacity(256))]
    hebb, storkey = (exactly_stable(hf.Hopfield(rule), 256, counts) for rule in ("hebb", "storkey"))
    assert (storkey["low"] > 0.93).all()
    assert (hebb["high"] < 0.2).all()


@pytest.mark.parametrize(
    ("degree", "recalls"), [(2, 0), (3, 0), (5, 1), (6, 1), (10, 1), (None, 1)]
)
def test_krotov_and_hopfields_2000_patterns_in_100_neurons(degree, recalls):
    table = analysis.capacity(hf.DenseMemory(degree), 100, [20], 0.1, 1, trials=1, cues=50)
    assert table["success"][0] == approx(recalls, abs=0.04)
    assert (theory.dense_capacity(100, degree) > 2000) == recalls


def test_a_cubic_memory_follows_its_crosstalk():
    counts = [181, 362, 500]
    table = exactly_stable(hf.DenseMemory(3), 100, counts, trials=12, cues=200)
    assert table["success"] == approx(theory.stable_share(100, counts, 3), abs=0.05)


def test_the_exponential_memory_finds_the_nearest_pattern():
    noises = [0.2, 0.3, 0.35, 0.4]
    table = analysis.robustness(hf.DenseMemory(), 100, 1, noises, trials=6)
    assert table["success"] == approx(theory.nearest_share(100, 100, noises), abs=0.08)


def test_hebbs_basins_end_near_the_critical_noise():
    edge = theory.critical_noise(0.05)
    table = analysis.robustness(
        hf.Hopfield("hebb"), 1000, 0.05, [edge - 0.1, edge + 0.04], trials=2, update="sync"
    )
    assert table["success"] == approx([1, 0], abs=0.1)


def test_the_overlap_at_a_temperature_is_the_mean_fields():
    heats = [0.5, 0.8, 1.3]
    table = analysis.phase_diagram(hf.Hopfield("hebb"), 4000, [1 / 2000], heats, sweeps=40)
    assert table["overlap"] == approx(theory.magnetization(heats), abs=0.04)


def test_the_phase_diagram_shows_retrieval_only_below_the_line():
    table = analysis.phase_diagram(hf.Hopfield("hebb"), 600, [0.02, 0.12], [0.1, 0.5, 1.1], cues=4)
    predicted = theory.retrieval_overlap(table["load"], table["temperature"])
    assert (predicted > 0).tolist() == [True, True, False, True, False, False]
    assert table["overlap"] == approx(predicted, abs=0.2)


@pytest.mark.parametrize(("temperature", "left"), [(0.3, [0.48] * 3), (0.55, [0, 0, 0.94])])
def test_a_mixture_survives_only_in_the_cold(temperature, left):
    patterns = signs(3, 10_000)
    starts = np.tile(analysis.mixture(patterns), (4, 1))
    ends = hf.Hopfield("hebb").store(patterns).sample(starts, temperature, 150, seed=0)
    assert np.sort(ends @ patterns.T / 10_000) == approx(np.tile(left, (4, 1)), abs=0.07)


def test_a_capacity_is_drawn_over_any_grid_of_sizes():
    sizes = np.logspace(2, 4, 4)
    assert theory.error_free_capacity(sizes) == approx(sizes / (2 * np.log(sizes)))
    assert theory.storkey_capacity(sizes) == approx(sizes / np.sqrt(2 * np.log(sizes)))
