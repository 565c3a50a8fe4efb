from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence

import hopfield as hf

LETTERS = hf.io.draw_letters("ABC", 24)
CUES = hf.corrupt(LETTERS, flips=0.2)


@pytest.fixture(scope="module")
def memory():
    return hf.Hopfield().store(LETTERS, labels=["$a_$", "B", None])


def test_unknown_entries_have_a_color_of_their_own():
    black, white, unknown = hf.plot.as_rgb([-1, 1, np.nan])[0].tolist()
    assert (black, white) == ([0] * 3, [255] * 3)
    assert len(set(unknown)) == 3


@pytest.mark.parametrize(
    ("shape", "picture"),
    [((784,), (28, 28)), ((50,), (7, 8)), ((5, 7, 1), (5, 7)), ((5, 7, 3), (5, 7)), ((1,), (1, 1))],
)
def test_any_shape_can_be_drawn(shape, picture):
    assert hf.plot.as_rgb(np.ones(shape)).shape == (*picture, 3)


def test_a_batch_is_drawn_on_one_scale_and_on_the_axes_given():
    given = hf.plot.new_figure((2, 1)).subplots(1, 2)
    axes = hf.plot.patterns([[0, 1], [0, 5]], given, titles=["a", None])
    assert axes == list(given)
    assert [place.images[0].get_array()[0, 1, 0] for place in axes] == [51, 255]


def test_the_figure_shows_cue_answer_and_energy(memory):
    result = memory.recall(CUES[0], trace=True)
    figure = hf.plot.recall(CUES[0], result)
    cue, answer, energy = figure.axes
    np.testing.assert_array_equal(cue.images[0].get_array()[..., 0], CUES[0])
    np.testing.assert_array_equal(answer.images[0].get_array()[..., 0], LETTERS[0])
    np.testing.assert_array_equal(energy.lines[0].get_ydata(), result.trace.energy)
    assert answer.get_title() == r"\$a_\$"
    figure.savefig(BytesIO(), dpi=20)  # As a formula, the label would fail to parse.


def test_the_animation_goes_from_cue_to_answer_by_degrees(memory, tmp_path):
    hf.plot.animate(CUES[1], memory.recall(CUES[1], trace=True), tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        frames = [
            np.asarray(frame.convert("L"))[6:-6:8, 6:-6:8] for frame in ImageSequence.Iterator(film)
        ]
    np.testing.assert_array_equal(frames[0], CUES[1])
    np.testing.assert_array_equal(frames[-1], LETTERS[1])
    assert len({(frame != LETTERS[1]).sum() for frame in frames}) > 10


def test_a_result_without_a_trace_is_refused(memory):
    with pytest.raises(ValueError, match="trace=True"):
        hf.plot.recall(CUES, memory.recall(CUES))
