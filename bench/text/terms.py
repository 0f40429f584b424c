"""Finding a name in a text, however it is accented, spaced or declined."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from bench.text.addresses import Span
from bench.text.common_words import GRAMMAR, is_everyday
from bench.text.declension import declined
from bench.text.folding import UNSPACED, FoldedText, name_character
from bench.text.words import common_start


@dataclass(frozen=True, slots=True)
class Term:
    term: str
    match_case: bool = False


LONG_STEM = 6  # With a shorter one, a declined form in lower case is too often another word.
LONG_NAME = 8  # A shorter one is too often a part of an ordinary word, as "intuit" is.
COMPOUNDING = {"de", "nl", "sv", "da", "no", "nb", "nn", "fi"}  # These join a name to the noun after it.

_UNSPACED = re.compile(f"[{UNSPACED}]")

_BETWEEN_WORDS = re.compile(r"(?<=[^\s-])[\s-]++(?=.)")
_GAP = r"[ \t-]*+(?:\r?\n[ \t]*+)?"  # A line may wrap within a name, but no name runs on into the next bullet.
_BETWEEN_PARTS = re.compile(r"(?<=[^\s.,_'-])[\s.,_'-]++(?=.)")
_ANY_GAP = r"[\s.,_'*-]*+"
# What is joined to a name in handles, tags and file names.
_PREFIXES = re.compile(r"(?:get|try|use|my|the|vs|go|join|ask|team|anti)*")
_SUFFIXES = re.compile(r"(?:app|hq|pro|plus|vs|com|api|online|cloud|review|pricing|alternative|user|fan)*s?")
# What makes another English word of one: un|ed for "unparalleled".
_DERIVED = re.compile(
    r"(?:un|in|im|re|dis|non|pre|over|under)?\|(?:e?d|ing|e?r|ly|al|ness|ship|ful|is[mt]|ic|i[sz]e|s)*"
)


_fold = lru_cache(maxsize=4)(FoldedText)  # One answer is searched for each brand in turn.


@lru_cache(maxsize=2**12)
def _joins(character: str, underscore: bool) -> bool:
    """Whether this character makes one word with a letter beside it."""
    if character == "_":
        return underscore
    return not _UNSPACED.match(character) and unicodedata.category(character).startswith(("L", "M", "Nd"))


def _plain(text: str, match_case: bool) -> str:
    folded = FoldedText(text)
    return folded.cased if match_case else folded.caseless


def _parts(word: str) -> list[str]:
    """Split a name that is written as one word where others may put a space: Ledger IQ, IQ Ledger, Office 365."""
    shape = "".join(
        "A" if each.isupper() else "a" if each.islower() else "0" if each.isdigit() else "-" for each in word
    )
    seams = [seam.start() for seam in re.finditer(r"(?<=[Aa]a)(?=A.)|(?<=AA)(?=Aaa)|(?<=[Aa]{2})(?=00)", shape)]
    return [word[start:end] for start, end in zip([0, *seams], [*seams, None], strict=True)]


class _TermPattern:
    """One term, ready to be looked for as a word."""

    between, gap = _BETWEEN_WORDS, _GAP

    def __init__(self, term: Term, languages: Sequence[str]) -> None:
        self.match_case = term.match_case
        # Accents stay until the name is declined, as its ending depends on them.
        name = "".join(
            each if each.isalnum() else name_character(each) for each in unicodedata.normalize("NFC", term.term)
        )
        words = [_parts(word) for word in self.between.split(" ".join(name.replace("&", " & ").split()))]
        spellings, patterns = [], []
        for parts in words:
            forms = [[part] for part in parts]
            forms[-1] += [form for language in languages for form in declined(parts[-1], language)]
            plain = [list(dict.fromkeys(_plain(form, self.match_case) for form in each)) for each in forms]
            spellings += plain
            patterns.append(self.gap.join(map(_any_of, plain)))
        self.pattern = re.compile(self.gap.join(patterns))
        self.opening = common_start(spellings[0])
        self._parts = [part for parts in words for part in parts]
        self._bare = [forms[0] for forms in spellings]
        word_ends = set(accumulate(map(len, words)))
        self._seams = [group for group in range(1, len(self._parts)) if group not in word_ends]
        self._has_grammar = any(part.lower() in GRAMMAR for parts in words if parts[1:] for part in parts)
        self._stem_length = sum(len(common_start(forms)) for forms in spellings)
        self._starts_word = bool(self.opening) and _joins(self.opening[0], True)
        self._ends_word = bool(self._bare[-1]) and _joins(self._bare[-1][-1], True)

    def is_declined(self, match: re.Match[str]) -> bool:
        return list(match.groups()) != self._bare

    def accepts(self, match: re.Match[str], cased: str) -> bool:
        start, end = match.span()
        if self._starts_word and start and _joins(cased[start - 1], True):
            return False
        if self._ends_word and end < len(cased) and _joins(cased[end], True):
            return False
        if self._is_short_form(match, cased):
            return False
        return not self._seams or self._is_spaced_as_a_name(match, cased)

    def _is_short_form(self, match: re.Match[str], cased: str) -> bool:
        """Whether this is a declined form of a short name, without the capital that would make it a name."""
        if self._stem_length >= LONG_STEM or not self._parts[0][0].isupper():
            return False
        return cased[match.start()].islower() and self.is_declined(match)

    def _is_spaced_as_a_name(self, match: re.Match[str], cased: str) -> bool:
        """Whether any added space leaves it a name, like "Fresh Books" or "ledger iq" and unlike "fresh books"."""
        if all(match.end(left) == match.start(left + 1) for left in self._seams):
            return True
        initials = (cased[match.start(at)] for at, part in enumerate(self._parts, 1) if part[0].isupper())
        if not any(initial.islower() for initial in initials):
            return True
        has_acronym = any(part.isupper() for part in self._parts)
        return has_acronym and not self._has_grammar and cased[match.start() + 1 : match.end()].islower()


class _MaskingPattern(_TermPattern):
    """A term that is also looked for in file names, handles and tags."""

    between, gap = _BETWEEN_PARTS, _ANY_GAP

    def __init__(self, term: Term, languages: Sequence[str]) -> None:
        super().__init__(Term(term.term), languages)
        self._is_everyday = is_everyday(term.term)
        self._compounds = any(language.partition("-")[0].lower() in COMPOUNDING for language in languages)

    def accepts(self, match: re.Match[str], cased: str) -> bool:
        start, end = match.span()
        if self._has_grammar and " " in match[0] and not self._is_spaced_as_a_name(match, cased):
            return False
        before = _letters_beside(cased, start, -1) if self._starts_word else ""
        after = _letters_beside(cased, end, 1) if self._ends_word else ""
        if not before and not after:
            return not self._is_short_form(match, cased)
        if self._is_everyday or self._stem_length < 4:
            return False
        if (before, after) == ("", "s"):  # "Xeros", but not "canvas" or "personas".
            return cased[start].isupper()
        if self._compounds and not before and cased[start].isupper():
            return True
        if self._stem_length >= LONG_NAME:
            return not _DERIVED.fullmatch(f"{before}|{after}")
        return not self.is_declined(match) and bool(_PREFIXES.fullmatch(before) and _SUFFIXES.fullmatch(after))


def _any_of(forms: Sequence[str]) -> str:
    return "(" + "|".join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form)))) + ")"


def _letters_beside(text: str, edge: int, step: int) -> str:
    """Return the rest of the word on one side of an offset, up to a digit or a change of case as in myAcmeApp."""
    letters = ""
    while 0 < edge < len(text) and len(letters) < 30:
        left, right, following = text[edge - 1], text[edge], text[edge + 1 : edge + 2]
        letter = right if step > 0 else left
        changes_case = right.isupper() and (left.islower() or (left.isupper() and following.islower()))
        if changes_case or letter.isdigit() or not _joins(letter, False):
            break
        letters, edge = letters + letter, edge + step
    return letters[::step].lower()


class Match(NamedTuple):
    start: int
    end: int
    is_declined: bool


class Terms:
    """Names to look for, each as a word, however it is accented, spaced, hyphenated or declined in `languages`.

    `inside_words` is for masking, where a miss is a leak. It ignores case, takes `_`, `.`, digits and a change of case
    for separators too, and finds a name within a longer word where that is unlikely to be an ordinary one.
    """

    def __init__(self, terms: Sequence[Term], languages: Sequence[str] = (), *, inside_words: bool = False) -> None:
        kinds = (
            (_TermPattern, _MaskingPattern) if inside_words else (_TermPattern,)
        )  # Whatever is counted must be masked.
        needles = (kind(term, languages) for term in dict.fromkeys(terms) for kind in kinds)
        self._needles = [needle for needle in needles if needle.opening]
        self._hints = ["&", *{needle.opening[:3].casefold() for needle in self._needles}]  # `&` opens an entity.
        self._as_typed = [term.term for term in terms]

    def spans(self, text: str) -> list[Span]:
        """List the matches in order, without overlaps. Of the terms that start at one place, the longest counts."""
        spans: list[Span] = []
        for start, end, _ in sorted(self.matches(text), key=lambda match: (match.start, -match.end)):
            if not spans or start >= spans[-1][1]:
                spans.append((start, end))
        return spans

    def may_be_in(self, markdown: str) -> bool:
        """A quick test that is False only if the `visible_text` of this Markdown surely holds none of the terms."""
        if any(map(markdown.__contains__, self._as_typed)):  # Far quicker than folding.
            return True
        return any(map(_fold(markdown).caseless.__contains__, self._hints))

    def found_in(self, text: str) -> bool:
        return bool(self.matches(text))

    def matches(self, text: str) -> list[Match]:
        """Every place of every term, in no order."""
        if not self._needles:
            return []
        folded = _fold(text)
        found = []
        for needle in self._needles:
            haystack = folded.cased if needle.match_case else folded.caseless
            start = -1
            while (start := haystack.find(needle.opening, start + 1)) >= 0:
                match = needle.pattern.match(haystack, start)
                if match and needle.accepts(match, folded.cased) and (span := folded.restore(*match.span())):
                    found.append(Match(*span, needle.is_declined(match)))
        return found
