"""From questions to a leaderboard."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support import world
from tests.support.server import example

RUN = "run towns.csv --providers tavily_basic --out r"


def test_a_run_searches_reads_judges_and_prints_the_leaderboard(user, tavily, openai):
    user.towns(4)
    tavily.reply = world.right_on({0, 1, 2})
    result = user(RUN)
    assert (len(tavily.seen), len(openai.seen)) == (4, 8)
    assert {seen.body["model"] for seen in openai.seen} == {"gpt-6-luna", "gpt-5.4-mini"}
    assert "tavily_basic scores 75% (30–95%)" in result.out
    assert "tavily_basic scores 75% (30–95%)" in user.read("r/report.md")
    assert "4 paid provider calls" in result.err


def test_an_answer_is_stored_with_all_that_is_known_of_it(user, tavily, openai):
    user.towns(1)
    user(RUN)
    [answer] = user.answers()
    assert answer.pop("call_id") and answer.pop("asked_at").endswith("Z") and answer.pop("latency_ms") > 0
    assert (
        answer.items()
        >= {
            "set": "towns",
            "question_id": "q0",
            "question": "What is the code of town 0?",
            "group": "even",
            "references": ["K0"],
            "provider": "tavily_basic",
            "model": None,
            "repeat": 1,
            "answer": "The code of town 0 is K0.",
            "sources": [
                {
                    "url": "https://site0.example/",
                    "title": "Page 0",
                    "text": "The code of town 0 is K0.",
                    "cited": True,
                    "published": "",
                }
            ],
            "searched": True,
            "reported_latency_ms": 250,
            "usage": {"tavily.credit": 1},
            "cost_usd": 0.008,
            "reader_cost_usd": 0.00015,  # 1,000 tokens at $0.10 a million, and 100 at $0.50.
            "cached": False,
            "error": None,
        }.items()
    )


def test_without_a_model_key_the_keyless_reader_and_judge_are_used_and_named(user, tavily):
    user.towns(2)
    result = user(RUN)
    assert "the reader is 'extract'" in result.err and "the judge is 'rules'" in result.err
    assert user.summary().counts() == (1, 2, 0, 0)
    assert user.lines("r/verdicts.jsonl") == []


def test_by_default_the_search_presets_with_a_key_are_asked_into_a_dated_folder(user, tavily):
    user.towns(1)
    user("run towns.csv")
    [folder] = (user.home / "runs").iterdir()
    assert folder.name == f"towns-{json.loads(user.read(folder / 'run.json'))['period']}"
    assert {answer["provider"] for answer in user.answers(folder)} == {"tavily_basic", "tavily_advanced"}


def test_the_spellings_of_other_tools_work(user, tavily):
    user.towns(1)
    user("run towns.csv --samplers tavily_basic,tavily_advanced --runs 2 --max-concurrent-tasks 1 --out r")
    assert len(tavily.seen) == 4


def test_finding_nothing_is_a_miss_and_no_model_is_paid_to_guess(user, tavily, openai):
    user.towns(1)
    tavily.reply = lambda seen: example("tavily-search-empty")
    user(RUN)
    assert user.summary().counts() == (0, 1, 0, 0)
    assert openai.seen == []


def test_the_readers_budget_is_shared_evenly_and_short_sources_pass_theirs_on(user, tavily, openai):
    user.towns(1)
    tavily.reply = lambda seen: world.hits("a" * 1000, "b" * 20, "c" * 1000)
    user(RUN, "--reader-budget", 220)
    assert [len(source["text"]) for source in user.answers()[0]["sources"]] == [100, 20, 100]
    assert "a" * 100 in world.prompt_of(openai.seen[0]) and "a" * 101 not in world.prompt_of(openai.seen[0])
    assert user.summary().value("text_cut") == pytest.approx(1800 / 2020)


def test_a_limit_gives_every_provider_the_same_questions_on_any_day(user, tavily):
    user.towns(30)
    user("run towns.csv --providers tavily_basic --limit 5 --out a")
    header, *rows = user.read("towns.csv").splitlines()
    user.write("towns.csv", "\n".join([header, *reversed(rows)]))
    user("run towns.csv --providers tavily_advanced --limit 5 --out b")
    user("run towns.csv --providers tavily_basic --limit 99 --out c")
    a, b, c = ({answer["question"] for answer in user.answers(folder)} for folder in "abc")
    assert a == b and len(a) == 5 and len(c) == 30


def test_a_group_narrows_the_run(user, tavily):
    user.towns(5)
    user(RUN, "--group", "odd")
    assert sorted(answer["question_id"] for answer in user.answers()) == ["q1", "q3"]


def test_max_calls_refuses_a_larger_plan_and_counts_only_what_would_be_paid_for(user, tavily):
    user.towns(5)
    assert "give --max-calls 5" in user(RUN, "--max-calls", 4, code=2).err
    assert tavily.seen == [] and not (user.home / "r").exists()
    user(RUN, "--max-calls", 5)
    user("run towns.csv --providers tavily_basic --out again --max-calls 0")


@pytest.mark.parametrize(("provider", "questions"), [("tavily_basic", 501), ("tavily_research_pro", 11)])
def test_a_large_plan_needs_the_users_word(user, tavily, provider, questions):
    user.towns(questions)
    assert f"add --max-calls {questions}" in user(f"run towns.csv --providers {provider}", code=2).err
    assert tavily.seen == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.csv", "missing.csv"),
        ("bad.yaml", "bad.yaml:"),
        ("dmeo", "Did you mean 'demo'?"),
        ("towns.csv --providers tavily_basci", "Did you mean 'tavily_basic'?"),
        ("towns.csv --group od", "Did you mean 'odd'?"),
        ("towns.csv --providers local", "--corpus"),
        ("towns.csv --judge openai:gpt-5.4-mini", "Set OPENAI_API_KEY"),
        ("towns.csv --reader opnai:x", "Did you mean 'openai'?"),
        ("towns.csv --judge gpt-5.4-mini", "VENDOR:MODEL"),
        ("towns.csv --limit 0", "from 1 up"),
        ("towns.csv --max-age 12", "such as 30m, 12h or 7d"),
        ("towns.csv --fresh --offline", "Drop one"),
        ("towns.csv --out towns.csv", "is a file"),
    ],
)
def test_bad_input_is_refused_before_any_call_with_its_cause(user, tavily, words, message):
    user.towns(2)
    user.write("bad.yaml", "questions:\n  - fine\n  - [unclosed\n")
    assert message in user(f"run {words}", code=2).err
    assert tavily.seen == []


def test_a_named_provider_without_its_key_is_refused(user):
    user.towns(1)
    assert "Set TAVILY_API_KEY" in user(RUN, code=2).err
    assert user.nowhere.seen == []


def test_local_search_needs_no_key_and_follows_its_corpus(user):
    user.towns(2)
    user.write("docs/zero.md", "# Zero\n\nThe code of town 0 is K0.")
    user("run towns.csv --providers local --corpus docs --out r")
    assert user.summary().value() == 0.5
    user.write("docs/one.html", "<title>One</title><p>The code of town 1 is K1.")
    user("run towns.csv --providers local --corpus docs --out newer")
    assert user.summary("newer").value() == 1
    assert "the corpus of local" in user("run towns.csv --corpus docs --out r", code=2).err


@pytest.mark.heavy
def test_the_installed_command_runs_on_a_terminal_that_is_not_utf8(user, tavily):
    user.towns(1)
    script = Path(sysconfig.get_path("scripts"), "askbench")
    env = {**user.env, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([script, *RUN.split()], env=env, cwd=user.home, capture_output=True, text=True)
    assert done.returncode == 0 and "tavily_basic scores 100%" in done.stdout, done.stderr


def test_help_imports_no_heavy_library():
    code = "import sys; from bench.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "demo" in loaded and not {"rich", "requests", "openai", "matplotlib", "numpy", "yaml"} & set(loaded)
