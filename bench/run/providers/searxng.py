"""SearXNG: the user's own instance, free and keyless."""

import re
from dataclasses import replace

from bench.errors import UserError
from bench.records import SEARCH_FAILED, Source
from bench.run.providers.locales import nearest_language
from bench.run.providers.preset import Preset, Reply, Settings, Workspace, list_at
from bench.run.transport.accounts import open_account
from bench.run.transport.exchange import FREE, Calls, Raw, Request, Vendor, number
from bench.run.transport.faults import Fault, Kind

# At the start of a word these choose an engine, a language or a timeout, or redirect to another site.
COMMAND = re.compile(r"(?<!\S)[!:<]+")


def classify(raw: Raw) -> Fault | None:
    if raw.status == 403:
        return Fault(Kind.REJECTED, "HTTP 403: add json to search.formats in the instance's settings.yml")
    if raw.status == 429 or (raw.status == 302 and raw.headers.get("location") == "/"):
        return Fault(Kind.RATE_LIMIT, f"HTTP {raw.status}: turn off server.limiter in the instance's settings.yml")
    return raw.usual_fault


SEARXNG = Vendor(
    "searxng",
    classify=classify,
    base_url_var="SEARXNG_URL",
    other_vars={"SEARXNG_URL": "The address of your own SearXNG instance"},
    concurrency=1,  # The engines behind an instance block it when it sends too much.
    generation=0,
    parameters="engines time_range safesearch enabled_plugins disabled_plugins timeout_limit",
)


def require_address(preset: Preset, workspace: Workspace) -> Preset:
    if not open_account(preset.vendor).url():
        raise UserError(
            f"The provider '{preset.name}' needs your own SearXNG instance. "
            "Set SEARXNG_URL to its address, such as http://localhost:8888."
        )
    return preset


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    query = COMMAND.sub("", question)
    params = {"q": query, **settings}
    wanted = number(params.pop("max_results", None))  # Our own setting: SearXNG has none for this.
    reply = calls.send(Request("GET", "/search", params=params, bill=FREE), parse)
    return replace(reply, sources=reply.sources[: int(wanted)] if wanted else reply.sources, queries=(query,))


def parse(raw: Raw) -> Reply:
    hits, down = list_at(raw.json, "results"), raw.find("unresponsive_engines")
    if down and not hits:
        reasons = ", ".join(f"{engine} ({reason})" for engine, reason in down)
        raise Fault(Kind.SERVER, f"no results, and these engines failed: {reasons}")
    return Reply(
        tuple(
            Source(
                hit["url"], hit.get("title") or "", hit.get("content") or "", published=hit.get("publishedDate") or ""
            )
            for hit in hits
            if hit["url"]
        ),
        flags=(SEARCH_FAILED,) if down else (),
    )


def spell_language(tag: str) -> str:
    """SearXNG takes a language with a country, but not with a script or a numbered region."""
    if re.fullmatch("[a-z]{2,3}(-[A-Z]{2})?", tag):
        return tag
    return nearest_language(tag, {"zh-hans": "zh-CN", "zh-hant": "zh-TW"})


PRESETS = (
    Preset(
        "searxng",
        SEARXNG,
        "search",
        search,
        {"format": "json", "categories": "general", "language": "en", "pageno": "1", "max_results": 10},
        takes={"language": lambda code: {"language": code}},
        spell_language=spell_language,
        prepare=require_address,
    ),
)
