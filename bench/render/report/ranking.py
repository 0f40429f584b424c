"""The sections that any headline gets: who is ahead, where, against whom, and since when."""

from collections.abc import Iterator, Sequence

from bench.render.metrics.metric import Headline, Metric
from bench.render.report import breakdown, decisions, history, leaderboard, method, tradeoffs
from bench.render.report.board import Board
from bench.render.report.model import Block, Section


def ranking(
    board: Board, headline: Headline, title: str, beside: Sequence[Metric] = (), more: Sequence[Block] = ()
) -> Iterator[Section]:
    blocks = [
        leaderboard.finding(board, headline),
        method.byline(board),
        leaderboard.table(board, headline, beside),
        *leaderboard.cautions(board, headline),
        *decisions.to_settle(board, headline),
        *more,
        *leaderboard.chart(board, headline),
    ]
    yield Section(title, blocks, lead=True)
    yield from tradeoffs.against_price(board, headline)
    yield from breakdown.by_group(board, headline.metric)
    yield from breakdown.head_to_head(board, headline)
    yield from breakdown.repeats(board, headline.metric)
    yield from history.over_time(board, headline)
