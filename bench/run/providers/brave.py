"""Brave Search."""

import html
import re

from bench.records import Json, Source
from bench.run.providers.locales import major_market, major_variety
from bench.run.providers.preset import Limit, Preset, Reply, Settings, list_at
from bench.run.transport.exchange import Auth, Calls, ErrorRule, Raw, Request, Vendor
from bench.run.transport.faults import BadReply, Kind

# Brave rejects the whole request for any other language.
LANGUAGES = """
    ar bg bn ca cs da de en en-gb es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms nb nl pa pl
    pt-br pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant
"""
SPELLINGS = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
PARAMETERS = """
    count offset country search_lang ui_lang safesearch freshness result_filter extra_snippets text_decorations
    spellcheck operators goggles units summary
"""
BRAVE = Vendor(
    "brave",
    "https://api.search.brave.com",
    ("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"),
    Auth(header="X-Subscription-Token"),
    errors=(
        ErrorRule(Kind.BAD_KEY, None, "SUBSCRIPTION_TOKEN_INVALID"),  # It comes as a 422.
        ErrorRule(Kind.NO_CREDIT, None, "QUOTA_LIMITED|USAGE_LIMIT_EXCEEDED"),  # These come as a 429.
    ),
    fees={"brave.search": 0.005},
    generation=0,
    parameters=PARAMETERS,
)
ONE_SEARCH = BRAVE.bill("search")


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    return calls.send(Request("GET", "/res/v1/web/search", params={"q": question, **settings}, bill=ONE_SEARCH), parse)


def parse(raw: Raw) -> Reply:
    if raw.find("type") != "search":  # With no results, little else is left of a reply.
        raise BadReply(f"the reply is not a search ({raw.error_message})")
    hits = list_at(raw.json, "web", "results", optional=raw.find("web") is None)
    corrected = raw.find("query", "altered")
    return Reply(tuple(map(source, hits)), queries=(corrected,) if corrected else ())


def source(hit: Json) -> Source:
    excerpts = dict.fromkeys(plain(text) for text in [hit.get("description"), *(hit.get("extra_snippets") or [])])
    return Source(
        hit["url"],
        plain(hit.get("title")),
        "\n".join(filter(None, excerpts)),
        published=hit.get("page_age") or hit.get("age") or "",
    )


def plain(text: str | None) -> str:
    """Remove only Brave's own highlighting, as other angle brackets belong to the page."""
    return html.unescape(re.sub(r"</?strong>", "", text or ""))


def language(code: str) -> Settings | None:
    spelt = SPELLINGS.get(code, code.lower())
    return {"search_lang": spelt} if spelt in LANGUAGES.split() else None


PRESETS = (
    Preset(
        "brave_search",
        BRAVE,
        "search",
        search,
        {"count": "10", "extra_snippets": "true", "text_decorations": "false"},
        ONE_SEARCH,
        limit=Limit(chars=400, words=50),
        takes={"country": major_market, "language": language},
        spell_language=major_variety,
    ),
)
