"""--flex: readers and judges at half price."""

import re
import signal
import time

import pytest

import askbench
from bench.run.providers import openai
from bench.run.transport import flex
from bench.run.transport.accounts import open_account
from bench.run.transport.faults import Fault, Kind, NotSent
from bench.run.transport.network import Network
from tests.support import world
from tests.support.server import Response, Wire, eventually, in_turn

pytestmark = pytest.mark.heavy

GPT, GEMINI = "openai:gpt-5.4-mini", "gemini:gemini-3.8-flash"
RUN = "run towns.csv --providers tavily_basic"


def error(status, message, **more):
    return Response({"error": {"message": message, **more}}, status)


NO_CAPACITY = error(429, "Flex does not have sufficient resources available.", type="resource_unavailable")


def gpt(seen):
    return world.model(seen) | {"service_tier": seen.body.get("service_tier", "default")}


def gemini(seen, headers=None, **usage):
    said = world.model_says(seen.body["contents"][0]["parts"][0]["text"])
    candidate = {"content": {"parts": [{"text": said}]}, "finishReason": "STOP"}
    used = {"promptTokenCount": 1000, "candidatesTokenCount": 100, **usage}
    return Response({"candidates": [candidate], "usageMetadata": used}, headers=headers or {})


def gemini_as_asked(seen):
    return gemini(seen, serviceTier=seen.body.get("serviceTier", "standard"))


def billed(user, folder, *roles):
    return [row["usd"] for row in user.lines(f"{folder}/charges.jsonl") if row["billed"] and row["role"] in roles]


@pytest.fixture(autouse=True)
def one_town(user):
    user.towns(1)
    user.vendor("tavily", world.right)


@pytest.mark.parametrize(
    ("model", "reply", "field"), [(GPT, gpt, "service_tier"), (GEMINI, gemini_as_asked, "serviceTier")]
)
def test_the_tier_halves_the_bill_and_is_no_part_of_a_calls_identity(user, model, reply, field):
    server = user.vendor(model.split(":")[0], reply)
    run = f"{RUN} --reader {model} --judge {model}"
    user(f"{run} --out full")
    user(f"{run} --out full_again --flex")
    user("cache clear --all")
    user(f"{run} --out half --flex")
    user(f"{run} --out half_again")
    assert len(server.seen) == 4
    for usual, at_flex in zip(server.seen[:2], server.seen[2:], strict=True):
        assert field not in usual.body
        assert at_flex.body == usual.body | {field: "flex"}
    timeouts = [seen.headers.get("x-server-timeout") for seen in server.seen[1:3]]
    assert timeouts == [None, "900" if model == GEMINI else None]
    full = billed(user, "full", "reader")[0]
    assert billed(user, "half", "reader", "judge") == pytest.approx([full / 2] * 2)
    costs = [user.answers(folder)[0]["reader_cost_usd"] for folder in ("full_again", "half", "half_again")]
    assert costs == pytest.approx([full, full / 2, full / 2])


def test_the_bill_follows_the_tier_that_the_reply_names(user):
    user.towns(5)
    replies = [
        gemini,
        lambda seen: gemini(seen, serviceTier="standard"),
        lambda seen: gemini(seen, serviceTier="FLEX"),
        lambda seen: gemini(seen, {"X-Gemini-Service-Tier": "flex"}),
        lambda seen: gemini(seen, trafficType="ON_DEMAND_FLEX"),
    ]
    user.vendor("gemini", in_turn(*replies))
    user.vendor("openai", in_turn(world.model, lambda seen: gpt(seen) | {"service_tier": "default"}, gpt))
    said = user(f"{RUN} --reader {GEMINI} --judge {GPT} --flex --concurrency 1 --out r").err
    for role in ("reader", "judge"):
        costs = billed(user, "r", role)
        assert [usd / costs[0] for usd in costs] == pytest.approx([1, 1, 0.5, 0.5, 0.5])
    assert said.count("does not name the flex tier") == 2


def test_no_provider_uses_the_tier_but_the_searching_reader_does(user):
    def reply(seen):
        if seen.path.endswith("/responses"):
            return {"output": [{"type": "message", "content": [{"type": "output_text", "text": "K0"}]}]}
        return world.completion("K0")

    server, google = user.vendor("openai", reply), user.vendor("gemini", {"candidates": [{"finishReason": "STOP"}]})
    user(f"{RUN} no_search openai gemini --reader {GPT} --searches 2 --judge rules --flex --out r", code=1)
    assert len(server.seen) == 3
    [at_flex] = [seen for seen in server.seen if "service_tier" in seen.body]
    assert "SEARCH:" in world.prompt_of(at_flex)
    assert ["serviceTier" in seen.body for seen in google.seen] == [False]


def test_the_plan_halves_the_estimate_and_names_models_without_the_tier(user):
    user.towns(400)

    def estimate(said, role):
        return float(re.search(rf"{role} .*\$([\d.]+)", said)[1])

    check = f"check towns.csv --providers tavily_basic --reader {GEMINI} --judge {GPT}"
    usual, halved = (result.out + result.err for result in (user(check), user(f"{check} --flex")))
    for role in ("reader", "judge"):
        assert estimate(halved, role) == pytest.approx(estimate(usual, role) / 2, abs=0.01)
    assert "flex" not in usual
    assert f"The judge {GPT} uses the flex tier" in halved
    keyless = user("check towns.csv --providers tavily_basic --reader extract --judge rules --flex")
    assert "--flex changes nothing" in keyless.out + keyless.err


def test_a_model_without_the_tier_and_an_own_server_are_called_as_usual(user):
    server, own = user.vendor("openai", gpt), user.serve(gpt)
    user.write("askbench.yaml", f"servers:\n  mine:\n    url: {own.url}\n")
    said = user(f"{RUN} --reader openai:gpt-4.1 --judge mine:gpt-5.4-mini --flex --out r").err
    assert [set(seen.body) & {"service_tier"} for seen in server.seen + own.seen] == [set(), set()]
    assert "The reader openai:gpt-4.1 has no flex tier" in said
    assert "The judge mine:gpt-5.4-mini has no flex tier" in said


def test_a_lack_of_capacity_is_waited_out_for_nothing(user):
    user.towns(6)
    server = user.vendor("openai", in_turn(*[NO_CAPACITY] * 12, gpt))
    busy = [error(503, "The model is overloaded."), error(429, "Resource has been exhausted (e.g. check quota).")]
    google = user.vendor("gemini", in_turn(*busy, gemini_as_asked))
    said = user(f"{RUN} --reader {GPT} --judge {GEMINI} --flex --retries 0 --out r").err
    assert [said.count(f"{model} has no flex capacity") for model in (GPT, GEMINI)] == [1, 1]
    assert [seen.body["service_tier"] for seen in server.seen] == ["flex"] * 18
    assert [seen.body["serviceTier"] for seen in google.seen] == ["flex"] * 8
    assert len(billed(user, "r", "reader", "judge")) == 12
    assert "may have been billed" not in said
    assert user.summary().counts(provider="tavily_basic") == (1, 6, 0, 0)


def test_a_wait_holds_up_no_search_and_ends_with_ctrl_c(user):
    user.towns(3)
    long_wait = Response(NO_CAPACITY.body, 429, {"Retry-After": "300"})
    judged = []

    def reply(seen):
        if world.is_judging(seen):
            judged.append(seen)
            return long_wait
        if world.number_in(world.prompt_of(seen)) != world.number_in(world.prompt_of(server.seen[0])):
            eventually(lambda: "no flex capacity" in command.said())
        return world.completion("K0")

    server = user.vendor("openai", reply)
    run = f"run towns.csv --providers no_search --reader {GPT} --judge {GPT} --concurrency 1 --out r"
    command = user.start(f"{run} --flex")
    eventually(lambda: len(user.answers()) == 3)
    command.signal(signal.SIGINT)
    assert command.wait().code == 130
    assert (len(judged), user.lines("r/verdicts.jsonl")) == (1, [])
    server.reply = gpt
    user(f"grade r --judge {GPT} --flex")
    assert [seen.body.get("service_tier") for seen in server.seen[4:]] == ["flex"] * 3


@pytest.mark.parametrize(
    ("reply", "calls", "words"),
    [
        (error(429, "No credit.", code="insufficient_quota"), 1, "no_credit"),
        (error(400, "Flex is not available for this model."), 1, "Run again without --flex"),
        (error(429, "Rate limit reached for requests.", code="rate_limit_exceeded"), 2, "rate_limit"),
    ],
)
def test_other_refusals_are_not_waited_out(user, reply, calls, words):
    user.towns(2)
    server = user.vendor("openai", reply)
    said = user(f"{RUN} --reader extract --judge {GPT} --flex --retries 0 --concurrency 1 --out r", code=1).err
    assert words in said
    assert "no flex capacity" not in said
    assert [seen.body["service_tier"] for seen in server.seen] == ["flex"] * calls


def test_a_wait_does_not_renew_the_retries_of_calls_that_may_be_billed(user):
    server = user.vendor("gemini", in_turn(Wire(), error(503, "Overloaded."), Wire(), gemini_as_asked))
    user(f"{RUN} --reader extract --judge {GEMINI} --flex --retries 1 --timeout 20 --out r", code=1)
    assert [seen.headers["x-server-timeout"] for seen in server.seen] == ["20"] * 3


def test_the_wait_is_bounded_and_its_pauses_grow(monkeypatch):
    pauses, started = [], time.monotonic()
    monkeypatch.setattr(flex, "pause", lambda seconds, stop: pauses.append(seconds))
    monkeypatch.setattr(flex.time, "monotonic", lambda: started + sum(pauses) + 1e-6 * len(pauses))

    def attempt():
        fault = Fault(Kind.RATE_LIMIT, "HTTP 429: Resource unavailable")
        fault.status = 429
        raise fault

    tier, network = flex.FlexTier(GPT, openai.FLEX_API), Network([open_account(openai.OPENAI)], 0, {})
    for call in (attempt, pytest.fail):  # Once it has given up, nothing more is sent.
        with pytest.raises(NotSent, match="no flex capacity for 60 minutes"):
            tier.retrying(network, "openai", call, lambda: True)
    assert sum(pauses) == pytest.approx(3600)
    assert pauses[:12] == sorted(pauses[:12])
    assert 45 <= max(pauses) <= 60


def test_in_python(user, monkeypatch):
    server = user.vendor("openai", gpt)
    monkeypatch.chdir(user.home)
    for name, value in user.env.items():
        monkeypatch.setenv(name, value)
    askbench.run("towns.csv", providers=["tavily_basic"], reader=GPT, judge="rules", out="r", flex=True)
    askbench.grade("r", judge=GPT, flex=True)
    assert [seen.body["service_tier"] for seen in server.seen] == ["flex"] * 2


def test_max_cost_buys_twice_as_much(user):
    user.towns(8)
    server = user.vendor("openai", gpt)
    user(f"{RUN} --reader extract --judge rules --out r")
    grade = f"grade r --judge {GPT} --concurrency 1"
    user(f"{grade} --max-cost 0.003", code=1)
    assert len(server.seen) == 2
    user(f"{grade} --max-cost 0.0027 --flex", code=1)
    assert len(server.seen) == 2 + 4
