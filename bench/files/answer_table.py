"""Answers as the rows of a plain table, pasted from an app or written by the user's own system."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from bench.errors import UserError
from bench.files import tables
from bench.files.jsontext import parse_json
from bench.files.question_table import URL_SEPARATOR
from bench.files.sources import plain_source
from bench.files.tables import Layout, Table, cell_items, columns_by_role, read_table
from bench.files.text import error_at, excerpt
from bench.records import EMPTY_ANSWER, Answer, Failure, Source, Verdict

COLUMN_NAMES = {  # Unlike in a question file, `answer` is what was said, and `references` what is right.
    "question": tables.COLUMN_NAMES["question"],
    "provider": ("provider", "engine", "system", "sampler"),
    "answer": ("answer", "response", "output"),
    "references": ("references", "reference", "expected", "target", "expected answer", "ground truth"),
    "question_id": ("question id",),
    "group": ("group", "category", "topic"),
    "urls": ("urls", "url", "sources", "citations"),
    "repeat": ("repeat",),
    "error": ("error",),
    "latency_ms": ("latency ms",),
    "cost_usd": ("cost usd",),
}
MOST_REPEATS = 1000
OBJECTS = re.compile(r'\[?(?:\s*"[^"]*"\s*,)*+\s*\{')


class AnswerRow(NamedTuple):
    """An answer as a file gives it. Its set and its call are filled in when it joins a run."""

    line: int
    answer: Answer
    verdicts: tuple[Verdict, ...] = ()  # What the tool that wrote the file made of it.


def read_answers(path: Path, layout: Layout) -> Iterator[AnswerRow]:
    table = read_table(path, layout)
    if not table.rows:
        return
    columns = columns_by_role(table, COLUMN_NAMES, layout)
    _require_columns(table, columns)
    for row in table.rows:
        cells = dict.fromkeys(COLUMN_NAMES, "") | {role: row.cells[name].strip() for role, name in columns.items()}
        try:
            yield AnswerRow(row.line, _answer(cells))
        except UserError as error:
            raise error_at(path, row.line, str(error)) from None


def _require_columns(table: Table, columns: Mapping[str, str]) -> None:
    for role, fix in (("provider", "Add one"), ("answer", "Choose one with --answer-column")):
        if role not in columns:
            found = excerpt(", ".join(table.columns), 100)
            raise error_at(table.path, table.header_line, f"no '{role}' column among: {found}. {fix}.")


def _answer(cells: Mapping[str, str]) -> Answer:
    if not cells["provider"]:
        raise UserError("the provider is empty. Name whoever gave this answer.")
    return Answer(
        set="",
        question_id=cells["question_id"],
        question=cells["question"],
        group=cells["group"],
        references=cell_items(cells["references"]),
        provider=cells["provider"],
        repeat=_repeat(cells["repeat"]),
        answer=cells["answer"],
        sources=_sources(cells["urls"]),
        latency_ms=_amount(cells, "latency_ms"),
        cost_usd=_amount(cells, "cost_usd"),
        error=_failure(cells),
    )


def _sources(cell: str) -> tuple[Source, ...]:
    """Addresses, or JSON objects that each have one."""
    if not OBJECTS.match(cell):
        urls = (url for item in cell_items(cell) for url in URL_SEPARATOR.split(item))
        return tuple(Source(url) for url in dict.fromkeys(urls) if url)
    try:
        given = parse_json(cell)
        return tuple(map(plain_source, given if isinstance(given, list) else [given]))
    except ValueError:
        raise UserError(f"the sources must be addresses, or JSON objects with 'url'; not '{excerpt(cell)}'.") from None


def _failure(cells: Mapping[str, str]) -> Failure | None:
    if cells["error"].lower() not in ("", "false", "0"):  # Some systems write a flag, not a message.
        return Failure("provider", "reported", cells["error"])
    return None if cells["answer"] else EMPTY_ANSWER


def _repeat(cell: str) -> int:
    number = _number(cell or "1")
    if not (1 <= number <= MOST_REPEATS and number.is_integer()):
        raise UserError(f"repeat needs a whole number from 1 to {MOST_REPEATS}, not '{excerpt(cell)}'.")
    return int(number)


def _amount(cells: Mapping[str, str], column: str) -> float | None:
    if not (cell := cells[column]):
        return None
    number = _number(cell.removeprefix("$"))
    if not 0 <= number < math.inf:
        raise UserError(f"{column} needs a number such as 1.5, not '{excerpt(cell)}'. Leave it empty if unknown.")
    return number


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
