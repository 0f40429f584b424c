"""Where a name stands in a text, however it is spelled."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from bench.mentions.addresses import UNSPACED, Span
from bench.records import Term

STALE_DISTANCE = 200

_ASCII = bytes(range(128))
_NOT_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Marks that writers leave off: accents, Hebrew and Arabic vowels, emoji styles. Other scripts' marks spell the word.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652\ufe00-\ufe0f]")
_LOOKALIKES = str.maketrans("‘’ʼ´′＇“”‐‑‒–−－＋＆．øØłŁđĐı", "''''''\"\"------+&.oOlLdDi")

_BETWEEN_WORDS = re.compile(r"(?<=[^\s-])[\s-]++(?=.)")
_GAP = r"[ \t-]*+(?:\r?\n[ \t]*+)?"  # A line may wrap within a name, but no name runs on into the next bullet.
_BETWEEN_PARTS = re.compile(r"(?<=[^\s._'-])[\s._'-]++(?=.)|(?<=[a-z])(?=[A-Z])")
_ANY_GAP = r"[\s._'-]*+"


@lru_cache(maxsize=2**14)
def _plain_character(character: str) -> str:
    """Its plain spelling, whose length stays the same when the case is folded."""
    category = unicodedata.category(character)
    if category == "Cf":  # Soft hyphens and the like.
        return ""
    if category == "Zs":
        return " "
    # Only letters and digits give up their style: "Acme™" must not become "AcmeTM".
    plain = unicodedata.normalize("NFKD" if category[0] == "L" or category == "Nd" else "NFD", character)
    plain = _OPTIONAL_MARKS.sub("", plain).translate(_LOOKALIKES)
    return plain if len(plain.casefold()) == len(plain) else plain.casefold()


class _Folded:
    """A text without accents and typography, with the way back to the offsets of the original."""

    def __init__(self, original: str) -> None:
        self.original = self.cased = original
        self.aligned = True
        if not original.isascii():
            # Deleting bytes is by far the quickest way to the few curly quotes and dashes of an English text.
            unusual = original.encode(errors="ignore").translate(None, _ASCII).decode()
            changes = {old: new for old in set(unusual) if (new := _plain_character(old)) != old}
            self.aligned = all(len(new) == 1 for new in changes.values())
            if len(changes) > 20:
                self.cased = original.translate(str.maketrans(changes))
            else:
                for old, new in changes.items():
                    self.cased = self.cased.replace(old, new)
        self.caseless = self.cased.casefold()

    def restore(self, start: int, end: int) -> Span | None:
        """None for a span that splits a character, such as half of a Korean syllable."""
        if self.aligned:
            return start, end
        first, last = self._offset(start), self._offset(end)
        return None if first is None or last is None else (first, last)

    def _offset(self, offset: int) -> int | None:
        starts, ends, original_ends = self._resized
        index = bisect_right(ends, offset) - 1
        if index + 1 < len(starts) and starts[index + 1] < offset:
            return None
        return original_ends[index] + offset - ends[index]

    @cached_property
    def _resized(self) -> tuple[list[int], list[int], list[int]]:
        """Of each character that grew or vanished: its start and end here, and its end in the original."""
        starts, ends, original_ends = [0], [0], [0]
        shift = 0
        for run in _NOT_ASCII.finditer(self.original):
            for offset, plain in enumerate(map(_plain_character, run[0]), run.start()):
                if len(plain) != 1:
                    starts.append(offset + shift)
                    shift += len(plain) - 1
                    ends.append(offset + shift + 1)
                    original_ends.append(offset + 1)
        return starts, ends, original_ends


_fold = lru_cache(maxsize=4)(_Folded)  # One answer is searched for each brand in turn.


@lru_cache(maxsize=2**12)
def _joins(character: str, underscore: bool) -> bool:
    """Whether this character makes one word with a letter beside it."""
    if character == "_":
        return underscore
    return not _UNSPACED.match(character) and unicodedata.category(character).startswith(("L", "M", "Nd"))


class _Needle(NamedTuple):
    first_word: str
    pattern: re.Pattern[str]
    match_case: bool
    starts_word: bool
    ends_word: bool

    @classmethod
    def of(cls, term: Term, inside_words: bool) -> "_Needle | None":
        plain = " ".join(_Folded(term.term).cased.split())
        if not plain:
            return None
        match_case = term.match_case and not inside_words
        between, gap = (_BETWEEN_PARTS, _ANY_GAP) if inside_words else (_BETWEEN_WORDS, _GAP)
        words = [word if match_case else word.casefold() for word in between.split(plain)]
        pattern = re.compile(gap.join(map(re.escape, words)))
        whole = not inside_words or len(plain) < 4
        return cls(words[0], pattern, match_case, whole and _joins(plain[0], True), whole and _joins(plain[-1], True))


class Terms:
    """Names to look for, each as a word, however it is accented, spaced or hyphenated.

    `inside_words` is for masking, where a miss is a leak: it ignores case, takes `_` and `.` for separators too, and
    finds a term of four or more characters even within a longer word.
    """

    def __init__(self, terms: Sequence[Term], *, inside_words: bool = False) -> None:
        self._needles = [needle for term in dict.fromkeys(terms) if (needle := _Needle.of(term, inside_words))]
        self._underscore_joins = not inside_words
        self._hints = ["&", *{needle.first_word[:3].casefold() for needle in self._needles}]  # `&` opens an entity.

    def spans(self, text: str) -> list[Span]:
        """In order and not overlapping. Of the terms that start at one place, the longest counts."""
        found = self._matches(text)
        if len(found) < 2:
            return found
        spans: list[Span] = []
        for span in sorted(found, key=lambda span: (span[0], -span[1])):
            if not spans or span[0] >= spans[-1][1]:
                spans.append(span)
        return spans

    def may_be_in(self, markdown: str) -> bool:
        """False only where `visible_text` would surely hold none of them. It is far quicker than finding that out."""
        return any(map(_fold(markdown).caseless.__contains__, self._hints))

    def found_in(self, text: str) -> bool:
        return bool(self._matches(text))

    def _matches(self, text: str) -> list[Span]:
        if not self._needles:
            return []
        folded, underscore = _fold(text), self._underscore_joins
        found = []
        for first_word, pattern, match_case, starts_word, ends_word in self._needles:
            haystack = folded.cased if match_case else folded.caseless
            start = -1
            while (start := haystack.find(first_word, start + 1)) >= 0:
                if starts_word and start and _joins(haystack[start - 1], underscore):
                    continue
                if not (match := pattern.match(haystack, start)):
                    continue
                end = match.end()
                if ends_word and end < len(haystack) and _joins(haystack[end], underscore):
                    continue
                if span := folded.restore(start, end):
                    found.append(span)
        return found


def stale_spans(text: str, brand_spans: Sequence[Span], markers: Terms) -> list[Span]:
    """The markers with at most 200 characters between them and one of the brand's spans, which are in order."""
    if not brand_spans:
        return []

    def is_near(marker: Span) -> bool:
        index = bisect_left(brand_spans, marker[0] - STALE_DISTANCE, key=lambda span: span[1])
        return index < len(brand_spans) and brand_spans[index][0] <= marker[1] + STALE_DISTANCE

    return list(filter(is_near, markers.spans(text)))
