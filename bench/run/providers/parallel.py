"""Parallel: search, and polled task runs."""

from dataclasses import replace

from bench.records import SHORTENED, Json, Source
from bench.run.providers.preset import Limit, Preset, Reply, Settings, answer_text, is_job_done, list_at, submit_job
from bench.run.transport.exchange import FREE, UNKNOWN, Auth, Bill, Calls, ErrorRule, Raw, Request, Vendor, number
from bench.run.transport.faults import Kind

LONGEST_QUERY = Limit(200)
LONGEST_OBJECTIVE = Limit(5000)
LONGEST_INPUT = Limit(14_900)  # It shares 15,000 characters with the task's spec.
INCLUDED_RESULTS = 10
SEARCH_FEES = {"turbo": "quick_search", "fast": "quick_search", "basic": "search", "advanced": "search"}
PARAMETERS = """
    mode objective advanced_settings client_model max_chars_total session_id processor task_spec source_policy metadata
    mcp_servers enable_events memory_scope_key previous_interaction_id webhook
"""
PARALLEL = Vendor(
    "parallel",
    "https://api.parallel.ai",
    ("PARALLEL_API_KEY",),
    Auth("x-api-key"),
    errors=(
        ErrorRule(Kind.REJECTED, 403),  # The key is good, but the processor is not allowed.
        ErrorRule(Kind.SERVER, 409),  # A transient conflict, which Parallel's own client retries.
    ),
    base_url_var="PARALLEL_BASE_URL",
    fees={
        "parallel.search": 0.005,
        "parallel.quick_search": 0.001,
        "parallel.extra_result": 0.001,
        "parallel.task_lite": 0.005,
        "parallel.task_base": 0.01,
        "parallel.task_core": 0.025,
        "parallel.task_pro": 0.1,
        "parallel.task_ultra": 0.3,
    },
    generation=0,
    parameters=PARAMETERS,
)


def search(question: str, settings: Settings, calls: Calls) -> Reply:
    """Parallel ranks and excerpts its results by the objective, so the question goes as that too."""
    return search_by_query(question, {**objective(question), **settings}, calls)


def objective(question: str) -> Settings:
    return {"objective": LONGEST_OBJECTIVE.shorten(question)}


def search_by_query(question: str, settings: Settings, calls: Calls) -> Reply:
    query = LONGEST_QUERY.shorten(question)
    shortened = query != question
    body = {"search_queries": [query], **(objective(question) if shortened else {}), **settings}
    reply = calls.send(Request("POST", "/v1/search", body, bill=lambda raw: search_bill(settings)), parse_search)
    return replace(reply, flags=(SHORTENED,)) if shortened else reply


def parse_search(raw: Raw) -> Reply:
    return Reply(tuple(map(source, list_at(raw.json, "results"))))


def search_bill(settings: Settings) -> Bill:
    name = SEARCH_FEES.get(settings.get("mode", "advanced"))
    if name is None:
        return UNKNOWN
    extra = (number(settings.get("advanced_settings", {}).get("max_results")) or 0) - INCLUDED_RESULTS
    return PARALLEL.bill(name, extra_result=extra)


def task(question: str, settings: Settings, calls: Calls) -> Reply:
    run = submit_job(calls, "/v1/tasks/runs", {"input": question, **settings}, "run_id")
    # The result could be awaited directly, but its 404 does not tell a failed run from an unknown one, or say why.
    calls.poll(Request("GET", run, bill=FREE), parse_run)
    price = PARALLEL.bill(f"task_{settings.get('processor')}")
    return calls.send(Request("GET", f"{run}/result", bill=price), parse_result)


def parse_run(raw: Raw) -> bool | None:
    running, failed = ("queued", "running", "cancelling"), ("failed", "cancelled", "action_required")
    return True if is_job_done(raw, running, failed) else None


def parse_result(raw: Raw) -> Reply:
    output = raw.json["output"]
    citations = (citation for field in list_at(output, "basis") for citation in field.get("citations") or [])
    return Reply(tuple(map(source, citations)), answer_text(output["content"], structured=output["type"] == "json"))


def source(hit: Json) -> Source:
    return Source(
        hit["url"],
        hit.get("title") or "",
        "\n".join(hit.get("excerpts") or []),
        published=hit.get("publish_date") or "",
    )


LOCALE = {"country": lambda code: {"advanced_settings": {"location": code}}}

PRESETS = (
    Preset(
        "parallel_search_basic",
        PARALLEL,
        "search",
        search,
        {"mode": "basic", "advanced_settings": {"max_results": 10}},
        PARALLEL.bill("search"),
        estimate=search_bill,
        takes=LOCALE,
        earlier_ask=search_by_query,
    ),
    *(
        Preset(
            f"parallel_{processor}",
            PARALLEL,
            "answer",
            task,
            # Without this spec, the processor invents a schema and answers in JSON.
            {"processor": processor, "task_spec": {"output_schema": {"type": "text"}}},
            PARALLEL.bill(f"task_{processor}"),
            estimate=lambda settings: PARALLEL.bill(f"task_{settings.get('processor')}"),
            timeout=3000,
            research=True,
            limit=LONGEST_INPUT,
            takes=LOCALE,
        )
        for processor in ("pro", "ultra")
    ),
)
