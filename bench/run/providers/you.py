"""You.com: search, quick answers, and the research and finance agents."""

import math
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from bench.records import Json, Source
from bench.run.providers.locales import major_market, major_variety
from bench.run.providers.preset import Limit, Preset, Reply, Settings, answer_text, is_job_done, list_at, milliseconds
from bench.run.transport.exchange import FREE, Auth, Bill, Calls, ErrorRule, Raw, Request, Vendor, number
from bench.run.transport.faults import BadReply, Kind

SEARCH_URL = "https://ydc-index.io/v1/search"  # Search alone has a host of its own.
SECTIONS = {"web", "news", "knowledge"}

# Search and answer reject any other language.
LANGUAGES = """
    AR BG BN CA CS DA DE EL EN EN-GB ES ET EU FI FR GL GU HE HI HR HU IS IT JA KN KO LT LV ML MR MS NB NL PA PL
    PT-BR PT-PT RO RU SK SL SR SV TA TE TH TR UK VI ZH-HANS ZH-HANT
"""
# You.com knows these only by variant. The commonest is nearer the mark than its default, English.
VARIANTS = {"NO": "NB", "PT": "PT-BR", "ZH": "ZH-HANS"}

PARAMETERS = """
    freshness offset country safesearch knowledge include_domains exclude_domains boost_domains crawl_timeout extraction
    background source_control output_schema
"""
YOU = Vendor(
    "you",
    "https://api.you.com",
    ("YDC_API_KEY", "YOU_API_KEY_AUTH", "YOU_API_KEY"),
    Auth("X-API-Key"),
    errors=(ErrorRule(Kind.NO_CREDIT, 429, "spend_cap_exceeded"),),
    fees={
        "you.search": 0.005,
        "you.crawled_page": 0.001,
        "you.answer": 0.005,
        "you.research_lite": 0.012,
        "you.research_standard": 0.05,
        "you.research_deep": 0.1,
        "you.research_exhaustive": 0.45,
        "you.research_frontier": 1.2,
        "you.finance_deep": 0.11,
        "you.finance_exhaustive": 0.5,
    },
    display_names=("You.com",),
    generation=0,
    parameters=PARAMETERS,
)


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    return calls.send(Request("POST", SEARCH_URL, {"query": question, **settings}, bill=search_bill), parse_search)


def parse_search(raw: Raw) -> Reply:
    # Every field is optional, so an empty search is told from a stranger's reply by its metadata.
    results = raw.json.get("results") or {}
    if not (SECTIONS & results.keys() if results else raw.find("metadata", "search_uuid")):
        raise BadReply("the reply has neither You.com's results nor its search id")
    sources = tuple(map(source, list_at(raw.json, "results", "web", optional=True)))
    return Reply(sources, reported_latency_ms=milliseconds(raw.find("metadata", "latency")))


def search_bill(raw: Raw) -> Bill:
    """Each whole page counts as crawled: the reply does not say which came free from You.com's cache."""
    hits = (hit for section in ("web", "news") for hit in raw.find("results", section) or [])
    return YOU.bill("search", crawled_page=sum(1 for hit in hits if page(hit)))


def answer(question: str, settings: Settings, calls: Calls) -> Reply:
    request = Request("POST", "/v1/answer", {"query": question, **settings}, bill=YOU.bill("answer"))
    return calls.send(request, parse_answer)


def parse_answer(raw: Raw) -> Reply:
    text = answer_text(raw.json["answer"])
    retrieved = [replace(source(hit), cited=False) for hit in raw.find("results", "web") or []]
    titles = {hit.url: hit.title for hit in retrieved}
    # The citations come first and in order, since the answer's markers count them.
    cited = [
        Source(citation["source"], titles.get(citation["source"], ""), "\n".join(citation.get("excerpts") or []))
        for citation in raw.json.get("citations") or []
    ]
    cited_urls = {citation.url for citation in cited}
    return Reply((*cited, *(hit for hit in retrieved if hit.url not in cited_urls)), text)


def most_for_a_search(settings: Settings) -> Bill:
    pages = math.ceil(number(settings.get("count")) or 10) if settings.get("livecrawl") else 0
    return YOU.bill("search", crawled_page=pages)


def research_bill(settings: Settings) -> Bill:
    return YOU.bill(f"research_{settings.get('research_effort', 'standard')}")


def finance_bill(settings: Settings) -> Bill:
    return YOU.bill(f"finance_{settings.get('research_effort', 'deep')}")


def research(question: str, settings: Settings, calls: Calls) -> Reply:
    """Research is a job to poll, unless the setting `background` is false."""
    price = research_bill(settings)
    body = {"input": question, **settings}
    blocking = Request("POST", "/v1/research", body, bill=lambda raw: FREE if raw.find("task_id") else price, once=True)
    outcome = calls.send(replace(blocking, body={"background": True, **body}, stands_for=blocking), parse_report_or_job)
    if isinstance(outcome, Reply):
        return outcome
    return calls.poll(Request("GET", f"/v1/research/{outcome}", bill=price), parse_job)


def parse_report_or_job(raw: Raw) -> Reply | str:
    job = raw.find("task_id")
    return quote(job, safe="") if job else report(raw.json["output"])


def parse_job(raw: Raw) -> Reply | None:
    is_done = is_job_done(raw, running=("queued", "running"), failed=("failed", "cancelled"))
    return report(raw.json["result"]["output"]) if is_done else None


def finance(question: str, settings: Settings, calls: Calls) -> Reply:
    price = finance_bill(settings)
    request = Request("POST", "/v1/finance_research", {"input": question, **settings}, bill=price, once=True)
    return calls.send(request, lambda raw: report(raw.json["output"]))


def report(output: Json) -> Reply:
    sources = tuple(map(source, list_at(output, "sources")))
    return Reply(sources, answer_text(output["content"], structured=output.get("content_type") == "object"))


def source(hit: Json) -> Source:
    passages = (hit.get("contents") or {}).get("highlights") or hit.get("snippets") or []
    text = page(hit) or "\n".join(passages) or hit.get("description") or ""
    return Source(hit.get("url") or "", hit.get("title") or "", text, published=hit.get("page_age") or "")


def page(hit: Json) -> str:
    contents = hit.get("contents") or {}
    return contents.get("markdown") or contents.get("html") or ""


def language(code: str) -> Settings | None:
    tag = VARIANTS.get(code.upper(), code.upper())
    return {"language": tag} if tag in LANGUAGES.split() else None


SEARCH = {"count": 10, "language": "EN"}
LIVECRAWL = {**SEARCH, "livecrawl": "web", "livecrawl_formats": ["markdown"]}
quick = partial(Preset, takes={"country": major_market, "language": language}, spell_language=major_variety)
agent = partial(Preset, research=True, limit=Limit(40_000))

PRESETS = (
    quick("you_search", YOU, "search", search, SEARCH, YOU.bill("search"), estimate=most_for_a_search),
    quick(
        "you_search_with_livecrawl",
        YOU,
        "search",
        search,
        LIVECRAWL,
        YOU.bill("search", crawled_page=10),
        estimate=most_for_a_search,
    ),
    quick("you_answer", YOU, "answer", answer, {}, YOU.bill("answer"), limit=Limit(400)),
    *(
        agent(
            f"you_research_{effort}",
            YOU,
            "answer",
            research,
            {"research_effort": effort},
            YOU.bill(f"research_{effort}"),
            timeout,
            estimate=research_bill,
            takes={"country": lambda code: {"source_control": {"country": code}}},
        )
        for effort, timeout in {"lite": 60, "standard": 120, "deep": 200, "exhaustive": 400}.items()
    ),
    *(
        agent(
            f"you_finance_research_{effort}",
            YOU,
            "answer",
            finance,
            {"research_effort": effort},
            YOU.bill(f"finance_{effort}"),
            timeout,
            estimate=finance_bill,
        )
        for effort, timeout in {"deep": 300, "exhaustive": 600}.items()
    ),
)
