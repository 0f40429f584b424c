"""How far a judge can be believed, and a rate corrected for its errors."""

import math
from collections.abc import Sequence
from statistics import fmean

from bench.render.stats.estimates import Interval, Z, rate, sum_of_squares

Pairs = Sequence[tuple[float, float]]  # For each labelled answer, the judge's 0 or 1, and then the label.


def agreement(pairs: Pairs) -> Interval:
    return rate([[float(one == other)] for one, other in pairs])


def kappa(pairs: Pairs) -> Interval | None:
    """Cohen's: agreement beyond chance. None where both always say the same one thing."""
    first, second = (fmean(side) for side in zip(*pairs, strict=True))
    chance = first * second + (1 - first) * (1 - second)
    if chance == 1:
        return None
    value, low, high = (max(-1, ((share or 0) - chance) / (1 - chance)) for share in agreement(pairs))
    return Interval(value, low, high)


def corrected(unlabelled: Sequence[float], pairs: Pairs, *, padded: bool = True) -> Interval:
    """Prediction-powered inference, for labels drawn at random from these very answers.

    It is padded with one imagined disagreement: a good judge often shows none in a sample, and is not thereby perfect.
    """
    if len(unlabelled) < len(pairs):  # Then the labels alone say more.
        return rate([[label] for _, label in pairs])
    errors = [label - judged for judged, label in pairs]
    value = fmean(unlabelled) + fmean(errors)
    half = Z * math.sqrt(
        sum_of_squares(unlabelled) / len(unlabelled) ** 2 + (sum_of_squares(errors) + padded) / len(errors) ** 2
    )
    return _clamped(value, value - half, value + half)


def corrected_by_other_labels(passed: Sequence[float], pairs: Pairs) -> Interval | None:
    """Rogan and Gladen's estimate with Lee et al.'s interval, for labels of other answers than these.

    None for a judge that is no better than chance.
    """
    right = [[float(judged == label) for judged, label in pairs if label == truth] for truth in (0, 1)]
    if not all(right) or sum(map(fmean, right)) <= 1:
        return None
    value = (fmean(passed) + fmean(right[0]) - 1) / (sum(map(fmean, right)) - 1)
    size = len(passed) + Z**2
    share = (sum(passed) + Z**2 / 2) / size
    specificity, sensitivity = shares = [(sum(each) + 1) / (len(each) + 2) for each in right]
    v0, v1 = (each * (1 - each) / (len(side) + 2) for each, side in zip(shares, right, strict=True))
    if (skill := specificity + sensitivity - 1) <= 0:
        return None
    theta = (share + specificity - 1) / skill
    centre = theta + 2 * Z**2 * (theta * v1 - (1 - theta) * v0)
    half = Z * math.sqrt(share * (1 - share) / size + (1 - theta) ** 2 * v0 + theta**2 * v1) / skill
    return _clamped(value, centre - half, centre + half)


def _clamped(*values: float) -> Interval:
    return Interval(*(min(1.0, max(0.0, value)) for value in values))
