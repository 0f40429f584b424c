"""What a provider is, and the helpers that all adapters share."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NoReturn
from urllib.parse import quote

from bench.errors import UserError
from bench.files.tables.cells import plain_source, stray_prose
from bench.records import Json, Source, Variant, make_tuples
from bench.run.providers.locales import nearest_language
from bench.run.transport.exchange import FREE, UNKNOWN, Bill, Calls, Raw, Request, Vendor, number
from bench.run.transport.faults import BadReply, Fault, Kind

if TYPE_CHECKING:
    from bench.run.llm.chat import Model

Settings = Mapping[str, Json]


@dataclass(frozen=True)
class Reply:
    """A provider's parsed reply. A search has sources and no answer."""

    sources: tuple[Source, ...] = ()
    answer: str = ""
    model: str | None = None
    queries: tuple[str, ...] = ()
    searched: bool | None = True
    reported_latency_ms: float | None = None
    flags: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        make_tuples(self, "queries", "flags")
        # Checked once here, so that no adapter can let a changed format into the cache or the answers.
        of_sources = (text for source in self.sources for text in (source.url, source.title, source.text))
        if not all(isinstance(text, str) for text in (self.answer, self.model or "", *self.queries, *of_sources)):
            raise BadReply("the reply has something other than text where text belongs")


@dataclass(frozen=True)
class Limit:
    """The longest question that a vendor takes."""

    chars: int
    words: int | None = None

    def shorten(self, question: str) -> str:
        """Keep as many whole words from the start as fit."""
        if len(question) <= self.chars and self.words is None:
            return question
        ends = [word.end() for word in re.finditer(r"\S+", question)]
        fitting = [end for end in ends[: self.words] if end <= self.chars]
        if len(fitting) == len(ends):
            return question
        # Text with hardly any spaces, such as Chinese, is cut at the limit itself.
        ran_out_of_words = len(fitting) == self.words
        return question[: fitting[-1] if fitting and (ran_out_of_words or fitting[-1] > self.chars / 2) else self.chars]


@dataclass(frozen=True)
class Workspace:
    """The local resources that some providers need: the cache's folder, the user's documents and the reader."""

    cache_dir: Path
    corpus: Path | None = None
    reader: "Model | None" = None


@dataclass(frozen=True)
class Preset:
    name: str
    vendor: Vendor
    kind: Literal["search", "answer", ""]  # Empty for a user's function, where each reply decides it.
    ask: Callable[[str, Settings, Calls], Reply]
    settings: Settings = field(default_factory=dict)  # Stored in run.json: a resumed run must match them.
    typical: Bill = FREE  # What one answer usually uses, for estimates.
    timeout: float = 60
    default_for: tuple[str, ...] = ()  # The jobs that ask it when no provider is named. Accuracy asks every search.
    research: bool = False  # It is slow and costly, so it is asked only by name.
    is_reader: bool = False  # It is the reader's model under another name.
    note: str = ""  # Shown in the plan and the report.
    limit: Limit | None = None  # A longer question is shortened before `ask` sees it.
    # Functions that turn a set's "country" ("DE"), "language" ("de") and "instruction" into settings, which are laid
    # over its own. One gives None for a value that the vendor does not support.
    takes: Mapping[str, Callable[[str], Settings | None]] = field(default_factory=dict)
    spell_language: Callable[[str], str] = nearest_language  # From a tag such as "pt-BR" to the code for `takes`.
    # How an earlier askbench asked, where that differs. It never sends: it finds the replies that were cached then.
    earlier_ask: Callable[[str, Settings, Calls], Reply] | None = None
    prepare: Callable[["Preset", Workspace], "Preset"] | None = None  # Run once, before anything is spent.
    # From the instruction and its settings to the text that `ask` sends, where it adds to it. Reports show this.
    extend_instruction: Callable[[str, Settings], str] = lambda line, settings: line
    estimate: Callable[[Settings], Bill] | None = None  # Gives `typical`, where the price depends on the settings.
    variant: Variant | None = None  # Where --sweep made it.

    def __post_init__(self) -> None:
        make_tuples(self, "default_for")

    @property
    def paid(self) -> bool:
        return self.typical != FREE

    def repriced(self) -> "Preset":
        """Give it the estimate that its present settings call for."""
        try:
            return replace(self, typical=self.estimate(self.settings)) if self.estimate else self
        except (AttributeError, TypeError):  # A user's setting may have a shape that the adapter does not expect.
            return replace(self, typical=UNKNOWN)

    def fitted(self, query: str) -> str:
        return self.limit.shorten(query) if self.limit else query

    def with_settings(self, settings: Settings) -> "Preset":
        tokens = self.typical.tokens
        if tokens and settings.get("model") != self.settings.get("model"):
            tokens = replace(tokens, model=str(settings.get("model")))
        return replace(self, settings=settings, typical=replace(self.typical, tokens=tokens))

    def ready(self, workspace: Workspace) -> "Preset":
        prepared = self.prepare(self, workspace) if self.prepare else self
        if not isinstance(prepared, Preset):
            raise UserError(f"The `prepare` of the preset '{self.name}' must return a Preset. Add a `return`.")
        return prepared


@dataclass(frozen=True)
class Chat:
    """A vendor's chat API, for readers and judges. A vendor's module offers one as `CHAT`."""

    vendor: Vendor
    request: Callable[[str, str, Json], Request]  # From a model, a prompt and the reply's schema or None.
    text: Callable[[Raw], str]
    priced_as: str  # The vendor's name in genai-prices.
    per_million: tuple[float, float] | None = None  # Or the user's own prices.


def unprepared(question: str, settings: Settings, calls: Calls) -> NoReturn:
    """The `ask` of a preset that has none until its `prepare` has run."""
    raise AssertionError("this preset was not prepared")


def overlaid(base: Settings, changes: Settings) -> dict[str, Json]:
    """Settings with changes, at any depth. A change to None removes the setting."""
    merged = dict(base)
    for name, value in changes.items():
        if value is None:
            merged.pop(name, None)
        elif isinstance(value, Mapping) and isinstance(merged.get(name), Mapping):
            merged[name] = overlaid(merged[name], value)
        else:
            merged[name] = value
    return merged


def located(settings: Settings, is_search: Callable[[Json], bool]) -> dict[str, Json]:
    """Move `user_location` into the search tools. It starts outside them so as not to replace a user's own list."""
    body = dict(settings)
    if place := body.pop("user_location", None):
        tools = body.get("tools", [])
        body["tools"] = [{**tool, "user_location": place} if is_search(tool) else tool for tool in tools]
    return body


def list_at(body: Json, *path: str, optional: bool = False) -> list[Json]:
    """The list at a path in a reply. Unless it is optional, its absence is a changed format and not an empty result."""
    parents, found = [], body
    for name in path:
        parents.append(found)
        found = found.get(name) if isinstance(found, dict) else None
    _require_results_or_no_error(found, *parents)
    if not isinstance(found, list) and not (optional and found is None):
        raise BadReply(f"the reply has no '{path[-1]}' list")
    return found or []


def _require_results_or_no_error(results: Json, *bodies: Json) -> None:
    """A reply with no results and an error is a failure, and must not count as a miss."""
    for body in bodies:
        if not results and isinstance(body, dict) and (error := body.get("error") or body.get("errors")):
            raise BadReply(f"the reply has no results, and an error: {str(error)[:200]}")


def submit_job(calls: Calls, path: str, body: Json, id_field: str) -> str:
    """Start a job that is billed when it ends, and give the path at which to poll it."""
    job = calls.send(Request("POST", path, body, bill=FREE, once=True), lambda raw: quote(raw.json[id_field], safe=""))
    return f"{path}/{job}"


def is_job_done(raw: Raw, running: tuple[str, ...] | None, failed: tuple[str, ...]) -> bool:
    """Read a job's `status`. If `running` is None, every status that is not listed means that it is still running."""
    status = raw.json["status"]
    if status in failed:
        reason = raw.find("error", "message") or raw.find("error") or "no message"
        raise Fault(Kind.JOB_FAILED, f"the vendor reports the job as {status}: {reason}")
    if not status or not isinstance(status, str) or (running and status not in (*running, "completed")):
        raise BadReply(f"unknown job status {status!r}")
    return status == "completed"


def answer_text(text: Json, *, structured: bool = False) -> str:
    """An engine's answer, with a structured one written as JSON. An empty answer is the provider's error."""
    if structured:
        text = json.dumps(text, ensure_ascii=False) if text else None
    if text is not None and not isinstance(text, str):
        raise BadReply("the answer is not text")
    if not text or not text.strip():
        raise Fault(Kind.EMPTY, "the answer is empty")
    return text.strip()


def milliseconds(value: Json, per_unit: float = 1000) -> float | None:
    """A vendor's own timing, which is in seconds unless `per_unit` says otherwise. A bad value gives None."""
    reported = number(value)
    return None if reported is None else round(reported * per_unit, 3)


def plain_reply(body: Json, answer: Json, sources: Json, *, answers: bool) -> Reply:
    """The reply of a user's own endpoint or function, from the answer and the sources found in its body."""
    _require_results_or_no_error(answer or sources, body)
    if not isinstance(sources, list) and not (answers and sources is None):
        raise BadReply("the reply has no list of sources")
    if isinstance(answer, int | float) and not isinstance(answer, bool):
        answer = str(answer)
    try:
        found = tuple(map(plain_source, sources or []))
    except ValueError as error:
        raise BadReply(str(error)) from None
    # The reader would get nothing to read, and that would pass for a miss.
    if not answers and not any(source.text for source in found) and (stray := stray_prose(sources or [])):
        raise BadReply(f"no source has 'text', but one has '{stray}'. Give that as its 'text'")
    return Reply(found, answer_text(answer) if answers else "", searched=None)
