"""Accuracy: which provider gets the questions right, going by their references?"""

from collections.abc import Iterator

from bench.jobs import judge_check
from bench.jobs.accuracy import audit, corrections, correctness, fallbacks
from bench.jobs.accuracy.metrics import (
    ACCURACY,
    COST_PER_CORRECT,
    END_TO_END,
    GRADED_BY_PARTS,
    OF_DATASETS,
    grade_word,
    remarks,
)
from bench.records import CORRECTNESS, GRADES, NO_READER, RULES, SetPlan
from bench.render.job import Job, Scoring, Section
from bench.render.metric import Context, Fact, Headline, Metric
from bench.render.report import leaderboard, ranking
from bench.render.report.board import Board
from bench.render.report.model import BREAKDOWN, JUDGE, OVERVIEW, TRADE_OFFS, Note, Panel
from bench.render.report.wording import counted


def _of_dataset(context: Context) -> list[Metric]:
    grading = context.plan.current_gradings.get(CORRECTNESS)
    # The rules compare whole references, so they cannot count parts.
    beyond = GRADED_BY_PARTS if grading is None or grading.judge == RULES else ()
    return [metric for metric in OF_DATASETS if metric.name in context.plan.set.metrics and metric not in beyond]


def _headlines(context: Context) -> Iterator[Headline]:
    if context.run.reader != NO_READER or context.kinds != {"search"}:
        yield Headline(
            next((each for each in _of_dataset(context) if each.name == context.plan.set.headline), ACCURACY)
        )


def _metrics(context: Context) -> Iterator[Metric]:
    yield from (ACCURACY, END_TO_END, COST_PER_CORRECT, *_of_dataset(context))
    yield from corrections.metrics(context, list(_headlines(context)))
    for headline in _headlines(context):
        yield from judge_check.by_other_judges(context, headline.metric, [CORRECTNESS])
        if context.options.get("labels"):
            yield from (audit.LABEL, audit.AGREEMENT)


def _unreferenced(plan: SetPlan) -> Iterator[str]:
    if plan.set.has_references and (count := sum(not question.references for question in plan.set.questions)):
        yield f"With no reference, {counted(count, 'question')} will get no accuracy score.{_relevance_offer(plan)}"


def _relevance_offer(plan: SetPlan) -> str:
    if "relevance" in plan.current_gradings:
        return " Relevance is scored on every question."
    return " --task relevance would score the search results of every question."


def _overview(board: Board, scoring: Scoring) -> Iterator[Panel]:
    unreferenced = sum(not question.references for question in board.set.plan.set.questions)
    offer = _relevance_offer(board.set.plan)
    note = Note(f"Asked but not graded, for want of a reference: {counted(unreferenced, 'question')}.{offer}")
    for headline in scoring.headlines:
        beside, said = corrections.in_leaderboard(board, scoring, headline)
        yield from ranking.overview(board, "Accuracy", headline, beside, [*said, note] if unreferenced else said)


def _dataset_metrics(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if own := [metric for metric in scoring.metrics if metric.name in board.set.plan.set.metrics]:
        table = leaderboard.plain_table(board, own, "The metrics in which this dataset is reported.")
        yield Panel("The dataset's own metrics", [table], more=BREAKDOWN)


def _end_to_end(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if scoring.headlines and board.estimate(ACCURACY).errors:
        yield Panel(
            "With errors counted as wrong", [leaderboard.plain_table(board, [END_TO_END], END_TO_END.definition)]
        )


def _cost(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if scoring.headlines and board.estimate(COST_PER_CORRECT).value:
        table = leaderboard.plain_table(board, [COST_PER_CORRECT], "Costs are the provider's alone.")
        yield Panel("What a correct answer costs", [table])


JOB = Job(
    name="accuracy",
    applies=lambda context: context.plan.set.has_references,
    tasks=(correctness.TASK,),
    metrics=_metrics,
    headlines=_headlines,
    facts=(Fact("grade", grade_word, "label", GRADES), corrections.FACT, fallbacks.FACT),
    remarks=remarks,
    changes=corrections.changes,
    derived=audit.derived,
    lists={"fallbacks": fallbacks.entries},
    plan_notes=_unreferenced,
    sections=(
        Section("accuracy", OVERVIEW, _overview),
        Section("corrections", OVERVIEW, corrections.panels),
        Section("dataset_metrics", OVERVIEW, _dataset_metrics),
        Section("fallback", OVERVIEW, fallbacks.recommendation),
        *ranking.in_detail(),
        Section("fallbacks", TRADE_OFFS, fallbacks.panels),
        Section("cost_per_correct", TRADE_OFFS, _cost),
        Section("end_to_end", BREAKDOWN, _end_to_end),
        Section("labels", JUDGE, audit.panels),
        judge_check.section([CORRECTNESS]),
    ),
)
