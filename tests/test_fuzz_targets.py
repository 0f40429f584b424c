"""The fuzzer's targets, run without the fuzzer, so that they keep up with the code."""

import pytest

from bench.files.corpus import read_corpus
from tests.perf.fuzz_targets import TARGETS, seeds_of


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_takes_its_seeds(name, tmp_path):
    target, _ = TARGETS[name]
    for seed in seeds_of(name):
        target(tmp_path, seed)


ONCE_CRASHED = {
    "a form feed in a heading": ("pages", "text/html\n<html><body><h1>Acme\x0cBooks</h1>"),
    "a reference to a form feed": ("pages", "text/html\n<html><body><h1>Acme&#12;Books</h1>"),
    "results nested 600 deep": ("mcp", '{"web":' * 600 + "1" + "}" * 600),
}


@pytest.mark.parametrize(("name", "text"), ONCE_CRASHED.values(), ids=ONCE_CRASHED)
def test_an_input_that_once_crashed_is_read_or_refused(name, text, tmp_path):
    target, _ = TARGETS[name]
    target(tmp_path, text.encode())


def test_a_corpus_page_may_have_endless_references_and_open_tags(tmp_path):
    references = f"&#{'1' * 5000}; &#{'0' * 5000}233; &#233; &#0;"
    for left_open in ("<a ", "<!--", "<a b='"):
        (page := tmp_path / "a.html").write_text(f"<p>{references}</p>{left_open * 40_000}")
        assert read_corpus(page)[0].text == f"\ufffd é é \ufffd\n\n{left_open * 40_000}".strip()
