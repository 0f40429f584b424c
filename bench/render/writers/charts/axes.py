"""Scales that map values to pixels, and their axes, with ticks at round numbers."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from bench.render.metric import Unit
from bench.render.report import wording
from bench.render.report.model import Point
from bench.render.writers.charts.lettering import cut, widest, width
from bench.render.writers.svg import MUTED, RULE, Line, Shape, Text

MARGIN = 4
HEAD = 36  # Above a plot, for the title of its vertical axis.
FOOT = 48  # Below it, for ticks and a title.
LEAST_PLOT = 150  # Labels that would leave a plot narrower than this go in a legend instead.
TICK = 17  # From the bottom of a plot to the text of a tick.

# The smallest power of ten that each unit's wording can show.
FINEST: dict[Unit, int] = {"rate": -2, "ms": -1, "usd": -6, "number": -2, "count": -1}

Ticks = dict[float, str]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float  # The pixel of `low`.
    end: float
    ticks: Ticks
    log: bool = False

    def __call__(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.log:
            share = math.log(value / self.low) / math.log(self.high / self.low)
        else:
            share = (value - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)


def extent(points: Iterable[Point]) -> list[float]:
    return [value for point in points for value in (point.low, point.value, point.high) if value is not None]


def round_ticks(values: Sequence[float], unit: Unit, most: int = 6) -> Ticks:
    """The finest ticks that take in all the values."""
    low, high = min(values, default=0), max(values, default=1)
    if low == high:
        reach = 0.1 if unit == "rate" else abs(low) / 10 or 1
        low, high = low - reach if low else 0, high + reach
    if unit == "rate":
        low, high = max(low, 0), min(high, 1)
    # Rates skip steps of 1% and 5%: a tick at 75% is easily taken for a result.
    steps = (
        digit * 10.0**power
        for power in count(FINEST[unit])
        for digit in ((2,) if (unit, power) == ("rate", -2) else (1, 2, 5))
    )
    while True:
        step = next(steps)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if last - first < most:
            ticks = {at * step: _tick(at * step, unit) for at in range(first, max(last, first + 1) + 1)}
            if len(set(ticks.values())) == len(ticks):
                return ticks


def linear(ticks: Ticks, start: float, end: float) -> Scale:
    return Scale(min(ticks), max(ticks), start, end, ticks)


def logarithmic(values: Sequence[float], unit: Unit, start: float, end: float) -> Scale:
    """Make a log scale with as many ticks as have room for their text."""
    finest = 10.0 ** FINEST[unit]
    least, most = max(min(values, default=1), finest), max([*values, finest] if values else [1])
    spare = max((most / least) ** 0.06, math.sqrt(5 * least / most))  # A range of 5 to 1 holds two ticks.
    low, high = least / spare, most * spare
    powers = range(FINEST[unit], math.ceil(math.log10(high)) + 1)
    choices = [[digit * 10.0**power for power in powers for digit in digits] for digits in ((1, 2, 5), (1, 3))]
    choices += [[10.0**power for power in powers[::every]] for every in range(1, len(powers) + 1)]
    choices += [choices[0][first::2] for first in (0, 1)]  # For a short axis that takes in only one power of ten.
    scales = (
        Scale(low, high, start, end, {at: _tick(at, unit) for at in choice if low <= at <= high}, log=True)
        for choice in choices
    )
    return max(filter(_legible, scales), key=lambda scale: min(len(scale.ticks), 2))


def x_axis(scale: Scale, top: float, bottom: float, title: str, chart_width: int) -> Iterator[Shape]:
    """Draw the horizontal axis, with its grid lines, ticks and title."""
    yield Line([[(crisp(scale(at)), top), (crisp(scale(at)), bottom + 4)] for at in scale.ticks], RULE)
    yield from (centred(text, scale(at), bottom + TICK, chart_width) for at, text in scale.ticks.items())
    yield centred(cut(title, chart_width - 2 * MARGIN), (scale.start + scale.end) / 2, bottom + 37, chart_width)


def y_axis(scale: Scale, left: float, right: float, numbered: bool = True) -> Iterator[Shape]:
    yield Line([[(left, crisp(scale(at))), (right, crisp(scale(at)))] for at in scale.ticks], RULE)
    if numbered:
        yield from (Text(text, left - 8, scale(at), "right", MUTED) for at, text in scale.ticks.items())


def heading(title: str, right: float) -> Text:
    """Place the vertical axis's title above it, so that it need not be rotated."""
    return Text(cut(title, right - 2 * MARGIN), MARGIN, 12, colour=MUTED)


def gutter(ticks: Ticks) -> int:
    return math.ceil(MARGIN + widest(ticks.values()) + 8)


def centred(text: str, x: float, y: float, chart_width: int) -> Text:
    """Centre a text on a point, or as near to it as the chart's edges allow."""
    half = width(text) / 2 + 1
    return Text(text, min(max(x, half), chart_width - half), y, "center", MUTED)


def crisp(pixel: float) -> float:
    """Move a position to the middle of a pixel, where a line one pixel wide is sharp."""
    return math.floor(pixel) + 0.5


def _legible(scale: Scale) -> bool:
    room = widest(scale.ticks.values()) + 12
    return all(scale(later) - scale(earlier) >= room for earlier, later in pairwise(scale.ticks))


def _tick(value: float, unit: Unit) -> str:
    text = re.sub(r"\.0+\b", "", wording.quantity(abs(value), unit))
    return ("−" if value < 0 else "") + (text.rstrip("0") if unit == "number" and "." in text else text)
