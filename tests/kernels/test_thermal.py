import itertools

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import expit

from hopfield.kernels import thermal
from hopfield.kernels.thermal import Network, Replicas
from hopfield.kernels.thermal.mixing import borrow_clusters
from hopfield.kernels.threads import use_threads

DRAWS = {
    np.int8: lambda rng, shape: rng.integers(-2, 3, shape) * 0.5,
    np.int16: lambda rng, shape: rng.integers(-200, 201, shape) / 200,
    np.float32: lambda rng, shape: rng.normal(0, 0.6, shape),
    np.float64: lambda rng, shape: rng.normal(0, 0.6, shape) * rng.choice([1e-9, 1, 1], shape),
}


def random_network(dtype, size, density=1.0, seed=0):
    rng = np.random.default_rng(seed)
    upper = np.triu(DRAWS[dtype](rng, (size, size)) * (rng.random((size, size)) < density), 1)
    return upper + upper.T, DRAWS[dtype](rng, size)


def energies(weights, biases, up):
    spins = 2.0 * up - 1
    return -0.5 * np.sum(spins @ weights * spins, 1) - spins @ biases


def descended(weights, biases, up, sweeps):
    spins = 2.0 * up - 1
    for _, spin in itertools.product(range(sweeps), range(len(biases))):
        fields = spins @ weights[spin] + biases[spin]
        spins[spins[:, spin] * fields < -1e-12, spin] *= -1
    return spins > 0


def all_states(size):
    return np.arange(2**size)[:, None] >> np.arange(size) & 1 == 1


def exact_chances(weights, biases, temperatures, acceptance, shuffled):
    """The chance of each state after the sweeps, starting with every spin down."""
    size = len(biases)
    spins, codes = 2.0 * all_states(size) - 1, np.arange(2**size)
    chances = 1.0 * (codes == 0)
    for temperature in temperatures:
        costs = 2 * spins * (spins @ weights.T + biases) / temperature
        flips = expit(-costs) if acceptance == "glauber" else np.exp(-np.maximum(costs, 0))
        for step in range(size):
            picks = range(size) if shuffled else [step]
            moved = [chances * flips[:, spin] for spin in picks]
            flows = [
                part[codes ^ 1 << spin] - part for spin, part in zip(picks, moved, strict=True)
            ]
            chances = chances + np.mean(flows, 0)
    return chances


def assert_frequencies(up, chances):
    counts = np.bincount(up @ 2 ** np.arange(up.shape[1]), minlength=len(chances))
    expected = chances * len(up)
    common = expected >= 5
    statistic = np.sum((counts - expected)[common] ** 2 / expected[common])
    assert stats.chi2.sf(statistic, common.sum() - 1) > 1e-4
    assert stats.poisson.sf(counts[~common].sum() - 1, max(expected[~common].sum(), 1e-9)) > 1e-4


@pytest.mark.parametrize("lanes", [1, 64])
@pytest.mark.parametrize(("size", "density"), [(45, 1.0), (1100, 0.004)])
@pytest.mark.parametrize("dtype", DRAWS)
def test_descent_and_energies_equal_the_plain_loop(dtype, size, density, lanes):
    weights, biases = random_network(dtype, size, density)
    network = Network.from_matrix(weights, biases)
    assert (network.dtype, network.full) == (dtype, density == 1)
    start = np.random.default_rng(1).random((lanes, size)) < 0.5
    replicas = Replicas(network, lanes, np.random.default_rng(2), start)
    replicas.descend(6)
    expected = descended(weights, biases, start, 6)
    np.testing.assert_array_equal(thermal.unpack(replicas.words), expected)
    np.testing.assert_allclose(replicas.energies(), energies(weights, biases, expected))


@pytest.mark.parametrize("count", [1, 64])
@pytest.mark.parametrize("acceptance", ["metropolis", "glauber"])
@pytest.mark.parametrize("dtype", DRAWS)
def test_a_schedule_gives_the_exact_chains_distribution(dtype, acceptance, count):
    weights, biases = random_network(dtype, 4, seed=3)
    copies, temperatures = 40_000 // count, np.array([3.0, 0.4, 1.0])
    network = Network.from_matrix(sparse.kron(sparse.eye(copies), weights), np.tile(biases, copies))
    start = np.zeros((count, 4 * copies), bool)
    up, _ = thermal.sample(network, start, temperatures, np.random.default_rng(0), acceptance)
    chances = exact_chances(weights, biases, temperatures, acceptance, False)
    assert_frequencies(up.reshape(-1, 4), chances)


@pytest.mark.parametrize("acceptance", ["metropolis", "glauber"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_equilibrium_is_boltzmanns(acceptance, shuffled):
    weights, biases = random_network(np.float32, 5)
    network, rng = Network.from_matrix(weights, biases), np.random.default_rng(0)
    up, _ = thermal.sample(network, 64 * 300, np.full(150, 1.2), rng, acceptance, shuffled)
    chances = np.exp(-energies(weights, biases, all_states(5)) / 1.2)
    assert_frequencies(up, chances / chances.sum())


@pytest.mark.parametrize(("size", "density", "dtype"), [(90, 0.2, np.int8), (530, 1, np.int16)])
@pytest.mark.parametrize("signs", [(-1, 1), (1, 1)])
def test_counting_neighbors_equals_the_plain_loop(signs, size, density, dtype):
    rng = np.random.default_rng(0)
    upper = np.triu(2 * rng.choice(signs, (size, size)) * (rng.random((size, size)) < density), 1)
    weights, biases = upper + upper.T, rng.choice([-3, 1], size)  # Odd fields leave no ties.
    network, start = Network.from_matrix(weights, biases), rng.random((300, size)) < 0.5
    assert (network.dtype, network.tallied_layout is not None) == (dtype, True)
    up, found = thermal.sample(network, start, np.zeros(3), rng)
    np.testing.assert_array_equal(up, descended(weights, biases, start, 3))
    np.testing.assert_allclose(found, energies(weights, biases, up))


def test_counting_neighbors_gives_the_exact_chains_distribution():
    rng = np.random.default_rng(0)
    upper = np.triu(rng.choice([-1, 1], (6, 6)), 1)
    weights, biases, temperatures = upper + upper.T, rng.integers(-1, 2, 6), np.array([5.0, 3.0])
    network, start = Network.from_matrix(weights, biases), np.zeros((256 * 100, 6), bool)
    assert network.tallied_layout is not None
    up, _ = thermal.sample(network, start, temperatures, rng)
    assert_frequencies(up, exact_chances(weights, biases, temperatures, "metropolis", False))


def test_random_picks_are_made_with_replacement():
    weights, biases = random_network(np.int8, 3)
    network, rng = Network.from_matrix(weights, biases), np.random.default_rng(0)
    start, once = np.zeros((1, 3), bool), np.ones(1)
    up = [thermal.sample(network, start, once, rng, "glauber", True)[0] for _ in range(1500)]
    assert_frequencies(np.concatenate(up), exact_chances(weights, biases, once, "glauber", True))


def test_asymmetric_couplings_act_one_way():
    weights, biases = np.array([[0, 1.0, 0], [-1, 0, 0.5], [0, 0, 0]]), np.array([0, 0.5, 0])
    network, temperatures = Network.from_matrix(weights, biases), np.ones(3)
    start = np.zeros((6400, 3), bool)
    up, _ = thermal.sample(network, start, temperatures, np.random.default_rng(0), "glauber")
    assert_frequencies(up, exact_chances(weights, biases, temperatures, "glauber", False))


@pytest.mark.parametrize("chance", [0.5, 0.02, 3e-4, 2e-5])
def test_replicas_are_independent_even_in_rare_events(chance):
    size, rounds, nothing = 1024, 2000, np.zeros(0, int)
    network = Network(nothing, nothing, nothing, -np.ones(size))
    replicas, counts, together = Replicas(network, 64, np.random.default_rng(0)), [], 0.0
    for _ in range(rounds):
        replicas.words = np.zeros(size, np.uint64)
        replicas.run(np.array([-2 / np.log(chance)]))
        words = replicas.words
        counts.append(np.bitwise_count(words).sum())
        together += np.bitwise_count(words & (words >> np.uint64(1))).sum()
    mean, variance = 64 * size * chance, 64 * size * chance * (1 - chance)
    assert np.mean(counts) == pytest.approx(mean, abs=4 * np.sqrt(variance / rounds))
    assert np.var(counts) / variance == pytest.approx(1, abs=0.3)
    correlation = (together / (rounds * 63 * size) - chance**2) / (chance * (1 - chance))
    assert abs(correlation) < 0.003


@pytest.mark.parametrize(("leaves", "weight"), [(127, 1), (128, 1), (1000, 1), (40_000, 2**31 - 1)])
def test_a_hubs_field_does_not_overflow(leaves, weight):
    spokes = np.arange(1, leaves + 1)
    network = Network(0 * spokes, spokes, np.full(leaves, weight), np.zeros(leaves + 1))
    start = np.arange(leaves + 1) > 0
    up, _ = thermal.sample(
        network, np.array([start, ~start]), np.zeros(1), np.random.default_rng(0)
    )
    assert up[0].all()
    assert not up[1].any()


def test_slices_and_threads_do_not_change_the_outcome():
    network = Network.from_matrix(*random_network(np.float32, 70, 0.2))
    temperatures = np.geomspace(3, 0.01, 60)
    whole, sliced = (Replicas(network, 64, np.random.default_rng(0)) for _ in range(2))
    whole.run(temperatures)
    for part in np.array_split(temperatures, 17):
        sliced.run(part)
    np.testing.assert_array_equal(whole.words, sliced.words)
    outcomes = []
    for threads in (1, 3):
        with use_threads(threads):
            outcomes.append(thermal.sample(network, 200, temperatures, np.random.default_rng(0))[0])
    np.testing.assert_array_equal(*outcomes)


def test_resampling_equals_the_plain_rule():
    network = Network.from_matrix(*random_network(np.int8, 30, 0.3))
    replicas = Replicas(network, 64, np.random.default_rng(0))
    before, found = thermal.unpack(replicas.words), replicas.energies()
    replicas.resample(found, 0.1, np.random.default_rng(1))
    shares = np.cumsum(np.exp(-0.1 * found))
    picks = (np.arange(64) + np.random.default_rng(1).random()) * shares[-1] / 64
    np.testing.assert_array_equal(
        thermal.unpack(replicas.words), before[shares.searchsorted(picks)]
    )


@pytest.mark.parametrize("seed", range(5))
def test_borrowing_clusters_equals_the_plain_loop(seed):
    weights, biases = random_network(np.float32, 80, 0.04, seed)
    ours, other = np.random.default_rng(seed).random((2, 80)) < 0.5
    differs, expected = ours != other, ours.copy()
    links = (weights != 0) & (differs[:, None] == differs)
    count, clusters = sparse.csgraph.connected_components(links)
    for cluster in range(count):
        options = np.array([expected ^ (clusters == cluster), expected])
        expected = options[energies(weights, biases, options).argmin()]
    matrix, spins = sparse.csr_array(weights), 2 * ours.astype(np.int8) - 1
    donor, queue = other.astype(np.uint8), np.empty(81, np.uint32)
    borrow_clusters(matrix.indptr, matrix.indices, matrix.data, biases, spins, donor, queue)
    np.testing.assert_array_equal(spins > 0, expected)
