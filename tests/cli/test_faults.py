"""Whatever goes wrong around a run, it says so or recovers, and nothing is paid for twice."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from tests.perf.faults import ordeal, settling_ordeal
from tests.support import mishaps, world
from tests.support.mishaps import Hindered, posix_only

RUN = "run towns.csv --providers tavily_basic --out r"
DATABASE = "cache/calls/cache.db"


def test_a_run_that_is_killed_among_failing_vendors_ends_as_a_clean_one(tmp_path):
    ordeal(tmp_path, seed=1, questions=6, kills=2)


@pytest.mark.heavy
def test_settling_that_is_killed_among_failing_vendors_comes_to_the_same_decision(tmp_path):
    settling_ordeal(tmp_path, seed=1, kills=4)


def test_nothing_is_bought_for_a_disk_that_is_nearly_full(user, tavily):
    user.towns(2)
    result = Hindered(user, RUN, mishaps.leave_a_megabyte_free).wait()
    assert result.code == 1 and "has under 20 MB free" in result.err and not tavily.seen


@posix_only
def test_replies_that_a_full_folder_turned_away_are_not_paid_for_again(user, tavily):
    user.towns(6)
    user(RUN, "--limit", 1)
    path = user.home / "r/answers.jsonl"
    path.write_bytes(path.read_bytes().rstrip().ljust(mishaps.LARGEST_FILE - 100) + b"\n")
    result = Hindered(user, RUN, mishaps.cap_files).wait()
    assert result.code == 1 and "Cannot write to" in result.err and path.read_bytes().endswith(b"\n")
    user(RUN)
    assert len(tavily.seen) == len(user.answers()) == 6


def test_a_cache_that_takes_no_more_leaves_the_answers_to_the_folder(user, tavily):
    user.towns(3)
    user("cache stats")
    with closing(sqlite3.connect(user.home / DATABASE)) as cache:
        cache.execute("CREATE TRIGGER refuse BEFORE INSERT ON Cache BEGIN SELECT RAISE(FAIL, 'no room'); END")
    assert user(RUN).err.count("Answers still go to the run folder") == 1
    assert len(tavily.seen) == len(user.answers()) == 3


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data[:18] + b"\x03" + data[19:],  # SQLite reads this version of its format, but will not write it.
    ],
    ids=["overwritten", "damaged", "read-only"],
)
def test_a_cache_that_cannot_be_used_is_named_before_anything_is_spent(user, tavily, spoil):
    user.towns(1)
    user("cache stats")
    with closing(sqlite3.connect(path := user.home / DATABASE)) as cache:
        cache.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    path.write_bytes(spoil(path.read_bytes()))
    assert "set ASKBENCH_CACHE_DIR" in user(RUN, code=2).err and not tavily.seen


def test_a_damaged_line_in_either_file_is_restored_for_nothing(user, tavily, openai):
    user.towns(3)
    user(RUN)
    for name in ("r/answers.jsonl", "r/verdicts.jsonl"):
        first, middle, last = (user.home / name).read_bytes().splitlines(keepends=True)
        (user.home / name).write_bytes(first + middle[:50] + b"\0\xff\n" + last)
    result = user(RUN)
    assert "answers.jsonl:2 is damaged" in result.err and "verdicts.jsonl:2 is damaged" in result.err
    assert (len(tavily.seen), len(openai.seen)) == (3, 6) and user.summary().counts() == (1, 3, 0, 0)


def test_two_runs_at_once_share_a_cache(user, tavily):
    user.towns(16)
    both_asking = threading.Barrier(2, timeout=30)
    tavily.reply = lambda seen: (both_asking.wait(), world.right(seen))[1]
    presets = ("tavily_basic", "tavily_advanced")
    runs = [user.start(f"run towns.csv --providers {preset} --concurrency 1 --out {preset}") for preset in presets]
    assert [(result.code, "cannot be used" in result.err) for result in (run.wait() for run in runs)] == [
        (0, False)
    ] * 2
    user("run towns.csv --out r --providers", *presets)
    assert len(tavily.seen) == len(user.answers()) == 32


@posix_only
@pytest.mark.parametrize("mishap", [mishaps.break_the_pipes, mishaps.close_the_streams, mishaps.speak_ascii])
def test_a_run_needs_nothing_of_its_terminal(user, tavily, mishap):
    user.write("towns.csv", f"question,answer,group\n{world.question(0)},K0,東\n{world.question(1)},K1,é\n")
    assert Hindered(user, RUN, mishap).wait().code == 0
    assert len(user.answers()) == 2 and "東" in user.read("r/report.md")


@posix_only
def test_a_closed_pipe_does_not_change_the_exit_code():
    reader, writer = os.pipe()
    os.close(reader)
    assert (
        subprocess.run([sys.executable, "-m", "bench", "nonsense"], stderr=writer, env={}, check=False).returncode == 2
    )
    os.close(writer)


def test_a_folder_of_a_newer_format_is_left_as_it_is(user, tavily):
    user.towns(1)
    user.write("r/run.json", json.dumps({"format": 2}))
    for command in (RUN, "grade r", "render r"):
        assert "Upgrade askbench" in user(command, code=2).err
    assert user.read("r/run.json") == '{"format": 2}' and not tavily.seen
