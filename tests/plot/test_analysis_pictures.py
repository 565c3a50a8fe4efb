"""Each picture shows the figures that it claims to, on the axes that it is given."""

import numpy as np
import pytest

import hopfield as hf
from hopfield import analysis, plot

PATTERNS = np.random.default_rng(0).choice([-1, 1], (3, 10, 10))
HEBB = hf.Hopfield("hebb")


@pytest.fixture
def memory():
    return hf.Hopfield("hebb").store(PATTERNS, labels=["$a_$", "_b", "c"])


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_a_curve_is_drawn_in_order_with_its_theory():
    table, axes = analysis.capacity(HEBB, 60, [0.3, 0.1], trials=2), plot.new_axes()
    assert plot.capacity(table, axes) is axes
    curve, limit = axes.lines
    assert curve.get_xydata().tolist() == [[0.1, table["success"][1]], [0.3, table["success"][0]]]
    assert limit.get_xdata()[0] == analysis.theory.critical_load()
    assert legend(axes) == ["Hebb, N = 60", "replica equations: 0.138"]
    assert legend(plot.capacity(table, label="_mine", theory=False)) == [" _mine"]
    with pytest.raises(ValueError, match=r"analysis\.robustness"):
        plot.robustness(table)


def test_a_far_limit_does_not_stretch_the_axis():
    axes = plot.capacity(analysis.capacity(hf.DenseMemory(), 60, [1, 2], trials=1))
    assert axes.get_xlim()[1] < 3
    assert legend(axes)[1].endswith("off the scale")


def test_the_phase_diagram_has_a_cell_for_each_row():
    table = analysis.phase_diagram(HEBB, 200, [0.02, 0.2], [0, 0.5, 1], trials=1, sweeps=2)
    axes = plot.phase_diagram(table)
    assert np.array_equal(axes.collections[0].get_array(), table["overlap"].reshape(2, 3).T)
    assert legend(axes) == ["retrieval ends", "spin glass melts"]


def test_matrices(memory):
    assert np.allclose(plot.weights(memory).images[0].get_array(), memory.weights)
    rows = PATTERNS.reshape(3, -1)
    assert np.allclose(plot.similarity(memory).images[0].get_array(), rows @ rows.T / 100)
    wide = hf.Hopfield("hebb").store(np.tile(rows, 1000), check=False)
    assert len(plot.weights(wide).images[0].get_array()) <= 1024


def test_a_recall_descends_to_its_pattern(memory, tmp_path):
    result = memory.recall(hf.corrupt(PATTERNS, flips=0.2)[1], trace=True)
    energy = plot.descent(memory, result).lines[0].get_ydata()
    assert (len(energy), energy[-1]) == (21, pytest.approx(result.energy))
    axes = plot.overlaps(memory, result)
    assert axes.lines[0].get_ydata()[[0, -1]] == pytest.approx([0.6, 1])
    assert legend(axes)[0] == "_b"
    plot.save(axes, tmp_path / "labels.png")  # A label that was read as a formula would fail here.


@pytest.mark.parametrize(
    ("make", "verdict"), [(lambda: hf.Hopfield("hebb"), "stable"), (hf.DenseMemory, "unstable")]
)
def test_a_mixture_is_called_stable_only_if_it_is(make, verdict):
    memory = make().store(PATTERNS)
    titles = [axes.get_title() for axes in plot.mixture(memory, signs=[1, -1, 1])]
    assert titles == ["#0", "-#1", "#2", f"{verdict} mixture"]


def test_a_landscape_names_its_patterns(memory):
    assert [text.get_text() for text in plot.landscape(memory, [1, 2]).texts] == [
        "_b",
        "c",
        "−_b",
        "−c",
    ]


def test_the_state_graph_has_every_state_and_flip(memory):
    axes = plot.state_graph(hf.Hopfield.from_weights([[0, 1], [1, 0]]))
    flips, states = axes.collections
    assert states.get_offsets()[:, 1].tolist() == [-1, 1, 1, -1]
    assert [segment[:, 1].tolist() for segment in flips.get_segments()] == [[1, -1]] * 4
    with pytest.raises(ValueError, match="up to 10"):
        plot.state_graph(memory)


@pytest.mark.parametrize(
    ("empty", "name"),
    [
        (hf.ModernHopfield(), "ModernHopfield"),
        (hf.DenseMemory(3), "DenseMemory, degree=3"),
        (hf.Hopfield(hf.rules.Projection(1)), "Projection, desaturation=1"),
    ],
)
def test_a_curve_is_named_by_the_settings_that_were_chosen(empty, name):
    assert (
        legend(plot.capacity(analysis.capacity(empty, 20, [0.1], trials=1)))[0] == f"{name}, N = 20"
    )


def test_several_axes_are_saved_and_a_notebook_can_show_them(memory, tmp_path):
    panels = plot.mixture(memory)
    plot.save(panels, tmp_path / "mixture.png")
    assert panels[0].figure._repr_png_()[:24] == (tmp_path / "mixture.png").read_bytes()[:24]


def test_states_of_nearly_one_energy_stand_apart():
    weights = np.random.default_rng(0).normal(size=(4, 4))
    places = (
        plot.state_graph(hf.Hopfield.from_weights(weights + weights.T)).collections[1].get_offsets()
    )
    assert len(np.unique(places[:, 0].round(6))) > 4
