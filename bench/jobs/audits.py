"""Checking any judge task against the user's labels. Correctness, which has more to it, is in accuracy/audit.py."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.errors import UserError
from bench.files.tables import read_table
from bench.files.text import error_at, excerpt
from bench.jobs.accuracy.audit import AGREEMENT, LABELS, label_id
from bench.records import CORRECTNESS, NOT_APPLICABLE, Answer, Verdict, digest
from bench.render.job import Job
from bench.render.metric import RATE, Case, Context, Fact, Metric
from bench.render.rows import Missing, Row, Value
from bench.render.study import ScoredSet
from bench.tasks import JudgeTask

COLUMNS = ("id", "task", "what_to_label", "question", "answer", "sources", "label")
CLOSE = 2  # Two scores on a scale to 10 agree if they are at most this far apart.
MOST_SOURCE_CHARS = 20_000  # A spreadsheet's cell holds 32,767.
OPTION = "task_labels"  # Under this the command gives the jobs the labels: by task, and then by id.


def sample_id(answer: Answer, task: str, about: str) -> str:
    """A label lapses when the answer changes, or what the judge is told."""
    return "t" + digest([label_id(answer), task, about])[:12]


def _verdict(case: Case, task: str) -> Verdict | None:
    verdict = case.verdicts.get(task)
    return verdict if verdict and not verdict.error and verdict.grade != NOT_APPLICABLE else None


def _instruction(task: JudgeTask, about: str) -> str:
    told = f"{about}\n" if about else f"{task.definition}\n" if task.definition else ""
    return told + (task.to_label or TO_LABEL[task.label_kind])


TO_LABEL = {
    "yes or no": "Write yes or no.",
    "score": "Write the score that you would give.",
    "grade": "Write the grade that you would give.",
    "review": "Write yes if what the judge found is right, and no if it is not.",
}


def sample(sets: Sequence[ScoredSet], task: JudgeTask, size: int, seed: int) -> list[list[str]]:
    """Draw at most one answer to each question. The judge's verdict is shown only where it must be reviewed."""
    drawn: dict[tuple[int, str], Row] = {}
    for at, scored in enumerate(sets):
        rows = (row for standing in scored.standings.values() for row in standing.rows)
        for row in sorted(rows, key=lambda row: digest([seed, task.name, row.key])):
            if task.name in row.facts.get(JUDGED.name, ()):
                drawn.setdefault((at, row.key.question), row)
    lines = []
    for at, question in sorted(drawn, key=lambda place: digest([seed, task.name, place]))[:size]:
        evidence = sets[at].evidence(drawn[at, question])
        answer, remarks = evidence.answer, evidence.findings_of(task.name)
        about = sets[at].plan.current_gradings[task.name].about
        what = _instruction(task, about)
        if task.label_kind == "review":
            what += "".join(f"\n{each.label}: {each.reason} {' | '.join(each.items)}".rstrip() for each in remarks)
        shows_sources = task.sees_sources or task.unit == "source" or task.label_kind == "review"
        sources = "\n\n".join(
            f"[{n}] {each.title}\n{each.text}" for n, each in enumerate(answer.sources, 1) if shows_sources
        )
        lines.append(
            [
                sample_id(answer, task.name, about),
                task.name,
                what,
                question,
                answer.answer,
                sources[:MOST_SOURCE_CHARS],
                "",
            ]
        )
    return lines


def read_labels(path: Path, tasks: Mapping[str, JudgeTask]) -> dict[str, dict[str, str | float]] | None:
    """Give a sample's labels, by task and id. None for a sample of correctness, which has no task column."""
    table = read_table(path)
    columns = [column for name in ("id", "task", "label") for column in table.columns_named([name])[:1]]
    if len(columns) < 3:
        return None
    labels: dict[str, dict[str, str | float]] = {}
    for line, cells in table.rows:
        name, task, said = (cells[column].strip() for column in columns)
        if said and task in tasks:
            label = _label(tasks[task], said.lower())
            if label is None:
                raise error_at(path, line, f"the label '{excerpt(said)}' is unclear. {_instruction(tasks[task], '')}")
            labels.setdefault(task, {})[name.lower()] = label
    if not labels:
        raise UserError(f"{path} has no label yet for a task of these runs. Fill in its label column.")
    return labels


def _label(task: JudgeTask, said: str) -> str | float | None:
    if task.label_kind == "grade":
        grade = said.replace(" ", "_")
        grades = [each for part in (task.schema or {}).get("properties", {}).values() for each in part.get("enum", ())]
        return grade if grade in grades or not grades else None
    if task.label_kind != "score":
        return LABELS.get(said)
    try:
        score = float(said.replace(",", "."))
    except ValueError:
        return None
    return score if math.isfinite(score) else None


def _agrees(name: str, case: Case) -> Value:
    verdict, grading = _verdict(case, name), case.context.gradings.get(name)
    label = case.context.options[OPTION][name].get(sample_id(case.answer, name, grading.about if grading else ""))
    if verdict is None or label is None:
        return Missing.NOT_APPLICABLE
    match case.context.tasks[name].label_kind:
        case "grade":
            return float(label == verdict.grade)
        case "score":
            return Missing.NOT_APPLICABLE if verdict.value is None else float(abs(label - verdict.value) <= CLOSE)
        case "review":
            return float(label)
    return float(bool(label) == bool(verdict.value))


def _metrics(context: Context) -> Iterator[Metric]:
    for name in context.options.get(OPTION, {}).keys() & context.plan.current_gradings.keys() - {CORRECTNESS}:
        definition, score = AGREEMENT.definition, partial(_agrees, name)
        metric = Metric(f"agreement_{name}", f"Agreement on {name}", definition, "rate", RATE, score, needs="nothing")
        yield replace(metric, optional=True, audits=name, in_users_words=True)


JUDGED = Fact("judged", lambda case: tuple(name for name in case.verdicts if _verdict(case, name)), is_detail=True)
JOB = Job(name="audits", metrics=lambda context: sorted(_metrics(context), key=lambda each: each.name), facts=(JUDGED,))
