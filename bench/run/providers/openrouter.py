"""OpenRouter: many makers' models behind one key, as engines with their own search, and as readers and judges."""

from contextlib import suppress
from dataclasses import replace

from bench.records import OTHER_SEARCH, SOURCES_MISSING, Json, Source
from bench.run.providers import gemini, openai
from bench.run.providers.preset import Chat, Preset, Reply, Settings, Workspace, answer_text, list_at
from bench.run.transport.exchange import Bill, Calls, ErrorRule, Raw, Request, Tokens, Vendor, number
from bench.run.transport.faults import BadReply, Fault, Kind
from bench.run.transport.prices import price
from bench.text.visible import linked_urls

SEARCH = "openrouter:web_search"
WITHOUT_COUNTRY = ("google", "x-ai")  # These makers' own searches take none.
PARAMETERS = """
    frequency_penalty max_completion_tokens max_tokens metadata models parallel_tool_calls plugins presence_penalty
    provider reasoning reasoning_effort response_format seed service_tier stop temperature tool_choice top_k top_p user
"""


def classify(raw: Raw) -> Fault | None:
    """A model's host can fail after HTTP 200 has been sent. The error's own code then stands for the status."""
    error = raw.find("error") or raw.find("choices", 0, "error")
    if raw.usual_fault or not isinstance(error, dict) or number(raw.find("usage", "cost")):
        return raw.usual_fault
    code = error.get("code")
    status = code if isinstance(code, int) and code >= 400 else 502
    usual = Raw(status, str(error.get("message") or "")).usual_fault
    return Fault(Kind.REJECTED, usual.message) if usual and status == 403 else usual


OPENROUTER = Vendor(
    "openrouter",
    "https://openrouter.ai/api/v1",
    ("OPENROUTER_API_KEY",),
    classify=classify,
    errors=(
        ErrorRule(Kind.NO_CREDIT, 403, "(?i)limit exceeded"),  # The limit that was set on the key.
        ErrorRule(Kind.REJECTED, 403),  # Moderation blocks one question, so the others go on. A bad key is a 401.
    ),
    fees={"openrouter.web_search": 0.01},
    display_names=("OpenRouter",),
    generation=3,
    parameters=PARAMETERS,
)


def ask(question: str, settings: Settings, calls: Calls) -> Reply:
    body = dict(settings)
    tools = body.get("tools") or []
    if place := body.pop("user_location", None):
        body["tools"] = [located(tool, place) if tool["type"] == SEARCH else tool for tool in tools]
    system = [{"role": "system", "content": line}] if (line := body.pop("instruction", None)) else []
    body["messages"] = [*system, {"role": "user", "content": question}]
    reply = calls.send(Request("POST", "/chat/completions", body, bill=bill), parse)
    if len(tools) > 1:  # OpenRouter's count of the tools that it ran does not say which they were.
        reply = replace(reply, flags=tuple(flag for flag in reply.flags if flag != OTHER_SEARCH))
    return gemini.resolved(reply, calls)


def located(tool: Json, place: Json) -> Json:
    return {**tool, "parameters": {**tool.get("parameters", {}), "user_location": place}}


def parse(raw: Raw) -> Reply:
    answer = answer_text(text(raw))
    found = sources(list_at(raw.json["choices"][0]["message"], "annotations", optional=True), answer)
    flags = [SOURCES_MISSING] if found and not any(source.cited for source in found) else []
    if tool_use(raw, "tool_calls_executed"):  # A model's own search is not counted there.
        flags.append(OTHER_SEARCH)
    searched = bool(found or tool_use(raw, "web_search_requests"))
    return Reply(found, answer, model=raw.json.get("model"), searched=searched, flags=tuple(flags))


def text(raw: Raw) -> str:
    error = raw.find("error") or raw.find("choices", 0, "error")
    if error or raw.find("choices", 0, "finish_reason") == "error":
        raise BadReply(f"the model failed midway: {error or 'no message'}")
    return openai.chat_text(raw)


def sources(annotations: list[Json], answer: str) -> tuple[Source, ...]:
    """Pages that were only retrieved are listed too. One is cited if it spans or backs some text, or is linked."""
    linked = set(map(openai.untagged, linked_urls(answer)))
    found = []
    for note in (note for note in annotations if note["type"] in ("url_citation", "web_search_citation")):
        page = note[note["type"]]
        has_span = (page.get("end_index") or 0) > (page.get("start_index") or 0)
        is_cited = has_span or note["type"] == "web_search_citation" or openai.untagged(page["url"]) in linked
        excerpt = page.get("content") or page.get("cited_text") or ""
        found.append(Source(page["url"], page.get("title") or "", excerpt, is_cited))
    by_url: dict[str, Source] = {}
    for source in sorted(found, key=lambda source: not source.cited):
        by_url.setdefault(openai.untagged(source.url), source)
    return tuple(by_url.values())


def tool_use(raw: Raw, name: str) -> float:
    counts = (number(raw.find("usage", part, name)) for part in ("server_tool_use_details", "server_tool_use"))
    return next(filter(None, counts), 0)


def bill(raw: Raw) -> Bill:
    """Only OpenRouter's own figure will do, as the price depends on the host that it chose."""
    searches, used, usd = tool_use(raw, "web_search_requests"), None, number(raw.find("usage", "cost"))
    with suppress(KeyError):
        used = openai.tokens(raw, "", "", read="prompt", written="completion")
    if usd is not None and raw.find("usage", "is_byok"):  # With the user's own key, the maker bills the tokens.
        usd += number(raw.find("usage", "cost_details", "upstream_inference_cost")) or 0
    return Bill({"openrouter.web_search": searches} if searches else {}, used, usd, known=False)


def for_its_model(preset: Preset, workspace: Workspace) -> Preset:
    """The estimate, and whether a country reaches the search, depend on the model."""
    model = str(preset.settings.get("model")).removeprefix("~")
    maker, _, name = model.partition("/")
    listings = (("openrouter", model), (maker, name), (maker, name.replace(".", "-")))
    bills = [typical(*listing) for listing in listings]
    estimate = next((each for each in bills if price(each, OPENROUTER.fees) is not None), bills[0])
    takes = {trait: how for trait, how in preset.takes.items() if trait != "country" or maker not in WITHOUT_COUNTRY}
    return replace(preset, typical=estimate, takes=takes)


def typical(priced_as: str, model: str) -> Bill:
    return Bill({"openrouter.web_search": 2}, Tokens(priced_as, model, input=16_000, output=800))


def chat_request(model: str, prompt: str, schema: Json) -> Request:
    """The same request as to a server of the user's own at this address, so that its cached replies still serve."""
    return replace(openai.chat_request(model, prompt, schema), bill=bill)


CHAT = Chat(OPENROUTER, chat_request, text, priced_as="openrouter")
PRESETS = (
    Preset(
        "openrouter",
        OPENROUTER,
        "answer",
        ask,
        # Left to itself, OpenRouter gives Exa's results to a model that has no search of its own.
        {"model": f"openai/{openai.MODEL}", "tools": [{"type": SEARCH, "parameters": {"engine": "native"}}]},
        typical("openai", openai.MODEL),
        timeout=300,
        default_for=("visibility",),
        takes={
            "instruction": lambda line: {"instruction": line},
            "country": lambda code: {"user_location": {"type": "approximate", "country": code}},
        },
        prepare=for_its_model,
    ),
)
