"""Question by question: where the brand is missing."""

from collections.abc import Iterator, Sequence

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
    rows, brand = board.by_question, board.set.subject
    never, unlinked = [], []
    for question in (each.text for each in board.set.plan.set.questions if each.text in rows):
        name, cited = Cell(question, link=board.link(question=question)), board.values(CITED).get(question, ())
        if not any(cited):
            link, basis = (
                board.link(question=question, no=CITED.name),
                f"none of {wording.counted(len(cited), 'answer')}",
            )
            outcome = Cell(f"0 of {len(cited):,}", link=link, basis=basis) if cited else Cell(wording.DASH, "no data")
            never.append([name, outcome, Cell(", ".join(most_common(rows[question], "sites", 3)))])
        if count := sum(map(is_mentioned_but_not_cited, rows[question])):
            link = board.link(question=question, unlinked=YES)
            unlinked.append([name, Cell(f"{count:,} of {len(cited):,}", link=link, value=count)])
    if never:
        columns = [QUESTION, Column("Cited in"), Column("Cited instead", numeric=False)]
        table = _table("No data is not the same as no citation.", columns, never)
        yield Panel(f"Questions where {brand} is never cited", [table], address="Questions without a citation of ours")
    if unlinked:
        caption = f"These answers name {brand}, and cite none of its pages."
        yield Panel("Mentioned but not cited", [_table(caption, [QUESTION, Column("Answers")], unlinked)])


def is_mentioned_but_not_cited(row: Row) -> bool:
    """An answer that only repeats the name to say that it does not know the brand has no citation to give."""
    values = row.values
    return values[MENTIONED.name] == 1 and values[CITED.name] == 0 and values.get("stance_does_not_know_us") != 1


def _table(caption: str, columns: Sequence[Column], lines: Sequence[Sequence[Cell]]) -> Table:
    if len(lines) > MOST_QUESTIONS:
        caption += f" These are the first {MOST_QUESTIONS} of {len(lines):,}; scores.csv has all."
    return Table(caption, columns, lines[:MOST_QUESTIONS])
