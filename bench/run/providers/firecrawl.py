"""Firecrawl's search, which can also scrape the pages that it finds."""

import math

from bench.records import Json, Source
from bench.run.providers.preset import Limit, Preset, Reply, Settings, list_at
from bench.run.transport.exchange import UNKNOWN, Bill, Calls, ErrorRule, Raw, Request, Vendor, number
from bench.run.transport.faults import BadReply, Kind

PARAMETERS = """
    sources categories includeDomains excludeDomains tbs location country ignoreInvalidURLs timeout highlights
    scrapeOptions enterprise threatProtection domainTools toolDetail integration
"""
FIRECRAWL = Vendor(
    "firecrawl",
    "https://api.firecrawl.dev",
    ("FIRECRAWL_API_KEY",),
    errors=(
        ErrorRule(Kind.NO_CREDIT, None, "(?i)insufficient credits"),
        ErrorRule(Kind.REJECTED, 403),  # The key is good, but a site is unsupported or some terms are not accepted.
    ),
    fees={"firecrawl.credit": 0.005},  # As a top-up of the smallest paid plan.
    generation=1,
    parameters=PARAMETERS,
)
DEFAULT_LIMIT = 5


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    request = Request("POST", "/v2/search", {"query": question, **settings}, bill=lambda raw: bill(raw, settings))
    return calls.send(request, parse)


def parse(raw: Raw) -> Reply:
    if raw.find("success") is not True or not isinstance(raw.find("data"), dict):  # A failure may have status 200.
        raise BadReply(f"the reply is not a successful search ({raw.error_message})")
    # An empty section is left out. There is news only if the setting `sources` asks for it.
    hits = (hit for section in ("web", "news") for hit in list_at(raw.json, "data", section, optional=True))
    return Reply(tuple(map(source, hits)))


def source(hit: Json) -> Source:
    page = hit.get("metadata") or {}  # Only a scraped result has this, and `markdown`.
    text = hit.get("markdown") or hit.get("description") or hit.get("snippet") or ""
    return Source(hit.get("url") or page["sourceURL"], hit.get("title") or page.get("title") or "", text)


def bill(raw: Raw, settings: Settings) -> Bill:
    """The credits that the reply reports. Otherwise a plain search costs two for every ten results asked for."""
    if (used := number(raw.find("creditsUsed"))) is not None:
        return FIRECRAWL.bill("credit", used)
    if raw.find("success") is not True or settings.keys() & {"scrapeOptions", "sources", "enterprise"}:
        return UNKNOWN
    return FIRECRAWL.bill("credit", 2 * math.ceil((number(settings.get("limit")) or DEFAULT_LIMIT) / 10))


PRESETS = (
    Preset(
        "firecrawl_search",
        FIRECRAWL,
        "search",
        search,
        {"limit": 10},
        FIRECRAWL.bill("credit", 2),
        estimate=lambda settings: bill(Raw(200, '{"success": true}'), settings),
        note="It is priced at a top-up of Firecrawl's smallest paid plan. Larger plans pay less for a credit.",
        limit=Limit(500),
        takes={"country": lambda code: {"country": code}},
    ),
)
