"""From rows to results and comparisons. Errors and ungraded answers are counted here, once for every metric."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, MutableSequence, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, compress, count
from statistics import fmean
from typing import Any, NamedTuple

from bench.render.metric import MEDIAN, P95, RATE, Metric
from bench.render.rows import CODES, LOWEST, Missing, Row, column
from bench.render.stats.estimates import ALPHA, Sample, ratio
from bench.render.stats.looks import Looks, at_each_look
from bench.render.stats.paired import holm, linearised, paired, paired_quantiles

MOST_AT_ONCE = 2**15  # Values that are grouped together. A few at a time are slow, and all would fill the memory.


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


class Shift(NamedTuple):
    before: float | None = None
    after: float | None = None
    difference: float | None = None  # after - before
    low: float | None = None
    high: float | None = None
    p: float | None = None
    questions: int = 0


def by_question(rows: Sequence[Row], name: str) -> Mapping[str, Sequence[float]]:
    values = defaultdict[str, MutableSequence[float]](lambda: array("d"))  # A list takes four times the memory.
    for row, value in zip(rows, column(rows, name), strict=True):
        if value is not None:
            values[row.key.question].append(value)
    return values


def estimates(rows: Sequence[Row], metrics: Sequence[Metric], looks: Looks = ()) -> dict[str, Estimate]:
    """All at once, since laying the rows out as a matrix is most of the work."""
    import numpy as np

    if not rows:
        return dict.fromkeys((metric.name for metric in metrics), Estimate(None, None, None, 0, 0, 0, 0))
    columns, numbering = rows[0].values.columns, defaultdict[str, int](count().__next__)
    matrix = np.frombuffer(b"".join([row.values.numbers for row in rows])).reshape(len(rows), -1)
    questions = np.array([numbering[row.key.question] for row in rows])
    errors, alpha = sum([row.failed for row in rows]), at_each_look(ALPHA, looks)
    ungraded, unknown = ((matrix == CODES[why]).sum(axis=0).tolist() for why in (Missing.UNGRADED, Missing.UNKNOWN))

    width = MOST_AT_ONCE // len(rows) + 1
    block = lru_cache(maxsize=2)(lambda at: _samples(matrix[:, at * width : (at + 1) * width].T, questions, alpha))

    def sample(name: str) -> Sample:
        at, within = divmod(columns[name], width)
        return block(at)[within]

    def estimate(metric: Metric) -> Estimate:
        valid, found = sample(metric.name), None
        if valid.means:
            found = ratio(valid, sample(metric.divisor)) if metric.per else metric.estimator(valid)
        (value, low, high), (least, most), at = found or (None, None, None), metric.limits, columns[metric.name]
        return Estimate(
            value,
            None if low is None else max(low, least),
            None if high is None else min(high, most),
            len(valid.means),
            len(valid.values),
            errors,
            ungraded[at],
            unknown[at],
        )

    return {metric.name: estimate(metric) for metric in metrics}


def _samples(numbers: Any, questions: Any, alpha: float) -> list[Sample]:
    """Group each line of a matrix by question. `questions` numbers them from 0, with an entry for each column."""
    import numpy as np

    order = numbers.argsort()  # Summed in order of size, so that the rows' order cannot matter.
    values = np.take_along_axis(numbers, order, axis=1)
    valid, lines, each = values > LOWEST, len(numbers), questions.max() + 1
    groups = (questions[order] + each * np.arange(lines)[:, None])[valid]
    counts = np.bincount(groups, minlength=lines * each).reshape(lines, each)
    means = np.bincount(groups, values[valid], lines * each).reshape(lines, each) / np.maximum(counts, 1)
    return [
        Sample(list(compress(mean, count)), list(filter(None, count)), own[len(own) - sum(count) :].data, alpha)
        for mean, count, own in zip(means.tolist(), counts.tolist(), values, strict=True)
    ]


def question_means(rows: Sequence[Row], metric: Metric) -> dict[str, float]:
    return {question: fmean(values) for question, values in by_question(rows, metric.name).items()}


def value_pairs(rows: Sequence[Row], one: Metric, other: Metric) -> list[tuple[float, float]]:
    """Of the answers that have both."""
    both = ((row.values[one.name], row.values[other.name]) for row in rows)
    return [(a, b) for a, b in both if not isinstance(a, Missing) and not isinstance(b, Missing)]


def compare(sides: Mapping[str, Sequence[Row]], metric: Metric, looks: Looks = ()) -> list[Comparison]:
    """Compare every pair, each on the questions that both sides answered, corrected as one table."""
    means = {name: question_means(rows, metric) for name, rows in sides.items()}
    return compare_means(means, metric, list(combinations(sides, 2)), looks)


def compare_means(
    means: Mapping[str, Mapping[str, float]], metric: Metric, pairs: Sequence[tuple[str, str]], looks: Looks = ()
) -> list[Comparison]:
    differences = [[round(value - means[b][q], 12) for q, value in means[a].items() if q in means[b]] for a, b in pairs]
    gaps = [paired(each, padded=metric.estimator is RATE, looks=looks) for each in differences]
    clear = holm([gap.p for gap in gaps])
    return [
        Comparison(a, b, gap.difference, gap.low, gap.high, gap.p, len(each), is_clear)
        for (a, b), gap, each, is_clear in zip(pairs, gaps, differences, clear, strict=True)
    ]


def shift(before: Sequence[Row], after: Sequence[Row], metric: Metric, looks: Looks = ()) -> Shift:
    """How a metric moved, on the questions and providers that have a value on both sides.

    Rows of several providers may be given: the question is still the unit.
    """
    sides = [_by_pair(rows, metric.name) for rows in (before, after)]
    shared: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for pair in sorted(sides[0].keys() & sides[1].keys()):
        shared[pair[0]].append(pair)
    if not shared:
        return Shift()

    def means(values: Mapping[tuple[str, str], Sequence[float]]) -> list[float]:
        return [fmean([fmean(values[pair]) for pair in pairs]) for pairs in shared.values()]

    old, new = map(means, sides)
    if metric.per:
        below = [means(_by_pair(rows, metric.divisor)) for rows in (before, after)]
        if not all(map(any, below)):
            return Shift()
        was, now = fmean(old) / fmean(below[0]), fmean(new) / fmean(below[1])
        old, new = linearised(old, below[0]), linearised(new, below[1])
    elif metric.estimator in (MEDIAN, P95):
        samples = (Sample.of([side[pair] for pairs in shared.values() for pair in pairs]) for side in sides)
        was, now = (metric.estimator(sample).value for sample in samples)
        gap = paired_quantiles(old, new, 0.5 if metric.estimator is MEDIAN else 0.95, now - was, looks)
        return Shift(was, now, *gap, len(shared))
    else:
        was, now = fmean(old), fmean(new)
    differences = [round(later - earlier, 12) for earlier, later in zip(old, new, strict=True)]
    return Shift(was, now, *paired(differences, padded=metric.estimator is RATE, looks=looks), len(shared))


def as_one_provider(rows: Sequence[Row], provider: str) -> list[Row]:
    """Rename the rows' provider, so that `shift` pairs them with that provider's."""
    return [replace(row, key=row.key._replace(provider=provider)) for row in rows]


def _by_pair(rows: Sequence[Row], name: str) -> dict[tuple[str, str], list[float]]:
    values = defaultdict(list)
    for row, value in zip(rows, column(rows, name), strict=True):
        if value is not None:
            values[row.key.question, row.key.provider].append(value)
    return values


def leader(comparison: Comparison, metric: Metric) -> str | None:
    """The side that is clearly ahead, if one is."""
    if not comparison.clear or comparison.difference is None:
        return None
    return comparison.a if (comparison.difference > 0) == metric.higher_is_better else comparison.b
