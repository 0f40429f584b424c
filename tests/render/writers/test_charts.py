import random
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest

from bench.render.report import wording
from bench.render.report.model import (
    ALL,
    Curve,
    HistoryChart,
    IntervalChart,
    LatencyChart,
    Point,
    Spot,
    TradeOffChart,
    Trend,
)
from bench.render.writers.charts import Charts
from bench.render.writers.charts.axes import round_ticks
from bench.render.writers.charts.colours import distance
from bench.render.writers.charts.labels import Box, box_of
from bench.render.writers.charts.lettering import shortened, width
from bench.render.writers.svg import INK, Area, Line, Marks, Text, inline, standalone
from tests.support.made_up import made_up_run

pytestmark = pytest.mark.heavy

HOSTILE = [
    "$a$ & $b",
    "<script>alert(1)</script>",
    "検索エンジン" * 9,
    "bell\x07\x00\ud800\n",
    "\x01",
    ' id="x" :#16202c',
]
LONG = [f"a_provider_with_a_long_name_{size}_and_the_same_long_ending" for size in ("small", "large")]


def names(count):
    kinds = ("exa", "tavily_basic", "sonar_pro", "brave", "linkup_deep")
    return [f"{kinds[at % 5]}{at // 5 or ''}" for at in range(count)]


def point(label, value, unit="rate"):
    top = {"rate": 1, "number": 10, "ms": 40_000, "usd": 0.01, "count": 30}[unit]
    low, high = max(0, value - 0.05) * top, min(1, value + 0.05) * top
    return Point(label, value * top, low, high, wording.quantity(value * top, unit))


def intervals(providers, rng, spread=1, unit="rate"):
    values = sorted((0.9 - 0.6 * spread * rng.random() for _ in providers), reverse=True)
    return IntervalChart("", "Accuracy", unit, [point(*pair, unit) for pair in zip(providers, values, strict=True)])


def trade_off(providers, rng, spread=1, unit="rate"):
    points = intervals(providers, rng, spread, unit).points
    prices = [0 if rng.random() < 0.15 else 5 * 30 ** (spread * rng.uniform(-1, 1)) for _ in points]
    spots = [Spot(one, prices[at], all(prices[at] < rival for rival in prices[:at])) for at, one in enumerate(points)]
    return TradeOffChart("", "Accuracy", unit, "Cost per 1,000 questions", "usd", spots)


def latency(providers, rng, spread=1, unit="ms"):
    curves = []
    for name in providers:
        middle = 7 + spread * rng.uniform(-2, 2)
        times = sorted(rng.lognormvariate(middle, 0.5 * spread) for _ in range(50))
        curves.append(Curve(name, [(ms, (at + 1) / 50) for at, ms in enumerate(times)], times[24], times[47]))
    return LatencyChart("", curves)


def history(providers, rng, spread=1, unit="rate", length=26):
    periods = [f"2026-{1 + at // 4:02}-{1 + 7 * (at % 4):02}" for at in range(length)]
    trends = []
    for name in providers:
        level = 0.85 - 0.6 * spread * rng.random()
        points = [point(period, level + spread * rng.uniform(-0.04, 0.04), unit) for period in periods]
        trends.append(Trend(name, points, [rng.choice(periods)]))
    return HistoryChart("", "Accuracy", unit, periods, trends)


every_kind = pytest.mark.parametrize("kind", [intervals, trade_off, latency, history])
both_widths = pytest.mark.parametrize("narrow", [False, True])
BLUE, ORANGE, GREEN = map(Charts("abc").colour, "abc")
WEEKS = ["2026-11-23", "2026-11-30", "2026-12-07", "2026-12-14", "2026-12-21"]


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def svg_of(kind, providers, narrow=False):
    return Charts(providers).svg(kind(providers, random.Random(1)), narrow)


def weekly(lines, periods=WEEKS, **options):
    """Make a history from each line's values, of which None is a period that it lacks."""
    trends = [
        Trend(name, [point(period, value) for period, value in zip(periods, values, strict=True) if value], [])
        for name, values in lines.items()
    ]
    return HistoryChart("", "Accuracy", "rate", periods, trends, **options)


def shapes(drawing, kind, colour=None):
    return [shape for shape in drawing.shapes if isinstance(shape, kind) and colour in (None, shape.colour)]


def written(drawing):
    return {text.text: text for text in shapes(drawing, Text)}


def line_of(drawing, colour):
    [line] = [line for line in shapes(drawing, Line, colour) if line.opacity == 1 and not line.dashed]
    return line


def marked(drawing, colour):
    return [place for marks in shapes(drawing, Marks, colour) for place in marks.places]


def assert_legible(drawing, providers):
    lettering, page = shapes(drawing, Text), Box(0, 0, drawing.width, drawing.height)
    assert set(providers) & set(names(25)) <= set(written(drawing))
    assert [text for text in lettering if not page.holds(box_of(text))] == []
    assert [(a, b) for a, b in combinations(lettering, 2) if box_of(a).overlaps(box_of(b))] == []
    marks = [Box(x - 4, y - 4, x + 4, y + 4) for x, y in marked(drawing, None)]
    assert all(map(page.holds, marks))
    assert [text for text in lettering if any(map(box_of(text).overlaps, marks))] == []


def any_providers(rng, seed):
    return rng.sample(names(25) + (LONG + HOSTILE) * (seed % 2), rng.choice([1, 2, 4, 6, 9, 25]))


def any_spread_and_unit(rng):
    return rng.choice([0, 0.01, 1]), rng.choice(["rate", "number", "ms", "usd", "count"])


@every_kind
@pytest.mark.parametrize("seed", range(30))
def test_every_provider_is_named_and_no_text_collides_or_is_clipped(kind, seed):
    rng = random.Random(seed)
    providers = any_providers(rng, seed)
    chart = kind(providers, rng, *any_spread_and_unit(rng))
    for narrow in (False, True):
        assert_legible(Charts(providers).drawing(chart, narrow), providers)


@pytest.mark.parametrize("seed", range(60))
def test_any_history_is_legible_and_labels_its_newest_period(seed):
    rng = random.Random(seed)
    lines = any_providers(rng, seed)
    chart = history(lines, rng, *any_spread_and_unit(rng), length=rng.choice([1, 2, 3, 8, 26]))
    trends = [replace(one, points=[p for p in one.points if rng.random() < 0.8] or one.points) for one in chart.trends]
    chart = replace(chart, trends=trends, brief=rng.random() < 0.5, subject=rng.choice(["", lines[-1]]))
    for narrow in (False, True):
        drawing = Charts([] if chart.subject else lines).drawing(chart, narrow)
        assert_legible(drawing, lines)
        assert wording.day(chart.periods[-1]) in written(drawing)


@pytest.mark.parametrize("kind", [trade_off, latency, history])
def test_a_chart_is_drawn_at_both_widths_with_text_of_12_pixels(kind):
    charts, chart = Charts(names(2)), kind(names(2), random.Random(1))
    svgs = [charts.svg(chart), charts.svg(chart, narrow=True), charts.svg(chart)]
    assert [ElementTree.fromstring(svg).get("width") for svg in svgs] == ["520", "300", "520"]
    assert re.findall(r"font-size\W+(\d+)", svgs[1]) == ["12"]


def contrast(*colours):
    def luminance(colour):
        channels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_every_provider_has_a_colour_of_its_own_that_shows_on_both_cards():
    colours = list(map(Charts(names(100)).colour, names(100)))
    assert len(set(colours)) == 100 and all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in colours)
    assert min(contrast(colour, card) for colour in colours for card in ("#ffffff", "#161b22")) >= 3
    assert distance("#000000", "#ffffff") == pytest.approx(1, abs=0.001)
    assert min(distance(*pair) for pair in combinations(colours[:8], 2)) > 0.13
    assert min(distance(*pair) for pair in combinations(colours[:40], 2)) > 0.06


def test_a_colour_needs_no_matplotlib():
    code = "import sys, bench.render.writers.charts as c; print(c.Charts('a').colour('a'), 'matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [BLUE, "False"]


@both_widths
def test_the_subject_is_thick_blue_bold_and_on_top_and_alone_has_a_band(narrow):
    chart = weekly({"Big": [0.7] * 5, "Acme": [0.5] * 5, "Small": [0.25] * 5}, subject="Acme", brief=True)
    drawing = Charts(["engine"]).drawing(chart, narrow)
    big, acme, small = (line_of(drawing, colour) for colour in (ORANGE, BLUE, GREEN))
    assert [line.strokes[0][-1][1] for line in (big, acme, small)] == [
        round(written(drawing)[name].y) for name in ("Big", "Acme", "Small")
    ]
    assert acme.width >= 2 * big.width and shapes(drawing, Line)[-1] == acme
    assert [name for name, text in written(drawing).items() if text.bold] == ["Acme"]
    assert [area.colour for area in shapes(drawing, Area)] == [BLUE]


def test_a_brief_history_has_only_lines_labels_and_rings():
    chart = weekly({"a": [0.7] * 5, "b": [0.3] * 5}, brief=True)
    chart = replace(chart, trends=[replace(chart.trends[0], changed=[WEEKS[2]]), chart.trends[1]])
    drawing = Charts("ab").drawing(chart)
    assert 210 <= drawing.height <= 230
    assert {text for text in written(drawing) if "%" not in text} == {"a", "b", "23 Nov", "21 Dec"}
    assert marked(drawing, None) == marked(drawing, INK) == [line_of(drawing, BLUE).strokes[0][2]]
    assert len(shapes(drawing, Line)) == 3 and not shapes(drawing, Area)  # The third is the grid.
    assert shapes(Charts("ab").drawing(weekly({ALL: [0.7] * 5}, brief=True)), Area)


def test_only_labels_that_crowd_each_other_have_leaders():
    drawing = Charts("abc").drawing(weekly({"a": [0.7] * 5, "b": [0.7] * 5, "c": [0.2] * 5}, brief=True))
    assert {line.colour for line in shapes(drawing, Line) if line.dashed} == {BLUE, ORANGE}


@both_widths
@pytest.mark.parametrize(("others", "brief"), [("", True), ("", False), ("bcdefg", False)])
def test_a_line_and_its_band_break_at_a_missing_period_and_a_lone_point_shows(others, brief, narrow):
    lines = {"a": [0.5, None, 0.6, 0.6, 0.7], **dict.fromkeys(others, [0.3] * 5)}
    drawing = Charts(list(lines)).drawing(weekly(lines, brief=brief), narrow)
    [lone], later = line_of(drawing, BLUE).strokes
    [band] = shapes(drawing, Area, BLUE)
    assert len(later) == 3 and lone in marked(drawing, BLUE)
    assert {x for x, _ in band.outline} == {x for x, _ in later}


@both_widths
@pytest.mark.parametrize("brief", [False, True])
def test_a_line_that_stops_early_is_not_led_to_the_newest_period(brief, narrow):
    drawing = Charts("ab").drawing(weekly({"a": [0.7] * 4 + [None], "b": [0.3] * 5}, brief=brief), narrow)
    end, text = line_of(drawing, BLUE).strokes[-1][-1], written(drawing)
    assert max(x for line in shapes(drawing, Line, BLUE) for stroke in line.strokes for x, _ in stroke) == end[0]
    assert end in marked(drawing, BLUE)
    assert text["a"].y == text["until 14 Dec"].y > text["21 Dec"].y > text["b"].y


@both_widths
@pytest.mark.parametrize(
    ("periods", "newest"),
    [
        (["2025-12-29", "2026-12-21"], "21 Dec"),
        (["2025-12-21", "2026-12-21"], "2026-12-21"),
        (["2025-12-14", "2026-12-21"], "2026-12-21"),
        (["21 Dec", "2026-12-21"], "2026-12-21"),
        (["2026-W51", "2026-W52"], "2026-W52"),
    ],
)
def test_a_period_keeps_its_year_where_the_day_would_mislead(periods, newest, narrow):
    for lines in ("a", "abcdefg"):
        drawing = Charts(lines).drawing(weekly(dict.fromkeys(lines, (0.5, 0.6)), periods), narrow)
        assert newest in written(drawing)
        assert_legible(drawing, [])


@both_widths
@pytest.mark.parametrize("count", [2, 25])
def test_the_latency_chart_uses_plain_words(count, narrow):
    words = set(written(Charts(names(count)).drawing(latency(names(count), random.Random(1)), narrow)))
    assert {"median", "95%"} <= words and not {"p50", "p95"} & words


@every_kind
def test_hostile_names_stay_text(kind):
    svg = svg_of(kind, HOSTILE)
    for shown in (standalone(svg, '"><script>'), inline(svg, '"><script>', "c1")):
        assert "<script" not in shown
        assert {"$a$ & $b", "<script>alert(1)</script>", "bell", 'id="x" :#16202c'} <= set(texts(shown))


@every_kind
@both_widths
def test_a_chart_of_25_is_small_themed_and_the_same_every_time(kind, narrow):
    svg = svg_of(kind, names(25), narrow)
    page = inline(svg, "", "c1")
    assert svg == svg_of(kind, names(25), narrow)
    assert len(page.encode()) < 27_000
    assert set(re.findall(r":(#\w{6})", page)) == set(map(Charts(names(25)).colour, names(25)))
    assert all(each in page for each in ("var(--ink,#16202c)", "var(--muted,#5b6675)", "var(--rule,#e3e7ec)"))
    assert set(re.findall(r'href="#([^"]+)', page)) == set(re.findall(r' id="(c1-[^"]+)', page))


@every_kind
def test_a_provider_keeps_its_colour_and_marker_when_others_are_absent(kind):
    drawing = Charts(names(4)).drawing(kind(names(4)[2:3], random.Random(1)))
    assert ("#009e73", "D") in {(one.colour, one.marker) for one in drawing.shapes if isinstance(one, Marks)}


def test_shortened_names_fit_and_stay_distinct():
    labels = shortened([*LONG, "x" * 80, "x" * 81, "x" * 82, "a b", "a\tb", *HOSTILE], 190)
    assert len(set(labels.values())) == len(labels)
    assert all(0 < width(label) <= 190 for label in labels.values())
    assert "small" in labels[LONG[0]] and "large" in labels[LONG[1]]


@pytest.mark.parametrize("prices", [(0, 5), (0, 0)])
def test_a_price_of_nothing_is_free(prices):
    spots = [Spot(Point(name, 0.5, None, None, "50%"), price, True) for name, price in zip("ab", prices, strict=True)]
    assert {"free", "a", "b"} <= set(
        texts(Charts("ab").svg(TradeOffChart("", "Accuracy", "rate", "Cost", "usd", spots)))
    )


def test_calls_that_took_no_time_have_a_place_on_the_log_scale():
    assert "0.0 ms" in texts(Charts("a").svg(LatencyChart("", [Curve("a", [(0, 1)], 0, 0)])))


def test_no_rate_axis_has_a_tick_at_75_percent():
    ranges = [(low / 100, high / 100) for low in range(60, 80) for high in range(low, 101)]
    assert not any("75%" in round_ticks(ends, "rate", most=7).values() for ends in ranges)


def test_threads_draw_the_same_chart_and_leave_matplotlib_as_it_was():
    alone = svg_of(intervals, names(2))
    with matplotlib.rc_context({"font.size": 30, "svg.fonttype": "path"}), ThreadPoolExecutor(4) as pool:
        before = dict(matplotlib.rcParams.copy()), list(warnings.filters)
        assert set(pool.map(svg_of, [intervals] * 12, [names(2)] * 12)) == {alone}
        assert (dict(matplotlib.rcParams.copy()), warnings.filters) == before


def test_a_report_draws_five_providers_in_five_colours_over_dated_weeks(user):
    for period in WEEKS[-2:]:
        made_up_run(user.home / period, "accuracy", names(5), 10, period=period)
    user("render --format md", *WEEKS[-2:])
    svgs = [path.read_text(encoding="utf-8") for path in (user.home / "site/charts").iterdir()]
    trend = next(svg for svg in svgs if "21 Dec" in texts(svg))
    assert {"14 Dec", *names(5)} <= set(texts(trend))
    assert all(colour in trend for colour in map(Charts(names(5)).colour, names(5)))
