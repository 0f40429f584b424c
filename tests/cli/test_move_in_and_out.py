"""Other tools' files, in and out, and their options."""

import csv
import io
import json

import pytest

from tests.support import world
from tests.support.adapters import outside

pytestmark = pytest.mark.heavy

HEADER = "query,internal_response_time_ms,request_response_time_ms,evaluation_result,generated_answer,ground_truth\n"
RAW = "dataset_towns_raw_results_some_search.csv"
ROWS = """Capital of Peru?,10.0,20.5,is_correct,The City of Kings,Lima
Capital of Chad?,,30.0,is_incorrect,N'Djamena or Moundou,N'Djamena
Capital of Mali?,FAILED,FAILED,FAILED,FAILED,Bamako
Capital of Togo?,10.0,40.0,FAILED,FAILED,Lomé
Capital of Fiji?,10.0,50.0,FAILED,Nadi,Suva
"""
GROUNDING = {"faithfulness": 10, "completeness": 5.5, "source_quality": 1, "ragas_score": 7.075, "final_score": 7.075}
SOURCE = {"url": "https://a.example/1", "title": "One", "snippet": "Rain falls.", "domain": "a.example"}
BRAND = "name: shops\nours: [acme.example]\nbrand_terms: [Acme]\ncompetitors: [Zenith]\nquestions: [Best shop?]\n"
SHOPS = """question,provider,answer,urls,error,latency_ms
Best shop?,app,Zenith\u2028or Acme.,https://zenith.example/ https://acme.example/shop,,1234
Best shop?,app,,,timed out,
"""


def rows_in(user, name):
    return list(csv.DictReader(io.StringIO((user.home / name).read_bytes().decode(), newline="")))


def kept(user, folder, *fields):
    fields = ("question", "provider", "repeat", "answer", "latency_ms", *fields)
    # How long a failure took is in no score.
    answers = [each | {"latency_ms": None} if each.get("error") else each for each in user.answers(folder)]
    return sorted(json.dumps([bool(each.get("error")), *map(each.get, fields)], sort_keys=True) for each in answers)


def write_linkup(user, scores=GROUNDING):
    def response(query_id, text, **more):
        return {"query_id": query_id, "system": "exa", "response_text": text, "sources": [SOURCE], **more}

    def evaluation(query_id, text):
        return {"query_id": query_id, "system": "exa", "scores": scores, "metadata": {"query_text": text}}

    failure = {"latency_ms": 0, "metadata": {"error": "quota", "status": "failed"}}
    responses = {"q1": response("q1", "It rains.", latency_ms=812.4), "q2": response("q2", "", **failure)}
    evaluations = {"q0": evaluation("q1", "Wet?"), "q1": evaluation("q2", "Dry?")}  # Filed under the wrong ids.
    for name, records in (("responses", responses), ("evaluations", evaluations)):
        user.write(f"data/{name}.json", json.dumps({key: {"exa": record} for key, record in records.items()}, indent=2))
    user.write("data/queries.jsonl", '{"id": "q1", "text": "Wet?"}\n{"id": "q2", "text": "Dry?", "metadata": null}\n')


def test_youcoms_real_results_give_its_scores_and_show_the_failures_that_it_hid(user):
    folder = outside("peer-files/youcom")
    assert "analyzed_results.csv" in user("import --out r", str(folder)).err
    summary = user.summary()
    assert summary.counts(provider="tavily_basic") == (pytest.approx(0.7778, abs=5e-5), 18, 2, 0)
    assert summary.counts(provider="you_search") == (0.625, 16, 4, 0)
    user("export r --to youcom --out back")
    for theirs in (*folder.glob("dataset_*"), folder / "analyzed_results.csv"):
        assert sorted(map(str, rows_in(user, f"back/{theirs.name}"))) == sorted(map(str, rows_in(user, theirs)))


def test_youcoms_verdicts_stand_under_its_name_and_no_failure_is_a_score(user, openai):
    user.write(RAW, HEADER + ROWS)
    user(f"import {RAW} --out r")
    user("grade r")
    assert not openai.seen
    assert {verdict["judge"] for verdict in user.lines("r/verdicts.jsonl")} == {"web-search-api-evals"}
    assert user.summary().counts(provider="some_search", set="towns") == (0.5, 2, 1, 2)
    user("export r --to youcom --out back")
    assert sorted(user.read(f"back/{RAW}").splitlines()) == sorted((HEADER + ROWS).splitlines())
    assert user.read("back/analyzed_results.csv").splitlines()[1] == "some_search,towns,50.0,10.0,25.25,2"


def test_a_glob_brings_several_sets_and_a_file_that_grew_adds_only_its_new_rows(user):
    parts = HEADER + 'Which?,,1,is_correct,A and B,"{""answer"": ""A, B"", ""answer_type"": ""Set Answer""}"\n'
    files = {RAW: HEADER + ROWS, "dataset_deepsearchqa_raw_results_exa.csv": parts, "notes.md": "# Notes"}
    for name, text in files.items():
        user.write(name, text)
    assert "would pool" in user("import --out r --name one", *files, code=2).err
    assert "notes.md" in user("import --out r", *files).err
    assert [(each["set"], each["references"]) for each in user.answers()][-1] == ("deepsearchqa", ["A, B"])
    user.write(RAW, HEADER + ROWS + "Capital of Mali?,1,2,is_correct,Bamako,Bamako\n")
    assert "Imported 1 answer; 5 already there" in user(f"import {RAW} --out r").err


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        (RAW, "query,answer\nWhy?,So.\n", ":1: no 'internal_response_time_ms' column"),
        (RAW, HEADER + "Why?,1,2\n", ":2: this row is cut short"),
        ("responses.json", '{"q1": {\n', "not valid JSON"),
        ("out.json", '{"q1": [{"query_id": "q1", "system": "exa", "response_text": "So."}]}', "queries.jsonl"),
        ("out.json", '{"exa": {"query_id": "q1", "system": "exa", "scores": {}}}', "scores but no answers"),
        ("notes.md", "# Notes", "holds no answers"),
    ],
)
def test_a_broken_file_is_named_and_nothing_is_written(user, name, text, complaint):
    user.write(f"theirs/{name}", text)
    assert complaint in user("import theirs --out r", code=2).err
    assert not (user.home / "r").exists()


def test_text_stays_text_in_csv_and_comes_back_as_it_was(user):
    texts = ["=1+1", "'=1+1", "- a list", "FAILED", 'Two\r\nlines, "quoted"\rand Zoë', "'tis"]
    rows = [
        {"question": f"@q{n}?", "provider": "app", "answer": text, "references": [text, "[1]"][: 1 + n % 2]}
        for n, text in enumerate(texts)
    ]
    user.write("a.json", json.dumps(rows))
    user("import a.json --out r")
    user("export r --to youcom --out out")
    cells = [cell for row in rows_in(user, "out/dataset_a_raw_results_app.csv") for cell in row.values()]
    assert not any(cell.startswith(("=", "-", "@", "FAILED")) for cell in cells)
    user("import out --out back")
    assert kept(user, "back", "set", "references") == kept(user, "r", "set", "references")


def test_any_names_make_safe_and_distinct_files_that_their_analyser_can_split(user):
    names = ["../a", "A", "a", "v1.5", "x_raw_results_y", "長" * 200]
    user.write("a.csv", "question,provider,answer,references\n" + "".join(f"Why?,{name},So,So\n" for name in names))
    user("import a.csv --out r --name my/dataset")
    user("export r --to youcom --out out")
    files = [name for name in user.files("out") if name.startswith("dataset_")]
    providers = {name.split("raw_results_")[-1].split(".")[0] for name in files}
    assert providers == {row["provider"] for row in rows_in(user, "out/analyzed_results.csv")}
    assert len({provider.casefold() for provider in providers}) == len(names)
    assert {name.split("dataset_")[1].split("_raw_results")[0] for name in files} == {"my-data-set"}


def test_linkups_scores_follow_their_inner_ids_and_a_failed_search_has_none(user):
    write_linkup(user)
    (user.home / "data/evaluations.json").rename(user.home / "later.json")
    user("import data/responses.json --out r")
    assert "Imported 0 answers" in user("import data/responses.json later.json --out r").err
    assert user.summary().counts("quality", "exa") == (pytest.approx(7.075), 1, 1, 0)
    assert {(each["judge"], each["question_id"]) for each in user.lines("r/verdicts.jsonl")} == {
        ("standard-benchmark", "q1")
    }


def test_linkups_stand_in_for_bertscore_is_no_score_but_its_totals_go_back_as_they_came(user):
    scores = GROUNDING | {"automated_bertscore_relevance": 0.8, "automated_score": 6.76, "final_score": 6.9175}
    write_linkup(user, scores)
    (user.home / "data/queries.jsonl").unlink()
    assert "never computes" in user("import data/evaluations.json --out r").err
    summary = user.summary()
    assert (summary.value("bertscore_relevance", "exa"), summary.value("similarity", "exa")) == (8.2, None)
    user("export r --to linkup --out out")
    assert json.loads(user.read("out/evaluations.json"))["q1"]["exa"]["scores"] == scores
    assert json.loads(user.read("out/responses.json"))["q2"]["exa"]["metadata"]["status"] == "failed"


def test_our_quality_run_survives_linkups_format_and_a_missing_score_is_never_a_zero(user, tavily, openai):
    def judge(seen):
        said = {"claims": [{"claim": "So.", "supported": True, "source": 1}], "score": 4}
        unreadable = "town 1" in world.prompt_of(seen) and "the completeness" in world.prompt_of(seen)
        return world.completion("Hm." if unreadable else json.dumps(said))

    tavily.reply, openai.reply = lambda seen: {"answer": "So.", **world.hits("One.")}, judge
    user.towns(2)
    user.start("run towns.csv --providers tavily --quality grounding --judge openai:m --repeats 2 --out r").wait()
    user("export r --to linkup --out out")
    evaluations = json.loads(user.read("out/evaluations.json"))
    assert list(evaluations) == ["q0", "q0#2"]
    user("import out --out back")
    fields = ("set", "question_id", "group", "sources", "cost_usd", "asked_at")
    assert kept(user, "back", *fields) == kept(user, "r", *fields)
    before, after = user.summary("r"), user.summary("back")
    for metric in ("quality", "faithfulness", "completeness"):
        assert after.counts(metric, "tavily") == before.counts(metric, "tavily")


def test_aebs_real_answers_score_the_same_in_place_imported_and_exported(user):
    folder = outside("peer-files/aeb")
    user("import --out r", str(folder))
    user("export r --to aeb --out out")
    in_place = user.summary("", str(folder))["results"]
    user("import out --out back --period", in_place[0]["period"])  # By default it is the day of the import.
    assert kept(user, "back", "sources", "usage", "cost_usd") == kept(user, "r", "sources", "usage", "cost_usd")
    assert user.summary("back")["results"] == in_place


def test_aebs_format_gets_our_findings_unless_they_are_anonymised(user):
    user.write("q.yaml", BRAND)
    user.write("a.csv", SHOPS)
    user("import a.csv --out r")
    user("export r --to aeb --out out --questions q.yaml")
    found, failed = map(json.loads, user.read("out/answers.jsonl").splitlines())
    assert (found["cited"], found["mentioned"], found["position"], found["seconds"]) == (True, True, 2, 1.234)
    assert (found["our_urls"], failed["error"], failed["run"]) == (["https://acme.example/shop"], "timed out", 2)
    user("import out/answers.jsonl --out back")
    assert kept(user, "back", "sources") == kept(user, "r", "sources")
    for target in ("aeb", "linkup"):
        user(f"export r --to {target} --out {target} --questions q.yaml --anonymise")
        assert not any(word in text.lower() for text in user.files(target).values() for word in (b"zenith", b"timed"))
    assert [(each["cited"], bool(each["error"])) for each in user.lines("aeb/answers.jsonl")] == [
        (True, False),
        (None, True),
    ]
    assert user.summary("aeb --questions q.yaml").value("mentioned") is None


def test_browsecomp_keeps_its_grades_and_none_of_its_text_on_the_way_in_and_out(user):
    user.write("dataset_browsecomp_raw_results_x.csv", HEADER + "Secret ask?,1,2,is_correct,Secret said,Secret truth\n")
    result = user("import dataset_browsecomp_raw_results_x.csv --out r --name renamed")
    assert "Secret" not in result.out + result.err + user.read("r/report.md")
    for target in ("youcom", "linkup", "aeb"):
        assert "never be published" in user(f"export r --to {target} --out {target}").err
        assert not any(b"Secret" in text for text in user.files(target).values())
    assert rows_in(user, "youcom/analyzed_results.csv")[0]["accuracy_score"] == "100.0"
    user("import youcom --out back")
    assert user.summary("back").value() == 1 and user.summary("back --judge rules").counts() == (None, 0, 0, 1)


def test_an_export_replaces_only_an_earlier_export_of_its_kind(user):
    user.write(RAW, HEADER + ROWS)
    user(f"import {RAW} --out r")
    user("export r --to aeb --out out")
    user("export r --to aeb --out out")
    user.write("theirs/answers.jsonl", "mine\n")
    before = user.files(".")
    assert "not written by askbench" in user("export r --to aeb --out theirs", code=2).err
    assert "holds a run" in user("export r --to youcom --out r", code=2).err
    assert "would remove" in user("export r --to youcom --out out", code=2).err
    assert "would remove" in user("render r --out out", code=2).err
    assert "needs a folder" in user("export r --to aeb --out answers.jsonl", code=2).err
    assert user.files(".") == before


def test_the_other_tools_options_work_or_say_that_they_do_nothing(user, tavily):
    user.towns(1)
    command = "run -i towns.csv -s tavily_basic --reader extract"
    notes = user(f"{command} --out r --batch-size 50 --sleep 1").err
    assert (notes.count("note: --batch-size does nothing"), notes.count("--rpm")) == (1, 1)
    user(f"{command} --out again --no-cache")
    assert len(tavily.seen) == 2
    assert "--batch-size" not in user("run --help").out
