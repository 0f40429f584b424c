"""Anthropic's Messages API: Claude with web search as an engine, and without it for readers and judges."""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

from bench.errors import warn
from bench.records import SEARCH_FAILED, UNLOCALISED, Json, Source
from bench.run.providers.preset import Chat, Preset, Reply, Settings, answer_text, located
from bench.run.transport.exchange import FREE, Bill, Calls, ErrorRule, Raw, Request, Tokens, Vendor, billed_model
from bench.run.transport.faults import BadReply, Fault, Kind

MODEL = "claude-sonnet-5-5"
MAX_TOKENS = 16_000  # The API wants a figure, and thinking counts against it.
MAX_ROUNDS = 4  # Each round pays again for all that came before it.
UNSUPPORTED_COUNTRY = r"(?i)country code .{0,60}not supported|user_location\.country"
PARAMETERS = """
    cache_control container context_management diagnostics inference_geo mcp_servers metadata output_config service_tier
    speed stop_sequences stream system temperature thinking tool_choice top_k top_p user_location user_profile_id
    workspace_id
"""
ANTHROPIC = Vendor(
    "anthropic",
    "https://api.anthropic.com",
    ("ANTHROPIC_API_KEY",),
    errors=(
        ErrorRule(None, 400, UNSUPPORTED_COUNTRY),  # `ask` reads this one, and asks again without the country.
        ErrorRule(Kind.NO_CREDIT, None, "(enforced|contract)_spend_limit_reached"),
        ErrorRule(Kind.NO_CREDIT, 400, "credit balance|API usage limits"),
        ErrorRule(Kind.SERVER, 409),
    ),
    base_url_var="ANTHROPIC_BASE_URL",
    fees={"anthropic.web_search": 0.01},
    display_names=("Anthropic", "Claude"),
    generation=0,
    sdk="anthropic",
    parameters=PARAMETERS,
)


@dataclass(frozen=True)
class Paused:
    """A turn that Anthropic broke off, to be sent back as it is."""

    blocks: list[Json]
    rounds: int = 0
    container: str | None = None


def ask(question: str, settings: Settings, calls: Calls) -> Reply:
    asked = {"role": "user", "content": question}
    body = {**located(settings, lambda tool: tool.get("name") == "web_search"), "messages": [asked]}
    place: Json = settings.get("user_location")
    # Anthropic does not list the countries that it takes. Its refusal is free, and is cached so that a replay sees it.
    turn = calls.send(create(body), lambda raw: None if place and rejects_country(raw) else parse(Paused([]), raw))
    if turn is None:
        warn_of_country(str(place.get("country")))
        reply = ask(question, {**settings, "user_location": None}, calls)
        return replace(reply, flags=(*reply.flags, UNLOCALISED))
    while isinstance(turn, Paused):
        resumed = {**body, "messages": [asked, {"role": "assistant", "content": turn.blocks}]}
        resumed |= {"container": turn.container} if turn.container else {}
        turn = calls.send(create(resumed), partial(parse, turn))
    return turn


def rejects_country(raw: Raw) -> bool:
    return raw.status == 400 and bool(re.search(UNSUPPORTED_COUNTRY, raw.text))


@cache  # So that it is said once.
def warn_of_country(country: str) -> None:
    warn(f"Claude's search does not take the country {country}. It is asked without, and flagged {UNLOCALISED}.")


def parse(before: Paused, raw: Raw) -> Reply | Paused:
    if rejects_country(raw):  # The user's own settings put this country inside the tool.
        raise Fault(Kind.REJECTED, raw.error_message)
    blocks, rounds = [*before.blocks, *content(raw)], before.rounds + 1
    if raw.json["stop_reason"] == "pause_turn":
        if rounds == MAX_ROUNDS:
            raise Fault(Kind.TRUNCATED, f"the model was still searching after {rounds} rounds")
        return Paused(blocks, rounds, raw.find("container", "id") or before.container)
    passages = answering(blocks)
    outcomes = [block["content"] for block in blocks if block["type"] == "web_search_tool_result"]
    results = [outcome for outcome in outcomes if isinstance(outcome, list)]  # A failed search gives an object.
    searches = [block for block in blocks if block["type"] == "server_tool_use" and block["name"] == "web_search"]
    return Reply(
        sources([block for passage in passages for block in passage], [hit for hits in results for hit in hits]),
        answer_text("\n\n".join("".join(block["text"] for block in passage) for passage in passages)),
        model=raw.json.get("model"),
        queries=tuple(query for search in searches if (query := search["input"].get("query"))),
        searched=bool(results),
        flags=(SEARCH_FAILED,) if len(results) < len(outcomes) else (),
    )


def answering(blocks: list[Json]) -> list[list[Json]]:
    """The runs of text that are the answer. One that cites nothing and is followed by a tool is narration."""
    spoken = (block for block in blocks if block["type"] == "text" or block["type"].endswith(("_use", "_result")))
    runs = [list(run) for _, run in groupby(spoken, lambda block: block["type"] == "text")]
    return [
        run
        for run in runs
        if run[0]["type"] == "text" and (run is runs[-1] or any(block.get("citations") for block in run))
    ]


def sources(texts: list[Json], hits: list[Json]) -> tuple[Source, ...]:
    citations = [each for text in texts for each in text.get("citations") or [] if each.get("url")]
    titles = {page["url"]: page["title"] for page in [*citations, *hits] if page.get("title")}
    dates = {hit["url"]: hit["page_age"] for hit in hits if hit.get("page_age")}
    quotes: dict[str, list[str]] = {}
    for citation in citations:
        quotes.setdefault(citation["url"], []).append(citation.get("cited_text") or "")
    return tuple(
        Source(
            url,
            titles.get(url, ""),
            "\n".join(dict.fromkeys(quotes.get(url, []))),
            cited=url in quotes,
            published=dates.get(url) or "",
        )
        for url in dict.fromkeys(page["url"] for page in [*citations, *hits])
    )


def create(body: Settings) -> Request:
    return Request("POST", "/v1/messages", body, bill=lambda raw: bill(raw, body["model"]))


def chat_request(model: str, prompt: str, schema: Json) -> Request:
    body: Json = {"model": model, "max_tokens": MAX_TOKENS, "messages": [{"role": "user", "content": prompt}]}
    if schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return create(body)


def content(raw: Raw) -> list[Json]:
    """The blocks of a message that was neither refused nor cut short."""
    blocks, stop = raw.find("content"), raw.find("stop_reason")
    if not isinstance(blocks, list):
        raise BadReply(f"the reply is not a message ({raw.error_message})")
    if stop == "refusal":
        raise Fault(Kind.REFUSED, f"the model refused: {raw.find('stop_details', 'category') or 'no reason given'}")
    if stop in ("max_tokens", "model_context_window_exceeded"):
        raise Fault(Kind.TRUNCATED, "the model ran out of tokens")
    if stop not in ("end_turn", "stop_sequence", "pause_turn"):
        raise BadReply(f"the model stopped with {stop!r}")
    return blocks


def chat_text(raw: Raw) -> str:
    return "".join(block["text"] for block in content(raw) if block["type"] == "text")


def bill(raw: Raw, model: str) -> Bill:
    if rejects_country(raw):
        return FREE
    usage = raw.json["usage"]
    read, written = (int(usage.get(f"cache_{part}_input_tokens") or 0) for part in ("read", "creation"))
    prompt = int(usage["input_tokens"]) + read + written  # Anthropic's own figure leaves the cached parts out.
    searches = int(raw.find("usage", "server_tool_use", "web_search_requests") or 0)
    served = billed_model(model, raw.find("model"))
    used = Tokens("anthropic", served, prompt, int(usage["output_tokens"]), read, written)
    return Bill({"anthropic.web_search": searches} if searches else {}, used)


CHAT = Chat(ANTHROPIC, chat_request, chat_text, priced_as="anthropic")
PRESETS = (
    Preset(
        "claude",
        ANTHROPIC,
        "answer",
        ask,
        {
            "model": MODEL,
            "max_tokens": MAX_TOKENS,
            # Later versions of the tool filter results with code, and are reported to give no citations.
            "tools": [{"type": "web_search_20250305", "name": "web_search", "max_uses": 5}],
        },
        Bill({"anthropic.web_search": 2}, Tokens("anthropic", MODEL, input=25_000, output=800)),
        timeout=300,
        default_for=("visibility",),
        takes={
            "instruction": lambda line: {"system": line},
            "country": lambda code: {"user_location": {"type": "approximate", "country": code}},
        },
    ),
)
