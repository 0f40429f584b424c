"""What may be shown. Scored sets pass through here before any section, chart, file name or download is made.

A veiled set is built anew from the fields that are named here, so a field that nobody thought of is left out.
"""

from collections.abc import Sequence
from dataclasses import replace

from bench.records import Answer, Question, SetPlan
from bench.render.metrics.metric import Remark
from bench.render.periods import Measurement
from bench.render.rows import Row
from bench.render.study import Evidence, ScoredSet


def disclosed(sets: Sequence[ScoredSet]) -> list[ScoredSet]:
    return [_Veil(each).over() if each.plan.set.protected else each for each in sets]


class _Veil:
    def __init__(self, scored: ScoredSet) -> None:
        self._scored = scored
        self._questions = {
            question.text: Question(
                f"Question {number}", question.id, question.group, ("withheld",) * bool(question.references)
            )
            for number, question in enumerate(scored.plan.set.questions, 1)
        }

    def over(self) -> ScoredSet:
        scored = self._scored
        return ScoredSet(
            name=scored.name,
            plan=self._plan(scored.plan),
            jobs=scored.jobs,
            periods=scored.periods,
            history={name: [self._measurement(each) for each in history] for name, history in scored.history.items()},
            spend=scored.spend,
            evidence=self._evidence,
            withheld="Its authors ask that this set never be published, so its text and its answers are left out.",
        )

    def _plan(self, plan: SetPlan) -> SetPlan:
        return replace(
            plan, set=replace(plan.set, questions=tuple(self._questions[q.text] for q in plan.set.questions))
        )

    def _measurement(self, measurement: Measurement) -> Measurement:
        rows = [
            replace(row, key=row.key._replace(question=self._questions[row.key.question].text))
            for row in measurement.rows
        ]
        return replace(measurement, rows=rows)

    def _evidence(self, row: Row) -> Evidence:
        answer, remarks = self._scored.evidence(row)
        kept = Answer(
            set=row.key.set,
            question=row.key.question,
            provider=row.key.provider,
            model=answer.model,
            asked_at=row.date,
            latency_ms=answer.latency_ms,
            cost_usd=answer.cost_usd,
        )
        return Evidence(kept, [Remark(remark.label, remark.tone) for remark in remarks])
