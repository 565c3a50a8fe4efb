import numpy as np
import pytest
from sklearn.datasets import load_digits

import hopfield as hf
from hopfield import rules
from tests.memories.plain import flipped, random_signs


def weights(rule, patterns, **options):
    return hf.Hopfield(rule).store(patterns, check=False, **options).weights


def hollow(matrix):
    return matrix - np.diag(matrix.diagonal())


@pytest.fixture(scope="module")
def digits():
    """Ten correlated 32×32 images."""
    return np.where(load_digits().images[:10].repeat(4, axis=1).repeat(4, axis=2) > 7, 1, -1)


def test_hebb_adds_the_patterns_matrices():
    first, second, rule = [1, -1, 1, 1], [1, 1, -1, 1], rules.Hebb(scale="none")
    both = weights(rule, [first, second])
    np.testing.assert_array_equal(both, [[0, 0, 0, 2], [0, 0, -2, 0], [0, -2, 0, 0], [2, 0, 0, 0]])
    np.testing.assert_array_equal(both, weights(rule, [first]) + weights(rule, [second]))


@pytest.mark.parametrize(("scale", "factor"), [("neurons", 1 / 9), ("patterns", 1 / 4), (0.5, 0.5)])
def test_hebb_scalings_and_strengths(scale, factor):
    patterns, strengths = random_signs(0, 4, 9), np.array([2, 0.5, 1, 1])
    memory = hf.Hopfield(rules.Hebb(scale)).store(patterns[:2], strengths=[2, 0.5], check=False)
    memory.store(patterns[2:], check=False)
    expected = hollow(patterns.T * strengths @ patterns * factor)
    np.testing.assert_allclose(memory.weights, expected, atol=1e-12)
    expected = weights(rules.Hebb(scale), patterns[1:], strengths=strengths[1:])
    np.testing.assert_allclose(memory.forget(0).weights, expected, atol=1e-12)


def test_only_hebb_takes_strengths():
    with pytest.raises(ValueError, match="no strengths"):
        hf.Hopfield().store([[1, -1]], strengths=[2])


@pytest.mark.parametrize("count", [128, 70_000])
def test_no_sum_wraps(count):
    np.testing.assert_allclose(weights("hebb", np.ones((count, 4), np.int8))[0, 1], count / 4)


def test_storkey_on_two_patterns():
    row = weights("storkey", [[1, 1, -1, -1], [1, -1, 1, -1]])[0]
    np.testing.assert_allclose(row, [0, 0, 0, -0.75], atol=1e-12)


@pytest.mark.parametrize(("count", "neurons"), [(5, 20), (70, 150), (90, 30)])
def test_storkey_follows_its_definition(count, neurons):
    patterns, expected = random_signs(0, count, neurons), np.zeros((neurons, neurons))
    for pattern in patterns:
        local = (expected @ pattern)[:, None] - expected * pattern  # Leaves out neuron j.
        change = np.outer(pattern, pattern) - pattern[:, None] * local.T - local * pattern
        expected = hollow(expected + change / neurons)
    np.testing.assert_allclose(weights("storkey", patterns), expected, atol=1e-10)


@pytest.mark.parametrize("count", [5, 29, 50])
@pytest.mark.parametrize("dependent", [False, True])
def test_projection_at_once_and_by_greville(count, dependent):
    patterns = random_signs(0, count, 30)
    if dependent:
        patterns[2], patterns[3], patterns[4, 1:] = patterns[0], -patterns[1], patterns[0, 1:]
    projector = np.linalg.pinv(patterns) @ patterns
    one_by_one = hf.Hopfield("projection")
    for pattern in patterns:
        one_by_one.store([pattern])
    for memory in (one_by_one, hf.Hopfield("projection").store(patterns)):
        np.testing.assert_allclose(memory.couplings.raw(), projector, atol=1e-9)
        desaturated = projector - 0.9 * np.diag(projector.diagonal())
        np.testing.assert_allclose(memory.weights, desaturated, atol=1e-9)
        assert memory.unstable().size == 0


@pytest.mark.parametrize("count", [10, 60])
def test_ridge_follows_its_definition(count):
    patterns = random_signs(0, count, 50)
    full = (
        patterns.T @ np.linalg.inv(patterns @ patterns.T + 0.03 * count * np.eye(count)) @ patterns
    )
    needy = (patterns @ hollow(full) * patterns <= 0).any(axis=0)
    expected = hollow(full) + np.diag(0.1 * full.diagonal() * needy)
    np.testing.assert_allclose(weights("ridge", patterns), expected, atol=1e-10)


@pytest.mark.parametrize("size", [2, 3, 8, 20, 150])
def test_the_default_rule_holds_the_rows_of_an_identity_matrix(size):
    assert set(hf.Hopfield().store(np.eye(size)).recall(np.eye(size)).steps) == {0}


def test_the_default_rule_holds_every_small_set():
    for seed in range(150):
        patterns = random_signs(seed, 2 + seed % 4, 3 + seed % 7) > 0
        assert hf.Hopfield().store(patterns).unstable().size == 0


def test_one_hot_patterns_need_more_than_hebb():
    patterns = np.eye(8)[:3]
    assert hf.Hopfield("projection").store(patterns).unstable().size == 0
    with pytest.warns(hf.CapacityWarning, match="3 of 3 stored patterns.*projection"):
        memory = hf.Hopfield("hebb").store(patterns)
    assert list(memory.unstable()) == [0, 1, 2]


def test_digits_are_recalled_by_default_and_not_by_hebb(digits):
    cues = flipped(digits, 0.1)
    assert list(hf.Hopfield().store(digits).recall(cues).index) == list(range(10))
    with pytest.warns(hf.CapacityWarning):
        memory = hf.Hopfield("hebb").store(digits)
    assert "recalled" not in memory.recall(cues).status


def test_a_function_is_a_rule_and_is_passed_to_load_again(tmp_path):
    def clipped(patterns):
        return hollow(np.sign(patterns.T @ patterns))

    patterns = random_signs(0, 4, 80)
    hf.Hopfield(clipped).store(patterns[:3]).save(tmp_path / "memory.npz")
    with pytest.raises(ValueError, match=r"own rule \(clipped\).*rule="):
        hf.load(tmp_path / "memory.npz")
    memory = hf.load(tmp_path / "memory.npz", rule=clipped).store(patterns[3:])
    np.testing.assert_array_equal(memory.weights, clipped(patterns))


def test_a_failing_rule_leaves_the_memory_as_it_was():
    memory = hf.Hopfield(lambda patterns: np.eye(2 + len(patterns))).store([[1, -1, 1]])
    with pytest.raises(ValueError, match="expected 3×3"):
        memory.store([[1, 1, -1]])
    assert len(memory) == 1
