"""Where a brand and its rivals turn up in an answer."""

import sys
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from bench.files.variables import fill_brand
from bench.mentions.addresses import Span
from bench.mentions.terms import Terms, stale_spans
from bench.mentions.visible import visible_text
from bench.records import Answer, Brand, QuestionSet, Term
from bench.render.metrics.links import Domains, cited_urls, site_of, web_link


class Rival(NamedTuple):
    name: str
    terms: Terms
    domains: Domains


class Citations(NamedTuple):
    """What one answer cites: distinct pages and sites, in its order."""

    position: int | None
    our_pages: tuple[str, ...]
    pages: tuple[str, ...]  # This and the rest are other people's.
    sites: tuple[str, ...]
    rival_sites: tuple[str, ...]
    rivals: set[str]


@dataclass(slots=True)
class Sighting:
    text: str  # As a reader sees it. Empty where it can name no brand.
    mentions: list[Span]
    stale: dict[str, Span]  # Where each marker first stands near one of them.
    named: list[str | None]  # The brands in the order in which they are first named; None is ours.
    citations: Citations


class Watch:
    """A set's brand settings, filled in and ready to be looked for."""

    def __init__(self, brand: Brand) -> None:
        self.brand = brand
        self.terms, self.ours = Terms(brand.brand_terms), Domains(brand.ours)
        self.markers = {marker: Terms([Term(marker)]) for marker in brand.stale_markers}
        self.rivals = [_rival(name, brand) for name in dict.fromkeys(each.name for each in brand.competitors)]
        self._anyone = Terms([*brand.brand_terms, *(term for each in brand.competitors for term in each.terms)])
        hosts = [link.host for link in self.ours.links if not link.path] or [link.host for link in self.ours.links]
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
        citations = self._citations(answer)
        if not self._anyone.may_be_in(answer.answer):
            return Sighting("", [], {}, [], citations)
        text = visible_text(answer.answer)
        mentions = self.terms.spans(text)
        markers = self.markers.items() if mentions else ()
        stale = {marker: span for marker, terms in markers for span in stale_spans(text, mentions, terms)[:1]}
        firsts: dict[str | None, int] = {None: mentions[0][0]} if mentions else {}
        firsts |= {rival.name: spans[0][0] for rival in self.rivals if (spans := rival.terms.spans(text))}
        return Sighting(text, mentions, stale, sorted(firsts, key=firsts.__getitem__), citations)

    def _citations(self, answer: Answer) -> Citations:
        position = None
        our_pages: dict[str, None] = {}
        site_by_page: dict[str, str] = {}
        rival_sites: dict[str, None] = {}
        rivals: set[str] = set()
        for page, site, ours, owners in filter(None, map(self._citation, cited_urls(answer))):
            if ours:
                position = position or len(set(site_by_page.values())) + 1
                our_pages[page] = None
            else:
                site_by_page[page] = site
            if owners:
                rival_sites[site] = None
                rivals.update(owners)
        sites = tuple(dict.fromkeys(site_by_page.values()))
        return Citations(position, tuple(our_pages), tuple(site_by_page), sites, tuple(rival_sites), rivals)

    def _cite(self, url: str) -> tuple[str, str, bool, tuple[str, ...]] | None:
        """The page, its site, whether it is ours, and the rivals whose it is."""
        if (link := web_link(url)) is None:
            return None
        owners = tuple([rival.name for rival in self.rivals if rival.domains.covers(link)])
        return sys.intern(link.page), sys.intern(site_of(link.host)), self.ours.covers(link), owners

    def forget(self) -> None:
        """Give back the memory of the addresses seen, once the bulk of the answers is scored."""
        self._citation.cache_clear()

    def retrieved(self, answer: Answer) -> bool:
        uncited = [self._citation(source.url) for source in answer.sources if not source.cited]
        return bool(uncited) and any(ours for _, _, ours, _ in filter(None, uncited))


def _rival(name: str, brand: Brand) -> Rival:
    """One that is listed twice is still one brand."""
    entries = [each for each in brand.competitors if each.name == name]
    terms = Terms([term for each in entries for term in each.terms])
    return Rival(name, terms, Domains([domain for each in entries for domain in each.domains]))


def watch_of(questions: QuestionSet) -> Watch | None:
    return Watch(fill_brand(questions.brand, questions.vars)) if questions.has_brand else None
