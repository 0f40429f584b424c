"""At what price, and how slow can it get?"""

from collections.abc import Iterator

from bench.render.metrics.metric import Headline, Metric
from bench.render.metrics.operations import COST, LATENCY_P50, LATENCY_P95
from bench.render.report import leaderboard
from bench.render.report.board import Board
from bench.render.report.model import Curve, LatencyChart, Section, Spot, TradeOffChart
from bench.render.report.wording import counted, in_prose, listed
from bench.render.stats.results import by_question

MOST_STEPS = 50


def against_price(board: Board, headline: Headline) -> Iterator[Section]:
    if charts := [chart for price in (COST, LATENCY_P50) for chart in _trade_off(board, headline, price)]:
        yield Section(f"{headline.label} against cost and speed", charts)


def _trade_off(board: Board, headline: Headline, price: Metric) -> Iterator[TradeOffChart]:
    priced = [
        (point, paid)
        for point in leaderboard.points(board, headline)
        if (paid := board.estimate(price, point.label, headline.slice).value) is not None
    ]
    if len(priced) < 2 or not any(paid for _, paid in priced):
        return
    ranked = [(point.value, -paid) for point, paid in priced if not board.fails_too_often(point.label)]

    def unbeaten(own: tuple[float, float]) -> bool:
        return own in ranked and not any(other != own and other[0] >= own[0] and other[1] >= own[1] for other in ranked)

    spots = [Spot(point, paid, unbeaten((point.value, -paid))) for point, paid in priced]
    caption = f"{headline.label} against {in_prose(price.label)}."
    if frontier := [spot.point.label for spot in spots if spot.on_frontier]:
        caption += f" The steps join those that no ranked rival beats on both: {listed(frontier, 8)}."
    yield TradeOffChart(caption, headline.label, headline.metric.unit, price.label, price.unit, spots)


def latency_chart(board: Board) -> Iterator[LatencyChart]:
    curves = []
    for provider in board.order:
        times = sorted(ms for each in by_question(board.rows(provider), LATENCY_P50.name).values() for ms in each)
        p50, p95 = (board.estimate(metric, provider).value for metric in (LATENCY_P50, LATENCY_P95))
        if p50 and p95:
            ranks = sorted({round(step * (len(times) - 1) / (MOST_STEPS - 1)) for step in range(MOST_STEPS)})
            curves.append(Curve(provider, [(times[at], (at + 1) / len(times)) for at in ranks], p50, p95))
    timeouts = sum(row.failed and "timeout" in row.facts.get("error", ()) for row in board.rows())
    caption = "The share of successful calls that ended within a time. A long tail to the right is what users feel."
    if curves:
        yield LatencyChart(caption + f" Not drawn: {counted(timeouts, 'timeout')}." * bool(timeouts), curves)
