"""The accuracy job: accuracy itself, and the metrics that the set names as its own."""

from bench.records import CORRECTNESS, NO_READER, RULES
from bench.render.metrics import papers
from bench.render.metrics.accuracy import ACCURACY, COST_PER_CORRECT, END_TO_END, grade_word, remarks
from bench.render.metrics.metric import Context, Fact, Headline, Job


def job(context: Context) -> Job | None:
    questions = context.plan.set
    if not questions.has_references:
        return None
    grading = context.plan.current_gradings.get(CORRECTNESS)
    # The rules compare whole references, so they cannot count parts.
    beyond = papers.GRADED_BY_PARTS if grading is None or grading.judge == RULES else ()
    own = [metric for metric in papers.METRICS if metric.name in questions.metrics and metric not in beyond]
    headline = Headline(next((metric for metric in own if metric.name == questions.headline), ACCURACY))
    answered = context.run.reader != NO_READER or context.kinds != {"search"}
    return Job(
        "accuracy",
        (ACCURACY, END_TO_END, COST_PER_CORRECT, *own),
        (Fact("grade", grade_word, "label"),),
        remarks,
        (headline,) * answered,
        verdicts=[CORRECTNESS],
    )
