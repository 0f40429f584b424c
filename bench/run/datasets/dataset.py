"""What is known of a public question set before it is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bench.records import Question, QuestionSet

Cells = Mapping[str, str]  # One row, by column.


@dataclass(frozen=True)
class Form:
    """One way in which a dataset is saved: the publisher's, or a well-known copy's."""

    columns: tuple[str, ...]  # Enough of them to tell it from the other datasets.
    question: Callable[[Cells], Question | None]  # None for another set's row; ValueError for a damaged one.


@dataclass(frozen=True, kw_only=True)
class Dataset:
    settings: QuestionSet  # Its name, and how it is judged and reported.
    forms: tuple[Form, ...]  # The publisher's comes first.
    rows: int
    licence: str
    citation: str
    url: str  # Of the file, pinned; with no sha256, of the page that the user exports it from.
    sha256: str = ""
    size: int | None = None  # In bytes.

    @property
    def name(self) -> str:
        return self.settings.name
