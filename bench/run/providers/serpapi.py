"""SerpApi: Google's results, its AI Overview and its AI Mode."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.records import NO_OVERVIEW, SOURCES_MISSING, Json, Source
from bench.run.providers.locales import google_language
from bench.run.providers.preset import Preset, Reply, Settings, answer_text, list_at, milliseconds
from bench.run.transport.exchange import Auth, Bill, Calls, ErrorRule, Raw, Request, Vendor, number
from bench.run.transport.faults import BadReply, Fault, Kind
from bench.text.addresses import unwrapped

BAD_KEY = "serpapi.com rejects the key. A key from serper.dev goes in SERPER_API_KEY, and is for serper_search"
HOUR = 3600
HOURLY_CAP = re.compile("hour|throttled|throughput", re.IGNORECASE)
# A product or a place in the text links to another Google search, which is no source.
GOOGLE_SEARCH = re.compile(r"(https?://(www\.)?google(\.[a-z]{2,3}){1,2})?/(search|searchviewer|viewer)[/?]")


def classify(raw: Raw) -> Fault | None:
    if raw.status == 429 and HOURLY_CAP.search(raw.text):
        advice = "The plan's hourly cap is reached: resume in an hour. --rpm serpapi=3 stays under 200 an hour."
        return Fault(Kind.RATE_LIMIT, f"{advice} {raw.error_message}", wait=raw.retry_after or HOUR)
    if raw.find("search_metadata", "status") == "Error":
        return raw.usual_fault or Fault(Kind.SERVER, raw.error_message)
    return raw.usual_fault


PARAMETERS = """
    gl hl cr lr location uule lat lon radius google_domain device start safe nfpr filter tbs tbm ludocid lsig kgmid si
    ibp uds async zero_trace output json_restrictor
"""
SERPAPI = Vendor(
    "serpapi",
    "https://serpapi.com",
    ("SERP_API_KEY", "SERPAPI_KEY", "SERPAPI_API_KEY"),
    Auth(param="api_key"),
    classify,
    errors=(ErrorRule(Kind.NO_CREDIT, 429, "run out of searches"), ErrorRule(Kind.BAD_KEY, 401, message=BAD_KEY)),
    fees={"serpapi.search": 0.025},
    display_names=("SerpApi", "Google"),
    generation=0,
    parameters=PARAMETERS,
)
ONE_SEARCH = Bill({"serpapi.search": 1})
UNCACHED = {"no_cache": "true"}  # Or for an hour every repeat would be a copy of the first, and look fast.


def request(params: Settings) -> Request:
    return Request("GET", "/search", params=params, bill=ONE_SEARCH)


def page(raw: Raw) -> Json:
    """The body of a finished search. An `error` in it only says that Google found nothing."""
    if raw.find("search_metadata", "status") != "Success":
        raise BadReply(f"the reply is not a finished search ({raw.error_message})")
    return raw.json


def time_taken(raw: Raw) -> float | None:
    return milliseconds(raw.find("search_metadata", "total_time_taken"))


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    reply = calls.send(request({"q": question, **settings}), parse_search)
    wanted = number(settings.get("num"))  # Google no longer obeys it.
    return replace(reply, sources=reply.sources[: int(wanted)]) if wanted else reply


def parse_search(raw: Raw) -> Reply:
    hits = list_at(raw.json, "organic_results") if "organic_results" in page(raw) else []
    return Reply(tuple(map(source, hits)), reported_latency_ms=time_taken(raw))


def overview(question: str, settings: Settings, calls: Calls) -> Reply:
    with calls.whole():  # The token lasts a minute, so the first reply is no use without the second.
        first, token = calls.send(request({"q": question, **settings}), parse_overview)
        if not token:
            return first
        second = calls.send(request({"engine": "google_ai_overview", "page_token": token, **UNCACHED}), parse_deferred)
    before, after = first.reported_latency_ms, second.reported_latency_ms
    return replace(second, reported_latency_ms=None if before is None or after is None else before + after)


def parse_overview(raw: Raw) -> tuple[Reply, str]:
    """The reply so far, and the token for an overview that must be fetched apart."""
    shown = page(raw).get("ai_overview")
    if shown is None:
        return nothing_shown(raw), ""
    if shown.get("page_token") and not shown.get("text_blocks"):
        return Reply(reported_latency_ms=time_taken(raw)), shown["page_token"]
    return answer(shown, raw), ""


def parse_deferred(raw: Raw) -> Reply:
    return answer(page(raw).get("ai_overview") or raw.json, raw)


def ai_mode(question: str, settings: Settings, calls: Calls) -> Reply:
    return calls.send(request({"q": question, **settings}), parse_ai_mode)


def parse_ai_mode(raw: Raw) -> Reply:
    return nothing_shown(raw) if "error" in page(raw) else answer(raw.json, raw)


def nothing_shown(raw: Raw) -> Reply:
    return Reply(reported_latency_ms=time_taken(raw), flags=(NO_OVERVIEW,))


def answer(shown: Json, raw: Raw) -> Reply:
    if "error" in shown:
        raise Fault(Kind.EMPTY, f"Google failed to write its overview: {shown['error']}")
    blocks = list(walk(list_at(shown, "text_blocks")))
    text = "\n".join(line for block in blocks for line in lines(block))
    references = shown.get("references") or []
    indexes = {index for block in blocks for index in block.get("reference_indexes") or []}
    listed = [source(each, cited=not indexes or each.get("index") in indexes) for each in references]
    sources = with_links(listed, list(links_in(shown["text_blocks"])))
    is_incomplete = (
        not references
        or indexes - {each.get("index") for each in references}
        or any(each.cited and not unwrapped(each.url) for each in sources)
    )
    return Reply(
        tuple(each for each in sources if each.url and not GOOGLE_SEARCH.match(each.url)),
        answer_text(text or shown.get("reconstructed_markdown")),
        reported_latency_ms=time_taken(raw),
        flags=(SOURCES_MISSING,) if is_incomplete else (),
    )


def links_in(node: Json) -> Iterator[Source]:
    """The links in the text, at any depth: in paragraphs, list items and table cells."""
    if isinstance(node, dict) and isinstance(links := node.get("snippet_links"), list):
        for link in links:
            if isinstance(link, dict) and isinstance(link.get("link"), str) and link["link"]:
                yield source({"link": link["link"], "title": str(link.get("text") or "")})
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from links_in(child)


def with_links(references: list[Source], links: list[Source]) -> list[Source]:
    """A page that the text links to is cited, whether or not it is among the references."""
    linked, listed = {link.url: link for link in links}, {each.url for each in references}
    return [
        *(replace(each, cited=True) if each.url in linked else each for each in references),
        *(link for link in linked.values() if link.url not in listed),
    ]


def walk(blocks: list[Json]) -> Iterator[Json]:
    """Every block and list item, in reading order."""
    for block in blocks:
        yield block
        yield from walk(block.get("text_blocks") or [])
        yield from walk([{"type": "item", **item} for item in block.get("list") or []])


def lines(block: Json) -> Iterator[str]:
    """A block's own text. Pictures, videos and the like have none."""
    if text := ": ".join(filter(None, [(block.get("title") or "").rstrip(":"), snippet(block)])):
        yield f"- {text}" if block.get("type") == "item" else text
    for row in block.get("table") or []:
        yield " | ".join(row)


def snippet(item: Json) -> str:
    text = item.get("snippet") or ""
    return " ".join(text) if isinstance(text, list) else text


def source(hit: Json, *, cited: bool = True) -> Source:
    link = hit.get("link") or ""
    return Source(unwrapped(link) or link, hit.get("title") or "", snippet(hit), cited, published=hit.get("date") or "")


preset = partial(
    Preset,
    note="SerpApi caps the searches in an hour, at 200 on its small plan. A run that reaches the cap must be resumed.",
    takes={"country": lambda code: {"gl": code.lower()}, "language": lambda code: {"hl": code}},
    spell_language=google_language,
)
GOOGLE = {"engine": "google", **UNCACHED}

PRESETS = (
    preset("google_search", SERPAPI, "search", search, {"engine": "google", "num": "10", **UNCACHED}, ONE_SEARCH),
    # An overview costs one search when it comes with the results, and otherwise two.
    preset("google_ai_overview", SERPAPI, "answer", overview, GOOGLE, SERPAPI.bill("search", 2)),
    preset("google_ai_mode", SERPAPI, "answer", ai_mode, {**GOOGLE, "engine": "google_ai_mode"}, ONE_SEARCH),
)
