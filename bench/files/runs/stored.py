"""Opening a command's RUN arguments for reading: run folders, answers files and aeb's files."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.errors import UserError, warn
from bench.files.peers import aeb
from bench.files.questions import load_revision
from bench.files.questions.drafts import located
from bench.files.questions.revisions import revised
from bench.files.runs.archives import SUFFIX, as_stored
from bench.files.runs.folder import AnswerLog, RunFolder
from bench.files.runs.log import Log, first_records
from bench.files.tables import Layout
from bench.files.text import excerpt
from bench.records import (
    Answer,
    Charge,
    Correction,
    FetchedPage,
    Provider,
    Question,
    QuestionSet,
    Run,
    SetPlan,
    Verdict,
)

PROTECTED = ("browsecomp",)  # An answers file that has lost its run.json must not lose this too.


@dataclass(frozen=True)
class StoredRun:
    run: Run
    answers: AnswerLog
    verdicts: Log[Verdict]
    charges: Log[Charge] | None = None
    pages: Log[FetchedPage] | None = None
    corrections: Log[Correction] | None = None


def open_runs(
    paths: Sequence[Path], questions: Path | None, given: Mapping[str, str], layout: Layout
) -> list[StoredRun]:
    """Each run, ours or aeb's, with the question file and the vars of this command laid over it."""
    surveys = {path: aeb.survey(file) for path in paths if (file := _aeb_file(path))}
    unnamed = aeb.unnamed_set(surveys.values())  # Of all together: a page is ours whichever day it was cited.
    named = _set_in(questions, given, layout) if questions and surveys else None
    stored = [
        _open_aeb(surveys[path], _set_behind(surveys[path], named, unnamed)) if path in surveys else _open_ours(path)
        for path in paths
    ]
    runs = revised([each.run for each in stored], questions, given, layout)
    return [replace(each, run=run) for each, run in zip(stored, runs, strict=True)]


def open_run(path: Path) -> StoredRun:
    """One run, as it was stored."""
    return open_runs([path], None, {}, Layout())[0]


def _aeb_file(path: Path) -> Path | None:
    file = as_stored(RunFolder(path).answers.path) if path.is_dir() else path
    return file if file.is_file() and aeb.recognises(file) else None


def _set_in(path: Path, given: Mapping[str, str], layout: Layout) -> SetPlan:
    """Load a question file as `run` would, so that aeb's runs of it and ours count as runs of one set."""
    questions = located(load_revision(path, given, layout=layout))
    return SetPlan(questions, (), given_vars=tuple(name for name in given if name in questions.vars))


def _set_behind(survey: aeb.Survey, named: SetPlan | None, unnamed: SetPlan) -> SetPlan:
    """Choose a set for an aeb file, which stores none: the question file's, unless they share no question."""
    if named is None:
        return unnamed
    if not named.set.questions:  # Its brand settings are laid over the run afterwards.
        return replace(named, set=replace(named.set, name=named.set.name or aeb.NAME, settings=unnamed.set.settings))
    texts = {question.text for question in named.set.questions}
    if missing := [text for text in survey.questions if text not in texts]:
        warn(
            f"The question file lacks {len(missing)} of the {len(survey.questions)} questions in {survey.path}, "
            f"such as '{excerpt(missing[0])}'. If aeb was given --set, give the same here."
        )
    if texts.isdisjoint(survey.questions):
        return unnamed
    return replace(named, set=replace(named.set, settings=unnamed.set.settings | named.set.settings))


def _open_aeb(survey: aeb.Survey, offered: SetPlan) -> StoredRun:
    run = aeb.run_of(survey, offered)
    return StoredRun(run, aeb.Answers(survey, run.sets[0].set), Log(Path(os.devnull), Verdict))  # It has no judges.


def _open_ours(path: Path) -> StoredRun:
    """A run folder, or an answers file, with the run.json beside it where there is one."""
    if not path.exists():
        raise UserError(f"There is no {path}. Give a folder that `askbench run` wrote, or its answers.jsonl.")
    folder = RunFolder(path if path.is_dir() else path.parent)
    answers = folder.answers if path.is_dir() or _is_named(path, "run.json") else AnswerLog(path, Answer)
    if _is_named(answers.path, "answers.jsonl") and (folder.has_run() or not answers.exists()):
        return StoredRun(
            folder.require(), folder.answers, folder.verdicts, folder.charges, folder.own_pages, folder.own_corrections
        )
    return StoredRun(run_behind(answers), answers, folder.verdicts)


def _is_named(path: Path, name: str) -> bool:
    return path.name.removesuffix(SUFFIX) == name


def is_run(path: Path) -> bool:
    """Whether a path is a run and not a question file, which can be JSONL too."""
    if not path.is_file() or _is_named(path, "run.json"):
        return path.exists() or not path.suffix
    return aeb.recognises(path) or any(record.keys() >= {"provider", "call_id"} for record in first_records(path))


def holds_ours(path: Path) -> bool:
    return any(record.keys() >= {"set", "provider", "call_id"} for record in first_records(path))


def run_behind(answers: Log[Answer]) -> Run:
    """Rebuild as much of a missing run.json as its answers allow."""
    questions: defaultdict[str, dict[str, Question]] = defaultdict(dict)
    repeats: defaultdict[str, dict[str, int]] = defaultdict(dict)
    dates = set()
    for _, answer in answers:
        questions[answer.set][answer.question] = Question(
            answer.question, answer.question_id, answer.group, answer.references
        )
        repeats[answer.set][answer.provider] = max(answer.repeat, repeats[answer.set].get(answer.provider, 1))
        dates.add(answer.asked_at)
    if not questions:
        raise UserError(f"{answers.path} holds no answers. Give a folder that `askbench run` wrote.")
    plans = (
        SetPlan(
            QuestionSet(name, tuple(asked.values()), protected=name in PROTECTED),
            tuple(repeats[name]),
            max(repeats[name].values()),
        )
        for name, asked in questions.items()
    )
    providers = {name: Provider("", "") for of_set in repeats.values() for name in of_set}
    began = min(dates - {""}, default="")
    return Run(created_at=began, period=began[:10] or "undated", sets=tuple(plans), providers=providers)
