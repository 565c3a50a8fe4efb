import math
import pickle
from contextlib import nullcontext

import numpy as np
import pytest
from sklearn.datasets import load_digits

import hopfield as hf
from hopfield import analysis, damage

METHODS = pytest.mark.parametrize("method", ["exact", "retrain"])


class Case:
    def __init__(self, count, killed, neurons=256, seed=0, patterns=None, dead=None):
        random = np.random.default_rng(seed)
        self.patterns = random.choice([-1, 1], (count, neurons)) if patterns is None else patterns
        self.dead = random.choice(neurons, killed, replace=False) if dead is None else dead
        self.memory = hf.Hopfield("projection").store(self.patterns)
        self.projector = projector(self.memory.patterns)
        self.hurt = damage.kill(self.memory, self.dead)
        self.chosen = damage.choose_reminders(self.patterns, self.dead)
        self.reminders = self.patterns[self.chosen]

    def surviving(self, dtype=np.float64):
        matrix = self.projector.astype(dtype)
        matrix[self.dead] = matrix[:, self.dead] = 0
        return matrix

    def error(self, healed):
        return np.abs(healed.couplings.raw() - self.projector).max()


def projector(patterns):
    signs = np.where(patterns > 0, 1.0, -1.0).reshape(len(patterns), -1)
    return np.linalg.pinv(signs, 1e-10) @ signs


@pytest.fixture(scope="module")
def paper():
    return Case(120, 40)


@pytest.fixture(scope="module")
def small():
    return Case(40, 10)


@METHODS
def test_forty_reminders_restore_the_papers_memory(paper, method):
    healed = damage.repair(paper.hurt, paper.reminders, method)
    assert len(paper.reminders) == damage.reminders_needed(paper.hurt) == 40
    assert np.abs(healed.weights - paper.memory.weights).max() < 1e-12
    assert len(healed) == 0
    before, after = (
        analysis.radius(memory, paper.patterns[::4], trials=20, seed=seed).mean()
        for seed, memory in enumerate((paper.memory, healed))
    )
    assert after == pytest.approx(before, rel=0.1)


@METHODS
@pytest.mark.parametrize(
    ("count", "killed", "neurons"),
    [
        (1, 1, 8),
        (10, 30, 100),  # More killed than patterns.
        (30, 30, 100),
        (70, 30, 100),  # As many patterns as survivors.
        (90, 30, 100),  # More.
        (50, 70, 100),  # Both.
        (120, 9, 100),  # The projector is the identity.
        (5, 40, 40),
        (5, 0, 40),
        (12, 5, 400),  # A dense matrix of this shape is probed, not decomposed.
    ],
)
def test_any_number_of_killed_neurons(count, killed, neurons, method):
    for seed in range(4):
        case = Case(count, killed, neurons, seed)
        assert len(case.chosen) == damage.reminders_needed(case.hurt) <= min(count, killed)
        from_matrix = damage.kill(hf.Hopfield.from_weights(case.projector), case.dead)
        for hurt in (case.hurt, from_matrix, hf.Hopfield.from_weights(case.surviving())):
            for reminders in (case.reminders, case.patterns):
                assert case.error(damage.repair(hurt, reminders, method)) < 1e-9


@METHODS
@pytest.mark.parametrize("count", [25, 45, 300])
def test_correlated_images_with_a_block_killed(count, method):
    images = load_digits().images[:count] > 7
    block = np.zeros((8, 8), bool)
    block[1:5, :4] = True
    case = Case(count, 16, patterns=images, dead=block)
    healed = damage.repair(case.hurt, case.reminders, method)
    assert len(case.chosen) < block.sum()  # Some of these pixels are never lit.
    assert case.error(healed) < 1e-9
    assert np.array_equal(healed.recall(images).states, images)


def test_patterns_that_differ_only_in_killed_neurons():
    patterns = np.random.default_rng(0).choice([-1, 1], (12, 64))
    patterns[1, 4:] = patterns[0, 4:]
    patterns[1, :4] = -patterns[0, :4]
    case = Case(12, 4, patterns=patterns, dead=np.arange(4))
    assert case.error(damage.repair(case.hurt, case.reminders)) < 1e-12


@METHODS
@pytest.mark.parametrize("sizes", [(120, 40, 256), (90, 30, 100), (12, 5, 400)])
def test_single_precision_weights(sizes, method):
    case = Case(*sizes)
    hurt = hf.Hopfield.from_weights(case.surviving(np.float32))
    for reminders in (case.reminders, case.patterns):
        healed = damage.repair(hurt, reminders, method)
        assert case.error(healed) < 1e-5
    again = damage.repair(damage.kill(healed, [0, 1, 2]), case.patterns, method)
    assert case.error(again) < 1e-5
    stranger = case.reminders.copy()
    stranger[2, case.dead[0]] *= -1
    with pytest.raises(damage.StrangerError):
        damage.repair(hurt, stranger, method)


@METHODS
def test_save_load_and_kill_again(small, method, tmp_path):
    def reloaded(memory):
        memory.save(tmp_path / "memory.npz")
        return hf.load(tmp_path / "memory.npz")

    more = [0, 1, 2, 3, 4]
    twice = reloaded(damage.kill(reloaded(small.hurt), more))
    assert np.array_equal(damage.killed(twice), np.union1d(small.dead, more))
    healed = damage.repair(twice, small.patterns, method)
    for neurons in (np.arange(230), more):
        hurt = reloaded(damage.kill(reloaded(healed), neurons))
        chosen = damage.choose_reminders(small.patterns, neurons)
        healed = damage.repair(hurt, small.patterns[chosen], method)
        assert small.error(healed) < 1e-9


def test_the_answer_takes_the_reminders_shape_and_coding(small):
    pictures = np.where(small.patterns > 0, 255, 0).astype(np.uint8).reshape(-1, 16, 16)
    healed = damage.repair(hf.Hopfield.from_weights(small.surviving()), pictures[small.chosen])
    result = healed.recall(hf.corrupt(pictures, flips=0.1))
    assert result.states.dtype == np.uint8
    assert np.array_equal(result.states, pictures)
    assert set(result.status) == {"settled"}
    assert healed.rule == hf.rules.Projection()


def test_thresholds_desaturation_and_metadata_come_back(small):
    memory = hf.Hopfield(hf.rules.Projection(0.3), thresholds=0.01).store(small.patterns)
    memory.metadata["note"] = ["mine"]
    healed = damage.repair(damage.kill(memory, small.dead), small.reminders)
    assert np.allclose(healed.weights, memory.weights)
    assert np.array_equal(healed.thresholds, memory.thresholds)
    assert healed.metadata["note"] == ["mine"]


@METHODS
def test_thousands_of_reminders(small, method):
    reminders = np.tile(small.patterns, (50, 1))
    assert small.error(damage.repair(small.hurt, reminders, method)) < 1e-12
    reminders[1234, small.dead[0]] *= -1
    with pytest.raises(damage.StrangerError):
        damage.repair(small.hurt, reminders, method)


def test_too_few_reminders_are_counted(paper):
    with pytest.raises(ValueError, match=r"rank 30 of the 40 needed.* 10 more"):
        damage.repair(paper.hurt, paper.reminders[:30])
    repeats = np.vstack([paper.reminders[:39], -paper.reminders[:5]])
    with pytest.raises(ValueError, match=" 1 more"):
        damage.repair(paper.hurt, repeats)
    with pytest.raises(ValueError, match=" 40 more"):
        damage.repair(paper.hurt, [])


@pytest.mark.parametrize("sizes", [(90, 30, 100), (50, 70, 100)])
def test_too_few_reminders_where_the_weights_hide_the_rank(sizes):
    case = Case(*sizes)
    with pytest.raises(ValueError, match=" 3 more"):
        damage.repair(case.hurt, case.reminders[3:])
    with pytest.raises(ValueError, match="too few"):
        damage.repair(hf.Hopfield.from_weights(case.surviving()), case.reminders[1:])


@METHODS
@pytest.mark.parametrize("sizes", [(120, 40, 256), (10, 30, 100), (90, 30, 100)])
def test_one_wrong_bit_is_a_stranger(sizes, method):
    case = Case(*sizes)
    survivor = np.setdiff1d(np.arange(sizes[2]), case.dead)[0]
    for hurt in (case.hurt, hf.Hopfield.from_weights(case.surviving())):
        for neuron in (case.dead[0], survivor):
            reminders = case.reminders.copy()
            reminders[7, neuron] *= -1
            with pytest.raises(damage.StrangerError, match="never stored") as caught:
                damage.repair(hurt, reminders, method)
            assert caught.value.index == 7 or sizes[0] + sizes[1] > sizes[2]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@METHODS
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda case: hf.Hopfield().store(case.patterns), "Ridge"),
        (lambda case: hf.Hopfield("hebb").store(case.patterns[:5]), "Hebb"),
        (lambda case: hf.Hopfield.from_weights(case.memory.weights), "desaturated"),
        (lambda case: hf.Hopfield.from_weights(0.9 * case.projector), "raw projector"),
        (lambda case: damage.prune(case.memory, 0.1), "pruned"),
        (lambda case: damage.add_noise(case.hurt, 0.1), "noise"),
        (lambda case: damage.quantize(case.hurt, 256), "quantized"),
        (lambda case: damage.salvage(case.hurt), "salvaged"),
    ],
)
def test_only_a_projection_memory_is_repaired(small, make, reason, method):
    with pytest.warns(damage.RepairWarning, match=reason):
        hurt = damage.kill(make(small), small.dead)
    with pytest.raises(ValueError, match=f"{reason}.*projection rule"):
        damage.repair(hurt, small.reminders, method)
    hurt.metadata.clear()  # The weights alone tell too.
    with nullcontext() if reason == "salvaged" else pytest.raises(ValueError, match="projector"):
        damage.repair(hurt, small.reminders, method)


def test_retraining_is_grevilles_update(small):
    matrix = small.surviving()
    for reminder in small.reminders[:6]:
        residue = reminder - matrix @ reminder
        matrix += np.outer(residue, residue) / (reminder @ residue)
    partial = damage.repair(small.hurt, small.reminders[:6], "retrain")
    assert np.allclose(partial.couplings.raw(), matrix, rtol=0, atol=1e-12)
    assert np.array_equal(partial.recall(small.reminders[:6]).states, small.reminders[:6])


def test_each_reminder_adds_to_the_rank_and_a_tail_is_left(paper):
    memory, weakened = paper.hurt, analysis.spectrum(paper.hurt)[80:120]
    for count, reminder in enumerate(paper.reminders, 1):
        memory = damage.repair(memory, reminder, "retrain", power=1)
        values = analysis.spectrum(memory)
        assert (values > 1e-9).sum() == 120 + count
        assert (values > 1 - 1e-9).sum() == 80 + count
    assert np.allclose(values[120:160], weakened / (1 + weakened))
    assert 0.4 < values[120] < 0.5
    assert paper.error(damage.repair(memory, paper.patterns, "retrain")) < 1e-9


@pytest.mark.parametrize("sizes", [(40, 10, 256), (90, 30, 100)])
def test_retraining_goes_on_from_a_file(sizes, tmp_path):
    case = Case(*sizes)
    for memory in (case.hurt, hf.Hopfield.from_weights(case.surviving())):
        for reminders in np.array_split(case.reminders, 4):
            damage.repair(memory, reminders, "retrain").save(tmp_path / "memory.npz")
            memory = hf.load(tmp_path / "memory.npz")
        assert case.error(memory) < 1e-9


def test_a_stranger_in_an_earlier_call_is_caught(small):
    first = small.reminders[0].copy()
    first[small.dead[0]] *= -1
    partial = damage.repair(small.hurt, first, "retrain")
    assert damage.reminders_needed(partial) == 9
    with pytest.raises(ValueError, match="never stored"):
        damage.repair(partial, small.reminders[1:], "retrain")


def test_both_cures_of_the_tail(small):
    def retrained(**cure):
        return damage.repair(small.hurt, small.reminders, "retrain", **cure)

    def radius(memory, **options):
        return analysis.radius(memory, small.patterns[:20], update="sync", **options).mean()

    uncured = retrained(power=1, desaturation=1)
    assert radius(uncured) < 10
    assert radius(uncured, spare=small.dead) == pytest.approx(77, rel=0.1)
    assert radius(retrained(power=1)) == pytest.approx(85, rel=0.05)
    powered = np.linalg.matrix_power(uncured.couplings.raw(), 16)
    assert np.allclose(retrained(power=16).couplings.raw(), powered, rtol=0, atol=1e-12)
    assert small.error(retrained(power=1e18)) < 1e-12


@pytest.mark.parametrize("shown", [5, 10])
def test_new_patterns_after_retraining(small, shown):
    new = np.random.default_rng(1).choice([-1, 1], (20, 256))
    memory = damage.repair(small.hurt, small.reminders[:shown], "retrain", power=1).store(new)
    assert np.array_equal(memory.recall(new).states, new)
    memory = damage.repair(memory, small.reminders[shown:7], "retrain")
    with pytest.raises(ValueError, match="stored patterns before"):
        damage.repair(memory, small.reminders)
    memory = damage.repair(memory, small.reminders, "retrain", power=math.inf)
    assert np.allclose(memory.couplings.raw(), projector(np.vstack([small.patterns, new])))


@pytest.mark.parametrize("shown", [0, 5, 9, 10])
def test_removing_the_tail_too_early_is_seen_among_new_patterns(small, shown):
    new = np.random.default_rng(1).choice([-1, 1], (20, 256))
    memory = damage.repair(small.hurt, [], "retrain").store(new)
    memory = damage.repair(memory, small.reminders[:shown], "retrain", power=math.inf)
    assert damage.is_whole(memory) == (shown == 10)


def test_salvage_refuses_a_repaired_memory(small):
    with pytest.raises(ValueError, match="nothing to salvage"):
        damage.salvage(damage.repair(small.hurt, small.reminders))


@METHODS
def test_a_repaired_memory_learns_as_the_original(small, method):
    new = np.random.default_rng(1).choice([-1, 1], (20, 256))
    both = np.vstack([small.patterns, new])
    grown = damage.repair(small.hurt, small.reminders, method).store(new)
    healed = damage.repair(damage.kill(grown, small.dead), both, method)
    assert np.allclose(healed.couplings.raw(), projector(both))


def test_salvage_is_the_memory_of_the_surviving_parts(paper):
    alive = np.setdiff1d(np.arange(256), paper.dead)
    weights = damage.salvage(paper.hurt).weights
    smaller = hf.Hopfield("projection").store(paper.patterns[:, alive])
    assert np.allclose(weights[np.ix_(alive, alive)], smaller.weights)
    assert not weights[paper.dead].any()


@METHODS
def test_no_square_matrix_is_built(method):
    neurons = 60_000  # Its matrix would be past the allocation limit.
    patterns = np.random.default_rng(0).integers(0, 2, (8, neurons), np.uint8)
    memory = hf.Hopfield("projection").store(patterns)
    healed = damage.repair(damage.kill(memory, range(100, 105)), patterns, method)
    assert np.allclose(healed.fields(patterns), memory.fields(patterns))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda case: damage.repair(case.memory, case.reminders), "is whole"),
        (lambda case: damage.repair(case.hurt, case.reminders, "exakt"), "method"),
        (lambda case: damage.repair(case.hurt, case.reminders, power=2), "retrain"),
        (lambda case: damage.repair(case.hurt, case.reminders, "retrain", power=0), "power"),
        (lambda case: damage.repair(case.hurt, case.reminders[:, 1:]), "shape"),
        (lambda case: damage.repair(case.hurt, case.reminders * np.nan), "finite"),
        (lambda case: damage.repair(hf.DenseMemory(), case.reminders), "pairwise"),
    ],
)
def test_bad_arguments(small, call, message):
    with pytest.raises(ValueError, match=message):
        call(small)


@pytest.mark.parametrize(
    "lie",
    [
        {"rank": 10**15},
        {"rank": 3},
        {"killed": [999]},
        {"killed": [0]},
        {"relearned": 10**6},
        {"slack": "x"},
        {"unknown": 1},
    ],
)
def test_a_false_record_is_refused(small, lie):
    hurt = damage.kill(small.memory, small.dead)
    hurt.metadata["damage"].update(lie)
    with pytest.raises(ValueError, match=r"not valid|cannot be repaired"):
        damage.repair(hurt, small.reminders)
