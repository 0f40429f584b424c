"""Questions as the rows of a table."""

import re
from collections.abc import Mapping
from pathlib import Path

from bench.errors import warn
from bench.files.drafts import Draft, Entry
from bench.files.tables import Row, Table, cell_items, read_table
from bench.files.text import error_at, excerpt
from bench.records import Question, QuestionSet

COLUMN_NAMES = {  # Where a table has several, the earliest name wins.
    "question": ("question", "problem", "prompt", "query", "text", "questions"),
    "answer": ("answer", "reference", "expected", "target", "answers", "references", "expected answer"),
    "id": ("id", "question id"),
    "group": ("group", "category", "topic"),
    "urls": ("urls", "url", "gold urls"),
}
# A comma can be part of an address, so it separates two only where the next one begins.
URL_SEPARATOR = re.compile(r"[,;|]?\s+|[,;|](?=https?://)")


def read_draft(path: Path) -> Draft:
    table = read_table(path)
    columns = _columns_by_role(table)
    if table.rows and "question" not in columns:
        found = excerpt(", ".join(table.columns), 100)
        raise error_at(path, table.header_line, f"no question column among: {found}. Name one 'question'.")
    entries = tuple(Entry(row.line, _question(row, columns)) for row in table.rows)
    return Draft(path, QuestionSet(path.stem, ()), entries)


def _columns_by_role(table: Table) -> dict[str, str]:
    candidates = {role: table.columns_named(names) for role, names in COLUMN_NAMES.items()}
    for role in ("question", "answer"):  # A wrong guess at these would change every score.
        if len(found := candidates[role]) > 1:
            warn(
                f"{table.path}:{table.header_line}: the {role} is read from '{found[0]}', not '{found[1]}'. "
                "If that is wrong, rename the columns."
            )
    return {role: found[0] for role, found in candidates.items() if found}


def _question(row: Row, columns: Mapping[str, str]) -> Question:
    cells = dict.fromkeys(COLUMN_NAMES, "") | {role: row.cells[column] for role, column in columns.items()}
    return Question(
        text=cells["question"],
        id=cells["id"].strip(),
        group=cells["group"].strip(),
        references=cell_items(cells["answer"]),
        urls=tuple(url for item in cell_items(cells["urls"]) for url in URL_SEPARATOR.split(item)),
        extra={column: cell.strip() for column, cell in row.cells.items() if column not in columns.values()},
    )
