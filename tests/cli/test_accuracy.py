"""Datasets under their own rubrics, and why an answer missed."""

import base64
import csv
import hashlib
import itertools
import json

import pytest

from tests.support import world
from tests.support.adapters import outside
from tests.support.server import Response

RUN = "run towns.csv --providers tavily_basic --out r"


def dataset(user, header, rows):
    with (user.home / "copy.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def judge_by_town(openai, replies):
    openai.reply = lambda seen: world.completion(json.dumps(replies[world.number_in(world.prompt_of(seen))]))


@pytest.mark.parametrize(
    ("name", "file", "words"),
    [
        ("simpleqa", "simpleqa_full_dataset.csv", "last significant digit"),
        ("simpleqa_verified", "simpleqa_verified_sample.csv", "acceptable range"),
        ("frames", "frames_full_dataset.csv", "several steps"),
        ("deepsearchqa", "deepsearchqa_full_dataset.csv", "part by part"),
        ("browsecomp", "browsecomp_full_dataset.csv", "one final answer"),
        ("fin_search_comp_t2_global", "finsearchcomp_global_partial.json", "financial question"),
        ("fin_search_comp_t3_global", "finsearchcomp_global_partial.json", "financial question"),
    ],
)
def test_each_real_dataset_runs_under_its_own_rubric(user, openai, name, file, words):
    user.vendor("tavily", {"answer": "Perhaps.", "results": []})
    openai.reply = lambda seen: world.completion('{"reason": "", "grade": "correct"}')
    user("run --providers tavily --limit 3 --out r", f"{name}={outside(f'data/{file}')}")
    assert len(openai.seen) == 3 and all(words in world.prompt_of(seen) for seen in openai.seen)
    assert user.summary().counts(set=name) == (1, 3, 0, 0)


def test_simpleqa_is_reported_in_its_four_metrics(user, tavily, openai):
    dataset(user, "metadata problem answer", [("{'topic': 'Art'}", world.question(n), f"K{n}") for n in range(10)])
    judge_by_town(openai, [{"grade": grade} for grade in ["correct"] * 6 + ["incorrect"] * 2 + ["not_attempted"] * 2])
    user("run simpleqa=copy.csv --samplers tavily_basic --reader extract --out r")
    assert "| Correct given attempted |" in user.read("r/report.md")
    summary = user.summary()
    values = [summary.value(name) for name in ("accuracy", "not_attempted", "correct_given_attempted", "f_score")]
    assert values == pytest.approx([0.6, 0.2, 0.75, 2 / 3])
    f_score = summary.one("f_score", slice="group:Art")
    assert f_score["low"] < 2 / 3 < f_score["high"] <= 1


def test_deepsearchqa_is_reported_by_parts_and_warns_of_a_plain_search(user, tavily, openai):
    dataset(
        user,
        "problem problem_category answer answer_type",
        [(world.question(n), "Art", "a, b", "Set Answer") for n in range(2)],
    )
    both, half = ([{"part": "a", "found": True}, {"part": "b", "found": found}] for found in (True, False))
    judge_by_town(openai, [{"parts": both, "extras": []}, {"parts": half, "extras": ["x", "y", "z"]}])
    result = user("run deepsearchqa=copy.csv --providers tavily_basic --reader extract --out r")
    assert "meant for research agents" in result.err and "scores 67%" in result.out
    assert "type is: Set Answer" in world.prompt_of(openai.seen[0])
    summary = user.summary()
    values = [summary.value(name) for name in ("precision", "recall", "f1", "fully_correct")]
    assert values == pytest.approx([(1 + 1 / 4) / 2, (1 + 1 / 2) / 2, (1 + 1 / 3) / 2, 0.5])


def test_browsecomp_is_in_no_rendered_file_and_no_log(user, tavily, openai):
    def sealed(text):
        key = itertools.cycle(hashlib.sha256(b"canary").digest())
        return base64.b64encode(bytes(a ^ b for a, b in zip(text.encode(), key, strict=False))).decode()

    rows = [(sealed(f"Secretq town {n}?"), sealed("Secreta"), "Art", "canary") for n in range(3)]
    dataset(user, "problem answer problem_topic canary", rows)
    found = {"results": [{"url": "https://secreta.example/Secreta", "title": "Secreta", "content": "town 0 Secreta"}]}
    tavily.reply = lambda seen: (
        found if "town 0" in seen.body["query"] else Response({"detail": seen.body["query"]}, 422)
    )
    openai.reply = lambda seen: world.completion('{"reason": "It says Secreta.", "grade": "correct"}')
    result = user("run browsecomp=copy.csv --providers tavily_basic --reader extract --out r", code=1)
    user("render r")
    user.write("loose/answers.jsonl", user.read("r/answers.jsonl"))
    user("render loose/answers.jsonl --out site/loose")
    shown = [result.out, result.err, user.read("r/report.md"), *map(bytes.decode, user.files("site").values())]
    assert "secret" not in "".join(shown).lower() and user.summary().counts() == (1, 1, 2, 0)
    assert user.read("r/.gitignore") == "*\n" and "never to be published" in result.err


def test_a_papers_template_and_a_judge_can_be_given_for_one_set(user, tavily, openai):
    user.towns(1)
    user.write("money.csv", f"question,answer\n{world.question(5)},K5\n")
    template = "Q: {question}\nGold: {target}\nSaid: {predicted_answer}\nReply {{A}} or {{B}}."
    user.write("paper.txt", template)
    openai.reply = lambda seen: world.model(seen) if world.is_judging(seen) else world.completion("B")
    command = "run towns.csv money.csv --providers tavily_basic --reader extract --out r"
    user(command, "--judge", "money=openai:gpt-5.4-nano", "--judge-prompt", "money=paper.txt")
    [sent] = [seen.body for seen in openai.seen if seen.body["model"] == "gpt-5.4-nano"]
    prompt = "Q: What is the code of town 5?\nGold: K5\nSaid: The code of town 5 is K5.\nReply {A} or {B}."
    assert sent == {"model": "gpt-5.4-nano", "messages": [{"role": "user", "content": prompt}]}
    summary = user.summary()
    assert (summary.value(set="towns"), summary.value(set="money")) == (1, 0)
    assert hashlib.sha256(template.encode()).hexdigest()[:12] in user.read("r/report.md")
    assert "Nothing is left" in user(command).err
    assert "Did you mean 'money'?" in user(command, "--judge", "mony=rules", code=2).err
    user.write("paper.txt", "Is {response} right?")
    assert "no placeholder for the reference" in user(command, "--judge-prompt", "paper.txt", code=2).err


def test_a_server_without_structured_output_is_asked_in_words(user, tavily, openai):
    user.towns(1)
    refusal = Response({"error": {"message": "response_format is not supported"}}, 400)
    openai.reply = lambda seen: refusal if "response_format" in seen.body else world.model(seen)
    user(RUN)
    assert user.summary().counts() == (1, 1, 0, 0)


def test_each_miss_is_not_retrieved_or_misread(user, tavily, openai):
    user.towns(4)
    tavily.reply = world.right_on({0, 1, 2})
    openai.reply = lambda seen: world.completion("Z") if "town 2" in world.prompt_of(seen) else world.model(seen)
    user(RUN, "--judge", "rules")
    summary = user.summary()
    assert [summary.value(name) for name in ("answer_in_sources", "not_retrieved", "misread")] == [0.75, 0.25, 0.25]
    assert {row["question_id"]: row["miss"] for row in user.scores() if row["miss"]} == {
        "q2": "retrieved but misread",
        "q3": "not retrieved",
    }


def test_with_no_reader_retrieval_is_the_result_and_no_model_is_called(user, tavily, openai):
    gold = "http://www.site1.example?utm_source=x#top https://site0.example/?id=2"
    user.write("towns.csv", f"question,answer,urls\n{world.question(0)},K0,{gold}\n")
    tavily.reply = lambda seen: world.hits("Nothing.", "It is K0.")
    assert "scores 100% (21–100%) on answer in sources" in user(RUN, "--reader", "none").out
    summary = user.summary()
    assert [summary.value(name) for name in ("gold_recall", "gold_mrr")] == [0.5, 0.5]
    assert summary.counts() == (None, 0, 0, 0) and openai.seen == []
    assert "Nothing is left" in user(RUN).err


def test_no_search_is_the_reader_from_memory(user, openai):
    user.towns(2)
    openai.reply = lambda seen: world.completion("K0")
    user("run towns.csv --providers no_search --judge rules --out r")
    assert [seen.body["model"] for seen in openai.seen] == ["gpt-6-luna"] * 2
    assert user.summary().counts() == (0.5, 2, 0, 0) and user.answers()[0]["searched"] is False
    assert "--reader VENDOR:MODEL" in user("run towns.csv --providers no_search --reader extract", code=2).err


def test_leaks_are_flagged_and_accuracy_is_shown_without_them(user, tavily):
    dataset(user, "metadata problem answer", [("{}", world.question(n), f"K{n}") for n in range(4)])
    replies = [
        {"results": [{"url": "https://github.com/openai/simple-evals/blob/main/x.py", "content": "town 0: K0"}]},
        world.hits("Quiz: WHAT is the code\nof town 1 - K1"),
        world.hits("What is the code of town 2? Nobody knows."),
        world.hits("Town 3 has the code K3."),
    ]
    tavily.reply = lambda seen: replies[world.number_in(seen.body["query"])]
    user("run simpleqa=copy.csv --providers tavily_basic --out r")
    summary = user.summary()
    assert [summary.value(name) for name in ("leak_rate", "accuracy", "accuracy_without_leaks")] == [0.5, 0.75, 0.5]
    assert "in the sources of 2 answers" in user.read("r/report.md")


def test_a_question_with_no_reference_cannot_leak(user, tavily):
    user.write("q.csv", f"question,answer\n{world.question(1)},K1\n{world.question(2)},\n")
    tavily.reply = lambda seen: world.hits(f"{world.question(1)} K1")
    user("run q.csv --providers tavily_basic --out r")
    assert user.summary().value("leak_rate") == 1 and "The last column" not in user.read("r/report.md")


def test_samplers_with_no_set_means_the_two_usual_datasets_and_a_failed_download_shows_the_way_round(user, tavily):
    assert "simpleqa=" in user("run --samplers tavily_basic", code=2).err and tavily.seen == []


def test_init_writes_a_starter_that_loads_and_never_overwrites(user):
    assert "askbench run questions.csv" in user("init accuracy mine").out
    assert "6 questions" in user("check mine/questions.csv").out and "TAVILY_API_KEY=" in user.read("mine/.env.example")
    user.write("mine/questions.csv", "edited")
    user("init accuracy mine", code=2)
    assert user.read("mine/questions.csv") == "edited"


def test_an_ambiguous_table_names_the_option_that_settles_it(user):
    user.write("t.csv", "Frage;Lösung\nWhere is town 1?;K1\nWhere is town 2?;\n")
    assert "--text-column" in user("check t.csv", code=2).err
    out = user("check t.csv --text-column Frage --answer-column Lösung").out
    assert "2 questions" in out and "1 question will get no accuracy score" in out
