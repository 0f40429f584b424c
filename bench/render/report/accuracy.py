"""The sections of a set that has references."""

from collections.abc import Iterator

from bench.render.metrics.accuracy import ACCURACY, END_TO_END
from bench.render.metrics.metric import Headline
from bench.render.report import breakdown, history, leaderboard, method
from bench.render.report.board import Board
from bench.render.report.model import Block, Note, Section
from bench.render.report.wording import counted

HEADLINE = Headline(ACCURACY)


def sections(board: Board) -> Iterator[Section]:
    beside = [END_TO_END] if board.estimate(ACCURACY).errors else []
    blocks: list[Block] = [
        leaderboard.finding(board, HEADLINE),
        method.byline(board),
        leaderboard.table(board, HEADLINE, beside),
        *leaderboard.cautions(board, HEADLINE),
    ]
    if unreferenced := sum(not question.references for question in board.set.plan.set.questions):
        blocks.append(Note(f"Asked but not graded, for want of a reference: {counted(unreferenced, 'question')}."))
    yield Section("Accuracy", [*blocks, *leaderboard.chart(board, HEADLINE)], lead=True)
    yield from breakdown.by_group(board, ACCURACY)
    yield from breakdown.head_to_head(board, HEADLINE)
    yield from history.over_time(board, HEADLINE)
