import json
import shutil
from collections import Counter
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

import askbench
from bench.api import demo

# Both have a name of the demo's, and neither may be asked.
OWN_PROVIDERS = "providers:\n  engine_a: {like: tavily_basic}\n  local_titles: {like: tavily_basic}\n"


def weeks_in(user):
    return sorted((user.home / "runs/demo/brand").glob("????-??-??"))


def manifest(folder):
    return json.loads((folder / "run.json").read_text(encoding="utf-8"))


def said(user, week):
    rows = user.answers(week)
    return {(row["provider"], row["question"], row["repeat"]): (row["answer"], row["latency_ms"]) for row in rows}


@pytest.mark.heavy
def test_the_demo_measures_retrievers_and_tells_an_invented_story(user, tavily):
    user.write("askbench.yaml", OWN_PROVIDERS)
    result = user("demo")
    assert len(result.err.splitlines()) <= 3 and "warning" not in result.err
    assert str(Path("runs/demo/site/index.html")) in result.out
    assert tavily.seen == [] and user.nowhere.seen == []

    out, weeks = user.home / "runs/demo", weeks_in(user)
    assert manifest(out)["purpose"] == "demo" and (out / "report.md").exists()
    assert [week.name for week in weeks] == list(map(str, demo.last_mondays(datetime.now(UTC).date())))
    assert all((manifest(week)["purpose"], manifest(week)["period"]) == ("invented", week.name) for week in weeks)
    assert not any((week / "report.md").exists() for week in weeks)
    assert all(name in user.read("runs/demo/site/report.md") for name in ("local_titles", "engine_d", weeks[0].name))

    real = askbench.load(out)
    stems, trigrams, titles, all_terms = (
        real.score("accuracy", name) for name in ("local", "local_trigram", "local_titles", "local_all_terms")
    )
    assert stems.questions == 90 and all_terms.high < titles.low and titles.value < trigrams.value
    typos = [real.score("accuracy", name, slice="group:misspelt").value for name in ("local", "local_trigram")]
    assert typos[1] - typos[0] > 0.2

    first, last = (askbench.load(week) for week in (weeks[0], weeks[-1]))
    before, after = (each.score("mentioned", slice="unbranded").value for each in (first, last))
    assert 0.2 < before < 0.3 and 0.36 < after < 0.45
    assert last.score("mentioned", "engine_d", slice="unbranded").value < after / 2

    outage = [row for row in user.answers(weeks[3]) if row["provider"] == "engine_c"]
    assert outage and all("HTTP 503" in row["error"]["message"] for row in outage)
    rows = [row for week in weeks[4:] for row in user.answers(week)]
    assert 0 < sum(bool(row["error"]) for row in rows) < len(rows) / 50
    stale = [row for row in rows if "$49 a month" in row["answer"]]
    assert stale and all("acme-raises-prices" in json.dumps(row["sources"]) for row in stale)
    assert all(sum(name in row["answer"] for row in rows) > len(rows) / 8 for name in ("Pennyquill", "Dunmarrow"))
    without_us = (row for row in rows if "Acme" not in row["answer"])
    pages = Counter(source["url"] for row in without_us for source in row["sources"] if source["cited"])
    assert pages.most_common(1)[0][0] == "https://stackverdict.example/best-invoice-software"

    cache = [path for path in Path(user.env["ASKBENCH_CACHE_DIR"]).rglob("*") if path.is_file()]
    assert cache and not any(b"Ledgerwick" in path.read_bytes() for path in cache)


@pytest.mark.heavy
def test_a_later_demo_gives_the_same_answers_and_removes_only_its_own_old_weeks(user, monkeypatch):
    with monkeypatch.context() as earlier:
        mondays = demo.last_mondays(date(2024, 3, 1))
        earlier.setattr(demo, "last_mondays", lambda today: mondays)
        earlier.setenv("ASKBENCH_CACHE_DIR", user.env["ASKBENCH_CACHE_DIR"])
        results = askbench.demo(user.home / "runs/demo")
    old = weeks_in(user)
    assert results.complete and results.paths == [user.home / "runs/demo", *old]
    answers = [said(user, week) for week in old]
    (old[0] / "notes.txt").write_text("mine", encoding="utf-8")
    copy = shutil.copytree(old[1], old[1].with_name("kept"))
    (old[2] / "run.json").write_text(json.dumps({**manifest(old[2]), "purpose": ""}), encoding="utf-8")

    user("demo")
    noted, users_run, *new = weeks_in(user)
    assert [path.name for path in noted.glob("[!.]*")] == ["notes.txt"]
    assert users_run == old[2] and said(user, users_run) == answers[2] and said(user, copy) == answers[1]
    assert [said(user, week) for week in new] == answers


def test_the_demo_never_replaces_a_users_run(user, tavily):
    user.towns(1)
    week = f"d/brand/{demo.last_mondays(datetime.now(UTC).date())[-2]}"
    user(f"run towns.csv --providers tavily_basic --out {week}")
    for out in ("d", week):
        assert "holds a run of yours" in user(f"demo --out {out}", code=2).err
    assert len(user.answers(week)) == 1 and not (user.home / "d/run.json").exists()


def test_no_older_command_asks_more_for_the_demos_sake(user):
    (user.home / "docs").mkdir()
    (user.home / "docs/paths.md").write_text("# Paths\n\nThe stem of a path.", encoding="utf-8")
    for out, providers in (("default", ""), ("every", "--providers all")):
        user(f"run demo --corpus docs --limit 1 --out {out} {providers}")
        run = manifest(user.home / out)
        assert set(run["providers"]) == {"local", "local_exact", "local_trigram", "local_all_terms"}
        assert run["sets"][0]["whole"] == 60
    assert "Unknown provider" in user("run demo --providers engine_a", code=2).err
