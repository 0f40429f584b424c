"""Has it moved? Each period's own score, and the changes between periods on the questions that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bench.render.metric import Headline
from bench.render.report import wording
from bench.render.report.board import Board, estimate_cell, estimate_points
from bench.render.report.model import ALL, HISTORY, PROVIDER, Block, Cell, Column, HistoryChart, Panel, Table, Trend
from bench.render.report.timeline import MOST_PERIODS, Move, Since, Timeline, Who
from bench.render.report.wording import DASH, counted, listed

MOST_COLUMNS = 8  # The latest periods are listed.
MOST_LINES = 6  # Of the overview's chart.


def over_time(board: Board, headline: Headline, beside: Mapping[str, Headline] = {}) -> Iterator[Panel]:
    """Give a chart and a table for the headline, and a folded table for each one beside it."""
    if not has_trend(board, headline):
        return
    trends = [trend(board, who, headline) for who in board.once(Timeline).lines]
    caption = f"{headline.label} by period. A ring marks a point that lacks a provider, or where the setup changed."
    blocks: list[Block] = [chart(board, headline, trends, caption), _table(board, headline)]
    yield Panel(f"{headline.label} over time", [*blocks, *folded(board, beside)])


def at_a_glance(board: Board, headline: Headline, trends: Sequence[Trend] = (), subject: str = "") -> Iterator[Panel]:
    """Give the overview's chart: these lines, or else those of the best providers."""
    if not has_trend(board, headline):
        return
    trends = trends or [trend(board, provider, headline) for provider in list(board.ranks(headline))[:MOST_LINES]]
    periods = _periods(board)
    caption = f"{headline.metric.label} from {wording.day(periods[0])} to {wording.day(periods[-1])}."
    if not subject and len(trends) < len(board.providers):
        caption += f" These are the best {len(trends)} of {len(board.providers)}."
    if subject or len(trends) == 1:
        caption += " The band is the 95% interval."
    if any(each.changed for each in trends):
        caption += " A ring marks a missing provider or a changed setup."
    drawn = replace(chart(board, headline, trends, caption), subject=subject, brief=True)
    yield Panel(f"{headline.metric.label}, period by period", [drawn], is_half=True, more=HISTORY)


def chart(board: Board, headline: Headline, trends: Sequence[Trend], caption: str) -> HistoryChart:
    return HistoryChart(caption, headline.metric.label, headline.metric.unit, _periods(board), trends)


def trend(board: Board, who: Who, headline: Headline) -> Trend:
    timeline = board.once(Timeline)
    line = timeline.lines[who]
    points = estimate_points({each.period: timeline.estimate(who, each, headline) for each in line}, headline.metric)
    return Trend(
        who or ALL, points, [each.period for each in line if each.lacks or timeline.changes_at(each, headline)]
    )


def spark(board: Board, who: Who, headline: Headline) -> list[float | None]:
    values = {point.label: point.value for point in trend(board, who, headline).points}
    return [values.get(period) for period in _periods(board)] if len(values) > 1 else []


def folded(board: Board, titled: Mapping[str, Headline]) -> Iterator[Table]:
    for title, headline in titled.items():
        if has_trend(board, headline):
            yield replace(_table(board, headline), folded=f"{title} over time")


def has_trend(board: Board, headline: Headline) -> bool:
    timeline = board.once(Timeline)
    lines = ((who, line) for who, line in timeline.lines.items() if who and len(line) > 1)
    return any(timeline.estimate(who, each, headline).value is not None for who, line in lines for each in line[::-1])


def _periods(board: Board) -> list[str]:
    """Give the periods that have a point, and among and after them those in which a provider failed."""
    shown = {reading.period for line in board.once(Timeline).lines.values() for reading in line}
    measured = (each for own in board.set.measurements.values() for each in own)
    shown |= {each.period for each in measured if each.status in ("failed", "partial")}
    return [period for period in board.set.all_periods if period in shown]


def _table(board: Board, headline: Headline) -> Table:
    return table(board, PROVIDER, [(Cell(who or ALL), who, headline) for who in board.once(Timeline).lines])


def table(board: Board, heading: Column, lines: Sequence[tuple[Cell, Who, Headline]]) -> Table:
    """Give a row for each line: its name, its newest score, its changes, and its earlier scores."""
    timeline, every, first = board.once(Timeline), _periods(board), lines[0][2]
    newest, *earlier = every[::-1][:MOST_COLUMNS]  # The newest is the one that a phone has room for.
    changes: dict[str, Since] = {"Last change": "last"}
    if timeline.moves(first, "first"):
        changes["Since the first"] = "first"
    rows = [
        [
            name,
            _score_cell(board, who, newest, headline),
            *(_move_cell(timeline.moves(headline, since).get(who), headline) for since in changes.values()),
            *(_score_cell(board, who, period, headline) for period in earlier),
        ]
        for name, who, headline in lines
    ]
    hint = "points" if first.metric.unit == "rate" else ""
    caption = "Each period's own score, the newest first. A change is on the questions that its two periods share."
    if len(every) > MOST_COLUMNS:
        caption += f" The table has the last {MOST_COLUMNS} periods, and a chart up to {MOST_PERIODS} for each line."
    columns = [heading, Column(newest), *(Column(label, hint) for label in changes), *map(Column, earlier)]
    return Table(caption, columns, rows)


def _score_cell(board: Board, who: Who, period: str, headline: Headline) -> Cell:
    timeline = board.once(Timeline)
    reading = next((each for each in timeline.lines[who] if each.period == period), None)
    if reading is None:
        measured = (each for name, own in board.set.measurements.items() if who in (None, name) for each in own)
        statuses = {each.status for each in measured if each.period == period}
        return Cell(DASH, listed(sorted(statuses - {"complete"})) or ("left out" if statuses else "not run"))
    found = timeline.estimate(who, reading, headline)
    cell = estimate_cell(found, replace(headline.metric, sparse=found.value is not None))
    if all(each is board.standings[name] for name, each in reading.measured.items()):  # Only those are on the site.
        cell = board.linked(cell, headline.metric, list(reading.measured), headline.slice)
    marks = [f"without {listed(reading.lacks)}"] if reading.lacks else []
    marks += ["changed"] if timeline.changes_at(reading, headline) else []
    return replace(cell, detail="; ".join([cell.detail, *marks]), metric="")


def _move_cell(move: Move | None, headline: Headline) -> Cell:
    if move is None:
        return Cell(DASH)
    moved, unit = move.shift, headline.metric.unit
    if moved.difference is None:
        return Cell(DASH, f"nothing to compare with {move.since}")
    ends = wording.signed_interval(moved.low, moved.high, unit, moved.questions)
    detail = f"{ends}; {counted(moved.questions, 'question')} since {move.since}"
    detail += f"; {listed(move.only)} only" if move.only else ""
    text = f"{wording.signed(moved.difference, unit, moved.questions)} {move.verdict}"
    return Cell(text.strip(), detail, value=moved.difference)
