"""Where a brand and its rivals turn up in an answer."""

import re
from collections.abc import Set
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from bench.files.questions.brands import brand_of
from bench.records import SOURCES_MISSING, Answer, QuestionSet
from bench.text.addresses import Span
from bench.text.brands import Brand, Brands
from bench.text.claims import is_about_us
from bench.text.common_words import GRAMMAR
from bench.text.links import Domains, Link, cited_urls, has_unknown_citations, site_of, web_link
from bench.text.other_brands import name_key, page_keys, site_keys
from bench.text.site_kinds import kind_by_path, kind_of_host
from bench.text.terms import Term, Terms
from bench.text.visible import visible_text

MOST_CLAIMS = 20  # The places of one marker in one answer that are looked at.

brands_matcher = lru_cache(maxsize=16)(Brands)  # Every period of a set looks for the same names.


class Rival(NamedTuple):
    name: str
    domains: Domains


class Owners(NamedTuple):
    """Whose a page is."""

    site: str
    is_ours: bool
    rivals: tuple[str, ...]
    kind: str  # Empty where only the page's path can tell.


class Citations(NamedTuple):
    """What one answer cites: distinct pages and sites, in its order."""

    position: int | None
    rivals: set[str]
    cited: dict[Link, Owners]
    may_be_more: bool  # It may cite a page that we cannot see.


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
        self._all_domains = [self.ours, *(each.domains for each in self.rivals), *(own for own, _ in self._own_kinds)]
        self._by_host: dict[str, Owners] = {}
        hosts = [link.host for link in self.ours.links if not link.path] or [link.host for link in self.ours.links]
        # With no terms, the domain's own name is all that tells a branded question.
        labels = [] if brand.brand_terms else [site_of(host).partition(".")[0] for host in hosts]
        self._function_words = Terms([Term(each) for each in labels if each in GRAMMAR])
        names = [*(each for each in labels if each not in GRAMMAR), *(link.page for link in self.ours.links)]
        self._in_questions = Brands(replace(brand, brand_terms=(*brand.brand_terms, *map(Term, names))), [language])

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

    def is_page_of_a_brand(self, page: str, unlisted: Set[str] = frozenset()) -> bool:
        """Whether its address names one brand, which leaves no room for another. `unlisted` holds further keys."""
        return any(key in self._by_key or key in unlisted for key in page_keys(page))

    def ignores(self, name: str) -> bool:
        return name_key(name) in self._ignored

    def kind_of(self, link: Link) -> str:
        return self.owners_of(link).kind or kind_by_path(link.path)

    def owners_of(self, link: Link) -> Owners:
        """Nearly all pages of a host have the same, and hosts are few where pages are many."""
        if known := self._by_host.get(link.host):
            return known
        is_ours, site = self.ours.covers(link), site_of(link.host)
        rivals = tuple(rival.name for rival in self.rivals if rival.domains.covers(link))
        found = Owners(site, is_ours, rivals, "ours" if is_ours else "rival" if rivals else self._kind_of_others(link))
        if not any(domains.depends_on_path(link.host) for domains in self._all_domains):
            self._by_host[link.host] = found
        return found

    def _kind_of_others(self, link: Link) -> str:
        if own := next((kind for domains, kind in self._own_kinds if domains.covers(link)), None):
            return own
        # A site that has a brand's name is that brand's, even where its domains are not all listed.
        owner = next((self._by_key[key] for key in sorted(site_keys(site_of(link.host))) if key in self._by_key), "")
        return "rival" if owner else "ours" if owner is None and not self.ours.links else kind_of_host(link.host) or ""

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
        urls = dict.fromkeys(cited_urls(answer))
        links = list(map(web_link, urls))
        cited = {link: self._by_host.get(link.host) or self.owners_of(link) for link in links if link}
        position, sites, rivals = None, set[str](), set[str]()
        for site, is_ours, owners, _ in cited.values():
            if is_ours and not position:
                position = len(sites) + 1
            sites.add(site)
            if owners:
                rivals.update(owners)
        may_be_more = SOURCES_MISSING in answer.flags or (None in links and has_unknown_citations(answer))
        return Citations(position, rivals, cited, may_be_more)

    def retrieved(self, answer: Answer) -> bool:
        uncited = [web_link(source.url) for source in answer.sources if not source.cited]
        return bool(uncited) and any(map(self.ours.covers, filter(None, uncited)))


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


_matcher = lru_cache(maxsize=16)(BrandMatcher)  # Every period of a set then shares what it knows of hosts.


def matcher_of(questions: QuestionSet) -> BrandMatcher:
    return _matcher(brand_of(questions), questions.language)
