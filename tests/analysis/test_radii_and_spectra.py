import numpy as np
import pytest
from scipy import sparse

import hopfield as hf
from hopfield import analysis


def signs(count, neurons=256):
    return np.random.default_rng(count).choice([-1, 1], (count, neurons))


@pytest.mark.parametrize(
    ("update", "desaturation", "expected"),
    [
        ("sync", 1, [78, 54, 20, 0, 0, 0]),
        ("sync", 0.1, [87, 70, 51, 34, 15, 8]),
        ("sync", 0, [85, 69, 51, 27, 9, 4]),
        ("async", 0.1, [77, 57, 36, 26, 14, 8]),
    ],
)
def test_radii_of_the_projection_rule(update, desaturation, expected):
    radii = []
    for count in (40, 64, 96, 120, 154, 180):
        memory = hf.Hopfield(hf.rules.Projection(desaturation)).store(signs(count))
        radii.append(analysis.radius(memory, signs(count)[:24], trials=20, update=update).mean())
    assert radii == pytest.approx(expected, abs=4)


@pytest.mark.parametrize("values", [(-1, 1), (0, 255), (False, True)])
def test_one_pattern_returns_from_anything_under_half(values):
    picture = np.where(signs(1, 63) > 0, values[1], values[0]).reshape(1, 7, 9)
    memory = hf.Hopfield(hf.rules.Hebb(self_weights=True)).store(picture)
    assert analysis.radius(memory, update="sync").tolist() == [31]
    assert analysis.radius(memory, picture[0], update="sync") == 31
    assert analysis.radius(memory, spare=range(10, 63)).tolist() == [10]


def test_two_patterns_of_a_dense_memory_share_the_space():
    memory = hf.DenseMemory().store([[1] * 41, [-1] * 41])
    assert analysis.radius(memory, update="sync").tolist() == [20, 20]


def test_no_radius_without_rest():
    swinging = hf.Hopfield.from_weights(-np.eye(4))
    assert analysis.radius(swinging, [[1, 1, -1, 1]], update="sync").tolist() == [0]


def test_the_seed_decides():
    memory = hf.Hopfield().store(signs(8, 64))
    first, same, other = (analysis.radius(memory, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


def test_radius_refuses_what_it_cannot_measure():
    with pytest.raises(ValueError, match="discrete"):
        analysis.radius(hf.ModernHopfield().store(signs(2)))
    with pytest.raises(ValueError, match="no patterns"):
        analysis.radius(hf.Hopfield.from_weights(np.eye(3)))
    with pytest.raises(ValueError, match="unknown"):
        analysis.radius(hf.Hopfield.from_weights(np.eye(3)), [[1, np.nan, 1]])


@pytest.mark.parametrize("rule", ["hebb", "storkey", "projection", "ridge"])
def test_spectrum_from_factors(rule):
    memory = hf.Hopfield(rule).store(signs(5, 64))
    for raw, matrix in ((True, memory.couplings.raw()), (False, memory.weights)):
        values = analysis.spectrum(memory, raw=raw)
        assert values.dtype == float
        assert np.allclose(values, np.linalg.eigvalsh(matrix)[::-1])


def test_spectrum_of_a_matrix():
    assert np.allclose(analysis.spectrum([[0, 1], [-1, 0]]), [1j, -1j])
    assert np.allclose(analysis.spectrum(sparse.csr_array([[0, 2], [2, 0]])), [2, -2])
    with pytest.raises(ValueError, match="matrix of weights"):
        analysis.spectrum(hf.DenseMemory())
