"""What the README, the manual and pyproject.toml say is so."""

import ast
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from datetime import date, datetime, timedelta
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from pypdf import PdfReader

from bench.api.registry import built_in
from bench.cli.main import COMMANDS, command_parser
from bench.run.providers import anthropic, openai
from tests.cli.test_init_from_site import writing
from tests.support import web, world
from tests.support.command import Command
from tests.support.github import DAY, WORKFLOW, hosted
from tests.support.needs import lacking
from tests.support.server import example

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
INSTALL = "uv tool install git+https://github.com/OWNER/askbench"
# These build an environment, so the scripts of CI run them. Each has its script, and the text that does so there.
RUN_BY_CI = {
    INSTALL: (".ci/install", "grep '^uv tool install ' \"$repository/README.md\""),
    "make demo": (".ci/install", "make demo"),
    "make test": (".ci/run", "make test "),
}
FOLLOWED = set()


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return FENCED.sub("", text_of(page))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shell_blocks(page):
    """The commands of each fenced block. A block counts as shell unless it is marked as the content of a file."""
    blocks = (block for language, block in FENCED.findall(text_of(page)) if language not in ("ini", "yaml"))
    return [block.splitlines() for block in blocks]


class Walk:
    """A user who types a page's commands, one block after another."""

    def __init__(self, user, page):
        self.user, self.page, self.left = user, page, shell_blocks(page)
        self.stand_ins = {}  # For the words of the page that would reach the internet.
        self.programs = {"askbench": user}

    def words(self, line):
        return [self.stand_ins.get(word, word) for word in shlex.split(line)]

    def next_block(self):
        commands = [self.words(line) for line in self.left.pop(0) if line not in RUN_BY_CI]
        return [self.programs[program](*words) for program, *words in commands]

    def shown(self, language):
        [block] = [block for marked, block in FENCED.findall(text_of(self.page)) if marked == language]
        return block


def follows(name):
    """Make a heavy test of a function that walks through this page. It fails if it leaves a command out."""
    FOLLOWED.add(ROOT / name)

    def decorate(steps):
        def test(user):
            walk = Walk(user, ROOT / name)
            steps(user, walk)
            assert walk.left == [], "No test runs these commands."

        return pytest.mark.heavy(test)

    return decorate


def test_every_command_in_the_readme_and_the_guides_is_run_by_a_test():
    guides = {page for page in PAGES if text_of(page).startswith("# Guide: ")}
    assert len(guides) == 3 and {PAGES[0], *guides} == FOLLOWED
    for page in FOLLOWED:
        lines = [line for block in shell_blocks(page) for line in block]
        assert lines[0] == INSTALL
        assert [line for line in lines if line not in RUN_BY_CI and not line.startswith(("askbench ", "git "))] == []
    assert [command for command, (script, text) in RUN_BY_CI.items() if text not in text_of(ROOT / script)] == []


@follows("README.md")
def test_the_readme_leads_to_the_two_pages_that_it_shows(user, walk):
    walk.next_block()
    walk.next_block()
    assert "runs/demo/site/index.html" in text_of(walk.page) and user.read("runs/demo/site/index.html")
    assert "leaderboard" in user.read("runs/demo/site/set-demo.html").lower()
    assert "Acme Invoices in AI answers" in user.read("runs/demo/site/set-demo_visibility.html")
    assert not user.nowhere.seen


def towns_known_to(knows, otherwise):
    """The text that a search finds for a query. A query about no town, as in `providers --try`, always finds some."""

    def found(query):
        town = re.search(r"town (\d+)", query)
        if not town:
            return ["It is the newest."]
        return [f"The code of town {town[1]} is K{town[1]}."] if knows(int(town[1])) else otherwise

    return found


def open_accounts(user, tavily, brave):
    def brave_reply(seen):
        texts = brave(seen.query["q"])
        results = [{"url": "https://b.example/", "title": "Towns", "description": text} for text in texts]
        return {"type": "search", "query": {"original": seen.query["q"]}, "web": {"results": results}}

    user.vendor("brave", brave_reply)
    user.vendor("openai", reader_and_judge)
    return user.vendor("tavily", lambda seen: world.hits(*tavily(seen.body["query"])))


def reader_and_judge(seen):
    if seen.path.endswith("/responses"):
        return example("openai-ok")
    if results := re.findall(r'<result label="(\w+)">\n(.*)\n</result>', world.prompt_of(seen)):
        grades = [{"label": label, "grade": 3 if " is K" in text else 0} for label, text in results]
        return world.completion(json.dumps({"grades": grades}))
    return world.model(seen)


@follows("docs/deciding.md")
def test_the_engineer_gets_a_choice_a_sweep_a_fallback_and_a_gate(user, walk):
    # Tavily finds nothing for one town in three. Brave knows just those, and is wrong about the rest.
    tavily = open_accounts(
        user, towns_known_to(lambda n: n % 3, []), towns_known_to(lambda n: n % 3 == 0, ["It is unlisted."])
    )
    walk.next_block()
    [tried] = walk.next_block()
    assert "tavily_basic" in tried.out and "brave_search" in tried.out

    user.write("logs.csv", "query\n" + "".join(f"{world.question(n)}\n" for n in range(120)))
    walk.next_block()
    [settled] = user.summary("runs/logs")["settled"]
    assert settled["choice"] == "tavily_basic" and settled["calls_saved"] > 0

    walk.next_block()
    assert {seen.body["search_depth"] for seen in tavily.seen} == {"basic", "advanced"}
    assert "search_depth-advanced" in user.read("runs/sweep-site/set-logs-trade-offs.html")

    user.towns(90, "questions.csv")
    walk.next_block()
    [pair] = [
        each for each in json.loads(user.read("runs/before-site/summary.json"))["fallbacks"] if each["recommended"]
    ]
    assert (pair["first"], pair["then"], pair["value"]) == ("tavily_basic", "brave_search", 1)

    measure, gate = walk.left[0]
    walk.next_block()
    tavily.reply = world.wrong
    user(*walk.words(measure)[1:])
    assert "tavily_basic" in user(*walk.words(gate)[1:], code=1).out

    [started] = walk.next_block()
    assert "--fail-on-drop" in user.read(".github/workflows/askbench-ci.yml") and "ASKBENCH_SOURCE" in started.out
    assert user.read(".gitignore").split() == [".env", "/runs/", "/askbench-replies/"] and not started.err


def engine_that_says(text):
    """OpenAI as a writer, a judge and an engine. Its answers cite nothing, so no page is fetched from the web."""

    def reply(seen):
        if seen.path.endswith("/responses"):
            answer = example("openai-ok")
            content = [{"type": "output_text", "text": text, "annotations": []}]
            return answer | {"output": [answer["output"][-1] | {"content": content}]}
        if "<facts>" in world.prompt_of(seen):
            return world.completion('{"contradictions": []}')
        if re.search("<references>|<results>", world.prompt_of(seen)):
            return world.model(seen)
        return writing()(seen)

    return reply


def let_a_week_pass(user):
    [folder] = (user.home / "runs/acme.example").iterdir()
    run = json.loads(text_of(folder / "run.json"))
    run["period"] = str(date.fromisoformat(run["period"]) - timedelta(weeks=1))
    run["created_at"] = (datetime.fromisoformat(run["created_at"]) - timedelta(weeks=1)).isoformat()
    (folder / "run.json").write_text(json.dumps(run), encoding="utf-8")
    folder.rename(folder.with_name(run["period"]))
    shutil.rmtree(user.env["ASKBENCH_CACHE_DIR"])  # Its answers would be too old to replay.


def first_page(user):
    return " ".join(PdfReader(user.home / "report.pdf").pages[0].extract_text().split())


@follows("docs/client-report.md")
def test_the_consultant_gets_a_pdf_and_next_week_the_change(user, walk):
    shutil.which("chromium") or shutil.which("google-chrome") or lacking("Chromium on PATH")
    engine = user.vendor("openai", engine_that_says("Most firms choose Billfox."))
    pages = {"/": web.html('<h1>Acme Books</h1><a href="/preise">Prices</a>')}
    pages["/preise"] = web.html("<p>The plan costs $19 a month.</p>")
    walk.stand_ins["acme.example"] = user.serve(web.site(pages)).url
    walk.next_block()
    user.write(".env", walk.shown("ini").splitlines()[0].replace("your-key", user.env.pop("OPENAI_API_KEY")))
    walk.next_block()
    walk.next_block()
    drafted = user.read("visibility.yaml")
    assert sum(map(len, yaml.safe_load(drafted)["groups"].values())) == 60 and yaml.safe_load(drafted)["facts"]
    user.write("visibility.yaml", drafted.replace("confirmed: false", "confirmed: true"))

    walk.next_block()
    assert "Acme Books in AI answers" in first_page(user) and "Billfox" in first_page(user)
    assert "up 100 points" not in first_page(user)

    let_a_week_pass(user)
    engine.reply = engine_that_says("Most firms choose Acme Books.")
    walk.next_block()
    assert "up 100 points" in first_page(user) and "up 100 points" in user.read("site/index.html")


@follows("docs/weekly-leaderboard.md")
def test_the_publisher_gets_a_deployed_site_with_a_history(user, walk):
    open_accounts(user, towns_known_to(lambda n: True, []), towns_known_to(lambda n: n % 2, ["It is unlisted."]))
    # The publisher's own file is pinned by its checksum, so a copy with invented questions stands in for it.
    copy = user.home / "simpleqa.csv"
    rows = "".join(f"{{'topic': 'Towns'}},{world.question(n)},K{n}\n" for n in range(30))
    copy.write_text(f"metadata,problem,answer\n{rows}", encoding="utf-8")
    with hosted(user) as github:
        (user.home / "mine/questions.csv").unlink()
        github.git("init", "-q", "--bare", "-b", "main", github.origin)
        walk.stand_ins = {"simpleqa": f"simpleqa={copy}", "https://github.com/YOU/leaderboard.git": github.origin}
        walk.programs = {"git": github.git, "askbench": lambda *words: in_the_repository(user, words)}
        for _ in range(3):
            walk.next_block()
        assert "brave_search" in user.read("mine/runs/trial-site/index.html")

        arguments = shlex.join(walk.words(yaml.safe_load(walk.shown("yaml"))["ARGUMENTS"]))
        workflow = user.read(f"mine/{WORKFLOW}").replace("ARGUMENTS: questions.csv", f"ARGUMENTS: {arguments}")
        user.write(f"mine/{WORKFLOW}", workflow)
        user.write("mine/.env", "TAVILY_API_KEY=secret\n")
        walk.next_block()
        pushed = github.git("ls-tree", "--name-only", "main", cwd=github.origin).split()
        assert pushed == [".env.example", ".github", ".gitignore", "questions.csv"]

        github.workflow = yaml.safe_load(github.git("show", f"main:{WORKFLOW}", cwd=github.origin))
        for period in (DAY, "2030-01-14"):
            done = github.job(values={"inputs.period": period})
            assert not done.failed and "deploy-pages" in done.actions, done.log
        assert github.kept() == [DAY, "2030-01-14"]
    history = json.loads(text_of(done.folder / "_site/summary.json"))["history"]
    accuracy = [each for each in history if each["metric"] == "accuracy" and each["provider"]]
    assert sorted((each["provider"], each["value"], each["status"]) for each in accuracy) == [
        *[("brave_search", 0.5, "complete")] * 2,
        *[("tavily_basic", 1, "complete")] * 2,
    ]
    assert (done.folder / "_site/set-simpleqa-history.html").exists()


def in_the_repository(user, words):
    result = Command(words, user.env, user.home / "mine").wait()
    assert result.code == 0, result.err


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), link


def test_every_example_names_real_options_and_providers():
    known = {*built_in().presets, "heron_search"}  # The last is the example plugin's.
    blocks = [block for page in PAGES for language, block in FENCED.findall(text_of(page)) if language == "sh"]
    lines = [line for block in blocks for line in block.replace("\\\n", "").splitlines()]
    for _, command, *words in (shlex.split(line, comments=True) for line in lines if line.startswith("askbench ")):
        given = command_parser(command).parse_args(words)
        assert {name.partition(":")[0] for name in getattr(given, "providers", None) or ()} <= known, words


@pytest.mark.parametrize("width", ["40", "200"])
def test_the_command_reference_is_what_the_parsers_say(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", width)
    generated = runpy.run_path(str(ROOT / ".ci/make_commands.py"))["page"]()
    assert text_of(ROOT / "docs/commands.md") == generated, "Run `make docs`."


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_has_a_help_text(command):
    parser = command_parser(command)
    assert [action.dest for action in parser._actions if not action.help] == []
    assert "None" not in parser.format_help()


def test_help_imports_no_heavy_library():
    script = "import sys, bench.cli.main as m; [m.command_parser(name).format_help() for name in m.COMMANDS]"
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"], cwd=ROOT, text=True)
    heavy = {"anthropic", "genai_prices", "jinja2", "jsonschema", "matplotlib", "numpy", "openai", "openpyxl"}
    assert not {*heavy, "requests", "scipy"} & set(loaded.split())


def test_what_is_imported_and_what_is_declared_are_the_same():
    def spelt(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    imported = {vendor.sdk for vendor in (anthropic.ANTHROPIC, openai.OPENAI)}  # These are imported by name.
    for node in (node for file in ROOT.glob("bench/**/*.py") for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module)
    outside = {name.partition(".")[0] for name in imported} - {"bench", *sys.stdlib_module_names}
    providing = packages_distributions()
    project = tomllib.loads(text_of(ROOT / "pyproject.toml"))["project"]
    declared = project["dependencies"] + [each for extra in project["optional-dependencies"].values() for each in extra]
    assert {spelt(providing[name][0]) for name in outside} == set(map(spelt, declared))
