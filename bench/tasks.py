"""What a judge task is. Both halves know this shape: one asks the judge, and the other finds the verdicts."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from bench.records import (
    NO_OVERVIEW,
    NO_READER,
    Answer,
    FetchedPage,
    Grading,
    Json,
    Question,
    QuestionSet,
    Source,
    VerdictKey,
    digest,
    make_tuples,
)

T = TypeVar("T")

LabelKind = Literal[
    "yes or no", "score", "grade", "review"
]  # To review is to say whether the judge's finding is right.

TEXT, YES_OR_NO = {"type": "string"}, {"type": "boolean"}
SCOPE, PARTS = "scope", "parts"  # The details in which a verdict keeps what `Judge.parts` was given and gave.


class JudgeInput(NamedTuple):
    """What a task may show its judge something of."""

    set: QuestionSet
    question: Question
    answer: Answer
    source: Source | None = None  # The one that is being judged, where the task's unit is the source.


@dataclass(frozen=True)
class Judgement:
    grade: str | None = None
    reason: str = ""
    details: dict[str, Json] = field(default_factory=dict)
    value: float | None = None


class JudgeReply(str):
    """The text that a judge replied with."""

    @property
    def json(self) -> dict[str, Json]:
        """The object in it, which may come fenced, after prose, or with a trailing comma. Empty if there is none."""
        return last_object(self) or {}


class Judge(Protocol):
    """What the steps of a task work with. Its calls are cached, paced, retried and billed."""

    grading: Grading
    prompt: str  # The text that the run folder holds for the task.
    options: Mapping[str, Any]

    def ask(self, prompt: str, values: Mapping[str, str], parse: Callable[[JudgeReply], T], schema: Json = None) -> T:
        """Fill the prompt's placeholders and ask the model. A reply that `parse` rejects is asked for once more."""

    def compute(self, identity: Json, work: Callable[[], Json]) -> Json:
        """Cache work that is done on this machine. `identity` holds all that its result depends on."""

    def parts(
        self, scope: str, names: Collection[str], grade: Callable[[list[str]], dict[str, Json]]
    ) -> dict[str, Json]:
        """The grades of parts that answers share. `grade` is given only those that are new in the scope."""

    def page(self, url: str) -> FetchedPage:
        """A web page, which is fetched once for the run folder and kept in it. Its text is a stranger's."""

    def pages(self, urls: Sequence[str]) -> list[FetchedPage]:
        """Several pages, fetched in parallel, in the order given."""


@dataclass(frozen=True)
class LocalJudge:
    """Code that runs on this machine in the place of a language model."""

    # From the command's options and the name of the folder's earlier judge, to KIND:NAME.
    name: Callable[[Mapping[str, Any], str], str] = lambda options, earlier: "askbench:code"
    # Given that name and the options, before anything is spent.
    warm_up: Callable[[str, Mapping[str, Any]], object] = lambda name, options: None


def usual_inputs(item: JudgeInput) -> dict[str, str]:
    if source := item.source:
        return {"question": item.question.text, "source": f"{source.title}\n{source.url}\n{source.text}"}
    return {"question": item.question.text, "answer": item.answer.answer}


def no_parser(reply: JudgeReply) -> Judgement:
    raise ValueError("this task has neither `parse` nor `steps`")


@dataclass(frozen=True, kw_only=True)
class JudgeTask:
    """One question to a judge about each answer, or about each of an answer's sources."""

    name: str
    definition: str = ""  # Of the metric that a plugin's task gets: the mean of its values.
    unit: Literal["answer", "source"] = "answer"
    prompt: str = ""  # With a {placeholder} for each input. By default, the bundled prompt of the task's name.
    schema: Json = None  # Of the reply, for models that can be held to one.
    applies: Callable[[JudgeInput], bool] = lambda item: True
    inputs: Callable[[JudgeInput], Mapping[str, str]] = usual_inputs
    # A number or a bool is the verdict's value. For an unreadable reply it raises KeyError, TypeError or ValueError.
    parse: Callable[[JudgeReply], Judgement | float] = no_parser
    steps: Callable[[JudgeInput, Judge], Judgement | float] | None = None  # In place of one call to the model.
    most_calls: Callable[[Answer | None], int] | None = None  # Of `steps`, for the plan. None is an answer to come.
    local: LocalJudge | None = None  # For a task that needs no model.
    fetches_pages: bool = False  # The plan says so, and with no model it is still done for several answers at once.
    needs_text: bool = True  # Without this, it is also done for a search that nobody read.
    shares_parts: bool = False  # It asks through `Judge.parts`, in at most one call for an answer.
    spares_reader: bool = False  # Where nothing else needs an answer's text, the default is to have no reader.
    value_unit: Literal["rate", "number"] = "rate"
    higher_is_better: bool | None = True

    # How a person checks it. By default a rate is labelled yes or no, and a number with a score.
    labelled_with: LabelKind | None = None
    to_label: str = ""  # What they are asked.
    as_option: Callable[[Grading], tuple[str, str]] | None = None  # That asks for it, where --task does not.

    # Which sets it is asked of, and what it is told of them.
    groups: tuple[str, ...] = ()  # Further names under which --task asks for it.
    needs_references: bool = False
    lacks: Callable[[QuestionSet], str] = lambda questions: ""  # What a set would need for this task.
    about: Callable[[QuestionSet], str] = lambda questions: ""  # Stored with the run. A change voids the verdicts.
    prompt_for: Callable[[QuestionSet], str] | None = None  # The name of a bundled prompt, where sets differ.
    keyless: str = ""  # The judge where no model has a key. A task that has one is done unasked.
    sees_sources: bool = False  # For estimates.
    format_1: bool = False  # Its verdicts keep the subject that format 1 gave them.

    def __post_init__(self) -> None:
        make_tuples(self, "groups")

    @property
    def label_kind(self) -> LabelKind:
        usual: LabelKind = "yes or no" if self.value_unit == "rate" else "score"
        return self.labelled_with or ("review" if self.unit == "source" else usual)

    def is_due(self, item: JudgeInput) -> bool:
        """Whether this answer needs a verdict."""
        answer = item.answer
        if answer.failed_at("provider") or (self.needs_references and not item.question.references):
            return False
        if self.unit == "source":
            return bool(self.items(item))
        has_text = not (answer.error or answer.reader == NO_READER or NO_OVERVIEW in answer.flags)
        return (has_text or not self.needs_text) and self.applies(item)

    def items(self, item: JudgeInput) -> list[JudgeInput]:
        """What is judged one at a time."""
        if self.unit == "answer":
            return [item]
        return list(filter(self.applies, (item._replace(source=source) for source in item.answer.sources)))

    def key(self, grading: Grading, prompts: dict[str, str], item: JudgeInput) -> VerdictKey:
        """A verdict holds only while all that its judge was shown is unchanged."""
        answer = item.answer
        if self.format_1:
            subject = grading.subject(prompts, item.question, answer)
        else:
            inputs = [dict(self.inputs(each)) for each in self.items(item)]
            subject = digest([item.question.text, grading.about, prompts.get(grading.prompt, ""), inputs])
        return VerdictKey(answer.set, answer.provider, answer.repeat, self.name, grading.judge, subject)


def strict_object(**properties: Json) -> Json:
    """A schema in the form that structured output demands."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(items: Json) -> Json:
    return {"type": "array", "items": items}


_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,\s*+(?=[}\]])')


# Each try reads the rest of the reply. These keep one that is all braces from taking quadratic time.
MOST_TRIES, MOST_CHARS_READ = 200, 4_000_000


def last_object(reply: str) -> dict[str, Json] | None:
    """The last whole JSON object that is not inside another."""
    decoder = json.JSONDecoder(strict=False)
    found, start = None, reply.find("{")
    for _ in range(min(MOST_TRIES, 1 + MOST_CHARS_READ // (len(reply) + 1))):
        if start < 0:
            break
        rest = _TRAILING_COMMA.sub(lambda match: match[1] or "", reply[start:])
        try:
            found, end = decoder.raw_decode(rest)
        except (ValueError, RecursionError):
            end = 1
        reply, start = rest, rest.find("{", end)
    return found
