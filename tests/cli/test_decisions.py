"""Is the gap real, how many questions must I buy, which should I ship, and can I believe the judge?"""

import csv
import json
import re

import pytest

from tests.support import world
from tests.support.server import Response

pytestmark = pytest.mark.heavy  # Each test needs several runs of many questions.

RUN = "run towns.csv --providers tavily_basic --fresh --out"
BOTH = "run towns.csv --providers tavily_basic tavily_advanced --out r"


def refuse(seen):
    return Response({}, 400)


def rivals(tavily, basic, advanced):
    tavily.reply = lambda seen: world.right_on(basic if seen.body["search_depth"] == "basic" else advanced)(seen)


def test_compare_pairs_by_question_and_a_clear_drop_fails_the_gate(user, tavily):
    user.towns(100)
    for folder, right in (("old", range(5, 65)), ("new", range(50))):
        tavily.reply = world.right_on(right)
        user(RUN, folder)
    [pair] = json.loads(user("compare old new --json").out)
    assert [pair[name] for name in ("difference", "low", "high", "p")] == pytest.approx(
        [0.1, 0.0108, 0.1892, 0.0284], abs=1e-4
    )
    assert len(pair["flipped"]) == 20 and pair["dropped"]
    out = user("compare old new --fail-on-drop", code=1).out
    assert "A clear drop: tavily_basic on accuracy" in out and "−10 ✓ (−19 to −1)" in out
    assert "town 64?" in user("compare old new --format md").out
    assert "**A clear gain" in user("compare new old --fail-on-drop --format md").out


def test_an_outage_or_a_replay_does_not_pass_the_gate(user, tavily):
    user.towns(20)
    user(RUN, "old")
    user("run towns.csv --providers tavily_basic --out replay")
    user(RUN, "few", "--limit", 3)
    tavily.reply = world.right_on(range(19), refuse)
    user(RUN, "fine")
    tavily.reply = world.right_on(range(12), refuse)
    user(RUN, "outage")
    assert "No clear difference" in user("compare old fine --fail-on-drop").out
    assert "replays of the same calls" in user("compare old replay --fail-on-drop", code=1).out
    assert "12 of 20 questions" in user("compare old outage --fail-on-drop", code=1).out
    user("compare old few --fail-on-drop", code=1)
    user("report fine --fail-under 0.9")
    assert "too few scored answers" in user("report outage --fail-under 0.5", code=1).err


def test_one_provider_each_is_compared_and_another_reader_is_warned_of(user, tavily, openai):
    user.towns(3)
    user(RUN, "a", "--reader", "extract")
    user("run towns.csv --providers tavily_advanced --out b")
    out = " ".join(user("compare a b").out.split())
    assert "tavily_basic → tavily_advanced" in out and "the reader (extract, then openai:gpt-6-luna)" in out


@pytest.mark.parametrize(("least", "code"), [("0.75", 0), ("75", 0), ("76%", 1)])
def test_fail_under_gates_on_an_absolute_score(user, tavily, least, code):
    user.towns(4)
    tavily.reply = world.right_on({0, 1, 2})
    user(RUN, "r")
    assert "scores 75%" in user("report r --fail-under", least, code=code).out


def test_check_says_what_can_be_detected_and_what_a_smaller_gap_costs(user, tavily):
    def needed(*options):
        out = user("check towns.csv --providers tavily_basic tavily_advanced --detect 5", *options).out
        questions, usd = re.search(r"needs ([\d,]+) questions, which would cost about \$(\d+\.\d+)", out).groups()
        assert float(usd) == pytest.approx(int(questions) * 0.024, abs=0.01)
        return int(questions)

    user.towns(100)
    assert "a gap of about 14 points" in user("check towns.csv --providers tavily_basic tavily_advanced").out
    rivals(tavily, range(90), range(5, 95))
    user(BOTH)
    assert 785 <= needed() <= 800 and 315 <= needed("--baseline", "r") <= 345


def test_a_close_call_says_what_would_settle_it_and_names_the_cheapest_contender(user, tavily):
    user.towns(40)
    rivals(tavily, range(30), range(2, 34))
    assert "are too close to call" in user(BOTH).out
    report = user.read("r/report.md")
    assert re.search(r"may be up to \d\d points apart.* about 4\d0 more questions would settle it", report)
    assert "Cheapest of the leaders: tavily_basic; $8.00 per 1,000" in report
    assert user.summary().value("cost_per_correct_usd", "tavily_advanced") == pytest.approx(0.016 * 40 / 32)


def test_a_cheaper_provider_that_is_clearly_worse_is_not_the_one_to_ship(user, tavily):
    user.towns(40)
    rivals(tavily, range(10), range(40))
    assert "tavily_advanced leads" in user(BOTH).out
    assert "Cost per 1,000: $16.00; tavily_advanced." in user.read("r/report.md")
    assert "Cheapest" not in user.read("r/report.md")


def test_repeats_that_agree_say_to_buy_questions(user, tavily):
    user.towns(4)
    tavily.reply = world.right_on({0, 1})
    user(RUN, "r", "--repeats", 2)
    assert "| 4 | 1.00 | ±0 |" in user.read("r/report.md") and "Buy more questions" in user.read("r/report.md")


def test_an_audit_is_blind_and_its_labels_correct_the_accuracy(user, tavily):
    user.towns(60)
    user(BOTH)
    user("audit r --sample 20 --out labels.csv")
    user("audit r --sample 20 --out same.csv")
    sheet = user.read("labels.csv")
    assert sheet == user.read("same.csv") and "tavily" not in sheet and "correct" not in sheet
    rows = list(csv.reader(sheet.splitlines()))
    assert len({row[1] for row in rows[1:]}) == 20
    assert "no label yet" in user("render r --labels labels.csv", code=2).err
    labels = ["Incorrect"] * 5 + ["yes"] * 15
    user.write(
        "labels.csv",
        "id;label\r\n" + "".join(f"{row[0]};{label}\r\n" for row, label in zip(rows[1:], labels, strict=True)),
    )
    assert "may hold your labels" in user("audit r --sample 20 --out labels.csv", code=2).err
    report = user("report r --labels labels.csv").out
    assert "agrees with 75% (53–89%) of your 20 labels" in report and "False passes: 5 of the 5" in report
    assert report.count("| false pass |") == 5 and f"| {rows[1][1]} |" in report
    found = user.summary("r --labels labels.csv").one("accuracy_corrected")
    assert found["low"] < found["value"] == 0.75 < found["high"]


def test_with_two_judges_one_is_picked_and_the_report_says_whether_the_ranking_depends_on_it(user, tavily, openai):
    user.towns(20)
    rivals(tavily, range(20), range(5))
    user(BOTH, "--reader", "extract", "--judge", "rules")
    openai.reply = lambda seen: world.completion('{"grade": "correct"}')
    user("grade r --judge openai:gpt-5.4-mini")
    assert [user.summary(words).value() for words in ("r", "r --judge rules")] == [1, 25 / 40]
    report = user.read("r/report.md")
    assert (
        "A second judge: rules" in report and "agree on 62%" in report and "The ranking depends on the judge" in report
    )
    assert "openai:gpt-5.4-mini" in user("render r --judge openai:gpt-5.4", code=2).err


def test_a_judge_is_never_compared_with_itself(user, tavily, openai):
    user.towns(4)
    user("run towns.csv --providers tavily_advanced --reader extract --judge rules --out a")
    user(RUN, "b", "--reader", "extract", "--judge", "rules")
    openai.reply = lambda seen: world.completion('{"grade": "incorrect"}')
    user("grade b --judge openai:gpt-5.4-mini")
    report = user("report a b").out
    assert "of 4 answers" in report and "agree on 0%" in report and "only one has judged tavily_advanced" in report


def test_old_searches_with_a_new_reader_become_the_standing(user, tavily, openai):
    user.towns(4)
    user(RUN, "a", "--reader", "extract", "--judge", "rules", "--period", "2026-01")
    openai.reply = lambda seen: world.completion("It is K0.")
    user("run towns.csv --providers tavily_basic --judge rules --period 2026-02 --out b")
    assert len(tavily.seen) == 4 and user.summary("a b").value() == 0.25
    assert "the reader changed from extract" in user("report a b").out


def test_compare_names_a_set_that_the_second_run_lacks(user, tavily):
    user.towns(3)
    user.towns(2, "more.csv")
    user("run towns.csv more.csv --providers tavily_basic --out a")
    user(RUN, "b")
    assert "not compared: tavily_basic on more" in user("compare a b").err


def test_corrected_references_are_no_change_in_the_answers(user, tavily):
    user.towns(12)
    right = user.read("towns.csv")
    user.write("towns.csv", right.replace(",K", ",Z"))
    user(RUN, "old", "--period", "2026-01")
    user.write("towns.csv", right)
    user(RUN, "new", "--period", "2026-02")
    assert "No clear difference" in user("compare old new --fail-on-drop").out
    assert "from 100% to 100%" in user("noise towns.csv --baseline old --out n").out
    report = user("report old new").out
    assert "the references of 12 questions changed" in report and "+100" not in report


def test_noise_judges_with_its_baselines_prompt(user, tavily, openai):
    user.towns(1)
    user.write("mine.txt", "My words. {question} {target} {predicted_answer}")
    openai.reply = lambda seen: world.completion("A")
    user(RUN, "old", "--reader", "extract", "--judge-prompt", "mine.txt")
    tavily.reply = world.wrong
    user("noise towns.csv --baseline old --out n")
    assert [world.prompt_of(seen)[:9] for seen in openai.seen] == ["My words."] * 2


def test_the_command_that_audit_prints_works_with_newer_references(user, tavily):
    user.towns(2, "refs.csv")
    user.write("towns.csv", f"question\n{world.question(0)}\n{world.question(1)}\n")
    user(RUN, "r")
    command = user("audit r --questions refs.csv").out.splitlines()[-1].replace("askbench", "")
    ids = [row[0] for row in csv.reader(user.read("labels.csv").splitlines()[1:])]
    user.write("labels.csv", "id,label\n" + "".join(f"{each},correct\n" for each in ids))
    user(command)
    assert "of your 2 labels" in user.read("site/report.md")
