"""Reading questions and references from a table's rows, and checking for cells that a spreadsheet has spoiled."""

import re
from collections.abc import Mapping

from bench.errors import warn
from bench.files.questions import authorship
from bench.files.questions.chats import questions_in
from bench.files.questions.drafts import Draft, DraftQuestion
from bench.files.tables import (
    COLUMN_NAMES,
    InputRow,
    InputTable,
    Layout,
    cell_items,
    columns_by_role,
)
from bench.files.text import COLOUR_CODE, error_at, excerpt, warn_once
from bench.records import Question, QuestionSet

# A comma can be part of an address, so it separates two only where the next one begins.
URL_SEPARATOR = re.compile(r"[,;|]?\s+|[,;|](?=https?://)")
HINTS_AT_ANSWERS = re.compile("answer|expected|reference|truth|response|output", re.IGNORECASE)
SUMMARY = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)

# promptfoo writes an assertion, such as `contains: Paris`, where other files have a reference.
ASSERTION = re.compile(r"(?P<kind>[a-z][a-z-]*)(\([\d.]+\))?(:(?P<value>.*))?", re.DOTALL)
STATES_ANSWER = re.compile(r"i?contains(-any|-all)?|equals|starts-with|factuality")
# These are assertions in any column.
OTHER_CHECK = re.compile(
    r"not-(i?contains.*|equals|regex|starts-with)|llm-rubric|model-graded-.+|g-eval|(is|contains)-(json|xml|sql|html)"
)
# These are ordinary words too, as in "cost: $5", so they count only in promptfoo's own column.
WORDLIKE_CHECK = re.compile(
    r"not-.+|is-.+|context-.+|answer-relevance|regex|javascript|python|fn|eval|grade|file|webhook|classifier"
    r"|cost|latency|perplexity(-score)?|levenshtein|rouge-n|bleu|moderation"
)
FORCED_TEXT = re.compile(r'="([^"]*)"')  # How an export keeps Excel from dropping the zeros of 007.

# As Excel, Google Sheets and LibreOffice show them, in English and the commonest other languages.
SPREADSHEET_ERROR = re.compile(
    r"#(N/A|N/D|NV|[¡¿]?(REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|BEZUG|WERT|VALEUR|VALOR|NOM|NOMBRE)[!?])"
    r"|#{5,}|Err:5\d\d"
)
MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
RETYPE = "If so, format the column as text and type the value again."
MANGLED = {
    re.compile(r"\d([.,]\d{1,5})?E\+1[1-9]"): f"looks like a long number that a spreadsheet has rounded. {RETYPE}",
    re.compile(rf"\d\d?-{MONTH}|{MONTH}-\d\d"): f"may be a value such as 3-1 that a spreadsheet made a date. {RETYPE}",
}
ASKS_FOR_DATE = re.compile(r"\s*when\b|.*\b(what|which) date\b", re.IGNORECASE)
SERIAL_DATE = re.compile(r"[1-5]\d{4}")
GARBLED = re.compile("Ã[\xa1-\xbf]|â€[™œ“”˜]")  # UTF-8 that was opened as Windows-1252, and saved again.


def draft_of(table: InputTable, name: str, layout: Layout) -> Draft:
    path = table.path
    columns = columns_by_role(table, COLUMN_NAMES, layout)
    if "answer" not in columns:
        _warn_of_unused_answers(table, columns)
    if not table.rows:
        return Draft(path, QuestionSet(name, ()), ())
    check_damage(table, columns, reference_role="answer")
    texts, references = questions_in(table, columns["question"]), references_in(table, columns.get("answer"))
    entries = tuple(
        DraftQuestion(row.line, _question(row, columns, text, accepted))
        for row, text, accepted in zip(table.rows, texts, references, strict=True)
    )
    if SUMMARY.fullmatch(last := entries[-1].question.text.strip()):
        warn(f"{path}:{entries[-1].line}: '{last}' is asked as a question. If it sums up the table, delete the row.")
    about = authorship.described([entry.question for entry in entries])
    return Draft(path, QuestionSet(name, (), about=about), entries)


def _warn_of_unused_answers(table: InputTable, columns: Mapping[str, str]) -> None:
    unused = (column for column in table.columns if column not in columns.values())
    if likely := next(filter(HINTS_AT_ANSWERS.search, unused), None):
        warn(
            f"{table.path}:{table.header_line}: no column is read as the answer. "
            f"If it is '{excerpt(likely)}', name that with --answer-column."
        )


def _question(row: InputRow, columns: Mapping[str, str], text: str, references: tuple[str, ...]) -> Question:
    cells = dict.fromkeys(COLUMN_NAMES, "") | {role: row.cells[column] for role, column in columns.items()}
    return Question(
        text=text,
        id=cells["id"].strip(),
        group=cells["group"].strip(),
        references=references,
        urls=_urls(cells["urls"]),
        extra={column: cell.strip() for column, cell in row.cells.items() if column not in columns.values()},
    )


def _urls(cell: str) -> tuple[str, ...]:
    """A list's item that is a file's path, such as "notes/Annual report.pdf", is not split at its spaces."""
    items = cell_items(cell)
    if items != (cell,) and not any("://" in item for item in items):
        return items
    return tuple(url for item in items for url in URL_SEPARATOR.split(item))


def references_in(table: InputTable, column: str | None) -> list[tuple[str, ...]]:
    """The references of each row."""
    if column is None:
        return [()] * len(table.rows)
    found = [_references(cells[column], is_promptfoo=column.startswith("__expected")) for _, cells in table.rows]
    warn_once(
        [
            f"{table.path}:{row.line}: this promptfoo assertion states no answer, so the question is not graded. "
            "Write the answer in its place"
            for row, references in zip(table.rows, found, strict=True)
            if references is None
        ]
    )
    return [references or () for references in found]


def _references(cell: str, *, is_promptfoo: bool) -> tuple[str, ...] | None:
    """Read a cell's references. Gives None for an assertion that states no answer."""
    if forced := FORCED_TEXT.fullmatch(cell.strip()):
        return (forced[1],)
    if assertion := ASSERTION.fullmatch(cell.strip()):
        kind, value = assertion["kind"], assertion["value"]
        if value and (STATES_ANSWER.fullmatch(kind) or (is_promptfoo and kind == "similar")):
            return tuple(value.split(",")) if kind.endswith("-any") else (value,)
        if OTHER_CHECK.fullmatch(kind) or (is_promptfoo and (value or "-" in kind) and WORDLIKE_CHECK.fullmatch(kind)):
            return None
    return cell_items(cell)


def check_damage(table: InputTable, columns: Mapping[str, str], reference_role: str) -> None:
    """Refuse a question that is a spreadsheet's error, and warn once of each other kind of damage in a column."""
    for role, column in columns.items():
        cases: dict[str, list[str]] = {}
        for line, cells in table.rows:
            cell = cells[column].strip()
            if role == "question" and SPREADSHEET_ERROR.fullmatch(cell):
                rest = sum(bool(SPREADSHEET_ERROR.fullmatch(row.cells[column].strip())) for row in table.rows) - 1
                fix = f"Mend or remove it, and {rest} more like it." if rest else "Mend or remove it."
                raise error_at(table.path, line, f"the question is the spreadsheet error {cell}. {fix}")
            damage = _damage(cell, role)
            if not damage and role == reference_role:
                damage = _mangling(cell, cells[columns["question"]])
            if damage:
                # Only a short value is quoted, since the text of some sets must not reach a log.
                what = f"'{cell}'" if len(cell) < 16 and cell.isprintable() else "the text"
                place = f"{table.path}:{line}: {what} in the column '{excerpt(column)}'"
                cases.setdefault(damage, []).append(f"{place} {damage.removesuffix('.')}")
        for of_one_kind in cases.values():
            warn_once(of_one_kind)


def _damage(cell: str, role: str) -> str:
    if SPREADSHEET_ERROR.fullmatch(cell):
        return "looks like a spreadsheet's error, and is used as it stands. Mend it or clear it."
    if not cell.isascii() and GARBLED.search(cell):
        return "has garbled letters, such as Ã¼ for ü. Open the original as UTF-8 and save it again."
    if role == "question" and COLOUR_CODE.search(cell):
        return "has a terminal's colour codes, which are sent with it. Delete them."
    return ""


def _mangling(reference: str, question: str) -> str:
    if SERIAL_DATE.fullmatch(reference) and ASKS_FOR_DATE.match(question):
        return "looks like a spreadsheet's number for a date. If so, format the column as dates and save it again."
    return next((damage for pattern, damage in MANGLED.items() if pattern.fullmatch(reference)), "")
