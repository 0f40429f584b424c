"""The scores that --until-settled decides on, and whether its choice still follows from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from bench.files.questions import in_seeded_order
from bench.records import SetPlan
from bench.render.metric import Headline
from bench.render.rows import Missing, Row
from bench.render.stats.stopping import choice_holds


def places_of(plan: SetPlan, seed: int) -> dict[str, int]:
    """Give each question's place in the order of asking."""
    return {each.text: at for at, each in enumerate(in_seeded_order(plan.set.questions, seed))}


def scores_of(rows: Sequence[Row], headline: Headline, places: Mapping[str, int], asked: int) -> list[float | None]:
    by_place = defaultdict(list)
    for row in rows:
        if headline.slice in row.slices and (score := _score(row, headline)) is not None:
            by_place[places[row.key.question]].append(score)
    return [fmean(by_place[at]) if at in by_place else None for at in range(asked)]


def _score(row: Row, headline: Headline) -> float | None:
    """A failed call has the worst score, and so has whatever cannot be checked. Neither may help a provider."""
    metric = headline.metric
    value, checked = row.values[metric.name], row.values[headline.checked.name] if headline.checked else 1
    if isinstance(value, Missing):
        return 0.0 if value in (Missing.ERROR, Missing.UNKNOWN) else None
    score = value / metric.limits[1] if metric.higher_is_better else 1 - value / metric.limits[1]
    return score if isinstance(checked, Missing) else score * checked


def as_scored_now(plan: SetPlan, seed: int, rows: Mapping[str, Sequence[Row]], lead: Headline | None) -> SetPlan:
    """Withdraw a choice that new references, weights, verdicts or corrections no longer bear out."""
    state = plan.settling
    if not (state and state.choice and lead and lead.metric.name == state.metric):
        return plan
    places = places_of(plan, seed)
    scores = {name: scores_of(rows.get(name, ()), lead, places, state.asked_of(name)) for name in state.providers}
    return plan if choice_holds(state, scores) else replace(plan, settling=replace(state, choice=None))
