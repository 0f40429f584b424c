"""The charts. A module for each kind lays it out as plain shapes, in pixels; `svg` draws them."""

from collections.abc import Sequence

from bench.render.report.model import Chart, HistoryChart, IntervalChart, LatencyChart, SweepChart, TradeOffChart
from bench.render.writers.charts import history, intervals, latency, sweep, trade_off
from bench.render.writers.charts.lettering import series_styles
from bench.render.writers.svg import NARROW, WIDE, Drawing, drawn


class Charts:
    """Draws each chart of a report once at each width, for all the pages that show it."""

    def __init__(self, providers: Sequence[str]) -> None:
        """Take the providers best first, so that the leaders get the colours that are easiest to tell apart."""
        self._styles = series_styles(providers)
        # The chart is held so that no other can take its id.
        self._drawn: dict[tuple[int, bool], tuple[Chart, str]] = {}

    def colour(self, provider: str) -> str:
        return self._styles[provider].colour

    def svg(self, chart: Chart, narrow: bool = False) -> str:
        key = id(chart), narrow
        if key not in self._drawn:
            self._drawn[key] = chart, drawn(self.drawing(chart, narrow))
        return self._drawn[key][1]

    def drawing(self, chart: Chart, narrow: bool = False) -> Drawing:
        """Lay out a chart for half a page, or for a phone. An interval chart is only for Markdown, and always wide."""
        chart_width = NARROW if narrow else WIDE
        match chart:
            case IntervalChart():
                return intervals.drawing(chart, self._styles)
            case TradeOffChart():
                return trade_off.drawing(chart, self._styles, chart_width)
            case LatencyChart():
                return latency.drawing(chart, self._styles, chart_width)
            case SweepChart():
                return sweep.drawing(chart, chart_width)
            case HistoryChart():
                return history.drawing(chart, self._styles, chart_width)
