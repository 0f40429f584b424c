"""These exact questions, asked again: did they move more than asking again would move them?"""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from bench.render.stats.power import textbook_gap


class Move(NamedTuple):
    before: float
    after: float
    z: float
    p: float
    blind_below: float  # A change smaller than this would be missed more than one time in five.


def move(pairs: Sequence[tuple[Sequence[float], Sequence[float]]]) -> Move:
    """The Cochran-Mantel-Haenszel test, on each question's hits before and after. It never ranks providers."""
    excess = variance = 0.0
    for before, after in pairs:
        asked, hits = len(before) + len(after), sum(before) + sum(after)
        excess += sum(after) - len(after) * hits / asked
        variance += len(before) * len(after) * hits * (asked - hits) / (asked**2 * (asked - 1))
    z = excess / math.sqrt(variance) if variance else 0.0
    # At a rate of one half, where repeats vary most: repeats that happen to agree must not promise precision.
    widest = fmean(0.25 / len(before) + 0.25 / len(after) for before, after in pairs)
    before_rate, after_rate = (fmean(map(fmean, side)) for side in zip(*pairs, strict=True))
    return Move(before_rate, after_rate, z, 2 * NormalDist().cdf(-abs(z)), min(1.0, textbook_gap(len(pairs), widest)))
