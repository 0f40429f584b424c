"""Question by question: where the brand is missing."""

from collections.abc import Callable, Iterator, Sequence

from bench.jobs.visibility.metrics import CITED, MENTIONED
from bench.render.job import Scoring
from bench.render.report import wording
from bench.render.report.board import Board
from bench.render.report.filters import YES
from bench.render.report.model import Cell, Column, Page, Panel, Table
from bench.render.rows import Row, most_common

PAGE = Page(40, "questions", "Questions")
QUESTION = Column("Question", numeric=False, names_row=True)
MOST_QUESTIONS = 30


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if not board.estimate(CITED).answers:
        return
    rows, brand, cited = board.by_question, board.set.subject, board.values(CITED)
    asked = [each.text for each in board.set.plan.set.questions if each.text in rows]
    if never := [question for question in asked if not any(cited.get(question, ()))]:
        columns = [QUESTION, Column("Cited in"), Column("Cited instead", numeric=False)]
        table = _table(board, "No data is not the same as no citation.", columns, never, _never_cited)
        yield Panel(f"Questions where {brand} is never cited", [table], address="Questions without a citation of ours")
    if unlinked := [question for question in asked if any(map(is_mentioned_but_not_cited, rows[question]))]:
        caption = f"These answers name {brand}, and cite none of its pages."
        table = _table(board, caption, [QUESTION, Column("Answers")], unlinked, _unlinked)
        yield Panel("Mentioned but not cited", [table])


def _never_cited(board: Board, question: str) -> list[Cell]:
    instead = Cell(", ".join(most_common(board.by_question[question], "sites", 3)))
    if not (answers := len(board.values(CITED).get(question, ()))):
        return [Cell(wording.DASH, "no data"), instead]
    link, basis = board.link(question=question, no=CITED.name), f"none of {wording.counted(answers, 'answer')}"
    return [Cell(f"0 of {answers:,}", link=link, basis=basis), instead]


def _unlinked(board: Board, question: str) -> list[Cell]:
    count = sum(map(is_mentioned_but_not_cited, board.by_question[question]))
    link = board.link(question=question, unlinked=YES)
    return [Cell(f"{count:,} of {len(board.values(CITED)[question]):,}", link=link, value=count)]


def is_mentioned_but_not_cited(row: Row) -> bool:
    """An answer that only repeats the name to say that it does not know the brand has no citation to give."""
    values = row.values
    return values[MENTIONED.name] == 1 and values[CITED.name] == 0 and values.get("stance_does_not_know_us") != 1


def _table(
    board: Board,
    caption: str,
    columns: Sequence[Column],
    questions: Sequence[str],
    cells: Callable[[Board, str], list[Cell]],
) -> Table:
    if len(questions) > MOST_QUESTIONS:
        caption += f" These are the first {MOST_QUESTIONS} of {len(questions):,}; scores.csv has all."
    lines = [[Cell(text, link=board.link(question=text)), *cells(board, text)] for text in questions[:MOST_QUESTIONS]]
    return Table(caption, columns, lines)
