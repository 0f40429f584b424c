"""The overview and the terminal say only what holds, and say it briefly."""

import json
import re

import askbench
from bench.render.report.wording import interval
from tests.support import world
from tests.support.made_up import made_up_run
from tests.support.server import Response


def report_of(user, rows):
    user.write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    return askbench.import_answers(user.home / "a.jsonl", out=user.home / "r").report()


def answers(provider, wrong, count, **more):
    return [
        {"question": f"Q{n}?", "references": "x", "provider": provider, "answer": "y" if n in wrong else "x", **more}
        for n in range(count)
    ]


def test_providers_that_are_level_are_alike_and_neither_is_the_cheapest(user):
    same = {"cost_usd": 0, "latency_ms": 20}
    text = report_of(user, answers("a", range(20), 300, **same) + answers("b", range(10, 31), 300, **same))
    assert "a and b are alike within 4 points.\n" in text and "more questions would" not in text
    assert "Cheapest of the leaders: A tie; a and b; $0.00 per 1,000." in text
    assert "Fastest of the leaders: A tie" in text


def test_an_interval_has_no_sign_of_inequality():
    assert (interval(0.87, 0.997, "rate"), interval(0.002, 0.12, "rate")) == ("87–100%", "0–12%")


def test_a_provider_with_no_score_says_why_beside_its_name(user, tavily):
    user.towns(2)
    user.vendor("exa", Response({"error": "the index is being rebuilt"}, 503))
    user.vendor("openai", Response({"error": {"message": "this model is resting"}}, 500))
    out = user("run towns.csv --providers tavily_basic exa --retries 0 --out r", code=1).out
    rows = {name: re.search(rf"\| {name}\b.*", user.read("r/report.md"))[0] for name in ("exa", "tavily_basic")}
    assert "the index is being rebuilt" in rows["exa"] and "this model is resting" in rows["tavily_basic"]
    assert "being rebuilt" in " ".join(out.split())


def test_a_run_prints_the_finding_one_narrow_table_the_spend_and_the_next_command(user):
    user.towns(20)
    user.vendor("tavily", world.right_on(range(15), lambda seen: Response({"error": "Try again " * 30}, 500)))
    names = [f"tavily_with_a_rather_long_name_{n}" for n in range(5)]
    user.write("askbench.yaml", "providers:\n" + "".join(f"  {name}: {{like: tavily_basic}}\n" for name in names))
    lines = user(f"run towns.csv --retries 0 --out r --providers {' '.join(names)}").out.splitlines()
    assert len(lines) <= 20 and max(map(len, lines)) <= 80 and all(line.count("(") == line.count(")") for line in lines)
    assert [line.split()[1] for line in lines if "100% (80–100%)" in line] == names
    assert "Spent in all: $" in " ".join(lines) and lines[-1] == "For a site: askbench render r"


def test_a_brand_is_called_by_its_name_and_the_index_has_a_row_for_each_set(user):
    for period in ("2026-01-01", "2026-01-08"):
        made_up_run(user.home / f"v{period}", "visibility", ["alpha", "broken"], 6, period=period)
    made_up_run(user.home / "a", "accuracy", ["alpha"], 4)
    user("render v2026-01-01 v2026-01-08 a --format html")
    pages = {name: text.decode() for name, text in user.files("site").items() if name.endswith(".html")}
    prose = (re.sub(r"<[^>]+>", " ", text) for name, text in pages.items() if "visibility" in name)
    assert not [
        word for text in prose for word in re.findall(r"\b(?:us|we|ours?)\b(?! own clock)", text, re.IGNORECASE)
    ]
    assert "<h1>Acme in AI answers</h1>" in pages["set-visibility.html"]
    accuracy, brand = sorted(re.findall(r"<tr><th scope=\"row\">.*", pages["index.html"]))
    assert (
        'class="spark"' in brand and "broken failed on 8 Jan" in brand and "Not measured since 2026-01-01" in accuracy
    )


def test_a_higher_score_with_too_many_errors_is_named_beside_the_leader(user):
    failed = [{**row, "answer": "", "error": "HTTP 500"} for row in answers("c", (), 3)]
    text = report_of(
        user, answers("a", range(10), 30) + answers("b", range(28), 30) + answers("c", (), 30)[3:] + failed
    )
    assert "clearly ahead of b. c scored higher, but had too many errors" in text and "Highest ranked score: a" in text


def test_a_brands_figure_says_when_it_holds_earlier_answers(user):
    made_up_run(user.home / "a", "visibility", ["alpha", "beta"], 6, period="2026-01-01")
    made_up_run(user.home / "b", "visibility", ["alpha"], 6, period="2026-01-08")
    made_up_run(user.home / "c", "visibility", ["beta"], 6, period="2026-01-08", failing=1)
    made_up_run(user.home / "d", "visibility", ["alpha", "beta"], 6, period="2026-01-15", failing=1)
    text = askbench.load([user.home / name for name in "abc"]).report()
    assert "beta failed on 8 Jan. The figure includes earlier answers of beta." in text
    text = askbench.load([user.home / name for name in "ad"]).report()
    assert "**Every provider failed on 15 Jan. Before that, on 1 Jan, Acme was mentioned in" in text
    assert re.search(r"Mentioned: \d+% .*; as of 2026-01-01", text)
    assert "Before that, on 1 Jan and on 8 Jan, Acme" in askbench.load([user.home / name for name in "abcd"]).report()


def test_a_client_is_told_of_an_added_engine_and_of_questions_with_no_answer(user):
    made_up_run(user.home / "a", "visibility", ["alpha"], 30, period="2026-01-01")
    made_up_run(user.home / "b", "visibility", ["alpha", "beta"], 30, period="2026-01-08")
    text = user("report a b --client").out
    assert "The figure now includes beta." in text and "since 1 Jan; alpha only" in text and "no answer" not in text
    made_up_run(user.home / "c", "visibility", ["alpha"], 30, failing=0.3)
    failed = [each["question"] for each in user.answers("c") if each.get("error")]
    text = user("report c --client").out
    assert text.index(f"{len(failed)} of 30 attempts gave no answer") < text.index("Who is mentioned")
    assert f"20 that do not name Acme, of which {20 - sum('Acme' not in each for each in failed)} got" in text


def test_a_clients_report_dates_earlier_answers_and_a_trend_has_each_periods_own_score(user):
    def week(period, **answers):
        rows = [
            {"question": f"Q{n}?", "provider": name, "answer": text}
            for name, text in answers.items()
            for n in range(20)
        ]
        user.write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        user(f"import a.jsonl --questions q.yaml --period {period} --out {period}")

    user.write("q.yaml", f"name: q\nbrand_terms: Acme\nquestions: {json.dumps([f'Q{n}?' for n in range(20)])}\n")
    week("2026-01-01", alpha="Acme.", beta="Acme.")
    week("2026-01-08", alpha="Nobody.")
    text = user("report 2026-01-01 2026-01-08 --client").out
    assert "is mentioned in 50%" in text and "answered both times went from 100% to 0%, down 100 points" in text
    assert "We put 20 questions to 1 AI engine on 8 Jan and to 1 AI engine on 1 Jan" in text
    assert re.search(r"\| beta.*as of 1 Jan", text)
    overview = askbench.load([user.home / "2026-01-01", user.home / "2026-01-08"]).overview
    blocks = [block for chapter in overview.chapters for panel in chapter.panels for block in panel.blocks]
    lines = [trend for block in blocks for trend in getattr(block, "trends", ()) if trend.provider == "Acme"]
    assert [[point.value for point in each.points] for each in lines] == [[1, 0]]
