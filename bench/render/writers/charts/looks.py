"""The label, colour and marker that a provider keeps in every chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bench.render.writers.charts.lettering import shortened
from bench.render.writers.svg import XY, Marks, Shape, Text

# These four have a contrast of 3:1 on both themes. With seven markers they tell 28 providers apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
MARKERS = {"o": 8, "s": 7, "D": 6.5, "^": 8, "v": 8, "P": 8.5, "X": 8.5}  # At these sizes they look equally heavy.
LABEL_ROOM = 190
KEY = 18  # The room that a marker takes before its label.


@dataclass(frozen=True)
class Look:
    label: str
    colour: str
    marker: str

    def marks(self, *places: XY, scale: float = 1, fill: str = "") -> Marks:
        return Marks(places, self.colour, self.marker, MARKERS[self.marker] * scale, fill)

    def key(self, x: float, y: float) -> list[Shape]:
        return [self.marks((x + 6, y)), Text(self.label, x + KEY, y)]


Looks = Mapping[str, Look]


def looks_of(providers: Sequence[str]) -> Looks:
    labels, markers = shortened(providers, LABEL_ROOM), list(MARKERS)
    return {
        name: Look(labels[name], COLOURS[at % len(COLOURS)], markers[at % len(markers)])
        for at, name in enumerate(providers)
    }
