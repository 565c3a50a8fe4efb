"""The readers of constrained problems, and `hopfield solve` on their files."""

import json
import re

import numpy as np
import pytest
from PIL import Image

from hopfield import FormatError, plot
from hopfield.cli import main
from hopfield.optimize import Tsp, read, solve

DISTANCES = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])
SQUARE = (
    "NAME: a\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
    "1 0 0\n2 3 4\n3 3 0\n4 0 4\nEOF\n"
)
CITIES = "name,x,y\nA,0,0\n$b_$,3,4\nC,3,0\nD,0,4\n"
QAP = "2\n\n0 1\n2 0\n\n1 3\n5 0\n"
SHOP = "# two jobs\n2 2\n0 3 1 2\n1 4 0 1\n"
GRAPH = "c a triangle and a tail\np edge 4 4\ne 1 2\ne 2 3\ne 3 1\ne 3 4\n"
CELLS = "p band 2 2\ne 1 1 4\ne 1 2 2\nn 1 2\nn 2 1\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "problem.txt").write_bytes(text.encode(encoding))
        return tmp_path / "problem.txt"

    return save


@pytest.mark.parametrize(
    ("layout", "numbers"),
    {
        "FULL_MATRIX": "9 1 2 3 1 9\n4 5 2 4 9 6 3 5 6 9",
        "UPPER_ROW": "1 2 3\n4 5\n6",
        "LOWER_ROW": "1\n2 4\n3 5 6",
        "UPPER_DIAG_ROW": "0 1 2 3 0 4 5 0 6 0",
        "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
        "UPPER_COL": "1 2 4 3 5 6",
        "LOWER_COL": "1 2 3 4 5 6",
        "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
        "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
    }.items(),
)
def test_explicit_layouts(saved, layout, numbers):
    header = f"DIMENSION : 4\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : {layout}\n"
    problem = read(saved(f"{header}EDGE_WEIGHT_SECTION\n{numbers}\n"), "tsp")
    np.testing.assert_array_equal(problem.distances, DISTANCES)


@pytest.mark.parametrize(
    ("metric", "point", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("EUC_3D", "2 3 6", 7),
        ("MAN_2D", "1.3 -2.3", 4),
        ("MAN_3D", "1 2 3.4", 6),
        ("MAX_2D", "1 -2.5", 3),
        ("MAX_3D", "1 2 3.4", 3),
        ("CEIL_2D", "1 1", 2),
        ("ATT", "30 40", 16),
        ("GEO", "0 -1.50", 205),  # 1°50' on a sphere of 6378.388 km is 204.09.
        ("XRAY1", "359 0.5 0.25", 100),
        ("XRAY2", "359 3 1.15", 200),
    ],
)
def test_distance_types(saved, metric, point, distance):
    origin = " 0" * len(point.split())
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n1{origin}\n2 {point}"
    assert read(saved(text), "tsp").distances.tolist() == [[0, distance], [distance, 0]]


@pytest.mark.parametrize(
    "text",
    [
        SQUARE,
        SQUARE.lower().replace(": ", " : ").replace("eof\n", ""),
        SQUARE.replace("1 0 0\n2 3 4", "2 3 4\n1 0 0").replace("TSP", "TSP (a remark)"),
        CITIES,
        "My cities\n\nCity;People;Y (km);X (km)\nA;9;0,0;0\nB;8;4,0;3\nC;7;0;3\nD;6;4;0\n",
        "0,0\n3,4\n3,0\n0,4\n",
        "1 0 0\n2 3 4\n3 3 0\n4 0 4\n",
        ",D,B,C,A\nA,4,5,3,0\nB,3,0,4,5\nC,5,4,0,3\nD,0,3,5,4\n",
        ",A,B,C,D\nA,,5,3,4\nB,,,4,3\nC,,,,5\nD,4,,,\n",
        "0,0,0,0\n5,0,0,0\n3,4,0,0\n4,3,5,0\n",
        ",1,2,3,4\n1,0,5,3,4\n2,5,0,4,3\n3,3,4,0,5\n4,4,3,5,0\n",
        "from,7,2,9,4\n7,,5,3,4\n2,5,,4,3\n9,3,4,,5\n4,4,3,5,\n",
        "1,2,3,4\n0,5,3,4\n5,0,4,3\n3,4,0,5\n4,3,5,0\n",
        ",5,3,4\n5,,4,3\n3,4,,5\n4,3,5,\n",
        "0,1,2,3\n0,5,3,4\n5,0,4,3\n3,4,0,5\n4,3,5,0\n",
    ],
)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_cities_as_people_save_them(saved, text, encoding, ending):
    problem = read(saved(text.replace("\n", ending), encoding), "tsp")
    assert problem.distances.tolist() == [[0, 5, 3, 4], [5, 0, 4, 3], [3, 4, 0, 5], [4, 3, 5, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2,3,4\n1,0,5,3,4\n2,5,0,4,3\n3,3,4,0,5\n4,4,3,5,0\n",
        "0,0,1,2,3\n0,0,5,3,4\n1,5,0,4,3\n2,3,4,0,5\n3,4,3,5,0\n",
        ",7,2,9,4\n7,,5,3,4\n2,5,,4,3\n9,3,4,,5\n4,4,3,5,\n",
        "0,7,2,9,4\n7,,5,3,4\n2,5,,4,3\n9,3,4,,5\n4,4,3,5,\n",
    ],
)
def test_numbers_that_may_name_the_cities_are_refused_with_remedies_that_work(saved, text):
    with pytest.raises(FormatError, match=r"problem\.txt: .*may number the rows and columns"):
        read(saved(text), "tsp")
    assert read(saved("city" + text.removeprefix("0")), "tsp").value(range(4)) == 18
    assert read(saved("a,b,c,d,e\n" + text), "tsp").size == 5


def test_a_few_distances_that_count_up_are_no_numbering(saved):
    problem = read(saved(",5,6,7\n5,,4,3\n6,4,,5\n7,3,5,\n"), "tsp")
    assert problem.distances[0].tolist() == [0, 5, 6, 7]


def test_the_widest_separation_of_a_repeated_edge_counts(saved):
    problem = read(saved("p band 2 4\ne 1 2 2\nn 2 3\ne 1 2\ne 1 2 5\ne 1 2 3\n"), "channels")
    assert problem.separations.toarray().tolist() == [[1, 5], [5, 1]]
    assert problem.demands.tolist() == [1, 3]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("kind", "text"),
    [("tsp", SQUARE), ("tsp", CITIES), ("qap", QAP), ("jobshop", SHOP), ("channels", CELLS)],
)
def test_a_garbled_file_is_refused_or_can_be_solved(saved, kind, text):
    rng, refused = np.random.default_rng(0), 0
    words = ["", "0", "1", "3", "-1", "0.5", "1e99", "1e999", "nan", "x", " ", ",", "\n", "\0"]
    for _ in range(80):
        pieces = re.split(r"(\W)", text)
        for at in rng.integers(len(pieces), size=rng.integers(1, 3)):
            pieces[at] = words[rng.integers(len(words))]
        try:
            problem = read(saved("".join(pieces)), kind)
        except FormatError:
            refused += 1
        else:
            assert solve(problem, sweeps=1, searches=1, seed=0).feasible
    assert 0 < refused < 80


def test_latitudes_and_longitudes_give_kilometers(saved):
    problem = read(saved("Town,Lng,Lat\nPole,0,90\nWest,179,0\nEast,-179,0\n"), "tsp")
    np.testing.assert_allclose(problem.distances[1], [10007.56, 0, 222.39], atol=0.01)
    assert problem.labels == ["Pole", "West", "East"]


def test_other_forms_of_the_other_files(saved):
    assert read(saved(QAP.replace("2", "2 11 11", 1)), "qap").value([0, 1]) == 13
    shop = read(saved("instance x\n+++++\nA title\n2 2\n1 3 2 2\n2 4 1 1\n"), "jobshop")
    assert shop.machines.tolist() == [[0, 1], [1, 0]]
    graph = read(saved("p col 3 4\ne 1 2\ne 2 1\ne 2 2\ne 3 2\nn 1 7\n"), "coloring")
    assert graph.value([0, 1, 0]) == 2


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("tsp", SQUARE.replace("3 4", "3 x"), "line 7: found '2 3 x'"),
        ("tsp", SQUARE.replace("4 0 4", "2 0 4"), "line 9: city 2 is listed twice"),
        ("tsp", SQUARE.replace("EOF", "5 1 1"), "line 10: found '5 1 1'"),
        ("tsp", SQUARE.replace(": 4", ": 5"), "line 10: found 'EOF'"),
        ("tsp", SQUARE.replace(": 4", ": 99999999"), "line 3: .* to 20,000"),
        ("tsp", SQUARE.replace("EUC_2D", "SPECIAL"), "line 4: .*'SPECIAL'"),
        ("tsp", SQUARE.replace(": TSP", ": CVRP"), "line 2: .*'CVRP'"),
        ("tsp", SQUARE.replace("EOF", "FIXED_EDGES_SECTION"), "line 10: fixed edges"),
        ("tsp", SQUARE.replace("DIMENSION: 4\n", ""), "line 4: expected DIMENSION"),
        ("tsp", SQUARE.partition("NODE")[0], "line 4: .* NODE_COORD_SECTION"),
        ("tsp", CITIES.replace("3,4", "3,"), r"row 3, column 3 \(y\) is empty"),
        ("tsp", "lat,lon\n1,2\n91,3\n", "row 3, column 1 .* in degrees"),
        ("tsp", "a,b,c\n5,2,3\n4,5,6\n", "headed x and y"),
        ("tsp", "a,b,c,d\n" + "5,2,3,9\n4,5,6,8\n" * 2, "headed x and y"),
        ("tsp", "0,1,2\n1,5,7\n2,3,3\n3,8,1\n4,4,9\n", "or words above the columns$"),
        ("tsp", "0,1,2\n0,5,3\n5,0,x\n3,4,0\n", "row 3, column 3 holds 'x'"),
        ("qap", QAP[:-2], "line 7: .* but found 7"),
        ("qap", QAP + "1\n", "line 8: found '1'"),
        ("qap", "9999999\n", "line 1: .* to 2,048"),
        ("jobshop", SHOP.replace("1 4", "7 4"), "line 4: a machine is 7"),
        ("jobshop", SHOP.replace("3", "-3"), "line 3: a duration is -3"),
        ("jobshop", SHOP.replace("2 2", "3 2"), "line 4: .* 2 of 3 lines"),
        ("coloring", GRAPH.replace("3 4", "3 5"), "line 6: a node is 5"),
        ("coloring", GRAPH[:-6], "line 5: .* 3 of 4 edges"),
        ("coloring", "e 1 2\n", "line 1: .*p edge"),
        ("channels", CELLS.replace("1 4", "1 0.5"), "line 2: a separation is 0.5"),
    ],
)
def test_a_malformed_file_gets_its_line(saved, kind, text, message):
    with pytest.raises(FormatError, match=message):
        read(saved(text), kind)


@pytest.mark.parametrize(
    ("kind", "text", "optimum"),
    [
        ("tsp", SQUARE, 14),
        ("tsp", CITIES, 14),
        ("qap", QAP, 11),
        ("jobshop", SHOP, 6),
        ("coloring", GRAPH, 3),
        ("channels", CELLS, 5),
    ],
)
def test_the_command_solves_and_draws(saved, tmp_path, capsys, kind, text, optimum):
    path, picture = saved(text), tmp_path / "answer.png"
    assert main(["solve", kind, str(path), "--sweeps", "50", "--json", "--plot", str(picture)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["value"] == read(path, kind).value(result["answer"]) == optimum
    assert Image.open(picture).width > 1000  # The answer is drawn beside the convergence.


def test_the_command_names_the_cities_in_order(saved, capsys):
    main(["solve", "tsp", str(saved(CITIES)), "--sweeps", "5"])
    lines = capsys.readouterr().out.splitlines()
    assert {"order: A, C, $b_$, D", "order: A, D, $b_$, C"} & set(lines)


def test_a_tour_without_coordinates_is_drawn_to_scale():
    distances = Tsp.from_points(np.random.default_rng(0).random((9, 2))).distances
    problem = Tsp(distances)
    path = plot.tour(problem, range(9)).lines[0].get_xydata()
    drawn = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    assert drawn == pytest.approx(problem.value(range(9)))
    with pytest.raises(ValueError, match="breaks a constraint"):
        plot.tour(problem, [0] * 9)
