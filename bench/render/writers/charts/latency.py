"""The latency chart: the share of calls that ended within each time."""

from collections.abc import Iterator, Sequence

from bench.render.report import wording
from bench.render.report.model import Curve, LatencyChart
from bench.render.writers.charts import axes
from bench.render.writers.charts.lettering import KEY, SeriesStyle, SeriesStyles, refitted, widest, width
from bench.render.writers.svg import MUTED, NARROW, PAPER, RULE, XY, Drawing, Line, Marks, Shape, Text

SHARE = "Share of calls that ended within the time"
TIME = "Latency (log scale)"
TOGETHER = 6  # More curves than this are hard to follow where they cross, so each gets a row.
FIGURE = 64  # The width of the columns for the median and the 95th percentile.


def drawing(chart: LatencyChart, styles: SeriesStyles, chart_width: int) -> Drawing:
    together = len(chart.curves) <= TOGETHER
    table_width = chart_width if together else NARROW
    own = {curve.provider: styles[curve.provider] for curve in chart.curves}
    styles = refitted(own, table_width - 2 * axes.MARGIN - KEY - 2 * FIGURE)
    return (_together if together else _in_rows)(chart.curves, styles, chart_width)


def _together(curves: Sequence[Curve], styles: SeriesStyles, chart_width: int) -> Drawing:
    bottom = axes.HEAD + 180
    ticks = {share: wording.percent(share) for share in (0, 0.5, 0.95)}
    x, y = _times(curves, axes.gutter(ticks), chart_width), axes.Scale(0, 1, bottom, axes.HEAD, ticks)
    head = bottom + axes.FOOT + 16
    rows = [head + 20 * (at + 1) for at in range(len(curves))]
    shapes = [
        axes.heading(SHARE, chart_width),
        *axes.y_axis(y, x.start, x.end),
        *axes.x_axis(x, axes.HEAD, bottom, TIME, chart_width),
        *_table(curves, styles, head, rows, max(_table_end(styles), NARROW - axes.MARGIN)),
        *(Line([_stairs(curve, x, y)], styles[curve.provider].colour, width=2) for curve in curves),
        *(mark for curve in curves for mark in _percentiles(curve, styles[curve.provider], x, y)),
    ]
    return Drawing(max(rows, default=head) + 12, shapes, chart_width)


def _in_rows(curves: Sequence[Curve], styles: SeriesStyles, chart_width: int) -> Drawing:
    """Draw each curve beside its name and figures, or under them in a narrow chart."""
    stacked, top, rise = chart_width == NARROW, 44, 22
    row, table_end = (50, chart_width - axes.MARGIN) if stacked else (32, _table_end(styles))
    floors = [top + row * (at + 1) for at in range(len(curves))]
    x = _times(curves, axes.MARGIN + KEY if stacked else table_end + 20, chart_width)
    grid = [axes.crisp(x(at)) for at in x.ticks]
    shapes = [
        axes.heading("Share of calls, 0 to 100% in each row", chart_width),
        *axes.x_axis(x, floors[-1] if stacked else top, floors[-1], TIME, chart_width),
        Line([[(axes.MARGIN, floor + 0.5), (chart_width - axes.MARGIN, floor + 0.5)] for floor in floors], RULE),
        *_table(curves, styles, top - 10, [floor - row + (13 if stacked else 17) for floor in floors], table_end),
    ]
    if stacked:  # The grid must not run through the text between the curves.
        shapes.append(Line([[(at, floor - rise), (at, floor)] for at in grid for floor in floors], RULE))
    for curve, floor in zip(curves, floors, strict=True):
        style, y = styles[curve.provider], axes.Scale(0, 1, floor, floor - rise, {})
        shapes += [Line([_stairs(curve, x, y)], style.colour, width=1.5), *_percentiles(curve, style, x, y, 0.85)]
    return Drawing(floors[-1] + axes.FOOT, shapes, chart_width)


def _times(curves: Sequence[Curve], left: float, chart_width: int) -> axes.Scale:
    times = [ms for curve in curves for ms in (curve.p50, curve.p95, *(ms for ms, _ in curve.steps))]
    return axes.logarithmic(times, "ms", left, chart_width - 16)


def _stairs(curve: Curve, x: axes.Scale, y: axes.Scale) -> list[XY]:
    """List the corners of a step curve, in whole pixels, which are sharper and take fewer bytes."""
    corners: list[XY] = []
    level = round(y(0))
    for ms, share in curve.steps:
        corners += [(round(x(ms)), level), (round(x(ms)), level := round(y(share)))]
    return list(dict.fromkeys(corners))


def _percentiles(curve: Curve, style: SeriesStyle, x: axes.Scale, y: axes.Scale, scale: float = 1) -> list[Shape]:
    return [
        style.marks((x(curve.p50), y(0.5)), scale=scale),
        style.marks((x(curve.p95), y(0.95)), scale=scale, fill=PAPER),
    ]


def _table(
    curves: Sequence[Curve], styles: SeriesStyles, head: float, rows: Sequence[float], right: float
) -> Iterator[Shape]:
    """Draw the legend, with each curve's median and 95th percentile in figures."""
    for name, end, fill in (("median", right - FIGURE, MUTED), ("95%", right, PAPER)):
        yield Marks([(end - width(name) - 8, head)], MUTED, "o", 7, fill)
        yield Text(name, end, head, "right", MUTED)
    for curve, y in zip(curves, rows, strict=True):
        yield from styles[curve.provider].key(axes.MARGIN, y)
        yield Text(wording.duration(curve.p50), right - FIGURE, y, "right")
        yield Text(wording.duration(curve.p95), right, y, "right")


def _table_end(styles: SeriesStyles) -> float:
    return axes.MARGIN + KEY + widest(style.label for style in styles.values()) + 2 * FIGURE
