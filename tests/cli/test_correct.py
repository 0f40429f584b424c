"""The user's own verdicts: stored whole or not at all, tied to the answer, and counted only when asked for."""

import gzip
import json

import pytest
from jsonschema import validate

from bench.files.schemas import load_schema

HEAD = "question_id,provider,label\n"


@pytest.fixture
def run(user):
    rows = (f"q{n},Which code has town {n}?,K{n},{who},{'K' + str(n) if n < right else 'Paris'}\n"
            for who, right in (("a", 2), ("b", 3)) for n in range(4))  # fmt: skip
    user.write("given.csv", "id,question,reference,provider,answer\n" + "".join(rows))
    user("import given.csv --out r")
    user.write(
        "fix.csv", "question,provider,label\nWhich code has town 2?,a,Correct\nWhich code has town 0?,a,yes\n,,\n"
    )
    assert "Stored 2 corrections" in user("correct r fix.csv").out


def test_corrections_replace_the_judges_verdicts_when_asked_to(user, run):
    summary = user.summary("r --corrected")
    assert [summary.value(name, "a") for name in ("accuracy", "accuracy_judged")] == [0.75, 0.5]
    validate(user.lines("r/corrections.jsonl")[0], load_schema("correction"))


@pytest.mark.heavy
def test_they_stand_beside_the_judge_move_a_gate_and_lapse(user, run):
    assert "Stored 0" in user("correct r fix.csv").out
    log = user.home / "r/corrections.jsonl"
    log.with_suffix(".jsonl.gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()
    report = user("report r --fail-under 70", code=1).out
    assert "With corrections" in report and "one-sided" in report and "changed 1 verdict, and confirmed 1" in report
    assert "replace the judge" in user("report r --fail-under 70 --corrected").out
    assert "Both runs have corrections" in user("compare r r --corrected").err
    answers = [each | {"answer": "Rome"} if "2" in each["question"] else each for each in user.answers()]
    user.write("r/answers.jsonl", "".join(json.dumps(each) + "\n" for each in answers))
    assert "1 correction lapsed" in user("report r --fail-under 70 --corrected", code=1).out


@pytest.mark.heavy
def test_a_bad_line_is_named_and_nothing_is_stored(user, run):
    before = user.read("r/corrections.jsonl")
    good = user.answers()[3]["question_id"]
    for line, said in (("nope,a,yes", "nope"), (f"{good},z,yes", "provider 'z'"), (f"{good},a,eh", "unclear"),
                       (f"{good},a,no", "Line 2")):  # fmt: skip
        user.write("bad.csv", f"{HEAD}{good},a,yes\n{line}\n")
        error = user("correct r bad.csv", code=2).err
        assert "bad.csv:3" in error and said in error
    assert user.read("r/corrections.jsonl") == before


@pytest.mark.heavy
def test_a_filled_in_sample_corrects_and_survives_grading_but_a_failed_call_cannot_be_corrected(user, run):
    user("audit r --out sample.csv")
    head, *lines = user.read("sample.csv").splitlines()
    user.write("sample.csv", "\n".join([head, *(f"{line}incorrect" for line in lines)]))
    user("correct r sample.csv")
    user("grade r --judge rules")
    user.summary("r --corrected")
    sampled = [each for each in user.lines("r/corrections.jsonl") if each["grade"] == "incorrect"]
    grades = {(row["question"], row["provider"]): row["grade"] for row in user.scores()}
    assert [grades[each["question"], each["provider"]] for each in sampled] == ["incorrect"] * 4
    error = {"stage": "provider", "kind": "timeout", "message": "No reply."}
    user.write("r/answers.jsonl", "".join(json.dumps(each | {"error": error}) + "\n" for each in user.answers()))
    assert "That call failed" in user("correct r fix.csv", code=2).err
