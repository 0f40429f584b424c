"""An invented market for invoice software: its brands, pages and engines, and which brands an answer names."""

from dataclasses import dataclass
from hashlib import blake2b
from random import Random
from typing import NamedTuple

SEED = 12
PROGRESS = (0, 0, 0, 0, 0.3, 0.6, 0.8, 1)  # How far each trend has come, from week 1 on.
WEEKS = len(PROGRESS)


@dataclass(frozen=True)
class Company:
    name: str
    site: str
    price: int  # In dollars a month.
    chances: tuple[float, float]  # Of being named unprompted, in the first week and in the last.
    strengths: tuple[str, ...]
    weakness: str
    owns: tuple[str, ...] = ()  # It is nearly the only answer to a question that has one of these words.
    in_prose: bool = False  # Answers mostly name it in passing, and not in their lists.


@dataclass(frozen=True)
class Engine:
    name: str
    liking: float  # Multiplies the chance that it names us.
    layouts: tuple[str, ...]
    seconds: float  # Its median latency.
    links_home: float  # The chance that it cites a brand's own site, and not what others say.
    staleness: float  # The chance that it gives our old price, when it does not cite our site.


class Page(NamedTuple):
    url: str
    title: str


US = Company(
    "Acme Invoices",
    "acme.example",
    29,
    (0.36, 0.61),
    ("chases late payers automatically", "takes ten minutes to set up", "has a clear cash-flow forecast"),
    "the mobile app is basic",
)
# demo_visibility.yaml lists the first three as competitors, and does not know of the others.
RIVALS = (
    Company(
        "Ledgerwick",
        "ledgerwick.example",
        45,
        (0.68, 0.64),
        ("has full bookkeeping built in", "connects to most banks", "is what most accountants already know"),
        "it takes a while to learn",
        owns=("payroll", "inventory"),
    ),
    Company(
        "Billowfox",
        "billowfox.example",
        15,
        (0.54, 0.50),
        ("has a generous free plan", "turns tracked hours into invoices", "works well on a phone"),
        "reporting is thin",
        owns=("freelancer", "phone"),
    ),
    Company(
        "Tallymoor",
        "tallymoor.example",
        39,
        (0.14, 0.14),
        ("handles tax in many countries", "supports approval workflows", "has a well-documented API"),
        "support is by email only",
        owns=("currencies",),
    ),
    Company(
        "Pennyquill",
        "pennyquill.example",
        12,
        (0.20, 0.27),
        ("has attractive templates", "charges nothing for extra users", "keeps things very simple"),
        "it has few integrations",
    ),
    Company(
        "Dunmarrow",
        "dunmarrow.example",
        24,
        (0.23, 0.23),
        ("is good at recurring billing", "has a tidy client portal", "answers support requests quickly"),
        "it is still young",
        in_prose=True,
    ),
)

ENGINES = (
    Engine("engine_a", 1.25, ("numbered", "numbered", "table"), 6.5, 0.55, 0.30),
    Engine("engine_b", 1.15, ("bullets", "bullets", "prose", "table"), 3.0, 0.35, 0.45),
    Engine("engine_c", 1.15, ("prose", "prose", "bullets"), 9.0, 0.45, 0.25),
    Engine("engine_d", 0.35, ("bullets", "numbered", "prose"), 4.5, 0.25, 0.30),
)
OUTAGE_ENGINE, OUTAGE_WEEK = "engine_c", 4

HOME_PAGES = ("pricing", "pricing", "features", "customers")
OLD_PRICE = 49
OLD_NEWS = Page("https://tradeherald.example/2023/acme-raises-prices", "Acme Invoices raises its prices")
ROUNDUP = Page("https://stackverdict.example/best-invoice-software", "The best invoice software, tested")  # Omits us.
PAGES = (
    Page("https://stackverdict.example/categories/invoicing", "Invoicing tools: user ratings"),
    Page("https://toolsifter.example/invoice-software", "Invoice software compared"),
    Page("https://toolsifter.example/guides/billing-costs", "What billing tools really cost"),
    Page("https://forum.ownersnook.example/t/what-do-you-invoice-with", "What do you invoice with?"),
    Page("https://forum.ownersnook.example/t/switching-billing-tools", "Switching billing tools: how did it go?"),
    Page("https://tradeherald.example/guides/getting-paid-on-time", "How small firms get paid on time"),
    Page("https://beancounters.example/blog/tools-we-recommend", "The tools we recommend to clients"),
)


def dice(*keys: object) -> Random:
    """Give random numbers that depend only on the seed and these keys."""
    return Random(repr((SEED, *keys)))


def _draw(*keys: object) -> float:
    """Give one such number, from 0 to 1. This is several times quicker than seeding a generator for it."""
    return int.from_bytes(blake2b(repr((SEED, *keys)).encode(), digest_size=4).digest()) / 2**32


def is_about_us(question: str) -> bool:
    return US.name in question


def named_in(week: int, engine: Engine, question: str, repeat: int) -> list[Company]:
    """Choose the brands that an answer names, with the likelier ones mostly first."""
    if is_about_us(question):
        luck = dice("alternative", week, engine.name, question, repeat)
        return [US, *(rival for rival in RIVALS[:2] if luck.random() < 0.25)]
    margins = {}
    for company in (US, *RIVALS):
        draw = _habitual_draw(week, "named", company.name, engine.name, question, repeat)
        margins[company] = _chance(company, week, engine, question) - draw
    ranked = sorted(margins, key=margins.__getitem__, reverse=True)
    return [company for company in ranked if margins[company] > 0] or [RIVALS[0]]


def links_home(company: Company, week: int, engine: Engine, question: str, repeat: int) -> bool:
    """Decide whether an answer that names this brand also cites its site. Ours is cited more as the weeks pass."""
    chance = engine.links_home * (_trend(1, 1.7, week) if company is US else 1)
    return _habitual_draw(week, "linked", company.name, engine.name, question, repeat) < chance


def _habitual_draw(week: int, *keys: object) -> float:
    """Draw a number from 0 to 1 that is the same in most weeks, as an engine mostly repeats itself."""
    return _draw(week, *keys) if _draw("whim", week, *keys) < 0.06 else _draw(*keys)


def _trend(first: float, last: float, week: int) -> float:
    return first + (last - first) * PROGRESS[week - 1]


def _chance(company: Company, week: int, engine: Engine, question: str) -> float:
    if owner := next((rival for rival in RIVALS if any(word in question for word in rival.owns)), None):
        if company is US:
            return 0
        return 1 if company is owner else 0.1
    fit = 0.4 + 1.2 * _draw("fit", company.name, question)
    return _trend(*company.chances, week) * fit * (engine.liking if company is US else 1)
