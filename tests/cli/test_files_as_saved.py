"""Files as people save them give the clean result, or a message with the file and the line."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.files.questions import load_questions
from bench.files.tables import cell_items
from bench.records import digest
from bench.text.thinking import without_thinking
from tests.support.mishaps import Hindered, cap_memory_and_time, linux_only

pytestmark = pytest.mark.heavy

WHO, WHERE = "Who wrote it?", "Where is it?"
CLEAN = [(WHO, ["Oda"]), (WHERE, ["Brenholm"])]
FIRST, SECOND = f"question,answer\r\n{WHO},Oda\r\n", f"question,answer\r\n{WHERE},Brenholm\r\n"
ROWS = f"{WHO},Oda\n{WHERE},Brenholm\n"
CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n"
BRAND = "ours: [acme.example]\nbrand_terms: [Acme]\n"
THOUGHT = "<think>Acme, in Velmora?</think>\nBrenholm"


def table(*rows):
    csv.writer(saved := io.StringIO()).writerows(rows)
    return saved.getvalue()


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def said(text, role="user"):
    return {"role": role, "content": text}


def run(user, files):
    """What each file asks and accepts, and the warnings of all."""
    for name, text in files.items():
        (user.home / name).write_bytes(text.encode())
    result = user("run --providers tavily --judge rules --out r", *files)
    sets = {plan["origin"]: plan["set"]["questions"] for plan in json.loads(user.read("r/run.json"))["sets"]}
    warnings = [line for line in result.err.splitlines() if line.startswith("warning")]
    return {name: [(each["text"], each["references"]) for each in sets[name]] for name in files}, warnings


@pytest.fixture
def engine(user):
    return user.vendor("tavily", {"answer": "Oda", "results": []})


def test_files_with_one_meaning_give_the_clean_questions_in_silence(user, engine):
    columns = {"question": {"0": WHO, "1": WHERE}, "answer": {"0": "Oda", "1": "Brenholm"}}
    files = {
        "joined.csv": f"\ufeff{FIRST}\ufeff{SECOND}",
        "glued.csv": f"\ufeff{FIRST.rstrip()}\ufeff{SECOND}",
        "titled.csv": f"\ufeffsep=,\r\nQuiz,\r\n{FIRST}\ufeffsep=,\r\nQuiz,\r\n{SECOND}",
        "swapped.csv": f"{FIRST}Answer,Question\r\nBrenholm,{WHERE}\r\n",
        "note.csv": f"Prompt:,Answer in one sentence\nquestion,answer\n{ROWS}",
        "notes.csv": f"Query,from March\nInput:,typed\nuser_input,reference\n{ROWS}",
        "underlined.csv": f"Top queries\n=======\nquestion,answer\n{ROWS}",
        "prompt_text.csv": f"prompt_text,answer\n{ROWS}",
        "console.csv": f"Top queries,Answer\n{ROWS}",
        "usual.csv": f"prompt,answer,Prompt Text\n{WHO},Oda,x\n{WHERE},Brenholm,y\n",
        "promptfoo.csv": f"question,__expected\n{WHO},icontains: Oda\n{WHERE},similar(0.8):Brenholm\n",
        "repr.csv": table(["question", "answer"], [[said(WHO)], ["Oda"]], [{"text": WHERE}, '="Brenholm"']),
        "frame.json": json.dumps(columns),
        "line.jsonl": json.dumps(columns),
        "named.json": json.dumps({"questions": columns["question"], "answer": columns["answer"], "name": {}}),
        "index.json": json.dumps({n: {"question": q, "answer": a} for n, (q, a) in enumerate(CLEAN)}),
        "split.json": json.dumps({"columns": ["question", "answer"], "index": [0, 1], "data": CLEAN}),
        "about.json": json.dumps({"keyword": "opera", "data": [{"question": q, "answer": a} for q, a in CLEAN]}),
        "marked.jsonl": "".join("\ufeff" + jsonl({"question": q, "answer": a}) for q, a in CLEAN),
        "chat.jsonl": jsonl(
            {"messages": [said([{"type": "text", "text": WHO}]), said("Oda.", "assistant")], "ideal": "Oda"},
            {"messages": {"from": "human", "value": WHERE}, "ideal": "Brenholm"},
        ),
    }
    for name, text in files.items():
        (user.home / name).write_bytes(text.encode())
        assert [(each.text, list(each.references)) for each in load_questions(user.home / name).questions] == CLEAN, (
            name
        )
    assert "warning" not in user("check --providers tavily --judge rules", *files).err
    # A report on all of them would be slow.
    few = ("joined.csv", "note.csv", "console.csv", "promptfoo.csv", "frame.json", "chat.jsonl")
    assert run(user, {name: files[name] for name in few}) == (dict.fromkeys(few, CLEAN), [])
    assert {seen.body["query"] for seen in engine.seen} == {WHO, WHERE}


def test_references_are_unpacked_and_near_misses_stay_as_typed(user, engine):
    cells = {
        "['Brenholm', 'Old Harbour']": ["Brenholm", "Old Harbour"],
        "['Brenholm' \"Oda's Quay\"\n 'Ness']": ["Brenholm", "Oda's Quay", "Ness"],
        "['a', 1.10, nan]": ["a", "1.10"],
        "('a', 'b')": ["a", "b"],
        "('a',)": ["a"],
        "[nan]": [],
        "icontains-any: Brenholm, Ness": ["Brenholm", "Ness"],
        "equals: a, b": ["a, b"],
    }
    typed = [
        "(3, 4)",
        "('tis, so')",
        "['tis] so",
        "[0, 1)",
        "cost: $5",
        "python",
        "6.022E+23",
        "#1",
        "N/A",
        "3 Jan",
        "43528",
        "São Tomé",
    ]
    cells |= {text: [text] for text in typed}
    git = "Why does git write this?\n" + CONFLICT.format("a", "b").strip()
    asked = [git, "[1, 2]", "{brand} or [not]", "Who, if anyone, won?"]
    files = {
        "a.csv": table(["question", "answer"], *([f"Q{n}?", cell] for n, cell in enumerate(cells))),
        "b.csv": table(["question", "answer"], *([text, "a"] for text in asked)),
        "c.csv": "id,question,answer,group\nq1,who sang it?, Oda\nq2,Name the film,Who Is It?,art\n",
        "d.csv": "question, answer, group\nName the town, Ness, places\nName the film, Who Is It?, art\n",
    }
    found, warnings = run(user, files)
    assert [references for _, references in found["a.csv"]] == list(cells.values())
    assert ([text for text, _ in found["b.csv"]], warnings) == (asked, [])


def test_what_may_be_spoiled_is_warned_of_at_its_line(user, engine):
    rows = {
        "Who wrote Velmora, the opera?,Oda": "seems to split",
        "Who wrote Velmora,the opera?,Oda": "seems to split",
        "Is 1,500 even?,yes": "seems to split",
        "Name the author of Velmora, the opera,Oda": "seems to split",
        "Which town?,Brenholm, Ness": "seems to split",
        "How many?,1,000": "seems to split",
        "Which town?,#N/A,": "'#N/A' in the column 'answer' looks like a spreadsheet's error",
        "Which town?,Ness,#REF!": "'#REF!' in the column 'group'",
        "Which ISBN?,9.78032E+12,": "'9.78032E+12' in the column 'answer' looks like a long number",
        "What score?,3-Jan,": "made a date",
        "When did it open?,43528,": "number for a date",
        "Where is ZÃ¼rich?,Here,": "garbled",
        "\x1b[32mWhy?\x1b[0m,So,": "colour codes",
        "Why?,llm-rubric: is polite,": "not graded",
        '"{""town"": ""Ness""}",So,': "sent with its brackets",
        '"{""query"": ""Why?"", ""year"": 1887}",So,': "other keys are not sent",
        "Query,Response": "looks like a second header",
        "Why?,#N/A,\nHow?,#REF!,\nWhen?,#N/A,": "clear it (and 2 more like it).",
    }
    files = {f"q{n}.csv": f"question,answer,group\n{WHO},Oda,art\n{row}\n" for n, row in enumerate(rows)}
    turns = [said("Be brief.", "system"), said(WHO), said("Oda.", "assistant"), said(WHERE)]
    found, warnings = run(user, files | {"chat.jsonl": jsonl({"input": turns})})
    expected = [(f"{name}:3: ", words) for name, words in zip(files, rows.values(), strict=True)]
    expected.append(("chat.jsonl:1: ", "earlier turns are not sent"))
    for warning, (place, words) in zip(warnings, expected, strict=True):
        assert warning.startswith(f"warning: {place}") and words in warning
    assert (found["chat.jsonl"], found["q13.csv"][1]) == ([(WHERE, [])], ("Why?", []))


def test_what_cannot_be_meant_is_refused_at_its_line(user):
    files = {
        "a.csv": (FIRST + CONFLICT.format("A?,a", "B?,b"), "3: this line is left from a merge conflict"),
        "b.csv": (FIRST + ">>>>>>> 1a2b3c4 (Add one, drop one)\n", "3: this line is left from a merge"),
        "a.txt": ("A?\n" + CONFLICT.format("B?", "C?"), "2: this line is left from a merge"),
        "a.yaml": ("- A?\n" + CONFLICT.format("- B?", "- C?"), "2: this line is left from a merge"),
        "a.jsonl": (CONFLICT.format("{}", "{}"), "1: this line is left from a merge"),
        "c.csv": (FIRST + "#REF!,a\n", "3: the question is the spreadsheet error #REF!"),
        "e.csv": (
            FIRST + "#REF!,a\n#N/A,b\n",
            "3: the question is the spreadsheet error #REF!. Mend or remove it, and 1",
        ),
        "f.csv": (
            "\ufeffQuestion,Answer\r\nWho?,a\r\n\ufeffquestion;answer\r\nWhy?;b",
            "3: a second header has another",
        ),
        "d.csv": (f"question,answer,group\n{WHO},Oda,art\nid,question,answer\n", "3: a second header"),
        "b.jsonl": (jsonl({"input": [said("Be brief.", "system")]}), "1: these chat messages have no text"),
    }
    for name, (text, complaint) in files.items():
        user.write(name, text)
        assert f"{name}:{complaint}" in user(f"check {name}", code=2).err


def test_an_underline_in_a_list_of_questions_is_skipped(user, engine):
    found = run(user, {"a.txt": f"Questions\n=======\n{WHO}\n-----\n{WHERE}\n"})
    assert found == ({"a.txt": [(WHO, []), (WHERE, [])]}, [])


def test_an_import_warns_when_it_pools_two_models_of_one_platform(user):
    user.write("a.csv", "question,model,platform,answer\nWhy?,small,app,So.\nWhy?,large,app,So.\n")
    user.write("b.csv", "question,model,platform,answer\nWhy?,small,app,So.\nWhy?,large,bot,So.\n")
    said = user("import a.csv b.csv --out r").err
    assert "a.csv:3: the rows of 'app' differ in 'model'" in said and said.count("--provider-column 'model'") == 1
    assert "warning" not in user("import a.csv --out apart --provider-column model").err


def test_an_import_tells_reasoning_from_talk_of_its_tags(user):
    kept = ["Oda. DeepSeek ends its reasoning with </think>", "Acme is best. It closes reasoning with </think> tags."]
    kept += ['Oda. The tag is "</think>"', "Oda. </think> is the tag.", "So:\n```\n<think>a</think>\n```"]
    texts = {text: text for text in kept} | {
        "<THINK>Acme</THINK>\nLedgerly": "Ledgerly",
        "Let me search.\n<think>Acme</think>Ledgerly": "Let me search.\n Ledgerly",
        "Maybe Acme\n</think>\n\nLedgerly": "Ledgerly",
        "Maybe Acme. </think> Ledgerly": "Ledgerly",
    }
    user.write("a.jsonl", jsonl(*({"question": f"Q{n}?", "provider": "p", "answer": a} for n, a in enumerate(texts))))
    user("import a.jsonl --out r")
    assert [each["answer"] for each in user.answers()] == list(texts.values())


def test_an_import_reads_blanks_numbers_and_column_names_as_other_programs_write_them(user):
    blanks = ["None", "null", "no", "N/A", "nan", "NaN", "#N/A", "-", "0.0", "OK"]
    rows = [
        [f"Q{n}?", "app", "\x1b[32mOda\x1b[0m", "['Oda', 'Brenn']", word, "nan", "N/A"] for n, word in enumerate(blanks)
    ]
    rows += [
        ["A?", "app", "Oda", "Oda", "no such model", "['https://a.example/']", time] for time in ("1,200.5", "12,5 ms")
    ]
    user.write(
        "a.csv", table(["Prompt Text", "Platform", "Response Text", "expected", "error", "urls", "latency_ms"], *rows)
    )
    assert "warning" not in user("import a.csv --out r").err
    assert user.summary().counts(provider="app") == (1, len(blanks), 2, 0)
    *good, first, second = user.answers()
    assert {(each["answer"], len(each["sources"]), each["latency_ms"]) for each in good} == {("Oda", 0, None)}
    assert (first["latency_ms"], second["latency_ms"], first["sources"][0]["url"]) == (
        1200.5,
        12.5,
        "https://a.example/",
    )


def test_the_provider_column_can_be_named_and_a_usual_name_still_wins(user):
    user.write("a.csv", "question,Bot,answer,Response Text\nWhy?,app,So.,x\nHow?,App,So.,x\n")
    assert "--provider-column" in user("import a.csv --out r", code=2).err
    assert "a.csv:3: 'App' is a provider apart" in user("import a.csv --out r --provider-column bot").err
    assert [(each["provider"], each["answer"]) for each in user.answers()] == [("app", "So."), ("App", "So.")]


def aeb_line(answer):
    record = {"ts": "2026-01-01T00:00:00Z", "question": WHERE, "engine": "app", "run": 1, "urls": []}
    return jsonl(record | {"answer": answer})


def test_a_file_of_brand_settings_alone_serves_as_questions(user):
    user.write("brand.yaml", BRAND)
    assert "give its brand settings with --questions" in user("check brand.yaml", code=2).err
    user.write("rivals.json", '{"competitors": ["Zenith"]}')
    user.write("a.csv", "question,provider,answer\nBest?,app,Acme or Zenith\nWorst?,app,Zenith\n")
    user.write("aeb/answers.jsonl", aeb_line("At Acme."))
    assert "warning" not in user("import a.csv --out r --questions brand.yaml").err
    summary = user.summary("r --questions rivals.json")
    assert summary.value("mentioned", "app", set="a") == 0.5
    assert summary.value("share_of_voice", "app") == pytest.approx(1 / 3)
    assert user.summary("aeb --questions brand.yaml").value("mentioned", "app", set="aeb") == 1


def test_thinking_is_no_part_of_an_answer_from_any_other_tool(user):
    header = "query,internal_response_time_ms,request_response_time_ms,evaluation_result,generated_answer,ground_truth"
    rows = [[WHERE, 1, 2, "is_correct", THOUGHT, "Brenholm"], [WHO, 1, 2, "is_correct", "<think>Oda?", "Oda"]]
    user.write("in/dataset_towns_raw_results_you.csv", table(header.split(","), *rows))
    user.write("in/responses.json", json.dumps([{"query_id": "q", "system": "exa", "response_text": THOUGHT}]))
    user.write("in/queries.jsonl", jsonl({"id": "q", "text": WHERE}))
    user.write("in/answers.jsonl", aeb_line(THOUGHT))
    user.write("in/a.csv", table(["question", "provider", "answer", "expected"], ["Q?", "bot", THOUGHT, "Velmora"]))
    user.write("brand.yaml", BRAND)
    user("import in --out r")
    assert sorted(each["answer"] for each in user.answers()) == ["", *["Brenholm"] * 4]
    summary = user.summary("r --questions brand.yaml")
    assert (summary.counts(provider="you"), summary.value(provider="bot")) == ((1, 1, 1, 0), 0)
    assert [summary.value("mentioned", provider) for provider in ("you", "exa", "app", "bot")] == [0] * 4
    assert user.summary("in/answers.jsonl --questions brand.yaml").value("mentioned", "app") == 0


def test_an_older_import_loses_its_thinking_and_keeps_its_verdicts(user, openai):
    user.write("a.csv", table(["question", "provider", "answer", "expected"], [WHERE, "app", THOUGHT, "Brenholm"]))
    user.write("brand.yaml", BRAND)
    user("import a.csv --out r")
    user("grade r --judge openai:m")
    assert "Velmora" not in json.dumps(openai.seen[0].body)
    # As the older version stored them: the whole text, and a verdict on the whole text.
    [answer], [verdict], run = user.answers(), user.lines("r/verdicts.jsonl"), json.loads(user.read("r/run.json"))
    subject = digest([WHERE, ["Brenholm"], THOUGHT, run["prompts"][run["sets"][0]["gradings"][-1]["prompt"]]])
    user.write("r/answers.jsonl", jsonl(answer | {"answer": THOUGHT, "imported": {}}))
    user.write("r/verdicts.jsonl", jsonl(verdict | {"subject": subject, "grade": "incorrect"}))
    summary = user.summary("r --questions brand.yaml")
    assert (summary.counts(provider="app"), summary.value("mentioned", "app")) == ((0, 1, 0, 0), 0)
    assert "No verdict is missing" in user("grade r").err
    assert "Imported 0 answers" in user("import a.csv --out r").err


def test_no_export_holds_a_control_character(user):
    text = "\x1b=1\x07\x7f\x9b\u202e a\x0cb\tc"
    user.write("a.jsonl", jsonl({"question": f"{text}?", "provider": "a\x1bb", "answer": text, "expected": text}))
    user("import a.jsonl --out r")
    for target in ("youcom", "linkup", "aeb"):
        user(f"export r --to {target} --out {target}")
        written = "".join(name + data.decode() for name, data in user.files(target).items())
        assert {char for char in written if not char.isprintable()} <= set("\r\n\t")
    [row] = csv.DictReader(io.StringIO(user.read("youcom/dataset_a_raw_results_a-b.csv")))
    assert row["generated_answer"] == "'=1 a\nb\tc"


def workbook(path, more_rows):
    """A sheet with one question, and a sheet of notes. The rows are added to the first as XML."""
    book = openpyxl.Workbook()
    book.active.append(["question"])
    book.active.append([WHO])
    book.create_sheet("Notes").append(["Read me"])
    book.save(small := io.BytesIO())
    with zipfile.ZipFile(small) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            rows = more_rows if name.endswith("sheet1.xml") else b""
            new.writestr(name, old.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))


@linux_only
def test_a_small_file_that_stands_for_a_huge_one_is_refused_or_read_cheaply(user):
    def check(words):
        result = Hindered(user, f"check {words} --providers tavily --json", cap_memory_and_time).wait()
        return json.loads(result.out)["answers"] if result.code == 0 else result.err

    user.write("wide.csv", "question" + "".join(f",c{n}" for n in range(998)) + "\n" + "Q?\n" * 100_000)
    user.write(
        "wide.jsonl", jsonl(dict.fromkeys(["question", *map(str, range(998))], "a"), *[{"question": "Q?"}] * 20_000)
    )
    for name, key in (("vars", "questions"), ("terms", "questions: Q?\nbrand_terms")):
        user.write(f"{name}.yaml", f"vars: {{v: {'x' * 100_000}}}\n{key}: '{'{v}' * 30_000}'\n")
    user.write("many.json", "[" + "{}," * 6_000_000 + "{}]")
    workbook(user.home / "full.xlsx", b"<row><c><v>1</v></c></row>" * 1_040_000)
    workbook(user.home / "styled.xlsx", b'<row><c s="0"/><c s="0"/></row>' * 1_040_000)
    assert "10,000,000 cells" in check("wide.csv") and "10,000,000 cells" in check("wide.jsonl")
    assert "vars.yaml:2: filling in the vars" in check("vars.yaml") and "filling in the vars" in check("terms.yaml")
    for name, size in (("big.yaml", 21), ("big.json", 101)):
        with (user.home / name).open("wb") as file:
            file.truncate(size * 1_000_000)
        assert f"limit of {size - 1} MB" in check(name)
    assert "5,000,000 values" in check("many.json")
    assert "500,000 rows" in check("full.xlsx")
    assert check("styled.xlsx") == 1


@given(st.lists(st.text(), min_size=1))
def test_any_list_that_python_prints_is_read_back(items):
    assert cell_items(repr(items)) == tuple(items)


@given(st.text("ab `\n"), st.text("ab \n"), st.sampled_from(["think", "thinking"]), st.integers(1, 3))
def test_any_number_of_thoughts_leave_the_answer(thought, answer, tag, count):
    assert without_thinking(f"<{tag}>{thought}.</{tag}>" * count + answer) == answer.strip()


@pytest.mark.parametrize("text", ["It ends with `</think>`, as a rule.", "Use <think>so</think> in a prompt."])
def test_an_answer_about_the_tag_is_kept(text):
    assert without_thinking(text) == text
