"""What the engines draw on: the sites and pages that they cite, and what they search for."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from bench.jobs.visibility.metrics import CITED, MENTIONED, SLICES
from bench.render.job import Scoring
from bench.render.report import wording
from bench.render.report.board import Board
from bench.render.report.filters import YES
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import Bar, Cell, Column, Page, Panel, Table
from bench.render.rows import Missing, Row
from bench.render.stats.estimates import Sample, rate

PAGE = Page(20, "sources", "Sources")
MOST_LISTED, MOST_AT_A_GLANCE = 10, 4


class Listing(NamedTuple):
    title: str
    fact: str
    filter: str  # That selects answers by the fact.
    heading: str
    caption: str
    address: str = ""


class Among(NamedTuple):
    """The answers that a listing counts in, and the filters that select them."""

    rows: Sequence[Row]
    part: str
    filters: Mapping[str, str]


SITES = Listing("Sites cited most", "sites", "site", "Site", "Other people's sites, in answers to {part} questions.")
PAGES = Listing("Pages cited most", "pages", "page", "Page", "Other people's pages, in answers to {part} questions.")
GAPS = Listing(
    "Gaps",
    "pages",
    "page",
    "Where to be listed",
    "Cited in answers to {part} questions that name a rival, not {brand}.",
)
OUR_PAGES = Listing(
    "Cited pages of {brand}", "our_pages", "page", "Page", "In answers to {part} questions.", "Our pages that are cited"
)
QUERIES = Listing("What the engines searched for", "queries", "search", "Search", "In answering {part} questions.")


def at_a_glance(board: Board, scoring: Scoring) -> Iterator[Panel]:
    headline = scoring.headlines[0]
    name, part = headline.metric.name, headline.slice
    among = Among([row for row in board.rows(None, part) if row.values[name] == 0], part, {"no": name})
    caption = f"In the answers where {{brand}} is not {name}."
    for table in _listing(board, SITES._replace(caption=caption), among, MOST_AT_A_GLANCE):
        yield Panel(
            "Cited instead" if name == CITED.name else "Sites cited in other answers", [table], is_half=True, more=PAGE
        )


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    name, part = scoring.headlines[0].metric.name, scoring.headlines[0].slice
    answered = {
        each: Among(
            [row for row in board.rows(None, each) if not isinstance(row.values[name], Missing)], each, {"has": name}
        )
        for each in SLICES
    }
    without_us = [row for row in answered[part].rows if "rivals" in row.facts and row.values[MENTIONED.name] == 0]
    gaps = GAPS if any("pages" in row.facts for row in without_us) else GAPS._replace(fact="sites", filter="site")
    for listing, groups in (
        (gaps, [Among(without_us, part, {"has": name, "no": MENTIONED.name, "rival": YES})]),
        (SITES, [answered[part]]),
        (PAGES, [answered[part]]),
        (OUR_PAGES, list(answered.values())),
        (QUERIES, [answered[part]]),
    ):
        if tables := [table for among in groups for table in _listing(board, listing, among)]:
            title = listing.title.format(brand=board.set.subject)
            yield Panel(title, tables, address=listing.address)


def most_common(rows: Sequence[Row], fact: str, most: int) -> list[str]:
    counts = Counter(chain.from_iterable(row.facts.get(fact, ()) for row in rows))
    least = min(heapq.nlargest(most, counts.values()), default=0)
    return [value for _, value in sorted([(-n, value) for value, n in counts.items() if n >= least])[:most]]


def _listing(board: Board, listing: Listing, among: Among, most: int = MOST_LISTED) -> Iterator[Table]:
    hits = {value: Counter[str]() for value in most_common(among.rows, listing.fact, most)}
    if not hits:
        return
    rivals = {site for row in among.rows if "rival_sites" in row.facts for site in row.facts["rival_sites"]}
    answers, wanted = Counter(row.key.question for row in among.rows), set(hits)
    for row in among.rows:
        for value in wanted.intersection(row.facts.get(listing.fact, ())):
            hits[value][row.key.question] += 1
    lines = []
    for value, found in hits.items():
        share = rate(Sample([found[question] / count for question, count in answers.items()], list(answers.values())))
        link = board.link(None, among.part, **among.filters, **{listing.filter: value})
        figure = Cell(
            wording.percent(share.value, len(answers)),
            wording.interval(share.low, share.high, "rate", len(answers)),
            link,
            share.value,
            basis=f"{found.total():,} of {wording.counted(len(among.rows), 'answer')}",
            bar=Bar(*share),
        )
        lines.append(
            [Cell(value, tag="a competitor's" if value in rivals else ""), count_cell(found.total(), link), figure]
        )
    columns = [
        Column(listing.heading, numeric=False, names_row=True),
        Column("Answers"),
        Column("Share", has_bars=True),
    ]
    yield Table(listing.caption.format(part=among.part, brand=board.set.subject), columns, lines)
