"""DataForSEO's scraper, which gives what the ChatGPT and Gemini apps answer, and not what their APIs do."""

from functools import partial

from bench.records import Json, Source
from bench.run.providers import openai
from bench.run.providers.locales import COUNTRY_NUMBERS, nearest_language
from bench.run.providers.preset import Limit, Preset, Reply, Settings, answer_text, list_at
from bench.run.transport.exchange import Auth, Bill, Calls, Raw, Request, Vendor, number
from bench.run.transport.faults import BadReply, Fault, Kind

OK, NO_RESULTS = 20000, 40102
# These are about the account. Any other code from 50000 up is the vendor's own fault, and one below is the request's.
ACCOUNT_FAULTS = {
    **dict.fromkeys((40100, 40104, 40201, 40204, 40207), Kind.BAD_KEY),
    **dict.fromkeys((40200, 40203, 40210), Kind.NO_CREDIT),
    **dict.fromkeys((40202, 40209), Kind.RATE_LIMIT),
}
SCRAPE_FAILED = (40101, 40103)
SPELLINGS = {"pt-br": "pt-BR", "zh-hans": "zh-CN", "zh-hant": "zh-TW"}


class EscapedLimit(Limit):
    """Leaves room for each % and +, which are sent as three characters."""

    def shorten(self, question: str) -> str:
        fitting = question[: self.chars]
        while len(escaped(fitting)) > self.chars:
            fitting = fitting[:-1]
        return question if fitting == question else Limit(len(fitting)).shorten(question)


def escaped(question: str) -> str:
    """The server decodes a keyword as if it were part of an address."""
    return question.replace("%", "%25").replace("+", "%2B")


def ask(app: str, question: str, settings: Settings, calls: Calls) -> Reply:
    path = f"/v3/ai_optimization/{app}/llm_scraper/live/advanced"
    return calls.send(Request("POST", path, [{**settings, "keyword": escaped(question)}], bill=bill), parse)


def failure(raw: Raw) -> tuple[int, str] | None:
    """The code and the message of an error. Both the reply and its task have a code, mostly under HTTP 200."""
    for place in ((), ("tasks", 0)):
        code = raw.find(*place, "status_code")
        if isinstance(code, int) and code != OK:
            return code, f"status {code}: {raw.find(*place, 'status_message') or 'no message'}"
    return None


def classify(raw: Raw) -> Fault | None:
    if not (failed := failure(raw)):
        return raw.usual_fault
    code, message = failed
    if code in ACCOUNT_FAULTS:
        return Fault(ACCOUNT_FAULTS[code], message)
    if usual := raw.usual_fault:
        return Fault(usual.kind, message)
    if code == NO_RESULTS or reported_cost(raw):  # The parser gets it, so that it is billed and is not retried.
        return None
    return Fault(Kind.SERVER if code >= 50000 or code in SCRAPE_FAILED else Kind.REJECTED, message)


def parse(raw: Raw) -> Reply:
    if failed := failure(raw):
        code, message = failed
        raise Fault(Kind.EMPTY, message) if code == NO_RESULTS else BadReply(message)
    results = list_at(list_at(raw.json, "tasks")[0], "result")
    if not results:
        raise Fault(Kind.EMPTY, "the task has no result")
    result = results[0]
    cited = [page for part in (result, *entries(result, "items")) for page in entries(part, "sources")]
    retrieved, queries = entries(result, "search_results"), entries(result, "fan_out_queries")
    return Reply(
        sources(cited, retrieved),
        answer_text(result["markdown"]),
        model=result.get("model"),
        queries=tuple(queries),
        searched=bool(cited or retrieved or queries),
    )


def entries(body: Json, name: str) -> list[Json]:
    """Any list in a reply may be null, and so may any of its entries."""
    return [entry for entry in list_at(body, name, optional=True) if entry]


def sources(cited: list[Json], retrieved: list[Json]) -> tuple[Source, ...]:
    found: dict[str, Source] = {}
    for pages, is_cited in ((cited, True), (retrieved, False)):
        for page in (page for page in pages if page.get("url")):
            text = page.get("snippet") or page.get("description") or ""
            source = Source(page["url"], page.get("title") or "", text, is_cited)
            found.setdefault(openai.untagged(page["url"]), source)
    return tuple(found.values())


def reported_cost(raw: Raw) -> float | None:
    of_task = number(raw.find("tasks", 0, "cost"))
    return number(raw.find("cost")) if of_task is None else of_task


def bill(raw: Raw) -> Bill:
    return Bill({"dataforseo.live_page": 1}, usd=reported_cost(raw))


def location(code: str) -> Settings | None:
    """Its locations are Google's, where a country is 2000 plus its ISO number."""
    if code not in COUNTRY_NUMBERS:
        return None
    return {"location_code": 2000 + COUNTRY_NUMBERS[code], "location_name": None, "location_coordinate": None}


DATAFORSEO = Vendor(
    "dataforseo",
    "https://api.dataforseo.com",
    ("DATAFORSEO_PASSWORD",),
    Auth(header="Authorization", prefix="Basic ", login_var="DATAFORSEO_LOGIN"),
    classify,
    fees={"dataforseo.live_page": 0.004},
    display_names=("DataForSEO", "ChatGPT", "Gemini"),
    generation=3,
    parameters="force_web_search language_name location_coordinate location_name tag",
)
PRESETS = tuple(
    Preset(
        name,
        DATAFORSEO,
        "answer",
        partial(ask, app),
        {"location_code": 2840, "language_code": "en"},  # A task must have both.
        DATAFORSEO.bill("live_page"),
        timeout=180,
        default_for=("visibility",),
        note="DataForSEO reads this from the consumer app, by default in the US and in English.",
        limit=EscapedLimit(2000),
        takes={"country": location, "language": lambda code: {"language_code": code, "language_name": None}},
        spell_language=partial(nearest_language, spellings=SPELLINGS),
    )
    for name, app in (("chatgpt_app", "chat_gpt"), ("gemini_app", "gemini"))
)
