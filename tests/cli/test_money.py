"""Knowing what a run will cost, and stopping when it has."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support import world

RUN = "run towns.csv --providers tavily_basic --out r"


def flat(text):
    return " ".join(text.split())


def test_check_prints_keys_calls_and_cost_and_spends_nothing(user, tavily):
    user.towns(10)
    user("run towns.csv --providers tavily_basic --limit 4 --out earlier")
    out = flat(user("check towns.csv --providers tavily_basic exa --out r").out)
    assert "tavily_basic search TAVILY_API_KEY (set) 0 4 6 $0.048" in out
    assert "exa answer EXA_API_KEY (not set) 0 0 10 $0.050" in out
    assert "16 paid provider calls; about $0.098" in out and f"Calls to tavily go to {tavily.url}" in out
    assert len(tavily.seen) == 4 and not (user.home / "r").exists()


def test_check_prices_the_usual_providers_for_someone_with_no_key_yet(user):
    user.towns(600)
    result = user("check towns.csv")
    assert "brave_search" in result.out and "wikipedia" not in result.out and "--max-cost" in result.err


def test_all_means_every_preset_with_a_key_and_research_agents_only_come_that_way(user, tavily):
    user.towns(1)
    named = set(re.findall(r"^ (\w+) +(?:search|answer) ", user("check towns.csv --providers all").out, re.MULTILINE))
    assert named == {"tavily_basic", "tavily_advanced", "tavily", "tavily_research_pro"}


def test_the_plan_names_who_cannot_be_told_a_country_and_who_gets_a_shortened_question(user):
    user.write("q.csv", f"question\n{'word ' * 60}\nShort?\n")
    out = user("check q.csv --providers brave_search linkup --country de").out
    assert "The country DE cannot be passed to linkup." in out and "brave_search will get 1 question shortened" in out


def test_a_shortened_question_is_marked_and_counted(user, tavily):
    question = "Where is town 1 " + "exactly " * 200
    user.write("towns.csv", f"question,answer\n{question},K1\n")
    assert "got a shortened question in 1 of 1 call" in user(RUN).out
    sent = tavily.seen[0].body["query"]
    assert question.startswith(sent + " ") and 1490 < len(sent) <= 1500
    assert user.answers()[0]["flags"] == ["shortened"] and user.answers()[0]["question"] == question.strip()


def test_max_cost_is_never_passed_and_the_run_resumes(user, tavily):
    user.towns(10)
    assert "4 left to do: --max-cost 0.05 is reached" in user(RUN, "--max-cost", 0.05, code=1).err
    assert len(tavily.seen) == 6
    user(RUN, "--max-cost", 0.05)
    assert len(tavily.seen) == 10 and user.summary().counts() == (1, 10, 0, 0)


def test_max_cost_learns_a_price_that_is_far_above_the_estimate(user, tavily, openai):
    user.towns(20)
    user(RUN, "--reader", "extract", "--judge", "rules")
    openai.reply = lambda seen: world.completion('{"grade": "correct"}', prompt_tokens=100_000, completion_tokens=0)
    user("grade r --judge openai:gpt-5.4-mini --max-cost 0.25", code=1)
    assert [verdict["cost_usd"] for verdict in user.lines("r/verdicts.jsonl")] == [0.075] * 3


def test_an_unknown_price_is_said_and_never_shown_as_nothing(user, tavily, openai):
    user.towns(2)
    result = user(RUN, "--reader", "openai:unlisted-model", "--max-cost", 1)
    assert "--max-cost cannot count" in result.err and "2 of unknown price" in result.err
    assert [answer["reader_cost_usd"] for answer in user.answers()] == [None, None]
    assert user.summary().value("cost_per_1000_usd") == 8 and "incomplete" in user.read("r/report.md")


def test_cached_tokens_have_their_own_price(user, tavily, openai):
    user.towns(1)
    openai.reply = lambda seen: world.completion(
        "K0", completion_tokens=0, prompt_tokens_details={"cached_tokens": 800}
    )
    user(RUN, "--reader", "openai:gpt-5.4-mini", "--judge", "rules")
    assert user.answers()[0]["reader_cost_usd"] == pytest.approx((200 * 0.75 + 800 * 0.075) / 1e6)


def test_rpm_paces_all_of_a_vendors_presets_together(user, tavily):
    user.towns(3)
    user("run towns.csv --providers tavily_basic tavily_advanced --rpm tavily=300 --out r")
    assert sum(later.at - earlier.at for earlier, later in pairwise(tavily.seen)) > 0.7  # Five gaps of 0.2 s.


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--model opnai=x", "Did you mean 'openai'?"),
        ("--rpm tavli=5", "Did you mean 'tavily'?"),
        ("--country Peru", "DE"),
    ],
)
def test_a_mistyped_name_is_refused(user, tavily, option, message):
    user.towns(1)
    assert message in user(f"{RUN} {option}", code=2).err


@pytest.mark.parametrize(
    ("vendors", "reader"),
    [("gemini anthropic openai", "openai:gpt-6-luna"), ("gemini anthropic", "anthropic:"), ("gemini", "gemini:")],
)
def test_the_default_reader_is_of_the_first_vendor_with_a_key(user, tavily, vendors, reader):
    user.towns(1)
    for vendor in vendors.split():
        user.vendor(vendor, {})
    result = user("check towns.csv")
    assert reader in result.out and "unknown" not in result.out


def test_the_table_in_the_docs_is_the_codes(user):
    listed = json.loads(user("providers --json").out)
    shown = {line.split()[0]: line.split()[-1] for line in user("providers").out.splitlines() if line.strip()}
    docs = (Path(__file__).parents[2] / "docs/providers.md").read_text(encoding="utf-8")
    rows = re.findall(
        r"^\| `(\w+)` \| (search|answer)[^|]* \| `?(\w+)`?(?: and `\w+`)? \| (\S+) \|", docs, re.MULTILINE
    )
    assert rows == [(p["name"], p["kind"], [*p["key_vars"], "none"][0], shown[p["name"]]) for p in listed]
