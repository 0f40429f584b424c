"""Research that could block is submitted as a job, and what was cached when it did block still serves."""

import pytest

from tests.cli.test_earlier_requests import cache
from tests.support.adapters import QUESTION, ask
from tests.support.server import eventually, example

QUEUED = {"id": "resp_1", "status": "queued", "output": []}
JOBS = {  # The vendor; its replies to the submission, while it works and at the end; where it is polled; the cost.
    "you_research_deep": (
        "you",
        *(example(f"you-research-{stage}") for stage in ("submitted", "pending", "completed")),
        f"/v1/research/{example('you-research-submitted')['task_id']}",
        0.1,
    ),
    "perplexity_finance_multi_step_research": (
        "perplexity",
        *(QUEUED, QUEUED | {"status": "in_progress"}, example("perplexity-finance")),
        "/v1/responses/resp_1",
        0.0418,
    ),
}


@pytest.mark.parametrize("preset", JOBS)
def test_a_killed_run_collects_its_job_and_submits_it_once(user, preset):
    vendor, submitted, running, completed, path, cost = JOBS[preset]
    server = user.vendor(vendor, lambda seen: submitted if seen.method == "POST" else running)
    user.write("q.txt", QUESTION)
    command = user.start(f"run q.txt --providers {preset} --out r")
    eventually(lambda: len(server.seen) >= 2)
    command.kill()
    server.reply = lambda seen: completed
    user(f"run q.txt --providers {preset} --out r")
    submission, *polls = server.seen
    assert submission.body["background"] is True
    assert {(seen.method, seen.path) for seen in polls} == {("GET", path)}
    [answer] = user.answers()
    assert (answer["error"], answer["cost_usd"]) == (None, cost) and answer["sources"]
    user(f"run q.txt --providers {preset} --out again")
    assert len(server.seen) == 1 + len(polls) and user.answers("again")[0]["answer"] == answer["answer"]


@pytest.mark.parametrize(("preset", "status"), list(zip(JOBS, ("failed", "cancelled"), strict=True)))
def test_a_job_that_the_vendor_gave_up_is_an_error(user, preset, status):
    vendor, submitted, running, *_ = JOBS[preset]
    user.vendor(vendor, lambda seen: submitted if seen.method == "POST" else running | {"status": status})
    assert ask(user, preset)["error"]["kind"] == "job_failed"


def test_a_reply_to_the_blocking_request_is_replayed(user):
    you = user.vendor("you", {})
    cache(user, f"{you.url}/v1/research", example("you-research-ok"), {"input": QUESTION, "research_effort": "deep"})
    answer = ask(user, "you_research_deep")
    assert (answer["cached"], answer["latency_ms"], you.seen) == (True, 900, [])


def test_a_variant_chooses_whether_to_block(user):
    you = user.vendor("you", example("you-research-ok"))
    perplexity = user.vendor("perplexity", example("perplexity-ok"))
    user.write(
        "askbench.yaml",
        """providers:
        a: {like: you_research_lite, settings: {background: false}}
        b: {like: perplexity_finance_historical_lookup, settings: {background: false, effort: low}}
        c: {like: perplexity, settings: {model: null, effort: high}}
        d: {like: perplexity, settings: {model: null, effort: xhigh, store: false}}""",
    )
    ask(user, "a b c d")
    assert you.seen[0].body["background"] is False
    modes = {seen.body["effort"]: seen.body.get("background") for seen in perplexity.seen}
    assert modes == {"low": False, "high": True, "xhigh": None}
