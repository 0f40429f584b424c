"""Money that could leave unseen, or twice."""

import json
import re
import sqlite3
import threading
import time

import pytest

from tests.support import world
from tests.support.server import Response, Wire, eventually, in_turn

pytestmark = pytest.mark.heavy

RUN = "run towns.csv --providers tavily_basic --out r"


def own_endpoint(user, reply, more="sources: hits"):
    server = user.serve(reply)
    user.write("askbench.yaml", f"providers:\n  own: {{url: '{server.url}/s?q={{question}}', {more}}}")
    return server


@pytest.mark.parametrize("fault", ["timeout", "lost reply", "gateway timeout"])
def test_a_call_that_may_have_been_billed_counts_against_the_limit_and_is_reported(user, tavily, fault):
    user.towns(12)
    replies = {"timeout": tavily.stall, "lost reply": Wire, "gateway timeout": lambda: Response({}, 504)}
    tavily.reply = lambda seen: replies[fault]()
    said = user(RUN, "--max-cost", 0.02, "--timeout", 0.3 if fault == "timeout" else 30, code=1).err
    assert len(tavily.seen) == 2  # At $0.008 each.
    assert "$0.00 spent, and 2 calls that may have been billed, about $0.016" in said
    assert "2 calls that may have been billed, about $0.016" in user.read("r/report.md")


def test_a_call_that_was_turned_away_costs_nothing(user, tavily):
    user.towns(2)
    busy = [Response({}, status, {"Retry-After": 0}) for status in (429, 503, 500)]
    tavily.reply = in_turn(*busy, world.right)
    said = user(RUN, "--max-cost", 0.016).err
    assert "$0.016 spent." in said and "may have been" not in said + user.read("r/report.md")


def test_a_lost_attempt_before_a_good_one_is_on_the_bill_and_not_in_the_price(user, tavily):
    user.towns(1)
    tavily.reply = in_turn(Wire(), world.right)
    assert "$0.0080 spent, and 1 call that may have been billed" in user(RUN).err
    assert user.summary().value("cost_per_1000_usd") == 8


def test_a_folder_with_no_charges_file_is_billed_by_its_answers_and_adds_up_with_later_work(user, tavily):
    user.towns(3)
    user(RUN, "--limit", 2)
    (user.home / "r/charges.jsonl").unlink()
    user.write("r/answers.jsonl", user.read("r/answers.jsonl").replace('"itemised": true, ', ""))
    user(RUN)
    assert "| tavily_basic | $0.024 |" in user.read("r/report.md")


def test_a_provider_with_no_price_is_limited_by_calls_and_not_by_cost(user):
    user.towns(600)
    server = own_endpoint(user, lambda seen: {"hits": []})
    refusal = user("run towns.csv --providers own", code=2).err
    assert "--max-calls 600" in refusal and "--max-cost" not in refusal and not server.seen
    warning = user("check towns.csv --providers own --max-cost 0.01").err
    assert "all 600 of its calls may go out" in warning and "--max-calls" in warning


def test_check_gives_the_largest_limit_that_fits_the_money(user, tavily):
    user.towns(40)
    user(RUN, "--limit", 5)
    assert "--limit 17 fits" in user("check towns.csv --out r --max-cost 0.1").err  # 5 are held, and 12 cost $0.096.
    assert "Not even one question fits" in user("check towns.csv --providers tavily_advanced --max-cost 0.01").err
    assert "fits" not in user("check towns.csv --out r --max-cost 0.28").err


def test_the_judge_is_estimated_only_for_questions_with_a_reference(user, tavily, openai):
    user.write("q.csv", "question,answer\nA?,a\nB?,\nC?,\n")
    assert re.search(r"judge .* 0 +0 +1 ", user("check q.csv --providers tavily_basic").out)


def test_two_runs_on_one_cache_buy_each_answer_once(user, tavily):
    user.towns(16)
    both_started = threading.Event()
    tavily.reply = lambda seen: both_started.wait(30) and world.right(seen)
    runs = [user.start(f"run towns.csv --providers tavily_basic --out {name}") for name in "ab"]
    eventually(lambda: all((user.home / name / "charges.jsonl").exists() for name in "ab"))
    time.sleep(0.3)
    both_started.set()
    assert [run.wait().code for run in runs] == [0, 0]
    assert len(tavily.seen) == len(user.answers("a")) == len(user.answers("b")) == 16
    assert not list((user.home / "cache/locks").iterdir())


def test_a_run_takes_over_the_call_of_one_that_dies(user, tavily):
    user.towns(1)
    tavily.reply = in_turn(lambda seen: tavily.stall(), world.right)
    first = user.start("run towns.csv --providers tavily_basic --out first")
    eventually(lambda: tavily.seen)
    second = user.start(RUN)
    eventually((user.home / "r/charges.jsonl").exists)
    time.sleep(0.3)
    assert len(tavily.seen) == 1
    first.kill()
    assert second.wait().code == 0 and len(tavily.seen) == 2


def set_the_clock_back(user, seconds):
    """To the cache, that is the same as having been written in the future."""
    with sqlite3.connect(user.home / "cache/calls/cache.db") as database:
        for key, value in database.execute("SELECT key, value FROM Cache").fetchall():
            entry = json.loads(value)
            entry["stored_at"] += seconds
            database.execute("UPDATE Cache SET value = ? WHERE key = ?", (json.dumps(entry).encode(), key))


@pytest.mark.parametrize(("option", "calls"), [("--fresh", 4), ("--max-age 1h", 2)])
def test_after_the_clock_is_set_back_only_a_fresh_run_asks_again(user, tavily, option, calls):
    user.towns(2)
    user("run towns.csv --providers tavily_basic --out earlier")
    set_the_clock_back(user, 86_400)
    user(f"{RUN} {option}")
    assert len(tavily.seen) == calls


def test_a_reply_that_could_not_be_read_is_kept_for_the_mended_parser(user):
    user.towns(2)
    server = own_endpoint(user, lambda seen: {"text": "K0"}, "answer: txet, price: 0.01")
    assert "$0.020 spent" in user("run towns.csv --providers own --out r", code=1).err
    user.write("askbench.yaml", user.read("askbench.yaml").replace("txet", "text"))
    user("run towns.csv --providers own --out r")
    assert len(server.seen) == 2 and user.summary().counts() == (0.5, 2, 0, 0)
    assert "| own | $0.020 |" in user.read("r/report.md")


def test_a_reply_that_could_not_be_read_replaces_no_good_one(user, tavily):
    user.towns(1)
    user("run towns.csv --providers tavily_basic --out earlier")
    tavily.reply = lambda seen: {"surprise": 1}
    user("run towns.csv --providers tavily_basic --out later --fresh", code=1)
    user(RUN, "--offline")
    assert user.summary().counts() == (1, 1, 0, 0)


def test_a_mistyped_reader_is_corrected_in_the_same_folder(user, tavily, openai):
    user.towns(3)
    tavily.reply = world.right_on({0, 1}, otherwise=lambda seen: world.hits())
    no_such_model = Response({"error": {"message": "The model does not exist"}}, 404)
    openai.reply = lambda seen: no_such_model if seen.body["model"] == "gtp" else world.model(seen)
    user(RUN, "--reader", "openai:gtp", code=1)
    assert "gtp" not in user(RUN, "--reader", "openai:gpt-6-luna").out
    assert len(tavily.seen) == 3 and user.summary().counts() == (pytest.approx(2 / 3), 3, 0, 0)
    assert "the reader" in user(RUN, "--reader", "openai:gpt-5.4-mini", code=2).err


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [
        ("ISO-8859-1", "latin-1"),
        ('"windows-1250"', "cp1250"),
        ("UTF-16", "utf-16"),
        ("ISO-8859-1", "utf-8"),
        ("x", "utf-8"),
    ],
)
def test_a_reply_is_read_in_the_charset_that_it_is_in(user, charset, encoding):
    user.write("q.csv", "question,answer\nWhere?,Zürich\n")
    reply = Response('{"a": "Zürich"}'.encode(encoding), headers={"Content-Type": f"text/json; charset={charset}"})
    own_endpoint(user, lambda seen: reply, "answer: a")
    user("run q.csv --providers own --out r")
    assert user.answers()[0]["answer"] == "Zürich"


def test_a_figure_that_cannot_be_true_is_not_believed(user, tavily, openai):
    user.towns(2)
    tavily.reply = lambda seen: world.right(seen) | {"usage": {"credits": 1e308}, "response_time": 1e308}
    openai.reply = lambda seen: world.completion(world.model_says(world.prompt_of(seen)), prompt_tokens=10**400)
    user(RUN)
    costs = [(each["cost_usd"], each["reader_cost_usd"], each["reported_latency_ms"]) for each in user.answers()]
    assert costs == [(0.008, None, None)] * 2  # The list price stands in for the vendor's figure.
    stored = user.read("r/answers.jsonl").replace("0.008", "8e305").replace('"itemised": true, ', "")
    user.write("r/answers.jsonl", stored.replace('"reported_latency_ms": null', '"reported_latency_ms": Infinity'))
    user("render r")
    assert user.summary().one("cost_per_1000_usd")["unknown"] == 2


def test_clearing_all_mends_a_corrupt_cache(user, tavily):
    user.towns(1)
    user.write("cache/calls/cache.db", "not a database " * 100)
    assert "cache clear --all" in user(RUN, code=2).err
    user("cache clear --all")
    user(RUN)
