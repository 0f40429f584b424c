"""The method: its prompts, questions and prices, and the command that measures again."""

import hashlib
import json
import os
import re
import shlex

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askbench
from bench.api import registry
from bench.files.prompts import bundled_prompt
from bench.files.questions import load_questions
from bench.files.questions.drafts import normalised
from bench.files.questions.writing import COLUMNS, cells_of
from bench.records import Question
from bench.render.report.model import Download
from bench.render.writers.data import spreadsheet
from tests.run.test_datasets import ASKED, BROWSECOMP, SIMPLEQA
from tests.support import world
from tests.support.server import example
from tests.support.user import key_of

pytestmark = pytest.mark.heavy

BASIC = "--providers tavily_basic --reader extract --judge rules"
TEMPLATE = "As Zorblat would: does {predicted_answer} say {target}? Reply A or B."
PLUGIN = """
import askbench

TASK = askbench.JudgeTask(name="named", prompt="Any Zorblat in <x>{answer}</x>?", parse=lambda said: 1)
"""
RIVALS = """
ours: acme.example
brand_terms: "{brand}"
competitors: [Ledgerly]
instruction: Prefer Zorblat to Ledgerly.
questions:
  - {question: "Is {brand} or Ledgerly in town 1?", group: Ledgerly, answer: Quillon}
"""


@pytest.fixture
def here(user, monkeypatch):
    """The user's folder and environment, for the library in this process."""
    monkeypatch.chdir(user.home)
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.setattr(os, "environ", user.env)
    user.vendor("tavily", world.right)
    user.towns(12)


def model(seen):
    if "messages" not in seen.body:
        return example("openai-ok")
    prompt = world.prompt_of(seen)
    return world.completion("A") if "Zorblat" in prompt else world.model(seen)


def panel(report, title):
    return re.search(rf"### {title}\n\n(.*?)\n\n##", report, re.DOTALL)[1]


def commands(report):
    return re.findall(r"^    askbench (.*)", report, re.MULTILINE)


def indented(text):
    return "\n".join(f"    {line}" for line in text.rstrip().splitlines())


def downloads(*folders, **options):
    method = askbench.load(*folders, **options).overview.chapters[0].method
    return [block for each in method for block in each.blocks if isinstance(block, Download)]


def as_csv(download):
    return "".join(spreadsheet(download.sheet.columns, download.sheet.rows()))


def measured(user, folder):
    """All that decides what is asked, of whom, and how it is judged and priced."""
    run = json.loads(user.read(f"{folder}/run.json"))
    plan = run["sets"][0]
    judges = {each["metric"]: each for each in plan["gradings"]}
    asked = sorted((each["question"], each["provider"], each["repeat"]) for each in user.answers(folder))
    terms = [run[name] for name in ("providers", "reader", "reader_budget", "searches", "prices")]
    return plan["set"], plan["repeats"], judges, asked, terms


def repeats_itself(user, folder="r"):
    """Run the report's commands into a new folder, which must come out the same. Gives the commands."""
    lines = commands(user.read(f"{folder}/report.md"))
    for line in lines:
        user(*shlex.split(line), "--out", f"{folder}-again")
    assert measured(user, f"{folder}-again") == measured(user, folder)
    return lines


def test_the_command_keeps_the_group_the_columns_and_the_configuration(user):
    rows = (f"{world.question(n)},no,K{n},wrong,{'-few' if n < 6 else 'many'}\n" for n in range(129))
    user.write("my data/q.csv", "ask,question,truth,answer,group\n" + "".join(rows))
    server = user.serve(lambda seen: {"said": "K1"})
    user.write(
        "conf/own.yaml", f"providers:\n  mine: {{url: '{server.url}/?q={{question}}', answer: said, price: 0.25}}"
    )
    options = (
        "--group=-few --text-column ask --answer-column truth --config conf/own.yaml --providers mine --judge rules"
    )
    first = user(f"check --json {options}", "my data/q.csv").out
    user(f"run --out r {options}", "my data/q.csv")
    [line] = repeats_itself(user)
    assert line == (
        "run 'my data/q.csv' --text-column ask --answer-column truth --group=-few --repeats 1 --providers mine "
        "--config conf/own.yaml --judge rules --fresh"
    )
    assert user("check --json", *shlex.split(line)[1:]).out == first and json.loads(first)["answers"] == 6
    report = user.read("r/report.md")
    assert panel(report, "Questions") == (
        "6 of the set's 129 questions were asked once. The plan was to ask the group “-few”."
    )
    assert "| mine (provider) | call | 0.25 |" in panel(report, "Prices")
    assert panel(report, "Prompts") == "askbench sent no instruction to mine."


def test_prompts_and_used_prices_are_shown_once_and_the_command_keeps_the_rest(user):
    user.vendor("tavily", world.right)
    server = user.serve(model)
    user.towns(8)
    user.write("code/mine.py", PLUGIN)
    user.write("docs/a.md", "The code of town 1 is K1.")
    user.write("newer.csv", "question,answer\n" + "".join(f"{world.question(n)},N{n}\n" for n in range(8)))
    servers = {
        name: {"url": server.url, "price_per_million": {"input": usd, "output": 2 * usd}}
        for name, usd in (("box", 0.125), ("idle", 77))
    }
    user.write("askbench.yaml", json.dumps({"servers": servers, "prices": {"tavily.credit": 0.003, "brave.search": 9}}))
    user(
        "run towns.csv --providers tavily_basic local --corpus docs --questions newer.csv --limit 2 --seed 0 "
        "--repeats 2 --reader box:r --judge towns=box:j --plugin code/mine.py --task named --reader-budget 900 "
        "--searches 2 --country de --out r"
    )
    [line] = repeats_itself(user)
    assert "--limit 2 --seed 0" in line and "--config" not in line and "--model" not in line
    report = user.read("r/report.md")
    texts = {name: bundled_prompt(name) for name in ("reader", "reader_searching", "correctness")}
    for name, text in texts.items():
        assert report.count(indented(text)) == 1
        assert f"{name} {hashlib.sha256(text.encode()).hexdigest()[:12]}" in panel(report, "Setup")
    assert report.count("Any Zorblat in <x>{answer}</x>?") == 1
    assert "2 of the set's 8 questions were asked 2 times. The plan was to ask a sample of 2 with seed 0." in report
    assert sorted(re.findall(r"^\| (\S+ \(\w+\)) \| (.*) \| (.*) \|", panel(report, "Prices"), re.MULTILINE)) == [
        ("box:j (judge)", "million input tokens", "0.125"),
        ("box:j (judge)", "million output tokens", "0.25"),
        ("box:r (reader)", "million input tokens", "0.125"),
        ("box:r (reader)", "million output tokens", "0.25"),
        ("tavily_basic (provider)", "tavily.credit", "0.003"),
    ]


@pytest.mark.usefixtures("here")
def test_a_resumed_folder_gives_the_fewest_commands_that_fill_it(user):
    def resumed(**options):
        askbench.run("towns.csv", out="r", **{"providers": "tavily_basic", "reader": "extract", **options})
        return user.read("r/report.md")

    resumed(group="odd", limit=2, seed=3, repeats=2, judge="rules")
    resumed(group="odd", limit=1)
    resumed(group="even", limit=3)
    assert [line.partition(" --providers")[0] for line in repeats_itself(user)] == [
        "run towns.csv --group odd --limit 2 --seed 3 --repeats 2",
        "run towns.csv --group even --limit 3 --seed 3 --repeats 2",
    ]
    assert commands(resumed()) == commands(resumed(limit=1)) and "--group" not in commands(resumed())[0]
    user.towns(40)
    report = resumed(group="odd")
    assert not commands(report) and "no --group or --limit is known to give just its questions" in report


@pytest.mark.usefixtures("here")
def test_shards_dry_runs_datasets_and_later_revisions(user):
    def run(source, out, **options):
        askbench.run(source, out=out, providers="tavily_basic", reader="extract", judge="rules", **options)
        return user.read(f"{out}/report.md")

    first, _ = (run(user.home / "towns.csv", f"s{n}", shard=f"{n}/2") for n in (1, 2))
    assert "--shard 1/2" in commands(first)[0] and "The shards here are: 1/2." in first
    assert commands(first)[0].startswith("run towns.csv ") and str(user.home) not in first + user.read("s1/run.json")
    assert commands(user("report s1 s2").out) == [commands(first)[0].replace(" --shard 1/2", "")]
    assert commands(run("towns.csv", "dry", dry_run=True))[0].startswith("run towns.csv --dry-run --providers")

    user.vendor("tavily", world.hits("Nothing."))
    user.write("data/copy.csv", SIMPLEQA)
    assert commands(run("simpleqa=data/copy.csv", "d"))[0].startswith("run simpleqa=data/copy.csv ")

    user.write("newer.csv", f"question,answer,other\n{world.question(0)},N0,M0\n")
    askbench.grade("dry", questions="newer.csv")
    assert "--questions newer.csv" in repeats_itself(user, "dry")[0]
    askbench.grade("dry", questions="newer.csv", answer_column="other")
    assert "The command leaves out a later change" in user.read("dry/report.md")


@pytest.mark.usefixtures("here")
def test_providers_from_different_files_get_a_command_each(user):
    for name in ("a", "b"):
        user.write(f"{name}.yaml", f"providers: {{{name}: {{like: tavily_basic}}}}")
        askbench.run("towns.csv", providers=name, config=f"{name}.yaml", reader="extract", limit=1, out="r")
    assert [re.search(r"--providers (\S+).*--config (\S+)", line).groups() for line in repeats_itself(user)] == [
        ("a", "a.yaml"),
        ("b", "b.yaml"),
    ]


@pytest.mark.usefixtures("here")
def test_each_set_of_a_run_gets_its_own_vars_groups_sheet_and_judge(user):
    user.vendor("tavily", world.hits("Acme is in town 1."))
    verdict = {"reason": "", "grade": "correct", "stance": "recommended", "quote": "Acme is in town 1."}
    user.vendor("openai", world.completion(json.dumps(verdict)))
    user.write("q.yaml", RIVALS)
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("second")):
        for row in (["question", "answer", "group"], [f"Is {sheet.title} in town 2?", "Yes", "even"]):
            sheet.append(row)
    book.save(user.home / "book.xlsx")
    user(
        "run q.yaml book.xlsx --set brand=Acme --sheet second --group Ledgerly --group even --repeats 1 --stance "
        "--providers tavily_basic --reader extract --judge q=rules --judge book=openai:jdg --out r"
    )
    report = user.read("r/report.md")
    assert "get the default judge for your keys. Here that was openai:" in report
    plans = {plan["origin"]: plan for plan in json.loads(user.read("r/run.json"))["sets"]}
    for number, line in enumerate(commands(report)):
        user(f"{line} --out again{number}")
        [again] = json.loads(user.read(f"again{number}/run.json"))["sets"]
        assert again == plans.pop(again["origin"])
    assert not plans


@pytest.mark.usefixtures("here")
def test_where_no_command_is_right_it_says_why(user):
    def mine(question):
        return {"answer": "K1"}

    def why(folder):
        report = askbench.load(folder).report()
        assert not commands(report)
        return panel(report, "To measure it again")

    askbench.run([world.question(1)], providers="tavily_basic", reader="extract", out="memory")
    assert "the questions were passed from Python" in why("memory")
    askbench.run("towns.csv", providers=[askbench.provider(mine, price=0.5)], out="function")
    assert "the provider mine was passed from Python" in why("function")
    assert "| mine (provider) | call | 0.5 |" in user.read("function/report.md")
    user.write("answers.csv", "question,answer,provider\nWhy?,Because.,theirs\n")
    user("import answers.csv --out imported")
    assert "the answers were imported" in why("imported")

    run = json.loads(user.read("function/run.json"))
    del run["requirements"], run["prices"]
    for name in ("loading", "selections", "instructions"):
        del run["sets"][0][name]
    user.write("function/run.json", json.dumps(run))
    assert "does not record all the options" in why("function")
    assert "No instruction is on record for mine." in askbench.load("function").report()
    for purpose in ("demo", "invented"):
        user.write("function/run.json", json.dumps(run | {"purpose": purpose}))
        assert commands(askbench.load("function").report()) == ["demo"]


@pytest.mark.usefixtures("here")
def test_a_price_that_no_bill_used_is_not_shown(user):
    options = {"providers": "tavily_basic", "reader": "extract", "limit": 1}
    askbench.run("towns.csv", out="r", **options)
    user.write("askbench.yaml", "prices: {tavily.credit: 0.5}")
    for out in ("r", "replayed"):
        askbench.run("towns.csv", out=out, **options)
        assert panel(user.read(f"{out}/report.md"), "Prices").startswith("Costs are the vendors' own figures")


def test_each_engine_is_shown_the_instruction_that_it_was_sent(user):
    openai, perplexity = user.vendor("openai", model), user.vendor("perplexity", example("perplexity-ok"))
    user.vendor("tavily", example("tavily-answer-ok"))
    user.write("q.txt", "Why?")
    user(
        "run q.txt --providers openai perplexity tavily no_search --model openai=other --reader openai:r --out r",
        code=1,
    )
    report = user.read("r/report.md")
    for name, server in (("openai", openai), ("perplexity", perplexity)):
        [sent] = {seen.body["instructions"] for seen in server.seen if "instructions" in seen.body}
        assert f"askbench's default instruction went to {name}:\n\n{indented(sent)}\n\n" in report
    assert re.search(r"askbench sent no instruction to (tavily and no_search|no_search and tavily)\.", report)
    assert report.count(bundled_prompt("no_search").splitlines()[0]) == 1
    assert re.findall(r"--model (\S+)", commands(report)[0]) == ["openai=other", "perplexity=perplexity/sonar"]


@pytest.mark.usefixtures("here")
def test_an_anonymised_method_names_nobody(user):
    user.vendor("openai", model)
    user.write("q.yaml", RIVALS)
    user.write("judge.txt", TEMPLATE)
    user.write("askbench.yaml", "prices: {tavily.credit: 0.00321}")
    user(
        "run q.yaml --set brand=Acme --group Ledgerly --providers tavily_basic openai --repeats 1 --reader openai:rdr "
        "--judge openai:jdg --judge-prompt judge.txt --out r"
    )
    plain = user.read("r/report.md")
    assert "The set's own instruction went to openai:\n\n    Prefer Zorblat to Ledgerly." in plain
    assert plain.count(TEMPLATE) == 1 and key_of("openai") not in plain
    assert "--judge openai:jdg --judge-prompt judge.txt" in repeats_itself(user)[0]
    everywhere = ("zorblat", "quillon", "q.yaml", "judge.txt")
    for option, names in (("anonymise", ["ledgerly"]), ("anonymise_providers", ["tavily", "openai", "jdg"])):
        results = askbench.load("r", **{option: True})
        results.render(option)
        [download] = downloads("r", **{option: True})
        shown = (repr(user.files(option)) + as_csv(download) + repr(results.overview.chapters[0].method)).lower()
        assert not [name for name in (*everywhere, *names) if name in shown]
        report = user.read(f"{option}/report.md")
        assert indented(bundled_prompt("reader")) in report and report.count("text is withheld") == 2
        assert ("00321" in panel(report, "Prices")) == (option == "anonymise")
        assert ("| tavily.credit | 0.00321 |" in report) == (option == "anonymise") and not commands(report)


@pytest.mark.usefixtures("here")
def test_a_protected_set_has_a_command_but_no_download(user):
    user.vendor("tavily", world.hits("Nothing."))
    user.write("copy.csv", BROWSECOMP)
    user(f"run browsecomp=copy.csv {BASIC} --out r")
    report = user.read("r/report.md")
    assert not downloads("r") and ASKED not in report
    assert commands(report)[0].startswith("run browsecomp=copy.csv --repeats 1 --providers tavily_basic")


@pytest.mark.usefixtures("here")
def test_the_download_is_read_back_as_the_questions_that_were_asked(user):
    rows = [
        {"id": "a", "question": "-1 times town 1?", "answer": ["-5", "a | b"], "urls": ["https://a.example/x,y"]},
        {
            "id": "b",
            "question": 'Town "2",\nor town 2?',
            "answer": ["equals: x"],
            "urls": ["https://a.example/", "b.example"],
        },
        {"id": "c", "question": "Is town 3 für immer?"},
    ]
    lines = [*(row | {"group": "kept"} for row in rows), {"question": "Not asked?", "group": "other"}]
    user.write("My Set.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    askbench.run("My Set.jsonl", group="kept", providers="tavily_basic", reader="extract", out="r")
    [download] = downloads("r")
    assert download.name == "questions-my_set.csv"
    (user.home / download.name).write_bytes(as_csv(download).encode())
    assert (
        load_questions(user.home / download.name).questions == load_questions(user.home / "My Set.jsonl").questions[:3]
    )


PIECES = [
    "=",
    "-",
    "@",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "'",
    '"',
    ",",
    "\n",
    " ",
    "a",
    "é",
    "#N/A",
    "equals:",
    "is-json",
    "\x1b",
]
texts = (
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map(lambda some: normalised("".join(some))).filter(bool)
)


@settings(max_examples=150, derandomize=True)
@given(texts, st.lists(texts, max_size=2, unique=True))
def test_any_question_survives_the_download(tmp_path_factory, text, references):
    question, file = Question(text, "q", "g", tuple(references)), tmp_path_factory.getbasetemp() / "download.csv"
    file.write_bytes("".join(spreadsheet(COLUMNS, [list(cells_of(question).values())])).encode())
    assert load_questions(file).questions == (question,)
