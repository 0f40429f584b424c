"""The few large figures under a finding: which provider to choose, or how one score stands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bench.render.metric import Headline, Metric
from bench.render.operations import COST, LATENCY_P50
from bench.render.report import history, leaderboard, news
from bench.render.report.board import Board
from bench.render.report.model import Cell, Tile
from bench.render.report.timeline import Timeline
from bench.render.report.wording import in_prose, listed
from bench.render.results import as_one_provider, shift
from bench.render.stats.paired import ALPHA


def of_score(board: Board, headline: Headline, label: str = "") -> Iterator[Tile]:
    """Give the score of all providers together, with its trend and its change."""
    cell, who = board.cell(headline.metric, None, headline.slice), board.once(Timeline).everyone
    if cell.value is not None:
        change = news.change_cell(board, who, news.main_move(board, who, headline), headline)
        figure = replace(cell, spark=history.spark(board, who, headline))
        notes = [] if change.value is None else [change]
        if len(board.carried_over) == len(board.providers):
            notes = [Cell(f"as of {listed(sorted(set(board.carried_over.values())))}")]
        yield Tile(label or headline.metric.label, figure, notes)


def of_providers(board: Board, headline: Headline) -> Iterator[Tile]:
    if len(board.providers) == 1:
        for metric in (headline.metric, COST, LATENCY_P50):
            yield from of_score(board, Headline(metric, headline.slice))
        return
    leaders, ranked = board.contenders(headline), [name for name, rank in board.ranks(headline).items() if rank]
    if len(ranked) < 2 or not board.estimate(headline.metric, ranked[0], headline.slice).value:
        return
    scores = {name: board.cell(replace(headline.metric, sparse=False), name, headline.slice) for name in ranked}
    best = [name for name in ranked if scores[name].value == scores[ranked[0]].value]
    label = "Highest ranked score" if leaderboard.higher_but_unranked(board, headline) else "Highest score"
    yield _tile(label, best, [_with_unit(scores[ranked[0]], in_prose(headline.metric.label))])
    for price, word, unit in ((COST, "Cheapest", "per 1,000"), (LATENCY_P50, "Fastest", "at the median")):
        known = [name for name in leaders if board.estimate(price, name).value is not None]
        if len(known) == 1:
            yield Tile(price.label, board.cell(price, known[0]), [Cell(known[0])])
        elif known:
            lowest = _lowest(board, known, price)
            notes = [_with_unit(board.cell(price, lowest[0]), unit)]
            notes += [] if lowest[1:] else [_with_unit(scores[lowest[0]], in_prose(headline.metric.label))]
            if len({board.cell(price, name).text for name in lowest}) > 1:
                notes = [_with_unit(board.cell(price, name), f"for {name}") for name in lowest[:2]]
            yield _tile(f"{word} of the leaders{'' if known == leaders else ', where known'}", lowest, notes)


def _lowest(board: Board, providers: Sequence[str], price: Metric) -> list[str]:
    """Give the provider with the lowest figure, and then those that it is not clearly below."""
    best, *others = sorted(providers, key=lambda name: board.estimate(price, name).value or 0)

    def is_level(name: str) -> bool:
        if board.cell(price, name).text == board.cell(price, best).text:
            return True
        p = shift(board.rows(best), as_one_provider(board.rows(name), best), price, board.looks).p
        return p is None or p > ALPHA

    return [best, *filter(is_level, others)]


def _tile(label: str, names: Sequence[str], notes: Sequence[Cell]) -> Tile:
    if not names[1:]:
        return Tile(label, Cell(names[0]), notes)
    has_all_names = len(notes) == len(names)  # Each note then has one.
    return Tile(label, Cell("A tie"), notes if has_all_names else [Cell(listed(names, 3)), notes[0]])


def _with_unit(cell: Cell, unit: str) -> Cell:
    return replace(cell, text=f"{cell.text} {unit}")
