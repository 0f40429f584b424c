"""Strong where, and against whom?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from bench.render.metric import RATE, Headline, Metric
from bench.render.report import wording
from bench.render.report.board import BOTH, Board
from bench.render.report.filters import YES
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import PROVIDER, Block, Cell, Column, Note, Panel, Table
from bench.render.results import Comparison
from bench.render.stats.estimates import Z, rate
from bench.render.stats.power import consistency

MOST_GROUPS = 40


def by_group(board: Board, metric: Metric, within: Sequence[str] = ("all",), column: str = "group") -> Iterator[Panel]:
    """A group that has questions in several of the slices `within` gets a row for each."""
    groups = [part.removeprefix(f"{column}:") for part in board.slices if part.startswith(f"{column}:")]
    parts = {(group, part): f"{column}:{group}{BOTH}{part}" for group in groups for part in within}
    sizes = {name: len({row.key.question for row in board.rows(None, part)}) for name, part in parts.items()}
    largest = sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name])
    if len(groups) < (2 if column == "group" else 1):
        return
    providers = board.order
    rows = []
    for group, part in sorted(largest[:MOST_GROUPS], key=lambda name: (within.index(name[1]), name)):
        size = wording.counted(sizes[group, part], "question" if part == "all" else f"{part} question")
        cells = (shaded(board.cell(metric, provider, parts[group, part]), metric) for provider in providers)
        rows.append([Cell(group, size, board.link(None, parts[group, part])), *cells])
    caption = f"{metric.label} in each group. Small groups have wide intervals: read those before the shades."
    if len(largest) > MOST_GROUPS:
        caption += f" These are the largest {MOST_GROUPS} of {len(largest):,} groups; summary.json has all."
    columns = [Column(column[0].upper() + column[1:], numeric=False, names_row=True), *_dated(board, providers)]
    yield Panel(f"{metric.label} by {column}", [Table(caption, columns, rows)])


def by_columns(board: Board) -> Iterator[Panel]:
    """Break each headline down by the columns that the user asked for."""
    for column in dict.fromkeys(part.partition(":")[0] for part in board.slices if ":" in part):
        for metric in dict.fromkeys(each.metric for each in board.set.headlines if column != "group"):
            within = [each.slice for each in board.set.headlines if each.metric == metric]
            yield from by_group(board, metric, within, column)


def _dated(board: Board, providers: Sequence[str]) -> list[Column]:
    return [Column(provider, board.as_of(provider)) for provider in providers]


def repeats(board: Board, metric: Metric) -> Iterator[Panel]:
    rows, narrowings = [], []
    for provider in board.order if metric.estimator is RATE else ():
        repeated = [values for values in board.values(metric, provider).values() if len(values) > 1]
        if not repeated:
            continue
        split = rate([[float(len(set(values)) > 1)] for values in repeated])
        spread = wording.interval(split.low, split.high, "rate", len(repeated))
        share = Cell(wording.percent(split.value, len(repeated)), spread, value=split.value)
        if answers := sum(len(values) for values in repeated if len(set(values)) > 1):
            link = board.link(provider, has=metric.name, split=metric.name)
            share = replace(share, link=link, basis=wording.counted(answers, "answer"))
        cells = [Cell(wording.DASH)] * 2
        if (found := consistency(repeated)) and found.icc is not None:
            cells = [
                Cell(f"{found.icc:.2f}", value=found.icc),
                Cell(f"±{Z * found.noise * 100:.0f}", value=found.noise),
            ]
            narrowings.append(found.narrowing())
        rows.append([Cell(provider), share, count_cell(len(repeated)), *cells])
    caption = (
        f"The share of questions whose repeats did not agree on “{wording.in_prose(metric.label)}”. Likeness is "
        "1 where repeats always agree, and near or below 0 where they agree only by chance. "
        "Noise is how far these very questions could move if asked again."
    )
    columns = [PROVIDER, Column("Disagree"), Column("Questions"), Column("Likeness"), Column("Noise", "points")]
    blocks: list[Block] = [Table(caption, columns, rows)]
    if narrowings:
        gain = fmean(narrowings)
        advice = (
            "Buy more questions, not repeats" if gain < 0.2 else "More repeats help nearly as much as more questions"
        )
        blocks.append(
            Note(f"{advice}: doubling questions narrows an interval by 29%, and doubling repeats by {gain:.0%}.")
        )
    if rows:
        yield Panel("How often repeats disagree", blocks)


def shaded(cell: Cell, metric: Metric) -> Cell:
    return cell if cell.value is None else replace(cell, shade=cell.value / metric.limits[1])


def head_to_head(board: Board, headline: Headline) -> Iterator[Panel]:
    metric = headline.metric
    pairs = {(pair.a, pair.b): pair for each in board.comparisons(headline) for pair in (each, each.mirrored())}
    if not any(pair.questions for pair in pairs.values()):
        return
    providers = list(board.ranks(headline))
    most = max(pair.questions for pair in pairs.values())

    def cell(a: str, b: str) -> Cell:
        return Cell("") if a == b else of_pair(board, gap_cell(pairs[a, b], metric, most), headline, a, b)

    rows = [[Cell(a), *(cell(a, b) for b in providers)] for a in providers]
    in_points = ", in points" if metric.unit == "rate" else ""
    caption = (
        f"The row's {wording.in_prose(metric.label)} minus the column's{in_points}, on the "
        "questions that both answered. A gap marked ✓ is clear even with all the pairs looked at together."
    )
    yield Panel(f"{headline.label} head to head", [Table(caption, [PROVIDER, *_dated(board, providers)], rows)])


def of_pair(board: Board, cell: Cell, headline: Headline, a: str, b: str) -> Cell:
    """Link a comparison to both providers' answers to the questions on which both have a value."""
    one, other = (board.values(headline.metric, name, headline.slice) for name in (a, b))
    answers = sum(len(one[question]) + len(other[question]) for question in one.keys() & other.keys())
    link = board.link([a, b], headline.slice, has=headline.metric.name, paired=YES)
    return replace(cell, link=link, basis=wording.counted(answers, "answer")) if answers else cell


def gap_cell(pair: Comparison, metric: Metric, questions: int) -> Cell:
    """It gives its own number of questions where that is not the usual `questions`."""
    if pair.difference is None:
        return Cell(wording.DASH, "no question in common")
    detail = wording.signed_interval(pair.low, pair.high, metric.unit, pair.questions)
    if pair.questions != questions:
        detail += f"; on {wording.counted(pair.questions, 'question')}"
    text = wording.signed(pair.difference, metric.unit, pair.questions)
    return Cell(f"{text} ✓" if pair.clear else text, detail, value=pair.difference)
