"""Sequences in asymmetric weights."""

import numpy as np
import pytest

import hopfield as hf
from hopfield.io import memory_file
from tests.memories.plain import flipped, random_signs

FRAMES = random_signs(0, 8, 400)


@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_a_noisy_or_partial_frame_brings_the_rest(rule):
    frames = (FRAMES > 0).reshape(8, 20, 20).astype(np.uint8) * 255
    memory = hf.SequenceMemory(rule).store(frames, list("abcdefgh"))
    result = memory.replay(hf.corrupt(frames, flips=0.2)[2])
    np.testing.assert_array_equal(result.states, frames[3:], strict=True)
    assert (result.labels, result.status) == (list("defgh"), "recalled")
    batch = memory.replay(frames[[0, 6]], 3, known=np.arange(20) < 8)
    assert batch.index.tolist() == [[1, 2, 3], [7, 7, 7]]
    assert batch.labels == [list("bcd"), list("hhh")]


@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_replay_is_the_synchronous_update_of_the_formula(rule):
    frames, states = random_signs(1, 30, 70).astype(float), random_signs(2, 9, 70)
    memory = hf.SequenceMemory(rule, inertia=0.5).store(frames, cyclic=True, check=False)
    duals = frames / 70 if rule == "hebb" else np.linalg.pinv(frames.T)
    weights = (np.roll(frames, -1, axis=0) + 0.5 * frames).T @ duals
    np.testing.assert_allclose(memory.weights, weights, atol=1e-12)
    for found in memory.replay(states, 4).states.swapaxes(0, 1):
        fields = states @ weights.T
        states = np.where(abs(fields) < 1e-9, states, np.sign(fields))
        np.testing.assert_array_equal(found, states)


def test_inertia_steps_blurs_or_holds():
    paths = {
        inertia: hf.SequenceMemory("hebb", inertia=inertia)
        .store(FRAMES, cyclic=True)
        .replay(FRAMES[0])
        for inertia in (0.5, 1, 2)
    }
    assert paths[0.5].index.tolist() == [1, 2, 3, 4, 5, 6, 7, 0]
    assert (paths[1].index == -1).all()
    assert (paths[2].index == 0).all()


def test_similar_frames_need_the_default_rule():
    bars = np.arange(60) // 10 == 0
    frames = np.stack([np.roll(bars, shift) for shift in range(40)])
    np.testing.assert_array_equal(
        hf.SequenceMemory().store(frames).replay(frames[0]).states, frames[1:]
    )
    with pytest.warns(hf.CapacityWarning, match="rule='projection'"):
        assert hf.SequenceMemory("hebb").store(frames).replay(frames[0]).status == "spurious"


@pytest.mark.parametrize(("word", "context"), [("HELLO", 2), ("BANANAS", 4)])
def test_context_tells_repeated_frames_apart(word, context):
    frames = random_signs(0, 26, 200)[[ord(letter) - 65 for letter in word]]
    with pytest.warns(hf.CapacityWarning, match="context"):
        hf.SequenceMemory(context=context - 1).store(frames)
    memory = hf.SequenceMemory(context=context).store(frames, list(word))
    result = memory.replay(flipped(frames, 0.1)[0], len(word) + 1)
    assert ("".join(result.labels), result.status) == (word[1:] + 2 * word[-1], "recalled")


def test_noise_is_never_recalled():
    assert (
        "recalled" not in hf.SequenceMemory().store(FRAMES).replay(random_signs(5, 300, 400)).status
    )


def test_sequences_are_kept_apart_saved_and_forgotten(tmp_path):
    hf.SequenceMemory(context=2).save(path := tmp_path / "sequences.npz")
    hf.load(path).store(FRAMES[:3], cyclic=True).store(FRAMES[3:5]).save(path)
    memory = hf.load(path).store(FRAMES[5:])
    assert "context=2" in repr(memory)
    assert memory.replay(FRAMES[[1, 3, 5]]).index.tolist() == [[2, 0, 1], [4, 4, 4], [6, 7, 7]]
    assert memory.forget([1]).replay(FRAMES[5]).index.tolist() == [4, 5]
    np.testing.assert_array_equal(memory.sequences, [FRAMES[:3], FRAMES[5:]])
    header, arrays = memory_file.read(path)
    memory_file.write(path, header, arrays | {"lengths": np.array([9, -4])})
    with pytest.raises(hf.FormatError, match="lengths"):
        hf.load(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory: memory.replay(FRAMES, 0), "steps is 0"),
        (lambda memory: memory.replay(FRAMES, 10**12), "the limit is"),
        (lambda memory: memory.store(FRAMES[:, :9]), "this memory's have"),
        (lambda memory: memory.forget([1]), "no pattern 1"),
        (lambda memory: hf.SequenceMemory().replay(FRAMES), "empty"),
        (lambda memory: hf.SequenceMemory(context=65), "at most 64"),
        (lambda memory: hf.SequenceMemory(inertia=-1), "inertia"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, message):
    memory = hf.SequenceMemory().store(FRAMES)
    with pytest.raises(ValueError, match=message):
        call(memory)
    np.testing.assert_array_equal(memory.sequences, [FRAMES])


def test_a_replay_that_ends_well_by_a_wrong_way_is_spurious():
    counter = hf.SequenceMemory().store([[0, 0], [0, 1], [1, 0], [1, 1]], cyclic=True, check=False)
    replay = counter.replay([0, 0])
    assert (replay.index.tolist(), replay.status) == ([1, 0, 1, 0], "spurious")
