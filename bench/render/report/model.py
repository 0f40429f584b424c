"""What a report is made of. All text here is plain and final: writers escape it, and work nothing out."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bench.records import Json
from bench.render.metric import FindSpans, Remark, Tone, Unit

ALL = "All together"  # The row and the line that pool the providers.
NOT_LISTED = "not listed"  # The tag of a rival that a judge found.


@dataclass(frozen=True)
class Finding:
    text: str
    news: str = ""  # What changed or failed.

    def __str__(self) -> str:
        return f"{self.text} {self.news}".strip()


@dataclass(frozen=True)
class Note:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Code:
    text: str
    folded: str = ""  # Under these words it starts closed.


@dataclass(frozen=True)
class Sheet:
    columns: Sequence[str]
    rows: Callable[[], Iterator[Sequence[Json]]]


@dataclass(frozen=True)
class Download:
    """A table that a site offers as a CSV file. A report of one file leaves it out."""

    name: str  # The file's, from the site's root.
    text: str
    sheet: Sheet


class Bar(NamedTuple):
    """A value and its interval, each as a share of the bar's whole length."""

    value: float
    low: float | None
    high: float | None
    provider: str = ""  # Whose colour it has.


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # An interval, or why there is no value.
    link: str = ""  # To just the answers behind it, from the site's root.
    value: float | None = None  # To sort by.
    shade: float | None = None  # From 0 to 1, in a heat map.
    metric: str = ""  # That it is a value of.
    basis: str = ""  # How many answers its link opens, where its text is not that count.
    bar: Bar | None = None
    spark: Sequence[float | None] = ()  # Its value in each period.
    tone: Tone | None = None
    tag: str = ""  # A word or two that qualify a name.
    is_subject: bool = False  # Its row is the one that the report is about.


@dataclass(frozen=True)
class Column:
    label: str
    hint: str = ""  # Its unit, and which way is better.
    numeric: bool = True
    names_row: bool = False
    brief: bool = False  # A terminal has no room for its details.
    metric: str = ""
    has_bars: bool = False


PROVIDER = Column("Provider", numeric=False, names_row=True)
BRAND = Column("Brand", numeric=False, names_row=True)


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    folded: str = ""  # Under these words it starts closed, for the few who want it.
    chart: "IntervalChart | None" = None  # Its bars as a picture, for a format that cannot draw inside a table.


@dataclass(frozen=True)
class Tile:
    label: str
    figure: Cell
    notes: Sequence[Cell] = ()


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Item:
    title: str
    text: str
    evidence: Cell | None = None


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]
    is_ranked: bool = True


@dataclass(frozen=True)
class Point:
    label: str
    value: float
    low: float | None
    high: float | None
    text: str  # The value as it is printed.


@dataclass(frozen=True)
class IntervalChart:
    caption: str
    axis: str
    unit: Unit
    points: Sequence[Point]  # Best first, each labelled with its provider.


@dataclass(frozen=True)
class Trend:
    provider: str
    points: Sequence[Point]  # Each labelled with its period.
    changed: Sequence[str]  # The periods in which what was measured changed.


@dataclass(frozen=True)
class HistoryChart:
    caption: str
    axis: str
    unit: Unit
    periods: Sequence[str]
    trends: Sequence[Trend]
    subject: str = ""  # The line that it is about. Its lines are then brands, and are coloured in their order.
    brief: bool = False  # For an overview: it has no axis title, and draws no interval but its subject's.


@dataclass(frozen=True)
class SweepChart(HistoryChart):
    """Its periods are the values of one setting, and each trend is named after its values of the others."""

    setting: str = ""


@dataclass(frozen=True)
class Spot:
    point: Point  # The score, labelled with its provider.
    price: float  # In money or in time. It can be 0.
    on_frontier: bool  # No rival is both as cheap and as good.


@dataclass(frozen=True)
class TradeOffChart:
    caption: str
    axis: str
    unit: Unit
    price_axis: str
    price_unit: Unit
    spots: Sequence[Spot]


@dataclass(frozen=True)
class Curve:
    provider: str
    steps: Sequence[tuple[float, float]]  # A time in ms, and the share of calls that ended within it. At most 50.
    p50: float
    p95: float


@dataclass(frozen=True)
class LatencyChart:
    caption: str
    curves: Sequence[Curve]


Chart = IntervalChart | HistoryChart | TradeOffChart | LatencyChart


@dataclass(frozen=True)
class Sliders:
    """Lets a reader reweigh the table before it."""

    weights: Mapping[str, Mapping[str, float]]  # By family, then by metric.
    labels: Mapping[str, str]
    sums: Mapping[str, Json]  # By provider.
    unranked: Sequence[str]  # The providers that no weights can give a rank, as too many of their calls failed.
    gaps: Mapping[str, Json]  # By provider: how many answers lack which metrics, and why.
    least_graded: float  # The share of its answers that a provider needs to have graded, for a rank.


Block = Finding | Note | Code | Download | Table | Tiles | Items | Chart | Sliders


class Page(NamedTuple):
    """One of a set's pages. It exists if some panel is on it."""

    place: int  # Among the tabs.
    id: str
    title: str


OVERVIEW = Page(0, "overview", "Overview")
TRADE_OFFS = Page(50, "trade-offs", "Trade-offs")
BREAKDOWN = Page(60, "breakdown", "Breakdown")
COSTS = Page(70, "costs", "Speed and cost")
JUDGE = Page(80, "judge", "Judge")
HISTORY = Page(90, "history", "History")


@dataclass(frozen=True)
class Panel:
    title: str
    blocks: Sequence[Block]
    page: Page = BREAKDOWN  # Its section's.
    is_half: bool = False  # It may stand beside another.
    more: Page | None = None  # Where its subject goes on.
    address: str = ""  # What its anchor is made of, where that must outlast a change of title.

    @property
    def anchor(self) -> str:
        return re.sub(r"\W+", "-", (self.address or self.title).lower()).strip("-")


@dataclass(frozen=True)
class ShownSource:
    url: str
    title: str
    text: str
    cited: bool


@dataclass(frozen=True)
class ShownAnswer:
    number: int  # Its place in the explorer's index.
    provider: str
    repeat: int
    outcomes: Sequence[str]
    text: str
    find_mentions: FindSpans
    sources: Sequence[ShownSource]
    remarks: Sequence[Remark]
    footnote: str
    mark: str = ""  # As JSON, the line for `askbench correct` that reverses its verdict.


@dataclass(frozen=True)
class Listed:
    """A question in the explorer."""

    number: int
    id: str
    text: str
    group: str
    references: Sequence[str]
    size: int  # The number of its answers.
    answers: Callable[[], Iterator[ShownAnswer]] | None  # Read from disk when wanted. None: not shown in full.


@dataclass(frozen=True)
class Facet:
    """One way to select answers, and the values that each answer has for it."""

    name: str  # As an address has it.
    label: str  # Empty where only links use it.
    phrase: str  # A selection in words, with {} for the value.
    words: Mapping[str, str]  # For the values that do not explain themselves.
    values: Sequence[tuple[str, ...]]  # For each answer, question by question.


@dataclass(frozen=True)
class Explorer:
    providers: Mapping[str, str]  # With the date of its answers, for one whose answers are older than the rest.
    questions: Sequence[Listed]
    facets: Sequence[Facet]
    left_out: str


@dataclass(frozen=True)
class Chapter:
    """One question set."""

    title: str  # Its name.
    slug: str  # Fit for a file's name on any system, and unique in the report.
    heading: str
    byline: str
    notice: Note | None  # What every page that shows this set must say of it.
    panels: Sequence[Panel]  # Page by page.
    method: Sequence[Panel]
    explorer: Callable[[], Explorer]  # Only a site wants it.

    @property
    def pages(self) -> list[Page]:
        return list(dict.fromkeys(panel.page for panel in self.panels))

    def on(self, page: Page) -> list[Panel]:
        return [panel for panel in self.panels if panel.page == page]


@dataclass(frozen=True)
class Brief:
    """What a terminal shows after a run."""

    findings: Sequence[str]
    table: Table
    needed: int  # The table's first columns. The others may be left out for want of room.
    warnings: Sequence[str]
    spend: str


@dataclass(frozen=True)
class Alert:
    """Something in the newest period that a person should be told of."""

    set: str
    provider: str | None  # None for all together.
    period: str
    kind: Literal["failed", "partial", "change"]  # A change is one that is confirmed.
    text: str  # A whole sentence, which names the provider and the period.


@dataclass(frozen=True)
class Report:
    title: str
    notices: Sequence[Note]
    providers: Sequence[str]  # Best first. Each keeps its colour and marker everywhere.
    chapters: Sequence[Chapter]
    index: Table  # A row for each set.
    brief: Callable[[], Brief]
    glossary: Panel
    results: Sequence[dict[str, Json]]
    comparisons: Sequence[dict[str, Json]]
    history: Callable[[], Iterator[dict[str, Json]]]  # Only summary.json wants it.
    scores: Sheet
    alerts: Sequence[Alert] = ()
    lists: Callable[[], Mapping[str, Sequence[dict[str, Json]]]] = dict  # That jobs add to summary.json.
    markets: Sequence[Panel] = ()  # Sets that differ only in country or language, side by side.


def cells_in(block: Block) -> Iterator[Cell]:
    if isinstance(block, Table):
        yield from (cell for row in block.rows for cell in row)
    elif isinstance(block, Tiles):
        yield from (cell for tile in block.tiles for cell in (tile.figure, *tile.notes))
    elif isinstance(block, Items):
        yield from (item.evidence for item in block.items if item.evidence)
