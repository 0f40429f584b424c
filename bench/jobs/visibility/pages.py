"""What the cited pages are to the brand: of which kind, which brands they name, and which of its own are dead."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bench.jobs import links
from bench.jobs.visibility import brands, metrics
from bench.records import FetchedPage
from bench.render.metric import Case, Fact, Period
from bench.render.rows import Row
from bench.text.links import Link, parse_link, site_of, web_link
from bench.text.other_brands import name_key
from bench.text.site_kinds import kind_by_path
from bench.text.visible import visible_text

OURS, RIVAL = "ours", "rival"
BETWEEN_NAMES = " | "
SHORTEST_NAME = 4  # A site's name that is shorter than this may stand in a text by chance.


class Read(NamedTuple):
    """A cited page that was fetched."""

    page: str
    status: str
    kind: str
    named: tuple[str | None, ...]  # None is the set's own brand.


def kind_of(case: Case, link: Link) -> str:
    kind = metrics.matcher(case).kind_of(link)
    if kind in ("other", "shop") and case.context.asks(brands.TASK, or_later=True):
        return RIVAL if brands.roster(case).has_site(site_of(link.host)) else kind
    return kind


def source_kinds(case: Case) -> list[str]:
    return [kind_of(case, link) if (link := web_link(source.url)) else "other" for source in case.answer.sources]


def brands_on_pages(row: Row) -> list[tuple[str, list[str]]]:
    """Give the pages of others that an answer cites and that could be read, each with the brands that it names."""
    pairs = zip(row.facts.get("read_pages", ()), row.facts.get("page_brands", ()), strict=True)
    return [(page, names.split(BETWEEN_NAMES) if names else []) for page, names in pairs]


def _brands_by_page(period: Period) -> dict[str, tuple[str | None, ...]]:
    return {}


def _named_on(case: Case, page: str, fetched: FetchedPage) -> tuple[str | None, ...]:
    known = case.period.once(_brands_by_page)  # Many answers cite one page, which is searched once.
    if page not in known:
        text = f"{fetched.title}\n{fetched.text}"
        listed = (mention.rival for mention in metrics.matcher(case).brands.mentions(text))
        unlisted = brands.roster(case).spotter.names_in(text) if case.context.asks(brands.TASK, or_later=True) else ()
        known[page] = tuple(dict.fromkeys([*listed, *unlisted]))
    return known[page]


def read(case: Case) -> list[Read]:
    found = ((page, parse_link(f"//{page}"), fetched) for page, fetched in links.cited_pages(case).items())
    return [
        Read(page, fetched.status, kind_of(case, link), named)
        for page, link, fetched in found
        for named in [_named_on(case, page, fetched) if fetched.status == "ok" else ()]
        if link and (None in named or not fetched.truncated)  # The rest of a long page may name the brand.
    ]


def _pages_where(holds: Callable[[Case, Read], bool], case: Case) -> tuple[str, ...]:
    return tuple(each.page for each in case.once(read) if holds(case, each))


def _is_others(case: Case, page: Read) -> bool:
    return page.status == "ok" and page.kind != OURS


def _is_opening(case: Case, page: Read) -> bool:
    """Whether a page names a rival and not the brand, and is no rival's own."""
    if not page.named or None in page.named or page.kind in (OURS, RIVAL):
        return False
    unlisted = brands.roster(case).keys if case.context.asks(brands.TASK, or_later=True) else frozenset[str]()
    if metrics.matcher(case).is_page_of_a_brand(page.page, unlisted):
        return False
    # An answer that names a site's owner may be offering a rival that nobody has listed.
    owner = name_key(site_of(page.page.partition("/")[0]).partition(".")[0])
    is_offered = len(owner) >= SHORTEST_NAME and owner in name_key(visible_text(case.answer.answer))
    return not (is_offered and page.kind in ("other", "shop"))


def _names_on_pages(case: Case) -> tuple[str, ...]:
    own = metrics.matcher(case).name
    return tuple(
        BETWEEN_NAMES.join(name or own for name in each.named) for each in case.once(read) if _is_others(case, each)
    )


def _kinds(case: Case) -> list[str]:
    """Give the kind of each page that an answer cites."""
    if case.context.asks(brands.TASK, or_later=True):
        return [kind_of(case, link) for link in metrics.cited(case)]
    return [owners.kind or kind_by_path(link.path) for link, owners in metrics.cited(case).items()]


def _kinds_of_sites(case: Case) -> tuple[str, ...]:
    """Give the kind of each site's first page that is not ours."""
    kinds: dict[str, str] = {}
    for owners, kind in zip(metrics.cited(case).values(), case.once(_kinds), strict=True):
        if not owners.is_ours and kinds.get(owners.site, OURS) == OURS:
            kinds[owners.site] = kind
    return tuple(kinds.values())


of_fetched_pages = partial(Fact, is_detail=True, task=links.TASK.name)
FACTS = (
    Fact("kinds", lambda case: tuple(sorted(set(case.once(_kinds)))), "word", is_detail=True),
    Fact("site_kinds", _kinds_of_sites, "word", is_detail=True, is_bulky=True),  # It goes with `sites`, item by item.
    of_fetched_pages("read_pages", partial(_pages_where, _is_others), "page"),
    of_fetched_pages("page_brands", _names_on_pages, "label"),  # It goes with `read_pages`.
    of_fetched_pages("openings", partial(_pages_where, _is_opening), "page"),
    of_fetched_pages(
        "dead_ours", partial(_pages_where, lambda case, page: (page.status, page.kind) == ("dead", OURS)), "page"
    ),
)
