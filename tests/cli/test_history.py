"""Weeks as they really come: outages, trials, replays, corrections and changed settings."""

import json
import re

import pytest

from tests.cli.test_visibility import THEM, US, by_town, questions
from tests.support import world
from tests.support.server import Response

pytestmark = pytest.mark.heavy

DOWN = Response({"error": "down for repairs"}, 503)


def week(user, name, *more, code=0, providers="tavily_basic", file="towns.csv"):
    user(f"run {file} --providers {providers} --retries 0 --period {name} --out {name}", *more, code=code)


def page(user, *words):
    said = user(f"report --out page.md {words[0]}", *words[1:])
    return user.read("page.md").replace("\\", ""), said.err


def section(text, title):
    return re.search(rf"^#+ {re.escape(title)}\n(.*?)(?=^#+ |\Z)", text, re.DOTALL | re.MULTILINE)[1]


def line(text, start):
    return next(each for each in text.splitlines() if re.match(rf"\|( [^|]* \|)? \[?{start}", each))


def history(summary, metric="accuracy", provider="tavily_basic", slice="all"):
    wanted = {"metric": metric, "provider": provider, "slice": slice}.items()
    return [(each["period"], each["status"], each["value"]) for each in summary["history"] if wanted <= each.items()]


def test_a_provider_that_fails_loses_its_rank_and_says_why(user):
    user.towns(10)
    down = set()

    def reply(seen):
        if seen.body["search_depth"] in down:
            return DOWN
        return world.right_on(range(10 if seen.body["search_depth"] == "basic" else 4))(seen)

    user.vendor("tavily", reply)
    for name, failing in ("w1", ()), ("w2", ()), ("w3", ["basic"]), ("w4", ["advanced"]):
        down.update(failing)
        week(user, name, "--fresh", providers="tavily_basic,tavily_advanced", code=bool(failing))
    text, said = page(user, "w1 w2 w3")
    row = line(section(text, "Accuracy leaderboard"), "tavily_basic")
    assert re.search(r"^\| – .*failed.*in w3, server.*503.*last scored 100% \(\d+–100%\) in w2.* 10 ", row)
    assert "tavily_advanced scores 40%" in text
    assert "can be ranked. tavily_basic failed in w3." in section(text, "Accuracy at a glance")
    assert "w3 is left out for tavily_basic: failed" in said
    trend = section(text, "Accuracy over time")
    assert line(trend, "tavily_basic").startswith("| tavily_basic | – (failed) |")
    together = line(trend, "All together")
    assert re.match(r"\| All together \| 40%[^|]*\| 0\b", together)  # The outage moves the point, and no change.
    assert "without tavily_basic" in together
    summary = user.summary("w1 w2 w3")
    assert history(summary) == [("w1", "complete", 1), ("w2", "complete", 1), ("w3", "failed", None)]
    assert summary.one(provider="tavily_basic").items() >= {"period": "w2", "failed_in": "w3", "value": 1}.items()
    user("report w1 w2 w3 --fail-under 10%", code=1)

    assert re.search(r"as of w2.*100% \(\d+–100%; in w3\)", line(section(text, "Speed and price"), "tavily_basic"))
    assert "tavily_advanced only" in together

    text, _ = page(user, "w1 w2 w3 w4")
    assert "too many calls failed. Every provider failed in w4." in text
    assert "Which should I ship?" not in text
    assert "down for repairs" not in "".join(page(user, "w1 w2 w3 w4 --anonymise"))


def test_a_week_that_mostly_failed_passes_no_gate(user, tavily):
    user.towns(6)
    week(user, "w1")
    tavily.reply = world.right_on({0, 1}, lambda seen: DOWN)
    week(user, "w2", "--fresh", code=1)
    assert "tavily_basic mostly failed in w2" in user("report w1 w2 --fail-under 10%", code=1).out
    assert "in the reader" not in user("compare w1 w2").out


def test_samples_and_replays_are_named_and_are_no_standing(user):
    user.towns(20)
    right = set(range(20))
    user.vendor("tavily", world.right_on(right))
    week(user, "early", "--limit", "4", "--fresh")
    for name, count in ("w1", 10), ("w2", 15):
        right.intersection_update(()) or right.update(range(count))
        week(user, name, "--fresh")
    week(user, "again")
    week(user, "late", "--limit", "5", "--fresh")
    runs = "early w1 w2 again late"
    summary = user.summary(runs)
    assert [each[:2] for each in history(summary)] == [
        ("early", "narrow"),
        ("w1", "complete"),
        ("w2", "complete"),
        ("again", "replayed"),
        ("late", "narrow"),
    ]
    assert summary.one(provider="tavily_basic").items() >= {"period": "w2", "value": 0.75}.items()
    text, said = page(user, runs)
    assert re.search(r"75%.*\+25\b.*20 questions since w1.*50%.*n = 20", section(text, "Accuracy over time"))
    for name, status in ("early", "narrow"), ("again", "replayed"), ("late", "narrow"):
        assert all(f"{name} is left out for tavily_basic: {status}" in each for each in (text, said))

    user("run towns.csv --providers tavily_basic --limit 5 --fresh --period w2 --out beside")
    assert user.summary("w2 beside").counts() == (0.75, 20, 0, 0)
    assert history(user.summary("w2 beside"))[0][:2] == ("w2 (narrow)", "narrow")

    assert user.summary(f"{runs} --standing late").one(provider="tavily_basic")["questions"] == 5
    assert user.summary(f"{runs} --standing w1").value(provider="tavily_basic") == 0.5
    assert "Did you mean 'late'?" in user(f"render {runs} --standing lat", code=2).err

    user.towns(6)  # A file that is edited down is the new whole.
    week(user, "short", "--fresh")
    assert user.summary("w2 short").one(provider="tavily_basic")["period"] == "short"
    assert "the questions changed (0 added, 14 removed)" in page(user, "w2 short")[0]
    user.write("short/run.json", user.read("short/run.json").replace('"whole"', '"unrecorded"'))
    assert history(user.summary("w2 short"))[-1][:2] == ("short", "narrow")


TEMPLATE = "vars: {domain: x.example, brand: X}\nours: '{domain}'\nbrand_terms: '{brand}'\n"


def test_a_corrected_domain_is_one_trend_and_two_clients_are_two(user):
    questions(user, 4, settings=TEMPLATE)
    user.vendor("tavily", US)
    for name, domain, brand in ("w1", "acne", "Acme"), ("w2", "acme", "Acme"), ("w3", "other", "Other"):
        given = "--set", f"domain={domain}.example", "--set", f"brand={brand}"
        week(user, name, "--fresh", "--repeats", "1", *given, providers="tavily", file="brand.yaml")
    assert "give --set domain=VALUE" in page(user, "w1 w2")[1]
    assert "give --set domain=VALUE" in user("compare w1 w2").err
    summary = user.summary("w1 w2 --set domain=acme.example")
    assert history(summary, "cited", "tavily") == [("w1", "complete", 1), ("w2", "complete", 1)]
    assert len({each["set"] for each in user.summary("w2 w3 --set domain=acme.example")["results"]}) == 2


def test_unlike_setups_are_marked_and_never_pooled(user):
    user.vendor("openai", lambda seen: {**responses(), "model": seen.body["model"]})
    run = "run brand.yaml --providers openai --repeats 1 --fresh"
    questions(user, 3)
    user(f"{run} --model openai=chat-latest --period w1 --out a")
    questions(user, 3, settings="ours: acme.example\ninstruction: Be brief.")
    user(f"{run} --model openai=chat-latest --period w2 --out b")
    user(f"{run} --model openai=other --period w2 --out c")
    found = history(user.summary("a b c"), "cited", "openai")
    assert [period for period, _, _ in found] == ["w1", "w2", "w2 (2)"]
    notes = section(page(user, "a b c")[0], "About the periods")
    assert "openai in w2: the instruction changed from the default to “Be brief.”" in notes
    assert "openai in w2 (2): the model changed from chat-latest to other" in notes
    assert "moving alias" in notes
    hidden = page(user, "a b c --anonymise")[0]
    assert "the instruction changed" in hidden
    assert "Be brief" not in hidden


def responses():
    content = [{"type": "output_text", "text": "Try Acme.", "annotations": []}]
    return {"status": "completed", "output": [{"type": "message", "content": content}]}


@pytest.mark.parametrize(("second", "joined"), [("2030-01-02T00:10", True), ("2030-01-03T00:10", False)])
def test_shards_on_either_side_of_midnight_are_one_period(user, tavily, second, joined):
    user.towns(12)
    for number, began in enumerate(("2030-01-01T23:50", second), 1):
        user(f"run towns.csv --providers tavily_basic --shard {number}/2 --out s{number}")
        run = json.loads(user.read(f"s{number}/run.json")) | {"created_at": f"{began}:00Z", "period": began[:10]}
        user.write(f"s{number}/run.json", json.dumps(run))
    found = user.summary("s1 s2").one(provider="tavily_basic")
    assert ((found["period"], found["questions"]) == ("2030-01-01", 12)) == joined
    assert ("/2 is not among this period's folders" in page(user, "s1 s2")[0]) != joined


def test_every_measure_has_a_history_and_real_flips_come_first(user):
    questions(user, 6, settings="ours: acme.example\nbrand_terms: Acme Analytics\ncompetitors: [Ledgerly]")
    user.vendor("tavily", by_town({}))
    week(user, "w1", providers="tavily", file="brand.yaml")
    once = iter([US])
    user.vendor("tavily", lambda seen: next(once, THEM) if "town 0" in seen.body["query"] else by_town({5: US})(seen))
    week(user, "w2", "--fresh", providers="tavily", file="brand.yaml")
    text, _ = page(user, "w1 w2")
    for title in (
        "Cited (unbranded)",
        "Mentioned (unbranded)",
        "Analytics's share of voice",
        "Ledgerly's share of voice",
    ):
        assert f"{title} over time" in text.replace("&#x27;", "'")
    assert "Median time over time" in text
    assert "Cost per 1,000 over time" in text
    flips = section(text, "Won and lost")
    assert "changed in 2 cases. Chance alone would give about 1." in flips
    assert flips.index("town 5") < flips.index("Those that asking again could explain") < flips.index("town 0")


def test_a_task_that_only_an_earlier_week_asked_for_stays_in_the_tables(user, tavily, openai):
    openai.reply = lambda seen: world.completion(json.dumps({"reason": "Fine.", "score": 4}))
    user.write("towns.csv", "question\n" + "".join(f"{world.question(n)}\n" for n in range(2)))
    week(user, "w1", "--task", "completeness", "--judge", "openai:judge", "--reader", "extract")
    week(user, "w2", "--fresh", "--reader", "extract")
    assert [period for period, _, value in history(user.summary("w1 w2"), "completeness") if value] == ["w1"]
