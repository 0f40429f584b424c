"""From rows to results and comparisons. Errors and ungraded answers are counted here, once for every metric."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from bench.render.metrics.metric import RATE, Metric
from bench.render.rows import Missing, Row
from bench.render.stats.estimates import ratio
from bench.render.stats.paired import holm, paired


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    questions: int
    answers: int  # Those that the value rests on.
    errors: int
    ungraded: int
    unknown: int = 0


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    difference: float | None  # a - b
    low: float | None
    high: float | None
    p: float | None  # Before Holm's correction.
    questions: int
    clear: bool  # After it.

    def mirrored(self) -> "Comparison":
        difference, low, high = (None if each is None else -each for each in (self.difference, self.high, self.low))
        return Comparison(self.b, self.a, difference, low, high, self.p, self.questions, self.clear)


def by_question(rows: Iterable[Row], name: str) -> dict[str, list[float]]:
    values = defaultdict(list)
    for row in rows:
        value = row.values[name]
        if not isinstance(value, Missing):
            values[row.key.question].append(value)
    return values


def estimate(rows: Sequence[Row], metric: Metric) -> Estimate:
    values = list(by_question(rows, metric.name).values())
    found = None
    if values:
        found = (
            ratio(values, list(by_question(rows, metric.divisor).values())) if metric.per else metric.estimator(values)
        )
    value, low, high = found or (None, None, None)
    column = [row.values[metric.name] for row in rows]
    return Estimate(
        value,
        None if low is None else max(low, metric.limits[0]),
        None if high is None else min(high, metric.limits[1]),
        questions=len(values),
        answers=sum(map(len, values)),
        errors=sum(row.failed for row in rows),
        ungraded=column.count(Missing.UNGRADED),
        unknown=column.count(Missing.UNKNOWN),
    )


def question_means(rows: Iterable[Row], metric: Metric) -> dict[str, float]:
    return {question: fmean(values) for question, values in by_question(rows, metric.name).items()}


def compare(
    sides: Mapping[str, Sequence[Row]], metric: Metric, pairs: Sequence[tuple[str, str]] | None = None
) -> list[Comparison]:
    """These pairs, or every pair, each on the questions that both sides answered; corrected as one table."""
    means = {name: question_means(rows, metric) for name, rows in sides.items()}
    pairs = list(combinations(sides, 2)) if pairs is None else pairs
    differences = [[round(value - means[b][q], 12) for q, value in means[a].items() if q in means[b]] for a, b in pairs]
    gaps = [paired(each, padded=metric.estimator is RATE) for each in differences]
    clear = holm([gap.p for gap in gaps])
    return [
        Comparison(a, b, gap.difference, gap.low, gap.high, gap.p, len(each), is_clear)
        for (a, b), gap, each, is_clear in zip(pairs, gaps, differences, clear, strict=True)
    ]


def leader(comparison: Comparison, metric: Metric) -> str | None:
    """The side that is clearly ahead, if one is."""
    if not comparison.clear or comparison.difference is None:
        return None
    return comparison.a if (comparison.difference > 0) == metric.higher_is_better else comparison.b
