"""Perplexity: its Search API, its Agent API, and the deprecated Sonar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from bench.records import SOURCES_MISSING, Json, Source
from bench.run.providers.locales import nearest_language
from bench.run.providers.perplexity_markers import read_markers
from bench.run.providers.preset import Preset, Reply, Settings, answer_text, list_at, overlaid
from bench.run.transport.exchange import (
    FREE,
    Bill,
    Calls,
    ErrorRule,
    Raw,
    Request,
    Tokens,
    Vendor,
    billed_model,
    number,
)
from bench.run.transport.faults import BadReply, Fault, Kind
from bench.text.thinking import without_thinking
from bench.text.visible import linked_urls

ASK_FOR_MARKERS = "Mark each claim with the ids of the search results that support it, in square brackets: [1][2]."
SONAR_SUCCESSOR = (
    "Use the Agent API preset `perplexity`; for deep research, a variant of it with `model: null, effort: high`."
)
TOOL_RESULTS = ("search_results", "fetch_url_results", "finance_results")
RESEARCH_EFFORTS = ("high", "xhigh")
SONAR_CLOSED = f"Perplexity has closed Sonar to this account (chat_completions_not_available). {SONAR_SUCCESSOR}"

PARAMETERS = """
    background effort instructions language_preference models preset previous_response_id profile prompt_cache_key
    response_format service_tier skills step_budget_reminder store stream temperature tool_choice top_p user_location
    country display_server_time last_updated_after_filter last_updated_before_filter max_tokens max_tokens_per_page
    search_after_date_filter search_before_date_filter search_context_size search_domain_filter search_language_filter
    search_mode search_recency_filter search_type disable_search enable_search_classifier frequency_penalty
    image_domain_filter image_format_filter num_search_results presence_penalty return_images return_related_questions
    safe_search stop top_k web_search_options
"""
PERPLEXITY = Vendor(
    "perplexity",
    "https://api.perplexity.ai",
    ("PERPLEXITY_API_KEY",),
    errors=(
        ErrorRule(Kind.NO_CREDIT, None, "insufficient_quota"),  # It comes as a 401, like a bad key.
        ErrorRule(Kind.RETIRED, 403, "chat_completions_not_available", SONAR_CLOSED),
    ),
    base_url_var="PERPLEXITY_BASE_URL",
    fees={
        "perplexity.search": 0.005,
        "perplexity.fast_search": 0.001,
        "perplexity.web_search": 0.0025,
        "perplexity.finance_search": 0.005,
        "perplexity.fetch_url": 0.0005,
    },
    generation=0,
    parameters=PARAMETERS,
)


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    fee = "perplexity.fast_search" if settings.get("search_type") == "fast" else "perplexity.search"
    return calls.send(Request("POST", "/search", {"query": question, **settings}, bill=Bill({fee: 1})), parse_search)


def parse_search(raw: Raw) -> Reply:
    return Reply(tuple(map(source, list_at(raw.json, "results"))))


def engine(question: str, settings: Settings, calls: Calls) -> Reply:
    """Require a search and ask for markers, because by default the model may skip either."""
    must_search = {"tool_choice": "required"} if can_search(settings) else {}
    line = settings.get("instructions")
    marking = {"instructions": asking_for_markers(line, settings)} if line else {}
    return agent(question, {**must_search, **settings, **marking}, calls)


def can_search(settings: Settings) -> bool:
    return any(map(is_web_search, settings.get("tools") or []))


def asking_for_markers(line: str, settings: Settings) -> str:
    return f"{line}\n{ASK_FOR_MARKERS}" if can_search(settings) else line


def agent(question: str, settings: Settings, calls: Calls, *, research: bool = False) -> Reply:
    """Research is a job to poll, unless the setting `background` is false, or `store` forbids keeping its result."""
    body = {"input": question, **settings}
    # The location belongs inside the search tool. It is a setting of its own so as not to replace the list of tools.
    if (location := body.pop("user_location", None)) and "tools" in body:
        located = {"user_location": location}
        body["tools"] = [overlaid(tool, located) if is_web_search(tool) else tool for tool in body["tools"]]
    bill = partial(agent_bill, settings)
    is_long = research or settings.get("effort") in RESEARCH_EFFORTS
    blocking = Request("POST", "/v1/agent", body, bill=bill, once=is_long)
    if not settings.get("background", is_long and settings.get("store") is not False):
        return calls.send(blocking, parse_agent)
    submit = replace(
        blocking,
        body={**body, "background": True},
        bill=lambda raw: FREE if is_running(raw) else bill(raw),
        once=True,
        stands_for=blocking,
    )
    outcome = calls.send(submit, lambda raw: parse_job(raw) or quote(raw.json["id"], safe=""))
    if isinstance(outcome, Reply):
        return outcome
    return calls.poll(Request("GET", f"/v1/responses/{outcome}", bill=bill), parse_job)


def is_running(raw: Raw) -> bool:
    return raw.find("status") in ("queued", "in_progress")


def parse_job(raw: Raw) -> Reply | None:
    return None if is_running(raw) else parse_agent(raw)


def is_web_search(tool: Json) -> bool:
    return isinstance(tool, Mapping) and tool.get("type") == "web_search"


def parse_agent(raw: Raw) -> Reply:
    require_completed(raw)
    output = list_at(raw.json, "output")
    messages = [item for item in output if item["type"] == "message"]
    parts = messages[-1]["content"] if messages else []  # Earlier messages only tell of the work in progress.
    hits = gathered(output, "search_results", "results")
    annotated = [note for part in parts for note in part.get("annotations") or [] if note.get("url")]
    unnumbered = [
        *map(source, gathered(output, "fetch_url_results", "contents")),
        *(
            Source(url, text=result.get("content") or "")
            for result in gathered(output, "finance_results", "results")
            for url in result.get("sources") or []
        ),
        *map(source, annotated),
    ]
    reply = Reply(
        joined(list(map(source, hits)), unnumbered),
        "".join(part["text"] for part in parts if part["type"] == "output_text"),
        model=raw.find("model"),
        queries=tuple(gathered(output, "search_results", "queries")),
        searched=used_tools(raw),
    )
    # With no search to choose from, the answer rests on the data that the model asked for, which has no ids.
    used = [note["url"] for note in annotated] if hits or annotated else [each.url for each in unnumbered]
    return with_citations(reply, positions_by_id(hits), set(used))


def require_completed(raw: Raw) -> None:
    status = raw.find("status")
    if status in ("failed", "cancelled"):
        raise Fault(Kind.JOB_FAILED, f"Perplexity gave up: {raw.find('error', 'message') or 'no message'}")
    if status == "incomplete":
        reason = raw.find("incomplete_details", "reason") or "no reason"
        raise Fault(Kind.TRUNCATED, f"the answer was cut off: {reason}")
    if status != "completed":
        raise BadReply(f"the reply is not a completed answer ({raw.error_message})")


def gathered(output: list[Json], item_type: str, field: str) -> list[Json]:
    return [each for item in output if item["type"] == item_type for each in item.get(field) or []]


def used_tools(raw: Raw) -> bool:
    return any(item["type"] in TOOL_RESULTS for item in raw.json["output"])


def positions_by_id(hits: list[Json]) -> dict[int, int]:
    """Where each id's result is stored, counted from 1. An id that names two different pages leads nowhere."""
    positions: dict[int, int] = {}
    ambiguous = set()
    for position, hit in enumerate(hits, 1):
        marker = int(hit.get("id", position))
        first = positions.setdefault(marker, position)
        if hits[first - 1]["url"] != hit["url"]:
            ambiguous.add(marker)
    return {marker: position for marker, position in positions.items() if marker not in ambiguous}


def sonar(question: str, settings: Settings, calls: Calls) -> Reply:
    body = {"messages": [{"role": "user", "content": question}], **settings}
    request = Request("POST", "/chat/completions", body, bill=partial(sonar_bill, settings), once=True)
    return calls.send(request, parse_sonar)


def parse_sonar(raw: Raw) -> Reply:
    choice = list_at(raw.json, "choices")[0]
    if choice.get("finish_reason") == "length":
        raise Fault(Kind.TRUNCATED, "the answer was cut off at the token limit")
    text = choice["message"]["content"] or ""
    if isinstance(text, list):
        text = "".join(chunk["text"] for chunk in text if chunk["type"] == "text")
    found = list(map(source, raw.find("search_results") or []))
    by_url = {each.url: each for each in found}
    numbered = [by_url.get(url, Source(url)) for url in raw.find("citations") or []] or found
    searched = bool(numbered or raw.find("usage", "num_search_queries"))
    reply = Reply(joined(numbered, found), text, model=raw.find("model"), searched=searched)
    return with_citations(reply, {n: n for n in range(1, len(numbered) + 1)}, set())


def source(hit: Json) -> Source:
    return Source(hit["url"], hit.get("title") or "", hit.get("snippet") or "", published=hit.get("date") or "")


def joined(numbered: Sequence[Source], others: Sequence[Source]) -> tuple[Source, ...]:
    """The numbered sources in their own order, which markers rely on, and then each page not yet among them."""
    sources = list(numbered)
    for other in others:
        if all(other.url != known.url for known in sources):
            sources.append(other)
    return tuple(sources)


def with_citations(reply: Reply, positions: Mapping[int, int], cited_urls: set[str]) -> Reply:
    """Make marker n mean the n-th source, and tell the sources that are cited from those only retrieved."""
    text, cited, has_lost_markers = read_markers(without_thinking(reply.answer), positions, len(reply.sources))
    linked = {*cited_urls, *linked_urls(text)}
    cited |= {position for position, each in enumerate(reply.sources, 1) if each.url in linked}
    return replace(
        reply,
        answer=answer_text(text),
        sources=tuple(replace(each, cited=at in cited) for at, each in enumerate(reply.sources, 1)),
        flags=(SOURCES_MISSING,) if reply.searched and (has_lost_markers or not cited) else (),
    )


def agent_bill(settings: Settings, raw: Raw) -> Bill:
    fast = any(is_web_search(tool) and tool.get("search_type") == "fast" for tool in settings.get("tools") or [])
    names = {"search_web": "fast_search" if fast else "web_search"}
    tools = raw.find("usage", "tool_calls_details") or {}
    counts = {tool: number(raw.find("usage", "tool_calls_details", tool, "invocation")) for tool in tools}
    fees = {f"perplexity.{names.get(tool, tool)}": count for tool, count in counts.items() if count}
    used = tokens_used(settings, raw, "input_tokens", "output_tokens")
    # List prices will do only if the reply counts its tokens, and the calls of any tool that it used.
    itemised = used is not None and None not in counts.values() and (bool(fees) or not used_tools(raw))
    return Bill(fees, used, reported_cost(raw), known=itemised)


def sonar_bill(settings: Settings, raw: Raw) -> Bill:
    """Sonar also charges for requests, citations and reasoning, so only its own total will do."""
    used = tokens_used(settings, raw, "prompt_tokens", "completion_tokens")
    return Bill(tokens=used, usd=reported_cost(raw), known=False)


def reported_cost(raw: Raw) -> float | None:
    return number(raw.find("usage", "cost", "total_cost"))


def tokens_used(settings: Settings, raw: Raw, input_field: str, output_field: str) -> Tokens | None:
    read, written = number(raw.find("usage", input_field)), number(raw.find("usage", output_field))
    if read is None or written is None:
        return None
    return Tokens("perplexity", billed_model(settings.get("model", ""), raw.find("model")), int(read), int(written))


def two_letters(tag: str) -> str:
    """Perplexity takes ISO 639-1 codes only."""
    language = nearest_language(tag, {"fil": "tl"})
    return language if len(language) == 2 else ""


FINANCE_TOOLS = [{"type": "finance_search"}, {"type": "web_search"}, {"type": "fetch_url"}]
LOCALE = {
    "country": lambda code: {"user_location": {"country": code}},
    "language": lambda code: {"language_preference": code},
}
preset = partial(Preset, takes=LOCALE, spell_language=two_letters)

PRESETS = (
    preset(
        "perplexity_search",
        PERPLEXITY,
        "search",
        search,
        {"max_results": 10},
        Bill({"perplexity.search": 1}),
        takes={"country": lambda code: {"country": code}, "language": lambda code: {"search_language_filter": [code]}},
    ),
    preset(
        "perplexity",
        PERPLEXITY,
        "answer",
        engine,
        {"model": "perplexity/sonar", "tools": [{"type": "web_search"}]},
        Bill({"perplexity.web_search": 1}, Tokens("perplexity", "perplexity/sonar", input=4000, output=400)),
        timeout=180,
        default_for=("visibility", "quality"),
        note="Made to search, and asked to mark its citations. Where an answer marks none, what it cites is unknown.",
        takes={**LOCALE, "instruction": lambda line: {"instructions": line}},
        earlier_ask=agent,
        extend_instruction=asking_for_markers,
    ),
    preset(
        "perplexity_finance_historical_lookup",
        PERPLEXITY,
        "answer",
        partial(agent, research=True),
        {
            "model": "openai/gpt-5.5",
            "tools": FINANCE_TOOLS,
            "max_steps": 5,
            "max_output_tokens": 2048,
            "reasoning": {"effort": "low"},
        },
        Bill({"perplexity.finance_search": 2}, Tokens("openai", "gpt-5.5", input=15_000, output=800)),
        timeout=120,
        research=True,
    ),
    preset(
        "perplexity_finance_multi_step_research",
        PERPLEXITY,
        "answer",
        partial(agent, research=True),
        {"model": "anthropic/claude-opus-4-7", "tools": FINANCE_TOOLS, "max_steps": 10, "max_output_tokens": 4096},
        Bill({"perplexity.finance_search": 5}, Tokens("anthropic", "claude-opus-4-7", input=60_000, output=3000)),
        timeout=180,
        research=True,
    ),
    preset(
        "perplexity_sonar_deep_research_high",
        PERPLEXITY,
        "answer",
        sonar,
        {"model": "sonar-deep-research", "reasoning_effort": "high"},
        Bill(usd=1.0),  # A rough guess: the model decides how long it reasons and how often it searches.
        timeout=3000,
        research=True,
        note="Deprecated: Perplexity ended support for Sonar on 2026-09-27. Another model may answer in its name, "
        f"and some accounts are refused. {SONAR_SUCCESSOR}",
        takes={**LOCALE, "country": lambda code: {"web_search_options": {"user_location": {"country": code}}}},
    ),
)
