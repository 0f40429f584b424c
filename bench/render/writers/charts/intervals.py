"""The interval chart: a row for each provider, with its value and its interval."""

from bench.render.report.model import IntervalChart
from bench.render.writers.charts import axes
from bench.render.writers.charts.lettering import SeriesStyles, widest
from bench.render.writers.svg import RULE, WIDE, Drawing, Line, Shape, Text


def drawing(chart: IntervalChart, styles: SeriesStyles) -> Drawing:
    row = 30 if len(chart.points) <= 10 else 24
    bottom = axes.MARGIN + row * len(chart.points)
    names_end = axes.MARGIN + widest(styles[point.label].label for point in chart.points)
    values_end = names_end + 12 + widest((point.text for point in chart.points), bold=True)
    x = axes.linear(_ticks(chart), values_end + 20, WIDE - 28)
    middles = [axes.crisp(axes.MARGIN + row * (at + 0.5)) for at in range(len(chart.points))]
    shapes: list[Shape] = [
        *axes.x_axis(x, axes.MARGIN, bottom, chart.axis, WIDE),
        Line([[(x.start, y), (x.end, y)] for y in middles], RULE, dashed=True, opacity=0.7),
    ]
    for point, y in zip(chart.points, middles, strict=True):
        style = styles[point.label]
        if point.low is not None and point.high is not None:
            shapes.append(Line([[(x(point.low), y), (x(point.high), y)]], style.colour, width=2.5))
        shapes += [
            style.marks((x(point.value), y), scale=1.15),
            Text(style.label, axes.MARGIN, y),
            Text(point.text, values_end, y, "right", bold=True),
        ]
    return Drawing(bottom + axes.FOOT, shapes)


def _ticks(chart: IntervalChart) -> axes.Ticks:
    """Choose ticks for the metric's whole range, so that a small gap looks small."""
    values = axes.extent(chart.points)
    full = 1 if chart.unit == "rate" else 10 if chart.unit == "number" and max(values, default=0) > 1 else 0
    return axes.round_ticks([0, full, *values], chart.unit, most=6 if full else 5)
