"""The history chart's horizontal axis, on which the newest period is always labelled."""

from collections.abc import Sequence
from itertools import pairwise

from bench.render.report import wording
from bench.render.writers.charts import axes
from bench.render.writers.charts.labels import box_of
from bench.render.writers.charts.lettering import shortened
from bench.render.writers.svg import MUTED, RULE, Line, Shape, Text

NAME_ROOM = 110


def names(periods: Sequence[str]) -> list[str]:
    """Name the periods by day and month, unless that would be ambiguous."""
    days = [wording.day(period) for period in periods]
    dates = sorted(period for period, day in zip(periods, days, strict=True) if day != period)
    over_a_year = bool(dates) and dates[-1] > f"{int(dates[0][:4]) + 1}{dates[0][4:]}"
    return list(shortened(periods if over_a_year or len(set(days)) < len(days) else days, NAME_ROOM).values())


def scale(count: int, left: float, right: float) -> axes.Scale:
    """Map each period's index to a pixel. A single period stands at the right, where the newest always is."""
    return axes.Scale(0 if count > 1 else -1, max(count - 1, 0), left, right, {})


def axis(names: Sequence[str], x: axes.Scale, bottom: float, chart_width: int) -> list[Shape]:
    """Label the newest period, and at even steps as many before it as have room."""
    for step in range(1, len(names) + 1):
        shown = range(len(names))[::-step][::-1]
        texts = [axes.centred(names[at], x(at), bottom + axes.TICK, chart_width) for at in shown]
        if _are_apart(texts):
            return [
                Line([[(axes.crisp(x(at)), bottom), (axes.crisp(x(at)), bottom + 5)] for at in shown], RULE),
                *texts,
            ]
    return []


def first_and_last(names: Sequence[str], left: float, right: float, y: float) -> list[Text]:
    """Label the newest period, and the first if there is room."""
    first = [Text(name, left, y, "left", MUTED) for name in names[:-1][:1]]
    last = [Text(name, right, y, "right", MUTED) for name in names[-1:]]
    return first + last if _are_apart(first + last) else last


def _are_apart(texts: Sequence[Text]) -> bool:
    return all(box_of(earlier).right + 14 <= box_of(later).left for earlier, later in pairwise(texts))
