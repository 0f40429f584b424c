"""Quality: with no references to go by, whose answers are faithful, complete and well sourced?"""

from collections.abc import Iterator

from bench.files.config import DEFAULT_MODELS
from bench.files.questions.brands import has_brand
from bench.jobs import judge_check
from bench.jobs.quality import metrics, sections, tasks
from bench.jobs.quality.weights import FAMILIES, families_of
from bench.records import SetPlan
from bench.render.job import Job, Section
from bench.render.metric import Context, Metric
from bench.render.report.model import BREAKDOWN, HISTORY, OVERVIEW, TRADE_OFFS
from bench.render.report.wording import dollars
from bench.run.llm import CHATS, keyed_model
from bench.run.llm.chat import Model
from bench.run.session import typical_verdict
from bench.run.transport import prices

BY_A_MODEL = [task.name for task in tasks.BY_A_MODEL]


def _metrics(context: Context) -> Iterator[Metric]:
    ranked = [headline.metric for headline in metrics.headlines(context)]
    yield from ranked
    wanted = {*context.plan.current_gradings, *(name for each in families_of(context.plan) for name in FAMILIES[each])}
    yield from (metric for name, metric in metrics.SINGLES.items() if name in wanted)
    for metric in ranked[:1]:
        yield from judge_check.by_other_judges(context, metric, BY_A_MODEL)


def _offer(plan: SetPlan) -> Iterator[str]:
    if plan.set.has_references or has_brand(plan.set) or plan.gradings:
        return
    vendor, _, name = (keyed_model("judge") or f"openai:{DEFAULT_MODELS['openai']['judge']}").partition(":")
    calls = len(BY_A_MODEL) * len(plan.set.questions) * len(plan.providers) * plan.repeats
    usd = prices.price(
        typical_verdict(Model(CHATS[vendor], name), [task.sees_sources for task in tasks.BY_A_MODEL]), {}
    )
    cost = f", for up to about {dollars(calls * usd)}" if usd else ""
    yield (
        "With no references and no brand, nothing is scored. --quality would judge faithfulness, completeness and "
        f"four more, in {calls:,} calls to {vendor}:{name}{cost}. --task relevance would grade the results alone, "
        "in one short call for each answer."
    )


JOB = Job(
    name="quality",
    applies=lambda context: not metrics.SINGLES.keys().isdisjoint(context.plan.current_gradings),
    tasks=tasks.TASKS,
    metrics=_metrics,
    headlines=metrics.headlines,
    lead=sections.lead,
    filters=sections.filters,
    remarks=metrics.remarks,
    plan_notes=_offer,
    sections=(
        Section("quality", OVERVIEW, sections.overview),
        Section("quality_against_price", TRADE_OFFS, sections.against_price),
        Section("quality_in_detail", BREAKDOWN, sections.in_detail),
        Section("quality_over_time", HISTORY, sections.over_time),
        judge_check.section(BY_A_MODEL),
    ),
)
