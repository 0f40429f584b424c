"""Tavily: search, with or without an answer, and the polled research agent."""

from dataclasses import replace
from functools import partial

from bench.records import Json, Source
from bench.run.providers.preset import (
    Limit,
    Preset,
    Reply,
    Settings,
    answer_text,
    is_job_done,
    list_at,
    milliseconds,
    submit_job,
)
from bench.run.transport.exchange import UNKNOWN, Bill, Calls, ErrorRule, Raw, Request, Vendor, number
from bench.run.transport.faults import Kind
from bench.text.countries import COUNTRY_NAMES

PARAMETERS = """
    search_depth topic time_range start_date end_date days max_age_hours max_results chunks_per_source include_domains
    exclude_domains include_domains_mode include_answer include_raw_content include_images include_image_descriptions
    include_favicon include_usage country language filter_by_language auto_parameters exact_match fetch_timeout
    cache_fallback model output_schema stream citation_format api_key
"""
TAVILY = Vendor(
    "tavily",
    "https://api.tavily.com",
    ("TAVILY_API_KEY",),
    errors=(ErrorRule(Kind.NO_CREDIT, 432), ErrorRule(Kind.NO_CREDIT, 433)),
    fees={"tavily.credit": 0.008},
    generation=0,
    parameters=PARAMETERS,
)
credits = partial(TAVILY.bill, "credit")


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    return calls.send(search_request(question, settings), parse_search)


def answer(question: str, settings: Settings, calls: Calls) -> Reply:
    return calls.send(search_request(question, settings), parse_answer)


def search_request(question: str, settings: Settings) -> Request:
    listed = credits(2 if settings.get("search_depth") == "advanced" else 1)
    body = {"query": question, **settings, "include_usage": True}
    return Request("POST", "/search", body, bill=lambda raw: bill(raw, listed))


def parse_search(raw: Raw) -> Reply:
    sources = tuple(map(source, list_at(raw.json, "results")))
    return Reply(sources, reported_latency_ms=milliseconds(raw.find("response_time")))


def parse_answer(raw: Raw) -> Reply:
    """The answer has no citations of its own, so the results stand as its sources."""
    return replace(parse_search(raw), answer=answer_text(raw.json.get("answer")))


def research(question: str, settings: Settings, calls: Calls) -> Reply:
    job = submit_job(calls, "/research", {"input": question, **settings}, "request_id")
    return calls.poll(Request("GET", job, params={"include_usage": "true"}, bill=bill), parse_research)


def parse_research(raw: Raw) -> Reply | None:
    if not is_job_done(raw, running=("pending", "in_progress"), failed=("failed",)):
        return None
    sources = tuple(map(source, raw.json.get("sources") or []))
    return Reply(sources, answer_text(raw.json["content"]), reported_latency_ms=milliseconds(raw.find("response_time")))


def source(hit: Json) -> Source:
    return Source(
        hit["url"],
        hit.get("title") or "",
        hit.get("raw_content") or hit.get("content") or "",
        published=hit.get("published_date") or "",
    )


def bill(raw: Raw, otherwise: Bill = UNKNOWN) -> Bill:
    used = number(raw.find("usage", "credits"))
    return otherwise if used is None else credits(used)


def country(code: str) -> Settings | None:
    return {"country": COUNTRY_NAMES[code]} if code in COUNTRY_NAMES else None


BASIC = {"search_depth": "basic", "max_results": 10}
ADVANCED = {**BASIC, "search_depth": "advanced"}
ANSWER = {**BASIC, "include_answer": True}


def listed(settings: Settings) -> Bill:
    return credits(2 if settings.get("search_depth") == "advanced" else 1)


quick = partial(
    Preset, estimate=listed, limit=Limit(1500), takes={"country": country, "language": lambda code: {"language": code}}
)

PRESETS = (
    quick("tavily_basic", TAVILY, "search", search, BASIC, credits(1)),
    quick("tavily_advanced", TAVILY, "search", search, ADVANCED, credits(2)),
    quick("tavily", TAVILY, "answer", answer, ANSWER, credits(1), default_for=("quality",)),
    Preset(
        "tavily_research_pro",
        TAVILY,
        "answer",
        research,
        {"model": "pro", "stream": False, "citation_format": "numbered"},
        credits(250),  # The most that a job can take; the least is 15.
        timeout=3000,
        research=True,
    ),
)
