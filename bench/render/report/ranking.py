"""The sections that any headline gets: who is ahead, where, against whom, and since when."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from bench.render.job import Scoring, Section
from bench.render.metric import Headline, Metric
from bench.render.report import breakdown, history, leaderboard, method, news, tiles, tradeoffs
from bench.render.report.board import Board
from bench.render.report.model import BREAKDOWN, HISTORY, TRADE_OFFS, Block, Finding, Note, Page, Panel, Tiles
from bench.render.report.wording import listed


def overview(
    board: Board, title: str, headline: Headline, beside: Sequence[Metric] = (), more: Iterable[Block] = ()
) -> Iterator[Panel]:
    finding = Finding(leaderboard.finding(board, headline), news.sentence(board, news.movers(board, headline)))
    yield Panel(f"{title} at a glance", [finding, Tiles(list(tiles.of_providers(board, headline)))])
    blocks = [leaderboard.table(board, headline, beside), *more, *tradeoffs.close_call(board, headline)]
    yield Panel(f"{title} leaderboard", [*blocks, *_graders(board)], more=TRADE_OFFS, address=title)
    yield from history.at_a_glance(board, headline)


def in_detail(pick: Callable[[Scoring], Sequence[Headline]] = lambda scoring: scoring.headlines) -> list[Section]:
    """Give the sections of the other pages, for the headlines that `pick` chooses."""

    def section(name: str, page: Page, panels: Callable[[Board, Headline], Iterable[Panel]]) -> Section:
        return Section(
            name, page, lambda board, scoring: [one for each in pick(scoring) for one in panels(board, each)]
        )

    return [
        section("against_price", TRADE_OFFS, tradeoffs.against_price),
        section("head_to_head", TRADE_OFFS, breakdown.head_to_head),
        section("groups", BREAKDOWN, lambda board, headline: breakdown.by_group(board, headline.metric)),
        section("repeats", BREAKDOWN, lambda board, headline: breakdown.repeats(board, headline.metric)),
        section("history", HISTORY, history.over_time),
    ]


def _graders(board: Board) -> Iterator[Note]:
    setups = [method.setup(provider, standing) for provider, standing in board.standings.items()]
    names = {role: sorted({each[role] for each in setups} - {""}) for role in ("reader", "judge")}
    if said := [f"{role.capitalize()}: {listed(each)}." for role, each in names.items() if each]:
        yield Note(" ".join(said))
