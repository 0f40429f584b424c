"""Where a brand and its rivals turn up in an answer."""

import re
import sys
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from bench.files.questions.brands import brand_of
from bench.records import Answer, QuestionSet
from bench.text.addresses import Span
from bench.text.brands import Brand, Brands
from bench.text.claims import is_about_us
from bench.text.common_words import GRAMMAR
from bench.text.links import Domains, Link, cited_urls, site_of, web_link
from bench.text.other_brands import name_key
from bench.text.site_kinds import usual_kind
from bench.text.terms import Term, Terms
from bench.text.visible import visible_text

MOST_CLAIMS = 20  # The places of one marker in one answer that are looked at.

brands_matcher = lru_cache(maxsize=16)(Brands)  # Every period of a set looks for the same names.


class Rival(NamedTuple):
    name: str
    domains: Domains


class Citations(NamedTuple):
    """What one answer cites: distinct pages and sites, in its order."""

    position: int | None
    our_pages: tuple[str, ...]
    pages: tuple[str, ...]  # This and the rest are other people's.
    sites: tuple[str, ...]
    rival_sites: tuple[str, ...]
    rivals: set[str]
    links: tuple[Link, ...]  # Of all the pages, ours too.


@dataclass(slots=True)
class BrandMatches:
    text: str  # As a reader sees it. Empty where it can name no brand.
    mentions: list[Span]
    stale: dict[str, Span]  # Where each marker is first said of us.
    named: list[str | None]  # The brands in the order in which they are first named; None is ours.
    citations: Citations


class BrandMatcher:
    """A set's brand settings, filled in and ready to be looked for."""

    def __init__(self, brand: Brand, language: str) -> None:
        self.brand, self.brands, self.ours = brand, brands_matcher(brand, (language,)), Domains(brand.ours)
        self.markers = {marker: Terms([Term(marker)]) for marker in brand.stale_markers}
        self.rivals = [_rival(name, brand) for name in dict.fromkeys(each.name for each in brand.competitors)]
        self.name, self.rival_names = brand.name, [rival.name for rival in self.rivals]
        self._ignored = set(map(name_key, brand.ignore))
        self._by_key = _by_key(brand)
        self._own_kinds = [
            (Domains([entry]), kind) for entry, kind in sorted(brand.site_kinds, key=lambda each: -len(each[0]))
        ]
        self.kind_of = lru_cache(2**16)(self._kind_of)
        hosts = [link.host for link in self.ours.links if not link.path] or [link.host for link in self.ours.links]
        # With no terms, the domain's own name is all that tells a branded question.
        labels = [] if brand.brand_terms else [site_of(host).partition(".")[0] for host in hosts]
        self._function_words = Terms([Term(each) for each in labels if each in GRAMMAR])
        names = [*(each for each in labels if each not in GRAMMAR), *(link.page for link in self.ours.links)]
        self._in_questions = Brands(replace(brand, brand_terms=(*brand.brand_terms, *map(Term, names))), [language])
        self._citation = lru_cache(2**16)(self._cite)

    def slices(self, question: str) -> tuple[str, ...]:
        as_name = any(_has_own_capital(question, start) for start, _ in self._function_words.spans(question))
        return ("branded",) if as_name or self._in_questions.our_spans(question) else ("unbranded",)

    def passed_over(self, question: str) -> str | None:
        """The domain's own name, where a question has it but it was taken for an ordinary word."""
        found = (question[start:end] for start, end in self._function_words.spans(question))
        return next(found, None) if self.slices(question) == ("unbranded",) else None

    def part_of_name(self, question: str) -> str | None:
        """A word of the name in a question that counts as unbranded. Past the first, it must have its capital."""
        words = (Term(word, bool(at)) for term in self.brand.brand_terms for at, word in enumerate(term.term.split()))
        telling = (word for word in words if len(word.term) > 2 and word.term.lower() not in ("the", "and", "for"))
        rest = question
        for start, end, _ in reversed(self.brands.mentions(question)):  # A word of a rival's name is the rival's.
            rest = rest[:start] + rest[end:]
        found = (word.term for word in telling if Terms([word]).found_in(rest))
        return next(found, None) if self.slices(question) == ("unbranded",) else None

    def brands_called(self, name: str) -> tuple[str | None, ...]:
        """Give the listed brands that go by a name, with None for ours."""
        if (key := name_key(name)) in self._by_key:
            return (self._by_key[key],)
        return tuple(dict.fromkeys(mention.rival for mention in self.brands.mentions(name)))

    def ignores(self, name: str) -> bool:
        return name_key(name) in self._ignored

    def _kind_of(self, link: Link) -> str:
        if self.ours.covers(link):
            return "ours"
        if any(rival.domains.covers(link) for rival in self.rivals):
            return "rival"
        if own := next((kind for domains, kind in self._own_kinds if domains.covers(link)), None):
            return own
        # A site that has a brand's name is that brand's, even where its domains are not all listed.
        owner = self._by_key.get(name_key(site_of(link.host).partition(".")[0]), "")
        return "rival" if owner else "ours" if owner is None and not self.ours.links else usual_kind(link)

    def look(self, answer: Answer) -> BrandMatches:
        citations = self._citations(answer)
        if not self.brands.may_be_in(answer.answer):
            return BrandMatches("", [], {}, [], citations)
        text = visible_text(answer.answer)
        mentions = self.brands.mentions(text)
        ours = [(start, end) for start, end, rival in mentions if rival is None]
        stale = {}
        for marker, terms in self.markers.items() if ours else ():
            claims = (span for span in terms.spans(text)[:MOST_CLAIMS] if is_about_us(text, span, mentions))
            if claim := next(claims, None):
                stale[marker] = claim
        return BrandMatches(text, ours, stale, list(dict.fromkeys(each.rival for each in mentions)), citations)

    def _citations(self, answer: Answer) -> Citations:
        position = None
        our_pages: dict[str, None] = {}
        site_by_page: dict[str, str] = {}
        rival_sites: dict[str, None] = {}
        rivals: set[str] = set()
        links: dict[Link, None] = {}
        for page, site, ours, owners, link in filter(None, map(self._citation, cited_urls(answer))):
            links[link] = None
            if ours:
                position = position or len(set(site_by_page.values())) + 1
                our_pages[page] = None
            else:
                site_by_page[page] = site
            if owners:
                rival_sites[site] = None
                rivals.update(owners)
        sites = tuple(dict.fromkeys(site_by_page.values()))
        return Citations(
            position, tuple(our_pages), tuple(site_by_page), sites, tuple(rival_sites), rivals, tuple(links)
        )

    def _cite(self, url: str) -> tuple[str, str, bool, tuple[str, ...], Link] | None:
        """The page, its site, whether it is ours, the rivals whose it is, and its link."""
        if (link := web_link(url)) is None:
            return None
        owners = tuple([rival.name for rival in self.rivals if rival.domains.covers(link)])
        return sys.intern(link.page), sys.intern(site_of(link.host)), self.ours.covers(link), owners, link

    def retrieved(self, answer: Answer) -> bool:
        uncited = [self._citation(source.url) for source in answer.sources if not source.cited]
        return bool(uncited) and any(ours for _, _, ours, *_ in filter(None, uncited))


def _by_key(brand: Brand) -> dict[str, str | None]:
    rivals = {
        name_key(name): rival.name
        for rival in brand.competitors
        for name in (rival.name, *(each.term for each in rival.terms))
    }
    return {**rivals, **{name_key(each.term): None for each in brand.brand_terms}}


def _rival(name: str, brand: Brand) -> Rival:
    """One that is listed twice is still one brand."""
    return Rival(name, Domains([domain for each in brand.competitors if each.name == name for domain in each.domains]))


def _has_own_capital(question: str, start: int) -> bool:
    """Whether the word that starts here has a capital which neither a sentence's start nor title case explains."""
    if not question[start].isupper() or question.istitle() or question[start : start + 2].isupper():
        return False
    return bool(re.search(r"[\w,] \W?$", question[:start]) or re.match(r"\w+ (?:vs|or)\b", question[start:]))


def matcher_of(questions: QuestionSet) -> BrandMatcher:
    return BrandMatcher(brand_of(questions), questions.language)
