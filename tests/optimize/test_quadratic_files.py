import warnings

import numpy as np
import pytest

from hopfield import FormatError
from hopfield.optimize import read

EDGES = "3 3\n1 2 2\n2 3 -1.5\n1 3 4\n"
UPPER = [[0, 2, 4], [0, 0, -1.5], [0, 0, 0]]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="problem.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (EDGES, "utf-8"),
        (EDGES.replace("\n", " \r\n\r\n").replace(" ", "\t"), "utf-8-sig"),
        ("My graph\n# a remark\n" + EDGES.strip(), "utf-16"),
        ("3 4\n2 1 2\n1 2 2\n3 2 -1.5\n1 3 4\n", "utf-8"),
    ],
)
def test_edge_lists_as_people_save_them(saved, text, encoding):
    problem = read(saved(text, encoding=encoding), "maxcut")
    np.testing.assert_array_equal(problem.edges.toarray(), UPPER)


def test_edges_without_weights_weigh_one(saved):
    assert read(saved("4 2\n1 2\n2 3\n"), "maxcut").value([1, -1, 1, 1]) == 2


def test_what_the_diagonal_and_the_triangle_mean(saved):
    path = saved("2 2\n1 1 -3\n1 2 5\n")
    np.testing.assert_array_equal(read(path, "qubo").matrix.toarray(), [[-3, 5], [5, 0]])
    assert read(path, "ising").value([-1, 1]) == 3 - 5


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0,2,4\n0,0,-1.5\n0,0,0\n", None),
        ("0,1,2\n0,2,4\n0,0,-1.5\n0,0,0\n", None),
        (",0,1,2\n0,0,2,4\n1,0,0,-1.5\n2,0,0,0\n", None),
        (",a,b,c\n0,0,2,4\n1,0,0,-1.5\n2,0,0,0\n", ["a", "b", "c"]),
        ("a;b;c\r\n0;2;4\r\n0;0;-1,5\r\n0;0;0\r\n", ["a", "b", "c"]),
        (",a,b,c\na,0,2,4\nb,,0,-1.5\nc,,,0\n", ["a", "b", "c"]),
        (",c,a,b\na,4,0,2\nb,-1.5,0,0\nc,0,0,0\n", ["a", "b", "c"]),
    ],
)
def test_a_table_is_the_matrix_as_given(saved, text, labels):
    problem = read(saved(text, "q.CSV"), "qubo")
    np.testing.assert_array_equal(problem.matrix.toarray(), UPPER)
    assert problem.labels == labels


def test_a_first_row_that_counts_may_be_data(saved):
    problem = read(saved("0,1,2\n1,0,5\n2,5,0\n", "q.csv"), "maxcut")
    assert problem.value([1, -1, -1]) == 3


def test_numbered_rows_and_columns_are_never_taken_for_weights(saved):
    text = ",1,2,3\n1,0,5,7\n2,5,0,4\n3,7,4,0\n"
    assert read(saved(text, "q.csv"), "maxcut").value([1, -1, -1]) == 12
    with pytest.raises(FormatError, match="may number the rows and columns"):
        read(saved("0" + text, "q.csv"), "maxcut")
    with pytest.raises(FormatError, match="row 3, column 4"):
        read(saved(text.replace("0,4", "0,"), "q.csv"), "maxcut")


def test_npy(tmp_path):
    np.save(tmp_path / "q.npy", UPPER)
    assert read(tmp_path / "q.npy", "qubo").value([1, 1, 0]) == 2
    np.save(tmp_path / "q.npy", np.ones(3))
    with pytest.raises(FormatError, match=r"q\.npy.*square"):
        read(tmp_path / "q.npy", "qubo")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "line 1: the file ends"),
        ("1 2 3\n4 5 6\n", "line 1: .*csv"),
        ("99999999999 1\n1 2 1\n", "line 1: the number of variables"),
        ("16000000 1\n1 2 1\n", "line 1: the number of variables"),
        ("3 2000000000\n1 2 1\n", "line 2: the file ends after 1 of"),
        ("3 2\n1 2 1\n\n1 x 1\n", "line 4: found '1 x 1'"),
        ("3 2\n1 2 1\n1 3\n", "line 3: found '1 3'"),
        ("3 2\n1 2 nan\n1 3 1\n", "line 2"),
        ("3 2\n0 2 1\n1 3 1\n", "line 2: an index is 0"),
        ("3 2\n1 2 1\n1 4 1\n", "line 3: an index is 4"),
        ("3 1\n1 2 1\n1 3 1\n", "line 3: .*nothing after"),
        ("3 3\n1 2 1\n1 3 1\n2 1 5\n", "line 4: .*one weight"),
    ],
)
def test_a_malformed_list_names_its_line(saved, text, message):
    with pytest.raises(FormatError, match=message):
        read(saved(text), "maxcut")


def test_a_table_of_edges_is_not_taken_for_a_matrix(saved):
    with pytest.raises(FormatError, match="lists pairs"):
        read(saved("source,target,weight\n0,1,1\n1,2,1\n0,2,1\n", "edges.csv"), "qubo")


@pytest.mark.parametrize(
    ("name", "text"), [("list.txt", EDGES), ("table.csv", ",a,b\na,-1,2\nb,2,-3\n")]
)
def test_a_damaged_file_is_read_or_refused_by_name(saved, name, text):
    rng, pieces = np.random.default_rng(0), [*'019-.,;e \n\t"#\0é', "", "nan", "1e999", "9" * 20]
    refusals = []
    for kind in ["maxcut", "qubo", "ising"] * 25:
        letters = list(text)
        for place in rng.integers(len(text), size=rng.integers(1, 3)):
            letters[place] = pieces[rng.integers(len(pieces))]
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                problem = read(saved("".join(letters), name), kind)
        except FormatError as error:
            refusals.append(str(error))
        else:
            assert np.isfinite(problem.value(np.ones(problem.size)))
    assert 0 < len(refusals) < 75
    assert all(name in refusal for refusal in refusals)


def test_a_gap_in_a_table_names_its_cell(saved):
    with pytest.raises(FormatError, match="row 2, column 3"):
        read(saved("1,2,3\n4,5,\n7,8,9\n", "q.csv"), "qubo")
