"""The sections of a set that has references."""

from collections.abc import Iterator

from bench.render.metrics.accuracy import ACCURACY, COST_PER_CORRECT, END_TO_END
from bench.render.metrics.metric import Job
from bench.render.report import decisions, leaderboard
from bench.render.report.board import Board
from bench.render.report.model import Block, Note, Section
from bench.render.report.ranking import ranking
from bench.render.report.wording import counted


def sections(board: Board, job: Job) -> Iterator[Section]:
    more: list[Block] = []
    if own := [metric for metric in job.metrics if metric.name in board.set.plan.set.metrics]:
        more.append(leaderboard.plain_table(board, own, "The metrics in which this dataset is reported."))
    if unreferenced := sum(not question.references for question in board.set.plan.set.questions):
        more.append(Note(f"Asked but not graded, for want of a reference: {counted(unreferenced, 'question')}."))
    for headline in job.headlines:
        yield from ranking(board, headline, "Accuracy", [END_TO_END] * bool(board.estimate(ACCURACY).errors), more)
        yield from decisions.which_to_ship(board, headline, [COST_PER_CORRECT])
