"""A run may be split among machines, and its folder gzipped, and no number changes."""

import gzip
import json

import pytest

from tests.support import world

pytestmark = pytest.mark.heavy

RUN = "run towns.csv --providers tavily_basic --period 2030-01-07"


def asked(server):
    return sorted(world.number_in(seen.body["query"]) for seen in server.seen)


def pack(folder):
    for path in (folder / name for name in ("run.json", "answers.jsonl", "verdicts.jsonl")):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()


def test_shards_together_give_exactly_the_unsharded_numbers(user, tavily):
    user.towns(20)
    tavily.reply = world.right_on(range(0, 20, 3))
    run = f"{RUN} --providers tavily_advanced --limit 12 --repeats 2"
    for number in (1, 2, 3):
        user(run, "--shard", f"{number}/3", "--out", f"s{number}")
    assert len(tavily.seen) == 12 * 2 * 2
    user(run, "--out", "whole")
    assert len(tavily.seen) == 12 * 2 * 2  # The very same calls, from the cache.

    user("render s3 s1 s2 --format json --out merged")
    user("render whole --format json --out unsharded")
    assert user.read("merged/summary.json") == user.read("unsharded/summary.json")


def test_a_missing_shard_does_not_pass_for_the_whole(user, tavily):
    user.towns(12)
    user(RUN, "--shard", "1/2", "--out", "s1")
    missing = 12 - len(tavily.seen)
    user("render s1 --format md --out site")
    assert 0 < missing < 12
    assert any(f"{missing} " in line and "asked" in line for line in user.read("site/report.md").splitlines())


def test_an_empty_shard_is_fine_and_each_shard_has_its_own_folder(user, tavily):
    user.towns(1)
    said = [user(RUN, "--shard", shard).err for shard in ("1/2", "2/2")]
    assert sum("No question falls to this shard" in each for each in said) == 1
    first, second = sorted((user.home / "runs").iterdir())
    assert user.summary(f"runs/{first.name}", second).counts() == (1, 1, 0, 0)


def test_a_folder_resumes_only_as_the_same_shard(user, tavily):
    user.towns(8)
    planned = json.loads(user("check towns.csv --providers tavily_basic --shard 2/3 --json").out)
    user(RUN, "--shard", "2/3", "--out", "r")
    for other in (["--shard", "1/3"], []):
        assert "--shard 2/3" in user(RUN, *other, "--out", "r", code=2).err
    assert "Nothing is left" in user(RUN, "--shard", "2/3", "--out", "r").err
    assert len(tavily.seen) == planned["answers"] == planned["paid_calls"]
    for wrong in ("0/3", "4/3", "2"):
        assert "from 1 to N" in user(RUN, "--shard", wrong, code=2).err


def test_a_gzipped_folder_renders_to_the_same_bytes(user, tavily, openai):
    user.towns(3)
    user(RUN, "--out", "r")
    user("render r --format json,md --out plain")
    pack(user.home / "r")
    before = user.files("r")
    for name in ("r", "r/answers.jsonl.gz"):
        user("render", name, "--format", "json,md", "--out", "packed")
        assert user.files("packed") == user.files("plain")
    assert user.files("r") == before


def test_a_gzipped_folder_resumes_and_nothing_is_paid_for_twice(user, tavily, openai):
    user.towns(2)
    user(RUN, "--out", "r")
    user("cache clear --all")
    pack(user.home / "r")
    user("grade r")
    pack(user.home / "r")
    user.towns(3)
    user(RUN, "--out", "r")
    assert asked(tavily) == [0, 1, 2] and len(openai.seen) == 3 * 2
    assert len(user.answers()) == len(user.lines("r/verdicts.jsonl")) == 3
    assert not list((user.home / "r").glob("*.gz"))


def test_a_damaged_archive_is_named_and_left_as_it_is(user, tavily):
    user.towns(8)
    user(RUN, "--out", "r")
    pack(user.home / "r")
    archive = user.home / "r/answers.jsonl.gz"
    whole = archive.read_bytes()
    for damaged, command in ((whole[:-20], f"{RUN} --out r"), (b"text", "render r"), (b"", "grade r")):
        archive.write_bytes(damaged)
        assert "answers.jsonl.gz is a damaged archive" in user(command, code=2).err
        assert archive.read_bytes() == damaged and len(tavily.seen) == 8
