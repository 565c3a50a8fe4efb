"""Each tool works for a phasor network, up to a rotation, or says that it does not."""

import numpy as np
import pytest

import hopfield as hf
from hopfield import analysis, plot

PATTERNS = np.random.default_rng(0).integers(8, size=(12, 60))


@pytest.fixture
def memory():
    return hf.PhasorHopfield(8).store(PATTERNS[:3])


def test_projection_holds_more_than_hebb():
    hebb, projection = (
        analysis.capacity(hf.PhasorHopfield(8, rule), 60, [0.02, 0.2], 0.2, overlap=1, trials=3)
        for rule in ("hebb", "projection")
    )
    assert hebb["success"][0] == 1
    assert projection["success"][1] > 0.9 > 0.1 > hebb["success"][1]
    assert plot.capacity(hebb).get_legend().texts[0].get_text().startswith("PhasorHopfield, ")


def test_rotations_are_one_attractor(memory):
    turned = (PATTERNS[[1, 1, 2]] + [[0], [3], [5]]) % 8
    found = analysis.sample_attractors(memory, turned)
    assert (list(found["name"]), list(found["count"])) == (["#1", "#2"], [2, 1])
    turned[:, 0] = (turned[:, 0] + 1) % 8
    assert list(analysis.classify(memory, turned)["kind"]) == ["other"] * 3
    assert list(analysis.classify(memory, turned, overlap=0.95)["name"]) == ["#1", "#1", "#2"]


def test_the_diagnosis_finds_a_turned_twin_and_a_better_rule():
    patterns = np.vstack([PATTERNS, (PATTERNS[4] + 2) % 8])
    found = analysis.diagnose(hf.PhasorHopfield(8, "hebb").store(patterns, check=False))
    assert found.confusable.rows() == [{"first": 4, "second": 12, "overlap": pytest.approx(1)}]
    assert found.better["PhasorHopfield(8)"] > 0.9


def test_a_recall_is_drawn(memory):
    cue = np.where(np.arange(60) < 10, 0, PATTERNS[2])
    result = memory.recall(cue, trace=True)
    assert (np.diff(plot.descent(memory, result).lines[0].get_ydata()) < 0).all()
    assert plot.overlaps(memory, result).lines[0].get_ydata()[-1] == pytest.approx(1)


@pytest.mark.parametrize(
    "tool", [analysis.attractors, analysis.landscape, plot.mixture, plot.state_graph, plot.weights]
)
def test_tools_for_two_values_refuse_it(memory, tool):
    with pytest.raises(ValueError, match="found <PhasorHopfield"):
        tool(memory)
