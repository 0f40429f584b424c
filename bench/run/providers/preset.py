"""What a provider is, and the few helpers that all adapters share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bench.records import Json, Source
from bench.run.transport.exchange import FREE, Bill, Calls, Vendor, number
from bench.run.transport.faults import BadReply, Fault, Kind

Settings = Mapping[str, Json]


@dataclass(frozen=True)
class Reply:
    """What a provider said, in our terms. A search gives sources alone."""

    sources: tuple[Source, ...] = ()
    answer: str = ""
    model: str | None = None
    queries: tuple[str, ...] = ()
    searched: bool | None = True
    reported_latency_ms: float | None = None
    flags: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Checked once here, so that no adapter can let a changed format into the cache or the answers.
        of_sources = (text for source in self.sources for text in (source.url, source.title, source.text))
        if not all(isinstance(text, str) for text in (self.answer, self.model or "", *self.queries, *of_sources)):
            raise BadReply("the reply has something other than text where text belongs")


@dataclass(frozen=True)
class Workspace:
    """What this machine offers a provider that needs more than the network."""

    cache_dir: Path
    corpus: Path | None = None


@dataclass(frozen=True)
class Preset:
    name: str
    vendor: Vendor
    kind: Literal["search", "answer"]
    ask: Callable[[str, Settings, Calls], Reply]
    settings: Settings = field(default_factory=dict)  # Stored in run.json: a resumed run must match them.
    typical: Bill = FREE  # What one answer usually uses, for estimates.
    timeout: float = 60
    research: bool = False  # Slow and dear, so asked only by name.
    note: str = ""  # Shown in the plan and the report.
    prepare: Callable[["Preset", Workspace], "Preset"] | None = None  # Run once, before anything is spent.

    @property
    def paid(self) -> bool:
        return self.typical != FREE

    def ready(self, workspace: Workspace) -> "Preset":
        return self.prepare(self, workspace) if self.prepare else self


def list_at(parent: Json, name: str) -> list[Json]:
    """A list that the vendor always sends. Its absence is a changed format, not an empty result."""
    found = parent.get(name) if isinstance(parent, dict) else None
    if not isinstance(found, list):
        raise BadReply(f"the reply has no '{name}' list")
    return found


def answer_text(text: Json) -> str:
    """An engine's answer. One that says nothing is the provider's error."""
    if text is not None and not isinstance(text, str):
        raise BadReply("the answer is not text")
    if not text or not text.strip():
        raise Fault(Kind.EMPTY, "the answer is empty")
    return text.strip()


def milliseconds(value: Json, per_unit: float = 1000) -> float | None:
    """A vendor's own timing, given in seconds unless `per_unit` says otherwise. It never fails an answer."""
    reported = number(value)
    return None if reported is None else round(reported * per_unit, 3)
