"""Question files: see docs/question-files.md."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bench.errors import UserError
from bench.files import question_table, question_yaml, tables
from bench.files.drafts import Draft, finish
from bench.records import Question, QuestionSet, digest

READERS: dict[str, Callable[[Path], Draft]] = {
    ".yaml": question_yaml.read_draft,
    ".yml": question_yaml.read_draft,
    **dict.fromkeys(tables.READERS, question_table.read_draft),
}


def load_questions(path: Path, given: Mapping[str, str] = {}, *, defaults: Mapping[str, str] = {}) -> QuestionSet:
    """`given` (from --set) wins over the file's vars, which win over `defaults` (from an earlier run)."""
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise UserError(f"{path} is not a question file. Name a file that ends in: {', '.join(READERS)}.")
    return finish(reader(path), given, defaults)


def sample(questions: Sequence[Question], limit: int | None, seed: int) -> tuple[Question, ...]:
    """The questions with the lowest hashes: the same in any file order, and nested as the limit grows."""
    if limit is None:
        return tuple(questions)
    chosen = set(heapq.nsmallest(limit, (q.text for q in questions), key=lambda text: digest([seed, text])))
    return tuple(question for question in questions if question.text in chosen)
