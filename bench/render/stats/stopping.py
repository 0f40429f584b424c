"""The rule of --until-settled: after each round, who leaves, and is the choice settled?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from bench.records import Exit, Settling
from bench.render.stats.paired import holm, paired

# The chance of settling on a provider that is more than the margin behind. It is under the promised 5%, because the
# t test is only an approximation for answers that are right or wrong.
RISK = 0.04

# For each provider, from 0 (the worst) to 1, in the order asked and as far as it was asked. None is a question that
# has no score.
Scores = Mapping[str, Sequence[float | None]]


def after_look(state: Settling, scores: Scores, prices: Mapping[str, float] | None = None) -> Settling:
    """Take the next look. With `prices`, such as costs or times, the lowest that is good enough is wanted."""
    asked, means = state.next_look, {name: _mean(scores[name]) for name in state.running}
    best_first = sorted(means, key=lambda name: (-means[name], name))
    behind = _beyond_margin(state, scores, best_first) if prices else _clearly_behind(state, scores, best_first)
    running = [name for name in best_first if name not in behind]
    candidates = sorted(running, key=prices.__getitem__) if prices else running[:1]

    def is_within_margin(name: str) -> bool:
        return all(_least_lead(state, scores, name, other) > -state.margin for other in running if other != name)

    choice = next(filter(is_within_margin, candidates), None)
    # A dearer provider is chosen only if the run ends with a cheaper one still in doubt.
    is_settled = choice is not None and (not prices or prices[choice] == prices[candidates[0]])
    return replace(
        state,
        looked=asked,
        left=state.left | {name: Exit(asked, ahead) for name, ahead in behind.items()},
        choice=choice,
        ended="settled" if is_settled else "questions" if asked == state.looks[-1] else "",
    )


def choice_holds(state: Settling, scores: Scores) -> bool:
    """Whether the choice is still shown to be within the margin, and all who left are still behind their rivals."""
    choice, behind = state.choice or "", {name: left.behind for name, left in state.left.items() if left.behind}
    if any(_least_lead(state, scores, choice, other) <= -state.margin for other in state.running if other != choice):
        return False
    return all(sum(_differences(scores[ahead], scores[name])) > 0 for name, ahead in behind.items())


def _clearly_behind(state: Settling, scores: Scores, best_first: Sequence[str]) -> dict[str, str]:
    """Give those who leave, each with a rival that is ahead of it. The test is that of the report's own table."""
    pairs = list(combinations([*best_first, *state.left], 2))
    gaps = [paired(_differences(scores[a], scores[b]), padded=True, looks=state.looks) for a, b in pairs]
    behind: dict[str, str] = {}
    for (ahead, name), gap, is_clear in zip(pairs, gaps, holm([gap.p for gap in gaps]), strict=True):
        if is_clear and name in best_first and (gap.difference or 0) > 0:
            behind.setdefault(name, ahead)
    return behind


def _beyond_margin(state: Settling, scores: Scores, best_first: Sequence[str]) -> dict[str, str]:
    behind: dict[str, str] = {}
    for ahead, name in combinations(best_first, 2):
        if name not in behind and _least_lead(state, scores, ahead, name) > state.margin:
            behind[name] = ahead
    return behind


def _least_lead(state: Settling, scores: Scores, one: str, other: str) -> float:
    """Give a lower bound that holds at every look. Any of the best provider's rivals may be the one that is lucky."""
    alpha = 2 * RISK / (len(state.providers) - 1)
    low = paired(_differences(scores[one], scores[other]), padded=True, looks=state.looks, alpha=alpha).low
    return -1.0 if low is None else low


def _differences(ours: Sequence[float | None], theirs: Sequence[float | None]) -> list[float]:
    return [a - b for a, b in zip(ours, theirs, strict=False) if a is not None and b is not None]


def _mean(scores: Sequence[float | None]) -> float:
    return fmean([score for score in scores if score is not None] or [0])
