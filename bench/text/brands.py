"""Brand settings, and finding the brands that a text names, either to count them or to mask them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from bench.text.addresses import Span
from bench.text.common_words import GRAMMAR, is_everyday, is_generic
from bench.text.terms import Term, Terms


@dataclass(frozen=True, slots=True)
class Competitor:
    name: str
    terms: tuple[Term, ...] = ()
    domains: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Brand:
    """Who "we" are. `{vars}` stay unfilled here, so that a later render can fill them otherwise."""

    ours: tuple[str, ...] = ()
    brand_terms: tuple[Term, ...] = ()
    stale_markers: tuple[str, ...] = ()
    competitors: tuple[Competitor, ...] = ()
    facts: tuple[str, ...] = ()  # Those that the user has confirmed.
    draft_facts: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()  # Names that are no rivals.
    site_kinds: tuple[tuple[str, str], ...] = ()  # Each a domain with an optional path, and its kind.

    @property
    def name(self) -> str:
        return self.brand_terms[0].term if self.brand_terms else next(iter(self.ours), "")


class Mention(NamedTuple):
    start: int
    end: int
    rival: str | None  # None for us.


_PARTED = re.compile(r"\n|\s[-‐‑‒–]|[-‐‑‒–]\s")


class Brands:
    """Our terms and our rivals'. They are looked for together, because one name may hold another."""

    def __init__(self, brand: Brand, languages: Sequence[str]) -> None:
        terms: defaultdict[str | None, list[Term]] = defaultdict(list, {None: list(brand.brand_terms)})
        for rival in brand.competitors:
            terms[rival.name] += rival.terms
        self._terms = {rival: Terms(each, languages) for rival, each in terms.items()}
        self.may_be_in = Terms([term for each in terms.values() for term in each], languages).may_be_in

    def mentions(self, text: str) -> list[Mention]:
        """List the mentions in order. Of overlapping names the longest wins, then an exact over a declined form.

        A name that is parted by a line break or a spaced dash loses to any other, as it may be two things.
        """
        matches = [(match, rival) for rival, terms in self._terms.items() for match in terms.matches(text)]
        matches.sort(key=lambda each: each[0].start)
        if all(one.end <= other.start for (one, _), (other, _) in pairwise(matches)):
            return [Mention(start, end, rival) for (start, end, _), rival in matches]
        found = [
            (Mention(start, end, rival), (not _PARTED.search(text, start, end), end - start, not is_declined))
            for (start, end, is_declined), rival in matches
        ]
        found.sort(key=lambda each: (each[0].start, -each[0].end, not each[1][-1]))
        kept: list[Mention] = []
        best = (False, 0, False)
        for mention, rank in found:
            if not kept or mention.start >= kept[-1].end:
                kept.append(mention)
                best = rank
            elif rank > best:
                kept = [*(each for each in kept if each.end <= mention.start), mention]
                best = rank
            elif rank == best and mention.start == kept[-1].start and mention != kept[-1]:  # Two brands share a term.
                kept.append(mention)
        return kept

    def our_spans(self, text: str) -> list[Span]:
        return [(start, end) for start, end, rival in self.mentions(text) if rival is None]


# Their rules fit only their own scripts, so they can be tried even where no language is set.
LANGUAGES_BY_SCRIPT = ("ru", "uk", "el")

_WORD = re.compile(r"\w+(?:[.'’&+]\w+)*")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_NEXT_NAME = re.compile(r"[,;|/(\n，、；]| (?:&|and|or) ")


class Mask:
    """Finds all that would reveal one rival: its names, their distinctive words, and `hints` such as domain names."""

    def __init__(self, names: Sequence[Term], hints: Sequence[str], ours: Terms, languages: Sequence[str]) -> None:
        languages = (*languages, *LANGUAGES_BY_SCRIPT)
        always: list[str] = []
        capitalised: list[str] = []
        for name in names:
            # `match_case` on an everyday word says that it is no name in lower case.
            is_word = name.match_case and name.term[:1].isupper() and is_everyday(name.term)
            (capitalised if is_word else always).append(name.term)
        parts = [part for name in always for part in _parts(name)]
        parts += [(hint, not is_everyday(hint)) for hint in hints if hint not in GRAMMAR]
        for part, is_distinctive in parts:
            if not ours.found_in(part):
                (always if is_distinctive else capitalised).append(part)
        always, capitalised = ([*own, *(each.translate(_SPELLED_OUT) for each in own)] for own in (always, capitalised))
        self._always = Terms(list(map(Term, always)), languages, inside_words=True)
        self._capitalised = Terms(list(map(Term, capitalised)), languages, inside_words=True)

    def spans(self, text: str) -> list[Span]:
        """List the spans to mask, which may overlap."""
        capitalised = [span for span in self._capitalised.spans(text) if not text[span[0]].islower()]
        return [match[:2] for match in self._always.matches(text)] + capitalised

    def leaves_a_word(self, text: str) -> bool:
        """Whether a word of the name stays in the text, because in lower case it may be an ordinary word."""
        masked = self.spans(text)
        return any(not any(start <= at < end for start, end in masked) for at, _ in self._capitalised.spans(text))


def _parts(name: str) -> Iterator[tuple[str, bool]]:
    """The parts that may stand for a name, each with whether it would do so even in lower case."""
    for piece in map(str.strip, _NEXT_NAME.split(name)):
        if " " in piece:
            yield from ((piece.replace("&", joint), True) for joint in ("&", " and ", ""))
        for at, word in enumerate(_WORD.findall(re.sub(r"(?<=\w\w)\.[a-z]+\b", "", piece))):  # Monday.com is Monday.
            is_long_enough = len(word) > 2 or (len(word) == 2 and word.isupper())
            if is_long_enough and not word.isdigit() and not is_generic(word):
                # A name mostly opens with its own word, and goes on with its trade: "Ledgerly Payroll".
                is_camel_case = word[1:] not in (word[1:].lower(), word[1:].upper())
                yield word, is_camel_case or (at == 0 and not is_everyday(word))
