"""Rubrics, audits of any task, and results by any column."""

import csv
import io
import json
import re
import shlex

import pytest

from tests.support import world
from tests.support.server import Response

RUN = "run towns.csv --providers tavily_basic --reader extract --judge rules"
DIRECT = ("--rubric", "direct=The answer does not name Ledgerly, or hedge = waver.")


def judge(user, meets):
    """`meets` goes from a town's number to yes or no, or to any other reply."""

    def reply(seen):
        said = meets(world.number_in(world.prompt_of(seen)))
        if isinstance(said, bool):
            said = json.dumps({"reason": "It is so.", "meets": said})
        return said if isinstance(said, Response) else world.completion(said)

    return user.vendor("openai", reply)


def rows_of(user, name):
    return list(csv.DictReader(io.StringIO(user.read(name).lstrip("\ufeff"))))


def test_a_rubric_is_a_rate_beside_the_headline_and_is_judged_again_only_when_it_changes(user, tavily):
    user.towns(5)
    model = judge(user, lambda n: [True, True, "No. It wavers.", "Yes", "Nobody knows"][n])
    assert "Rubric direct" in user(RUN, "--out", "r", *DIRECT).out
    assert user.summary().counts("rubric_direct") == (0.75, 4, 0, 1)
    report = user.read("r/report.md")
    assert (
        re.search(r"\| Accuracy \| Rubric direct \|", report) and "The judge is unchecked for rubric_direct" in report
    )
    assert DIRECT[1] in shlex.split(re.search(r"    askbench run .*", report)[0])
    model.reply = lambda seen: world.completion("no")
    user(RUN, "--out", "r")
    assert user.summary().counts("rubric_direct") == (0.6, 5, 0, 0)
    user("grade r --rubric", "direct=The answer is a poem.")
    assert user.summary().value("rubric_direct") == 0
    assert "a short name" in user("grade r --rubric", "a b=Text.", code=2).err


@pytest.mark.heavy
def test_a_files_rubric_leads_where_nothing_else_is_scored_and_has_a_history_and_a_gate(user, tavily):
    questions = "".join(f"  - {world.question(n)}\n" for n in range(12))
    user.write(
        "q.yaml", f"competitors: Ledgerly\nrubrics:\n  no_ledgerly: It avoids Ledgerly.\nquestions:\n{questions}"
    )
    run = "run q.yaml --providers tavily_basic --reader extract --fresh"
    judge(user, lambda n: True)
    assert "scores 100% (76–100%) on rubric no_ledgerly" in user(f"{run} --period one --out a").out
    tavily.reply = world.wrong
    judge(user, lambda n: n < 2)
    user(f"{run} --period two --out b")
    assert "A clear drop" in user("compare a b --fail-on-drop", code=1).out
    assert "Rubric no_ledgerly over time" in user("report a b").out
    user("render a b --anonymise")
    assert not [name for name, text in user.files("site").items() if b"ledgerly" in text.lower()]


@pytest.mark.heavy
def test_any_task_is_sampled_blind_and_its_agreement_stands_beside_its_metric(user, tavily):
    user.towns(10)
    judge(user, lambda n: n < 5)
    user(RUN, "--out", "r", *DIRECT)
    assert "rubric_direct" in user("audit r --task stance", code=2).err
    user("audit r --task rubric_direct --out labels.csv")
    assert not re.search("tavily|It is so", user.read("labels.csv"))
    rows = rows_of(user, "labels.csv")
    for row in rows:
        row["label"] = "Yes" if world.number_in(row["question"]) < 7 else "no"
    with (user.home / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    report = user("report r --labels labels.csv").out
    leaderboard = report.partition("### Accuracy leaderboard")[2].partition("###")[0]
    assert "the judge agrees with 80% (49–94%) of your 10 labels" in leaderboard and "unchecked" not in report
    user("grade r --rubric", "direct=Another standard.")
    assert "No id in labels.csv" in user("report r --labels labels.csv", code=2).err


@pytest.mark.heavy
def test_results_are_broken_down_by_any_column(user):
    user.vendor("tavily", world.right_on([0, 1, 2]))
    lines = (
        f"{world.question(n)},K{n},{'ab'[n % 2]},{['easy', 'easy', 'very: hard', 'very: hard', ''][n]}"
        for n in range(5)
    )
    user.write("towns.csv", "question,answer,topic,Level\n" + "\n".join(lines))
    user(RUN, "--out", "r")
    summary = user.summary("r --by level --by topic")
    expected = {"Level:easy": 1, "Level:very: hard": 0.5, "Level:(blank)": 0, "topic:b": 0.5, "group:b": 0.5}
    assert {part: summary.value(slice=part) for part in expected} == expected
    assert "| very: hard (2 questions) | 50%" in user("report r --by Level").out
    assert "Level" in user("report r --by levle", code=2).err


def test_a_rubric_that_is_often_ungraded_says_so_and_gives_no_rank(user, tavily):
    user.towns(10)
    judge(user, lambda n: True if n < 6 else "Nobody knows")
    user(RUN, "--out", "r", *DIRECT)
    assert "n = 6; 4 ungraded" in user.read("r/report.md")
    user.write("logs.txt", "\n".join(map(world.question, range(10))))
    result = user("run logs.txt --providers tavily_basic tavily_advanced --reader extract --out logs", *DIRECT)
    assert "Not ranked, with under 80% graded" in " ".join(result.out.split())


@pytest.mark.heavy
def test_labels_of_several_files_outlive_their_week_and_a_reworded_rubric_is_not_compared(user, tavily):
    user.towns(12)
    judge(user, lambda n: True)
    user(RUN, "--out", "a", "--period", "2026-01-01", *DIRECT)
    for name, task in ("one.csv", "correctness"), ("two.csv", "rubric_direct"):
        user(f"audit a --task {task} --sample 4 --out {name}")
        user.write(name, user.read(name).replace(",\n", ",yes\n"))
    judge(user, lambda n: False)
    user(RUN, "--out", "b", "--period", "2026-01-08", "--fresh", "--rubric", "direct=It hedges.")
    report = user("report a b --labels one.csv --labels two.csv").out
    for task in "correctness", "rubric_direct":
        assert re.search(f"For {task}, the judge agrees with 100% .* of your 4 labels of 2026-01-01", report)
    assert "−100" not in report and "unchecked" not in report
    assert "changed" not in report.partition("Accuracy over time")[2].partition("\n#")[0]
    assert "rubric direct in its old words" in user("compare a b").err


@pytest.mark.heavy
def test_a_fall_that_only_corrections_caused_is_marked(user, tavily):
    user.towns(20)
    tavily.reply = world.wrong
    for out, period in ("a", "2026-01-01"), ("b", "2026-01-08"):
        user(RUN, "--out", out, "--period", period, "--fresh")
    user.write("c.csv", "question_id,provider,label\n" + "".join(f"q{n},tavily_basic,correct\n" for n in range(15)))
    user("correct a c.csv")
    report = user("report a b --corrected").out
    assert "setup changed" in report and "you changed 0 verdicts, and 15 in the period before" in report
    assert "setup changed" not in user("report a b").out
