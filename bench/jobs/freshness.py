"""Freshness: how old were an answer's sources when it was asked? It goes by the dates that providers give."""

from collections.abc import Iterator
from datetime import date
from statistics import median

from bench.render.job import Job, Scoring, Section
from bench.render.metric import MEAN, MEDIAN, Case, Metric
from bench.render.report import leaderboard
from bench.render.report.board import Board
from bench.render.report.model import BREAKDOWN, Panel
from bench.render.rows import Missing, Value
from bench.text.dates import iso_date


def _ages(case: Case) -> list[int]:
    """A date one day ahead may be today in another time zone. A later one is wrong, and so unknown."""
    answer = case.answer
    dates = [iso_date(source.published, answer.asked_at) for source in answer.sources if source.published]
    if not (dates and (asked := iso_date(answer.asked_at))):
        return []
    ages = ((date.fromisoformat(asked) - date.fromisoformat(each)).days for each in dates if each)
    return [max(0, age) for age in ages if age >= -1]


def _age(case: Case) -> Value:
    ages = case.once(_ages)
    return median(ages) if ages else Missing.UNKNOWN


def _dated(case: Case) -> Value:
    return len(case.once(_ages)) / len(case.answer.sources) if case.answer.sources else Missing.NOT_APPLICABLE


AGE = Metric(
    "source_age_days",
    "Source age (days)",
    "The median age of an answer's dated sources on the day it was asked, and the median of that over answers.",
    "count",
    MEDIAN,
    _age,
    higher_is_better=None,
    needs="sources",
    optional=True,
    sparse=True,
)
DATED = Metric(
    "dated_sources",
    "Dated sources",
    "The share of an answer's sources for which the provider gave a date.",
    "rate",
    MEAN,
    _dated,
    higher_is_better=None,
    needs="sources",
    optional=True,
)


def _panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if board.estimate(DATED).value:
        caption = "The dates are the providers' own. An age says little where few sources are dated."
        yield Panel("Freshness", [leaderboard.plain_table(board, [AGE, DATED], caption)])


JOB = Job(
    name="freshness",
    applies=lambda context: context.has_dates(),
    metrics=lambda context: (AGE, DATED),
    sections=(Section("freshness", BREAKDOWN, _panels),),
)
