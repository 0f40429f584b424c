"""Nothing is paid for twice."""

import json
import pickle
import sqlite3
import time
from contextlib import closing

from tests.support import world
from tests.support.server import in_turn

RUN = "run towns.csv --providers tavily_basic --out"


def age_cache(user, hours):
    with closing(sqlite3.connect(user.home / "cache/calls/cache.db")) as database, database:
        for row, value in database.execute("SELECT rowid, value FROM Cache").fetchall():
            entry = json.loads(value)
            entry["stored_at"] -= hours * 3600
            database.execute("UPDATE Cache SET value = ? WHERE rowid = ?", (json.dumps(entry).encode(), row))


def test_repeats_are_separate_calls_and_each_is_replayed_as_itself(user, tavily):
    user.towns(1)
    tavily.reply = in_turn(*(world.hits(f"Town code {word}.") for word in "xyz"))
    for folder in "ab":
        user(RUN, folder, "--repeats", 3, "--concurrency", 1)
        assert [answer["answer"] for answer in user.answers(folder)] == [f"Town code {word}." for word in "xyz"]
        assert len(tavily.seen) == 3


def test_a_replay_keeps_its_time_and_cost_and_spends_nothing(user, tavily, openai):
    user.towns(1)
    tavily.reply = lambda seen: time.sleep(0.2) or world.right(seen)
    user(RUN, "a")
    result = user(RUN, "b")
    [first], [replayed] = user.answers("a"), user.answers("b")
    assert replayed == {**first, "cached": True, "reader_cached": True} and first["latency_ms"] >= 200
    assert "1 cached, $0.00 spent" in result.err
    assert (len(tavily.seen), len(openai.seen)) == (1, 2)
    assert user.summary("a b").counts() == (1, 1, 0, 0)


def test_equal_calls_at_one_moment_are_paid_for_once(user, tavily, openai):
    user.towns(1)
    openai.reply = lambda seen: time.sleep(0.2) or world.model(seen)
    user(RUN, "r", "--repeats", 4)
    assert (len(tavily.seen), len(openai.seen), len(user.lines("r/verdicts.jsonl"))) == (4, 2, 4)


def test_yesterdays_search_is_asked_again_unless_max_age_allows_it(user, tavily, openai):
    user.towns(1)
    user(RUN, "a")
    age_cache(user, 13)
    user(RUN, "b", "--max-age", "2d", "--reader", "openai:gpt-5.4-nano")
    assert (len(tavily.seen), len(openai.seen)) == (1, 3)
    user(RUN, "c")
    assert (len(tavily.seen), len(openai.seen)) == (2, 3)
    age_cache(user, 7 * 24)
    user(RUN, "d")
    assert (len(tavily.seen), len(openai.seen)) == (3, 5)


def test_fresh_asks_the_provider_again(user, tavily):
    user.towns(2)
    user(RUN, "a")
    user(RUN, "b", "--fresh")
    assert len(tavily.seen) == 4 and user.summary("a b").one()["answers"] == 4


def test_offline_takes_any_age_needs_no_key_and_sends_nothing(user, tavily):
    user.towns(2)
    user(RUN, "a")
    age_cache(user, 1000)
    del user.env["TAVILY_API_KEY"]
    user.towns(3)
    assert "1 left to do: not in the cache" in user(RUN, "r", "--offline", code=1).err
    assert len(tavily.seen) == 2 and user.summary().counts() == (1, 2, 0, 0)


def test_clear_removes_only_the_kind_that_is_named(user, tavily, openai):
    user.towns(2)
    user(RUN, "a")
    assert "searches 2 0.0 MB $0.016" in " ".join(user("cache stats").out.split())
    assert "Say what to clear" in user("cache clear", code=2).err
    user("cache clear --judges")
    user(RUN, "b")
    assert (len(tavily.seen), len(openai.seen)) == (2, 6)
    user("cache clear --searches")
    user(RUN, "c")
    assert (len(tavily.seen), len(openai.seen)) == (4, 6)
    assert "Removed 6 " in user("cache clear --all").out


def test_prune_removes_only_what_is_old(user, tavily):
    user.towns(2)
    user(RUN, "a")
    age_cache(user, 8 * 24)
    user("run towns.csv --providers tavily_advanced --limit 1 --out b")
    assert "Removed 0 " in user("cache prune --older-than 9d").out
    assert "Removed 2 " in user("cache prune").out


class Trap:
    def __reduce__(self):
        return open, ("unpickled", "w")


def test_a_pickle_in_the_cache_is_a_miss_and_is_never_loaded(user, tavily):
    user.towns(1)
    user(RUN, "a")
    with closing(sqlite3.connect(user.home / "cache/calls/cache.db")) as database, database:
        database.execute("UPDATE Cache SET mode = 4, value = ?", (pickle.dumps(Trap()),))
    user("cache stats")
    user(RUN, "b")
    assert len(tavily.seen) == 2 and not (user.home / "unpickled").exists()
