"""Citations: do the pages that an answer cites say what it claims?"""

from collections import Counter
from collections.abc import Iterator

from bench.jobs.citations import metrics
from bench.jobs.citations.metrics import CHECKED, CLAIMS_SUPPORTED, OUTCOMES, OVER_LIMIT, PRECISION
from bench.jobs.citations.task import MOST_CLAIMS, MOST_PAGES, TASK
from bench.render.job import Job, Scoring, Section
from bench.render.metric import Headline
from bench.render.report import ranking
from bench.render.report.board import Board
from bench.render.report.filters import of_facts
from bench.render.report.leaderboard import count_cell, provider_cell, provider_column
from bench.render.report.model import OVERVIEW, Block, Column, Note, Panel, Table

HEADLINE = Headline(CLAIMS_SUPPORTED, tasks=frozenset({TASK.name}), checked=CHECKED)
COLUMNS = {
    metrics.SUPPORTED: "Supported",
    metrics.UNSUPPORTED: "Unsupported",
    metrics.DEAD: "Dead",
    metrics.UNREADABLE: "Unreadable",
    OVER_LIMIT: "Over the limit",
}


def _counts(board: Board) -> Iterator[Block]:
    counts = {
        name: Counter(each for row in board.rows(name) for each in row.facts.get(OUTCOMES.name, ()))
        for name in board.with_all(board.ranks(HEADLINE))
    }
    is_cut = any(own[OVER_LIMIT] for own in counts.values())
    shown = [each for each in COLUMNS if each != OVER_LIMIT or is_cut]
    rows = [
        [provider_cell(board, name), *(count_cell(own[each], board.link(name, claim=each)) for each in shown)]
        for name, own in counts.items()
    ]
    caption = (
        "Claims, by what their cited pages showed. Dead ones count against the score; unreadable ones are in none."
    )
    yield Table(caption, [provider_column(board), *(Column(COLUMNS[each], "claims") for each in shown)], rows)
    if is_cut:
        limits = f"{MOST_CLAIMS} claims and {MOST_PAGES} pages"
        yield Note(f"Only the first {limits} of an answer are checked. Claims beyond them are in no score.", True)


def _overview(board: Board, scoring: Scoring) -> Iterator[Panel]:
    return ranking.overview(board, "Citations", HEADLINE, [PRECISION], _counts(board))


JOB = Job(
    name="citations",
    applies=lambda context: context.asks(TASK),
    tasks=(TASK,),
    metrics=lambda context: (CLAIMS_SUPPORTED, PRECISION, CHECKED),
    headlines=lambda context: (HEADLINE,),
    facts=(OUTCOMES,),
    filters=lambda board: [of_facts("claim", "", "with any {}", OUTCOMES.name)],
    remarks=metrics.remarks,
    sections=(Section("citations", OVERVIEW, _overview), *ranking.in_detail()),
)
