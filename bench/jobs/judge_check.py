"""Can the judge be believed? A score beside the same score by the run's other judges."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench.records import SetPlan
from bench.render.job import Scoring, Section
from bench.render.metric import RATE, Case, Context, Headline, Metric
from bench.render.report import wording
from bench.render.report.board import Board
from bench.render.report.model import JUDGE, PROVIDER, Block, Cell, Column, Finding, Panel, Table
from bench.render.report.wording import counted, listed
from bench.render.results import value_pairs
from bench.render.rows import Missing, Value
from bench.render.stats.agreement import Pairs, agreement, kappa
from bench.render.stats.estimates import Interval, rank_correlation


def as_judged(metric: Metric) -> Metric:
    """The metric by the judge's own verdicts, whatever the user has corrected."""
    definition = f"{metric.label} by the judge's own verdicts, without your corrections."
    return replace(_counting(metric, False), name=f"{metric.name}_judged", label="By the judge", definition=definition)


def uncorrected(metric: Metric, scored: Sequence[Metric]) -> Metric:
    """Corrections are no random sample, so a judge is checked on its own verdicts, where these are scored apart."""
    own = as_judged(metric)
    return own if any(each.name == own.name for each in scored) else metric


def as_corrected(metric: Metric) -> Metric:
    """The metric with the user's corrections, whether or not the headline has them."""
    name, definition = f"{metric.name}_with_corrections", f"{metric.label} with your verdicts in place of the judge's."
    return replace(_counting(metric, True), name=name, label="With corrections", definition=definition)


def _counting(metric: Metric, corrections: bool) -> Metric:
    def of(score: Callable[[Case], Value]) -> Callable[[Case], Value]:
        return lambda case: score(case.with_correction(corrections))

    return replace(metric, score=of(metric.score), per=metric.per and of(metric.per), optional=True, words=("", ""))


def by_other_judges(context: Context, metric: Metric, tasks: Sequence[str]) -> Iterator[Metric]:
    """A metric for each judge that these tasks had before their current one."""

    def score(of: Metric, judge: str, case: Case) -> Value:
        if judge not in _other_judges(case.context.plan, tasks):  # This folder's own judge would agree with itself.
            return Missing.NOT_APPLICABLE
        return of.value(case.judged_by(judge))

    for number, judge in enumerate(_other_judges(context.plan, tasks), 2):
        yield replace(
            metric,
            name=f"{metric.name}_by_judge_{number}",
            label=f"{metric.label} by judge {number}",
            definition="The same, by another judge whose verdicts the run holds.",
            score=partial(score, metric, judge),
            per=metric.per and partial(score, replace(metric, score=metric.per), judge),
            optional=True,
            words=("", ""),
        )


def section(tasks: Sequence[str]) -> Section:
    def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
        others = (metric for metric in scoring.metrics if "_by_judge_" in metric.name)
        for judge, metric in zip(_other_judges(board.set.plan, tasks), others, strict=False):
            headline = scoring.headlines[0]
            headline = replace(headline, metric=uncorrected(headline.metric, scoring.metrics))
            if pairs := value_pairs(board.rows(), headline.metric, metric):
                yield Panel(f"A second judge: {judge}", list(_against_judge(board, headline, metric, pairs)))

    return Section("other_judges", JUDGE, panels)


def _other_judges(plan: SetPlan, tasks: Sequence[str]) -> list[str]:
    current = {grading.judge for grading in plan.current_gradings.values() if grading.metric in tasks}
    earlier = (grading.judge for grading in plan.gradings if grading.metric in tasks)
    return [judge for judge in dict.fromkeys(earlier) if judge not in current]


def with_interval(found: Interval | None, *, share: bool = True) -> str:
    if found is None:
        return "undefined"
    if share:
        return f"{wording.percent(found.value)} ({wording.interval(found.low, found.high, 'rate')})"
    return f"{found.value:.2f}" + ("" if found.low is None else f" ({found.low:.2f} to {found.high:.2f})")


def _against_judge(board: Board, headline: Headline, other: Metric, pairs: Pairs) -> Iterator[Block]:
    if headline.metric.estimator is RATE:
        beyond_chance = with_interval(kappa(pairs), share=False)
        alike = (
            f"agree on {with_interval(agreement(pairs))} of {counted(len(pairs), 'answer')}, with kappa {beyond_chance}"
        )
    else:
        rho = rank_correlation(pairs, board.estimate(other).questions)
        alike = f"have a rank correlation of {with_interval(rho, share=False)} on {counted(len(pairs), 'answer')}"
    ours, theirs = board.ranks(headline), board.ranks(Headline(other))
    ranking = f"The ranking {'does not depend' if ours == theirs else 'depends'} on the judge"
    if unjudged := [provider for provider in ours if ours[provider] and not theirs[provider]]:
        ranking = f"Their rankings cannot be compared, as only one has judged {listed(unjudged)}"
    yield Finding(f"The two judges {alike}. {ranking}.")
    rows = [
        [
            Cell(provider),
            *(
                cell
                for metric, ranks in ((headline.metric, ours), (other, theirs))
                for cell in (
                    board.cell(metric, provider),
                    Cell(str(ranks[provider] or wording.DASH), value=ranks[provider]),
                )
            ),
        ]
        for provider in ours
    ]
    columns = [PROVIDER, *map(Column, ("This report's judge", "Rank", "The second judge", "Rank"))]
    yield Table("render --judge chooses whose verdicts the report uses.", columns, rows)
