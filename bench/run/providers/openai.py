"""OpenAI: the Responses API with web search as an engine, and chat completions for readers and judges."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bench.records import SEARCH_FAILED, Json, Source
from bench.run.providers.preset import Chat, Preset, Reply, Settings, answer_text, list_at, located
from bench.run.transport.exchange import Bill, Calls, ErrorRule, Raw, Request, Tokens, Vendor, billed_model
from bench.run.transport.faults import BadReply, Fault, Kind
from bench.run.transport.flex import FlexApi
from bench.run.transport.prices import lists_flex

NO_CREDIT = "insufficient_quota|credit_balance_exhausted|billing_not_active|_(usage|spend)_limit_exceeded"
PARAMETERS = """
    access_programs background background_options context_management conversation image include instructions
    max_output_tokens max_tool_calls metadata moderation parallel_tool_calls previous_response_id prompt
    prompt_cache_key prompt_cache_options prompt_cache_retention reasoning safety_identifier service_tier
    storage_routing stream stream_options temperature text tool_choice top_logprobs top_p truncation user user_location
"""
OPENAI = Vendor(
    "openai",
    "https://api.openai.com/v1",
    ("OPENAI_API_KEY",),
    errors=(ErrorRule(Kind.NO_CREDIT, 429, NO_CREDIT), ErrorRule(Kind.SERVER, 409)),
    base_url_var="OPENAI_BASE_URL",
    fees={"openai.web_search": 0.01},
    display_names=("OpenAI", "ChatGPT"),
    generation=0,
    sdk="openai",
    parameters=PARAMETERS,
)
MODEL = "gpt-6-luna"
FAILURES = {
    "server_error": Kind.SERVER,
    "rate_limit_exceeded": Kind.RATE_LIMIT,
    "invalid_prompt": Kind.REFUSED,
    "bio_policy": Kind.REFUSED,
}


def ask(question: str, settings: Settings, calls: Calls) -> Reply:
    body = {**located(settings, lambda tool: tool["type"].startswith("web_search")), "input": question}
    request = Request("POST", "/responses", body, bill=lambda raw: bill(raw, settings["model"]))
    return calls.send(request, lambda raw: parse_response(raw, sources))


def parse_response(raw: Raw, sources: Callable[[list[Json], list[Json]], tuple[Source, ...]]) -> Reply:
    """Read a reply in the Responses format. `sources` gets the citations and the pages that the searches saw."""
    check_status(raw)
    output = list_at(raw.json, "output")
    messages = [item["content"] for item in answering(output)]
    parts = [part for message in messages for part in message]
    if refusals := [part["refusal"] for part in parts if part["type"] == "refusal"]:
        raise Fault(Kind.REFUSED, f"the model refused: {refusals[0]}")
    steps = web_steps(output)
    actions = [step.get("action") or {} for step in steps]
    failed = [step.get("status") == "failed" for step in steps]
    citations = [note for part in parts for note in part.get("annotations") or [] if note["type"] == "url_citation"]
    # An action that opens a page has an address of its own. A feed, such as the weather, has none.
    seen = [page for action in actions for page in [*(action.get("sources") or []), action] if page.get("url")]
    return Reply(
        sources(citations, seen),
        answer_text("\n\n".join("".join(part["text"] for part in message) for message in messages)),
        model=raw.json.get("model"),
        queries=tuple(query for action in actions for query in action.get("queries") or [action.get("query")] if query),
        searched=not all(failed),
        flags=(SEARCH_FAILED,) if any(failed) else (),
    )


def check_status(raw: Raw) -> None:
    status = raw.json.get("status")
    if status == "failed":
        kind = FAILURES.get(raw.find("error", "code"), Kind.REJECTED)
        raise Fault(kind, f"the response failed: {raw.find('error', 'message') or 'no reason given'}")
    if status == "incomplete":
        reason = raw.find("incomplete_details", "reason") or "no reason given"
        raise Fault(Kind.REFUSED if reason == "content_filter" else Kind.TRUNCATED, f"the model stopped: {reason}")
    if status not in ("completed", None):
        raise BadReply(f"unknown response status {status!r}")


def web_steps(output: list[Json]) -> list[Json]:
    return [item for item in output if item["type"] == "web_search_call"]


def answering(output: list[Json]) -> Iterator[Json]:
    """The messages of the answer. One with no phase and no citation that comes before a search is narration."""
    for at, item in enumerate(output):
        if item["type"] != "message" or item.get("phase") == "commentary":
            continue
        if item.get("phase") or not web_steps(output[at:]) or any(part.get("annotations") for part in item["content"]):
            yield item


def sources(citations: list[Json], seen: list[Json]) -> tuple[Source, ...]:
    found: dict[str, Source] = {}
    for pages, is_cited in ((citations, True), (seen, False)):
        for page in pages:
            found.setdefault(untagged(page["url"]), Source(page["url"], page.get("title") or "", cited=is_cited))
    return tuple(found.values())


def untagged(url: str) -> str:
    """The address without the tag that only citations carry."""
    return re.sub(r"[?&]utm_source=(openai|chatgpt\.com)\b", "", url)


def bill(raw: Raw, model: str) -> Bill:
    searches = raw.find("tool_usage", "web_search", "num_requests")
    searches = count_searches(raw) if searches is None else searches
    used = replace(tokens(raw, "openai", billed_model(model, raw.find("model"))), tier=tier_of(raw))
    return Bill({"openai.web_search": int(searches)} if searches else {}, used)


def count_searches(raw: Raw) -> int:
    """The searches that are billed. A failed search is free, and so is opening a page."""
    done = (step.get("action") or {} for step in web_steps(raw.json["output"]) if step.get("status") != "failed")
    return sum(action.get("type", "search") == "search" for action in done)


def tokens(raw: Raw, vendor: str, model: str, read: str = "input", written: str = "output") -> Tokens:
    """The tokens that a reply used. `read` and `written` begin the names of the fields, which differ by API."""
    usage = raw.json["usage"]
    details = usage.get(f"{read}_tokens_details") or {}
    cache_read, cache_write = (int(details.get(name) or 0) for name in ("cached_tokens", "cache_write_tokens"))
    return Tokens(vendor, model, int(usage[f"{read}_tokens"]), int(usage[f"{written}_tokens"]), cache_read, cache_write)


def tier_of(raw: Raw) -> str:
    return str(raw.find("service_tier") or "").lower()


def chat_request(model: str, prompt: str, schema: Json) -> Request:
    # It has no optional parameter, because each is refused by some model.
    body: Json = {"model": model, "messages": [{"role": "user", "content": prompt}]}
    if schema:
        named = {"name": "verdict", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    used = partial(tokens, vendor="openai", model=model, read="prompt", written="completion")
    return Request(
        "POST", "/chat/completions", body, bill=lambda raw: Bill(tokens=replace(used(raw), tier=tier_of(raw)))
    )


def chat_text(raw: Raw) -> str:
    choice = raw.json["choices"][0]
    message, finish = choice["message"], choice.get("finish_reason")
    if message.get("refusal") or finish == "content_filter":
        raise Fault(Kind.REFUSED, f"the model refused: {message.get('refusal') or finish}")
    if finish == "length":
        raise Fault(Kind.TRUNCATED, "the model ran out of tokens")
    content = message["content"] or ""
    if not isinstance(content, str):
        raise BadReply("the message is not text")
    return content


CHAT = Chat(OPENAI, chat_request, chat_text, priced_as="openai")
FLEX_API = FlexApi("service_tier", partial(lists_flex, "openai"), tier_of, busy_statuses=(429,))
PRESETS = (
    Preset(
        "openai",
        OPENAI,
        "answer",
        ask,
        {
            "model": MODEL,
            "store": False,
            # With no location at all, OpenAI assumes the United States.
            "tools": [{"type": "web_search", "user_location": {"type": "approximate"}}],
            "include": ["web_search_call.action.sources"],
        },
        Bill({"openai.web_search": 2}, Tokens("openai", MODEL, input=16_000, output=800)),
        timeout=300,
        default_for=("visibility",),
        takes={
            "instruction": lambda line: {"instructions": line},
            "country": lambda code: {"user_location": {"type": "approximate", "country": code}},
        },
    ),
)
