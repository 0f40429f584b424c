"""Is a gap real? Two sides are compared question by question, never by overlapping intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from bench.render.stats.estimates import ALPHA as ALPHA
from bench.render.stats.estimates import sum_of_squares, t_quantile, z_for
from bench.render.stats.looks import Looks, at_any_look, at_each_look


class Gap(NamedTuple):
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


def paired(differences: Sequence[float], *, padded: bool, looks: Looks = (), alpha: float = ALPHA) -> Gap:
    """The paired t test. For rates it is padded with one imagined question of full disagreement.

    Without that, a few questions that happen to agree would give an interval of no width.
    """
    from scipy.special import stdtr

    if not differences:
        return Gap()
    n, gap = len(differences), fmean(differences)
    if n < 2:
        return Gap(gap)
    error = math.sqrt((sum_of_squares(differences) + padded) / (n * (n - 1)))
    half = t_quantile(1 - at_each_look(alpha, looks) / 2, n - 1) * error
    p = 2 * float(stdtr(n - 1, -abs(gap) / error)) if error else float(gap == 0)
    bound = 1.0 if padded else math.inf
    return Gap(gap, max(-bound, gap - half), min(bound, gap + half), at_any_look(p, looks))


def linearised(above: Sequence[float], below: Sequence[float]) -> list[float]:
    """A value for each question, whose mean is the ratio of the two sums and whose spread is the ratio's."""
    ratio, size = math.fsum(above) / math.fsum(below), fmean(below)
    return [ratio + (top - ratio * bottom) / size for top, bottom in zip(above, below, strict=True)]


def paired_quantiles(
    before: Sequence[float], after: Sequence[float], share: float, difference: float, looks: Looks = ()
) -> Gap:
    """The interval of a difference between two quantiles, from a seeded bootstrap over the questions."""
    import numpy as np

    if len(before) < 5:
        return Gap(difference)
    draws = np.random.RandomState(0).randint(len(before), size=(200, len(before)))
    old, new = np.quantile(np.array([before, after])[:, draws], share, axis=2)
    error = round(float(np.std(new - old, ddof=1)), 9)
    p = 2 * NormalDist().cdf(-abs(difference) / error) if error else float(difference == 0)
    half = z_for(at_each_look(ALPHA, looks)) * error
    return Gap(difference, difference - half, difference + half, at_any_look(p, looks))


def is_unforeseen(gaps: Sequence[float], alpha: float) -> bool:
    """Whether a period is outside the prediction interval of earlier ones, given its gap from each of them."""
    count = len(gaps)
    spread = math.sqrt(sum_of_squares(gaps) / (count - 1) * (1 + 1 / count))
    return abs(fmean(gaps)) > t_quantile(1 - alpha / 2, count - 1) * spread


def flip_odds(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """Deal one question's hits out again between two periods, as if nothing had changed.

    Give the chance of a split as uneven as this one (Fisher's exact test), and that of all hits on one side.
    """
    hits, seen = round(sum(before) + sum(after)), round(sum(before))
    ways = [math.comb(len(before), old) * math.comb(len(after), hits - old) for old in range(hits + 1)]
    one_sided = ways[0] + ways[-1] if hits else 0
    return sum(each for each in ways if each <= ways[seen]) / sum(ways), one_sided / sum(ways)


def holm(p_values: Sequence[float | None]) -> list[bool]:
    """Which tests stay clear when all of them are looked at together."""
    tested = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    clear = [False] * len(p_values)
    for passed, (p, at) in enumerate(tested):
        if p > ALPHA / (len(tested) - passed):
            break
        clear[at] = True
    return clear
