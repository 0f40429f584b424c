"""Serper (serper.dev): Google's results. It is another company than SerpApi."""

from bench.records import Json, Source
from bench.run.providers.locales import google_language
from bench.run.providers.preset import Preset, Reply, Settings, list_at
from bench.run.transport.exchange import UNKNOWN, Auth, Bill, Calls, ErrorRule, Raw, Request, Vendor, number
from bench.run.transport.faults import Kind
from bench.text.addresses import unwrapped

BAD_KEY = "serper.dev rejects the key. A key from serpapi.com goes in SERP_API_KEY, and is for google_search"
SERPER = Vendor(
    "serper",
    "https://google.serper.dev",
    ("SERPER_API_KEY",),
    Auth(header="X-API-KEY"),
    errors=(ErrorRule(Kind.NO_CREDIT, 400, "(?i)not enough credits"), ErrorRule(Kind.BAD_KEY, 403, message=BAD_KEY)),
    fees={"serper.credit": 0.001},  # In the smallest pack.
    display_names=("Serper", "Google"),
    generation=1,
    parameters="gl hl location page tbs autocorrect",
)
ONE_CREDIT = SERPER.bill("credit")
RESULTS_PER_CREDIT = 10


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    request = Request("POST", "/search", {"q": question, **settings}, bill=lambda raw: bill(raw, settings))
    return calls.send(request, parse)


def parse(raw: Raw) -> Reply:
    # A reply that echoes the search and has no results is a miss. Any other reply must have the list.
    hits = list_at(raw.json, "organic", optional=bool(raw.find("searchParameters", "q")))
    return Reply(tuple(map(source, hits)))


def source(hit: Json) -> Source:
    return Source(
        unwrapped(hit["link"]) or hit["link"],
        hit.get("title") or "",
        hit.get("snippet") or "",
        published=hit.get("date") or "",
    )


def bill(raw: Raw, settings: Settings) -> Bill:
    if (used := number(raw.find("credits"))) is not None:
        return SERPER.bill("credit", used)
    return ONE_CREDIT if (number(settings.get("num")) or 0) <= RESULTS_PER_CREDIT else UNKNOWN


PRESETS = (
    Preset(
        "serper_search",
        SERPER,
        "search",
        search,
        {"num": 10},
        ONE_CREDIT,
        estimate=lambda settings: bill(Raw(200, "{}"), settings),
        note="Needs a key from serper.dev, not serpapi.com. It is priced at Serper's smallest pack of credits.",
        takes={"country": lambda code: {"gl": code.lower()}, "language": lambda code: {"hl": code}},
        spell_language=google_language,
    ),
)
