"""Is the answer right? Accuracy, and the metrics that particular datasets are reported in."""

from dataclasses import replace
from functools import partial

from bench.jobs.accuracy import rules
from bench.jobs.accuracy.rules import Graded, Notation
from bench.jobs.judge_check import as_judged
from bench.records import (
    CORRECTNESS,
    RULES,
)
from bench.render.metric import MEAN, RATE, Case, Metric, Remark, Tone
from bench.render.rows import Missing, Value

LAPSED = "correction lapsed"
TONES: dict[str, Tone] = {"correct": "good", "incorrect": "bad", "not_attempted": "neutral"}


def graded(case: Case) -> Graded | Missing:
    """Give the verdict that counts: the judge's, or with --corrected the user's."""
    if case.context.options.get("corrected") and (grade := users_grade(case)):
        return Graded(grade, "Your verdict.")
    return case.once(judged)


def users_grade(case: Case) -> str | None:
    """Give the grade of the user's correction, unless it has lapsed or there is nothing to grade."""
    correction = case.correction
    if correction is None or case.correction_has_lapsed or ACCURACY.missing(case):
        return None
    found = case.once(judged)
    if correction.grade == "incorrect" and isinstance(found, Graded) and found.grade == "not_attempted":
        return found.grade  # A label of two values cannot tell these apart.
    return correction.grade


def judged(case: Case) -> Graded | Missing:
    answer, question = case.answer, case.question
    if missing := ACCURACY.missing(case):
        return missing
    if not answer.answer.strip():
        return Graded("not_attempted", "The search found nothing to answer from.")
    grading = case.context.plan.current_gradings.get(CORRECTNESS)
    if grading is None or grading.judge == RULES:
        if answer.is_withheld:
            return Missing.UNGRADED
        return rules.grade(question.text, question.references, answer.answer, notation(case))
    verdict = case.verdicts.get(CORRECTNESS)
    return Graded(verdict.grade, verdict.reason) if verdict and verdict.grade else Missing.UNGRADED


def notation(case: Case) -> Notation:
    """How the set's language writes numbers."""
    questions = case.context.plan.set
    return rules.notation_of(questions.language, questions.country)


def correct(case: Case) -> Value:
    found = case.once(graded)
    return found if isinstance(found, Missing) else float(found.grade == "correct")


def correct_end_to_end(case: Case) -> Value:
    value = correct(case)
    return 0.0 if value is Missing.ERROR else value


def paid(case: Case) -> Value:
    """A failure that was billed counts: it bought nothing."""
    value, usd = correct(case), case.answer.cost_usd
    if isinstance(value, Missing) and (value is not Missing.ERROR or usd is None):
        return value
    return Missing.UNKNOWN if usd is None else usd


def bought(case: Case) -> Value:
    usd = paid(case)
    return usd if isinstance(usd, Missing) else correct_end_to_end(case)


def grade_word(case: Case) -> tuple[str, ...]:
    found = case.once(graded)
    return () if isinstance(found, Missing) else (found.grade,)


def is_overruled(case: Case) -> bool:
    """Whether the grade that counts is not the judge's."""
    counted, own = case.once(graded), case.once(judged)
    return isinstance(counted, Graded) and (isinstance(own, Missing) or own.grade != counted.grade)


def remarks(case: Case) -> list[Remark]:
    """Give the verdict that counts, and then the other one where the user gave one."""
    own = _judges_remarks(case)
    if not (grade := users_grade(case)):
        return (
            [*own, Remark(LAPSED, "warning", "You corrected an earlier text.")] if case.correction_has_lapsed else own
        )
    word, tone = grade.replace("_", " "), TONES[grade]
    if not case.context.options.get("corrected"):
        return [*own, Remark(f"your verdict: {word}", tone)]
    judges = (replace(each, label=f"the judge: {each.label}", column="") for each in own)
    return [Remark(word, tone, "Your verdict.", column="reason"), *judges]


def _judges_remarks(case: Case) -> list[Remark]:
    found = case.once(judged)
    if isinstance(found, Graded):
        verdict = case.verdicts.get(CORRECTNESS)
        parts = [f"{kind}: {'; '.join(items)}" for kind, items in verdict.details.items() if items] if verdict else []
        return [
            Remark(
                found.grade.replace("_", " "), TONES.get(found.grade, "neutral"), found.reason, parts, column="reason"
            )
        ]
    if found is not Missing.UNGRADED:
        return []
    verdict = case.verdicts.get(CORRECTNESS)
    return [Remark("ungraded", "warning", verdict.error.message if verdict and verdict.error else "")]


of_grades = partial(Metric, needs="answer", needs_references=True)
ACCURACY = of_grades(
    "accuracy",
    "Accuracy",
    "The share of graded answers that agree with a reference. Each question weighs the same.",
    "rate",
    RATE,
    correct,
    judged_by=CORRECTNESS,
    words=("", "correct"),
)
JUDGED_ACCURACY = as_judged(ACCURACY)  # A set has it wherever it has corrections.
END_TO_END = of_grades(
    "accuracy_end_to_end",
    "End to end",
    "Accuracy with the provider's errors counted as wrong.",
    "rate",
    RATE,
    correct_end_to_end,
    needs="nothing",
    optional=True,
    words=("", "correct"),
)
COST_PER_CORRECT = of_grades(
    "cost_per_correct_usd",
    "Cost per correct",
    "What the provider charged for the graded answers and its billed failures, over the number that were correct.",
    "usd",
    MEAN,
    paid,
    higher_is_better=False,
    per=bought,
    needs="nothing",
    optional=True,
)


def by_grade(case: Case, correct: Value, incorrect: Value, not_attempted: Value) -> Value:
    found = case.once(graded)
    if isinstance(found, Missing):
        return found
    return {"correct": correct, "not_attempted": not_attempted}.get(found.grade, incorrect)


def by_parts(case: Case, against: dict[str, float]) -> Value:
    """The parts found, over those plus the parts that count against them, each with its weight."""
    if is_overruled(case):  # The judge's count of parts falls with its verdict.
        return correct(case)
    verdict = case.verdicts.get(CORRECTNESS)
    if isinstance(case.once(graded), Missing) or not (verdict and verdict.details):
        return by_grade(case, 1.0, Missing.UNGRADED, 0.0)  # A bare "incorrect" does not say how much was right.
    found = len(verdict.details["found"])
    return found and found / (found + sum(weight * len(verdict.details[kind]) for kind, weight in against.items()))


GRADED_BY_PARTS = (
    of_grades(
        "precision",
        "Precision",
        "The share of the items given that are in the reference, as a mean over questions.",
        "rate",
        MEAN,
        partial(by_parts, against={"extras": 1}),
    ),
    of_grades(
        "recall",
        "Recall",
        "The share of the reference's items that were given, as a mean over questions.",
        "rate",
        MEAN,
        partial(by_parts, against={"missing": 1}),
    ),
    of_grades(
        "f1",
        "F1",
        "The harmonic mean of each answer's precision and recall, as a mean over questions.",
        "rate",
        MEAN,
        partial(by_parts, against={"extras": 0.5, "missing": 0.5}),
    ),
)
OF_DATASETS = (
    of_grades(
        "not_attempted",
        "Not attempted",
        "The share of graded answers that neither give the answer nor conflict with it.",
        "rate",
        RATE,
        partial(by_grade, correct=0.0, incorrect=0.0, not_attempted=1.0),
        higher_is_better=False,
    ),
    of_grades(
        "correct_given_attempted",
        "Correct given attempted",
        "Accuracy of the answers that were attempted.",
        "rate",
        RATE,
        partial(by_grade, correct=1.0, incorrect=0.0, not_attempted=Missing.NOT_APPLICABLE),
    ),
    of_grades(
        "f_score",
        "F",
        "The harmonic mean of accuracy and of correct given attempted.",
        "rate",
        MEAN,
        partial(by_grade, correct=2.0, incorrect=0.0, not_attempted=0.0),
        per=partial(by_grade, correct=2.0, incorrect=2.0, not_attempted=1.0),
    ),
    *GRADED_BY_PARTS,
    of_grades(
        "fully_correct", "Fully correct", "The share of answers with no item missing or extra.", "rate", RATE, correct
    ),
)
