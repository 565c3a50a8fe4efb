import numpy as np
import pytest
from scipy import sparse

import hopfield as hf
from hopfield import analysis, damage

pytestmark = pytest.mark.filterwarnings("ignore::hopfield.damage.RepairWarning")

DEAD = [3, 17, 40]
PATTERNS = np.random.default_rng(0).choice([-1, 1], (5, 64))
OFF_DIAGONAL = ~np.eye(64, dtype=bool)
HARMS = {
    "kill": lambda memory: damage.kill(memory, DEAD),
    "prune": lambda memory: damage.prune(memory, 0.2),
    "noise": lambda memory: damage.add_noise(memory, 0.1),
    "quantize": lambda memory: damage.quantize(memory, 16),
}


def stored(rule, patterns=PATTERNS):
    return hf.Hopfield(rule).store(patterns)


def dense(memory):
    weights = memory.weights
    return weights.toarray() if sparse.issparse(weights) else weights


@pytest.fixture(params=["hebb", "storkey", "projection", "ridge", "asymmetric", "sparse", "ring"])
def memory(request):
    if request.param in hf.rules.RULES:
        return stored(request.param)
    matrix = np.random.default_rng(1).normal(size=(64, 64))
    if request.param == "ring":
        matrix = np.triu(np.tril(matrix + matrix.T, 5), -5)
    return hf.Hopfield.from_weights(
        matrix if request.param == "asymmetric" else sparse.csr_array(matrix)
    )


def test_kill_zeroes_rows_and_columns(memory):
    expected = dense(memory)
    expected[DEAD] = expected[:, DEAD] = 0
    hurt = damage.kill(memory, DEAD)
    assert np.allclose(dense(hurt), expected, rtol=0, atol=1e-13)
    assert damage.killed(hurt).tolist() == DEAD
    assert not damage.killed(memory).size


@pytest.mark.parametrize("rule", ["hebb", "projection", "ridge"])
def test_killed_neurons_stay_out_of_recall(rule):
    cues = np.tile(hf.corrupt(PATTERNS, flips=0.1), (20, 1))
    cues[:, DEAD] = np.random.default_rng(2).choice([-1, 1], (100, 3))
    expected = np.tile(PATTERNS, (20, 1))
    expected[:, DEAD] = cues[:, DEAD]
    assert np.array_equal(damage.kill(stored(rule), DEAD).recall(cues).states, expected)


@pytest.mark.parametrize("rule", ["hebb", "projection", "ridge"])
def test_the_factors_depend_on_the_surviving_weights_alone(rule):
    """The same weights from other patterns give the same arrays, so those betray no pattern."""
    one, other = (damage.kill(stored(rule, rows), DEAD) for rows in (PATTERNS, -PATTERNS[::-1]))
    assert np.allclose(one.couplings.left, other.couplings.left)
    assert np.allclose(one.couplings.right, other.couplings.right)


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_memory_is_new_and_saves_no_patterns(memory, harm, tmp_path):
    before = dense(memory)
    hurt = HARMS[harm](memory)
    hurt.save(tmp_path / "hurt.npz")
    loaded = hf.load(tmp_path / "hurt.npz")
    assert np.array_equal(dense(memory), before)
    assert not memory.metadata
    assert len(loaded) == 0
    assert "patterns" not in np.load(tmp_path / "hurt.npz")
    assert np.array_equal(dense(loaded), dense(hurt))
    assert np.allclose(before, before.T) == np.allclose(dense(hurt), dense(hurt).T)
    assert np.array_equal(*(one.recall(PATTERNS, max_steps=5).states for one in (loaded, hurt)))


@pytest.mark.parametrize("harm", ["prune", "noise", "quantize"])
def test_what_is_gone_stays_gone(memory, harm):
    hurt = damage.prune(damage.kill(memory, DEAD), 0.3, by="random")
    worse = dense(HARMS[harm](hurt))
    assert not worse[dense(hurt) == 0].any()
    assert np.array_equal(worse.diagonal(), dense(hurt).diagonal())


@pytest.mark.parametrize("by", ["weakest", "random"])
def test_prune_cuts_its_share(memory, by):
    before, after = (dense(one)[OFF_DIAGONAL] for one in (memory, damage.prune(memory, 0.4, by=by)))
    present, kept = np.abs(before) > 1e-12, after != 0
    assert kept.sum() / present.sum() == pytest.approx(0.6, abs=0.01)
    assert np.allclose(after[kept], before[kept])
    assert (np.abs(before[~kept]).max() <= np.abs(before[kept]).min() + 1e-12) == (by == "weakest")


def test_noise_has_its_size_and_its_seed():
    memory = stored("projection")
    before, after = (one.weights[OFF_DIAGONAL] for one in (memory, damage.add_noise(memory, 0.5)))
    assert (after - before).std() == pytest.approx(0.5 * np.sqrt(np.mean(before**2)), rel=0.05)
    assert np.array_equal(damage.add_noise(memory, 0.5).weights[OFF_DIAGONAL], after)
    assert not np.allclose(damage.add_noise(memory, 0.5, seed=1).weights[OFF_DIAGONAL], after)


# The least mean squared errors of evenly spaced levels on a unit Gaussian (Max 1960).
@pytest.mark.parametrize(("levels", "error"), [(2, 0.3634), (3, 0.1902), (4, 0.1188), (16, 0.0115)])
def test_quantize_finds_the_best_step(levels, error):
    matrix = np.random.default_rng(0).normal(size=(200, 200))
    weights = damage.quantize(hf.Hopfield.from_weights(matrix), levels).weights
    between = ~np.eye(200, dtype=bool)
    assert len(np.unique(weights[between])) == levels
    assert np.mean((weights - matrix)[between] ** 2) == pytest.approx(error, rel=0.05)


@pytest.mark.parametrize(
    ("count", "share", "expected"),
    [(40, 0.5, 83), (40, 0.7, 74), (120, 0.3, 32), (120, 0.5, 17)],
)
def test_radii_after_pruning(count, share, expected):
    patterns = np.random.default_rng(0).choice([-1, 1], (count, 256))
    memory = stored("projection", patterns)
    radii = analysis.radius(damage.prune(memory, share), patterns[:40], update="sync")
    assert radii.mean() == pytest.approx(expected, abs=4)


@pytest.mark.parametrize(("count", "most"), [(40, 73), (120, 0)])
def test_random_pruning_does_more_harm(count, most):
    patterns = np.random.default_rng(0).choice([-1, 1], (count, 256))
    hurt = damage.prune(stored("projection", patterns), 0.3, by="random")
    radii = analysis.radius(hurt, patterns[:40], trials=20, update="sync")
    assert radii.min() == 0
    assert radii.mean() <= most


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory: damage.kill(memory, [64]), "no neuron 64"),
        (lambda memory: damage.kill(memory, [0.5]), "flat indices"),
        (lambda memory: damage.kill(memory, [[1, 2], [3, 4]]), "flat indices"),
        (lambda memory: damage.kill(memory, [True, False]), "booleans of shape"),
        (lambda memory: damage.kill(hf.Hopfield(), [0]), "empty"),
        (lambda memory: damage.kill(hf.DenseMemory().store(PATTERNS), [0]), "pairwise"),
        (lambda memory: damage.prune(memory, 30), "share"),
        (lambda memory: damage.prune(memory, 0.3, by="strongest"), "weakest"),
        (lambda memory: damage.add_noise(memory, -1), "size"),
        (lambda memory: damage.quantize(memory, 1), "levels"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(stored("projection"))
