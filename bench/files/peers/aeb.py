"""Reading the answers.jsonl of answer-engine-benchmark (aeb) in place, as if it were a run of ours."""

import hashlib
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from bench.errors import UserError
from bench.files.questions.brands import with_brand
from bench.files.questions.drafts import labelled, normalised
from bench.files.runs.folder import AnswerLog
from bench.files.runs.log import Log, amount, decode_line, first_records
from bench.records import (
    CORRECTNESS,
    EMPTY_ANSWER,
    RULES,
    SOURCES_MISSING,
    Answer,
    Failure,
    Grading,
    Json,
    Provider,
    Question,
    QuestionSet,
    Run,
    SetPlan,
    Source,
)
from bench.text.brands import Brand
from bench.text.thinking import answer_alone

NAME = "aeb"  # Of the set, while no question file names it.
KEPT = ("label", "mentioned", "stale", "subscription")
TOKENS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "promptTokenCount": "input_tokens",
    "candidatesTokenCount": "output_tokens",
}
VENDORS = {"claude": "anthropic", "claude-cli": "anthropic"}  # The other engines bear their vendor's name.
NOTE = (
    "Its answers, times and costs are answer-engine-benchmark's, which does not tell "
    "retrieved pages from cited ones: all count as cited."
)

# What urllib3 says after naming its pool is mostly hosts, and the exception's name tells the rest.
ADDRESS = re.compile(r"(:? for url:)? ?https?://\S+|(: )?HTTPS?ConnectionPool\(.*", re.DOTALL)
# A link of Gemini's that aeb failed to follow. It would count as a citation of Google.
REDIRECTS = ("https://vertexaisearch.cloud.google.com/", "http://vertexaisearch.cloud.google.com/")
PAGE = re.compile(r"(?:\w+://)?(?:www\.)?([^?#]*)")


class Record(Struct):
    ts: str
    question: str
    engine: str
    run: int
    urls: list[str]
    label: str | None = None
    group: str | None = None
    model: str | None = None
    error: str | None = None
    our_urls: list[str] | None = None
    answer: str | None = None
    usage: dict[str, Json] | None = None
    seconds: Json = None
    cost_usd: Json = None
    mentioned: Json = None
    stale: Json = None
    subscription: Json = None


class _Text(Struct):
    answer: str | None = None


def recognises(path: Path) -> bool:
    return any(record.keys() >= {"ts", "question", "engine", "run", "urls"} for record in first_records(path))


# One record

_normalised = lru_cache(maxsize=256)(normalised)  # A question's lines follow one another.


def answer_of(
    record: Record, set_name: str = NAME, ids: Mapping[str, str] = {}, repeats: Mapping[str, int] = {}
) -> Answer:
    """Convert a record. `ids` maps questions to ids, and `repeats` maps calls to repeats that were renumbered."""
    question, call = _normalised(record.question), _call_id(record)
    raised = bool(record.error)  # Then the time is a failure's, and a cost of 0 only fills the field.
    cost, seconds = amount(record.cost_usd), amount(record.seconds)
    urls = dict.fromkeys(filter(None, record.urls))
    sources = tuple([Source(url) for url in urls if not url.startswith(REDIRECTS)])
    usage = record.usage or {}
    return Answer(
        set=set_name,
        question_id=ids.get(question, ""),
        question=question,
        group=_normalised(record.group or ""),
        provider=record.engine,
        model=record.model or None,
        repeat=repeats.get(call, record.run),
        call_id=call,
        asked_at=record.ts,
        answer=record.answer or "",
        sources=sources,
        flags=(SOURCES_MISSING,) if len(sources) < len(urls) else (),
        latency_ms=None if raised or seconds is None else round(seconds * 1000, 3),
        usage={TOKENS[name]: count for name, count in usage.items() if name in TOKENS and amount(count) is not None},
        cost_usd=None if cost == 0 and (raised or record.subscription) else cost,
        imported={name: value for name in KEPT if (value := getattr(record, name)) is not None},
        error=_failure(record),
    )


def _call_id(record: Record) -> str:
    """Hash only the call's own fields, so the id is the same after the file is copied, extended or scored again."""
    said = zlib.crc32((record.answer or "").encode(errors="surrogatepass"))
    call = f"{record.ts} {record.engine} {record.run} {record.label} {record.seconds} {record.error} {said}"
    return hashlib.sha256(f"{call}\0{record.question}".encode(errors="surrogatepass")).hexdigest()[:32]


def _failure(record: Record) -> Failure | None:
    if message := record.error:
        return Failure("provider", "reported", ADDRESS.sub("", message).strip() or "the call failed")
    return None if (record.answer or "").strip() else EMPTY_ANSWER


# The whole file


@dataclass
class Survey:
    """A summary of the file from one pass over it, which stands in for a run.json. It holds no answer's text."""

    path: Path
    began: str = ""
    questions: dict[str, Question] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)  # By engine.
    labels: set[str] = field(default_factory=set)
    our_urls: set[str] = field(default_factory=set)
    repeats: dict[str, int] = field(default_factory=dict)  # By call, where that is not aeb's own number.
    most_repeats: int = 1


def survey(path: Path) -> Survey:
    records = Log(path, Record, remedy="")
    found, numbering = Survey(path), _Numbering(records)
    for offset, record in records:
        text = _normalised(record.question)
        numbering.add(text, record, offset)
        if text not in found.questions:
            found.questions[text] = labelled(Question(text, "", _normalised(record.group or "")))
        if record.engine not in found.models or not record.error:
            found.models[record.engine] = record.model or ""
        found.began = min(found.began or record.ts, record.ts)
        found.labels.add(record.label or "")
        found.our_urls.update(record.our_urls or ())
    if not found.questions:
        raise UserError(f"{path} holds no answer that can be read. Give the answers.jsonl as aeb wrote it.")
    return replace(found, repeats=numbering.by_call, most_repeats=max(numbering.highest.values()))


class _Numbering:
    """Renumbers repeats. aeb appends to its file and counts from 1 again, so a number may be taken already."""

    def __init__(self, records: Log[Record]) -> None:
        self._offsets: dict[tuple[str, str, int], int] = {}
        self._call_at = cache(lambda offset: _call_id(records.at(offset)))
        self.highest: Counter[tuple[str, str]] = Counter()
        self.by_call: dict[str, int] = {}

    def add(self, question: str, record: Record, offset: int) -> None:
        engine, repeat = record.engine, record.run
        holder = self._offsets.get((question, engine, repeat))
        if holder is not None or repeat < 1:
            call = _call_id(record)
            if call in self.by_call or (holder is not None and call == self._call_at(holder)):
                return  # A copy of an earlier line is no new measurement.
            repeat = self.by_call[call] = self.highest[question, engine] + 1
        self._offsets[question, engine, repeat] = offset
        self.highest[question, engine] = max(self.highest[question, engine], repeat)


def unnamed_set(surveys: Iterable[Survey]) -> SetPlan:
    """Make the set for aeb files with no question file. Its brand is just the pages that aeb counted as ours."""
    pages = {PAGE.findall(url.lower())[0].rstrip("/") for each in surveys for url in each.our_urls} - {""}
    ours = sorted(page for page in pages if pages.isdisjoint(_covering(page)))
    return SetPlan(with_brand(QuestionSet(NAME, ()), Brand(ours=tuple(ours))), ())


def _covering(page: str) -> list[str]:
    """List a page's shorter paths and parent domains. If one of them is ours, the page needs no entry of its own."""
    steps = page.split("/")
    labels = steps[0].split(".")
    return ["/".join(steps[:n]) for n in range(1, len(steps))] + [".".join(labels[n:]) for n in range(1, len(labels))]


def run_of(found: Survey, offered: SetPlan) -> Run:
    """The file as a run of the offered set, with the questions that were really asked."""
    known = {question.text: question for question in offered.set.questions}
    asked = replace(offered.set, questions=tuple(known.get(text, own) for text, own in found.questions.items()))
    gradings = (Grading(CORRECTNESS, RULES),) if asked.has_references else ()
    plan = replace(offered, set=asked, providers=tuple(found.models), repeats=found.most_repeats, gradings=gradings)
    return Run(
        created_at=found.began,
        period=found.began[:10] or "undated",
        purpose="noise" if found.labels == {"repeat"} else "import",  # `aeb noise` labels its sample so.
        sets=(plan,),
        providers={
            engine: Provider(VENDORS.get(engine, engine), "answer", {"model": model} if model else {}, NOTE)
            for engine, model in found.models.items()
        },
    )


class Answers(AnswerLog):
    """The file's records as answers to one set."""

    def __init__(self, found: Survey, asked: QuestionSet) -> None:
        super().__init__(found.path, Answer, remedy="")
        self._set = asked.name
        self._ids = {question.text: question.id for question in asked.questions}
        self._repeats = found.repeats

    def text_at(self, offset: int) -> str:
        """It skips making the whole answer, unless the text may hold reasoning to set aside."""
        text = decode_line(self._line_at(offset), _Text).answer or ""
        return super().text_at(offset) if "<" in text else text

    def _decode(self, line: bytes) -> Answer:
        answer = answer_of(decode_line(line, Record), self._set, self._ids, self._repeats)
        if answer.question not in self._ids:
            raise ValueError("aeb is still writing, and added this after the survey")
        return answer_alone(answer)
