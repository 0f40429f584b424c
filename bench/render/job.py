"""What a job is: the judge tasks, metrics and report sections that serve one purpose."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from bench.errors import warn
from bench.records import Answer, Json, QuestionSet, SetPlan
from bench.render.metric import Case, Context, Fact, FindSpans, Headline, Metric, Remark
from bench.render.report.model import Page, Panel
from bench.render.rows import Row
from bench.tasks import JudgeTask

if TYPE_CHECKING:
    from bench.render.periods import Measurement
    from bench.render.report.board import Board
    from bench.render.results import Estimate

Slicer = Callable[[str], tuple[str, ...]]  # From a question to the slices that it is in.


class Section(NamedTuple):
    """A subject of the report. It lays out numbers that are already computed, in as many panels as it has use for."""

    id: str
    page: Page
    panels: Callable[["Board", "Scoring"], Iterable[Panel]]


class Filter(NamedTuple):
    """A way to select answers, for the explorer's form and for the links of numbers."""

    name: str  # As an address has it.
    label: str  # In the form. Empty where only links use it.
    phrase: str  # A selection in words, with {} for the value.
    values: Callable[[Row], Iterable[str]]
    words: Mapping[str, str] = {}  # For the values that do not explain themselves.


class Survey(NamedTuple):
    """A fact that can be found only by looking at many answers together. Only the standings get it."""

    fact: str
    # From a sample of the answers to the function that finds it in one's text, or to None if there is nothing to find.
    prepare: Callable[[Context, Sequence[Answer]], Callable[[str], tuple[str, ...]] | None]


class JobTable(NamedTuple):
    """A table with any number of lines for each answer, beside the columns that say which answer it is."""

    columns: Sequence[str]
    lines: Callable[[Row], Iterable[Sequence[Json]]]


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    applies: Callable[[Context], bool] = lambda context: True
    tasks: Sequence[JudgeTask] = ()
    tasks_of: Callable[[SetPlan], Iterable[JudgeTask]] = lambda plan: ()  # Those that a set defines for itself.
    metrics: Callable[[Context], Iterable[Metric]]
    headlines: Callable[[Context], Iterable[Headline]] = lambda context: ()
    lead: Callable[[Sequence[Headline]], Headline] = lambda headlines: headlines[0]  # A gate always takes the first.
    sections: Sequence[Section] = ()
    comes_first: bool = False  # Its panels stand before any leaderboard.
    slicer: Callable[[QuestionSet], Slicer] = lambda questions: lambda question: ()
    facts: Sequence[Fact] = ()
    surveys: Sequence[Survey] = ()
    filters: Callable[["Board"], Iterable[Filter]] = lambda board: ()
    subject: Callable[[QuestionSet], str] = lambda questions: ""  # Whom a set is about, if not about its providers.
    remarks: Callable[[Case], list[Remark]] = lambda case: []
    highlights: Callable[[Case], FindSpans] | None = None  # What is marked in an answer's text.
    tables: Mapping[str, JobTable] = field(default_factory=dict)
    # Results that are no mean of answers' values, for a provider or for all together.
    derived: Callable[["Board", str | None], Mapping[str, "Estimate"]] = lambda board, provider: {}
    lists: Mapping[str, Callable[["Board"], Iterable[dict[str, Json]]]] = field(
        default_factory=dict
    )  # Of summary.json.
    source_kinds: Callable[[Case], Sequence[str]] | None = None  # Where it knows more than the usual kinds of site.
    # It is also given the panels that set the markets side by side.
    for_a_client: Callable[["Board", "Scoring", Sequence[Panel]], Iterable[Panel]] | None = None
    # What makes a later measurement unlike an earlier one, each with the task that it concerns.
    changes: Callable[["Board", "Measurement", "Measurement"], Mapping[str, str]] = lambda board, old, new: {}
    plan_notes: Callable[[SetPlan], Iterable[str]] = lambda plan: ()  # What to know before spending.


@dataclass(frozen=True)
class Scoring:
    """A job as it applies to one set."""

    job: Job
    metrics: Sequence[Metric]
    headlines: Sequence[Headline]
    slices: Slicer


def tasks_for(jobs: Sequence[Job], plans: Iterable[SetPlan]) -> dict[str, JudgeTask]:
    """Give every task by its name. Of two with one name, a plugin's counts."""
    own = {task.name: task for plan in plans for job in jobs for task in job.tasks_of(plan)}
    usual = {task.name: task for job in jobs for task in job.tasks}
    return usual | {name: task for name, task in own.items() if name not in usual}


def lead_of(scorings: Sequence[Scoring]) -> Headline | None:
    return next((scoring.job.lead(scoring.headlines) for scoring in scorings if scoring.headlines), None)


def scorings_for(jobs: Sequence[Job], context: Context) -> list[Scoring]:
    for name in context.plan.current_gradings.keys() - context.tasks.keys():
        warn(f"The task '{name}' of this run is unknown, so its verdicts are left out. Give its --plugin.")
    found, taken = [], set[str]()
    for job in (job for job in jobs if job.applies(context)):
        metrics = list(job.metrics(context))
        for name in taken.intersection(metric.name for metric in metrics):
            warn(f"There is a metric called '{name}' already, so yours is left out. Give it another name.")
        metrics = [metric for metric in metrics if metric.name not in taken]
        taken.update(metric.name for metric in metrics)
        found.append(Scoring(job, metrics, list(job.headlines(context)), cache(job.slicer(context.plan.set))))
    return found
