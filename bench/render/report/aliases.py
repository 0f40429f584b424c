"""Stand-ins for the names that a shared report must not show. One name has one stand-in throughout a report."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import filterfalse
from string import ascii_uppercase

from bench.errors import warn
from bench.files.questions.brands import brand_of
from bench.records import NO_READER, RULES, Run, digest
from bench.render.study import ScoredSet
from bench.text.addresses import Span
from bench.text.brands import Brand, Competitor, Mask
from bench.text.links import Domains, Link, addresses_in, parse_link, site_of
from bench.text.other_brands import name_key
from bench.text.terms import Term, Terms

NAMELESS = ("", RULES, NO_READER, "extract")
MOST_MASKED = (
    100  # Of the unlisted rivals, which are masked in free text too. All get a stand-in where they are listed.
)
DOTTED = re.compile(r"(?<![\w.-])[\w-]++(?:\.[\w-]++)++")


@dataclass(frozen=True)
class Policy:
    """What a report is to hide."""

    rivals: bool = False  # Competitors, and every site that is not ours.
    providers: bool = False  # Vendors and their models.
    runs: Sequence[Run] = ()  # Every run that was given, before and after any revision: all their names are masked.
    vendor_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # How prose names each vendor.
    brand: bool = False  # Our own names and addresses too.


class Lettered:
    """Gives "Source A", "Source B" and so on, in the order of first asking."""

    def __init__(self, kind: str, first: Iterable[str] = ()) -> None:
        self.kind = kind
        self.given: dict[str, str] = {}
        for name in first:
            self(name)

    def __call__(self, name: str) -> str:
        if name not in self.given:
            self.given[name] = f"{self.kind} {_letters(len(self.given))}"
        return self.given[name]


class Distinct:
    """Two names that are masked alike must not merge, or numbers would change."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self._given: dict[str, str] = {}
        self._taken: set[str] = set()

    def __call__(self, name: str) -> str:
        if name not in self._given:
            alias, number = self._mask(name), 1
            while alias in self._taken:
                number += 1
                alias = f"{self._mask(name)} ({number})"
            self._given[name] = alias
            self._taken.add(alias)
        return self._given[name]

    def of(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self(name) for name in names}


class Aliases:
    def __init__(self, sets: Sequence[ScoredSet], policy: Policy) -> None:
        self._policy, self.hides_providers = policy, policy.providers
        rows = [row for each in sets for own in each.measurements.values() for period in own for row in period.rows]
        facts = [fact for each in sets for scoring in each.scorings for fact in scoring.job.facts]
        of_sites = {fact.name for fact in facts if fact.kind == "site"}
        self._ours = Domains([entry for each in sets for entry in brand_of(each.plan.set).ours])
        cited = Counter(
            site for row in rows for site in {each for name in of_sites for each in row.facts.get(name, ())}
        )
        others = filterfalse(self._is_ours, cited)
        self._sites = Lettered("Source", sorted(others, key=lambda site: (-cited[site], site)))
        self._models = Lettered("Model")
        # Shuffled by something that the report does not show, so that the letters give away no alphabetical order.
        self.salt = min((run.created_at for run in policy.runs), default="")
        providers = {name for run in policy.runs for name in run.providers}
        self._providers = Lettered("Provider", sorted(providers, key=lambda name: digest([self.salt, name])))
        brands = [brand_of(plan.set) for run in policy.runs for plan in run.sets]
        languages = sorted({plan.set.language for run in policy.runs for plan in run.sets})
        self._our_terms = Terms([term for brand in brands for term in brand.brand_terms], languages)
        rivals = dict.fromkeys(rival for brand in brands for rival in brand.competitors if policy.rivals)
        of_rivals = {fact.name for fact in facts if fact.kind == "rival" and policy.rivals}
        named = Counter(name for row in rows for fact in of_rivals for name in row.facts.get(fact, ()))
        unlisted = sorted(named, key=lambda name: (-named[name], name))[:MOST_MASKED]
        rivals |= dict.fromkeys(Competitor(name, (Term(name, match_case=True),)) for name in unlisted)
        commonest = {name_key(name): name for name in reversed(unlisted)}
        self._spellings = {name: commonest[name_key(name)] for name in unlisted}  # Each set may have its own.
        self._rivals = Lettered("Competitor")
        self._rival_masks = [(self._rival_mask(rival, languages), self.rival(rival.name)) for rival in rivals]
        self._masks: list[tuple[Terms, Callable[[], str]]] = []
        self._brands, self._claims = Lettered("Brand"), Lettered("Claim")
        self._brand_masks = [self._brand_mask(each, languages) for each in brands if policy.brand and each.name]
        if policy.providers:
            self._mask_vendors({model for row in rows for model in row.facts.get("model", ())})
        self.text = cache(self._text)
        self.page = Distinct(lambda page: "a page of " + self.source(parse_link(f"//{page}") or Link(page, "", "")))
        self._rivals_in_words, self._sites_in_words = Distinct(self.text), Distinct(self.text)

    def without_rivals(self, text: str) -> str:
        """For our own messages, whose addresses are the user's servers and must stay readable."""
        return self._masked(text, [])

    def rival(self, name: str) -> str:
        return self._rivals(self._spellings.get(name, name)) if self._policy.rivals else self._rivals_in_words(name)

    def subject(self, name: str) -> str:
        return self._brands(name) if self._policy.brand else self.text(name)

    def claim(self, text: str) -> str:
        """A fact can give a brand away without naming it."""
        return self._claims(text) if self._policy.brand else self.text(text)

    def site(self, site: str) -> str:
        if not self._policy.rivals:
            return self._sites_in_words(site)
        return self._our_host(site) if site not in self._sites.given and self._is_ours(site) else self._sites(site)

    def source(self, link: Link) -> str:
        return self._our_host(link.host) if self._ours.covers(link) else self.site(site_of(link.host))

    def provider(self, name: str) -> str:
        return self._providers(name) if self._policy.providers else self.text(name)

    def model(self, name: str) -> str:
        return self._models(name) if self._policy.providers and name not in NAMELESS else self.text(name)

    def _is_ours(self, site: str) -> bool:
        return self._ours.covers(Link(site, "", ""))

    def _our_host(self, host: str) -> str:
        return "the brand's own site" if self._policy.brand else self._masked(host, [])

    def _brand_mask(self, brand: Brand, languages: Sequence[str]) -> tuple[Mask, str]:
        links = Domains(brand.ours).links
        hints = [part for link in links for part in (link.page, link.path[1:] or site_of(link.host).partition(".")[0])]
        return Mask(brand.brand_terms, hints, Terms([]), languages), self._brands(brand.name)

    def _rival_mask(self, rival: Competitor, languages: Sequence[str]) -> Mask:
        links = Domains(rival.domains).links
        is_a_term = any(term.term == rival.name for term in rival.terms)
        names = rival.terms if is_a_term else (Term(rival.name), *rival.terms)
        labels = [site_of(link.host).partition(".")[0] for link in links if link.page == site_of(link.host)]
        return Mask(names, [*(link.page for link in links), *labels], self._our_terms, languages)

    def _mask(self, spellings: Iterable[str], alias: Callable[[], str]) -> None:
        self._masks.append((Terms([Term(each) for each in spellings if each], inside_words=True), alias))

    def _mask_vendors(self, models: set[str]) -> None:
        for name, provider in (each for run in self._policy.runs for each in run.providers.items()):
            if provider.vendor != "local":  # Its name is an ordinary word, and no vendor's.
                self._mask([name], partial(self._providers, name))
            if provider.vendor not in ("local", "import"):
                self._mask(self._policy.vendor_names.get(provider.vendor) or [provider.vendor], lambda: "a vendor")
        for model in sorted(models):
            self._mask([model], partial(self._models, model))

    def _text(self, text: str) -> str:
        for alias in (alias for mask, alias in self._rival_masks if mask.leaves_a_word(text)):
            warn(
                f"A word of {alias}'s name is left where it stands in lower case, as it may be an ordinary word. "
                "Read the questions before you share this. To mask the word, add it to that competitor's terms."
            )
        return self._masked(text, list(self._addresses(text)) if self._policy.rivals else [])

    def _addresses(self, text: str) -> Iterator[tuple[int, int, str]]:
        yield from ((start, end, self.source(link)) for start, end, link in addresses_in(text))
        for word in DOTTED.finditer(text):  # A site that was cited is one, whatever it ends in.
            link = Link(word[0].lower(), "", "")
            if site_of(link.host) in self._sites.given:
                yield word.start(), word.end(), self.source(link)

    def _masked(self, text: str, spans: list[tuple[int, int, str]]) -> str:
        spans += [(*span, alias()) for terms, alias in self._masks for span in terms.spans(text)]
        spans += [(*span, alias) for mask, alias in self._brand_masks for span in mask.spans(text)]
        ours = self._our_terms.spans(text)
        for mask, alias in self._rival_masks:
            spans += [(*span, alias) for span in mask.spans(text) if not _is_inside(span, ours)]
        pieces, done = [], 0
        for start, end, alias in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                pieces += [text[done:start], alias]
            done = max(done, end)
        return "".join([*pieces, text[done:]])


def _is_inside(span: Span, longer: Sequence[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end and span != (start, end) for start, end in longer)


def _letters(number: int) -> str:
    rounds, last = divmod(number, len(ascii_uppercase))
    return (_letters(rounds - 1) if rounds else "") + ascii_uppercase[last]
