"""--searches: a reader that may search again before it answers."""

import json
import re
import shutil
import time

import pytest

from tests.support import world
from tests.support.server import Response, in_turn

PLAIN = "towns.csv --providers tavily_basic --reader openai:gpt-4o-mini --judge rules --retries 0"
RUN = f"run {PLAIN} --out r --searches 3"
FIRST, SECOND = world.question(0), "Quillon's code"
SEARCH_USD = 0.008
DOWN = Response({"error": "down"}, 500)


def two_hops(seen):
    """The code is filed under a name that only the first result gives."""
    return world.hits("Its code is K0." if "Quillon" in seen.body["query"] else "Town 0 is now called Quillon.")


def follows_the_lead(seen):
    results = world.between("results", world.prompt_of(seen))
    if code := re.search(r"K\d+", results):
        return world.completion(f"It is {code[0]}.")
    name = re.search(r"called (\w+)", results)
    return world.completion(f"SEARCH: {name[1]}'s code" if name and may_search(seen) else "I could not find it.")


def may_search(seen):
    return "SEARCH:" in world.prompt_of(seen)


def says(*texts):
    return in_turn(*map(world.completion, texts))


def queries(server):
    return [seen.body["query"] for seen in server.seen]


def paid_calls(user, options):
    return json.loads(user(f"check {PLAIN} --json {options}").out)["paid_calls"]


@pytest.fixture
def search(user):
    user.towns(1)
    return user.vendor("tavily", two_hops)


@pytest.fixture
def reader(user):
    return user.vendor("openai", follows_the_lead)


def test_the_second_query_comes_from_the_first_result_and_the_row_sums_both(user, search, reader):
    search.reply = lambda seen: time.sleep(0.05) or two_hops(seen)
    user(RUN, "--country", "de")
    [row] = user.answers()
    assert row["answer"] == "It is K0." and row["queries"] == queries(search) == [FIRST, SECOND]
    assert [seen.body["country"] for seen in search.seen] == ["germany"] * 2
    assert row["latency_ms"] >= 100 and row["reported_latency_ms"] == 500 and row["cost_usd"] == 2 * SEARCH_USD
    assert len(reader.seen) == 2 and row["reader_cost_usd"] == pytest.approx(2 * 0.00021)


def test_one_search_is_the_default_and_is_not_paid_for_again_by_a_run_with_more(user, search, reader):
    user(f"run {PLAIN} --out one")
    assert user.answers("one")[0]["answer"] == "I could not find it." and not may_search(reader.seen[0])
    assert paid_calls(user, "--searches 3") == 2
    user(RUN)
    assert queries(search) == [FIRST, SECOND] and not user.answers()[0]["cached"]


def test_the_plan_counts_the_most_and_a_replay_is_free_and_no_new_measurement(user, search, reader):
    assert "needs 3 paid provider calls" in user(RUN, "--max-calls", 2, code=2).err and not search.seen
    user(RUN)
    user(f"run {PLAIN} --searches 3 --out again --max-calls 0")
    assert user.answers("again") == [user.answers()[0] | {"cached": True, "reader_cached": True}]
    assert (len(search.seen), len(reader.seen)) == (2, 2)


def test_the_last_turn_must_answer_from_sources_that_share_one_budget(user, search, reader):
    search.reply = lambda seen: world.hits(seen.body["query"][0] * 100, "the same passage " * 9)
    reader.reply = says("I need more.\n**SEARCH:** a", "SEARCH: " + "b " * 900, "K0")
    user(RUN, "--reader-budget", 120)
    [row] = user.answers()
    assert [may_search(seen) for seen in reader.seen] == [True, True, False] and row["answer"] == "K0"
    assert [len(source["text"]) for source in row["sources"]] == [30] * 4 and row["cut_chars"] == 453 - 120
    assert row["queries"] == queries(search) and row["queries"][1] == "a" and row["flags"] == ["shortened"]


@pytest.mark.parametrize("query", ["", FIRST.upper()])
def test_an_empty_or_repeated_query_ends_the_searching(user, search, reader, query):
    reader.reply = says(f"SEARCH: {query}", "K0")
    user(RUN)
    assert queries(search) == [FIRST] and not may_search(reader.seen[1]) and user.answers()[0]["answer"] == "K0"


def test_a_request_to_search_is_never_graded_as_an_answer(user, search, reader):
    reader.reply = says("SEARCH: K0")
    user.start(RUN).wait()
    assert len(search.seen) == 2 and user.summary().counts(provider="tavily_basic") == (None, 0, 0, 1)


def test_finding_nothing_allows_another_query_but_no_answer_from_memory(user, search, reader):
    search.reply, reader.reply = lambda seen: world.hits(), says("SEARCH: other words", "I recall K0.")
    user(RUN)
    [row] = user.answers()
    assert row["queries"] == [FIRST, "other words"] and row["answer"] == "" and row["error"] is None


def test_a_failed_later_search_is_the_providers_error_and_alone_is_asked_again(user, search, reader):
    search.reply = in_turn(two_hops, DOWN, two_hops)
    user.start(RUN).wait()
    user(RUN)
    failed, row = user.answers()
    assert failed["error"]["stage"] == "provider" and failed["cost_usd"] == SEARCH_USD and not failed["latency_ms"]
    assert queries(search) == [FIRST, SECOND, SECOND] and row["answer"] == "It is K0."
    assert row["call_id"] == failed["call_id"] and len(reader.seen) == 2
    assert failed["reader_cost_usd"] + row["reader_cost_usd"] == pytest.approx(2 * 0.00021)


def test_a_readers_failure_keeps_the_sources_and_no_search_is_bought_again_even_without_the_cache(user, search, reader):
    reader.reply = in_turn(follows_the_lead, DOWN, follows_the_lead)
    user.start(RUN).wait()
    shutil.rmtree(user.home / "cache")
    user(RUN)
    failed, row = user.answers()
    assert failed["error"]["stage"] == "reader" and len(failed["sources"]) == 2 and not failed["cached"]
    assert row["answer"] == "It is K0." and row["cached"] and queries(search) == [FIRST, SECOND]


def test_max_cost_stops_between_searches_and_the_folder_remembers_how_many_it_allows(user, search, reader):
    assert "--max-cost 0.012 is reached" in user(RUN, "--max-cost", 0.012, code=1).err and len(search.seen) == 1
    assert "3 as --searches, not 2" in user(RUN, "--searches", 2, code=2).err
    user(f"run {PLAIN} --out r")
    assert user.answers()[-1]["answer"] == "It is K0." and (len(search.seen), len(reader.seen)) == (2, 2)


def test_noise_searches_as_its_baseline_did(user, search, reader):
    user(RUN)
    user("noise towns.csv --baseline r --out n")
    assert queries(search) == [FIRST, SECOND] * 2


@pytest.mark.parametrize("keyless", ["extract", "none"])
def test_a_reader_that_writes_no_queries_is_refused(user, search, keyless):
    assert "--reader VENDOR:MODEL" in user(RUN, "--reader", keyless, code=2).err and not search.seen


def test_an_answer_provider_is_asked_once(user, search):
    search.reply = lambda seen: two_hops(seen) | {"answer": "K0"}
    user("run towns.csv --providers tavily --searches 3 --max-calls 1 --out r")
    assert queries(search) == [FIRST] and user.answers()[0]["answer"] == "K0"
