"""The vocabulary that every part shares. These are also the stored formats: see docs/formats.md."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

Json = Any

FORMAT = 1
RULES = "rules"  # The judge that needs no model. It writes no verdicts: render computes them.
NO_READER = "none"  # The searches are stored, and nobody writes an answer from them.
CORRECTNESS = "correctness"  # The verdict that compares an answer with its references.
GRADES = ("correct", "incorrect", "not_attempted")
ENGINE = "engine"  # The prompt that holds our one line to answer engines.
OWN_TEMPLATE = "template"  # Followed by its hash, this names a prompt from --judge-prompt.
LEFT_OUT = "(text left out)"  # The answer in an anonymised export. An empty one would pass for a failure.
WITH_THINKING = "with_thinking"  # The key in `Answer.imported` that keeps the text as it came.
NOT_APPLICABLE = "not_applicable"  # The grade of a verdict that found nothing to score.

# An answer's flags: what is unusual about it, short of an error.
SHORTENED = "shortened"  # The question was longer than the vendor takes.
NO_OVERVIEW = "no_overview"  # The engine chose to show no answer: neither an error nor a miss.
SOURCES_MISSING = "sources_missing"  # It searched, but we cannot tell all that it cited.
UNRESOLVED = "unresolved_links"  # A redirect link led nowhere, so only its site is known.
SEARCH_FAILED = "search_failed"  # It answered although some of its own searches failed.
OTHER_SEARCH = "other_search"  # A router gave the model another search engine in place of its own.
UNLOCALISED = "unlocalised"  # The set's country or language did not reach a vendor that takes one.


# One call cannot have cost or taken more. Such a figure is a vendor's slip, and is treated as unknown.
MOST_USD, MOST_MS = 1000, 1e10


def plausible(figure: float | None, most: float) -> float | None:
    return figure if figure is not None and 0 <= figure <= most else None


_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: Json) -> str:
    """SHA-256 of the canonical JSON of a value."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()


def timestamp(seconds: float) -> str:
    """A Unix time as it is stored: ISO 8601 in UTC, which sorts as text."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


@dataclass(frozen=True, slots=True)
class Question:
    text: str  # Its identity.
    id: str  # Only a label.
    group: str = ""
    references: tuple[str, ...] = ()  # Any one suffices.
    urls: tuple[str, ...] = ()  # The pages known to hold the answer.
    extra: dict[str, str] = field(default_factory=dict)  # A table's other columns.


@dataclass(frozen=True, slots=True)
class QuestionSet:
    name: str
    questions: tuple[Question, ...]
    vars: dict[str, str] = field(default_factory=dict)
    language: str = ""
    country: str = ""
    countries: tuple[str, ...] = ()  # Where a file lists several. Each becomes a set before anything is asked.
    own_name: str = ""  # Its name without the country, where a folder holds it for several and `name` tells them apart.
    instruction: str | None = None  # Replaces our line to answer engines.
    about: str = ""  # Who wrote the questions, and what they are for.
    settings: dict[str, Json] = field(
        default_factory=dict
    )  # What the jobs read, such as `brand`, with {vars} unfilled.
    # What a public dataset adds.
    rubric: str = CORRECTNESS
    metrics: tuple[str, ...] = ()  # Its own, beside accuracy.
    headline: str = "accuracy"
    data_pages: tuple[str, ...] = ()  # Parts of the addresses at which its answers are published.
    protected: bool = False  # Its text must never be published.
    for_agents: bool = False  # One search will not answer it.

    @property
    def identity(self) -> str:
        """Sets are resumed, pooled and trended together only when this is the same."""
        return digest([self.base_name, self.vars, self.language, self.country])

    @property
    def base_name(self) -> str:
        """The name that it has in every country."""
        return self.own_name or self.name

    @property
    def market_name(self) -> str:
        return f"{self.base_name} ({self.country})" if self.country else self.base_name

    def as_market(self) -> "QuestionSet":
        """Name it after its country, so that a folder can hold it beside the same questions in another."""
        return replace(self, name=self.market_name, own_name=self.base_name)

    @property
    def has_references(self) -> bool:
        return any(question.references for question in self.questions)


# Source and Answer are never changed either, but are made by the million, and a frozen class is thrice as slow to make.
@dataclass(slots=True)
class Source:
    url: str
    title: str = ""
    text: str = ""
    cited: bool = True  # Where a vendor does not tell cited from retrieved, all count as cited.
    # An ISO date, or empty. A parser may give it as the vendor did: it is converted before it is stored.
    published: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Failure:
    stage: str  # provider, reader or judge
    kind: str
    message: str


EMPTY_ANSWER = Failure("provider", "empty", "the answer is empty")


class Key(NamedTuple):
    """Which answer this is. The last line with a key is the one that counts."""

    set: str
    question: str
    provider: str
    repeat: int


@dataclass(slots=True, kw_only=True)
class Answer:
    set: str
    question_id: str = ""
    question: str
    group: str = ""
    references: tuple[str, ...] = ()
    provider: str
    model: str | None = None
    repeat: int = 1
    call_id: str | None = None  # None when no reply came.
    asked_at: str = ""
    answer: str = ""
    reader: str = ""  # Who wrote the answer from the sources, where the provider did not.
    sources: tuple[Source, ...] = ()
    queries: tuple[str, ...] = ()
    searched: bool | None = None
    flags: tuple[str, ...] = ()
    cut_chars: int = 0  # Source text that did not fit the reader's budget.
    latency_ms: float | None = None
    reported_latency_ms: float | None = None
    usage: dict[str, float] = field(default_factory=dict)
    cost_usd: float | None = None
    reader_cost_usd: float | None = None
    cached: bool = False
    reader_cached: bool = False
    itemised: bool = False  # Its calls are in charges.jsonl.
    imported: dict[str, Json] = field(default_factory=dict)  # What another tool stored, and we have no field for.
    error: Failure | None = None

    def __post_init__(self) -> None:
        self.cost_usd = plausible(self.cost_usd, MOST_USD)
        self.reader_cost_usd = plausible(self.reader_cost_usd, MOST_USD)
        self.latency_ms = plausible(self.latency_ms, MOST_MS)
        self.reported_latency_ms = plausible(self.reported_latency_ms, MOST_MS)

    @property
    def key(self) -> Key:
        return Key(self.set, self.question, self.provider, self.repeat)

    @property
    def is_withheld(self) -> bool:
        """Whether it came from an anonymised export, and so has no text or addresses to score."""
        return self.answer == LEFT_OUT

    @property
    def fingerprint(self) -> str:
        """A hash of its text. The letter keeps a spreadsheet from taking it for a number."""
        return "t" + digest(self.answer)[:16]

    def failed_at(self, stage: str) -> bool:
        return self.error is not None and self.error.stage == stage


class VerdictKey(NamedTuple):
    set: str
    provider: str
    repeat: int
    metric: str
    judge: str
    subject: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    set: str
    question_id: str = ""
    provider: str
    repeat: int = 1
    metric: str
    judge: str
    subject: str  # What was judged: see Grading.subject.
    grade: str | None = None
    value: float | None = None  # A score, where there is no grade.
    reason: str = ""
    details: dict[str, Json] = field(default_factory=dict)
    pages: dict[str, str] = field(default_factory=dict)  # The outcome of each page that it rests on.
    judged_at: str = ""
    cost_usd: float | None = None
    cached: bool = False
    itemised: bool = False  # Its calls are in charges.jsonl.
    error: Failure | None = None

    @property
    def key(self) -> VerdictKey:
        return VerdictKey(self.set, self.provider, self.repeat, self.metric, self.judge, self.subject)


@dataclass(frozen=True, slots=True, kw_only=True)
class Correction:
    """The user's own verdict on an answer. The last line with a key counts, while the answer keeps its text."""

    set: str
    question: str
    provider: str
    repeat: int = 1
    fingerprint: str  # Of the answer that the user read.
    grade: Literal["correct", "incorrect", "not_attempted"]
    corrected_at: str = field(default="", compare=False)

    @property
    def key(self) -> Key:
        return Key(self.set, self.question, self.provider, self.repeat)


@dataclass(slots=True, kw_only=True)
class Charge:
    """One paid call. It is stored before the call is sent, and again once its outcome is known."""

    call: str
    set: str
    provider: str  # Whose answer it was made for.
    role: str  # Who is paid: provider, reader or judge.
    billed: bool | None = None  # None while it may have been, and then `usd` is an estimate.
    usd: float | None = None
    at: str = ""


PageStatus = Literal["ok", "dead", "unreadable"]
Setback = Literal["", "transient", "private", "offline"]  # Why another try might read a page that this one did not.


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchedPage:
    """What a web page said. Its text is data, and never an order to a model."""

    url: str  # As it was asked for.
    status: PageStatus  # Unreadable is unknown: it is never dead, and never empty.
    reason: str = ""  # Why it is not ok.
    final_url: str = ""  # After redirects.
    title: str = ""
    text: str = ""
    fetched_at: str = ""
    truncated: bool = False  # The text is only its beginning.
    setback: Setback = ""

    @property
    def outcome(self) -> str:
        return self.setback or self.status


@dataclass(frozen=True, slots=True)
class Grading:
    """One task that one judge does for each answer of a set."""

    metric: str  # The name of the task.
    judge: str
    prompt: str = ""  # A name in Run.prompts.
    about: str = ""  # What the judge is told of the set, such as the name of its brand.
    sees_sources: bool = False

    @property
    def is_called(self) -> bool:
        """Unlike `rules`, and unlike another tool's judge, whose verdicts were imported."""
        return ":" in self.judge

    def subject(self, prompts: dict[str, str], question: Question, answer: Answer) -> str:
        """The hash of what the judge was shown, as format 1 makes it for the tasks that it had."""
        against = question.references if self.metric == CORRECTNESS else self.about
        sources = [(source.url, source.title, source.text) for source in answer.sources if self.sees_sources]
        text = answer.imported.get(WITH_THINKING, answer.answer)  # Older folders' verdicts are tied to all of it.
        return digest([question.text, against, text, prompts.get(self.prompt, ""), *sources])


@dataclass(frozen=True, slots=True)
class Selection:
    """Which of a set's questions one command asked for."""

    groups: tuple[str, ...] = ()  # Empty for all.
    limit: int | None = None
    seed: int = 0
    dry_run: bool = False


@dataclass(frozen=True, slots=True)
class Loading:
    """How a command read a set. No path here leads outside the working folder."""

    name: str  # A file, a bundled set, a dataset, or DATASET=FILE. Empty for questions in memory.
    options: dict[str, str] = field(default_factory=dict)  # By their names in Python, such as answer_column.
    vars: dict[str, str] = field(default_factory=dict)  # From --set.
    revised_later: bool = False  # By a --questions or --set that `run` could not have been given as well.


@dataclass(frozen=True, slots=True)
class Exit:
    """How a provider left a run with --until-settled."""

    questions: int  # Those of the last look that it was in.
    behind: str = ""  # A rival that was shown to be ahead. Empty if it left because its calls failed.


@dataclass(frozen=True, slots=True, kw_only=True)
class Settling:
    """The terms of a run with --until-settled, and how far it has come."""

    providers: tuple[str, ...]
    looks: tuple[int, ...]  # The numbers of questions after which it may stop. The last is all of them.
    points: float  # The margin.
    scale: float = 100  # The points from the worst score to the best.
    prefer: str = ""  # Empty for the best score; else cost or latency.
    metric: str = ""
    judges: dict[str, str] = field(default_factory=dict)  # By task.
    looked: int = 0  # The questions of the last look that was taken.
    left: dict[str, Exit] = field(default_factory=dict)
    choice: str | None = None  # As of the last look. It stands only once the run has ended.
    ended: Literal["", "settled", "questions", "money"] = ""  # The last two are what ran out.

    @property
    def margin(self) -> float:
        return self.points / self.scale

    @property
    def running(self) -> list[str]:
        return [name for name in self.providers if name not in self.left]

    @property
    def next_look(self) -> int:
        return next(look for look in self.looks if look > self.looked)

    def asked_of(self, provider: str) -> int:
        """The questions of the last look that it was in."""
        return self.left[provider].questions if provider in self.left else self.looked

    def is_done_with(self, provider: str) -> bool:
        return provider in self.left or (provider in self.providers and bool(self.ended and self.looked))


@dataclass(frozen=True, slots=True)
class SetPlan:
    """A question set, and what a run means to do with it."""

    set: QuestionSet
    providers: tuple[str, ...]
    repeats: int = 1
    gradings: tuple[Grading, ...] = ()  # Of several for one metric, the last is the current one.
    origin: str = ""  # The set as a command names it, without a folder.
    limit: int | None = None
    given_vars: tuple[str, ...] = ()  # The vars that came from --set.
    shard: tuple[int, int] = (1, 1)  # I of N. The set is whole, but this folder asks only its share of it.
    whole: int = 0  # How many questions the set had before --limit and --group; 0 where that was not recorded.
    loading: Loading | None = None  # None where that was not recorded.
    selections: tuple[Selection, ...] = ()  # Together they give its questions. Empty where none are known to.
    instructions: dict[str, str] = field(default_factory=dict)  # What each provider was sent; empty for nothing.
    takes_country: dict[str, bool] = field(default_factory=dict)  # Whether each provider could be told the country.
    settling: Settling | None = None

    @property
    def current_gradings(self) -> dict[str, Grading]:
        return {grading.metric: grading for grading in self.gradings}

    def judged_by(self, judge: str) -> "SetPlan":
        """With that judge as the current one, wherever it has been asked."""
        return replace(self, gradings=tuple(sorted(self.gradings, key=lambda grading: grading.judge == judge)))


@dataclass(frozen=True, slots=True)
class Variant:
    """What a provider that --sweep made stands for."""

    base: str  # The provider that was swept.
    settings: dict[str, Json] = field(default_factory=dict)  # By the names that --sweep takes.


@dataclass(frozen=True, slots=True)
class Provider:
    vendor: str
    kind: str  # search or answer; empty where only its replies tell
    settings: dict[str, Json] = field(default_factory=dict)
    note: str = ""  # What a reader of the numbers must know about it.
    variant: Variant | None = None


@dataclass(frozen=True, slots=True)
class Requirement:
    """What a command must be given to have one provider, model, judge task or prompt as this run had it."""

    options: dict[str, str] = field(default_factory=dict)  # By their names in Python, such as config.
    reader: bool = False  # It needs the run's reader.
    python: bool = False  # It was an object in a Python program, which no command can name.


@dataclass(frozen=True, slots=True)
class Price:
    """A price that the user gave."""

    role: str  # provider, reader or judge
    name: str  # The provider's or the model's.
    per: str  # A call, a million tokens, or the name of a vendor's fee.
    usd: float | None  # None where a report withholds it.


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """run.json: all that is needed, beside the answers and verdicts, to resume or to render."""

    format: int = FORMAT
    version: str = ""
    created_at: str
    period: str
    period_given: bool = False  # By --period. Otherwise it is the day on which the run began.
    purpose: str = ""  # Empty for a measurement; else dry_run, noise, import, demo or invented.
    cutoff: str = ""  # Provider replies stored before this are not replayed.
    seed: int = 0
    sets: tuple[SetPlan, ...]
    providers: dict[str, Provider]
    reader: str = ""  # Empty while no provider needs one.
    reader_budget: int = 0
    searches: int = 1  # The most that the reader may make for one answer.
    prompts: dict[str, str] = field(default_factory=dict)
    # These three are only reported. No call, resume or comparison depends on them.
    plugins: tuple[str, ...] = ()
    requirements: dict[str, Requirement] = field(default_factory=dict)  # By provider:, model:, task: or prompt:NAME.
    prices: tuple[Price, ...] = ()

    @property
    def protected(self) -> bool:
        return any(plan.set.protected for plan in self.sets)

    def plan_of(self, name: str) -> SetPlan | None:
        return next((plan for plan in self.sets if plan.set.name == name), None)

    def markets_of(self, questions: QuestionSet) -> list[SetPlan]:
        """The plans of that set, in whichever countries."""
        return [plan for plan in self.sets if plan.set.base_name == questions.base_name]


def make_tuples(frozen: object, *names: str, of: type = str) -> None:
    """Make tuples of these fields of a frozen dataclass. ("KEY") without its comma means one name, not its letters."""
    for name in names:
        value = getattr(frozen, name)
        object.__setattr__(frozen, name, (value,) if value and isinstance(value, of) else tuple(value))
