"""Text cut into words and passages, in the same way for local search and for the keyless reader."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from bench.text.folding import CHARACTER_WORDS, INDIC, without_accents

WORD = re.compile(rf"[{CHARACTER_WORDS}]|(?:[^\W_{CHARACTER_WORDS}]|[{INDIC}])+")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

_STOP_WORDS = """
    a about am an and are as at be been being but by can could did do does for from had has have he her him
    his how i if in into is it its many me much my of on or our s she should so t than that the their them
    then there these they this those to us was we were what when where which who whom whose why will with
    would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

BREAKS = ("\n\n", ". ", ".\n", "。", "\n", " ")  # Where to cut a text, best first.


def words(text: str) -> list[str]:
    """Runs of letters and digits, without case or accents."""
    return WORD.findall(without_accents(text).casefold())


def terms(question: str) -> list[str]:
    """The words worth looking for, each once. "The Who" has only stop words, so it keeps them."""
    distinct = list(dict.fromkeys(words(question)))
    return [word for word in distinct if word not in STOP_WORDS] or distinct


def common_start(texts: Sequence[str]) -> str:
    return commonprefix(texts)  # noqa: RUF071  These are words, not paths.


def passages(text: str, longest: int) -> Iterator[str]:
    """The text in pieces of at most `longest` characters, cut at the most natural places."""
    start = 0
    while start < len(text):
        end = _end_of_passage(text, start, start + longest)
        if passage := text[start:end].strip():
            yield passage
        start = end


def _end_of_passage(text: str, start: int, limit: int) -> int:
    if limit < len(text):
        for mark in BREAKS:
            # Only in the second half, so that no passage is a scrap.
            if (at := text.rfind(mark, (start + limit) // 2, limit)) >= 0:
                return at + len(mark)
    return limit
