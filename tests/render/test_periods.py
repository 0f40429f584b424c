"""Sequences of messy weeks, drawn at random, and a world that wobbles but does not change."""

import json
import math
import random
import re
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askbench
from bench.files.runs.charges import Bills
from bench.files.runs.folder import RunFolder
from bench.files.runs.log import encode
from bench.jobs.accuracy import JOB
from bench.jobs.accuracy.metrics import ACCURACY
from bench.records import Answer, Failure, Key, Provider, Question, QuestionSet, Run, SetPlan
from bench.render.job import Scoring
from bench.render.metric import Context, Headline
from bench.render.operations import ERROR_RATE
from bench.render.periods import Measurement
from bench.render.report.alerts import alerts
from bench.render.report.board import Board
from bench.render.rows import Place, Row, Values
from bench.render.study import ScoredSet
from tests.support import world

PROVIDERS = dict.fromkeys(("one", "two"), Provider("made-up", "answer"))
QUESTIONS = tuple(Question(world.question(n), f"q{n}", references=(f"K{n}",)) for n in range(8))
INTRUDERS = ("failed", "narrow", "replayed", "trial")


def write_week(path, period, kind, source):
    """`source` is the period whose calls these are. An intruder's settings and references differ too."""
    asked = QUESTIONS[:3] if kind == "narrow" else QUESTIONS
    if kind != "complete":
        asked = tuple(replace(each, references=("other",)) for each in asked)
    brand = {} if kind == "complete" else {"brand": {"ours": ["acme.example"]}}
    plan = SetPlan(QuestionSet("towns", asked, settings=brand), tuple(PROVIDERS), whole=len(QUESTIONS))
    purpose = "dry_run" if kind == "trial" else ""
    path.mkdir()
    folder = RunFolder(path)
    folder.save(
        Run(created_at=f"{period}T00:00:00Z", period=period, purpose=purpose, sets=(plan,), providers=PROVIDERS)
    )
    with folder.answers.path.open("wb") as file:
        for provider, (n, question) in ((name, each) for name in PROVIDERS for each in enumerate(asked)):
            call = f"{source} {provider} {n}"
            said = {"answer": random.Random(call).choice([f"K{n}", "Unlisted"]), "latency_ms": 100 + n, "call_id": call}
            if kind == "failed" or (kind == "replayed" and n < 2):
                said = {"error": Failure("provider", "server", "HTTP 503"), "asked_at": period}
            file.write(encode(Answer(set="towns", question=question.text, provider=provider, **said)))


@pytest.mark.heavy
@settings(max_examples=20)
@given(st.lists(st.sampled_from(("complete", *INTRUDERS)), min_size=2, max_size=7).filter(lambda k: "complete" in k))
def test_an_intruding_folder_changes_no_other_number_and_is_named(tmp_path_factory, kinds):
    home, weeks, last = tmp_path_factory.mktemp("weeks"), {}, None
    for day, kind in enumerate(kinds, 1):
        period = f"2030-01-0{day}"
        last = period if kind == "complete" else last
        if last or kind != "replayed":
            weeks[period] = kind
            write_week(home / period, period, kind, last if kind == "replayed" else period)

    def numbers(periods):
        results = askbench.load([home / period for period in periods])
        summary = json.loads(results.render(home / "site", format="json").read_text())
        standings = [{**each, "failed_in": None} for each in summary["results"]]
        return standings, summary["comparisons"], summary["history"], results.report()

    clean = numbers([period for period, kind in weeks.items() if kind == "complete"])
    *standings, history, text = numbers(weeks)
    assert standings == list(clean[:2])
    assert [each for each in history if each["status"] == "complete"] == clean[2]
    assert {each["period"]: each["status"] for each in history} == weeks

    def changes(report):
        return re.findall(r"\| ([^|]* questions since [^|]*) \|", report)

    assert changes(text) == changes(clean[3])
    for period, kind in weeks.items():
        is_named = f"{period} is left out for one and two: {kind}" in text or f"failed (in {period}" in text
        assert is_named == (kind != "complete")


def wobbling(weeks, seed, drop=0.0, questions=500):
    """Give the alerts of each week from the fifth on. All questions share a day's wobble of 0.2 in log-odds."""
    draw, columns = random.Random(seed), {ACCURACY.name: 0, ERROR_RATE.name: 1}
    odds = {f"q{n}": draw.gauss(0, 1.5) for n in range(questions)}
    values = [Values.of(columns, [hit, 0]) for hit in (0, 1)]
    plan = SetPlan(QuestionSet("s", ()), tuple(PROVIDERS))
    scoring = Scoring(JOB, [ACCURACY, ERROR_RATE], [Headline(ACCURACY)], lambda question: ())
    measured, periods = defaultdict(list), []
    for week in range(weeks):
        periods.append(period := f"w{week}")
        context = Context(Run(created_at="", period=period, sets=(plan,), providers=PROVIDERS), plan)
        for name in PROVIDERS:
            today = draw.gauss(0, 0.2) - drop * (week == weeks - 1)
            hits = {question: draw.random() < 1 / (1 + math.exp(-own - today)) for question, own in odds.items()}
            rows = [
                Row(Key("s", question, name, 1), ("all",), values[hit], {}, Place(0, 0), period, False, "")
                for question, hit in hits.items()
            ]
            measured[name].append(Measurement(period, "complete", rows, [context], questions, questions, 0, False))
        if week >= 4:
            scored = ScoredSet("s", plan, [scoring], {}, periods, measured, defaultdict(Bills), None, newest=period)
            yield list(alerts(Board(scored, "")))


@pytest.mark.parametrize("weeks", [5, 13])
@pytest.mark.heavy
def test_at_most_one_unchanged_week_in_twenty_raises_an_alert(weeks):
    raised = [bool(found) for seed in range(40 // (weeks - 4)) for found in wobbling(weeks, seed)]
    assert sum(raised) <= len(raised) / 20


def test_a_real_drop_is_confirmed_through_the_wobble():
    *_, last = wobbling(9, seed=0, drop=1.5)
    assert {(alert.provider, alert.kind) for alert in last} == {("one", "change"), ("two", "change"), (None, "change")}
    assert "in w7 to" in last[0].text
