"""Gemini's generateContent: grounded in Google Search as an engine, and plain for readers and judges."""

import re
import threading
from dataclasses import replace
from urllib.parse import quote

from bench.records import SOURCES_MISSING, UNRESOLVED, Json, Source
from bench.run.providers.preset import Chat, Preset, Reply, Settings, answer_text
from bench.run.transport.exchange import Auth, Bill, Calls, Raw, Request, Tokens, Vendor, billed_model, number
from bench.run.transport.faults import BadReply, Fault, Kind
from bench.run.transport.flex import FlexApi
from bench.run.transport.prices import lists_flex

MODEL = "gemini-3.8-flash"
REDIRECTOR = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/"
LOOKUPS_AT_ONCE = 8
WITHHELD = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE", "ESCALATION")
# The models in Google's guide to flex inference. genai-prices lists the tier only for later ones.
FLEX_MODELS = re.compile(r"gemini-(2\.5|3(\.\d+)?)-(pro|flash|flash-lite)(-preview)?")

# Only for telling a redirect from a page. What may be requested is up to `Calls.locate`, which is stricter.
REDIRECT = re.compile(r"https?://(vertexaisearch\.cloud\.google\.com(?![\w.-])|[^/]+/grounding-api-redirect/)")
PANEL = re.compile(r"https?://(www\.)?google\.com/search\?")  # Google's own data, such as the weather, is no page.
DOMAIN = re.compile(r"([\w-]+\.)+[^\W\d][\w-]+")


def classify(raw: Raw) -> Fault | None:
    if raw.status == 400 and "API_KEY_INVALID" in values(raw.find("error", "details"), "reason"):
        return Fault(Kind.BAD_KEY, raw.error_message)
    if raw.status != 429:
        return raw.usual_fault
    details, message = raw.find("error", "details"), raw.error_message
    quotas = [quota for broken in values(details, "violations") for quota in values(broken, "quotaId")]
    # A limit by the minute also says "quota", so that word proves nothing.
    if "prepayment credits are depleted" in message or any("PerDay" in str(quota) for quota in quotas):
        return Fault(Kind.NO_CREDIT, message)
    waits = (number(str(delay).removesuffix("s")) for delay in values(details, "retryDelay"))
    return Fault(Kind.RATE_LIMIT, message, wait=next(waits, None))


def values(items: Json, name: str) -> list[Json]:
    """One field, from those items of an error's list that have it."""
    return [item[name] for item in items if isinstance(item, dict) and name in item] if isinstance(items, list) else []


PARAMETERS = """
    generationConfig systemInstruction safetySettings toolConfig cachedContent serviceTier cacheControl labels store
    generation_config system_instruction safety_settings tool_config cached_content service_tier cache_control
"""
GEMINI = Vendor(
    "gemini",
    "https://generativelanguage.googleapis.com",
    ("GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GEMINI_KEY"),
    Auth(header="x-goog-api-key"),
    classify,
    base_url_var="GOOGLE_GEMINI_BASE_URL",
    fees={"gemini.query": 0.014},
    display_names=("Gemini", "Google"),
    generation=0,
    parameters=PARAMETERS,
)


def ask(question: str, settings: Settings, calls: Calls) -> Reply:
    fields = dict(settings)
    model = fields.pop("model")
    return resolved(calls.send(generate(model, question, fields), parse), calls)


def parse(raw: Raw) -> Reply:
    answer, searches = answer_text(text(raw)), queries(raw)
    grounding = raw.json["candidates"][0].get("groundingMetadata") or {}
    chunks = grounding.get("groundingChunks") or []
    pages = {at: chunk["web"] for at, chunk in enumerate(chunks) if chunk.get("web", {}).get("uri")}
    supports = grounding.get("groundingSupports") or []
    cited = [at for support in supports for at in support.get("groundingChunkIndices") or []]
    order = [at for at in dict.fromkeys([*cited, *pages]) if at in pages]
    missing = (searches and not pages) or any(at not in pages for at in cited)
    return Reply(
        tuple(Source(pages[at]["uri"], pages[at].get("title") or "", cited=at in cited) for at in order),
        answer,
        model=raw.json.get("modelVersion"),
        queries=searches,
        searched=bool(searches or chunks),
        flags=(SOURCES_MISSING,) if missing else (),
    )


def resolved(reply: Reply, calls: Calls) -> Reply:
    """The reply with pages in place of Google's redirect links, which expire."""
    targets = locate_all([source.url for source in reply.sources if REDIRECT.match(source.url)], calls)
    sources: dict[str, Source] = {}
    flags = set(reply.flags)
    for source in reply.sources:
        url: str | None = targets.get(source.url) or source.url
        if url and REDIRECT.match(url):
            url = site(source.title)
            flags.add(UNRESOLVED if url else SOURCES_MISSING)
        if url and not PANEL.match(url):
            sources.setdefault(url, replace(source, url=url))
    return replace(reply, sources=tuple(sources.values()), flags=tuple(sorted(flags)))


def site(title: str) -> str | None:
    """The site that a source's title names. A Google domain is ignored, as it may be the redirect link's own."""
    domain = title.strip().lower()
    return f"https://{domain}/" if DOMAIN.fullmatch(domain) and not f".{domain}".endswith(".google.com") else None


def locate_all(links: list[str], calls: Calls) -> dict[str, str | None]:
    targets: dict[str, str | None] = dict.fromkeys(links)
    distinct = list(targets)

    def locate(first: int) -> None:
        for link in distinct[first::LOOKUPS_AT_ONCE]:
            targets[link] = calls.locate(link, REDIRECTOR)

    # Not an executor, whose threads would hold up Ctrl-C.
    count = min(len(distinct), LOOKUPS_AT_ONCE)
    threads = [threading.Thread(target=locate, args=(first,), daemon=True) for first in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return targets


def generate(model: str, prompt: str, fields: Settings) -> Request:
    name = model.removeprefix("models/")  # Google lists its models with this prefix.
    body = {"contents": [{"role": "user", "parts": [{"text": prompt}]}], **fields}
    path = f"/v1/models/{quote(name, safe='')}:generateContent"
    return Request("POST", path, body, bill=lambda raw: bill(raw, name, fields.get("tools") or []))


def chat_request(model: str, prompt: str, schema: Json) -> Request:
    as_json = {"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": schema}}
    return generate(model, prompt, as_json if schema else {})


def text(raw: Raw) -> str:
    if blocked := raw.find("promptFeedback", "blockReason"):
        raise Fault(Kind.REFUSED, f"the prompt was blocked: {blocked}")
    candidate = raw.find("candidates", 0)
    if not isinstance(candidate, dict) or not candidate.keys() & {"content", "finishReason"}:
        raise BadReply(f"the reply has no candidate ({raw.error_message})")
    finish = candidate.get("finishReason", "STOP")
    if finish in WITHHELD:
        raise Fault(Kind.REFUSED, f"the answer was withheld: {finish}")
    if finish == "PUP_LIMITED_DISABLED":
        raise Fault(Kind.BAD_KEY, f"Google has restricted this account: {finish}")
    if finish != "STOP":
        raise Fault(Kind.TRUNCATED, f"the model stopped early: {finish}")
    parts = candidate.get("content", {}).get("parts", [])
    return "".join(part.get("text", "") for part in parts if not part.get("thought"))


def queries(raw: Raw) -> tuple[str, ...]:
    """The searches that were run. An empty query is neither a search nor billed."""
    return tuple(filter(None, raw.find("candidates", 0, "groundingMetadata", "webSearchQueries") or ()))


def bill(raw: Raw, model: str, tools: list[Json]) -> Bill:
    usage = raw.json["usageMetadata"]  # Counts of 0 are left out, but a prompt is never empty.
    # What a search retrieves is free. What other tools read, such as urlContext, is billed as input.
    only_searches = all(name in ("googleSearch", "google_search") for tool in tools for name in tool)
    from_tools = 0 if only_searches else int(usage.get("toolUsePromptTokenCount", 0))
    tokens = Tokens(
        "google",
        billed_model(model, raw.find("modelVersion")),
        input=int(usage["promptTokenCount"]) + from_tools,
        output=int(usage.get("candidatesTokenCount", 0)) + int(usage.get("thoughtsTokenCount", 0)),
        cache_read=int(usage.get("cachedContentTokenCount", 0)),
        tier=tier_of(raw),
    )
    searches = len(queries(raw))
    return Bill({"gemini.query": searches} if searches else {}, tokens)


def tier_of(raw: Raw) -> str:
    """The Gemini API names the tier in the usage and in a header. Vertex AI names it as a type of traffic."""
    named = raw.find("usageMetadata", "serviceTier") or raw.headers.get("x-gemini-service-tier")
    return str(named or raw.find("usageMetadata", "trafficType") or "").lower().removeprefix("on_demand_")


def has_flex(model: str) -> bool:
    name = model.removeprefix("models/")
    return bool(FLEX_MODELS.fullmatch(name)) or lists_flex("google", name)


CHAT = Chat(GEMINI, chat_request, text, priced_as="google")
FLEX_API = FlexApi("serviceTier", has_flex, tier_of, busy_statuses=(429, 503), timeout_header="X-Server-Timeout")
PRESETS = (
    Preset(
        "gemini",
        GEMINI,
        "answer",
        ask,
        {"model": MODEL, "tools": [{"googleSearch": {}}]},
        Bill({"gemini.query": 2}, Tokens("google", MODEL, input=200, output=1200)),
        timeout=300,
        default_for=("visibility",),
        note="Google's grounding terms limit storing and analysing these results: https://ai.google.dev/gemini-api/terms",
        takes={"instruction": lambda line: {"systemInstruction": {"parts": [{"text": line}]}}},
    ),
)
