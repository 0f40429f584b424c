"""The metrics that particular datasets are reported in."""

from functools import partial

from bench.records import CORRECTNESS
from bench.render.metrics.accuracy import correct, graded
from bench.render.metrics.metric import MEAN, RATE, Case, Metric
from bench.render.rows import Missing, Value


def by_grade(case: Case, correct: Value, incorrect: Value, not_attempted: Value) -> Value:
    found = case.once(graded)
    if isinstance(found, Missing):
        return found
    return {"correct": correct, "not_attempted": not_attempted}.get(found.grade, incorrect)


def by_parts(case: Case, against: dict[str, float]) -> Value:
    """The parts found, over those plus the parts that count against them, each with its weight."""
    verdict = case.verdicts.get(CORRECTNESS)
    if isinstance(case.once(graded), Missing) or not (verdict and verdict.details):
        return by_grade(case, 1.0, Missing.UNGRADED, 0.0)  # A bare "incorrect" does not say how much was right.
    found = len(verdict.details["found"])
    return found and found / (found + sum(weight * len(verdict.details[kind]) for kind, weight in against.items()))


GRADED_BY_PARTS = (
    Metric(
        "precision",
        "Precision",
        "The share of the items given that are in the reference, as a mean over questions.",
        "rate",
        MEAN,
        partial(by_parts, against={"extras": 1}),
    ),
    Metric(
        "recall",
        "Recall",
        "The share of the reference's items that were given, as a mean over questions.",
        "rate",
        MEAN,
        partial(by_parts, against={"missing": 1}),
    ),
    Metric(
        "f1",
        "F1",
        "The harmonic mean of each answer's precision and recall, as a mean over questions.",
        "rate",
        MEAN,
        partial(by_parts, against={"extras": 0.5, "missing": 0.5}),
    ),
)
METRICS = (
    Metric(
        "not_attempted",
        "Not attempted",
        "The share of graded answers that neither give the answer nor conflict with it.",
        "rate",
        RATE,
        partial(by_grade, correct=0.0, incorrect=0.0, not_attempted=1.0),
        higher_is_better=False,
    ),
    Metric(
        "correct_given_attempted",
        "Correct given attempted",
        "Accuracy of the answers that were attempted.",
        "rate",
        RATE,
        partial(by_grade, correct=1.0, incorrect=0.0, not_attempted=Missing.NOT_APPLICABLE),
    ),
    Metric(
        "f_score",
        "F",
        "The harmonic mean of accuracy and of correct given attempted.",
        "rate",
        MEAN,
        partial(by_grade, correct=2.0, incorrect=0.0, not_attempted=0.0),
        per=partial(by_grade, correct=2.0, incorrect=2.0, not_attempted=1.0),
    ),
    *GRADED_BY_PARTS,
    Metric(
        "fully_correct", "Fully correct", "The share of answers with no item missing or extra.", "rate", RATE, correct
    ),
)
