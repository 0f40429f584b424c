"""The trade-off chart: score against cost or time, with the Pareto frontier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from bench.render.report import wording
from bench.render.report.model import Spot, TradeOffChart
from bench.render.writers.charts import axes, labels
from bench.render.writers.charts.lettering import KEY, SeriesStyle, SeriesStyles, widest, width
from bench.render.writers.svg import MUTED, PAPER, XY, Drawing, Line, Shape, Text

FREE = 44  # The width of the strip for a price of 0, which a log scale has no place for.
FRONTIER = "Frontier"


def drawing(chart: TradeOffChart, styles: SeriesStyles, chart_width: int) -> Drawing:
    names = [styles[spot.point.label] for spot in chart.spots]
    plot, lettering, height = _labelled(chart, names, chart_width)
    shapes = [*plot.frame(chart_width), Line([plot.frontier], MUTED), *lettering]
    shapes += [
        Line([ends], style.colour, width=2, opacity=0.6) for style, ends in zip(names, plot.whiskers, strict=True)
    ]
    shapes += [style.marks(place, scale=1.15) for style, place in zip(names, plot.places, strict=True)][::-1]
    return Drawing(height, shapes, chart_width)


def _labelled(
    chart: TradeOffChart, names: Sequence[SeriesStyle], chart_width: int
) -> tuple["_Plot", list[Shape], float]:
    """Name the points beside their marks, or else in a column, or else in a legend. Also gives the chart's height."""
    plot = _Plot(chart, chart_width - 16, axes.HEAD + max(220, 12 * len(names)))
    room = labels.Box(plot.left + 2, axes.HEAD - 12, chart_width - axes.MARGIN, plot.bottom + 4)
    beside = labels.beside(list(zip(names, plot.places, strict=True)), room, [*plot.whiskers, plot.frontier])
    if beside is not None:
        return plot, beside, plot.bottom + axes.FOOT
    right = chart_width - axes.MARGIN - widest(style.label for style in names) - KEY - labels.LEADER_GAP
    if right - plot.x.start < axes.LEAST_PLOT:
        return plot, *labels.legend(names, plot.bottom + axes.FOOT, chart_width)
    plot = _Plot(chart, right, axes.HEAD + max(220, labels.ROW * len(names)))
    column = labels.column(list(zip(names, plot.places, strict=True)), right, axes.HEAD, plot.bottom - 4)
    return plot, list(column), plot.bottom + axes.FOOT


class _Plot:
    """Where everything but the labels falls, in a plot that ends at `right` and `bottom`."""

    def __init__(self, chart: TradeOffChart, right: float, bottom: float) -> None:
        ticks = axes.round_ticks(axes.extent(spot.point for spot in chart.spots), chart.unit, most=7)
        self.chart, self.left, self.right, self.bottom = chart, axes.gutter(ticks), right, bottom
        self.prices = [spot.price for spot in chart.spots if spot.price > 0]
        self.any_free = len(self.prices) < len(chart.spots)
        start = self.left + FREE + 24 if self.any_free else self.left
        self.x = axes.logarithmic(self.prices, chart.price_unit, start, right)
        self.y = axes.linear(ticks, bottom, axes.HEAD)
        self.places = [(self._x_of(spot.price), self.y(spot.point.value)) for spot in chart.spots]
        self.whiskers = [self._whisker(spot) for spot in chart.spots]
        self.frontier = self._steps()

    def frame(self, chart_width: int) -> Iterator[Shape]:
        key = chart_width - axes.MARGIN - width(FRONTIER)
        yield axes.heading(self.chart.axis, key - 32)
        yield from axes.y_axis(self.y, self.left, self.right)
        if self.frontier:
            yield Line([[(key - 26, 16), (key - 16, 16), (key - 16, 8), (key - 6, 8)]], MUTED)
            yield Text(FRONTIER, key, 12, colour=MUTED)
        if self.any_free:
            yield from self._free_strip(chart_width)
        if self.prices:
            yield from axes.x_axis(self.x, axes.HEAD, self.bottom, f"{self.chart.price_axis} (log scale)", chart_width)
        else:
            yield from axes.x_axis(
                replace(self.x, ticks={}), axes.HEAD, self.bottom, self.chart.price_axis, chart_width
            )

    def _x_of(self, price: float) -> float:
        return self.x(price) if price > 0 else self.left + FREE / 2

    def _whisker(self, spot: Spot) -> list[XY]:
        x, low, high = self._x_of(spot.price), spot.point.low, spot.point.high
        return [] if low is None or high is None else [(x, self.y(low)), (x, self.y(high))]

    def _steps(self) -> list[XY]:
        """List the corners of the frontier, a step curve of the best score available at each price."""
        best = sorted(place for place, spot in zip(self.places, self.chart.spots, strict=True) if spot.on_frontier)
        corners = [*best, (self.right, 0)]
        return [place for (x, y), (next_x, _) in pairwise(corners) for place in ((x, y), (next_x, y))]

    def _free_strip(self, chart_width: int) -> Iterator[Shape]:
        unit, edge = self.chart.price_unit, self.left + FREE
        nothing = "free" if unit == "usd" else wording.quantity(0, unit)
        yield axes.centred(nothing, self._x_of(0), self.bottom + axes.TICK, chart_width)
        if self.prices:
            yield Line([[(edge, axes.HEAD - 1), (edge, self.bottom + 2)]], PAPER, width=6)
            yield Line([[(x - 2, self.bottom + 5), (x + 2, self.bottom - 5)] for x in (edge - 3, edge + 3)], MUTED)
