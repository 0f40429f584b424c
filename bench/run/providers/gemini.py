"""Gemini, grounded in Google Search."""

import re
import threading
from dataclasses import replace

from bench.records import SOURCES_MISSING, UNRESOLVED, Source
from bench.run.llm.gemini import GEMINI, generate, queries, text
from bench.run.providers.preset import Preset, Reply, Settings, answer_text
from bench.run.transport.exchange import Bill, Calls, Raw, Tokens

MODEL = "gemini-3.8-flash"
REDIRECTOR = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/"
LOOKUPS_AT_ONCE = 8

# Only for telling a redirect from a page. What may be requested is up to `Calls.locate`, which is stricter.
REDIRECT = re.compile(r"https?://(vertexaisearch\.cloud\.google\.com(?![\w.-])|[^/]+/grounding-api-redirect/)")
PANEL = re.compile(r"https?://(www\.)?google\.com/search\?")  # Google's own data, such as the weather, is no page.
DOMAIN = re.compile(r"([\w-]+\.)+[^\W\d][\w-]+")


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
    """A source's title is usually its domain. Google's own may be that of the link, so it is not believed."""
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


PRESETS = (
    Preset(
        "gemini",
        GEMINI,
        "answer",
        ask,
        {"model": MODEL, "tools": [{"googleSearch": {}}]},
        Bill({"gemini.query": 2}, Tokens("google", MODEL, input=200, output=1200)),
        timeout=300,
        note="Google's grounding terms limit storing and analysing these results: https://ai.google.dev/gemini-api/terms",
        takes={"instruction": lambda line: {"systemInstruction": {"parts": [{"text": line}]}}},
    ),
)
