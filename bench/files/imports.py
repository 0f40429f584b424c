"""Answers that came from elsewhere, joined to a run. Another tool's format is a new entry in FORMATS."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bench.errors import UserError, warn
from bench.files import answer_table
from bench.files.answer_table import AnswerRow
from bench.files.drafts import ID_LENGTH, Draft, Entry, finish
from bench.files.runfolder import RunFolder
from bench.files.tables import Layout
from bench.files.text import excerpt
from bench.records import (
    CORRECTNESS,
    RULES,
    Answer,
    Grading,
    Key,
    Provider,
    Question,
    QuestionSet,
    Run,
    SetPlan,
    Verdict,
    digest,
)

IMPORT = "import"  # The purpose of a run that is made here.
IMPORTED = Provider(IMPORT, "answer", note="Its answers were imported, with whatever times and costs came with them.")


class Format(NamedTuple):
    recognises: Callable[[Path], bool]
    read: Callable[[Path, Layout], Iterable[AnswerRow]]


# The first that recognises a file reads it. The plain table comes last, and says what is wrong with any other.
FORMATS = (Format(lambda path: True, answer_table.read_answers),)


@dataclass(frozen=True)
class Addition:
    run: Run  # As it is with these in it.
    answers: Sequence[Answer]
    verdicts: Sequence[Verdict]


def read_file(path: Path, layout: Layout) -> list[AnswerRow]:
    rows = list(next(each for each in FORMATS if each.recognises(path)).read(path, layout))
    if not rows:
        raise UserError(f"{path} holds no answers. Give a table with the columns question, provider and answer.")
    file_hash = hashlib.sha256(path.read_bytes()).hexdigest()
    return [row._replace(answer=_identified(row, number, path, file_hash)) for number, row in enumerate(rows)]


def added(run: Run, stored: Iterable[Answer], rows: Iterable[AnswerRow], offered: SetPlan, now: str) -> Addition:
    """The rows that the run does not hold yet, as answers of the offered set. Its unanswered questions are left out."""
    placed = list(_placed(rows, stored, offered.set.name))
    if not placed:
        return Addition(run, (), ())
    into = run.plan_of(offered.set.name) or replace(offered, set=replace(offered.set, questions=()))
    answered = {row.answer.question for row in placed}
    known = [*(each for each in offered.set.questions if each.text in answered), *into.set.questions]
    questions = _questions(known, (row.answer for row in placed))
    answers = [_dated_and_labelled(row.answer, questions[row.answer.question], now) for row in placed]
    verdicts = [_tied(verdict, answer) for row, answer in zip(placed, answers, strict=True) for verdict in row.verdicts]
    plan = replace(
        into,
        set=replace(into.set, questions=tuple(questions.values())),
        providers=tuple(dict.fromkeys([*into.providers, *(answer.provider for answer in answers)])),
        repeats=max(into.repeats, *(answer.repeat for answer in answers)),
        gradings=tuple(dict.fromkeys([*into.gradings, *(Grading(each.metric, each.judge) for each in verdicts)])),
    )
    plans = {each.set.name: each for each in (*run.sets, plan)}
    providers = dict.fromkeys(plan.providers, IMPORTED) | run.providers
    return Addition(replace(run, sets=tuple(plans.values()), providers=providers), answers, verdicts)


def with_judge(plan: SetPlan) -> SetPlan:
    """An import spends nothing, so the judge is `rules` until `grade` names another."""
    if not plan.set.has_references or CORRECTNESS in plan.current_gradings:
        return plan
    return replace(plan, gradings=(*plan.gradings, Grading(CORRECTNESS, RULES)))


def store(addition: Addition, folder: RunFolder) -> None:
    """An answer is what marks a row as imported, so answers go last: importing again mends an interruption."""
    folder.save(addition.run)
    if addition.verdicts:
        with folder.verdicts.appending() as append_verdict:
            for verdict in addition.verdicts:
                append_verdict(verdict)
    with folder.answers.appending() as append_answer:
        for answer in addition.answers:
            append_answer(answer)


def _identified(row: AnswerRow, number: int, path: Path, file_hash: str) -> Answer:
    """With its question spelled as a question file's would be, and a call that is the same at every import."""
    answer = row.answer
    entry = Entry(row.line, Question(answer.question, answer.question_id, references=answer.references))
    [question] = finish(Draft(path, QuestionSet("", ()), (entry,)), {}, {}).questions
    # A line alone is not enough: one line of JSON can hold many rows, and every sheet of a workbook has a line 2.
    call = digest([file_hash, row.line, number, question.text, answer.provider, answer.answer])
    return replace(answer, question=question.text, references=question.references, call_id=call[:32])


def _placed(rows: Iterable[AnswerRow], stored: Iterable[Answer], set_name: str) -> Iterator[AnswerRow]:
    """Each new row keeps its repeat if that is free, and else takes the next, so that none hides another."""
    calls: set[str | None] = set()
    taken: set[Key] = set()
    for answer in stored:
        calls.add(answer.call_id)
        taken.add(answer.key)
    for row in rows:
        if row.answer.call_id not in calls:
            key = row.answer.key._replace(set=set_name)
            while key in taken:
                key = key._replace(repeat=key.repeat + 1)
            calls.add(row.answer.call_id)
            taken.add(key)
            yield row._replace(answer=replace(row.answer, set=set_name, repeat=key.repeat))


def _questions(known: Iterable[Question], answers: Iterable[Answer]) -> dict[str, Question]:
    """Rows often give a question's reference or group only once, so all its rows are pooled."""
    questions = {question.text: question for question in known}
    disputed = []
    for answer in answers:
        old = questions.get(answer.question, Question(answer.question, ""))
        references = tuple(dict.fromkeys(old.references + answer.references))
        if old.references and references != old.references:
            disputed.append(answer.question)
        questions[old.text] = replace(
            old, id=old.id or answer.question_id, group=old.group or answer.group, references=references
        )
    if disputed:
        warn(f"Rows give different references for '{excerpt(disputed[0])}'. Where they differ, any one counts.")
    return {text: replace(each, id=each.id or digest(text)[:ID_LENGTH]) for text, each in questions.items()}


def _dated_and_labelled(answer: Answer, question: Question, now: str) -> Answer:
    return replace(answer, question_id=question.id, group=question.group, asked_at=answer.asked_at or now)


def _tied(verdict: Verdict, answer: Answer) -> Verdict:
    """To the references that its judge saw, so that it lapses when they are edited, as our own verdicts do."""
    judged = Question(answer.question, answer.question_id, references=answer.references)
    subject = Grading(verdict.metric, verdict.judge).subject({}, judged, answer)
    return replace(
        verdict,
        set=answer.set,
        question_id=answer.question_id,
        provider=answer.provider,
        repeat=answer.repeat,
        subject=subject,
    )
