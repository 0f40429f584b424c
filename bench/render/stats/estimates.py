"""A number with its 95% interval. The question is the sampled unit; repeats only sharpen it."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from statistics import NormalDist, StatisticsError, correlation, fmean
from typing import Any, NamedTuple

ALPHA = 0.05
Z = 1.959964
RESAMPLES = 2000
# A bootstrap draws from few distinct values by their counts, and otherwise from up to this many questions one by one.
FEW_PAIRS, MOST_SHARED = 12, 200

ByQuestion = Sequence[Sequence[float]]  # For each question, the values of its valid answers.


class Interval(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None


class Sample(NamedTuple):
    """The valid answers of some questions."""

    means: Sequence[float]  # Of each question.
    counts: Sequence[int]  # Of its answers.
    values: Sequence[float] = ()  # Of all the answers, in rising order. Only a quantile needs them.
    alpha: float = ALPHA  # The chance that its interval misses. It is lower where a run could stop early.

    @classmethod
    def of(cls, values: ByQuestion) -> "Sample":
        return cls(list(map(fmean, values)), list(map(len, values)), sorted(chain.from_iterable(values)))


def rate(hits: Sample | ByQuestion) -> Interval:
    """Wilson's interval on an effective sample size, which lies between the questions and the answers."""
    hits = _sample(hits)
    p, size, z = fmean(hits.means), effective_size(hits), z_for(hits.alpha)
    centre = p + z**2 / (2 * size)
    half = z * math.sqrt(p * (1 - p) / size + z**2 / (4 * size**2))
    scale = 1 + z**2 / size
    return Interval(p, max(0.0, min(p, (centre - half) / scale)), min(1.0, max(p, (centre + half) / scale)))


def effective_size(hits: Sample | ByQuestion) -> float:
    means, counts, *_ = _sample(hits)
    n, p = len(means), fmean(means)
    if_independent = n**2 / math.fsum([1 / count for count in counts])
    # The halves pull the size towards n when hits are too few to show how alike the repeats are.
    return min(if_independent, n * (n * p * (1 - p) + 0.5) / (sum_of_squares(means) + 0.5))


def mean(values: Sample | ByQuestion) -> Interval:
    """Student's interval on the questions' means."""
    means, _, _, alpha = _sample(values)
    n, centre = len(means), fmean(means)
    if n < 2:
        return Interval(centre)
    half = t_quantile(1 - alpha / 2, n - 1) * math.sqrt(sum_of_squares(means) / (n * (n - 1)))
    return Interval(centre, centre - half, centre + half)


def quantile(values: Sample | ByQuestion, share: float) -> Interval:
    """Between two order statistics, whatever the distribution. Too few values leave a bound unknown."""
    _, _, ordered, alpha = _sample(values)
    ranks = _ranks_around(share, len(ordered), alpha)
    bounds = (float(ordered[at]) if 0 <= at < len(ordered) else None for at in ranks)
    return Interval(_between_ranks(ordered, share), *bounds)


@lru_cache(maxsize=2**12)
def _ranks_around(share: float, n: int, alpha: float) -> tuple[int, int]:
    from scipy.special import bdtr

    def at_most(count: int) -> float:
        """The chance that at most so many values lie below the true quantile."""
        return float(bdtr(count, n, share))

    return bisect_right(range(n), alpha / 2, key=at_most) - 1, bisect_left(range(n), 1 - alpha / 2, key=at_most)


def ratio(above: Sample, below: Sample) -> Interval | None:
    """A seeded bootstrap over questions. It gives no interval where either side rests on fewer than five."""
    import numpy as np

    # Sorted, so that nothing depends on the questions' order.
    pairs, counts = zip(*sorted(Counter(zip(above.means, below.means, strict=True)).items()), strict=True)
    tops, bottoms = ([pair[side] * count for pair, count in zip(pairs, counts, strict=True)] for side in (0, 1))
    top, bottom, n = math.fsum(tops), math.fsum(bottoms), len(above.means)
    if not bottom:
        return None
    if n - max(above.means.count(0), below.means.count(0)) < 5:
        return Interval(top / bottom)
    values = np.array(pairs).T
    if len(pairs) > FEW_PAIRS and n <= MOST_SHARED:
        sums = values.repeat(counts, axis=1) @ _draws_of_questions(n)
    else:
        sums = values @ (_kept_draws if len(pairs) <= FEW_PAIRS else _draws)(counts)
    if np.count_nonzero(sums[1]) < RESAMPLES:
        sums = sums[:, sums[1] != 0]
    ratios = np.sort(sums[0] / sums[1]).data
    low, high = (round(_between_ranks(ratios, share), 12) for share in (above.alpha / 2, 1 - above.alpha / 2))
    return Interval(top / bottom, low, high)


def _draws(counts: tuple[int, ...]) -> Any:
    """For each distinct value and each resample, how often it is drawn."""
    import numpy as np

    random, n = np.random.RandomState(0), sum(counts)  # Unlike a Generator, it draws alike in every version.
    shares, kind = np.array(counts) / n, np.min_scalar_type(n)
    return np.hstack([random.multinomial(n, shares, 100).T.astype(kind) for _ in range(RESAMPLES // 100)])


_kept_draws = lru_cache(maxsize=1024)(_draws)  # Drawing is most of the work.


@lru_cache(maxsize=8)
def _draws_of_questions(n: int) -> Any:
    """Questions that are taken one by one have the same draws, whatever their values."""
    return _kept_draws((1,) * n).astype(float)


def _between_ranks(ordered: Sequence[float], share: float) -> float:
    below, beyond = divmod(share * (len(ordered) - 1), 1)
    lower, upper = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return float(lower + beyond * (upper - lower))


def _sample(values: Sample | ByQuestion) -> Sample:
    return values if isinstance(values, Sample) else Sample.of(values)


def rank_correlation(pairs: Sequence[tuple[float, float]], questions: int) -> Interval | None:
    """Spearman's, with Fisher's interval on the number of questions. None where either side is constant."""

    def ranks(values: Sequence[float]) -> list[float]:
        ordered = sorted(values)
        return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]

    try:
        rho = correlation(ranks([x for x, _ in pairs]), ranks([y for _, y in pairs]))
    except StatisticsError:
        return None
    if questions <= 3 or abs(rho) >= 1:
        return Interval(rho)
    half = Z * math.sqrt(1.06 / (questions - 3))
    return Interval(rho, math.tanh(math.atanh(rho) - half), math.tanh(math.atanh(rho) + half))


def sum_of_squares(values: Sequence[float]) -> float:
    centre = math.fsum(values) / len(values)
    return math.fsum([(value - centre) * (value - centre) for value in values])


@cache
def z_for(alpha: float) -> float:
    return round(NormalDist().inv_cdf(1 - alpha / 2), 6)


@lru_cache(maxsize=2**12)
def t_quantile(share: float, degrees: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, share))
