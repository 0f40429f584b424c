"""From the cells of a CSV file or a sheet to a table: where the header is, and what is a row."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.errors import warn
from bench.files.limits import check_width, within_row_limit
from bench.files.tables.columns import COLUMN_NAMES
from bench.files.tables.table import Layout, Row, Table, folded, is_blank
from bench.files.text import error_at, excerpt

HEAD = 30  # The header is among this many non-empty rows.
QUESTION_NAMES = frozenset(map(folded, COLUMN_NAMES["question"]))
KNOWN_NAMES = frozenset(folded(name) for names in COLUMN_NAMES.values() for name in names)


class Record(NamedTuple):
    line: int
    cells: list[str]
    flaws: Mapping[int, str] = {}  # By position, why a cell cannot be used.


def header_score(cells: Iterable[str], layout: Layout) -> int:
    """How many usual column names the cells hold; none count unless one is the question's."""
    names = set(map(folded, cells)) - {""}
    question_names = {folded(layout.text_column)} if layout.text_column else QUESTION_NAMES
    return len(names & {*KNOWN_NAMES, *question_names, folded(layout.answer_column)}) if names & question_names else 0


def find_header(head: Sequence[Record], layout: Layout) -> int | None:
    """The position of the record that names the question column, if one does."""
    scores = [header_score(record.cells, layout) for record in head]
    widths = [_filled(record) for record in head]
    for index, (score, width) in enumerate(zip(scores, widths, strict=True)):
        # A title may be just "Questions", and a row of data may have a cell that says "text".
        is_title = width == 1 and (any(scores[index + 1 : index + 2]) or max(scores[index:]) > 1)
        stands_out = score > 1 or score == width or width > max(widths[:index], default=0)
        if score and stands_out and not is_title:
            return index
    return None


def table_from(path: Path, records: Iterable[Record], layout: Layout) -> Table:
    filled = list(within_row_limit((record for record in records if not is_blank(record.cells)), path, spare=HEAD))
    if not filled:
        return Table(path, (), ())
    start = find_header(filled[:HEAD], layout)
    if start is None:  # The names are unusual, so go by shape: a title fills only the first cell.
        start = next((index for index, record in enumerate(filled[:HEAD]) if _extent(record.cells) > 1), 0)
    header = filled[start]
    _warn_of_skipped_questions(filled[:start], header, path)
    body = [record for record in filled[start + 1 :] if record.cells != header.cells]  # Joined files repeat it.
    columns = _column_names(header, body, path)
    rows = tuple(_row(record, columns, path) for record in within_row_limit(body, path))
    flaws = {columns[index]: flaw for record in reversed(body) for index, flaw in record.flaws.items()}
    return Table(path, columns, rows, header.line, flaws=flaws)


def _filled(record: Record) -> int:
    return sum(bool(cell.strip()) for cell in record.cells)


def _warn_of_skipped_questions(above: Sequence[Record], header: Record, path: Path) -> None:
    if asking := [record for record in above if any(cell.rstrip().endswith("?") for cell in record.cells)]:
        warn(
            f"{path}:{asking[0].line}: skipped, since the header is on line {header.line}. "
            "If this is a question, move the header above it."
        )


def _column_names(header: Record, body: Sequence[Record], path: Path) -> tuple[str, ...]:
    width = max(_extent(record.cells[: len(header.cells)]) for record in (header, *body))
    check_width(width, path, header.line)
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(header.cells[:width], 1)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise error_at(path, header.line, f"two columns are named '{excerpt(repeated)}'. Rename one.")
    return tuple(names)


def _extent(cells: Sequence[str]) -> int:
    """The number of cells, less the empty ones with which spreadsheets pad a row."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def _row(record: Record, columns: Sequence[str], path: Path) -> Row:
    if not is_blank(record.cells[len(columns) :]):
        raise error_at(
            path,
            record.line,
            f"this row has {len(record.cells)} cells, but the header has {len(columns)}. "
            "Put quotes around a cell that holds the separator, or name every column.",
        )
    return Row(record.line, dict.fromkeys(columns, "") | dict(zip(columns, record.cells, strict=False)))
