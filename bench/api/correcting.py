"""correct: read the user's verdicts from a table, match them to a run's answers, and store them."""

import time
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from bench.api import values
from bench.errors import UserError, unknown, warn
from bench.files.runs.folder import RunFolder
from bench.files.tables import read_table
from bench.files.text import error_at, excerpt
from bench.jobs.accuracy.audit import LABELS, label_id
from bench.records import NO_OVERVIEW, NO_READER, Answer, Correction, Key, Run, timestamp
from bench.render.report.wording import counted
from bench.text.visible import without_controls

COLUMNS = ("id", "question_id", "question", "provider", "label", "repeat", "set", "fingerprint")
Cells = Mapping[str, str]


class Stored(NamedTuple):
    new: int
    known: int  # Those that the folder held already.


def correct(run: Any, file: Any) -> Stored:
    """Store all of the file's verdicts, or none if any line is wrong."""
    folder = RunFolder(values.as_option("run", values.one_path, run))
    path = values.as_option("file", values.one_path, file)
    folder.require()
    with folder.locked():
        if (log := folder.own_corrections) is None:
            raise UserError(f"{folder.corrections.path} is not askbench's, which keeps corrections there. Rename it.")
        wanted = _corrections(path, Answers(folder.require(), folder))
        known = {each.key: each for _, each in log}
        if new := [each for each in wanted if known.get(each.key) != each]:
            with log.appending() as append:
                for each in new:
                    append(replace(each, corrected_at=timestamp(time.time())))
    return Stored(len(new), len(wanted) - len(new))


def _plain(text: str) -> str:
    """Drop what a spreadsheet may change: case, spacing, and the apostrophe that keeps a cell from being a formula."""
    return " ".join(unicodedata.normalize("NFKC", without_controls(text)).casefold().split()).lstrip("' ")


class Names:
    """Finds the names that a cell stands for: exactly if it can, and else as a spreadsheet may have changed them."""

    def __init__(self, what: str, names: Collection[str]) -> None:
        self._what, self._names = what, set(names)
        self._by_plain = defaultdict(list)
        for name in sorted(self._names):
            self._by_plain[_plain(name)].append(name)

    def find(self, cell: str) -> list[str]:
        exact = [name for name in (cell, cell.removeprefix("'")) if name in self._names]
        return exact[:1] or self._by_plain.get(_plain(cell), [])

    def require(self, cell: str) -> list[str]:
        if found := self.find(cell):
            return found
        if len(self._names) > 10:
            raise UserError(f"The run has no {self._what} '{excerpt(cell)}'. Copy it from the report's scores.csv.")
        raise unknown(self._what, excerpt(cell), map(excerpt, self._names))


class Answers:
    """The answers of a folder that count, found by the cells of a line."""

    def __init__(self, run: Run, folder: RunFolder) -> None:
        self._questions = {(plan.set.name, each.text): each for plan in run.sets for each in plan.set.questions}
        self._by_question: defaultdict[str, list[Answer]] = defaultdict(list)
        self._by_id: defaultdict[str, list[Answer]] = defaultdict(list)
        self._sampled: defaultdict[str, list[Answer]] = defaultdict(list)
        for answer in {each.key: replace(each, sources=()) for _, each in folder.answers}.values():
            if question := self._questions.get((answer.set, answer.question)):
                self._by_question[question.text].append(answer)
                self._by_id[question.id].append(answer)
                self._sampled[label_id(answer)].append(answer)
        self._texts, self._ids = Names("question", self._by_question), Names("question_id", self._by_id)
        self._providers = Names("provider", run.providers)
        self._sets = Names("set", [plan.set.name for plan in run.sets])

    def named_by(self, cells: Cells) -> list[Answer]:
        found = self._of_provider(cells) if "provider" in cells else self._sampled.get(cells["id"].lower())
        if not found:
            raise UserError(
                f"No answer has the id '{excerpt(cells['id'])}'. Give the run that was sampled. Only accuracy can be "
                "corrected: a sample of another task goes to `render --labels`."
            )
        if gradable := [answer for answer in found if not self._why_ungradable(answer)]:
            return gradable
        raise UserError(f"{self._why_ungradable(found[0])}, so there is no verdict to correct. Remove this line.")

    def _of_provider(self, cells: Cells) -> list[Answer]:
        providers = self._providers.require(cells["provider"])
        found = [answer for answer in self._to_question(cells) if answer.provider in providers]
        if cells.get("set"):
            sets = self._sets.require(cells["set"])
            found = [answer for answer in found if answer.set in sets]
        if repeat := cells.get("repeat"):
            found = [answer for answer in found if str(answer.repeat) == repeat.removesuffix(".0")]
        if not found:
            which = f" with the repeat '{excerpt(repeat)}'" if repeat else ""
            raise UserError(f"{providers[0]} has no answer to this question{which}. Check the line against scores.csv.")
        if len(sets := sorted({answer.set for answer in found})) > 1:
            raise UserError(f"This question is in several sets. Name one in a set column: {', '.join(sets)}.")
        if len({(answer.question, answer.provider) for answer in found}) > 1:
            raise UserError("This line fits several questions or providers. Give the exact question and provider.")
        if cells.get("fingerprint") and any(answer.fingerprint != cells["fingerprint"] for answer in found):
            raise UserError("This run's answer is not the one that was marked. Give its run, or remove this line.")
        return found

    def _to_question(self, cells: Cells) -> list[Answer]:
        text, name = cells.get("question"), cells.get("question_id") or cells.get("id")
        if not name:
            if not text:
                raise UserError("This line names no question. Fill in its question_id or question.")
            return [answer for each in self._texts.require(text) for answer in self._by_question[each]]
        found = [answer for each in self._ids.require(name) for answer in self._by_id[each]]
        if text and (texts := self._texts.find(text)):  # Beside an id, the text may be only the user's shorthand.
            found = [answer for answer in found if answer.question in texts]
            if not found:
                raise UserError(f"The id '{excerpt(name)}' is another question's. Give only the id or the question.")
        return found

    def _why_ungradable(self, answer: Answer) -> str:
        if answer.error:
            return "That call failed"
        if NO_OVERVIEW in answer.flags or answer.reader == NO_READER:
            return "No answer was written"
        return "" if self._questions[answer.set, answer.question].references else "That question has no reference"


def _labelled_lines(path: Path) -> Iterator[tuple[int, Cells]]:
    table = read_table(path)
    columns = {name: found[0] for name in COLUMNS if (found := table.columns_named([name]))}
    names_answers = "id" in columns or ("provider" in columns and columns.keys() & {"question_id", "question"})
    if "label" not in columns or not names_answers:
        raise UserError(
            f"{path} needs the columns question_id (or question), provider and label; "
            "or id and label, as `askbench audit` writes them."
        )
    for line, row in table.rows:
        cells = {name: row.get(column, "").strip() for name, column in columns.items()}
        if cells["label"]:
            yield line, cells


def _grade(label: str) -> Any:
    said = _plain(label.replace("_", " "))
    if said not in LABELS:
        raise UserError(f"The label '{excerpt(label)}' is unclear. Write correct or incorrect.")
    return "not_attempted" if said == "not attempted" else "correct" if LABELS[said] else "incorrect"


def _corrections(path: Path, answers: Answers) -> list[Correction]:
    found: dict[Key, tuple[int, Correction]] = {}
    for_all_repeats = 0
    for line, cells in _labelled_lines(path):
        try:
            grade, named = _grade(cells["label"]), answers.named_by(cells)
        except UserError as error:
            raise error_at(path, line, str(error)) from None
        for_all_repeats += len(named) > 1
        for answer in named:
            correction = Correction(**answer.key._asdict(), fingerprint=answer.fingerprint, grade=grade)
            first, earlier = found.setdefault(answer.key, (line, correction))
            if earlier != correction:
                raise error_at(path, line, f"Line {first} gives this answer another label. Keep one of the two.")
    if not found:
        raise UserError(f"{path} has no label yet. Write correct or incorrect in its label column.")
    if for_all_repeats:
        warn(f"With no repeat given, a label applies to all repeats: {counted(for_all_repeats, 'line')} of {path}.")
    return [correction for _, correction in found.values()]
