"""Offline, free, and the same bytes every time."""

import json
import re
import shutil
from html.parser import HTMLParser

import pytest

from tests.support import world
from tests.support.server import Response, in_turn

RUN = "run towns.csv --providers tavily_basic --out"
BOTH = "run towns.csv --providers tavily_basic tavily_advanced --out r"


def refuse(seen):
    return Response({"detail": {"error": "No."}}, 400)


def rival(tavily, basic, advanced):
    tavily.reply = lambda seen: (basic if seen.body["search_depth"] == "basic" else advanced)(seen)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))


def test_a_copied_folder_renders_to_the_same_bytes_with_nothing_else_at_hand(user, tavily, openai):
    user.towns(6)
    user(BOTH)
    user("render r --out first")
    shutil.copytree(user.home / "r", user.home / "far/away")
    for gone in ("r", "cache"):
        shutil.rmtree(user.home / gone)
    (user.home / "towns.csv").unlink()
    del user.env["TAVILY_API_KEY"], user.env["OPENAI_API_KEY"]
    lines = user.read("far/away/answers.jsonl").splitlines(keepends=True)
    user.write("far/away/answers.jsonl", "".join(reversed(lines)))
    user("render far/away --out second")
    assert user.files("first") == user.files("second")
    assert {"index.html", "report.md", "summary.json", "scores.csv"} <= user.files("first").keys()
    assert str(user.home).encode() not in b"".join(user.files("first").values())


def test_the_worked_comparison_comes_out_in_the_summary_and_the_finding(user, tavily):
    user.towns(100)
    rival(tavily, world.right_on(range(5, 65)), world.right_on(range(50)))
    assert "tavily_basic leads on accuracy with 60% (50–69%), clearly ahead of\ntavily_advanced" in user(BOTH).out
    [pair] = user.summary()["comparisons"]
    assert (pair["a"], pair["b"], pair["questions"], pair["clear"]) == ("tavily_advanced", "tavily_basic", 100, True)
    found = [pair[name] for name in ("difference", "low", "high", "p")]
    assert found == pytest.approx([-0.1, -0.1892, -0.0108, 0.0284], abs=1e-4)


def test_providers_are_compared_on_the_questions_that_both_answered(user, tavily):
    user.towns(6)
    rival(tavily, world.right_on({0, 1, 2, 3}, refuse), world.right_on({2, 3, 4, 5}, refuse))
    assert "tavily_advanced has no rank, as over 5% of its calls failed: 2 of 6" in user(BOTH).out
    summary = user.summary()
    assert summary["comparisons"][0]["questions"] == 2
    assert summary.counts("accuracy", "tavily_basic") == (1, 4, 2, 0)
    assert summary.counts("accuracy_end_to_end", "tavily_basic") == (pytest.approx(4 / 6), 6, 2, 0)
    assert summary.counts("accuracy", "tavily_basic", "group:odd") == (1, 2, 1, 0)


def test_each_question_weighs_the_same_in_every_output(user, tavily):
    user.towns(2)
    tavily.reply = world.right_on({0}, otherwise=in_turn(world.wrong, refuse))
    terminal = user(RUN, "r", "--repeats", 3).out
    user("render r")
    shown = [terminal, *(user.read(f"site/{name}") for name in ("report.md", "index.html", "charts/towns-1.svg"))]
    assert all("50%" in text and "75%" not in text for text in shown)
    assert user.summary().counts() == (0.5, 4, 2, 0)


def test_scores_has_a_row_for_each_answer_with_the_users_own_columns(user, tavily):
    user.write("towns.csv", "id,question,answer,owner,error\n=1,+town 0,K0,Ana,x\nb,town 1,K1,Bo,\nc,town 2,,Cy,\n")
    tavily.reply = world.right_on({0, 2}, refuse)
    user(RUN, "r")
    user.summary()
    assert user.files("summary")["scores.csv"].startswith(
        b"\xef\xbb\xbfset,question_id,question,group,provider,repeat,"
    )
    columns = ("question_id", "question", "error", "grade", "accuracy", "cited", "owner", "question_error")
    assert [[row[name] for name in columns] for row in user.scores()] == [
        ["'=1", "'+town 0", "", "correct", "1", "", "Ana", "x"],
        ["b", "town 1", "rejected", "", "", "", "Bo", ""],
        ["c", "town 2", "", "", "", "", "Cy", ""],
    ]


def test_edited_references_are_scored_with_no_call_and_leave_the_run_as_it_is(user, tavily):
    user.towns(2)
    user(RUN, "r")
    before = user.files("r")
    user.write("edited.yaml", f"questions:\n  - {{question: '{world.question(1)}', answer: Z9}}\n")
    assert user.summary("r --questions edited.yaml").value() == 0.5
    assert "scores 50%" in user("report r edited.yaml").out
    assert user.files("r") == before and len(tavily.seen) == 2
    user.write("other.csv", "question,answer\nUnrelated?,x\n")
    assert "none of this run's questions" in user("render r --questions other.csv", code=2).err


def test_an_answers_file_renders_by_itself(user, tavily):
    user.towns(2)
    user(RUN, "r")
    user.write("loose/kept.jsonl", user.read("r/answers.jsonl"))
    assert user.summary("r/answers.jsonl").counts() == user.summary("loose/kept.jsonl").counts() == (1, 2, 0, 0)


def test_the_latest_whole_period_is_the_standing_and_earlier_ones_are_its_history(user, tavily):
    user.towns(4)
    tavily.reply = world.right_on({0})
    user(RUN, "mon", "--period", "monday")
    tavily.reply = world.right
    user(RUN, "trial", "--period", "tuesday", "--fresh", "--dry-run")
    tavily.reply = world.right_on({0}, refuse)
    user(RUN, "outage", "--period", "wednesday", "--fresh", code=1)
    assert user.summary("mon trial outage").counts() == (0.25, 4, 0, 0)
    user.towns(5)
    tavily.reply = world.right_on({0, 1, 4})
    user(RUN, "thu", "--period", "thursday", "--fresh")
    assert user.summary("thu mon trial outage").counts() == (0.6, 5, 0, 0)
    report = user("report thu mon").out
    assert "| tavily_basic | 60% (23–88%; n = 5; changed) | +25 (" in report
    assert "4 questions since monday) | 25% (5–70%; n = 4) |" in report


def test_a_period_of_replays_is_no_second_measurement(user, tavily):
    user.towns(2)
    user(RUN, "a", "--period", "one")
    user(RUN, "b", "--period", "two")
    assert "over time" not in user("report a b").out


def test_parts_of_one_period_pool_in_either_order(user, tavily):
    user.towns(4)
    for group, created in (("odd", "2026-03-01T23:59:00Z"), ("even", "2026-03-02T00:01:00Z")):
        user(RUN, group, "--group", group, "--period", "march")
        user.write(
            f"{group}/run.json", json.dumps({**json.loads(user.read(f"{group}/run.json")), "created_at": created})
        )
    user("render odd even --out one")
    user("render even odd --out two")
    assert user.files("one") == user.files("two") and "over time" not in user.read("one/report.md")
    assert user.summary("odd even").counts() == (1, 4, 0, 0)


def test_one_template_with_two_brands_is_two_sets(user, tavily):
    user.write("towns.csv", "question,answer\nDoes {brand} serve town 1?,K1\n")
    for brand in ("Acme", "Bolt"):
        user(RUN, brand, "--set", f"brand={brand}")
    assert {result["set"] for result in user.summary("Acme Bolt")["results"]} == {"towns (Acme)", "towns (Bolt)"}


HOSTILE = (
    "town 0 </script><img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](https://far.example/i.png) "
    "**bold** [fine](https://fine.example/)"
)


def test_other_peoples_text_stays_text_and_every_link_leads_somewhere(user, tavily, openai):
    questions = [
        {"id": "../a", "question": f"<b>{n}</b> town 0", "answer": "K0", "group": g}
        for n, g in enumerate(("EU", "eu", "a|b\nc"))
    ]
    user.write("towns.csv.jsonl", "\n".join(map(json.dumps, questions)))
    tavily.reply = lambda seen: {"results": [{"url": "javascript:alert(1)", "title": "<iframe>", "content": HOSTILE}]}
    openai.reply = lambda seen: world.completion(HOSTILE)
    user("run towns.csv.jsonl --providers tavily_basic --judge rules --out r")
    user("render r")
    pages = {name: Page(data.decode()) for name, data in user.files("site").items() if name.endswith(".html")}
    for name, page in pages.items():
        for tag, attributes in page.tags:
            assert tag not in ("img", "iframe") and not any(each.startswith("on") for each in attributes)
            target = attributes.get("href", "#").split("#")[0]
            if target and not target.startswith(("https://", "data:,")):
                assert ((user.home / "site" / name).parent / target).is_file(), target
    answers = user.read("site/answers/towns_csv-1.html")
    assert (
        "&lt;img src=x" in answers and "<strong>bold</strong>" in answers and 'href="https://fine.example/"' in answers
    )
    assert re.search(r"^\| a\\\|b c \(1 question\) \| 0%", user.read("site/report.md"), re.MULTILINE)


@pytest.mark.parametrize(
    ("words", "message"),
    [("render nowhere", "There is no nowhere"), ("render .", "no run in"), ("render r --format pdf", "Choose from")],
)
def test_what_cannot_be_rendered_is_explained(user, words, message):
    assert message in user(words, code=2).err


def test_a_folder_of_runs_is_told_from_a_run(user, tavily):
    user.towns(1)
    user("run towns.csv --providers tavily_basic --out runs/one")
    assert "give them all as runs" in user("render runs", code=2).err


def test_markdown_loses_no_part_of_an_answer_and_notifies_nobody(user):
    answers = [
        "[Answer]: Paris",
        "Paris [1][2].\n\n[1]: https://one.example\n[2]: https://b.test",
        "#1 pick\n## C#",
    ]
    rows = ({"question": "Where?", "provider": "@octocat", "answer": answer} for answer in answers)
    user.write("a.jsonl", "\n".join(map(json.dumps, rows)))
    user("import a.jsonl --out r")
    user("render r")
    page = user.read("site/answers/a-1.html")
    assert all(text in page for text in ("[Answer]: Paris", "[1][2]", "one.example", "#1 pick", "<strong>C#</strong>"))
    assert not re.search("[^`]@octocat", user.read("site/report.md"))
