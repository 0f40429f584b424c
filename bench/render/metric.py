"""What a metric is: a definition, and a function from one answer to one value."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, Self, TypeVar

from bench.records import (
    NO_OVERVIEW,
    NO_READER,
    NOT_APPLICABLE,
    RULES,
    Answer,
    Correction,
    FetchedPage,
    Grading,
    Question,
    QuestionSet,
    Run,
    SetPlan,
    Verdict,
    VerdictKey,
)
from bench.render.rows import Missing, Value
from bench.render.stats import estimates
from bench.render.stats.estimates import Interval, Sample
from bench.tasks import JudgeInput, JudgeTask

T = TypeVar("T")

Unit = Literal["rate", "ms", "usd", "number", "count"]
# What an answer must have for a metric to be given it. A `reply` is any but a failed call; `sources` are known;
# an `answer` was written by the provider or the reader; and its `text` is at hand.
Needs = Literal["nothing", "reply", "sources", "answer", "text"]
FindSpans = Callable[[str], Sequence[tuple[int, int]]]
Estimator = Callable[[Sample], Interval]

RATE: Estimator = estimates.rate
MEAN: Estimator = estimates.mean
MEDIAN: Estimator = partial(estimates.quantile, share=0.5)
P95: Estimator = partial(estimates.quantile, share=0.95)


class Memo:
    __slots__ = ("derived",)

    def __init__(self) -> None:
        self.derived: dict[Callable[[Any], Any], Any] = {}

    def once(self, derive: Callable[[Self], T]) -> T:
        """Work that several metrics or answers need, done for the first of them."""
        if derive not in self.derived:
            self.derived[derive] = derive(self)
        return self.derived[derive]  # type: ignore[no-any-return]


class Period(Memo):
    """One set in one period. A metric that needs more than its own answer derives that from this, `once`."""

    def __init__(self, questions: QuestionSet, answers: Callable[[], Iterable[Answer]] = tuple) -> None:
        super().__init__()
        self.set = questions  # With the newest settings, so that all periods are scored alike.
        self.answers = answers  # It reads them from disk.


PeriodVerdicts = Callable[[str], Iterable[Verdict]]  # From a task's name to its verdicts, which it reads from disk.


@dataclass(frozen=True)
class Context:
    """What the answers of one set in one folder share."""

    run: Run
    plan: SetPlan
    tasks: Mapping[str, JudgeTask] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # What the command tells the jobs, such as weights.
    # Those of the set's latest period that has any, for a job whose metrics depend on what a judge found.
    verdicts: PeriodVerdicts = field(default=lambda task: (), compare=False)
    latest_tasks: Collection[str] = ()  # That the set's latest period was graded for.
    has_dates: Callable[[], bool] = field(default=lambda: False, compare=False)  # Whether any source has a date.

    def asks(self, task: JudgeTask, *, or_later: bool = False) -> bool:
        """Whether this folder's set is graded for that task, and not for a plugin's of the same name."""
        is_asked = task.name in self.gradings or (or_later and task.name in self.latest_tasks)
        return is_asked and self.tasks.get(task.name) is task

    @cached_property
    def gradings(self) -> Mapping[str, Grading]:
        """The current ones, by task. Every answer looks them up several times."""
        return self.plan.current_gradings

    @property
    def kinds(self) -> set[str]:
        return {self.run.providers[name].kind for name in self.plan.providers}


class Case(Memo):
    """One answer, with all that scoring it may look at."""

    __slots__ = ("answer", "context", "correction", "find_verdict", "lacks", "page", "period", "question")

    def __init__(
        self,
        answer: Answer,
        question: Question,
        context: Context,
        period: Period,
        find_verdict: Callable[[VerdictKey], Verdict | None],
        page: Callable[[str], FetchedPage | None] = lambda url: None,
        correction: Correction | None = None,
    ) -> None:
        super().__init__()
        self.answer, self.context, self.period, self.find_verdict = answer, context, period, find_verdict
        self.question = question  # As it is now: its references may be newer than the answer.
        self.page = page  # Reads the page at an address from the run folder, if a task has fetched it.
        self.correction = correction  # The user's last verdict here, which may be on an earlier text.
        self.lacks = _lacks(answer)

    @property
    def verdicts(self) -> Mapping[str, Verdict]:
        """The current judges', by task."""
        return self.once(_current_verdicts)

    @property
    def correction_has_lapsed(self) -> bool:
        """Whether the user's verdict is on an earlier text of this answer."""
        return self.correction is not None and self.correction.fingerprint != self.answer.fingerprint

    def judged_by(self, judge: str) -> "Case":
        """Give the case as that judge saw it, without the user's correction."""
        context = replace(self.context, plan=self.context.plan.judged_by(judge))
        return Case(self.answer, self.question, context, self.period, self.find_verdict, self.page)

    def graded_only_for(self, task: str) -> "Case":
        plan = replace(self.context.plan, gradings=(self.context.plan.current_gradings[task],))
        context = replace(self.context, plan=plan)
        return Case(self.answer, self.question, context, self.period, self.find_verdict, self.page)

    def with_correction(self, counts: bool) -> "Case":
        """Give the case with the user's correction counted or not, whatever the command asked for."""
        if self.correction is None:
            return self
        context = replace(self.context, options={**self.context.options, "corrected": counts})
        return Case(self.answer, self.question, context, self.period, self.find_verdict, self.page, self.correction)

    def lacks_verdict(self, task: str) -> Missing | None:
        verdict = self.verdicts.get(task)
        if verdict and not verdict.error:
            return Missing.NOT_APPLICABLE if verdict.grade == NOT_APPLICABLE else None
        is_due = self.context.tasks[task].is_due(JudgeInput(self.period.set, self.question, self.answer))
        return Missing.UNGRADED if is_due else Missing.NOT_APPLICABLE


def _lacks(answer: Answer) -> dict[Needs, Missing]:
    """The one guard: for each need that this answer does not meet, what stands in place of a value."""
    if answer.failed_at("provider"):
        return dict.fromkeys(("reply", "sources", "answer", "text"), Missing.ERROR)
    lacks: dict[Needs, Missing] = {}
    if answer.is_withheld:
        lacks["sources"] = lacks["text"] = Missing.UNKNOWN
    if NO_OVERVIEW in answer.flags:
        lacks["sources"] = Missing.NOT_APPLICABLE
    if answer.error:
        lacks["answer"] = lacks["text"] = Missing.UNGRADED
    elif NO_OVERVIEW in answer.flags or answer.reader == NO_READER:
        lacks["answer"] = lacks["text"] = Missing.NOT_APPLICABLE
    return lacks


def _current_verdicts(case: Case) -> dict[str, Verdict]:
    context, found = case.context, {}
    for name, grading in context.gradings.items():
        if grading.judge != RULES and name in context.tasks:
            item = JudgeInput(context.plan.set, case.question, case.answer)
            if verdict := case.find_verdict(context.tasks[name].key(grading, context.run.prompts, item)):
                found[name] = verdict
    return found


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    definition: str
    unit: Unit
    estimator: Estimator
    score: Callable[[Case], Value]  # It is given only answers that have what it needs.
    higher_is_better: bool | None = True  # None where neither is.
    needs: Needs = "text"
    needs_references: bool = False
    task: str = ""  # The judge task whose verdict it needs.
    bounds: tuple[float, float] = (0, math.inf)  # No interval reaches past what a value can be.
    per: Callable[[Case], Value] | None = None  # With this, it is a ratio: the sum of `score` over the sum of this.

    optional: bool = False  # It is shown only where its job's sections find it worth showing.
    in_brief: bool = False  # A terminal shows it, even where it is not the lead.
    sparse: bool = False  # Few answers have one, so it is shown with their number.
    words: tuple[str, str] = ("", "")  # For a no and for a yes, where answers can be filtered by them.
    rival: str = ""  # The competitor that it is about, where it is not about the set's own brand.
    judged_by: str = ""  # The task that it rests on, where it does not need a verdict for every answer.
    audits: str = ""  # The task whose agreement with the user's labels it is.
    in_users_words: bool = False  # Its name and definition can name anybody, and are masked like any text.
    is_unlisted: bool = False  # That competitor is one that the user did not list.

    def missing(self, case: Case) -> Missing | None:
        """Why this answer has no value, if it lacks something that the metric needs."""
        if self.needs_references and not case.question.references:
            return Missing.NOT_APPLICABLE
        return case.lacks.get(self.needs) or (case.lacks_verdict(self.task) if self.task else None)

    @property
    def needs_only_a_whole_answer(self) -> bool:
        """Whether `missing` is None for any answer that lacks nothing."""
        return not (self.needs_references or self.task)

    def value(self, case: Case) -> Value:
        return self.missing(case) or self.score(case)

    def about(self, rival: str) -> "Metric":
        return replace(self, name=f"{self.name.partition(':')[0]}:{rival}", rival=rival, words=("", ""))

    @property
    def limits(self) -> tuple[float, float]:
        return (0, 1) if self.unit == "rate" else self.bounds

    @property
    def is_share(self) -> bool:
        """Whether it counts some answers among others."""
        return self.unit == "rate" and (self.estimator is RATE or self.per is not None)

    @property
    def divisor(self) -> str:
        """Where a row keeps the value of `per`."""
        return f"{self.name}/per"


@dataclass(frozen=True)
class Fact:
    """Words that are counted for each answer, where a metric has a number."""

    name: str
    find: Callable[[Case], tuple[str, ...]]
    # How it is anonymised. A word is one of our own and stays, and text is left out.
    kind: Literal["word", "label", "claim", "model", "rival", "site", "page", "text"] = "text"
    # Our own words, which name nobody and are never masked. The answer pages can be filtered by them.
    vocabulary: Collection[str] = ()
    is_detail: bool = False  # Only the standings have it, since no history or table of all periods needs it.
    is_bulky: bool = False  # Most answers have many words of their own, so these are kept on disk.
    task: str = ""  # Only a folder that is graded for this task can have it.


Tone = Literal["good", "bad", "warning", "neutral"]


@dataclass(frozen=True)
class Remark:
    """The evidence for a value, shown beside the answer."""

    label: str
    tone: Tone
    reason: str = ""
    items: Sequence[str] = ()
    quotes_answer: bool = False  # Then its items need not stand beside the answer too.
    column: str = ""  # Of the answers table, where its reason belongs in one.


@dataclass(frozen=True)
class Headline:
    """A number that providers are ranked by."""

    metric: Metric
    slice: str = "all"
    tasks: frozenset[str] = frozenset()  # Those that it is made of, where a run is free not to ask for them.
    is_beside: bool = field(default=False, compare=False)  # It is a column of the lead's leaderboard.
    is_pooled: bool = field(default=False, compare=False)  # Its news is the score of all providers together.
    checked: Metric | None = None  # The share that could be checked. It stands beside the score, and a rank needs it.

    @property
    def label(self) -> str:
        return self.metric.label if self.slice == "all" else f"{self.metric.label} ({self.slice})"
