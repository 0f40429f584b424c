"""The columns of a question file that results can be broken down by."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter

from bench.errors import unknown
from bench.files.tables import COLUMN_NAMES
from bench.records import Question, QuestionSet


def columns_named(names: Iterable[str], questions: QuestionSet) -> dict[str, Callable[[Question], str]]:
    """Give the function from a question to its cell, for each of these columns that the set has, `group` apart."""
    own = {column.casefold(): column for question in questions.questions for column in question.extra}
    found: dict[str, Callable[[Question], str]] = {}
    for name in (name.strip() for name in names if name.strip().casefold() != "group"):
        if column := own.get(name.casefold()):
            found[column] = partial(_cell, column)
        elif name.casefold() in COLUMN_NAMES["group"] and any(question.group for question in questions.questions):
            found[name] = attrgetter("group")  # The column was read as the group.
    return found


def check_columns(names: Iterable[str], sets: Sequence[QuestionSet]) -> None:
    questions = [question for each in sets for question in each.questions]
    known = {column for each in questions for column in (*each.extra, *(["group"] if each.group else []))}
    for name in names:
        if name.strip().casefold() != "group" and not any(columns_named([name], each) for each in sets):
            raise unknown("column for --by", name, known)


def _cell(column: str, question: Question) -> str:
    return question.extra.get(column, "")
