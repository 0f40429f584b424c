"""Where a brand and its rivals turn up in an answer."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from bench.files.variables import fill_brand
from bench.mentions import Terms, stale_spans, visible_text
from bench.records import Answer, Brand, QuestionSet, Term
from bench.render.metrics.links import Domains, Link, cited_links, parse_link, site_of

Span = tuple[int, int]


class Rival(NamedTuple):
    name: str
    terms: Terms
    domains: Domains


@dataclass(slots=True)
class Sighting:
    text: str  # As a reader sees it.
    mentions: list[Span]
    stale: list[tuple[str, Span]]
    named: list[str | None]  # The brands in the order in which they are first named; None is ours.
    links: list[Link]
    ours: list[Link]
    sites: list[str]  # The other sites that are cited, in order.
    position: int | None


class Watch:
    """A set's brand settings, filled in and ready to be looked for."""

    def __init__(self, brand: Brand) -> None:
        self.brand = brand
        self.terms, self.ours = Terms(brand.brand_terms), Domains(brand.ours)
        self.markers = {marker: Terms([Term(marker)]) for marker in brand.stale_markers}
        self.rivals = [Rival(each.name, Terms(each.terms), Domains(each.domains)) for each in brand.competitors]
        hosts = [link.host for link in self.ours.links if not link.path]
        # With no terms, the domain's own name is all that tells a branded question.
        names = brand.brand_terms or [Term(site_of(host).partition(".")[0]) for host in hosts]
        self._in_questions = Terms([*names, *(Term(link.page) for link in self.ours.links)])
        self.slices = cache(self._slices)

    def _slices(self, question: str) -> tuple[str, ...]:
        return ("branded",) if self._in_questions.found_in(question) else ("unbranded",)

    def part_of_name(self, question: str) -> str | None:
        """A word of the name in a question that counts as unbranded. Past the first, it must have its capital."""
        words = (Term(word, bool(at)) for term in self.brand.brand_terms for at, word in enumerate(term.term.split()))
        telling = (word for word in words if len(word.term) > 2 and word.term.lower() not in ("the", "and", "for"))
        found = (word.term for word in telling if Terms([word]).found_in(question))
        return next(found, None) if self.slices(question) == ("unbranded",) else None

    def look(self, answer: Answer) -> Sighting:
        text, links = visible_text(answer.answer), cited_links(answer)
        mentions = self.terms.spans(text)
        markers = self.markers.items() if mentions else ()
        stale = [(marker, span) for marker, terms in markers for span in stale_spans(text, mentions, terms)[:1]]
        firsts: list[tuple[int, str | None]] = [(mentions[0][0], None)] if mentions else []
        firsts += [(spans[0][0], rival.name) for rival in self.rivals if (spans := rival.terms.spans(text))]
        ours: list[Link] = []
        sites: dict[str, None] = {}
        position = None
        for link in links:
            if self.ours.covers(link):
                ours.append(link)
                position = position or len(sites) + 1
            else:
                sites[site_of(link.host)] = None
        named = [name for _, name in sorted(firsts, key=lambda first: first[0])]
        return Sighting(text, mentions, stale, named, links, ours, list(sites), position)

    def retrieved(self, answer: Answer) -> bool:
        uncited = (parse_link(source.url) for source in answer.sources if not source.cited)
        return any(link and self.ours.covers(link) for link in uncited)


def watch_of(questions: QuestionSet) -> Watch | None:
    return Watch(fill_brand(questions.brand, questions.vars)) if questions.has_brand else None
