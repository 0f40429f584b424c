"""What the engines say about the brand, in their own sentences."""

from collections.abc import Iterator, Sequence

from bench.jobs.visibility import stance
from bench.jobs.visibility.metrics import MENTIONED, MENTIONED_REMARK, STALE, STALE_REMARK
from bench.render.job import Scoring
from bench.render.report import leaderboard
from bench.render.report.board import Board
from bench.render.report.model import Block, Cell, Column, Note, Page, Panel, Table
from bench.render.report.wording import counted
from bench.render.rows import Row
from bench.text.visible import visible_text

PAGE = Page(30, "claims", "Claims")
MOST_ANSWERS = 20


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    blocks: list[Block] = []
    brand = board.set.subject
    if stances := [metric for metric in scoring.metrics if metric.name.startswith("stance_")]:
        blocks.append(leaderboard.plain_table(board, stances, f"A judge's label for each answer that names {brand}."))
        if ungraded := board.estimate(stances[0]).ungraded:
            blocks.append(
                Note(f"No label with a true quote was given for {counted(ungraded, 'answer')}.", warning=True)
            )
    blocks += _sentences(board, [row for row in board.rows() if row.values[MENTIONED.name] == 1], MENTIONED_REMARK)
    if blocks:
        yield Panel(f"What they say about {brand}", blocks, address="What they say about us")
    if stale := [row for row in board.rows() if "stale" in row.facts]:
        caption = "How often an answer repeats what is no longer true."
        rates = [leaderboard.plain_table(board, [STALE], caption)] if STALE in scoring.metrics else []
        yield Panel("Stale facts", [*rates, *_sentences(board, stale, STALE_REMARK)])


def _sentences(board: Board, rows: Sequence[Row], label: str) -> Iterator[Table]:
    """From answers spread evenly over the engines and questions."""
    lines = {}
    for row in rows[:: max(1, len(rows) // MOST_ANSWERS)][:MOST_ANSWERS]:
        link = board.link(row.key.provider, question=row.key.question)
        for remark in (remark for remark in board.set.evidence(row).remarks if remark.label == label):
            for sentence in remark.items[:2]:
                lines[sentence, row.key.provider] = [Cell(sentence, remark.reason), Cell(row.key.provider, link=link)]
    some = f"From {MOST_ANSWERS} of the {len(rows):,} answers" if len(rows) > MOST_ANSWERS else "From the answers"
    columns = [Column("Sentence", numeric=False), Column("Engine", numeric=False)]
    if lines:
        yield Table(f"{some}. The answer pages have the rest.", columns, list(lines.values()))


def sample(board: Board, most: int) -> dict[str, Row]:
    """Give a quote each from answers that are spread over the engines and questions, and hold no false claim."""
    rows = [
        row for row in board.rows() if row.values[MENTIONED.name] == 1 and not row.facts.keys() & {"wrong", "stale"}
    ]
    return {quote: row for row in rows[:: max(1, len(rows) // most)] if (quote := _telling_quote(board, row))}


def _telling_quote(board: Board, row: Row) -> str:
    """An answer's stance is shown beside its quote, so that must be the one that the judge gave for it."""
    remarks = board.set.evidence(row).remarks
    judged = [visible_text(each.reason[1:-1]) for each in remarks if each.label.startswith(stance.REMARK)]
    mentions = [quote for each in remarks if each.label == MENTIONED_REMARK for quote in each.items]
    return max(judged or mentions, key=len, default="")
