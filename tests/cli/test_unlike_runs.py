"""Folders that were graded differently, and names that collide."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from bench.cli.main import main
from bench.files.questions.brands import stored_brand, with_brand
from bench.files.runs.folder import RunFolder
from bench.files.runs.stored import open_run
from bench.jobs.quality.weights import FAMILIES
from bench.records import Provider
from bench.text.brands import Brand, Competitor
from bench.text.terms import Term
from tests.support.made_up import BRAND, made_up_run
from tests.support.user import Summary


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def output(words, name):
    """In this process, as starting the command takes longer than any of these renders."""
    assert main(words.split()) == 0
    return Path(name).read_text(encoding="utf-8")


def summary_of(words):
    return Summary(json.loads(output(f"render {words} --format json", "site/summary.json")))


def report_of(words):
    return output(f"report {words} --out report.md", "report.md")


def folder(name, job, providers=("one",), day=1, questions=6):
    return made_up_run(Path(name), job, providers, questions, period=f"2026-01-0{day}")


def revise(path, *, families=None, brand=None, **changes):
    run = open_run(path).run
    [plan] = run.sets
    if families is not None:
        kept = [name for family in families for name in FAMILIES[family]]
        plan = replace(plan, gradings=tuple(each for each in plan.gradings if each.metric in kept))
    plan = replace(plan, set=with_brand(plan.set, brand or stored_brand(plan.set)))
    RunFolder(path).save(replace(run, sets=(plan,), **changes))


def test_neither_a_trial_run_nor_an_ungraded_neighbour_takes_scores_away():
    folder("a", "quality")
    revise(folder("b", "quality", ["two"]), families=[], created_at="2026-01-01T12:00:00Z")
    revise(folder("c", "quality", day=2, questions=2), families=["grounding"], purpose="dry_run")
    summary = summary_of("a b c")
    assert summary.one("similarity", "one")["answers"]
    assert summary.counts("similarity", "two") == (None, 0, 0, 6)


def test_a_family_that_is_added_later_neither_ends_the_history_nor_counts_as_a_change(capsys):
    revise(folder("a", "quality", questions=20), families=["grounding"])
    folder("b", "quality", day=2, questions=20)
    assert "Quality over time" in report_of("a b")
    assert main(["compare", "a", "b", "--json"]) == 0
    compared = capsys.readouterr().out
    assert '"metric": "grounding"' in compared
    assert '"metric": "quality"' not in compared


def test_names_that_are_masked_alike_keep_their_own_numbers():
    rivals = (Competitor("OpenAI", (Term("Ledgerly"),)), Competitor("Gemini", (Term("Nobody"),)))
    path = folder("a", "visibility", ["one", "two"])
    vendors = {"one": Provider("openai", "answer"), "two": Provider("gemini", "answer")}
    revise(path, brand=replace(BRAND, competitors=rivals), providers=vendors)
    answers = path / "answers.jsonl"
    answers.write_bytes(answers.read_bytes().replace(b"//wiki.", b"//openai.").replace(b"//news.", b"//gemini."))
    summary = summary_of("a --anonymise-providers")
    assert summary.value("mentioned:a vendor") > 0
    assert summary.value("mentioned:a vendor (2)") == 0
    assert "a vendor.example (2)" in report_of("a --anonymise-providers")


def test_our_own_words_and_site_are_not_masked():
    path = folder("a", "quality", ["one", "broken"], questions=30)
    revise(path, brand=replace(BRAND, competitors=(Competitor("Overview", (Term("Overview"),)),)))
    answers = path / "answers.jsonl"
    text = answers.read_bytes().replace(b"//wiki.", b"//acme.").replace(b"//news.", b"//acme.")
    answers.write_bytes(text.replace(b'"flags": []', b'"flags": ["no_overview"]', 1))
    report = report_of("a --anonymise")
    assert "showed no overview in 1 of 30" in report
    assert "(acme.example)" in report


def test_without_brand_terms_nothing_is_known_of_stale_facts():
    revise(folder("a", "visibility"), brand=Brand(BRAND.ours, stale_markers=("says Acme",)))
    assert summary_of("a").value("stale_rate") is None


def test_a_competitor_that_is_listed_twice_counts_once():
    revise(folder("a", "visibility"), brand=replace(BRAND, competitors=BRAND.competitors * 2))
    summary = summary_of("a")
    shares = [summary.value(f"share_of_voice{whose}") for whose in ("", ":Ledgerly", ":Billfox")]
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize(("questions", "code"), [(3, 0), (1, 1)])
def test_a_slice_of_one_question_fails_the_gate_only_when_it_is_all_there_is(capsys, questions, code):
    folder("a", "visibility", questions=questions)
    folder("b", "visibility", day=2, questions=questions)
    assert main(["compare", "a", "b", "--fail-on-drop"]) == code
    assert "needs at least two" in " ".join(capsys.readouterr().out.split())
