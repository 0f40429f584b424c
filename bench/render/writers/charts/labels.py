"""Placing labels beside their marks while there is room, or else in a column or a legend."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from bench.render.writers.charts.axes import MARGIN
from bench.render.writers.charts.lettering import KEY, LINE, SeriesStyle, width
from bench.render.writers.svg import MUTED, XY, Align, Line, Shape, Text

ROW = LINE + 1  # The height of a row in a column of labels.
LEADER_GAP = 28  # Between a plot and its column, where leaders spread out.
ASTRAY = 4  # A label that is farther than this above or below its line's end needs a leader.
MARK = 6  # Half the room that a mark takes.
REACHES = (9, 24, 40, 60)  # From a mark to its label. All but the first need a leader.
BEARINGS = (0, 180, -45, -135, 45, 135, -20, -160, 20, 160, -70, -110, 70, 110)

Named = tuple[SeriesStyle, XY]
Segment = tuple[XY, XY]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom

    def crossed_by(self, segment: Segment) -> bool:
        (x0, y0), (x1, y1) = segment
        if not self.overlaps(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))):
            return False
        corners = [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]
        return len({(x1 - x0) * (y - y0) > (y1 - y0) * (x - x0) for x, y in corners}) == 2


def box_of(text: Text) -> Box:
    length = width(text.text, text.bold)
    left = text.x - length * {"left": 0, "center": 0.5, "right": 1}[text.align]
    return Box(left, text.y - LINE / 2, left + length, text.y + LINE / 2)


def beside(named: Sequence[Named], room: Box, lines: Sequence[Sequence[XY]]) -> list[Shape] | None:
    """Place each label near its mark and if possible off the lines. Gives None if one does not fit."""
    places = [place for _, place in named]
    segments = [segment for line in lines for segment in pairwise(line)]
    boxes: list[Box] = []
    leaders: list[Segment] = []
    shapes: list[Shape] = []
    # The marks with the most neighbours are labelled first.
    for style, place in sorted(named, key=lambda one: -sum(math.dist(one[1], other) < 50 for other in places)):
        others = list(places)
        others.remove(place)
        free = [
            (text, leader)
            for text, leader in _candidates(style.label, place)
            if room.holds(box_of(text))
            and _is_unambiguous(box_of(text), leader, place, others)
            and _clear(box_of(text), leader, boxes, leaders)
        ]
        best = min(free, key=lambda choice: _clutter(choice[0], choice[1], segments), default=None)
        if best is None:
            return None
        text, leader = best
        boxes.append(box_of(text))
        shapes.append(text)
        if leader:
            leaders.append(leader)
            shapes.append(Line([leader], style.colour))
    return shapes


def column(named: Sequence[Named], left: float, top: float, bottom: float) -> Iterator[Shape]:
    """Labels in the order of their marks, each with its marker, and a leader from the one to the other."""
    named = sorted(named, key=lambda one: (one[1][1], -one[1][0]))
    for (style, (x, y)), row in zip(named, _spread([y for _, (_, y) in named], top, bottom), strict=True):
        yield Line([[(x, y), (left, y), (left + LEADER_GAP - 4, row)]], style.colour, opacity=0.6, dashed=True)
        yield from style.key(left + LEADER_GAP, row)


def at_ends(ends: Mapping[SeriesStyle, float], left: float, top: float, bottom: float) -> list[Shape]:
    """Label each line at the height where it ends. Labels that crowd each other stand back, and get leaders."""
    styles = sorted(ends, key=ends.__getitem__)
    rows = dict(zip(styles, _spread([ends[style] for style in styles], top, bottom), strict=True))
    astray = [row for style, row in rows.items() if abs(row - ends[style]) > ASTRAY]
    shapes: list[Shape] = []
    for style, row in rows.items():
        crowded = any(abs(row - other) < ROW + 1 for other in astray)
        shapes.append(Text(style.label, left + (18 if crowded else 3), row, bold=style.bold))
        if crowded:
            shapes.append(Line([[(left - 2, ends[style]), (left + 15, row)]], style.colour, dashed=True))
    return shapes


def reach_of(shapes: Sequence[Shape]) -> int:
    """Find how far to the right the texts among some shapes reach."""
    return math.ceil(max((box_of(shape).right for shape in shapes if isinstance(shape, Text)), default=0))


def legend(
    styles: Sequence[SeriesStyle], top: float, chart_width: int, notes: Mapping[SeriesStyle, str] = {}
) -> tuple[list[Shape], float]:
    """Lay out a legend in as many columns as fit, with each note that has room. Gives its shapes and where it ends."""
    shapes: list[Shape] = []
    room, gap = chart_width - 2 * MARGIN, 12
    lengths = {style: KEY + style.label_width for style in styles}
    with_notes = {style: lengths[style] + 6 + width(note) for style, note in notes.items()}
    noted = {style: length for style, length in with_notes.items() if length <= room}
    pitch = max((lengths | noted).values(), default=0) + gap
    columns = int((room + gap) // pitch)
    for at, style in enumerate(styles):
        x, y = MARGIN + pitch * (at % columns), top + 12 + (ROW + 2) * (at // columns)
        shapes += style.key(x, y)
        if style in noted:
            shapes.append(Text(notes[style], x + lengths[style] + 6, y, colour=MUTED))
    return shapes, top + 2 + (ROW + 2) * math.ceil(len(styles) / columns)


def _candidates(label: str, place: XY) -> Iterator[tuple[Text, Segment | None]]:
    for reach in REACHES:
        for bearing in map(math.radians, BEARINGS):
            dx, dy = math.cos(bearing), math.sin(bearing)
            x, y = place[0] + reach * dx, place[1] + reach * dy
            align: Align = "left" if dx > 0 else "right"
            text = Text(label, x + math.copysign(2, dx), y + dy * LINE / 3, align, halo=True)
            yield text, (place, (x, y)) if reach > REACHES[0] else None


def _is_unambiguous(box: Box, leader: Segment | None, place: XY, others: Sequence[XY]) -> bool:
    """Whether the label covers no other mark, and could not be taken for another mark's label."""
    if leader is None:
        return not any(box.overlaps(_around(other, 3 * MARK)) or math.dist(place, other) < 2 * MARK for other in others)
    apart = [other for other in others if math.dist(place, other) > 1.5 * MARK]  # A leader may cross its own cluster.
    passes = any(_around(other, MARK).crossed_by(leader) for other in apart)
    return not passes and not any(box.overlaps(_around(other, 1.5 * MARK)) for other in others)


def _clear(box: Box, leader: Segment | None, boxes: Sequence[Box], leaders: Sequence[Segment]) -> bool:
    padded = box._replace(left=box.left - 8, right=box.right + 8)
    if any(map(padded.overlaps, boxes)) or any(map(padded.crossed_by, leaders)):
        return False
    return leader is None or not any(other.crossed_by(leader) for other in boxes)


def _clutter(text: Text, leader: Segment | None, segments: Sequence[Segment]) -> float:
    return 30 * sum(map(box_of(text).crossed_by, segments)) + (round(math.dist(*leader)) if leader else 0)


def _around(place: XY, reach: float) -> Box:
    return Box(place[0] - reach, place[1] - reach, place[0] + reach, place[1] + reach)


def _spread(wanted: Sequence[float], top: float, bottom: float) -> list[float]:
    """Choose rows as near as possible to the wanted heights. Rows that would touch are centred as a group."""

    def start(run: Sequence[float]) -> float:
        length = ROW * (len(run) - 1)
        return max(top, min(sum(run) / len(run) - length / 2, bottom - length))

    runs: list[list[float]] = []
    for y in wanted:
        run = [y]
        while runs and start(runs[-1]) + ROW * len(runs[-1]) > start(run):
            run = runs.pop() + run
        runs.append(run)
    return [start(run) + ROW * at for run in runs for at in range(len(run))]
