"""One set's panels, sorted onto its pages. The overview takes only what can be read at a glance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench.render.metric import Headline, Metric
from bench.render.report import explorer, history, judges, leaderboard, markets, method
from bench.render.report.board import Board
from bench.render.report.cautions import cautions
from bench.render.report.model import (
    BREAKDOWN,
    HISTORY,
    OVERVIEW,
    Block,
    Chapter,
    Finding,
    HistoryChart,
    Items,
    Note,
    Page,
    Panel,
    Table,
    cells_in,
)
from bench.render.report.wording import counted, day
from bench.text.countries import country_name

MOST_WORDS = 480  # Of the overview's panels. Its header, tabs and charts' axes have about 100 more.
WORDS_PER_ROW = 4  # A row takes more of a screen than its words do.
MOST_CAUTION_WORDS = 110
MORE_MEASURES = "More measures"
NOTICES = {
    "demo": "A real measurement of askbench's own keyword searches on Python's docstrings, and of no vendor.",
    "invented": "An invented example: its brands, engines, answers and figures are all made up.",
}


def chapter(board: Board, max_answers: int) -> Chapter:
    scored, panels = board.set, list(_of_jobs(board))
    panels += _unplaced(board, panels)
    panels = judges.with_agreement(board, sorted(panels, key=lambda panel: panel.page.place))
    # The finding, the leaderboard and what is between them come first.
    wide = (at for at, panel in enumerate(panels) if at and not panel.is_half)
    opening = next((at for at in wide if not isinstance(panels[at].blocks[0], Finding)), 0) + 1
    panels[opening:opening] = _cautions(board)
    panels = sorted(_fitted(panels, opening), key=lambda panel: panel.page.place)
    purposes = (context.run.purpose for standing in board.standings.values() for context in standing.contexts)
    return Chapter(
        title=scored.name,
        slug=board.slug,
        heading=_heading(board),
        byline=_byline(board),
        notice=next((Note(NOTICES[purpose]) for purpose in purposes if purpose in NOTICES), None),
        panels=panels,
        method=list(method.sections(board)),
        explorer=partial(explorer.explorer, board, panels, max_answers),
    )


def _unplaced_metrics(board: Board, panels: Sequence[Panel]) -> list[Metric]:
    """Give the metrics that have values and that none of these panels shows, such as a plugin's."""
    shown = {cell.metric for panel in panels for block in panel.blocks for cell in cells_in(block)}
    unshown = (each for each in board.set.metrics if not each.optional and each.name not in shown)
    found = ((each, board.estimate(each)) for each in unshown)
    return [metric for metric, estimate in found if estimate.answers or estimate.ungraded or estimate.unknown]


def _of_jobs(board: Board) -> Iterator[Panel]:
    """Where two jobs have a leaderboard, the second leaves only its finding on the overview, and gets a page."""
    ranking = [scoring for scoring in board.set.scorings if scoring.headlines]
    for scoring in sorted(board.set.scorings, key=lambda each: (not each.job.comes_first, not each.headlines)):
        name = scoring.job.name
        own = Page(OVERVIEW.place + 1, name, name.capitalize()) if scoring in ranking[1:] else OVERVIEW
        for section in scoring.job.sections:
            for panel in (panel for panel in section.panels(board, scoring) if panel.blocks):
                if section.page != OVERVIEW or own == OVERVIEW:
                    yield replace(panel, page=section.page)
                elif isinstance(panel.blocks[0], Finding):
                    yield replace(panel, page=OVERVIEW, more=own)
                else:
                    yield replace(panel, page=own)


def _unplaced(board: Board, panels: Sequence[Panel]) -> Iterator[Panel]:
    if not (metrics := _unplaced_metrics(board, panels)):
        return
    caption = " ".join(f"{metric.label}: {metric.definition}" for metric in metrics if metric.definition)
    blocks: list[Block] = [leaderboard.plain_table(board, metrics, caption or "With 95% intervals.")]
    for metric in metrics:
        if ungraded := board.estimate(metric).ungraded:
            blocks.append(Note(f"{metric.label} leaves out {counted(ungraded, 'ungraded answer')}.", warning=True))
    yield Panel(MORE_MEASURES, blocks, OVERVIEW)
    yield from (
        replace(each, page=HISTORY) for metric in metrics for each in history.over_time(board, Headline(metric))
    )


def _cautions(board: Board) -> Iterator[Panel]:
    notes, shown = cautions(board), 1
    while shown < len(notes) and sum(map(_words, notes[: shown + 1])) <= MOST_CAUTION_WORDS:
        shown += 1
    if rest := notes[shown:]:
        pointer = Note(f"{BREAKDOWN.title} has {len(rest)} more.", warning=rest[0].warning)
        yield Panel("Read with care", [*notes[:shown], pointer], OVERVIEW, more=BREAKDOWN)
        yield Panel("More to read with care", rest, BREAKDOWN)
    elif notes:
        yield Panel("Read with care", notes, OVERVIEW)


def _fitted(panels: Sequence[Panel], opening: int) -> Iterator[Panel]:
    """Move what the overview has no room for to its subject's page. Findings, cautions and trends stay."""
    stays = [
        at < opening or isinstance(each.blocks[0], Finding | Note | HistoryChart) for at, each in enumerate(panels)
    ]
    sizes = [sum(map(_words, each.blocks)) if each.page == OVERVIEW else 0 for each in panels]
    room = MOST_WORDS - sum(size for size, is_fixed in zip(sizes, stays, strict=True) if is_fixed)
    for panel, size, is_fixed in zip(panels, sizes, stays, strict=True):
        if panel.page != OVERVIEW or is_fixed:
            yield panel
        elif size <= room:
            room -= size
            yield panel
        else:
            yield replace(panel, page=panel.more or BREAKDOWN, more=None)


def _words(block: Block) -> int:
    texts = [f"{cell.text} {cell.detail} {cell.tag}" for cell in cells_in(block)]
    if isinstance(block, Table):
        texts += [block.caption, *(f"{column.label} {column.hint}" for column in block.columns)]
    elif isinstance(block, Finding):
        texts.append(str(block))
    elif isinstance(block, Note):
        texts.append(block.text)
    elif isinstance(block, Items):
        texts += [f"{item.title} {item.text}" for item in block.items]
    rows = len(block.rows) if isinstance(block, Table) else 0
    return sum(len(text.split()) for text in texts) + WORDS_PER_ROW * rows


def _heading(board: Board) -> str:
    scored = board.set
    if not scored.is_pooled:
        return scored.name
    where = f": {country_name(scored.market)}" if scored.market and board.sets_shown > 1 else ""
    return f"{scored.subject} in AI answers{where}"


def _byline(board: Board) -> str:
    rows, scored = board.rows(), board.set
    repeats = max((row.key.repeat for row in rows), default=1)
    questions = counted(len({row.key.question for row in rows}), "question")
    times = {1: "", 2: ", asked twice"}.get(repeats, f", asked {repeats} times")
    parts = [
        "" if scored.name.endswith(f"({scored.market})") else markets.label(board),
        day(board.period, year=True),
        questions + times,
        counted(len(board.providers), "engine" if scored.is_pooled else "provider"),
    ]
    return " · ".join(filter(None, parts))
