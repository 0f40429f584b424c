"""What the answers look like, whatever they are worth: how long they are, and what they draw on."""

import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from bench.files.questions.brands import has_brand
from bench.jobs.quality.weights import families_of
from bench.render.job import Filter, Job, Scoring, Section
from bench.render.metric import MEAN, Case, Context, Fact, Headline, Metric
from bench.render.report import leaderboard, wording
from bench.render.report.board import Board
from bench.render.report.breakdown import of_pair
from bench.render.report.filters import of_facts
from bench.render.report.model import BREAKDOWN, OVERVIEW, PROVIDER, Cell, Column, Panel, Table
from bench.render.rows import Missing
from bench.render.stats.estimates import mean
from bench.text.links import cited_links, page_of, site_of


def sites(case: Case) -> tuple[str, ...]:
    return tuple(dict.fromkeys(sys.intern(site_of(link.host)) for link in cited_links(case.answer)))


def page_marks(case: Case) -> tuple[str, ...]:
    """Enough to tell that two answers share a page, and no more: an anonymised report keeps these."""
    pages = {page_of(source.url).encode(errors="replace") for source in case.answer.sources if source.url}
    return tuple(str(zlib.crc32(page)) for page in sorted(pages))


size = partial(Metric, unit="count", estimator=MEAN, higher_is_better=None, needs="sources")
WORDS = size(
    "answer_words",
    "Words",
    "The length of an answer.",
    score=lambda case: Missing.UNKNOWN if case.answer.error else len(case.answer.answer.split()),
)
SOURCES = size(
    "sources", "Sources", "The sources of an answer, cited or not.", score=lambda case: len(case.answer.sources)
)
SITES = size(
    "distinct_sites", "Sites", "The distinct sites that an answer cites.", score=lambda case: len(case.once(sites))
)
FACTS = (Fact("cited_sites", lambda case: case.once(sites), "site"), Fact("page_marks", page_marks, "label"))


MOST_SITES = 5


def _applies(context: Context) -> bool:
    questions = context.plan.set
    return bool(families_of(context.plan)) or not (questions.has_references or has_brand(questions))


def _sizes(board: Board, scoring: Scoring, *, when_scored: bool) -> Iterator[Panel]:
    if bool(board.set.headlines) == when_scored:
        table = leaderboard.plain_table(board, scoring.metrics, "Means for one answer. None of these is a score.")
        yield Panel("Answers and their sources", [table])


def _sites(board: Board, scoring: Scoring) -> Iterator[Panel]:
    rows = []
    for provider in board.order:
        counts = Counter(site for row in board.rows(provider) for site in row.facts.get("cited_sites", ()))
        most = sorted(counts, key=lambda site: (-counts[site], site))[:MOST_SITES]
        cells = [Cell(f"{counts[site]:,}", site, board.link(provider, cites=site), counts[site]) for site in most]
        if most:
            blanks = [Cell("")] * (MOST_SITES - len(most))
            rows.append([Cell(provider), *cells, *blanks, leaderboard.count_cell(len(counts))])
    columns = [PROVIDER, *(Column(wording.ordinal(at + 1).capitalize()) for at in range(MOST_SITES))]
    table = Table("The number of answers that cite each site.", [*columns, Column("Sites in all")], rows)
    if rows:
        yield Panel("Sites that each provider cites", [table])


def _filters(board: Board) -> Iterator[Filter]:
    yield of_facts("cites", "" if board.set.subject else "Site cited", "citing the site {}", "cited_sites")


def _overlap(board: Board, scoring: Scoring) -> Iterator[Panel]:
    pages: dict[str, defaultdict[str, set[str]]] = {provider: defaultdict(set) for provider in board.order}
    for row in (row for row in board.rows() if not row.failed):
        pages[row.key.provider][row.key.question].update(row.facts.get("page_marks", ()))

    def shared(a: str, b: str) -> Cell:
        both = [(own, pages[b][question]) for question, own in pages[a].items() if question in pages[b]]
        shares = [[len(own & other) / len(own | other)] for own, other in both if own | other]
        if not shares:
            return Cell(wording.DASH, "no data")
        value, low, high = mean(shares)
        spread = wording.interval(low and max(0, low), high and min(1, high), "rate")
        return of_pair(board, Cell(wording.percent(value), spread, value=value, shade=value), Headline(SOURCES), a, b)

    if len(pages) > 1:
        rows = [[Cell(a), *(Cell("") if a == b else shared(a, b) for b in pages)] for a in pages]
        caption = "Of the pages that either provider found for a question, the share that both found."
        yield Panel("Overlap of sources", [Table(caption, [PROVIDER, *map(Column, pages)], rows)])


JOB = Job(
    name="shape",
    applies=_applies,
    metrics=lambda context: (WORDS, SOURCES, SITES),
    facts=FACTS,
    filters=_filters,
    sections=(
        Section("sizes_alone", OVERVIEW, partial(_sizes, when_scored=False)),
        Section("sizes", BREAKDOWN, partial(_sizes, when_scored=True)),
        Section("sites", BREAKDOWN, _sites),
        Section("overlap", BREAKDOWN, _overlap),
    ),
)
