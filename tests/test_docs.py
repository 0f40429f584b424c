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
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from pypdf import PdfReader

from bench.cli.main import COMMANDS, command_parser
from bench.run.providers import anthropic, openai
from tests.cli.test_init_from_site import writing
from tests.support import web, world
from tests.support.needs import lacking
from tests.support.server import example

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return FENCED.sub("", text_of(page))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def model(seen):
    if seen.path.endswith("/responses") or re.search(r"<pages>|batch \d|List the brands", world.prompt_of(seen)):
        return writing()(seen)
    if "<results>" in world.prompt_of(seen):
        return world.completion("In 1969.")
    claims = [{"claim": "It was 1969.", "supported": True, "source": 1}]
    verdict = {"reason": "Fine.", "grade": "correct", "correct": True, "score": 4, "claims": claims}
    return world.completion(json.dumps(verdict))


@pytest.mark.heavy
def test_the_readmes_commands_do_the_three_jobs_in_an_empty_folder(user):
    shutil.which("chromium") or shutil.which("google-chrome") or lacking("Chromium on PATH")
    user.vendor("tavily", {"answer": "In 1969.", **world.hits("It was 1969.")})
    user.vendor("brave", example("brave-search-ok"))
    user.vendor("exa", example("exa-answer-ok"))
    user.vendor("openai", model)
    site = user.serve(web.site({"/": web.html("<h1>Acme Books</h1><p>The plan costs $19 a month.</p>")})).url
    for _, block in FENCED.findall(text_of(ROOT / "README.md")):
        for program, *words in (shlex.split(line, comments=True) for line in block.splitlines()):
            if program == "askbench":
                user(*(site if word == "acme.example" else word for word in words))
    assert "brave_search" in user.read("my-site/index.html")
    assert "Faithfulness" in user.read("quality.html")
    assert "Acme Books in AI answers" in PdfReader(user.home / "acme.pdf").pages[0].extract_text()


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), link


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
