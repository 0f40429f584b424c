"""Rubrics: the user's own standards for an answer, each a sentence that a judge answers with yes or no."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from bench.files.questions.rubrics import PREFIX, rubrics_of
from bench.records import SetPlan
from bench.render.job import Job, Scoring, Section
from bench.render.metric import RATE, Case, Context, Headline, Metric, Remark
from bench.render.report import ranking
from bench.render.report.board import Board
from bench.render.report.model import OVERVIEW, Panel
from bench.run.transport.faults import BadReply
from bench.tasks import (
    TEXT,
    YES_OR_NO,
    Judge,
    JudgeInput,
    Judgement,
    JudgeReply,
    JudgeTask,
    strict_object,
    usual_inputs,
)

SCHEMA = strict_object(reason=TEXT, meets=YES_OR_NO)
WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def parse(reply: JudgeReply) -> Judgement:
    """A model that cannot be held to the schema may give a bare yes or no."""
    bare = re.fullmatch(r"\W*(yes|no)(?:[.,:;!*\n–—]+(.*))?\s*", reply, re.IGNORECASE | re.DOTALL)
    said, reason = (bare[1], bare[2]) if bare else (reply.json.get("meets"), reply.json.get("reason"))
    if (value := WORDS.get(str(said).strip().lower())) is None:
        raise BadReply(f"the judge's reply holds no yes or no: {reply[:200]!r}")
    return Judgement(reason=str(reason or "").strip(), value=value)


def _ask(item: JudgeInput, judge: Judge) -> Judgement:
    return judge.ask(judge.prompt, {"standard": judge.grading.about, **usual_inputs(item)}, parse, SCHEMA)


@cache
def _task(name: str) -> JudgeTask:
    """The standard is stored with the run as what the judge is told, so a change to it voids the verdicts."""
    own = name.removeprefix(PREFIX)
    return JudgeTask(
        name=name,
        prompt_for=lambda questions: "rubric",
        applies=lambda item: bool(item.answer.answer.strip()),
        lacks=lambda questions: "" if own in rubrics_of(questions) else f"the rubric {own}",
        about=lambda questions: rubrics_of(questions)[own],
        steps=_ask,
        as_option=lambda grading: ("rubric", f"{own}={grading.about}"),
    )


def _tasks_of(plan: SetPlan) -> Iterator[JudgeTask]:
    stored = (grading.metric for grading in plan.gradings if grading.prompt == "rubric")
    return map(_task, dict.fromkeys([*stored, *(PREFIX + name for name in rubrics_of(plan.set))]))


def _asked(context: Context) -> list[str]:
    return [name for name in context.gradings if name.startswith(PREFIX) and context.asks(_task(name))]


def _metrics(context: Context) -> Iterator[Metric]:
    for name in _asked(context):
        definition = (
            f"The share of answers that a judge finds to meet this: “{context.plan.current_gradings[name].about}”"
        )
        metric = Metric(name, name, definition, "rate", RATE, partial(_meets, name), task=name)
        yield replace(metric, label=f"Rubric {name.removeprefix(PREFIX)}", in_users_words=True)


def _meets(name: str, case: Case) -> float:
    return case.verdicts[name].value or 0.0


def _headlines(context: Context) -> list[Headline]:
    return [Headline(metric, tasks=frozenset([metric.task]), is_beside=True) for metric in _metrics(context)]


def _remarks(case: Case) -> Iterator[Remark]:
    for name in (name for name in _asked(case.context) if name in case.verdicts):
        verdict, own = case.verdicts[name], name.removeprefix(PREFIX)
        if verdict.error:
            yield Remark(f"{own}: ungraded", "warning", verdict.error.message)
        else:
            said = f"{own}: {'yes' if verdict.value else 'no'}"
            yield Remark(said, "good" if verdict.value else "bad", verdict.reason, column=f"{name}_reason")


def _overview(board: Board, scoring: Scoring) -> Iterator[Panel]:
    """Only where nothing else is scored does the first rubric lead."""
    if board.set.lead is scoring.headlines[0]:
        yield from ranking.overview(board, board.set.lead.label, board.set.lead)


JOB = Job(
    name="rubrics",
    applies=lambda context: bool(_asked(context)),
    tasks_of=_tasks_of,
    metrics=_metrics,
    headlines=_headlines,
    remarks=lambda case: list(_remarks(case)),
    sections=(Section("rubrics", OVERVIEW, _overview), *ranking.in_detail()),
)
