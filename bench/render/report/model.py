"""What a report is made of. All text here is plain and final: writers escape it, and work nothing out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from bench.records import Json
from bench.render.metric import FindSpans, Remark, Unit

ALL = "All together"  # The row and the line that pool the providers.


@dataclass(frozen=True)
class Finding:
    text: str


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


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # An interval, or why there is no value.
    link: str = ""  # To the answers behind it, from the site's root.
    value: float | None = None  # To sort by.
    shade: float | None = None  # From 0 to 1, in a heat map.
    metric: str = ""  # That it is a value of.


@dataclass(frozen=True)
class Column:
    label: str
    hint: str = ""  # Its unit, and which way is better.
    numeric: bool = True
    names_row: bool = False
    brief: bool = False  # A terminal has no room for its details.
    metric: str = ""


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    folded: str = ""  # Under these words it starts closed, for the few who want it.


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


Block = Finding | Note | Code | Download | Table | Chart | Sliders


@dataclass(frozen=True)
class Panel:
    title: str
    blocks: Sequence[Block]
    page: str = "details"  # Its section's.

    @property
    def lead(self) -> bool:
        return self.page == "overview"


@dataclass(frozen=True)
class ShownSource:
    url: str
    title: str
    text: str
    cited: bool


@dataclass(frozen=True)
class ShownAnswer:
    provider: str
    repeat: int
    outcomes: Sequence[str]
    text: str
    find_mentions: FindSpans
    sources: Sequence[ShownSource]
    remarks: Sequence[Remark]
    footnote: str


@dataclass(frozen=True)
class Listed:
    """A question in the explorer."""

    number: int
    id: str
    text: str
    group: str
    references: Sequence[str]
    slices: Sequence[str]
    disputed: bool
    outcomes: Sequence[tuple[str, tuple[str, ...]]]  # A provider, and the words for how one of its answers went.
    answers: Callable[[], Iterator[ShownAnswer]] | None  # Read from disk when wanted. None: not shown in full.


@dataclass(frozen=True)
class Explorer:
    providers: Sequence[str]
    questions: Sequence[Listed]
    left_out: str


@dataclass(frozen=True)
class Chapter:
    """One question set."""

    title: str
    slug: str  # Fit for a file's name on any system, and unique in the report.
    sections: Sequence[Panel]
    method: Sequence[Panel]
    explorer: Callable[[], Explorer]  # Only a site wants it.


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
    providers: Sequence[str]  # Each keeps its colour and marker everywhere.
    chapters: Sequence[Chapter]
    glossary: Panel
    results: Sequence[dict[str, Json]]
    comparisons: Sequence[dict[str, Json]]
    history: Callable[[], Iterator[dict[str, Json]]]  # Only summary.json wants it.
    scores: Sheet
    alerts: Sequence[Alert] = ()
