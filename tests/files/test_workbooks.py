import zipfile
from datetime import date, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.errors import UserError
from bench.files import limits
from bench.files.questions import load_questions
from bench.files.tables import Layout
from bench.files.tables.cell_formats import shown

HEADER = ["question", "answer"]
DAY = date(2019, 3, 4)
SHOWN = [
    (7, "000", "007"),
    (1.1, "0.00", "1.10"),
    (2.675, "0.00", "2.68"),
    (2015.0, "General", "2015"),
    (0.1 + 0.2, "General", "0.3"),
    (0.125, "0.0%", "12.5%"),
    (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)', "0"),
    (2_500_000, '0.0,,"M"', "2.5M"),
    (5551234, "000\\-0000", "555-1234"),
    (12345, "0.00E+00", "1.23E+04"),
    (1.5, "# ?/?", "1 1/2"),
    (True, "General", "TRUE"),
    (DAY, "mm-dd-yy", "2019-03-04"),
    (DAY, "[$-409]d\\ mmmm\\ yyyy;@", "4 March 2019"),
    (DAY, "DD.MM.YY", "04.03.19"),
    (time(13, 5), "h:mm AM/PM", "1:05 PM"),
    (time(0, 3, 43, 130_000), "m:ss.00", "3:43.13"),
    (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
]


def saved(folder, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := folder / "q.xlsx")
    return path


def edit_xml(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in data for data in members.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(old, new))


def references(path, **layout):
    return [
        text for question in load_questions(path, layout=Layout(**layout)).questions for text in question.references
    ]


def test_cells_are_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    for row, (value, number_format, _) in enumerate(SHOWN, 2):
        book.active.append([f"Q{row}?", value])
        book.active.cell(row, 2).number_format = number_format
    book.save(path := tmp_path / "q.xlsx")
    assert references(path) == [text for _, _, text in SHOWN]


@given(st.floats(-1e15, 1e15) | st.dates(), st.text('0#?.,%/E+-;"\\[]$ dmyhs@', max_size=10))
def test_no_format_fails(value, number_format):
    assert isinstance(shown(value, number_format), str)


def test_the_one_sheet_with_questions_is_found_below_its_title(tmp_path):
    path = saved(tmp_path, Notes=[["Read me"]], Quiz=[["Quiz"], [], [None, *HEADER], [None, "Q?", "a", "a note"]])
    assert references(path) == ["a"]


def test_two_sheets_of_questions_need_the_option(tmp_path):
    path = saved(tmp_path, Old=[HEADER, ["Q?", "a"]], New=[HEADER, ["Q?", "b"]])
    with pytest.raises(UserError, match=r"'Old' or 'New'.*--sheet"):
        references(path)
    with pytest.raises(UserError, match="Did you mean 'New'"):
        references(path, sheet="Nev")
    assert references(path, sheet="new") == ["b"]


def test_a_formula_gives_its_stored_value_or_an_error(tmp_path):
    path = saved(tmp_path, Quiz=[HEADER, ["Q?", "=1+1"]])
    with pytest.raises(UserError, match=r"q\.xlsx:2: the cell B2 has a formula with no stored value"):
        references(path)
    edit_xml(path, b"</f>", b"</f><v>2</v>")
    assert references(path) == ["2"]


def test_an_error_cell_matters_only_in_a_column_that_is_used(tmp_path):
    path = saved(tmp_path, Quiz=[[*HEADER, "check"], ["Q?", "a", "#N/A"]])
    assert references(path) == ["a"]
    with pytest.raises(UserError, match="C2 shows the error #N/A"):
        references(path, answer_column="check")


def test_rows_beyond_the_declared_range_are_not_lost(tmp_path):
    edit_xml(path := saved(tmp_path, Quiz=[HEADER, ["A?", "a"], ["B?", "b"]]), b"A1:B3", b"A1:B2")
    assert references(path) == ["a", "b"]


def test_a_damaged_or_huge_workbook_is_refused(tmp_path, monkeypatch):
    edit_xml(path := saved(tmp_path, Quiz=[HEADER, ["A?", "a"]]), b"</row>", b"")
    with pytest.raises(UserError, match="not a readable"):
        references(path)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(UserError, match="unpacks to over the limit"):
        references(path)
