"""The history chart: each provider's or brand's score from period to period."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from bench.render.report.model import ALL, HistoryChart, Point, Trend
from bench.render.writers.charts import axes, labels, periods
from bench.render.writers.charts.lettering import KEY, SeriesStyle, SeriesStyles, refitted, series_styles
from bench.render.writers.svg import INK, XY, Area, Drawing, Line, Marks, Shape

TOGETHER = 6  # More lines than this are hard to follow, so each gets a panel.
INSET = 6  # From a plot's sides to its first and last points.
DODGE = 3  # Between the intervals of one period, so that none hides another.
MARKED = 20  # Periods that are closer than this have no room for a marker each.
PANEL_WIDTH, PANEL_HEIGHT, GAP = 112, 52, 18  # A panel is at least this wide.


class _Lettering(NamedTuple):
    shapes: Sequence[Shape]
    in_legend: Sequence[SeriesStyle]
    plot_right: float
    chart_height: float


def drawing(chart: HistoryChart, styles: SeriesStyles, chart_width: int) -> Drawing:
    trends = [trend for trend in chart.trends if trend.points]
    styles = _brand_styles(chart) if chart.subject else {ALL: SeriesStyle(ALL, INK, "o"), **styles}
    return (_together if len(trends) <= TOGETHER else _in_panels)(chart, trends, styles, chart_width)


def _brand_styles(chart: HistoryChart) -> SeriesStyles:
    rivals = [trend.provider for trend in chart.trends if trend.provider != chart.subject]
    styles = series_styles([chart.subject, *rivals])
    return {**styles, chart.subject: replace(styles[chart.subject], bold=True)}


def _together(chart: HistoryChart, trends: Sequence[Trend], styles: SeriesStyles, chart_width: int) -> Drawing:
    if chart.brief and len(trends) > 1:
        trends = [trend if trend.provider == chart.subject else _without_intervals(trend) for trend in trends]
    top, bottom = (12, 194) if chart.brief else (axes.HEAD, axes.HEAD + 210)
    y = axes.linear(_ticks(chart, trends, most=6), bottom, top)
    left, names = axes.gutter(y.ticks), periods.names(chart.periods)

    lettering, in_legend, right, height = _lettering(chart, trends, styles, y, chart_width)
    pitch = (right - left) / max(len(names), 1)
    whiskers = not chart.brief and len(trends) > 1 and pitch >= 3 * DODGE * len(trends)
    reach = DODGE * (len(trends) - 1) / 2 if whiskers else 0
    band_opacity = 0.16 if chart.brief or len(trends) <= 3 else 0.1  # Bands that overlap add up.
    x = periods.scale(len(names), left + INSET + reach, right - INSET - reach)
    shapes = list(axes.y_axis(y, left, right))
    if chart.brief:
        shapes += periods.first_and_last(names, left, right, bottom + axes.TICK)
    else:
        shapes += [axes.heading(chart.axis, chart_width), *periods.axis(names, x, bottom, chart_width)]
    for at, trend in enumerate(sorted(trends, key=lambda trend: trend.provider == chart.subject)):
        style, aside = styles[trend.provider], DODGE * at - reach if whiskers else 0
        path = Path(trend, chart.periods, replace(x, start=x.start + aside, end=x.end + aside), y)
        needs_key = style in in_legend or not chart.brief
        marked = path.places if pitch >= MARKED and not chart.brief else path.lone(and_last=needs_key)
        shapes += [
            *([path.whiskers(style)] if whiskers else path.bands(style, band_opacity)),
            Line(path.strokes, style.colour, width=3.5 if style.bold else 1.5 if chart.subject else 2),
            style.marks(*marked, scale=0.85),
            path.rings(13),
        ]
    return Drawing(height, [*shapes, *lettering], chart_width)


def _lettering(
    chart: HistoryChart, trends: Sequence[Trend], styles: SeriesStyles, y: axes.Scale, chart_width: int
) -> _Lettering:
    """Name the lines at their ends if that leaves room for the plot, and otherwise in a legend.

    A line that stops early is always in the legend, since a label at the right would suggest that it got there.
    """
    names = dict(zip(chart.periods, periods.names(chart.periods), strict=True))
    last = {styles[trend.provider]: trend.points[-1] for trend in trends}
    notes = {style: f"until {names[point.label]}" for style, point in last.items() if point.label != chart.periods[-1]}
    ends = {style: y(point.value) for style, point in last.items() if style not in notes}
    right = chart_width - axes.MARGIN - labels.reach_of(labels.at_ends(ends, 0, y.end, y.start - 4))
    if right - axes.gutter(y.ticks) < axes.LEAST_PLOT:
        ends, right = {}, chart_width - axes.MARGIN
    in_legend = [style for style in last if style not in ends]
    legend, height = labels.legend(in_legend, y.start + 26, chart_width, notes)
    return _Lettering([*labels.at_ends(ends, right, y.end, y.start - 4), *legend], in_legend, right, height)


def _in_panels(chart: HistoryChart, trends: Sequence[Trend], styles: SeriesStyles, chart_width: int) -> Drawing:
    ticks, names = _ticks(chart, trends, most=4), periods.names(chart.periods)
    gutter, pitch = axes.gutter(ticks), PANEL_HEIGHT + 58
    room = chart_width - axes.MARGIN - gutter + GAP
    columns = min(3, room // (PANEL_WIDTH + GAP))
    panel_width = room // columns - GAP
    styles = refitted({trend.provider: styles[trend.provider] for trend in trends}, panel_width - KEY)
    shapes: list[Shape] = [axes.heading(chart.axis, chart_width)]
    for at, trend in enumerate(trends):
        left, top = gutter + (panel_width + GAP) * (at % columns), axes.HEAD + 18 + pitch * (at // columns)
        right, y = left + panel_width, axes.linear(ticks, top + PANEL_HEIGHT, top)
        style = styles[trend.provider]
        path = Path(trend, chart.periods, periods.scale(len(names), left + 3, right - 3), y)
        shapes += [
            *axes.y_axis(y, left, right, numbered=at % columns == 0),
            *path.bands(style, 0.2),
            Line(path.strokes, style.colour, width=3 if style.bold else 1.5),
            style.marks(*path.lone(and_last=True), scale=0.7),
            path.rings(9),
            *style.key(left, top - 15),
            *periods.first_and_last(names, left, right, y.start + 14),
        ]
    return Drawing(axes.HEAD - 14 + pitch * math.ceil(len(trends) / columns), shapes, chart_width)


def _ticks(chart: HistoryChart, trends: Sequence[Trend], most: int) -> axes.Ticks:
    return axes.round_ticks(axes.extent(point for trend in trends for point in trend.points), chart.unit, most)


def _without_intervals(trend: Trend) -> Trend:
    return replace(trend, points=[replace(point, low=None, high=None) for point in trend.points])


class Path:
    """Where a trend falls in a plot, in whole pixels to save bytes. It breaks at each period that it lacks."""

    def __init__(self, trend: Trend, periods: Sequence[str], x: axes.Scale, y: axes.Scale) -> None:
        self._trend, self._periods, self._x, self._y = trend, periods, x, y
        self.strokes = [[self._place(point, point.value) for point in run] for run in self._runs(trend.points)]
        self.places = [place for stroke in self.strokes for place in stroke]
        bounded = [point for point in trend.points if point.low is not None and point.high is not None]
        self._spans = [[self._span(point) for point in run] for run in self._runs(bounded)]

    def lone(self, and_last: bool) -> list[XY]:
        """List the points that no line joins, which would be invisible without a marker."""
        return [run[-1] for run in self.strokes if len(run) == 1 or (and_last and run is self.strokes[-1])]

    def whiskers(self, style: SeriesStyle) -> Line:
        return Line([span for run in self._spans for span in run], style.colour, width=1.5, opacity=0.45)

    def bands(self, style: SeriesStyle, opacity: float) -> Iterator[Shape]:
        for run in self._spans:
            if len(run) == 1:
                yield Line(run, style.colour, width=6, opacity=2 * opacity)
            else:
                yield Area([*(low for low, _ in run), *(high for _, high in reversed(run))], style.colour, opacity)

    def rings(self, size: float) -> Marks:
        changed = [point for point in self._trend.points if point.label in self._trend.changed]
        return Marks([self._place(point, point.value) for point in changed], INK, "o", size, fill="none")

    def _runs(self, points: Sequence[Point]) -> list[list[Point]]:
        by_period = {point.label: point for point in points}
        runs = groupby(self._periods, key=lambda period: period in by_period)
        return [[by_period[period] for period in run] for is_measured, run in runs if is_measured]

    def _span(self, point: Point) -> list[XY]:
        return [self._place(point, end) for end in (point.low, point.high) if end is not None]

    def _place(self, point: Point, value: float) -> XY:
        return round(self._x(self._periods.index(point.label))), round(self._y(value))
