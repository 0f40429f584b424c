"""The sweep chart: a score or a cost along one setting, with a line for each combination of the others."""

from dataclasses import replace

from bench.render.report.model import SweepChart
from bench.render.writers.charts import axes, history, labels, periods
from bench.render.writers.charts.lettering import KEY, cut, refitted, series_styles, shortened
from bench.render.writers.svg import Drawing, Line, Shape

LEAST_LABEL = 48  # With less room than this for each value, only some are labelled.


def drawing(chart: SweepChart, chart_width: int) -> Drawing:
    lines, count = chart.trends, len(chart.periods)
    names = [line.provider or chart.setting for line in lines]
    styles = list(refitted(series_styles(names), chart_width - 2 * axes.MARGIN - KEY - 1).values())
    bottom = axes.HEAD + 180
    ticks = axes.round_ticks(axes.extent(point for line in lines for point in line.points), chart.unit)
    y, left, right = axes.linear(ticks, bottom, axes.HEAD), axes.gutter(ticks), chart_width - axes.MARGIN
    pitch = (right - left) / count
    x = periods.scale(count, left + pitch / 2, right - pitch / 2)
    values = list(shortened(chart.periods, max(pitch - 15, LEAST_LABEL)).values())
    shapes: list[Shape] = [
        axes.heading(chart.axis, chart_width),
        *axes.y_axis(y, left, right),
        *periods.axis(values, x, bottom, chart_width),
        axes.centred(cut(chart.setting, right - left), (left + right) / 2, bottom + 37, chart_width),
    ]
    dodge = min(2 * history.DODGE, pitch / 2 / len(lines))
    for at, (line, style) in enumerate(zip(lines, styles, strict=True)):
        aside = dodge * (at - (len(lines) - 1) / 2)
        path = history.Path(line, chart.periods, replace(x, start=x.start + aside, end=x.end + aside), y)
        shapes += [path.whiskers(style), Line(path.strokes, style.colour, width=2), style.marks(*path.places)]
    legend, height = labels.legend(styles, bottom + axes.FOOT, chart_width)
    if not lines[0].provider:
        return Drawing(bottom + axes.FOOT, shapes, chart_width)
    return Drawing(height, [*shapes, *legend], chart_width)
