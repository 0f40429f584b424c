"""OpenAI's Responses API, with web search on."""

import re
from collections.abc import Iterator

from bench.records import SEARCH_FAILED, Json, Source
from bench.run.llm.openai import OPENAI
from bench.run.providers.preset import Preset, Reply, Settings, answer_text, list_at
from bench.run.transport.exchange import Bill, Calls, Raw, Request, Tokens, billed_model
from bench.run.transport.faults import BadReply, Fault, Kind

MODEL = "gpt-6-luna"
FAILURES = {
    "server_error": Kind.SERVER,
    "rate_limit_exceeded": Kind.RATE_LIMIT,
    "invalid_prompt": Kind.REFUSED,
    "bio_policy": Kind.REFUSED,
}


def ask(question: str, settings: Settings, calls: Calls) -> Reply:
    body = {**settings, "input": question}
    # A set's country is kept beside the tools until now, or it would replace a list that the user has changed.
    if place := body.pop("user_location", None):
        body["tools"] = [
            {**tool, "user_location": place} if tool["type"].startswith("web_search") else tool
            for tool in body.get("tools", [])
        ]
    return calls.send(Request("POST", "/responses", body, bill=lambda raw: bill(raw, settings["model"])), parse)


def parse(raw: Raw) -> Reply:
    check_status(raw)
    output = list_at(raw.json, "output")
    messages = [item["content"] for item in answering(output)]
    parts = [part for message in messages for part in message]
    if refusals := [part["refusal"] for part in parts if part["type"] == "refusal"]:
        raise Fault(Kind.REFUSED, f"the model refused: {refusals[0]}")
    steps = web_steps(output)
    actions = [step.get("action") or {} for step in steps]
    failed = [step.get("status") == "failed" for step in steps]
    return Reply(
        sources(parts, actions),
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
    """The messages that are the answer. Where no phase tells, one that cites nothing before a search is narration."""
    for at, item in enumerate(output):
        if item["type"] != "message" or item.get("phase") == "commentary":
            continue
        if item.get("phase") or not web_steps(output[at:]) or any(part.get("annotations") for part in item["content"]):
            yield item


def sources(parts: list[Json], actions: list[Json]) -> tuple[Source, ...]:
    cited = [note for part in parts for note in part.get("annotations") or [] if note["type"] == "url_citation"]
    # An action that opens a page has an address of its own. A feed, such as the weather, has none.
    seen = [page for action in actions for page in [*(action.get("sources") or []), action] if page.get("url")]
    found: dict[str, Source] = {}
    for pages, is_cited in ((cited, True), (seen, False)):
        for page in pages:
            untagged = re.sub(r"[?&]utm_source=openai\b", "", page["url"])  # Only citations carry the tag.
            found.setdefault(untagged, Source(page["url"], page.get("title") or "", cited=is_cited))
    return tuple(found.values())


def bill(raw: Raw, model: str) -> Bill:
    usage = raw.json["usage"]
    details = usage.get("input_tokens_details") or {}
    tokens = Tokens(
        "openai",
        billed_model(model, raw.find("model")),
        input=int(usage["input_tokens"]),
        output=int(usage["output_tokens"]),
        cache_read=int(details.get("cached_tokens") or 0),
        cache_write=int(details.get("cache_write_tokens") or 0),
    )
    searches = raw.find("tool_usage", "web_search", "num_requests")
    if searches is None:  # Opening a page is free.
        done = (step.get("action") or {} for step in web_steps(raw.json["output"]) if step.get("status") != "failed")
        searches = sum(action.get("type", "search") == "search" for action in done)
    return Bill({"openai.web_search": int(searches)} if searches else {}, tokens)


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
        takes={
            "instruction": lambda line: {"instructions": line},
            "country": lambda code: {"user_location": {"type": "approximate", "country": code}},
        },
    ),
)
