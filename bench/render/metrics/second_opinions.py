"""What others make of the same answers: the user's own labels, and the run's other judges."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bench.files.labels import label_id
from bench.records import SetPlan
from bench.render.metrics.metric import RATE, Case, Context, Job, Metric
from bench.render.rows import Missing, Value

LABEL = Metric(
    "label",
    "Your label",
    "The share of the answers that you labelled that you found correct.",
    "rate",
    RATE,
    lambda case: case.context.labels.get(label_id(case.answer), Missing.NOT_APPLICABLE),
)


def other_judges(plan: SetPlan, metrics: Sequence[str]) -> list[str]:
    current = {grading.judge for grading in plan.current_gradings.values() if grading.metric in metrics}
    earlier = (grading.judge for grading in plan.gradings if grading.metric in metrics)
    return [judge for judge in dict.fromkeys(earlier) if judge not in current]


def by_judge(case: Case, metric: Metric, judge: str, verdicts: Sequence[str]) -> Value:
    plan = case.context.plan
    if judge not in other_judges(plan, verdicts):  # Where it is this folder's own judge, it would agree with itself.
        return Missing.NOT_APPLICABLE
    return metric.score(case.under(replace(case.context, plan=plan.judged_by(judge))))


def job(context: Context, judged: Job) -> Job | None:
    """For the job whose headline rests on a judge. A metric for each other judge comes first, in their order."""
    headline = judged.headlines[0].metric
    metrics = [
        replace(
            headline,
            name=f"{headline.name}_by_judge_{number}",
            label=f"{headline.label} by judge {number}",
            definition="The same, by another judge whose verdicts the run holds.",
            score=partial(by_judge, metric=headline, judge=judge, verdicts=judged.verdicts),
        )
        for number, judge in enumerate(other_judges(context.plan, judged.verdicts), 2)
    ]
    metrics += [LABEL] * bool(context.labels and context.plan.set.has_references)
    return Job("second_opinions", metrics, (), lambda case: []) if metrics else None
