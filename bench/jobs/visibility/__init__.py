"""Visibility: do the answer engines cite and mention a brand, and whom instead?"""

from collections.abc import Iterator

from bench.files.questions.brands import brand_of, has_brand
from bench.jobs.visibility import (
    actions,
    brands,
    claims,
    client,
    facts,
    flips,
    metrics,
    pages,
    questions,
    quotes,
    rivals,
    sections,
    sources,
    stance,
)
from bench.jobs.visibility.matching import matcher_of
from bench.jobs.visibility.metrics import (
    CITED,
    MENTIONED,
    NAMED_FIRST,
    POSITION,
    RETRIEVED,
    SHARE_OF_VOICE,
    SLICES,
    STALE,
    UNSEARCHED,
)
from bench.records import SetPlan
from bench.render.job import Filter, Job, JobTable, Section, Survey
from bench.render.metric import Context, Headline, Metric
from bench.render.report.board import Board
from bench.render.report.filters import of_facts, switch
from bench.render.report.model import BREAKDOWN, HISTORY, OVERVIEW
from bench.render.rows import Row


def _metrics(context: Context) -> Iterator[Metric]:
    matcher = matcher_of(context.plan.set)
    yield from (CITED, MENTIONED, POSITION, RETRIEVED, UNSEARCHED)
    if matcher.markers:
        yield STALE
    if matcher.rivals and matcher.brand.brand_terms:
        yield from (
            SHARE_OF_VOICE,
            NAMED_FIRST,
            *(each for rival in matcher.rivals for each in metrics.of_rival(rival)),
        )
    if stance.TASK.name in context.plan.current_gradings:
        yield from stance.METRICS
    yield from brands.metrics_of(context, matcher)
    if context.asks(facts.TASK):
        yield facts.WRONG_CLAIM


def _headlines(context: Context) -> list[Headline]:
    matcher = matcher_of(context.plan.set)
    ranked = [each for each, needed in ((CITED, matcher.brand.ours), (MENTIONED, matcher.brand.brand_terms)) if needed]
    used = {part for question in context.plan.set.questions for part in matcher.slices(question.text)}
    return [Headline(metric, part, is_pooled=True) for part in SLICES if part in used for metric in ranked]


def _filters(board: Board) -> Iterator[Filter]:
    yield of_facts("named", "Brand named", "naming {}", "brands", brands.FACT.name)
    yield of_facts("unlisted", "", "naming {}", brands.FACT.name)
    yield of_facts("site", "Site cited", "citing the site {}", "sites", "our_sites")
    yield of_facts("page", "Page cited", "citing the page {}", "pages", "our_pages")
    yield of_facts("kind", "Kind of site", "citing a site of the kind “{}”", "kinds")
    yield of_facts("wrong", "Fact contradicted", "contradicting “{}”", "wrong")
    yield of_facts("stale", "", "saying “{}”", "stale")
    yield Filter("beside", "", "citing {}", lambda row: [claims.pairing(*pair) for pair in claims.traced(row)])
    for name, fact in (("read", "read_pages"), ("opening", "openings"), ("dead_ours", "dead_ours")):
        yield of_facts(name, "", "citing the page {}", fact)
    yield of_facts("stance", "Stance", "with the stance “{}”", "stance")
    yield of_facts("search", "", "for which the engine searched “{}”", "queries")
    yield switch("rival", "", "naming a rival", lambda row: "rivals" in row.facts)
    yield switch("unlinked", "", "mentioned but not cited", questions.is_mentioned_but_not_cited)


def _mentions(row: Row) -> Iterator[tuple[str, bool, int]]:
    for rank, brand in enumerate(row.facts.get("brands", ()), 1):
        yield brand, brand not in row.facts.get("rivals", ()), rank


def _branded(plan: SetPlan) -> Iterator[str]:
    if not has_brand(plan.set):
        return
    matcher, texts = matcher_of(plan.set), [question.text for question in plan.set.questions]
    branded = sum(matcher.slices(text) == ("branded",) for text in texts)
    yield f"{len(texts) - branded:,} unbranded and {branded:,} branded questions, which are reported apart."
    for text, word in [(text, word) for text in texts if (word := matcher.passed_over(text))][:1]:
        yield (
            f"warning: “{word}” is your domain's name but also a common word, so “{text}” counts as unbranded. "
            "Set brand_terms to say how your name is written."
        )
    for text, word in [(text, word) for text in texts if (word := matcher.part_of_name(text))][:5]:
        yield (
            f"warning: “{text}” holds only part of the name ({word}), so it counts as unbranded. "
            "Add that to brand_terms if it is you."
        )


JOB = Job(
    name="visibility",
    applies=lambda context: has_brand(context.plan.set),
    tasks=(stance.TASK, brands.TASK, facts.TASK),
    metrics=_metrics,
    headlines=_headlines,
    slicer=lambda asked: matcher_of(asked).slices,
    facts=(*metrics.FACTS, stance.FACT, brands.FACT, *facts.FACTS, *pages.FACTS),
    surveys=(Survey(brands.FACT.name, brands.suggestions),),
    filters=_filters,
    subject=lambda asked: brand_of(asked).name,
    lead=sections.lead,
    remarks=lambda case: [remark for part in (metrics, brands, facts, stance) for remark in part.remarks(case)],
    highlights=lambda case: metrics.matcher(case).brands.our_spans,
    tables={"mentions": JobTable(("brand", "ours", "rank"), _mentions)},
    lists={"other_brands": rivals.in_summary, "actions": actions.in_summary},
    source_kinds=pages.source_kinds,
    for_a_client=client.panels,
    plan_notes=_branded,
    sections=(
        Section("visibility", OVERVIEW, sections.overview),
        Section("actions", actions.PAGE, actions.panels),
        Section("rivals", rivals.PAGE, rivals.panels),
        Section("sources", sources.PAGE, sources.panels),
        Section("wrong_claims", quotes.PAGE, claims.panels),
        Section("quotes", quotes.PAGE, quotes.panels),
        Section("won_and_lost", questions.PAGE, flips.panels),
        Section("questions", questions.PAGE, questions.panels),
        Section("engines", BREAKDOWN, sections.by_engine),
        Section("visibility_over_time", HISTORY, sections.over_time),
    ),
)
