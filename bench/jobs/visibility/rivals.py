"""The brand among its rivals. Every brand is counted in the same answers."""

from collections.abc import Iterator, Sequence

from bench.jobs.visibility.metrics import CITED, MENTIONED, NAMED_FIRST, SHARE_OF_VOICE, SLICES
from bench.render.job import Scoring
from bench.render.metric import Headline, Metric
from bench.render.report import history, leaderboard
from bench.render.report.board import Board
from bench.render.report.model import Block, Cell, Column, Note, Page, Panel, Table, Trend
from bench.render.report.timeline import Timeline
from bench.render.report.wording import DASH, listed, ordinal
from bench.render.results import compare_means, question_means

PAGE = Page(10, "rivals", "Rivals")
BRAND = Column("Brand", numeric=False, names_row=True)
MOST_AT_A_GLANCE = 6


def place(board: Board, headline: Headline) -> str:
    """End a sentence with the brand's place, as in ", third of 5 brands"."""
    brands = _ranked(board, headline)
    values = [board.estimate(metric, None, headline.slice).value for metric in brands.values()]
    own = board.estimate(headline.metric, None, headline.slice).value
    if len(brands) < 2 or not own:
        return ""
    return f", {'joint ' if values.count(own) > 1 else ''}{ordinal(values.index(own) + 1)} of {len(brands)} brands"


def at_a_glance(board: Board, headline: Headline) -> Iterator[Panel]:
    brands, part = _ranked(board, headline), headline.slice
    if len(brands) < 2:
        return
    values = [board.estimate(metric, None, part).value for metric in brands.values()]
    rows = []
    for name in _foremost(board, list(brands)):
        found = board.estimate(brands[name], None, part)
        share = leaderboard.with_bar(board.cell(brands[name], None, part), found, 1)
        number = values.index(found.value) + 1
        rows.append([Cell(str(number) if found.value else DASH, value=number), _name(board, name), share])
    columns = [Column("Place"), BRAND, Column(headline.metric.label, has_bars=True)]
    blocks: list[Block] = [Table("The small figures and the dark line give the 95% interval.", columns, rows)]
    if close := _too_close(board, brands, part):
        blocks.append(Note(f"{board.set.subject} is too close to call against {listed(close)}."))
    yield Panel(f"Who is {headline.metric.label.lower()}", blocks, is_half=True, more=PAGE)


def trends(board: Board, headline: Headline) -> list[Trend]:
    brands, who = _ranked(board, headline), board.once(Timeline).everyone
    lines = {
        name: history.trend(board, who, Headline(brands[name], headline.slice), as_standing=True)
        for name in _foremost(board, list(brands))
    }
    # What a ring marks holds for every brand, so one line has them.
    return [Trend(name, line.points, line.changed if name == board.set.subject else ()) for name, line in lines.items()]


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if SHARE_OF_VOICE not in scoring.metrics:
        why = "There is no share of voice: it needs brand_terms and competitors in the question file."
        yield Panel("Competitors", [Note(f"{why} Add them and render with --questions, which costs nothing.")])
        return
    shown = (MENTIONED, CITED, SHARE_OF_VOICE, NAMED_FIRST)
    for number, part in enumerate(part for part in SLICES if any(each.slice == part for each in scoring.headlines)):
        rows = [
            [_name(board, name), *(board.cell(_of_brands(board, metric)[name], None, part) for metric in shown)]
            for name in _ranked(board, Headline(MENTIONED, part)) or _of_brands(board, MENTIONED)
        ]
        table = Table("All engines together.", [BRAND, *(Column(each.label) for each in shown)], rows)
        yield Panel(f"Competitors on {part} questions", [table], address="" if number else "Competitors")


def _of_brands(board: Board, metric: Metric) -> dict[str, Metric]:
    own = (each for each in board.set.metrics if each.name.partition(":")[0] == metric.name)
    return {each.rival or board.set.subject: each for each in own}


def _ranked(board: Board, headline: Headline) -> dict[str, Metric]:
    """Give the brands that have a value, the highest first."""
    brands = _of_brands(board, headline.metric)
    values = {name: board.estimate(metric, None, headline.slice).value for name, metric in brands.items()}
    known = {name: value for name, value in values.items() if value is not None}
    return {name: brands[name] for name in sorted(known, key=lambda name: -known[name])}


def _foremost(board: Board, names: Sequence[str]) -> list[str]:
    """Give the first few brands, and the set's own wherever it stands."""
    rivals = [name for name in names if name != board.set.subject][: MOST_AT_A_GLANCE - 1]
    return [name for name in names if name in rivals or name == board.set.subject]


def _too_close(board: Board, brands: dict[str, Metric], part: str) -> list[str]:
    means = {name: question_means(board.rows(None, part), metric) for name, metric in brands.items()}
    pairs = [(board.set.subject, name) for name in means if name != board.set.subject]
    return [pair.b for pair in compare_means(means, MENTIONED, pairs) if not pair.clear]


def _name(board: Board, name: str) -> Cell:
    return Cell(name, is_subject=name == board.set.subject)
