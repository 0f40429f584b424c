"""Looking at results again and again, and stopping on what they show, makes chance findings likelier. By how much?"""

import math
from functools import cache
from itertools import pairwise

Looks = tuple[int, ...]  # The numbers of questions after which a run may have stopped. Empty for an ordinary run.

FIRST_LOOK, GROWTH = 50, 1.25


def looks_at(size: int) -> Looks:
    looks = [FIRST_LOOK]
    while looks[-1] < size:
        looks.append(math.ceil(looks[-1] * GROWTH))
    return (*looks[:-1], size)


def at_any_look(p: float, looks: Looks) -> float:
    """Turn a two-sided p-value into the chance of a result as extreme at any of the looks.

    This is Hunter's bound. Neighbouring looks share most of their questions, so each adds only the chance of crossing
    the line where the one before did not. That is about half of what Bonferroni's correction would add.
    """
    if len(looks) < 2:
        return p
    from scipy.special import ndtri, owens_t

    z = -ndtri(p / 2)
    correlations = (math.sqrt(earlier / later) for earlier, later in pairwise(looks))
    return min(1.0, p + sum(4 * float(owens_t(z, math.sqrt((1 - rho) / (1 + rho)))) for rho in correlations))


@cache
def at_each_look(alpha: float, looks: Looks) -> float:
    """Give the level of an interval that misses at any of the looks with a chance of at most `alpha`."""
    if len(looks) < 2:
        return alpha
    low, high = 0.0, alpha
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if at_any_look(middle, looks) <= alpha else (low, middle)
    return low
