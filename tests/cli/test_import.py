import json

import pytest

TABLE = """question,provider,answer,references,urls,error,latency_ms,cost_usd
Capital of Peru?,app,It is Lima.,Lima,https://a.example/1 https://b.example/2,,120,0.01
Capital of Peru? ,app,Cusco,,,,,
Capital of Chad?,app,,N'Djamena,,,,
Capital of Mali?,app,Bamako,Bamako,,timed out,,
"""
QUESTIONS = """name: shops
vars: {brand: Acme}
ours: [acme.example]
questions:
  - {id: founded, question: "When was {brand} founded?", answer: "2019"}
  - Never answered?
"""
FOUNDED = "question,provider,answer\nWhen was Zed founded?,app,In 2019.\n"


def run_of(user):
    return json.loads(user.read("r/run.json"))


def test_a_table_becomes_a_run_whose_failures_and_unknowns_are_no_results(user):
    user.write("pasted.csv", TABLE)
    result = user("import pasted.csv --out r --period 2026-01")
    first, second, empty, failed = user.answers()
    assert [source["url"] for source in first["sources"] if source["cited"]] == [
        "https://a.example/1",
        "https://b.example/2",
    ]
    assert (first["set"], first["latency_ms"], first["cost_usd"]) == ("pasted", 120, 0.01)
    assert (second["repeat"], second["latency_ms"], second["cost_usd"]) == (2, None, None)
    assert (empty["error"]["stage"], failed["error"]["message"]) == ("provider", "timed out")
    assert user.summary().counts(provider="app") == (0.5, 2, 2, 0)
    assert (run_of(user)["period"], run_of(user)["providers"]["app"]["kind"]) == ("2026-01", "answer")
    assert "app" in result.out
    assert "app" in user.read("r/report.md")


def test_the_same_file_adds_nothing_and_another_adds_repeats(user):
    user.write("a.csv", TABLE)
    user.write("renamed.csv", TABLE)
    user.write(
        "b.jsonl", json.dumps({"question": "Capital of Peru?", "provider": "app", "answer": "Lima", "repeat": 1})
    )
    user("import a.csv a.csv --out r")
    before = user.answers()
    assert "Imported 0 answers; 4 already there" in user("import renamed.csv --out r").err
    user("import b.jsonl --out r")
    *earlier, added = user.answers()
    assert (earlier, len(earlier)) == (before, 4)
    assert (added["set"], added["repeat"]) == ("a", 3)


def test_a_question_file_names_the_set_and_its_references_and_brand_are_stored(user):
    user.write("q.yaml", QUESTIONS)
    user.write("a.csv", FOUNDED)
    user("import a.csv --out r --questions q.yaml --set brand=Zed")
    [plan] = run_of(user)["sets"]
    assert (plan["set"]["name"], plan["set"]["vars"]) == ("shops", {"brand": "Zed"})
    assert plan["set"]["brand"]["ours"] == ["acme.example"]
    assert [question["id"] for question in plan["set"]["questions"]] == ["founded"]
    assert "another folder" in user("import a.csv --out r --questions q.yaml --set brand=Other", code=2).err
    (user.home / "q.yaml").unlink()
    assert user.summary().value(provider="app") == 1


def test_references_can_follow_the_answers(user):
    user.write("a.csv", FOUNDED)
    user.write("q.csv", "question,answer\nWhen was Zed founded?,2019\n")
    user("import a.csv --out r --name mine")
    user("import a.csv --out r --questions q.csv")
    assert user.summary().counts(provider="app", set="mine") == (1, 1, 0, 0)


def test_the_judge_is_rules_even_with_a_key_until_grade_names_another(user, openai):
    user.write("a.csv", TABLE)
    user("import a.csv --out r")
    assert not openai.seen
    user("grade r --judge openai:gpt-5.4-mini")
    user("import a.csv --out r")
    assert len(user.lines("r/verdicts.jsonl")) == 2
    assert [grading["judge"] for grading in run_of(user)["sets"][0]["gradings"]] == ["rules", "openai:gpt-5.4-mini"]


def test_columns_can_be_named(user):
    user.write("a.csv", "Asked;Engine;Said;Expected\nCapital of Peru?;app;Lima;Lima\n")
    user("import a.csv --out r --text-column asked --answer-column said")
    assert user.summary().value(provider="app") == 1


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        ("question,provider,answer\n", "", "holds no answers"),
        ("question,answer\nWhy?,So.\n", "", "bad.csv:1: no 'provider' column"),
        ("question,provider,answer\nWhy?,,So.\n", "", "bad.csv:2: the provider is empty"),
        ("question,provider,answer\n,app,So.\n", "", "bad.csv:2: the question is empty"),
        ("question,provider,answer,repeat\nWhy?,app,So.,0\n", "", "bad.csv:2: repeat needs"),
        ("question,provider,answer,cost_usd\nWhy?,app,So.,nan\n", "", "bad.csv:2: cost_usd needs"),
        (FOUNDED, "--questions missing.yaml", "no such file"),
        (FOUNDED, "--set brand=Zed", "Unknown var"),
    ],
)
def test_bad_input_writes_nothing(user, text, options, complaint):
    user.write("good.csv", TABLE)
    user.write("bad.csv", text)
    assert complaint in user(f"import good.csv bad.csv --out r {options}", code=2).err
    assert not (user.home / "r").exists()


def test_a_measured_run_is_never_added_to(user, tavily):
    user.towns(1)
    user("run towns.csv --providers tavily_basic --out r")
    user.write("a.csv", TABLE)
    before = user.files("r")
    assert "another folder" in user("import a.csv --out r", code=2).err
    assert user.files("r") == before


def test_a_folder_holds_one_period(user):
    user.write("a.csv", TABLE)
    user.write("b.csv", FOUNDED)
    user("import a.csv --out r --period May")
    assert "another folder" in user("import b.csv --out r --period June", code=2).err


@pytest.mark.parametrize("wrap", [lambda source: source, lambda source: ["https://b.example/", source]])
def test_sources_may_be_objects(user, wrap):
    source = {
        "url": "https://acme.example/p",
        "title": "Acme, at home",
        "text": "Prices.",
        "cited": False,
        "published": "",
    }
    row = {"question": "Best?", "provider": "app", "answer": "Acme."}
    user.write("a.jsonl", json.dumps({**row, "sources": wrap(source)}))
    user("import a.jsonl --out r")
    assert user.answers()[0]["sources"][-1] == source
    user.write("b.jsonl", json.dumps({**row, "sources": [{"page": 3}]}))
    assert "b.jsonl:1: the sources must be addresses" in user("import b.jsonl --out r", code=2).err


def test_importing_is_no_way_round_a_protected_set(user):
    user.write("a.csv", TABLE)
    user("import a.csv --name browsecomp --out r")
    user("render r")
    assert b"Peru" not in b"".join(user.files("site").values())
    assert "a run of askbench's already" in user("import r/answers.jsonl --out again", code=2).err
