"""Linkup: one endpoint, which gives results or a sourced answer."""

from bench.records import Json, Source
from bench.run.providers.preset import Preset, Reply, Settings, answer_text, list_at
from bench.run.transport.exchange import FREE, UNKNOWN, Bill, Calls, ErrorRule, Raw, Request, Vendor
from bench.run.transport.faults import Fault, Kind

NO_RESULT = "SEARCH_QUERY_NO_RESULT"
PARAMETERS = """
    depth outputType structuredOutputSchema maxResults fromDate toDate includeDomains excludeDomains includeImages
    includeInlineCitations includeSources
"""
LINKUP = Vendor(
    "linkup",
    "https://api.linkup.so/v1",
    ("LINKUP_API_KEY",),
    errors=(
        ErrorRule(None, 400, NO_RESULT),  # This is how Linkup reports an empty search.
        ErrorRule(Kind.NO_CREDIT, 429, "INSUFFICIENT_FUNDS_CREDITS|EXCEED_BUDGET_LIMIT"),
        ErrorRule(Kind.BAD_KEY, 402),  # An offer to pay by the request, made to callers without a key.
    ),
    fees={"linkup.results": 0.005, "linkup.answer": 0.006, "linkup.deep_results": 0.05, "linkup.deep_answer": 0.055},
    generation=0,
    parameters=PARAMETERS,
)


def found_nothing(raw: Raw) -> bool:
    return raw.status == 400 and raw.find("error", "code") == NO_RESULT


def ask(question: str, settings: Settings, calls: Calls) -> Reply:
    request = Request(
        "POST",
        "/search",
        {"q": question, **settings},
        bill=lambda raw: FREE if found_nothing(raw) else listed(settings),  # Only a success is charged.
        once=settings.get("depth") == "deep",
    )
    return calls.send(request, parse_results if settings.get("outputType") == "searchResults" else parse_answer)


def parse_results(raw: Raw) -> Reply:
    hits = [] if found_nothing(raw) else list_at(raw.json, "results")
    return Reply(tuple(source(hit, "content") for hit in hits if hit.get("type") != "image"))


def parse_answer(raw: Raw) -> Reply:
    if found_nothing(raw):
        raise Fault(Kind.EMPTY, "Linkup found nothing to answer from")
    sources = tuple(source(hit, "snippet") for hit in list_at(raw.json, "sources"))
    return Reply(sources, answer_text(raw.json["answer"]))


def source(hit: Json, text_field: str) -> Source:
    return Source(hit["url"], hit.get("name") or "", hit.get(text_field) or "")


def listed(settings: Settings) -> Bill:
    depth = {"flash": "", "fast": "", "standard": "", "deep": "deep_"}.get(settings.get("depth", ""))
    output = {"searchResults": "results", "sourcedAnswer": "answer"}.get(settings.get("outputType", ""))
    return UNKNOWN if depth is None or output is None else Bill({f"linkup.{depth}{output}": 1})


RESULTS = {"depth": "standard", "outputType": "searchResults", "maxResults": 10}
ANSWER = {"depth": "standard", "outputType": "sourcedAnswer"}
DEEP_ANSWER = {**ANSWER, "depth": "deep"}

PRESETS = (
    Preset("linkup_search", LINKUP, "search", ask, RESULTS, listed(RESULTS), estimate=listed),
    Preset("linkup", LINKUP, "answer", ask, ANSWER, listed(ANSWER), estimate=listed, default_for=("quality",)),
    Preset(
        "linkup_deep",
        LINKUP,
        "answer",
        ask,
        DEEP_ANSWER,
        listed(DEEP_ANSWER),
        estimate=listed,
        timeout=180,
        research=True,
    ),
)
