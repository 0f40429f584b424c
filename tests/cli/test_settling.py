"""run --until-settled."""

import json

import jsonschema
import pytest

from bench.files import bundled
from bench.render.stats.estimates import rate
from tests.support import world
from tests.support.rivals import Rivals, is_right, settle_a_brand
from tests.support.server import eventually, example

pytestmark = pytest.mark.heavy

SETTLE = "--until-settled", "--out", "r"
FIELD = {"good": 0.9, "fair": 0.75, "poor": 0.3}


def settled(user, *words):
    [entry] = user.summary(*words)["settled"]
    return entry


def test_losers_leave_in_turn_and_the_report_says_so(user):
    user.towns(600)
    rivals = Rivals(user, FIELD)
    result = user(rivals.run, *SETTLE)
    asked, summary = rivals.asked, user.summary()
    assert asked["poor"] == 50 < asked["fair"] == asked["good"] < 600
    [entry] = summary["settled"]
    assert entry.items() >= {"choice": "good", "calls": asked.total(), "calls_saved": 1800 - asked.total()}.items()
    assert "1,800 paid provider calls" in result.err and "the most that the run can cost" in result.err
    assert f"Settled after {asked['good']} questions: good is shown to be within 2 points" in " ".join(
        result.out.split()
    )
    report = user.read("r/report.md")
    assert "poor (left after 50 questions)" in report and "--until-settled --margin 2" in report
    assert {each["status"] for each in summary["results"]} == {"complete"}
    assert "not asked" not in report and "partial" not in report
    for name, data in ("summary", summary), ("run", json.loads(user.read("r/run.json"))):
        jsonschema.validate(data, json.loads((bundled("templates") / f"schemas/{name}.schema.json").read_text()))

    poor = summary.one(provider="poor")
    usual = rate([[float(at < poor["value"] * 50)] for at in range(50)])
    assert poor["low"] < usual.low - 0.02 and poor["high"] > usual.high + 0.02
    assert all(pair["clear"] for pair in summary["comparisons"] if {pair["a"], pair["b"]} == {"good", "poor"})

    user("run towns.csv --providers poor --limit 50 --out sample")
    assert rivals.asked == asked  # The rounds are the samples of --limit.
    assert "Nothing is left to ask" in user(rivals.run, *SETTLE, "--max-calls", 0).err
    assert settled(user) == entry

    user("render r --anonymise-providers --out hidden")
    assert not [name for name, data in user.files("hidden").items() if b"poor" in data]
    assert json.loads(user.read("hidden/summary.json"))["settled"][0]["choice"].startswith("Provider")


def test_a_killed_run_comes_to_the_same_choice_and_can_be_carried_on_in_full(user):
    user.towns(300)
    rivals = Rivals(user, FIELD | {"fair": 0.85}, delays={"good": 0.02})
    running = user.start(rivals.run, *SETTLE)
    eventually(lambda: len(rivals.server.seen) > 160)
    running.kill()
    assert settled(user).items() >= {"choice": None, "ended": None}.items()
    user(rivals.run, *SETTLE)
    user(rivals.run, "--until-settled", "--out", "clean")
    assert settled(user) == settled(user, "clean") and settled(user)["calls_saved"] >= 250

    before = rivals.calls
    user(rivals.run, "--out", "r")
    assert not before & (rivals.calls - before) and len(rivals.calls) == 900
    user(rivals.run, "--out", "plain")
    assert user.summary() == user.summary("plain") and not user.summary()["settled"]


def test_failing_the_hard_questions_does_not_help(user):
    user.towns(400)
    shy = {"shy": 0.6, "honest": 0.85}
    rivals = Rivals(user, shy, fails=lambda name, n: 400 if name == "shy" and not is_right(name, 0.6, n) else None)
    user.start(rivals.run, *SETTLE).wait()
    summary = user.summary()
    assert summary.value(provider="shy") == 1 and summary["settled"][0]["choice"] == "honest"


def test_a_provider_with_a_bad_key_is_set_aside_and_comes_back(user):
    user.towns(400)
    rivals = Rivals(user, FIELD, fails=lambda name, number: 401 if name == "good" else None)
    result = user(rivals.run, *SETTLE, code=1)
    assert "good left because its calls failed" in result.err and "leaving out good" in user.read("r/report.md")
    assert settled(user).items() >= {"choice": "fair", "calls_saved": 700}.items()
    assert settled(user)["set_aside"] == ["good"]
    rivals.fails = lambda name, number: None
    user(rivals.run, *SETTLE)
    assert settled(user)["choice"] == "good"


@pytest.mark.parametrize("prefer", ["cost", "latency"])
def test_the_cheapest_or_fastest_within_the_margin_is_chosen(user, prefer):
    user.towns(800)
    field, prices = {"best": 0.95, "near": 0.92, "far": 0.4}, {"best": 0.01, "near": 0.002, "far": 0.001}
    rivals = Rivals(user, field, prices=prices, delays={"best": 0.1, "near": 0.03})
    user(rivals.run, *SETTLE, "--prefer", prefer, "--margin", 12)
    entry = settled(user)
    assert (entry["choice"], entry["ended"], list(entry["left_after"])) == ("near", "settled", ["far"])


def test_it_says_whether_the_questions_or_the_money_ran_out(user):
    user.towns(70)
    rivals = Rivals(user, {"one": 0.7, "other": 0.7})
    result = user(rivals.run, *SETTLE, "--max-cost", 0.11, code=1)
    assert "the money ran out" in result.out and "may save little" in result.err and rivals.asked.total() == 110
    assert settled(user).items() >= {"choice": None, "ended": "money", "calls": 110, "calls_saved": 0}.items()
    assert "the questions ran out" in user(rivals.run, *SETTLE).out
    assert settled(user).items() >= {"choice": None, "calls": 140, "calls_saved": 0}.items()


def test_the_choice_is_not_replaced_by_a_narrower_one_and_lapses_with_its_judge(user):
    user.towns(60)
    rivals = Rivals(user, {"good": 0.95, "poor": 0.3, "worst": 0.1})
    user(rivals.run, *SETTLE)
    assert "among good too" in user(rivals.run.replace("good,", ""), *SETTLE, code=2).err
    user.vendor("openai", world.model)
    assert "Not settled under this judge" in user("grade r --judge openai:gpt-5.4-mini").out
    assert settled(user)["choice"] is None
    user(rivals.run, *SETTLE)
    assert settled(user)["choice"] == "good"


def test_the_choice_lapses_and_the_order_follows_when_new_references_favour_one_who_left(user):
    user.towns(60)
    user(Rivals(user, {"good": 0.95, "poor": 0.1}).run, *SETTLE)
    user.write("new.csv", "question,answer\n" + "".join(f"{world.question(n)},Quillon\n" for n in range(60)))
    assert settled(user, "r --anonymise-providers")["choice"] and not settled(user, "r --questions new.csv")["choice"]
    text = user("report r --questions new.csv").out
    assert "Not settled on these scores" in text and "shown to be within" not in text
    assert "poor leads" in text and "Highest score: poor" in text


def test_a_judge_that_fails_decides_nothing(user):
    user.towns(200)
    rivals = Rivals(user, FIELD)
    user.vendor("openai", lambda seen: world.model(seen) if "Quillon" not in str(seen.body) else world.completion("?"))
    assert "have no grade" in user(rivals.run, *SETTLE, code=1).err
    assert rivals.asked.total() == 150 and settled(user)["choice"] is None


def test_a_brands_headline_can_be_settled(user):
    questions = "".join(f"  - Who sells tea in town {number}?\n" for number in range(120))
    user.write("brand.yaml", f"brand_terms: [Brenholm]\nquestions:\n{questions}")
    user.vendor("openai", example("openai-ok"))
    Rivals(user, {"silent": 0.5})
    user("run brand.yaml --providers openai,silent --repeats 1 --until-settled --out r")
    assert settled(user).items() >= {"choice": "openai", "calls": 100, "calls_saved": 140}.items()


def test_the_engines_that_stay_do_not_raise_a_brands_figure(user):
    settle_a_brand(user)
    user("report r --client --out client.html")
    summary = user.summary()
    assert summary.one("mentioned", "one", slice="unbranded")["answers"] == 120
    together = summary.one("mentioned", None, slice="unbranded")
    assert (together["answers"], together["value"]) == (150, pytest.approx(2 / 3, abs=1e-4))
    assert "only the questions that each was asked" in user.read("r/report.md")
    assert "use the 50 that every engine got" in user.read("client.html")


def test_a_set_whose_round_is_whole_is_decided_though_the_money_ran_out_in_another(user):
    user.towns(60)
    user.write("more.csv", "question,answer\n" + "".join(f"{world.question(n)},K{n}\n" for n in range(100, 160)))
    rivals = Rivals(user, {"good": 0.95, "poor": 0.1})
    user(rivals.run, "--until-settled", "--out", "first")  # Its replies are now free.
    user(rivals.run.replace("towns.csv", "towns.csv more.csv"), *SETTLE, "--max-cost", 0.02, code=1)
    ends = {each["set"]: (each["choice"], each["ended"]) for each in user.summary()["settled"]}
    assert ends == {"towns": ("good", "settled"), "more": (None, "money")}


def test_other_folders_of_the_period_change_neither_the_calls_nor_the_status(user):
    user.towns(120)
    rivals = Rivals(user, {"good": 0.95, "poor": 0.1})
    user(rivals.run, *SETTLE)
    alone = settled(user)
    user(rivals.run, "--fresh", "--out", "full")
    assert settled(user, "r full") == alone and alone["calls"] == 100
    text = " ".join(user("report r full").out.split())
    assert "made 100 of 240 calls" in text and "another command bought" in text and "(narrow)" not in text
    user(rivals.run, "--until-settled", "--out", "replayed")
    result = user("compare full replayed --max-drop 5", code=1)
    assert "stopped early and replays" in " ".join((result.out + result.err).split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("towns.csv --providers tavily_basic --until-settled", "has one"),
        ("towns.csv --providers tavily_basic tavily_advanced --margin 3", "Add that"),
        ("towns.csv --providers tavily_basic tavily_advanced --until-settled --shard 1/2", "a shard"),
        ("towns.csv --providers tavily_basic tavily_advanced --until-settled --prefer size", "cost or latency"),
        ("logs.txt --providers tavily_basic tavily_advanced --until-settled", "--task relevance"),
    ],
)
def test_what_cannot_be_settled_is_refused_before_anything_is_spent(user, tavily, words, cause):
    user.towns(4)
    user.write("logs.txt", world.question(1))
    assert cause in user(f"run {words}", code=2).err and not tavily.seen
