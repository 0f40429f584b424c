"""Tables of text, whatever they are about. A new format is a new entry in READERS."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bench.errors import UserError, warn
from bench.files.text import error_at, excerpt, read_text
from bench.records import Json

DELIMITERS = ",;\t"
LONGEST_CELL = 2**31 - 1  # The most that the csv module accepts on every platform.


class Row(NamedTuple):
    line: int  # Where the row begins.
    cells: dict[str, str]  # One for every column, as typed. A nested JSON value is its JSON text.


@dataclass(frozen=True, slots=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]  # Without the empty ones.
    header_line: int = 1

    def columns_named(self, names: Iterable[str]) -> list[str]:
        """The columns that have one of these names, in any case or spacing, in the order of the names."""
        return [column for name in names for column in self.columns if _folded(column) == _folded(name)]


def read_table(path: Path) -> Table:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise UserError(f"{path}: not a known kind of table. Save it as one of: {', '.join(READERS)}.")
    return reader(path)


def cell_items(cell: str) -> tuple[str, ...]:
    """The items of a cell that holds a JSON array of plain values; any other cell is one item."""
    if cell.lstrip().startswith("["):
        try:
            items = _parse_json(cell)
        except (ValueError, RecursionError):
            return (cell,)
        if not any(isinstance(item, list | dict) for item in items):
            return tuple(_cell_text(item) for item in items)
    return (cell,)


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _lines(text: str) -> list[str]:
    """Unlike str.splitlines, this leaves U+2028 and its like inside their line."""
    return io.StringIO(text, newline="").readlines()


def _is_blank(cells: Iterable[str]) -> bool:
    return not any(cell.strip() for cell in cells)


# CSV


class _Record(NamedTuple):
    line: int
    cells: list[str]
    source: Sequence[str]  # The lines that it was read from.


def _read_csv(path: Path) -> Table:
    lines = _lines(read_text(path))
    delimiter = _delimiter(lines)
    records = [record for record in _records(lines, delimiter, path) if not _is_blank(record.cells)]
    if not records:
        return Table(path, (), ())
    header, *body = records
    columns = _column_names(header, body, path)
    rows = tuple(_row(record, columns, path) for record in body)
    if suspect := next((record for record in body if _hides_rows(record, delimiter, len(columns))), None):
        warn(
            f"{path}:{suspect.line}: quotes join this and the next {len(suspect.source) - 1} line(s) into "
            "one row. If they are separate rows, remove the stray quotes."
        )
    return Table(path, columns, rows, header.line)


def _delimiter(lines: Sequence[str]) -> str:
    """Only the header decides: the cells below it are full of commas and semicolons of their own."""
    header = next((line for line in lines if line.strip()), "")
    return max(DELIMITERS, key=re.sub(r'"[^"]*"', "", header).count)


def _records(lines: Sequence[str], delimiter: str, path: Path) -> Iterator[_Record]:
    csv.field_size_limit(LONGEST_CELL)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    done = 0
    try:
        for cells in reader:
            yield _Record(done + 1, cells, lines[done : reader.line_num])
            done = reader.line_num
    except csv.Error:
        fix = 'Put the whole cell in quotes, and write a quote inside it as "".'
        raise error_at(path, done + 1, f"a cell opens a quote that does not close at its end. {fix}") from None


def _column_names(header: _Record, body: Sequence[_Record], path: Path) -> tuple[str, ...]:
    width = len(header.cells)
    while all(_is_blank(record.cells[width - 1 : width]) for record in (header, *body)):
        width -= 1  # Spreadsheets pad rows with separators.
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(header.cells[:width], 1)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise error_at(path, header.line, f"two columns are named '{excerpt(repeated)}'. Rename one.")
    return tuple(names)


def _row(record: _Record, columns: Sequence[str], path: Path) -> Row:
    if not _is_blank(record.cells[len(columns) :]):
        raise error_at(
            path,
            record.line,
            f"this row has {len(record.cells)} cells, but the header has {len(columns)}. "
            "Put quotes around a cell that holds the separator, and keep the header in the first row.",
        )
    return Row(record.line, dict.fromkeys(columns, "") | dict(zip(columns, record.cells, strict=False)))


def _hides_rows(record: _Record, delimiter: str, width: int) -> bool:
    """Two stray quotes make valid CSV. What betrays them is that the lines between are shaped like rows."""
    widths = [line.count(delimiter) + 1 for line in record.source if line.strip()]
    wide_enough = sum(found >= width for found in widths)
    return len(widths) > 1 and width in widths and wide_enough * 2 > len(widths)


# JSON Lines


class _Number(str):
    """A JSON number as it was typed: 1.10 is not 1.1."""


_parse_json = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number).decode


def _read_jsonl(path: Path) -> Table:
    lines = enumerate(_lines(read_text(path)), 1)
    sparse = [Row(number, _json_cells(line, path, number)) for number, line in lines if line.strip()]
    blanks = {column: "" for row in sparse for column in row.cells}
    rows = tuple(Row(row.line, blanks | row.cells) for row in sparse if not _is_blank(row.cells.values()))
    return Table(path, tuple(blanks), rows, sparse[0].line if sparse else 1)


def _json_cells(line: str, path: Path, number: int) -> dict[str, str]:
    try:
        value = _parse_json(line)
        if isinstance(value, dict):
            return {key: _cell_text(item) for key, item in value.items()}
        cause = "this is not a JSON object"
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON (character {error.pos + 1}: {error.msg.removesuffix(' at')})"
    except RecursionError:
        cause = "this is nested too deeply"
    raise error_at(path, number, f'{cause}. Write one whole {{"column": "value"}} object on each line.')


def _cell_text(value: Json) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, str) else _json_text(value)


def _json_text(value: Json) -> str:
    """As json.dumps, which would put quotes around a _Number."""
    if isinstance(value, list):
        return "[" + ", ".join(map(_json_text, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json_text(key)}: {_json_text(item)}" for key, item in value.items()) + "}"
    return str(value) if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


READERS: dict[str, Callable[[Path], Table]] = {".csv": _read_csv, ".jsonl": _read_jsonl}
