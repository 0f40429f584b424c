"""Whatever a command is given as RUN, opened for reading."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.errors import UserError
from bench.files.log import Log
from bench.files.runfolder import RunFolder
from bench.records import Answer, Provider, Question, QuestionSet, Run, SetPlan, Verdict

PROTECTED = ("browsecomp",)  # An answers file that has lost its run.json must not lose this too.


@dataclass(frozen=True)
class StoredRun:
    run: Run
    answers: Log[Answer]
    verdicts: Log[Verdict]


def open_run(path: Path) -> StoredRun:
    """A run folder, or an answers file, with the run.json beside it where there is one."""
    if not path.exists():
        raise UserError(f"There is no {path}. Give a folder that `askbench run` wrote, or its answers.jsonl.")
    folder = RunFolder(path if path.is_dir() else path.parent)
    answers = folder.answers if path.is_dir() or path == folder.manifest else Log(path, Answer)
    if answers.path == folder.answers.path and (folder.manifest.exists() or not answers.path.exists()):
        return StoredRun(folder.require(), answers, folder.verdicts)
    return StoredRun(run_behind(answers), answers, folder.verdicts)


def is_run(path: Path) -> bool:
    """Tells a run from a question file, which can be JSONL too."""
    if not path.is_file() or path.name == "run.json":
        return path.exists() or not path.suffix
    with path.open("rb") as file:
        first = file.readline()
    return first.startswith(b"{") and b'"provider"' in first and b'"call_id"' in first


def run_behind(answers: Log[Answer]) -> Run:
    """As much of a run.json as its answers tell."""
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
