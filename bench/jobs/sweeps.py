"""Score and cost along each setting of a sweep, whatever the set is scored on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bench.files.sweeps import spelled
from bench.records import Json
from bench.render.job import Job, Scoring, Section
from bench.render.metric import Headline
from bench.render.operations import COST
from bench.render.report import leaderboard
from bench.render.report.board import Board
from bench.render.report.model import TRADE_OFFS, Cell, Column, Note, Panel, Point, SweepChart, Table, Trend
from bench.render.report.wording import in_prose

UNSWEPT = "(as usual)"  # A setting that only another command swept.

Grid = Mapping[str, Mapping[str, str]]  # Each provider's value of each setting, as it is shown.


def _panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    by_base: defaultdict[str, dict[str, Mapping[str, Json]]] = defaultdict(dict)
    in_order = dict.fromkeys([*board.set.plan.providers, *board.providers])
    for name in (name for name in in_order if name in board.standings):
        if (variant := board.set.provider(name).variant) and variant.settings:
            by_base[variant.base][name] = variant.settings
    lead = board.set.lead
    cost = Headline(COST, lead.slice if lead else "all")
    flattered = [Note("The best of these was partly lucky. Confirm it on other questions.", True)] if lead else []
    for base, variants in by_base.items():
        axes = _axes(list(variants.values()))
        shown = {
            name: {setting: spelled(own[setting]) if setting in own else UNSWEPT for setting in axes}
            for name, own in variants.items()
        }
        grid = dict(sorted(shown.items(), key=lambda each: [axes[name].index(each[1][name]) for name in axes]))
        varied = {setting: values for setting, values in axes.items() if values[1:]}
        for setting in varied:
            for headline in filter(None, (lead, cost)):
                if lines := _lines(board, grid, headline, setting, [each for each in varied if each != setting]):
                    label = COST.label if headline is cost else headline.label
                    caption = f"{label} at each value of {setting}, with 95% intervals. The values are evenly spaced."
                    chart = SweepChart(caption, label, headline.metric.unit, varied[setting], lines, setting=setting)
                    yield Panel(f"{base}: {in_prose(label)} by {setting}", [chart], is_half=True)
        if varied:
            yield Panel(f"{base}: every setting", [_table(board, grid, list(axes), cost), *flattered])


def _axes(variants: Sequence[Mapping[str, Json]]) -> dict[str, list[str]]:
    """List each setting's values: numbers by size, and then the others in the order in which they were given."""
    axes = {}
    for setting in dict.fromkeys(name for own in variants for name in own):
        values = [own[setting] for own in variants if setting in own]
        values.sort(key=lambda value: (0, value) if type(value) in (int, float) else (1, 0))
        axes[setting] = list(dict.fromkeys(map(spelled, values)))
        if len(values) < len(variants):
            axes[setting].append(UNSWEPT)
    return axes


def _lines(board: Board, grid: Grid, headline: Headline, setting: str, others: Sequence[str]) -> list[Trend]:
    """Give one line for each combination of the other settings."""
    points = {point.label: point for point in leaderboard.points(board, headline)}
    lines: defaultdict[str, list[Point]] = defaultdict(list)
    for name, values in grid.items():
        if name in points:
            line = ", ".join(f"{other} {values[other]}" for other in others)
            lines[line].append(replace(points[name], label=values[setting]))
    return [Trend(line, own, ()) for line, own in lines.items()]


def _table(board: Board, grid: Grid, settings: Sequence[str], cost: Headline) -> Table:
    columns = {
        Column(setting, numeric=False, names_row=setting == settings[0]): [Cell(own[setting]) for own in grid.values()]
        for setting in settings
    }
    if lead := board.set.lead:
        columns[Column(lead.label)] = [replace(leaderboard.score_cell(board, lead, name), bar=None) for name in grid]
        counts = (board.estimate(lead.metric, name, lead.slice).questions for name in grid)
        columns[Column("Questions")] = list(map(leaderboard.count_cell, counts))
    if any(errors := [board.errors(name, cost.slice) for name in grid]):
        columns[Column("Errors")] = list(map(leaderboard.count_cell, errors))
    columns[Column(COST.label)] = [board.cell(COST, name, cost.slice) for name in grid]
    return leaderboard.by_columns("Each row is one provider of the sweep, with 95% intervals.", columns)


JOB = Job(
    name="sweeps", metrics=lambda context: (), sections=(Section("sweeps", TRADE_OFFS, _panels),), comes_first=True
)
