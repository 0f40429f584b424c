"""Where a brand and its rivals turn up in an answer."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from bench.files.variables import fill_brand
from bench.mentions import Terms, stale_spans, visible_text
from bench.records import Answer, Brand, QuestionSet, Term
from bench.render.metrics.links import Domains, cited_urls, site_of, web_link

Span = tuple[int, int]


class Rival(NamedTuple):
    name: str
    terms: Terms
    domains: Domains


class Citation(NamedTuple):
    page: str
    site: str
    ours: bool
    rivals: tuple[str, ...]  # Those whose page it is.


@dataclass(slots=True)
class Sighting:
    text: str  # As a reader sees it. Empty where it can name no brand.
    mentions: list[Span]
    stale: list[tuple[str, Span]]
    named: list[str | None]  # The brands in the order in which they are first named; None is ours.
    citations: Sequence[Citation]
    position: int | None


class Watch:
    """A set's brand settings, filled in and ready to be looked for."""

    def __init__(self, brand: Brand) -> None:
        self.brand = brand
        self.terms, self.ours = Terms(brand.brand_terms), Domains(brand.ours)
        self.markers = {marker: Terms([Term(marker)]) for marker in brand.stale_markers}
        self.rivals = [_rival(name, brand) for name in dict.fromkeys(each.name for each in brand.competitors)]
        self._anyone = Terms([*brand.brand_terms, *(term for each in brand.competitors for term in each.terms)])
        hosts = [link.host for link in self.ours.links if not link.path]
        # With no terms, the domain's own name is all that tells a branded question.
        names = brand.brand_terms or [Term(site_of(host).partition(".")[0]) for host in hosts]
        self._in_questions = Terms([*names, *(Term(link.page) for link in self.ours.links)])
        self.slices = cache(self._slices)
        self._citation = lru_cache(2**16)(self._cite)

    def _slices(self, question: str) -> tuple[str, ...]:
        return ("branded",) if self._in_questions.found_in(question) else ("unbranded",)

    def part_of_name(self, question: str) -> str | None:
        """A word of the name in a question that counts as unbranded. Past the first, it must have its capital."""
        words = (Term(word, bool(at)) for term in self.brand.brand_terms for at, word in enumerate(term.term.split()))
        telling = (word for word in words if len(word.term) > 2 and word.term.lower() not in ("the", "and", "for"))
        found = (word.term for word in telling if Terms([word]).found_in(question))
        return next(found, None) if self.slices(question) == ("unbranded",) else None

    def look(self, answer: Answer) -> Sighting:
        citations = list(dict.fromkeys(filter(None, map(self._citation, cited_urls(answer)))))
        first = next((at for at, each in enumerate(citations) if each.ours), None)
        position = None if first is None else len({each.site for each in citations[:first]}) + 1
        if not self._anyone.may_be_in(answer.answer):
            return Sighting("", [], [], [], citations, position)
        text = visible_text(answer.answer)
        mentions = self.terms.spans(text)
        markers = self.markers.items() if mentions else ()
        stale = [(marker, span) for marker, terms in markers for span in stale_spans(text, mentions, terms)[:1]]
        firsts: list[tuple[int, str | None]] = [(mentions[0][0], None)] if mentions else []
        firsts += [(spans[0][0], rival.name) for rival in self.rivals if (spans := rival.terms.spans(text))]
        named = [name for _, name in sorted(firsts, key=lambda first: first[0])]
        return Sighting(text, mentions, stale, named, citations, position)

    def _cite(self, url: str) -> Citation | None:
        if (link := web_link(url)) is None:
            return None
        owners = tuple([rival.name for rival in self.rivals if rival.domains.covers(link)])
        return Citation(sys.intern(link.page), sys.intern(site_of(link.host)), self.ours.covers(link), owners)

    def forget(self) -> None:
        """Give back the memory of the addresses seen, once the bulk of the answers is scored."""
        self._citation.cache_clear()

    def retrieved(self, answer: Answer) -> bool:
        uncited = [self._citation(source.url) for source in answer.sources if not source.cited]
        return bool(uncited) and any(citation.ours for citation in uncited if citation)


def _rival(name: str, brand: Brand) -> Rival:
    """One that is listed twice is still one brand."""
    entries = [each for each in brand.competitors if each.name == name]
    terms = Terms([term for each in entries for term in each.terms])
    return Rival(name, terms, Domains([domain for each in entries for domain in each.domains]))


def watch_of(questions: QuestionSet) -> Watch | None:
    return Watch(fill_brand(questions.brand, questions.vars)) if questions.has_brand else None
