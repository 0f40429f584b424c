"""The brand as the writer reads it from the pages, less what the pages or our own rules do not bear out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote, urljoin

from bench.files.questions.brands import EXAMPLE_VALUES, with_brand
from bench.jobs.visibility.drafting.replies import field, items, plain
from bench.jobs.visibility.matching import BrandMatcher, matcher_of
from bench.records import FetchedPage, Json, QuestionSet
from bench.run.transport.faults import BadReply
from bench.run.website import Website
from bench.tasks import TEXT, JudgeReply, strict_object
from bench.text.addresses import Span
from bench.text.brands import Brand, Brands, Competitor
from bench.text.common_words import is_everyday, is_generic
from bench.text.folding import folded
from bench.text.links import Link, addresses_in, page_of, parse_link, site_of, web_link
from bench.text.other_brands import name_key
from bench.text.terms import Term, Terms
from bench.text.words import NUMBER, words

PAGE_CHARS = 6000
LONGEST_NAME, LONGEST_PHRASE = 80, 160
MOST_SHORT_NAMES, MOST_RIVALS, MOST_FACTS = 6, 12, 20
SCHEMA = strict_object(
    brand=TEXT,
    short_names={"type": "array", "items": TEXT},
    category=TEXT,
    audience=TEXT,
    language=TEXT,
    rivals={"type": "array", "items": strict_object(name=TEXT, domain=TEXT)},
    facts={"type": "array", "items": strict_object(fact=TEXT, page=TEXT, quote=TEXT)},
)


class DraftFact(NamedTuple):
    fact: str
    page: str
    quote: str


@dataclass(frozen=True)
class Profile:
    name: str
    brand: Brand
    language: str
    category: str = ""  # Neither this nor the audience names a brand.
    audience: str = ""
    facts: tuple[DraftFact, ...] = ()
    unsupported_facts: int = 0

    @property
    def matcher(self) -> BrandMatcher:
        """The matcher that a run of the finished file will use."""
        return matcher_of(with_brand(QuestionSet(self.name, (), language=self.language), self.brand))


def inputs(site: Website) -> dict[str, str]:
    return {"pages": "\n\n".join(f"Page: {page.url}\n{_shown(page)}" for page in site.pages)}


def from_metadata(site: Website) -> Profile:
    """Return what the home page says of itself, with no model. The name is empty if it gives none."""
    name = plain(site.name, LONGEST_NAME)
    return Profile(name, Brand(_ours(name, site), (_term(name),)), _language(site.language))


def parse(site: Website, reply: JudgeReply) -> Profile:
    found = reply.json
    name = plain(field(found, "brand", "name"), LONGEST_NAME) or from_metadata(site).name
    ours, ordinary = _ours(name, site), _lower_case_words(site)
    short_names = [plain(each, LONGEST_NAME) for each in items(field(found, "short_names", "aliases"))]
    brand = Brand(ours, _our_terms(name, short_names, ours, ordinary))
    profile = Profile(name, brand, _language(field(found, "language")) or _language(site.language))
    rivals = _rivals(items(field(found, "rivals", "competitors")), profile.matcher)
    profile = replace(profile, brand=replace(brand, competitors=rivals))

    # The first word of a name often stands for it, as in "Acme dashboards".
    first_words = [Term(word, True) for word in name.split()[:1] if _is_distinctive(word, ordinary)]
    category = _without_names(_phrase(field(found, "category")), profile, first_words)
    if not (name and category):
        raise BadReply(f"the reply does not say {'what the brand sells' if name else 'whose site it is'}")
    offered = items(field(found, "facts"), "\n")
    facts = [fact for each in offered if (fact := _supported(each, site))]
    return replace(
        profile,
        category=category,
        audience=_without_names(_phrase(field(found, "audience")), profile),
        facts=tuple({fact.fact: fact for fact in facts}.values())[:MOST_FACTS],
        unsupported_facts=len(offered) - len(facts),
    )


def _shown(page: FetchedPage) -> str:
    return f"{page.title}\n{page.text}".strip()[:PAGE_CHARS]


def _language(value: Json) -> str:
    code = plain(value).replace("_", "-")
    return code if re.fullmatch("[A-Za-z]{2,3}(-[A-Za-z]{2,4})?", code) else ""


def _phrase(value: Json) -> str:
    parts = value if isinstance(value, list) else [value]
    phrase = plain(", ".join(filter(None, map(plain, parts))), LONGEST_PHRASE)
    return "" if phrase.casefold() in EXAMPLE_VALUES else phrase


# Names and addresses


def _letters(text: str) -> str:
    return "".join(words(text))


def _ours(name: str, site: Website) -> tuple[str, ...]:
    links = filter(None, map(parse_link, (site.address, site.pages[0].url)))
    return tuple(dict.fromkeys(_owned_part(link, name) for link in links))


def _owned_part(link: Link, name: str) -> str:
    """Return the host. Where only the path has the brand's name the site is a shared one, and the path is kept."""
    marks, segments = tuple(word for word in words(name) if len(word) > 2), link.path.split("/")
    if marks and not any(mark in _letters(link.host) for mark in marks):
        for at, segment in enumerate(segments):
            if _letters(segment).startswith((marks[0], _letters(name))):
                return link.host + quote("/".join(segments[: at + 1]), safe="/@~", errors="replace")
    return link.host


def _term(name: str, ordinary: frozenset[str] = frozenset()) -> Term:
    """A name that is also an everyday word counts only with its capitals."""
    return Term(name, name != name.lower() and (is_everyday(name) or name.lower() in ordinary))


def _our_terms(name: str, offered: list[str], ours: Sequence[str], ordinary: frozenset[str]) -> tuple[Term, ...]:
    labels = {site_of(domain).partition(".")[0] for domain in ours if "/" not in domain}
    offered = [*offered, *(word for word in name.split() if word.lower() in labels)]
    terms = {name.casefold(): _term(name)}
    for short in offered:
        term = _term(short, ordinary)
        is_common = all(map(is_generic, short.split())) or (is_everyday(short) and not term.match_case)
        if len(short) > 1 and not is_common:
            terms.setdefault(short.casefold(), term)
    return tuple(terms.values())[: 1 + MOST_SHORT_NAMES]


def _lower_case_words(site: Website) -> frozenset[str]:
    """Collect the words that the pages write in lower case. Unlike our own lists, this works in any language."""
    text = "\n".join(map(_shown, site.pages))
    return frozenset(filter(str.islower, re.findall(r"\w+", _without(text, _address_spans(text)))))


def _is_distinctive(word: str, ordinary: frozenset[str]) -> bool:
    return len(word) > 2 and not is_everyday(word) and word.lower() not in ordinary


def _rivals(offered: Iterable[Json], us: BrandMatcher) -> tuple[Competitor, ...]:
    rivals: dict[str, Competitor] = {}
    our_names = {_letters(term.term) for term in us.brand.brand_terms}
    for each in offered:
        name = plain(field(each, "name") or each, LONGEST_NAME)
        addresses = (plain(address) for address in items(field(each, "domain", "domains", "website")))
        links = [link for address in addresses if (link := web_link(address)) and "." in link.host]
        others = [link for link in links if not us.ours.covers(link)]
        # "Acme Pro" is one of our own products, unless it has a site of its own.
        is_ours = _letters(name) in our_names or (not others and (links or us.slices(name) == ("branded",)))
        if name and not is_ours:
            domains = tuple(dict.fromkeys(_owned_part(link, name) for link in others))
            rivals.setdefault(name_key(name), Competitor(name, (_term(name),), domains))
    return tuple(rivals.values())[:MOST_RIVALS]


def _without_names(phrase: str, profile: Profile, more: Sequence[Term] = ()) -> str:
    brands = Brands(profile.brand, [profile.language])
    while spans := [
        *(each[:2] for each in brands.mentions(phrase)),
        *_address_spans(phrase),
        *Terms(more).spans(phrase),
    ]:
        phrase = re.sub(r"\(\s*\)|(?<!\S)(['’]s\b|-(?=\w))", "", _without(phrase, spans))
        phrase = " ".join(phrase.split()).strip(" ,:;-–")
    return _phrase(phrase)


def _address_spans(text: str) -> Iterator[Span]:
    return ((start, end) for start, end, _ in addresses_in(text))


def _without(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


# Facts


def _supported(offered: Json, site: Website) -> DraftFact | None:
    """Return the fact if its quote stands in the page that it names, or in any page if it names none."""
    fact, quoted = plain(field(offered, "fact")), plain(field(offered, "quote"), 1000).strip('"“”„«» ')
    if not fact or len(words(quoted)) < 2:
        return None
    named = plain(field(offered, "page", "url"), 2000)
    for page in site.pages:
        meant = urljoin(page.url, named) if re.match(r"/(?!/)", named) else named
        is_meant = not named or page_of(meant) == page_of(page.url)
        if is_meant and _comparable(quoted) in _comparable(plain(_shown(page), PAGE_CHARS)):
            return DraftFact(fact, quote(page.url, safe="%/:?=&@~+,;[]", errors="replace"), quoted)
    return None


def _comparable(text: str) -> str:
    """Spaces around each word and sign keep "9 a month" from being found in "19 a month". Quotation marks vary."""
    signs = re.findall(rf"{NUMBER.pattern}|[a-z]+|\S", re.sub("['\"„‚«»‹›「」]", " ", folded(text).casefold()))
    return f" {' '.join(signs)} "
