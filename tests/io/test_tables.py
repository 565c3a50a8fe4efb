import tracemalloc
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from hopfield import FormatError
from hopfield.io import read_table, table_body, tables, write_table

NAN = np.nan
CLEAN = "name,a,b,c\nZoë,1.5,-2,3000\nBo,0.25,4,7\n"
VALUES = [[1.5, -2, 3000], [0.25, 4, 7]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n  \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("-", "−").replace("3000", '"3,000"'),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("3000", "3.000,0"),
        CLEAN.replace(",", ";").replace(".", ",").replace("3000", "3\xa0000"),
        CLEAN.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
        CLEAN.replace("c\n", "c\n,kg,kg,m\n"),
        CLEAN + ",,,\n,,,\n",
        "A title\n\n" + CLEAN,
        "Sales, 2024\n" + CLEAN,
        "A title,,,\n,,,\n" + CLEAN,
        "# Exported: 2024-01-02\n# Source: here\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Details,Values,,\n" + CLEAN,
        "\n," + CLEAN.replace("\n", "\n,"),
        '"name","a","b","c"\n"Zoë","1.5","-2","3e3"\n"Bo","0.25","4","7"',
        "a,b,c,name\n1.5,-2,3000,Zoë\n0.25,4,7,Bo\n",
        ",name,a,b,c\n0,Zoë,1.5,-2,3000\n1,Bo,0.25,4,7\n",
        CLEAN.removeprefix("name,"),
        "id,name,a,b,c\n17,Zoë,1.5,-2,3000\n18,Bo,0.25,4,7\n",
    ],
)
def test_untidy_forms_read_as_the_clean_table(read, content):
    table = read(content)
    assert table.values.tolist() == VALUES
    assert (table.names, table.columns) == (["Zoë", "Bo"], ["a", "b", "c"])


@pytest.mark.parametrize(
    ("content", "values", "names", "columns"),
    [
        ("1,2,3\n4,5,6", [[1, 2, 3], [4, 5, 6]], None, None),
        ("0,1\n1,0", [[0, 1], [1, 0]], None, None),
        ("0,1,2", [[0, 1, 2]], None, None),
        ("1,5;2,5", [[1.5, 2.5]], None, None),
        ("1,500;2,250", [[1.5, 2.25]], None, None),
        ("x\n1\n2", [[1], [2]], None, ["x"]),
        ("TRUE,false\nFalse,true", [[1, 0], [0, 1]], None, None),
        ("My title\n\n1,0,1\n0,1,1", [[1, 0, 1], [0, 1, 1]], None, None),
        ("My title,,\n1,0,1\n0,1,1", [[1, 0, 1], [0, 1, 1]], None, None),
        ("# x,y\n1,0\n0,1", [[1, 0], [0, 1]], None, ["x", "y"]),
        ("#1,1,0\nNA,0,1\nb,1,1", [[1, 0], [0, 1], [1, 1]], ["#1", "NA", "b"], None),
        ('"a, ""b""\nc",1,0\nd,0,1', [[1, 0], [0, 1]], ['a, "b" c', "d"], None),
        ("label,p,q\n7,0,255\n3,255,0", [[0, 255], [255, 0]], ["7", "3"], ["p", "q"]),
        ("name,400,450\na,1,2\nb,3,5", [[1, 2], [3, 5]], ["a", "b"], ["400", "450"]),
        (",0,1\n0,5,3\n1,2,9", [[5, 3], [2, 9]], ["0", "1"], ["0", "1"]),
        ('"a" "b"\n"1" 5 7\n"2" 1 9', [[5, 7], [1, 9]], ["1", "2"], ["a", "b"]),
        ('1,0,"a\n\nb"\n0,1,"c\nd"', [[1, 0], [0, 1]], ["a  b", "c d"], None),
        ("0,1,2,3\n1,0,0,1\n0,0,1,1", [[1, 0, 0, 1], [0, 0, 1, 1]], None, list("0123")),
        ("0,1\n" + "0.5,1.5\n" * 4, [[0.5, 1.5]] * 4, None, ["0", "1"]),
        ("1,,NA,4\n?,2, n/a ,5", [[1, NAN, NAN, 4], [NAN, 2, NAN, 5]], None, None),
        ("a,b,c\n?,1,\n,0,", [[NAN, 1, NAN], [NAN, 0, NAN]], None, list("abc")),
        ("a,b,c\n?,?,?\n1,0,1", [[NAN, NAN, NAN], [1, 0, 1]], None, list("abc")),
        ("1,NA\n0,NA", [[1, NAN], [0, NAN]], None, None),
        ("a,b,c,d,e\n1,,,,", [[1, NAN, NAN, NAN, NAN]], None, list("abcde")),
    ],
)
def test_headers_names_and_unknown_cells(read, content, values, names, columns):
    table = read(content)
    np.testing.assert_array_equal(table.values, values)
    assert (table.names, table.columns) == (names, columns)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no numbers"),
        ("a,b,c\n", "no numbers"),
        (bytes(range(256)), "binary"),
        (CLEAN.replace("4", "four"), r"row 3, column 3 \(b\) holds 'four'"),
        ("1,x,3\n4,5,6\n7,8,9", "row 1, column 2 holds 'x'"),
        ("a,b\n1,2 kg\n3,4 kg", "row 2, column 2 .* '2 kg'"),
        ("name,a,b\nx,1,$2.5\ny,3,$4", r"row 2, column 3 .* '\$2.5'"),
        ("1,2,3\n4,5\n6,7,8", "row 2 ends at column 2; expected 3"),
        ("1,2\n1,2,3,4\n5,6,7,8", "row 1 ends at column 2; expected 4"),
        ("1,2,3\n4,5,6,7\n6,7,8", "row 2 ends at column 4; expected 3"),
        ("1,2\n3,4\nSource: a book", "row 3 .* 'Source: a book'"),
        ('1,2,a\n1,2,"b\n3,4,c\n', "row 2 opens a quote"),
        ('1,2,a\n1,2,"b', "row 2 opens a quote"),
        ("0101\n1100", "several bits in one cell"),
        ("a;b\n1,5;1.234\n2,5;3", "row 2, column 2 .* ',' as its decimal mark"),
        ("a\tb\n1,234\t5\n2,500\t6", "decimal comma or a thousands separator"),
        ("0,1,2\n7,3,9\n4,4,1", "--header or --no-header"),
        ("place,2019,2020,2021\nhere,7,3,9\nthere,4,4,1", "--header or --no-header"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(read, content, message):
    with pytest.raises(FormatError, match=rf"table\.csv.*{message}"):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read("0,1,2\n7,3,9", header=True).values.tolist() == [[7, 3, 9]]
    assert read("0,1,2\n7,3,9", header=False).values.tolist() == [[0, 1, 2], [7, 3, 9]]
    assert read("digit,x,y\n7,3,9", labels="Digit").names == ["7"]
    assert read("5,3,9\nA,1,1\n6,0,2", labels="1").names == ["5", "A", "6"]
    np.testing.assert_array_equal(read("1,0,,", width=3).values, [[1, 0, NAN]])


def test_what_is_left_out_is_announced(read):
    with pytest.warns(UserWarning, match=r"column 3 \(note\) holds text"):
        assert read("name,x,note\na,1,fine\nb,2,good").values.tolist() == [[1], [2]]
    with pytest.warns(UserWarning, match="totals in row 4"):
        assert read(CLEAN + "Total,1.75,2,3007\n").values.tolist() == VALUES


@pytest.mark.parametrize("mark", ".,")
def test_a_long_table_reads_as_a_short_one(read, mark):
    rows = "é;1.5; -2 ;?;\nb;1e3;TRUE;NA;−4\nc;nan;1 000.5;.5;7\n".replace(".", mark)
    short, long = read(rows), read(rows * 3000)
    np.testing.assert_array_equal(long.values, np.tile(short.values, (3000, 1)))
    assert long.names == short.names * 3000


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_the_kernel_reads_what_is_read_cell_by_cell(read, monkeypatch, separator):
    names = ["a", "é", "'=b", '"c, d; e"', '" ""f"" "', 'g"h', '""', '"i\nj,1,2\nk"', '"l"m']
    cells = ["1.5", "-2", '"3"', '""', "NA", "#N/A", "null", "?", "True", "−4", '" 5"']
    cells += ["", " 6 "] * (separator != " ")
    random = Random(0)
    rows = [["name", "x", "y"], *[["n", "1.5", "2"]] * 40]
    for _ in range(500):
        rows.append([random.choice(names), *random.choices(cells, k=2)])
        rows += random.choices([[], [" "], ['""'] * 3], k=random.random() < 0.1)
    content = "\r\n".join(map(separator.join, rows + rows[1:41]))
    monkeypatch.setattr(tables, "_SAMPLE_CELLS", 100)
    by_cells = read(content)
    monkeypatch.setattr(table_body, "_COMPILED_CELLS", 0)
    monkeypatch.setattr(table_body, "_BLOCK_CELLS", 100)
    np.testing.assert_equal(vars(read(content)), vars(by_cells))
    assert by_cells.lines[-1] == content.count("\n") + 1


def test_a_decimal_comma_far_down_a_long_table_is_found(read):
    assert read("1;2\n" * 20_000 + "3;4,5\n").values[-2:].tolist() == [[1, 2], [3, 4.5]]


def test_quoted_decimal_commas_do_not_join_plain_cells(read):
    assert read('"1,5",2,3\n4,5,6\n' * 6000).values[-2:].tolist() == [[1.5, 2, 3], [4, 5, 6]]


def test_a_short_row_far_down_a_long_table_is_found(read):
    with pytest.raises(FormatError, match="row 20001 ends at column 1"):
        read("a,1,0\n" * 20_000 + "b\n" + "c,1,0\n" * 50)


def test_a_quote_left_open_in_a_long_table_is_found(read):
    with pytest.raises(FormatError, match="row 1 opens a quote"):
        read('1,0,"a\n' + "1,0,b\n" * 30_000)


def test_one_long_row_does_not_widen_the_others(read):
    tracemalloc.start()
    with pytest.raises(FormatError, match="row 1001 ends at column 10001"):
        read("1,2\n" * 1000 + "1," * 10_000 + "1\n" + "1,2\n" * 50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 1000 * 10_000 / 2


def test_a_row_longer_than_the_sample_for_the_separator(read):
    assert read("a" + ";0,5" * 20_000).values.tolist() == [[0.5] * 20_000]


def test_a_mistake_far_down_a_long_table_is_found(read):
    with pytest.raises(FormatError, match="row 3001, column 100 holds 'l'"):
        read(("1," * 99 + "0\n") * 3000 + "1," * 99 + "l\n")


@pytest.mark.parametrize("content", [CLEAN, "1,5;NA;2\n", "a\tb\n0.1\t1e-30\n"])
def test_a_table_is_written_as_it_was_read(read, tmp_path, content):
    write_table(tmp_path / "out.csv", read(content))
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == content


@pytest.mark.parametrize("names", [["=1+1", "@x"], ["'=a", "-b"], ["7", "3"]])
def test_names_stay_text_and_come_back(read, tmp_path, names):
    write_table(tmp_path / "out.csv", replace(read("1,0\n0,1"), names=names))
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert not any(line.startswith(("=", "@", "-")) for line in lines)
    table = read_table(tmp_path / "out.csv")
    assert (table.names, table.values.tolist()) == (names, [[1, 0], [0, 1]])


@pytest.mark.parametrize("delimiter", ",; \t")
@pytest.mark.parametrize("decimal", ".,")
def test_cells_that_need_quotes_come_back(read, tmp_path, delimiter, decimal):
    names = ['a "b"', "c,d;e\tf", "", "g", "h"]
    table = read("name,x y,z\n" + "n,1.25,-3\n" * 5)
    write_table(
        tmp_path / "out.csv", replace(table, names=names, delimiter=delimiter, decimal=decimal)
    )
    back = read_table(tmp_path / "out.csv")
    assert (back.names, back.columns, back.values.tolist()) == (
        names,
        ["x y", "z"],
        [[1.25, -3]] * 5,
    )
