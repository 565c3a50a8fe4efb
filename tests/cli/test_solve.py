import json

import pytest
from PIL import Image

from hopfield.cli import main


@pytest.fixture
def square(tmp_path):
    path = tmp_path / "square.txt"
    path.write_text("4 4\n1 2 1\n2 3 1\n3 4 1\n4 1 2\n")
    return str(path)


def test_json_and_figure(square, tmp_path, capsys):
    figure = tmp_path / "search.png"
    assert main(["solve", "maxcut", square, "--sweeps", "9", "--json", "--plot", str(figure)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["value"], result["feasible"], result["stopped"]) == (5, True, "sweeps")
    assert result["answer"] in ([1, -1, 1, -1], [-1, 1, -1, 1])
    with Image.open(figure) as image:
        assert image.width > 2 * image.height


def test_text_gives_the_value_the_names_and_the_answer(tmp_path, capsys):
    (tmp_path / "q.csv").write_text("[bold]x,y\n-1,3\n0,-2\n")
    assert main(["solve", "qubo", str(tmp_path / "q.csv"), "--target", "-2"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].split() == ["value", "-2"]
    assert lines[-3:] == ["labels: [bold]x, y", "answer:", "0 1"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cut {}", "'maxcut'"),
        ("maxcut {}x", "No such file"),
        ("maxcut {} --seconds 0", "above 0"),
        ("maxcut {} --method magic", "'descent'"),
        ("maxcut {} --plot {}", "--force"),
        ("maxcut {} --plot {}.doc", "picture format"),
    ],
)
def test_a_mistake_gets_one_line(square, capsys, words, message):
    assert main(["solve", *(word.format(square) for word in words.split())]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
