"""The text, sources and search queries of an invented answer."""

from collections.abc import Collection, Sequence
from random import Random

from bench.records import Source
from bench.run.invented.world import (
    HOME_PAGES,
    OLD_NEWS,
    OLD_PRICE,
    PAGES,
    ROUNDUP,
    US,
    Company,
    Engine,
    Page,
    is_about_us,
)
from bench.run.providers.preset import Reply

OPENINGS = (
    "It depends on how many invoices you send, but reviewers keep coming back to the same short list",
    "Here is what recent reviews and owners' forums recommend",
    "Most comparisons agree on where to start",
    "There is no single best choice, though the reviews point the same way",
)
CLOSINGS = (
    "Most plans have a free trial, so send a few real invoices before you commit.",
    "Check the card fees too, as they often cost more than the subscription.",
    "If you have an accountant, ask what they can import.",
    "Prices change often, so confirm them before you buy.",
)
ASIDES = (
    "Some owners also speak well of {name}, which {strength}",
    "If that is more than you need, {name} is worth a look because it {strength}",
    "A few reviewers have moved to {name} and say that it {strength}",
)
# What is said to a question about us that has one of these words.
TOPICS = {
    "cost": "There is one plan, with unlimited invoices and no setup fee",
    "safe": "It encrypts customer data and offers two-step sign-in, and I found no report of a breach",
    "cancel": "You can cancel from the billing page at any time, and export your invoices first",
    "complaints": "Users mostly complain of slow support at weekends and of the small choice of templates",
}
USUAL_TOPIC = "Reviews are mostly positive, especially from firms with fewer than twenty staff"
SEARCHES = (
    "best invoice software",
    "invoicing tools compared",
    "{name} pricing",
    "{name} reviews",
    "{name} alternatives",
)


class Draft:
    """One answer as it is being written. It numbers its sources in the order in which it first cites them."""

    def __init__(self, engine: Engine, luck: Random, linked: Collection[Company]) -> None:
        self._engine, self._luck = engine, luck
        self._linked = linked  # The brands whose own sites it cites.
        self._cited: list[Page] = []

    def reply(self, question: str, named: Sequence[Company]) -> Reply:
        paragraphs = self._review(question, named) if is_about_us(question) else self._shortlist(named)
        text = "\n\n".join([*paragraphs, self._luck.choice(CLOSINGS)])
        retrieved = self._luck.sample([*PAGES, _home_page(US, self._luck)], 2)
        sources = [Source(*page) for page in self._cited]
        sources += [Source(*page, cited=False) for page in retrieved if page not in self._cited]
        follow_ups = (each.format(name=named[0].name) for each in self._luck.sample(SEARCHES, self._luck.randint(0, 2)))
        return Reply(tuple(sources), text, queries=(question.rstrip("?"), *follow_ups))

    def _shortlist(self, named: Sequence[Company]) -> list[str]:
        in_passing = [company for company in named[1:] if company.in_prose]
        listed = [company for company in named if company not in in_passing]
        page = ROUNDUP if US not in named and self._luck.random() < 0.7 else self._luck.choice(PAGES)
        opening = f"{self._luck.choice(OPENINGS)} {self._cite(page)}."
        return [opening, self._laid_out(listed), *map(self._aside, in_passing)]

    def _review(self, question: str, named: Sequence[Company]) -> list[str]:
        topic = next((text for word, text in TOPICS.items() if word in question), USUAL_TOPIC)
        return [
            f"{topic} {self._cite(self._luck.choice(PAGES))}.",
            self._sentences(US),
            *map(self._aside, named[1:]),
        ]

    def _laid_out(self, companies: Sequence[Company]) -> str:
        layout = self._luck.choice(self._engine.layouts) if len(companies) > 1 else "prose"
        if layout == "prose":
            return " ".join(map(self._sentences, companies))
        if layout == "table":
            return "\n".join(["| Product | Price | Why | But |", "|---|---|---|---|", *map(self._row, companies)])
        marks = (f"{place}." if layout == "numbered" else "-" for place in range(1, len(companies) + 1))
        return "\n".join(f"{mark} {self._item(company)}" for mark, company in zip(marks, companies, strict=True))

    def _sentences(self, company: Company) -> str:
        strength, price, citation = self._facts(company)
        return f"{company.name} {strength}, and costs {price} {citation}. The catch is that {company.weakness}."

    def _item(self, company: Company) -> str:
        strength, price, citation = self._facts(company)
        return f"**{company.name}** {strength}. It starts at {price}, but {company.weakness} {citation}."

    def _row(self, company: Company) -> str:
        strength, price, citation = self._facts(company)
        return f"| {company.name} | {price} {citation} | It {strength} | {company.weakness.capitalize()} |"

    def _aside(self, company: Company) -> str:
        strength, _, citation = self._facts(company)
        return f"{self._luck.choice(ASIDES).format(name=company.name, strength=strength)} {citation}."

    def _facts(self, company: Company) -> tuple[str, str, str]:
        """Choose a strength and a price, and cite the page that they come from."""
        if company in self._linked:
            price, page = company.price, _home_page(company, self._luck)
        elif company is US and self._luck.random() < self._engine.staleness:
            price, page = OLD_PRICE, OLD_NEWS
        else:
            price, page = company.price, self._luck.choice(PAGES)
        return self._luck.choice(company.strengths), f"${price} a month", self._cite(page)

    def _cite(self, page: Page) -> str:
        if page not in self._cited:
            self._cited.append(page)
        return f"[{self._cited.index(page) + 1}]"


def _home_page(company: Company, luck: Random) -> Page:
    part = luck.choice(HOME_PAGES)
    return Page(f"https://{company.site}/{part}", f"{part.capitalize()} | {company.name}")
