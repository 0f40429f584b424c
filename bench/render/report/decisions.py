"""From a leaderboard to a decision: what would settle a close call, and which provider to ship."""

import math
from collections.abc import Iterator, Sequence

from bench.render.metrics.metric import RATE, Headline, Metric
from bench.render.metrics.operations import COST, LATENCY_P50
from bench.render.report import leaderboard
from bench.render.report.board import Board
from bench.render.report.model import Finding, Note, Section
from bench.render.report.wording import roughly
from bench.render.stats.power import questions_needed, variance
from bench.render.stats.results import question_means


def to_settle(board: Board, headline: Headline) -> Iterator[Note]:
    best, *close = board.contenders(headline) or [""]
    if not close:
        return
    ours, theirs = (question_means(board.rows(name, headline.slice), headline.metric) for name in (best, close[0]))
    differences = [value - theirs[question] for question, value in ours.items() if question in theirs]
    if len(differences) < 2:
        return
    gap, tests = abs(math.fsum(differences)) / len(differences), len(board.comparisons(headline))
    needed = questions_needed(gap, variance(differences), tests, padded=headline.metric.estimator is RATE)
    if needed is None:
        yield Note(
            f"{best} and {close[0]} are level so far, so there is no telling how many more questions would part them."
        )
    else:
        more = roughly(max(1, needed - len(differences)))
        yield Note(
            f"If the gap between {best} and {close[0]} is as it looks, about {more} more questions would settle it."
        )


def which_to_ship(board: Board, headline: Headline, beside: Sequence[Metric] = ()) -> Iterator[Section]:
    contenders = board.contenders(headline)
    if not contenders:
        return
    choices = [
        choice
        for price in ((COST, "cheapest"), (LATENCY_P50, "fastest"))
        if (choice := _best_on(board, contenders, *price))
    ]
    caption = "Not clearly worse does not mean as good: with few questions, nobody is. Costs are the provider's alone."
    table = leaderboard.plain_table(board, [headline.metric, *beside, COST, LATENCY_P50], caption)
    if len(board.providers) == 1 or not choices:
        yield from [Section("What a correct answer costs", [table])] * bool(beside)
    elif len(contenders) == 1:
        finding = Finding(f"{contenders[0]}: every rival is clearly worse, or has no rank.")
        yield Section("Which should I ship?", [finding, table], lead=True)
    else:
        finding = Finding(f"Of the providers that are not clearly worse than the best, {' and '.join(choices)}.")
        yield Section("Which should I ship?", [finding, table], lead=True)


def _best_on(board: Board, contenders: Sequence[str], price: Metric, word: str) -> str | None:
    known = {name: value for name in contenders if (value := board.estimate(price, name).value) is not None}
    if not known:
        return None
    name = min(known, key=known.__getitem__)
    among = "" if len(known) == len(contenders) else " where that is known"
    return f"{name} is the {word}{among} ({board.cell(price, name).text}{' per 1,000' * (price is COST)})"
