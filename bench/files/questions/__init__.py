"""Question files: see docs/question-files.md."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bench.errors import UserError
from bench.files import jsontext, tables
from bench.files.limits import check_question_file_size, within_memory
from bench.files.questions import table_file, yaml_file
from bench.files.questions.brands import check_domains
from bench.files.questions.drafts import Draft, finish
from bench.files.tables import AUTOMATIC, Layout
from bench.files.tables.json_rows import table_in_memory
from bench.files.text import read_data, refuse_conflicts
from bench.records import Question, QuestionSet, digest

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (*YAML_SUFFIXES, *tables.READERS)


def load_questions(
    path: Path, given: Mapping[str, str] = {}, *, defaults: Mapping[str, str] = {}, layout: Layout = AUTOMATIC
) -> QuestionSet:
    """`given` (from --set) wins over the file's vars, which win over `defaults` (from an earlier run)."""
    with within_memory(path):
        draft = _read_draft(path, layout)
        if not draft.entries:
            hint = ", or give its brand settings with --questions" if draft.set.settings else ""
            raise UserError(f"{path} holds no questions. Add at least one{hint}.")
        return _checked(draft, given, defaults)


def load_revision(
    path: Path, given: Mapping[str, str] = {}, *, defaults: Mapping[str, str] = {}, layout: Layout = AUTOMATIC
) -> QuestionSet:
    """Load the file of --questions. It may hold settings alone, and then has no name unless it states one."""
    with within_memory(path):
        draft = _read_draft(path, layout)
        if not draft.entries and not draft.set.settings:
            raise UserError(f"{path} holds no questions and no brand settings. Add either.")
        found = _checked(draft, given, defaults)
    return replace(found, name="") if not found.questions and found.name == path.stem else found


def questions_from_rows(
    rows: Iterable[object], name: str, given: Mapping[str, str] = {}, layout: Layout = AUTOMATIC
) -> QuestionSet:
    """Make a set of strings, or of dicts with the columns of a JSONL file. Messages call row 3 `questions:3`."""
    if isinstance(rows, str | Mapping) or hasattr(rows, "columns"):  # Iterating would give letters or column names.
        raise UserError(f"The questions must be a list of strings or of dicts, not a {type(rows).__name__}.")
    draft = table_file.draft_of(table_in_memory(Path("questions"), rows), name, layout)
    if not draft.entries:
        raise UserError("The list of questions is empty. Add at least one.")
    return finish(draft, given, {})


def _checked(draft: Draft, given: Mapping[str, str], defaults: Mapping[str, str]) -> QuestionSet:
    found = finish(draft, given, defaults)
    check_domains(found)
    return found


def _read_draft(path: Path, layout: Layout) -> Draft:
    suffix = path.suffix.lower()
    if suffix not in (*SUFFIXES, *tables.OTHER_SPREADSHEETS):
        raise UserError(f"{path} is not a question file. Name a file that ends in: {', '.join(SUFFIXES)}.")
    check_question_file_size(path)
    if suffix in YAML_SUFFIXES:
        return yaml_file.read_draft(path)
    if suffix == ".json" and (draft := _json_with_settings(path)):
        return draft
    return table_file.draft_of(tables.read_table(path, layout), path.stem, layout)


def _json_with_settings(path: Path) -> Draft | None:
    """Read JSON that has the structure of a YAML question file. Gives None for any other JSON, which is a table."""
    text = refuse_conflicts(read_data(path), path)
    if not text.lstrip().startswith("{") or jsontext.is_json_lines(text):
        return None
    top = jsontext.parse_node(path, text)
    return yaml_file.draft_of(jsontext.as_yaml_file(top)) if yaml_file.has_settings(top.value) else None


def in_seeded_order(questions: Sequence[Question], seed: int) -> list[Question]:
    """Sort by a hash of the text, so that file order is irrelevant and a higher limit only adds to a sample."""
    return sorted(questions, key=lambda question: digest([seed, question.text]))


def sample(questions: Sequence[Question], limit: int | None, seed: int) -> tuple[Question, ...]:
    if limit is None:
        return tuple(questions)
    chosen = {question.text for question in in_seeded_order(questions, seed)[:limit]}
    return tuple(question for question in questions if question.text in chosen)
