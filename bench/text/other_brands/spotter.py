"""Counting the brands that were found, quickly enough for every answer of a large run."""

import re
from collections.abc import Iterable

from bench.text.other_brands.finder import Found
from bench.text.other_brands.sightings import LETTER
from bench.text.visible import visible_text

_KANA = "[ァ-ヺー]"
_JOINED_BEFORE = re.compile(rf"(?<={LETTER})|(?<=@)|(?<=[a-z0-9]\.)[a-z]|(?<={_KANA}){_KANA}")
_BARE_PATH = re.compile(r"\.[a-z]{2,}/\S*$")
_LONGEST_PATH = 200


class Spotter:
    """Finds the spellings as whole words, with their own capitals, in the text that a reader sees."""

    def __init__(self, found: Iterable[Found]) -> None:
        self._names = {spelling: each.name for each in found for spelling in (each.name, *each.spellings) if spelling}
        # With no check in front of the names, the search can skip to their first letters, which is far quicker.
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?:{longest_first})(?!{LETTER}|(?<={_KANA}){_KANA}|@|\.[a-z]{{2,}}/)")

    def names_in(self, answer: str) -> tuple[str, ...]:
        """The names of the brands in an answer, each once, in order of appearance."""
        if not self._names:
            return ()
        text = visible_text(answer)
        names: dict[str, None] = {}
        for match in self._pattern.finditer(text):
            name, start = self._names[match[0]], match.start()
            if name not in names and not _is_inside_something(text, start):
                names[name] = None
        return tuple(names)


def _is_inside_something(text: str, start: int) -> bool:
    if _JOINED_BEFORE.match(text, start):
        return True
    return text[start - 1] != " " and bool(_BARE_PATH.search(text, max(0, start - _LONGEST_PATH), start))
