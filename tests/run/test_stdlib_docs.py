import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bench.files.corpus import read_corpus
from bench.run.stdlib_docs import DOCS, write_stdlib_corpus
from bench.text.words import words

ROOT = Path(__file__).parents[2]
SETS = [yaml.safe_load((ROOT / "questions" / name).read_bytes()) for name in ("demo.yaml", "demo_harder.yaml")]
QUESTIONS = [question for each in SETS for group in each["groups"].values() for question in group]

WRITE_IN_A_NEW_PYTHON = """
import pathlib, sys
from bench.run.stdlib_docs import write_stdlib_corpus
write_stdlib_corpus(pathlib.Path(sys.argv[1]))
assert not {"antigravity", "this", "idlelib", "tkinter", "turtle", "test"} & set(sys.modules)
"""


def write_in_a_new_python(path):
    command = [sys.executable, "-W", "error", "-c", WRITE_IN_A_NEW_PYTHON, path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr, path.read_bytes()


def holds(text, reference):
    return f" {' '.join(words(reference))} " in f" {' '.join(words(text))} "


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    path = tmp_path_factory.mktemp("stdlib") / "corpus.jsonl"
    count = write_stdlib_corpus(path)
    by_url = {document.url: document for document in read_corpus(path)}
    assert len(by_url) == count
    return by_url


def test_writing_is_silent_and_gives_the_same_bytes_each_time(tmp_path):
    first, second = (write_in_a_new_python(tmp_path / name) for name in ("a.jsonl", "b.jsonl"))
    assert first[:2] == (0, "")
    assert first == second


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("pathlib", "pathlib.Path.glob"),
        ("pathlib", "pathlib.PurePath.with_suffix"),
        ("os.path", "os.path.join"),
        ("shutil", "shutil.rmtree"),
        ("stdtypes", "str.split"),
        ("functions", "len"),
    ],
)
def test_a_docstring_stands_under_its_public_name(pages, page, title):
    assert pages[f"{DOCS}/{page}.html#{title}"].title == title


def test_an_inherited_method_is_listed_once(pages):
    assert f"{DOCS}/pathlib.html#pathlib.PosixPath.glob" not in pages


def test_nothing_of_this_machine_is_in_the_text(pages):
    text = "\n".join(document.text for document in pages.values())
    assert not re.search(r" at 0x[0-9a-f]", text)
    assert str(Path(re.__file__).parents[1]) not in text


def test_the_demo_has_120_distinct_questions():
    assert len({row["id"] for row in QUESTIONS}) == len({row["question"] for row in QUESTIONS}) == 120


def test_each_demo_reference_stands_in_its_gold_page_and_not_in_its_question(pages):
    for row in QUESTIONS:
        assert any(holds(pages[url].text, answer) for url in row["urls"] for answer in row["answer"]), row
        assert not any(holds(row["question"], answer) for answer in row["answer"]), row
