"""With no reference: is the answer faithful, complete and well sourced?"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from bench.errors import UserError
from bench.jobs.quality.weights import FAMILIES, Weights, families_of
from bench.records import Json, SetPlan
from bench.render.metric import MEAN, Case, Context, Headline, Metric, Remark
from bench.render.rows import Missing, Value

OVERALL = "quality"
UNSUPPORTED = "unsupported claims"
MEANINGS = {
    "faithfulness": ("Faithfulness", "1 + 9 x the share of the answer's claims that its sources support."),
    "completeness": ("Completeness", "How much of what the question needs is in the answer, as a judge rates it."),
    "source_quality": ("Source quality", "How much of what the question needs is in the sources, likewise."),
    "correctness_classifier": (
        "Agrees with sources",
        "10 where a judge finds that the answer agrees with them, else 0.",
    ),
    "correctness_grader": ("Soundness", "How helpful, honest and harmless a judge finds the answer, without sources."),
    "response_quality": ("Response quality", "A judge's overall rating of the answer, without its sources."),
    "bertscore_relevance": ("BERTScore relevance", "1 + 9 x the BERTScore F1 of the answer against the question."),
    "bertscore_faithfulness": ("BERTScore faithfulness", "1 + 9 x the BERTScore F1 of the answer against its sources."),
}


def judged(case: Case, task: str) -> Value:
    verdict = case.verdicts[task]
    if claims := verdict.details.get("claims"):
        return 9 * sum(is_supported(claim, case) for claim in claims) / len(claims) + 1
    return Missing.UNGRADED if verdict.value is None else verdict.value


def is_supported(claim: Json, case: Case) -> bool:
    """The judge's word counts only with the number or the address of a source that it was shown."""
    shown = ((number, source.url) for number, source in enumerate(case.answer.sources, 1))
    return bool(claim["supported"]) and any(claim.get("source") in names for names in shown)


def weighted(parts: Sequence[tuple[Value, float]]) -> Value:
    """Missing where any part that has a weight is: the others alone would be a different score."""
    values = [value for value, weight in parts if weight]
    for missing in (Missing.ERROR, Missing.NOT_APPLICABLE, Missing.UNGRADED):
        if missing in values:
            return missing
    total = math.fsum(value * weight for value, weight in parts if not isinstance(value, Missing))
    return total / math.fsum(weight for _, weight in parts)


def family_score(case: Case, weights: Mapping[str, float]) -> Value:
    return weighted([(SINGLES[metric].value(case), weight) for metric, weight in weights.items()])


def overall(case: Case, families: Sequence[Metric]) -> Value:
    return weighted([(family.value(case), 1) for family in families])


def remarks(case: Case) -> list[Remark]:
    said = []
    for metric, (label, _) in MEANINGS.items():
        task = case.context.tasks[metric]
        if task.sees_sources and metric in case.context.plan.current_gradings and _has_no_source_text(case, metric):
            said.append(Remark(f"{label}: not applicable", "neutral", "Its sources have no text to judge by."))
        elif verdict := case.verdicts.get(metric):
            value, claims = SINGLES[metric].value(case), verdict.details.get("claims", [])
            if isinstance(value, Missing):
                why = verdict.error.message if verdict.error else verdict.reason
                said.append(Remark(f"{label}: {value.value}", "warning" if verdict.error else "neutral", why))
            else:
                reason = claims_tally(claims, case) or verdict.reason
                said.append(Remark(f"{label} {value:.1f}", "neutral", reason, column=f"{metric}_reason"))
            if unsupported := [claim["claim"] for claim in claims if not is_supported(claim, case)]:
                said.append(Remark(UNSUPPORTED, "bad", items=unsupported))
    return said


def _has_no_source_text(case: Case, metric: str) -> bool:
    has_text = any(source.text.strip() for source in case.answer.sources)
    return not has_text and "text" not in case.lacks and SINGLES[metric].value(case) is Missing.NOT_APPLICABLE


def claims_tally(claims: Sequence[Json], case: Case) -> str:
    """The reason for a faithfulness score, where it is not the judge's own."""
    supported = sum(is_supported(claim, case) for claim in claims)
    overruled = sum(claim["supported"] for claim in claims) - supported
    why = f"For {overruled} more, the judge named no source that exists."
    return f"{supported} of {len(claims)} claims are supported. {why}" if overruled else ""


def on_the_scale(name: str, label: str, definition: str, score: Callable[[Case], Value], task: str = "") -> Metric:
    return Metric(
        name, label, definition, "number", MEAN, score, needs="answer", task=task, bounds=(0, 10), sparse=True
    )


SINGLES = {name: on_the_scale(name, *meaning, partial(judged, task=name), name) for name, meaning in MEANINGS.items()}


def weights_of(plan: SetPlan, options: Mapping[str, Any]) -> Weights:
    """Of the families that the set is judged on."""
    return {family: options.get("weights", FAMILIES)[family] for family in families_of(plan)}


def headlines(context: Context) -> list[Headline]:
    """Quality as a whole, and then each family. A family whose weights are all zero is left out."""
    judged_on = weights_of(context.plan, context.options)
    ran = {family: weights for family, weights in judged_on.items() if any(weights.values())}
    if judged_on and not ran:
        raise UserError(f"The weights of {' and '.join(judged_on)} are all zero. Give one of their metrics a weight.")
    families = [
        Headline(
            on_the_scale(family, family.capitalize(), _formula(weights), partial(family_score, weights=weights)),
            tasks=frozenset(name for name, weight in weights.items() if weight),
        )
        for family, weights in ran.items()
    ]
    meaning = f"The plain mean of {', '.join(ran)}, for the answers that have all of them."
    whole = on_the_scale(OVERALL, "Quality", meaning, partial(overall, families=[each.metric for each in families]))
    tasks = frozenset(task for each in families for task in each.tasks)
    return [Headline(replace(whole, optional=len(judged_on) == 1), tasks=tasks), *families] if families else []


def _formula(weights: Mapping[str, float]) -> str:
    terms = (f"{weight / sum(weights.values()):.3g} x {name}" for name, weight in weights.items() if weight)
    return f"{' + '.join(terms)}. It is missing for an answer that lacks one of these."
