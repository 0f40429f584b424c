"""Exa: search, answers, and polled agent runs."""

from bench.records import Json, Source
from bench.run.providers.preset import (
    Preset,
    Reply,
    Settings,
    answer_text,
    is_job_done,
    list_at,
    milliseconds,
    submit_job,
)
from bench.run.transport.exchange import UNKNOWN, Auth, Bill, Calls, ErrorRule, Raw, Request, Vendor, number
from bench.run.transport.faults import Fault, Kind

INCLUDED_RESULTS = 10
STANDARD_SEARCHES = ("auto", "neural", "fast", "instant")  # The others have prices of their own.
LIMITS_REACHED = ("budget_reached", "time_limit_reached", "token_limit_reached", "iteration_limit_reached")
CUT_SHORT = (*LIMITS_REACHED, "stopped", "cancelled", "error")
PARAMETERS = """
    type category contents numResults includeDomains excludeDomains includeText excludeText startCrawlDate endCrawlDate
    startPublishedDate endPublishedDate flags moderation userLocation userIdentifier additionalQueries systemPrompt
    outputSchema objective stream text model effort
"""
EXA = Vendor(
    "exa",
    "https://api.exa.ai",
    ("EXA_API_KEY",),
    Auth("x-api-key"),
    errors=(
        ErrorRule(Kind.BAD_KEY, 402, "X402_PAYMENT_REQUIRED"),  # Exa saw no key.
        ErrorRule(Kind.REJECTED, 403),  # Its content policy may block this one question, so the others go on.
    ),
    base_url_var="EXA_BASE_URL",
    fees={
        "exa.search": 0.007,
        "exa.extra_result": 0.001,
        "exa.answer": 0.005,
        "exa.run_minimal": 0.012,
        "exa.run_low": 0.025,
        "exa.run_medium": 0.1,
        "exa.run_high": 0.5,
        "exa.run_xhigh": 1.0,
    },
    generation=0,
    parameters=PARAMETERS,
)
ONE_ANSWER = EXA.bill("answer")


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    request = Request("POST", "/search", {"query": question, **settings}, bill=lambda raw: bill(raw, listed(settings)))
    return calls.send(request, parse_search)


def parse_search(raw: Raw) -> Reply:
    sources = tuple(map(source, list_at(raw.json, "results")))
    return Reply(sources, reported_latency_ms=milliseconds(raw.find("searchTime"), per_unit=1))


def answer(question: str, settings: Settings, calls: Calls) -> Reply:
    request = Request("POST", "/answer", {"query": question, **settings}, bill=lambda raw: bill(raw, ONE_ANSWER))
    return calls.send(request, parse_answer)


def parse_answer(raw: Raw) -> Reply:
    return Reply(tuple(map(source, list_at(raw.json, "citations"))), as_text(raw.json["answer"]))


def research(question: str, settings: Settings, calls: Calls) -> Reply:
    price = EXA.bill(f"run_{settings.get('effort', 'auto')}")  # A metered effort has no list price.
    run = submit_job(calls, "/agent/runs", {"query": question, **settings}, "id")
    return calls.poll(Request("GET", run, bill=lambda raw: bill(raw, price)), parse_run)


def parse_run(raw: Raw) -> Reply | None:
    # Exa may add statuses, and its SDK takes any that it does not know for a run that is under way.
    if not is_job_done(raw, running=None, failed=("failed", "cancelled", "canceled")):
        return None
    if (reason := raw.find("stopReason")) in CUT_SHORT:
        raise Fault(Kind.TRUNCATED, f"the run was cut short: {reason}")
    output = raw.json.get("output") or {}
    citations = (citation for field in output.get("grounding") or [] for citation in field.get("citations") or [])
    return Reply(tuple(map(source, citations)), as_text(output.get("text") or output.get("structured")))


def as_text(content: Json) -> str:
    """With the setting `outputSchema`, an answer is an object."""
    return answer_text(content, structured=bool(content) and isinstance(content, dict))


def source(hit: Json) -> Source:
    text = hit.get("text") or "\n".join(hit.get("highlights") or []) or hit.get("summary") or ""
    return Source(hit["url"], hit.get("title") or "", text, published=hit.get("publishedDate") or "")


def listed(settings: Settings) -> Bill:
    """The list price of a search."""
    if settings.get("type", "auto") not in STANDARD_SEARCHES:
        return UNKNOWN
    return EXA.bill("search", extra_result=(number(settings.get("numResults")) or 0) - INCLUDED_RESULTS)


def bill(raw: Raw, otherwise: Bill) -> Bill:
    usd = number(raw.find("costDollars", "total"))
    return otherwise if usd is None else Bill(usd=usd)


SEARCH = {"numResults": 10, "contents": {"text": {"maxCharacters": 20_000}}}
ANSWER = {"stream": False, "text": True}
LOCALE = {"country": lambda code: {"userLocation": code}}

PRESETS = (
    Preset("exa_search_with_text", EXA, "search", search, SEARCH, listed(SEARCH), estimate=listed, takes=LOCALE),
    Preset("exa", EXA, "answer", answer, ANSWER, ONE_ANSWER, default_for=("quality",), takes=LOCALE),
    Preset(
        "exa_research_pro",
        EXA,
        "answer",
        research,
        {"effort": "high"},  # Left out, the effort is metered and a run may cost $5.
        EXA.bill("run_high"),
        estimate=lambda settings: EXA.bill(f"run_{settings.get('effort', 'auto')}"),
        timeout=3000,
        research=True,
        note="Exa has retired exa-research-pro. An Exa agent run stands in for it, "
        "so these results do not compare with those published for the retired model.",
    ),
)
