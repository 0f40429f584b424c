"""Strong where, and against whom?"""

from collections.abc import Iterator
from dataclasses import replace

from bench.render.metrics.metric import Headline, Metric
from bench.render.report import wording
from bench.render.report.board import Board
from bench.render.report.leaderboard import PROVIDER
from bench.render.report.model import Cell, Column, Section, Table
from bench.render.stats.results import Comparison

MOST_GROUPS = 40


def by_group(board: Board, metric: Metric) -> Iterator[Section]:
    if len(board.groups) < 2:
        return
    sizes = {group: len({row.key.question for row in board.rows(None, f"group:{group}")}) for group in board.groups}
    largest = sorted(sizes, key=lambda group: -sizes[group])[:MOST_GROUPS]
    providers = board.order
    rows = [
        [
            Cell(group, wording.counted(sizes[group], "question"), board.link(None, f"group:{group}")),
            *(shaded(board.cell(metric, provider, f"group:{group}"), metric) for provider in providers),
        ]
        for group in board.groups
        if group in largest
    ]
    caption = f"{metric.label} in each group. Small groups have wide intervals: read those before the shades."
    if len(sizes) > MOST_GROUPS:
        caption += f" These are the largest {MOST_GROUPS} of {len(sizes):,} groups; summary.json has all."
    columns = [Column("Group", numeric=False, names_row=True), *map(Column, providers)]
    yield Section(f"{metric.label} by group", [Table(caption, columns, rows)])


def shaded(cell: Cell, metric: Metric) -> Cell:
    return cell if cell.value is None else replace(cell, shade=cell.value / metric.limits[1])


def head_to_head(board: Board, headline: Headline) -> Iterator[Section]:
    metric = headline.metric
    pairs = {(pair.a, pair.b): pair for each in board.comparisons(headline) for pair in (each, each.mirrored())}
    if not any(pair.questions for pair in pairs.values()):
        return
    providers = list(board.ranks(headline))
    most = max(pair.questions for pair in pairs.values())
    rows = [
        [Cell(a), *(Cell("") if a == b else gap_cell(pairs[a, b], metric, most) for b in providers)] for a in providers
    ]
    in_points = ", in points" * (metric.unit == "rate")
    caption = (
        f"The row's {wording.in_prose(metric.label)} minus the column's{in_points}, on the "
        "questions that both answered. A gap marked ✓ is clear even with all the pairs looked at together."
    )
    yield Section(f"{metric.label} head to head", [Table(caption, [PROVIDER, *map(Column, providers)], rows)])


def gap_cell(pair: Comparison, metric: Metric, questions: int) -> Cell:
    """It gives its own number of questions where that is not the usual `questions`."""
    if pair.difference is None:
        return Cell(wording.DASH, "no question in common")
    ends = [wording.signed(end, metric.unit, pair.questions) for end in (pair.low, pair.high) if end is not None]
    detail = " to ".join(ends) or "too few for an interval"
    if pair.questions != questions:
        detail += f"; on {wording.counted(pair.questions, 'question')}"
    text = wording.signed(pair.difference, metric.unit, pair.questions)
    return Cell(f"{text} ✓" if pair.clear else text, detail, value=pair.difference)
