"""Doing a judge task for one answer."""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, TypeVar

from bench.records import NOT_APPLICABLE, FetchedPage, Grading, Json
from bench.run.llm.chat import Model
from bench.run.pages.keeping import KeptPages
from bench.run.parts import GradedParts
from bench.run.prompts import fill_prompt, placeholder_mistake
from bench.run.transport.calls import CachedCalls
from bench.run.transport.exchange import WRONG_SHAPE
from bench.run.transport.faults import BadReply, Fault, Kind
from bench.tasks import JudgeInput, Judgement, JudgeReply, JudgeTask
from bench.text.links import page_of

T = TypeVar("T")


@dataclass
class CallingJudge:
    grading: Grading
    prompt: str
    options: Mapping[str, Any]
    model: Model | None  # None for a local judge.
    calls: CachedCalls
    kept: KeptPages
    own_prompt: str = ""  # That of a user's task. It is never sent with a placeholder unfilled.
    outcomes: dict[str, str] = field(default_factory=dict)  # Of the pages that it was asked for.
    graded: GradedParts = field(default_factory=GradedParts)

    def ask(self, prompt: str, values: Mapping[str, str], parse: Callable[[JudgeReply], T], schema: Json = None) -> T:
        assert self.model, "a task with a local judge has no model to ask"
        if prompt == self.own_prompt and (mistake := placeholder_mistake(prompt, values)):
            raise Fault(Kind.EXCEPTION, f"the prompt of the task '{self.grading.metric}' {mistake}")
        filled = fill_prompt(prompt, values)
        try:
            return self.model.ask(filled, self.calls, lambda text: parse(JudgeReply(text)), schema)
        except BadReply:
            return self.model.ask(filled, self.calls, lambda text: parse(JudgeReply(text)), schema)

    def compute(self, identity: Json, work: Callable[[], Json]) -> Json:
        return self.calls.compute(identity, work)

    def parts(
        self, scope: str, names: Collection[str], grade: Callable[[list[str]], dict[str, Json]]
    ) -> dict[str, Json]:
        return self.graded.get(scope, names, grade, self.calls)

    def page(self, url: str) -> FetchedPage:
        return self.pages([url])[0]

    def pages(self, urls: Sequence[str]) -> list[FetchedPage]:
        found = self.kept.get(urls)
        self.outcomes |= {page_of(page.url): page.outcome for page in found}
        return found


def judgement_of(task: JudgeTask, item: JudgeInput, judge: CallingJudge) -> Judgement:
    """Where the unit is the source, its value is the mean of the sources', and its details have each one's."""

    def judged(each: JudgeInput) -> Judgement:
        if task.steps:
            return _checked(task.steps(each, judge))
        found = judge.ask(judge.prompt, task.inputs(each), lambda reply: _parsed(task, reply), task.schema)
        if isinstance(found, Fault):
            raise found
        return found

    if task.unit == "answer":
        return judged(item)
    parts = [(each.source.url, judged(each)) for each in task.items(item) if each.source]
    values = [part.value for _, part in parts if part.value is not None]
    details = {"sources": [{"url": url, **vars(part)} for url, part in parts]}
    return Judgement(details=details, value=fmean(values)) if values else Judgement(NOT_APPLICABLE, details=details)


def _parsed(task: JudgeTask, reply: JudgeReply) -> Judgement | Fault:
    """A bug in `parse` is returned, not raised, so that the reply is cached and no other is bought."""
    try:
        return _checked(task.parse(reply))
    except Fault:
        raise
    except Exception as error:
        if isinstance(error, WRONG_SHAPE) and not _wants_unasked_field(error, task.schema, reply):
            raise
        return Fault(Kind.EXCEPTION, f"the `parse` of the task '{task.name}' raised {type(error).__name__}: {error}")


def _wants_unasked_field(error: Exception, schema: Json, reply: JudgeReply) -> bool:
    """Whether the reply has every field of the schema, and `parse` looked for a name that is in neither."""
    if not (isinstance(error, KeyError) and error.args and schema and schema.get("properties")):
        return False
    is_named = f'"{error.args[0]}"'.casefold() in json.dumps([schema, reply.json], ensure_ascii=False).casefold()
    return isinstance(error.args[0], str) and not is_named and reply.json.keys() >= schema["properties"].keys()


def _checked(found: Judgement | float) -> Judgement:
    """A plugin passes on what a model said, and that must not get into the verdicts as another type."""
    if not isinstance(found, Judgement | int | float):
        raise BadReply(f"the judge's reply holds no verdict, but {found!r:.200}")
    judgement = found if isinstance(found, Judgement) else Judgement(value=found)
    value = judgement.value
    if not (judgement.grade if value is None else isinstance(value, int | float) and math.isfinite(value)):
        raise BadReply(f"the judge's reply holds no verdict, but {value!r:.200}")
    return replace(
        judgement,
        grade=judgement.grade and str(judgement.grade),
        reason=str(judgement.reason or ""),
        details=json.loads(json.dumps(judgement.details, default=str)),
        value=None if value is None else float(value),
    )
