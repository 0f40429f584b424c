import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.errors import UserError
from bench.files.tables import cell_items, read_table


def table(folder, text, name="t.csv"):
    (path := folder / name).write_bytes(text.encode())
    return read_table(path)


def test_rows_know_the_line_on_which_they_begin(tmp_path, caplog):
    found = table(tmp_path, '\na,b\n"one\ntwo",1\n,\n\nthree\n')
    assert found.rows == ((3, {"a": "one\ntwo", "b": "1"}), (7, {"a": "three", "b": ""}))
    assert not caplog.text


@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_the_header_decides_the_delimiter(tmp_path, delimiter):
    assert table(tmp_path, f"a{delimiter}b\nx, y, z{delimiter}1,5\n").rows[0].cells == {
        "a": "x, y, z",
        "b": "1,5",
    }


def test_separators_at_the_end_of_every_row_add_no_column(tmp_path):
    assert table(tmp_path, ",a,,\n0,x,,\n").rows[0].cells == {"column 1": "0", "a": "x"}


def test_a_very_long_cell_is_read(tmp_path):
    assert len(table(tmp_path, "a\n" + "x" * 200_000).rows[0].cells["a"]) == 200_000


def test_json_values_become_the_text_that_was_typed(tmp_path):
    found = table(tmp_path, '{"a": 1.10, "b": null}\n\n{"c": {"n": [1.0, "é"]}, "a": true}\n', "t.jsonl")
    assert found.rows == (
        (1, {"a": "1.10", "b": "", "c": ""}),
        (3, {"a": "true", "b": "", "c": '{"n": [1.0, "é"]}'}),
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", 'a,b\nx,1\n"y,2\nz,3\n', "t.csv:3: a cell opens a quote"),
        ("t.csv", 'a,b\n"x,1\ny,2\n"z",3\n', "t.csv:2: a cell opens a quote"),
        ("t.csv", "a,b\nx, y,1\n", "t.csv:2: this row has 3 cells"),
        ("t.csv", "a,a\n1,2\n", "t.csv:1: two columns"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "t.jsonl:2: this is not valid JSON"),
        ("t.jsonl", "[1]\n", "t.jsonl:1: this is not a JSON object"),
        ("t.jsonl", "[" * 5000, "t.jsonl:1: "),
        ("t.doc", "a", "Save it as one of"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_table_is_refused_at_its_line(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        table(tmp_path, text, name)


def test_two_stray_quotes_do_not_swallow_rows_silently(tmp_path, caplog):
    table(tmp_path, 'a,b\n"x,1\ny,2\nz is 12",3\n')
    assert "t.csv:2: quotes join this and the next 2" in caplog.text


@pytest.mark.parametrize(
    "row", ['1,"Who, in 1999, won?\nName one, only.",Ann', '1,Q?,"Ann, Bo\nCy, Di, Ed"', '1,"1,000\n2,000,000",x']
)
def test_commas_in_a_cell_of_several_lines_are_not_taken_for_rows(tmp_path, caplog, row):
    assert len(table(tmp_path, f"id,question,answer\n{row}\n").rows) == 1
    assert not caplog.text


def test_only_a_json_array_of_plain_values_is_several_items():
    assert cell_items(' ["a", 1.10]') == ("a", "1.10")
    assert cell_items("[sic] a") == ("[sic] a",)
    assert cell_items("[[1, 0], [0, 1]]") == ("[[1, 0], [0, 1]]",)


CELLS = st.text('ab,;\t"\n\r\u2028é ').map(lambda text: f"x{text}")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, delimiter):
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows([("a", "b"), *rows])
    found = table(tmp_path_factory.mktemp("table"), saved.getvalue())
    assert [tuple(row.cells.values()) for row in found.rows] == rows
