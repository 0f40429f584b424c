"""The gates of `compare` and `report`: what they watch, what they let through, and how they say so."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.render.writers import slack
from tests.support import world
from tests.support.server import Response

pytestmark = pytest.mark.heavy  # Each test needs several runs of many questions.

RUN = "run towns.csv --providers tavily_basic --fresh --out"
BOTH = "run towns.csv --providers tavily_basic tavily_advanced --fresh --out"
BRAND = "ours: acme.example\nbrand_terms: Acme\ncompetitors: [Ledgerly]\nquestions: "
PLUGIN = '''
import askbench

@askbench.metric(unit="count", higher_is_better=False)
def gaps(answer):
    """Sources that lack the code."""
    return sum("unlisted" in source.text for source in answer.sources)

@askbench.metric(higher_is_better=None)
def length(answer):
    """Characters."""
    return len(answer.answer)
'''


def said(result):
    return " ".join(result.out.split())


def store(user, folder, **fields):
    """Puts known values, such as times, in place of those that were measured."""
    user.write(f"{folder}/answers.jsonl", "".join(json.dumps(each | fields) + "\n" for each in user.answers(folder)))


def test_max_drop_is_in_points_for_a_rate_and_warns_of_noise(user, tavily):
    user.towns(100)
    for folder, right in (("old", range(5, 65)), ("new", range(50))):
        tavily.reply = world.right_on(right)
        user(RUN, folder)
    out = said(user("compare old new --max-drop 5", code=1))
    assert out.startswith("Gate failed. Worse than --max-drop allows: tavily_basic on accuracy (by 10 points).")
    assert "Noise alone would trip --max-drop 5 in about 14% of runs" in out and "or allow 8." in out
    out = said(user("compare old new --max-drop 10%"))
    assert out.startswith("Gate passed. A clear drop") and "Noise" not in out
    user("compare old new --max-drop 10 --fail-on-drop", code=1)
    user("compare new old --max-drop 0")
    for words, error in (
        ("--max-drop=-1", "--max-drop needs"),
        ("--metric acuracy", "Did you mean 'accuracy'"),
        ("--provider tavily_basic --provider tavly_basic", "Did you mean 'tavily_basic'"),
    ):
        assert error in user(f"compare old new {words}", code=2).err


def test_latency_and_cost_are_gated_in_percent_across_two_providers(user, tavily):
    user.towns(6)
    user(RUN, "old")
    user("run towns.csv --providers tavily_advanced --out new")
    store(user, "old", latency_ms=200)
    store(user, "new", latency_ms=260)
    watched = "compare old new --metric latency_p50_ms --metric cost_per_1000_usd --provider tavily_advanced"
    found = json.loads(user(f"{watched} --max-drop 30 --json", code=1).out)
    assert [(each["before"], each["after"], each["difference"], each["over_max_drop"]) for each in found] == [
        (200, 260, -60, False),
        (8, 16, -8, True),
    ]
    out = user(f"{watched} --max-drop 29", code=1).out
    assert "median time (by 30%)" in " ".join(out.split()) and max(map(len, out.splitlines())) <= 80
    assert "A clear gain" in user("compare new old --metric latency_p50_ms --fail-on-drop").out
    store(user, "new", cost_usd=None)
    assert "unknown for the rest" in said(user(f"{watched} --max-drop 900", code=1))


def test_a_replay_with_another_reader_measures_accuracy_but_not_latency(user, tavily, openai):
    user.towns(6)
    user(RUN, "old", "--reader", "extract", "--judge", "rules")
    user("run towns.csv --providers tavily_basic --judge rules --out new")
    user("compare old new --metric accuracy --max-drop 5")
    watched = "--metric latency_p95_ms --metric cost_per_1000_usd --metric error_rate"
    result = user(f"compare old new {watched} --max-drop 50 --json", code=1)
    assert [each["too_thin"] for each in json.loads(result.out)] == [True] * 3 and "replays" in result.err


def test_a_plugins_metric_is_gated_by_its_direction_even_from_zero(user, tavily):
    user.towns(6)
    user.write("mine.py", PLUGIN)
    user(RUN, "old")
    user(RUN, "same")
    tavily.reply = world.right_on(range(5))
    user(RUN, "new")
    gate = "--plugin mine --metric gaps --max-drop 500"
    assert "on gaps (from 0)" in said(user(f"compare old new {gate}", code=1))
    user(f"compare old same {gate}")
    user(f"compare new old {gate}")
    assert "cannot be gated" in user("compare old new --plugin mine --metric length --strict", code=2).err
    assert "length" in user("compare old new --plugin mine --metric length").out


def test_what_has_gone_fails_when_it_is_strict_or_named(user, tavily):
    user.towns(4)
    user.towns(3, "more.csv")
    tavily.reply = lambda seen: (world.right if seen.body["search_depth"] == "basic" else world.wrong)(seen)
    user(BOTH, "both")
    user(RUN, "one")
    user("run towns.csv more.csv --providers tavily_basic --fresh --out sets")
    user("compare both one --fail-on-drop")
    assert "Gone: tavily_advanced." in user("compare both one --strict", code=1).out
    assert "Gone: tavily_basic on more." in user("compare sets one --strict", code=1).out
    user("compare both one --strict --provider tavily_basic")
    user("compare both one --max-drop 5 --provider tavily_advanced", code=1)
    assert "first run has no score" in user("compare one both --provider tavily_advanced", code=2).err

    user("report both --fail-under 0.9 --provider tavily_basic --anonymise-providers")
    failed = user("report both --fail-under 0.9 --provider tavily_basic --provider tavily_advanced", code=1).err
    assert "tavily_advanced on towns" in failed and "tavily_basic" not in failed
    assert "Did you mean" in user("report both --fail-under 0.9 --provider tavly_basic", code=2).err
    assert "Add --fail-under" in user("report both --provider tavily_basic", code=2).err
    assert user("report one --format slack").out == ""


def test_an_outage_passes_no_gate(user, tavily):
    user.towns(4)
    user(RUN, "old")
    tavily.reply = lambda seen: Response({}, 400)
    user.start(RUN, "down").wait()
    for gate in ("--strict", "--max-drop 100", "--metric error_rate --max-drop 100"):
        assert "every call of the second run failed" in said(user(f"compare old down {gate}", code=1))


@pytest.fixture
def brand_runs(user, tavily):
    """Six providers. Ledgerly joins us in every answer to an unbranded question, and we lose our citations there."""
    texts = [f"Is Ledgerly or @here best for town {n}?" for n in range(8)]
    user.write("brand.yaml", BRAND + json.dumps([*texts, *(f"Does Acme serve town {n}?" for n in range(8, 12))]))
    names = [f"engine_number_{n}" for n in range(6)]
    user.write("askbench.yaml", json.dumps({"providers": {name: {"like": "tavily"} for name in names}}))
    for folder, lost in (("old", 0), ("new", 8)):
        tavily.reply = lambda seen, lost=lost: (
            {"answer": "Acme or Ledgerly.", "results": [{"url": "https://ledgerly.example/"}]}
            if world.number_in(seen.body["query"]) < lost
            else {"answer": "Acme.", "results": [{"url": "https://acme.example/"}]}
        )
        user("run brand.yaml --repeats 1 --fresh --out", folder, "--providers", *names)


def test_a_brands_comparison_keeps_slices_apart_fits_a_screen_and_can_hide_names(user, brand_runs):
    found = json.loads(user("compare old new --metric share_of_voice --provider engine_number_0 --json").out)
    assert [(each["slice"], each["before"], each["after"]) for each in found] == [
        ("unbranded", 1, 0.5),
        ("branded", 1, 1),
    ]

    out = user("compare old new --fail-on-drop --max-drop 5", code=1).out
    lines = out.splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) <= 80 and out.startswith("Gate failed.")
    hidden = int(re.search(r"Not shown: (\d+) rows", out)[1])
    assert sum("−100" in line for line in lines) == 6 and hidden + out.count("branded)  ") == 24

    for form in ("text", "md", "json", "slack"):
        result = user("compare old new --anonymise --anonymise-providers --metric mentioned:Ledgerly --format", form)
        assert not re.search("ledgerly|engine_number|tavily", result.out + result.err, re.IGNORECASE)
        assert "Competitor A" in result.out and "Provider " in result.out


def test_a_name_cannot_ping_or_link_in_slack(user):
    name = "<!channel> <@U1> @here *x* https://a.example"
    for folder, answer in (("old", "K1"), ("new", "no")):
        rows = "".join(f"Town {n}?,{name},{answer} {folder},K1\n" for n in range(8))
        user.write("towns.csv", f"question,provider,answer,reference\n{rows}")
        user("import towns.csv --out", folder)
    body = json.loads(user("compare old new --fail-on-drop --format slack", code=1).out)
    assert body["text"].startswith("Gate failed.") and "&lt;!channel&gt;" in body["text"]
    assert_inert(body)


def test_the_alerts_of_a_failed_week_are_a_webhooks_body(user, tavily):
    user.towns(4)
    user(RUN, "a", "--period", "2030-01-07")
    tavily.reply = lambda seen: Response({}, 503)
    user(RUN, "b", "--period", "2030-01-14", "--retries", 0, code=1)
    body = json.loads(user("report a b --format slack").out)
    assert "tavily_basic" in body["text"] and "2030-01-14" in body["text"]
    assert_inert(body)


def assert_inert(body):
    objects = [block["text"] for block in body["blocks"]]
    texts = [each["text"] for each in objects]
    assert body["mrkdwn"] is False and {(each["type"], each["emoji"]) for each in objects} == {("plain_text", False)}
    assert len(texts) <= 50 and len(texts[0]) <= 150 and sum(map(len, texts)) < 12_000
    for text in (body["text"], *texts):
        assert 0 < len(text.encode()) <= 3000
        assert not re.search(r"[<>]|&(?!amp;|lt;|gt;)|[@#]\w|\w://|\w\.[a-z]", text)


PIECES = st.sampled_from(["<!here>", "&", "@", "#", "a", ".", ":", "//", "\n", "\0", "\ud800", "語" * 99, "<" * 99])
TEXTS = st.lists(PIECES, max_size=12).map("".join)


@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=4), st.integers(1, 30))
def test_any_text_gives_a_body_within_slacks_rules(title, lines, times):
    assert_inert(json.loads(slack.body(title, lines * times)))
