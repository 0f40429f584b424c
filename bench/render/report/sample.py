"""A blind sample of answers for a person to label: no provider, no verdict, and in no telling order."""

from collections.abc import Sequence

from bench.files.labels import label_id
from bench.records import digest
from bench.render.metrics.accuracy import ACCURACY
from bench.render.rows import Missing, Row
from bench.render.study import ScoredSet


def blind_sample(sets: Sequence[ScoredSet], size: int, seed: int) -> list[list[str]]:
    """At most one answer to each question, since answers to one question are not independent."""
    drawn: dict[tuple[int, str], Row] = {}
    for at, scored in enumerate(sets):
        rows = [row for standing in scored.standings.values() for row in standing.rows]
        graded = (row for row in rows if not isinstance(row.values.get(ACCURACY.name, Missing.UNKNOWN), Missing))
        for row in sorted(graded, key=lambda row: digest([seed, row.key])):
            drawn.setdefault((at, row.key.question), row)
    references = [{question.text: question.references for question in each.plan.set.questions} for each in sets]
    lines = []
    for at, question in sorted(drawn, key=lambda place: digest([seed, "audit", place]))[:size]:
        answer = sets[at].evidence(drawn[at, question]).answer
        lines.append([label_id(answer), question, " | ".join(references[at][question]), answer.answer, ""])
    return lines
