"""From a leaderboard to a decision: at what price and speed, and what would settle a close call."""

import math
from collections.abc import Iterator

from bench.render.metric import RATE, Headline, Metric
from bench.render.operations import COST, LATENCY_P50, LATENCY_P95
from bench.render.report import leaderboard
from bench.render.report.board import Board
from bench.render.report.model import Curve, LatencyChart, Note, Panel, Spot, TradeOffChart
from bench.render.report.wording import counted, in_prose, listed, quantity, roughly
from bench.render.results import by_question, question_means
from bench.render.stats.power import questions_needed, variance

MOST_STEPS = 50
ALIKE = 0.1  # Two providers are alike if they are at most this share of the scale apart.
WITHIN_REACH = 1000  # Or ten times the questions so far. More than that is advice that nobody takes.


def against_price(board: Board, headline: Headline) -> Iterator[Panel]:
    for price, word, address in ((COST, "cost", "against cost and speed"), (LATENCY_P50, "speed", "against speed")):
        for chart in _trade_off(board, headline, price):
            title = f"{headline.label} against {word}"
            yield Panel(title, [chart], is_half=True, address=f"{headline.label} {address}")


def _trade_off(board: Board, headline: Headline, price: Metric) -> Iterator[TradeOffChart]:
    priced = [
        (point, paid)
        for point in leaderboard.points(board, headline)
        if (paid := board.estimate(price, point.label, headline.slice).value) is not None
    ]
    if len(priced) < 2 or not any(paid for _, paid in priced):
        return
    ranked = [(point.value, -paid) for point, paid in priced if board.can_rank(point.label, headline)]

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
        if p50 and p95 and provider not in board.outages:
            ranks = sorted({round(step * (len(times) - 1) / (MOST_STEPS - 1)) for step in range(MOST_STEPS)})
            curves.append(Curve(provider, [(times[at], (at + 1) / len(times)) for at in ranks], p50, p95))
    timeouts = sum(row.failed and "timeout" in row.facts.get("error", ()) for row in board.rows())
    caption = "The share of successful calls that ended within a time. A long tail to the right is what users feel."
    if curves:
        yield LatencyChart(f"{caption} Not drawn: {counted(timeouts, 'timeout')}." if timeouts else caption, curves)


def close_call(board: Board, headline: Headline) -> Iterator[Note]:
    """Say how far apart the two best may be, and what would part them if that is within reach."""
    if board.settled_plan:  # Its own finding says how close they are, and these sums do not allow for stopping.
        return
    best, *close = board.contenders(headline) or [""]
    pair = next((each for each in board.comparisons(headline) if {each.a, each.b} == {best, *close[:1]}), None)
    if pair is None or pair.difference is None or pair.low is None or pair.high is None:
        return
    metric, reach = headline.metric, max(-pair.low, pair.high)
    size = counted(math.ceil(reach * 100), "point") if metric.unit == "rate" else quantity(reach, metric.unit)
    are_alike = reach <= ALIKE * metric.limits[1]
    text = f"{best} and {close[0]} " + (f"are alike within {size}." if are_alike else f"may be up to {size} apart.")
    ours, theirs = (question_means(board.rows(name, headline.slice), metric) for name in (best, close[0]))
    spread = variance([value - theirs[question] for question, value in ours.items() if question in theirs])
    tests = len(board.comparisons(headline))
    needed = questions_needed(abs(pair.difference), spread, tests, padded=metric.estimator is RATE)
    if needed and needed <= (2 * pair.questions if are_alike else max(WITHIN_REACH, 10 * pair.questions)):
        more = roughly(max(1, needed - pair.questions))
        text += f" If the gap is as it looks, about {more} more questions would settle it."
    yield Note(text)
