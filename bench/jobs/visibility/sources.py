"""What the engines draw on: the sites and pages that they cite, and what they search for."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from bench.jobs import links
from bench.jobs.visibility import pages, rivals
from bench.jobs.visibility.matching import matcher_of
from bench.jobs.visibility.metrics import CITED, MENTIONED, SLICES
from bench.render.job import Scoring
from bench.render.report import wording
from bench.render.report.board import Board
from bench.render.report.filters import YES
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import Bar, Cell, Column, Page, Panel, Table
from bench.render.rows import Missing, Row, most_common
from bench.render.stats.estimates import Sample, rate
from bench.text.links import site_of
from bench.text.other_brands import name_key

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
    is_wanted: Callable[[str], bool] = lambda value: True


SITES = Listing("Sites cited most", "sites", "site", "Site", "Other people's sites, in answers to {part} questions.")
KINDS = Listing("Kinds of site", "kinds", "kind", "Kind", "The answers to {part} questions that cite one of each kind.")
KIND_NAMES = {
    "ours": "The brand's own",
    "rival": "Competitors' own",
    "review": "Review sites",
    "forum": "Forums",
    "social": "Social media",
    "video": "Video",
    "press": "The press",
    "reference": "Reference works",
    "shop": "Shops",
    "other": "Other sites",
}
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
    among = Among([row for row in board.rows(None, part) if row.values[name] == 0], part, {"has": name, "no": name})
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
        (gaps, [Among(without_us, part, {"has": name, "no": MENTIONED.name, "rival": YES}, board.once(may_list_us))]),
        (KINDS, [answered[part]]),
        (SITES, [answered[part]]),
        (PAGES, [answered[part]]),
        (OUR_PAGES, list(answered.values())),
        (QUERIES, [answered[part]]),
    ):
        if tables := [table for among in groups for table in _listing(board, listing, among)]:
            title = listing.title.format(brand=board.set.subject)
            yield Panel(title, tables, address=listing.address)
    yield from _read_pages(board)
    yield from _dead_pages(board)


def for_a_client(board: Board, scoring: Scoring, most: int) -> Iterator[tuple[str, Table]]:
    name, part = scoring.headlines[0].metric.name, scoring.headlines[0].slice
    among = Among([row for row in board.rows(None, part) if not isinstance(row.values[name], Missing)], part, {})
    for listing, title in ((SITES, "The sites that the engines rely on"), (KINDS, "The kinds of site that they cite")):
        for table in _listing(board, listing, among, most):
            yield title, replace(table, caption="The share of answers that cite each, with its likely range.")


def may_list_us(board: Board) -> Callable[[str], bool]:
    """Give the test of whether a page or a site is no brand's own, and is not known to be dead or to name the brand."""
    rows, unlisted = board.rows(), set(map(name_key, rivals.unlisted_counts(board)))
    citing_rivals = (row for row in rows if pages.RIVAL in row.facts.get("kinds", ()))
    theirs = {site for row in citing_rivals for site, kind in _sites_and_kinds(row) if kind == pages.RIVAL}
    read = (row for row in rows if "read_pages" in row.facts)
    done = {page for row in read for page, names in pages.brands_on_pages(row) if board.set.subject in names}
    done |= {page for row in rows if links.DEAD_PAGES.name in row.facts for page in row.facts[links.DEAD_PAGES.name]}
    matcher = matcher_of(board.set.plan.set)

    def test(page: str) -> bool:
        is_theirs = not theirs.isdisjoint({page, site_of(page.partition("/")[0])})
        return not (page in done or is_theirs or matcher.is_page_of_a_brand(page, unlisted))

    return test


def _read_pages(board: Board) -> Iterator[Panel]:
    read = (row for row in board.rows() if "read_pages" in row.facts)
    names = {page: brands for row in read for page, brands in pages.brands_on_pages(row)}
    rows = [
        [
            Cell(page),
            count_cell(count, board.link(read=page)),
            Cell("yes", tone="good") if board.set.subject in names[page] else Cell("no", tone="bad"),
            Cell(", ".join(name for name in names[page] if name != board.set.subject) or "none"),
        ]
        for page, count in most_common(board.rows(), "read_pages", 2 * MOST_LISTED).items()
    ]
    labels = (f"Names {board.set.subject}", "Rivals that it names")
    columns = [
        Column("Page", numeric=False, names_row=True),
        Column("Answers"),
        *(Column(each, numeric=False) for each in labels),
    ]
    if rows:
        caption = "The pages of others that are cited most, of those that could be read."
        yield Panel("Which brands the cited pages name", [Table(caption, columns, rows)])


def _dead_pages(board: Board) -> Iterator[Panel]:
    dead = most_common(board.rows(), "dead_ours", 2 * MOST_LISTED)
    rows = [[Cell(page), count_cell(count, board.link(dead_ours=page))] for page, count in dead.items()]
    if rows:
        columns = [Column("Address", numeric=False, names_row=True), Column("Answers")]
        table = Table("Engines cite these, and they do not exist.", columns, rows)
        yield Panel(f"Dead addresses of {board.set.subject}", [table], address="Dead addresses")


def _sites_and_kinds(row: Row) -> Iterator[tuple[str, str]]:
    return zip(row.facts.get("sites", ()), row.facts.get("site_kinds", ()), strict=False)


def _tag(kind: str | None) -> str:
    return "a competitor's" if kind == pages.RIVAL else "" if kind in (None, "other") else str(kind)


def _listing(board: Board, listing: Listing, among: Among, most: int = MOST_LISTED) -> Iterator[Table]:
    common = filter(among.is_wanted, most_common(among.rows, listing.fact, 10 * most))
    hits = {value: Counter[str]() for value in islice(common, most)}
    if not hits:
        return
    answers, wanted, last_rows = Counter(row.key.question for row in among.rows), set(hits), {}
    for row in (row for row in among.rows if listing.fact in row.facts):
        for value in wanted.intersection(row.facts[listing.fact]):
            hits[value][row.key.question] += 1
            last_rows[value] = row
    kinds = {value: dict(_sites_and_kinds(row)).get(value) for value, row in last_rows.items()}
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
            [
                Cell(KIND_NAMES.get(value, value) if listing.fact == KINDS.fact else value, tag=_tag(kinds.get(value))),
                count_cell(found.total(), link),
                figure,
            ]
        )
    columns = [
        Column(listing.heading, numeric=False, names_row=True),
        Column("Answers"),
        Column("Share", has_bars=True),
    ]
    yield Table(listing.caption.format(part=among.part, brand=board.set.subject), columns, lines)
