"""Each provider's label, colour and marker, and estimates of text's width in the reader's unknown font."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, takewhile

from bench.render.writers.charts.colours import palette
from bench.render.writers.svg import FONT_SIZE, XY, Marks, Shape, Text
from bench.text.visible import printable
from bench.text.words import common_start

LINE = 16  # The height of a line of text.
BOLD = 1.15  # How much wider bold text is.
SETTING = re.compile(r"(?:\.[A-Za-z_]\w*)+-")  # As in tavily_basic.max_results-3.

# In ems, rounded up from DejaVu Sans, the widest of the usual system fonts.
EMS = {"ijlI.,:;'|/\\ ": 0.35, "frt-()[]!": 0.42, "_sczJ–": 0.56, "w#&+<=>^~": 0.85, "mMW%@…": 1.0}


def width(text: str, bold: bool = False) -> float:
    return sum(map(_ems, text)) * FONT_SIZE * (BOLD if bold else 1)


def widest(texts: Iterable[str], bold: bool = False) -> float:
    return max((width(text, bold) for text in texts), default=0)


def cut(text: str, room: float) -> str:
    """Shorten a text to fit by cutting its middle, since names that share a start differ at the end."""
    text = printable(text)
    if width(text) <= room:
        return text
    head = _head(text, (room - width("…")) / 2)
    return f"{head}…{_head(text[::-1], room - width(head + '…'))[::-1]}"


def shortened(names: Sequence[str], room: float) -> dict[str, str]:
    """Make a distinct label for each name that fits the room."""
    # A sweep's providers are told apart by their values, so the names of the settings go first.
    labels = {name: cut(SETTING.sub(" ", name) if width(name) > room else name, room) for name in names}
    for name in _clashing(labels):
        labels[name] = _where_it_differs(name, names, room)
    while clashing := _clashing(labels):
        for name in clashing:
            number = f" #{names.index(name) + 1}"
            labels[name] = (cut(name, room - width(number)) + number).strip()
    return labels


def _clashing(labels: dict[str, str]) -> list[str]:
    counts = Counter(labels.values())
    return [name for name, label in labels.items() if counts[label] > 1 or not label]


def _where_it_differs(name: str, names: Sequence[str], room: float) -> str:
    text = printable(name)
    if width(text) <= room:
        return text
    shared = max(len(common_start([text, printable(other)])) for other in names if other != name)
    head = _head(text, room / 3)
    rest = text[max(len(head), shared - 4) :]
    middle = _head(rest, room - width(f"{head}……"))
    return f"{head}…{middle}{'' if middle == rest else '…'}"


def _head(text: str, room: float) -> str:
    fitting = takewhile(lambda used: used <= room, accumulate(map(width, text)))
    return text[: len(list(fitting))]


@cache
def _ems(character: str) -> float:
    for characters, ems in EMS.items():
        if character in characters:
            return ems
    if character.isascii():
        return 0.79 if character.isupper() else 0.64
    if unicodedata.combining(character):
        return 0
    if unicodedata.category(character).startswith("S"):  # Emoji, among others.
        return 1.4
    return 0.85 if character.islower() else 1.1


# At these sizes the markers look equally heavy.
MARKERS = {"o": 8, "s": 7, "D": 6.5, "^": 8, "v": 8, "P": 8.5, "X": 8.5, "<": 8, ">": 8}
LABEL_ROOM = 190
KEY = 18  # The room that a marker takes before its label.


@dataclass(frozen=True)
class SeriesStyle:
    label: str
    colour: str
    marker: str
    bold: bool = False

    @property
    def label_width(self) -> float:
        return width(self.label, self.bold)

    def marks(self, *places: XY, scale: float = 1, fill: str = "") -> Marks:
        return Marks(places, self.colour, self.marker, MARKERS[self.marker] * scale, fill)

    def key(self, x: float, y: float) -> list[Shape]:
        return [self.marks((x + 6, y)), Text(self.label, x + KEY, y, bold=self.bold)]


SeriesStyles = Mapping[str, SeriesStyle]


def series_styles(providers: Sequence[str]) -> SeriesStyles:
    labels, colours, markers = shortened(providers, LABEL_ROOM), palette(len(providers)), list(MARKERS)
    return {
        name: SeriesStyle(labels[name], colours[at], markers[at % len(markers)]) for at, name in enumerate(providers)
    }


def refitted(styles: SeriesStyles, room: float) -> SeriesStyles:
    """Give the same styles with labels that fit another room."""
    labels = shortened(list(styles), room / BOLD if any(style.bold for style in styles.values()) else room)
    return {name: replace(style, label=labels[name]) for name, style in styles.items()}
