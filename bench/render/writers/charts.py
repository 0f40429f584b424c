"""How each kind of chart is drawn."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from bench.render.metrics.metric import Unit
from bench.render.report.model import Chart, HistoryChart, IntervalChart
from bench.render.writers.plain import printable
from bench.render.writers.svg import INK, drawn

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# These four have a contrast of 3:1 on both themes. With seven markers they tell 28 providers apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
MARKERS = "osD^vPX"
LABEL_CHARS = 32


class Charts:
    """Draws each chart of a report once, for all the pages that show it."""

    def __init__(self, providers: Sequence[str]) -> None:
        self._looks = {
            name: {"color": COLOURS[at % len(COLOURS)], "marker": MARKERS[at % len(MARKERS)]}
            for at, name in enumerate(providers)
        }
        self._drawn: dict[int, str] = {}

    def svg(self, chart: Chart) -> str:
        if id(chart) not in self._drawn:
            self._drawn[id(chart)] = drawn(partial(DRAWERS[type(chart)], chart, self._looks))
        return self._drawn[id(chart)]


Looks = dict[str, dict[str, Any]]


def _intervals(chart: IntervalChart, looks: Looks, figure: "Figure") -> None:
    count = len(chart.points)
    figure.set_size_inches(4.6, 0.34 * count + 0.1)
    axes = figure.add_axes((0, 0, 1, 1))
    for at, point in enumerate(chart.points):
        look = looks[point.label]
        if point.low is not None and point.high is not None:
            axes.plot([point.low, point.high], [at, at], color=look["color"], linewidth=2, clip_on=False)
        axes.plot(point.value, at, markersize=7, clip_on=False, **look)
        axes.text(1.04, at, point.text, transform=axes.get_yaxis_transform(), va="center", fontweight="bold")
    axes.set_yticks(range(count), [_label(point.label) for point in chart.points], color=INK)
    axes.tick_params(axis="y", pad=8)
    axes.set_ylim(count - 0.4, -0.6)
    _scale(axes.xaxis, chart.axis, chart.unit)


def _history(chart: HistoryChart, looks: Looks, figure: "Figure") -> None:
    figure.set_size_inches(5, max(2.4, 0.2 * len(chart.trends)))
    axes = figure.add_axes((0, 0, 1, 1))
    for at, trend in enumerate(chart.trends):
        look = looks[trend.provider]
        aside = 0.25 * (at - (len(chart.trends) - 1) / 2) / len(chart.trends)  # So that no interval hides another.
        xs = [chart.periods.index(point.label) + aside for point in trend.points]
        axes.plot(xs, [point.value for point in trend.points], clip_on=False, **look)
        for x, point in zip(xs, trend.points, strict=True):
            if point.low is not None and point.high is not None:
                axes.plot([x, x], [point.low, point.high], color=look["color"], linewidth=1, alpha=0.6)
            if point.label in trend.changed:
                axes.plot(x, point.value, "o", markersize=13, color=INK, fillstyle="none", clip_on=False)
    ticks = range(len(chart.periods) - 1, -1, -(len(chart.periods) // 5 + 1))
    axes.set_xticks(ticks, [_label(chart.periods[at], 12) for at in ticks])
    axes.set_xlim(-0.4, len(chart.periods) - 0.6)
    _scale(axes.yaxis, chart.axis, chart.unit)
    _legend(figure, [trend.provider for trend in chart.trends], looks)


def _scale(axis: "Axis", label: str, unit: Unit) -> None:
    axis.set_label_text(label)
    axis.grid(True)
    if unit == "rate":
        axis.set_ticks([0, 0.2, 0.4, 0.6, 0.8, 1], ["0%", "20%", "40%", "60%", "80%", "100%"])
        axis.set_view_interval(0, 1, ignore=True)
        axis.axes.autoscale(False)


def _legend(figure: "Figure", providers: Sequence[str], looks: Looks) -> None:
    from matplotlib.lines import Line2D

    handles = [Line2D([], [], **looks[name]) for name in providers]
    figure.legend(handles, map(_label, providers), loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)


def _label(text: str, most: int = LABEL_CHARS) -> str:
    """Cut in the middle: names that share a start differ at the end."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


DRAWERS: dict[type, Any] = {IntervalChart: _intervals, HistoryChart: _history}
