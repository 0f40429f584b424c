"""All sets in little room: the site's index, and what a terminal shows after a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bench.files.runs.charges import ROLES, Bills
from bench.render.metric import Headline, Metric
from bench.render.operations import COST, LATENCY_P50
from bench.render.report import history, leaderboard, markets, news, statuses
from bench.render.report.alerts import alerts
from bench.render.report.board import Board
from bench.render.report.cautions import cautions
from bench.render.report.chapters import MORE_MEASURES
from bench.render.report.model import ALL, OVERVIEW, PROVIDER, Brief, Cell, Chapter, Column, Finding, Table, cells_in
from bench.render.report.timeline import Timeline
from bench.render.report.wording import DASH, counted, dollars, listed, maybe_billed

SET = Column("Set", numeric=False, names_row=True)


def index(boards: Sequence[Board], chapters: Sequence[Chapter]) -> Table:
    rows = [
        [_set_cell(chapter), *_score_and_change(board), _attention(board, boards)]
        for board, chapter in zip(boards, chapters, strict=True)
    ]
    columns = [
        SET,
        Column("Score", numeric=False),
        Column("Change", numeric=False),
        Column("Needs attention", numeric=False),
    ]
    return Table("A score is the best provider's, or a brand's on all engines, with its 95% interval.", columns, rows)


def _set_cell(chapter: Chapter) -> Cell:
    about = chapter.byline if chapter.title == chapter.heading else f"{chapter.title} · {chapter.byline}"
    return Cell(
        chapter.heading, "; ".join([*(each.text for each in _findings(chapter)), about]), f"set-{chapter.slug}.html"
    )


def _findings(chapter: Chapter) -> list[Finding]:
    return [block for panel in chapter.on(OVERVIEW) for block in panel.blocks if isinstance(block, Finding)]


def _score_and_change(board: Board) -> list[Cell]:
    if not (headline := board.set.lead):
        return [Cell(DASH, "not scored"), Cell(DASH)]
    leaders = board.contenders(headline)
    whose = None if board.set.is_pooled else (leaders or list(board.ranks(headline)))[0]
    if whose and not leaders:
        return [Cell(DASH, "no provider is ranked"), Cell(DASH)]
    who = whose or board.once(Timeline).everyone
    cell = board.cell(replace(headline.metric, sparse=False), whose, headline.slice)
    what = f"{headline.label} of {whose}" if whose else headline.label
    return [
        replace(cell, detail=f"{cell.detail}; {what}", spark=history.spark(board, who, headline)),
        news.change_cell(board, who, news.main_move(board, who, headline), headline),
    ]


def _attention(board: Board, boards: Sequence[Board]) -> Cell:
    said = news.failures(board)
    said += [
        f"{each.provider} is partial"
        for each in alerts(board)
        if each.kind == "partial" and each.provider not in board.outages
    ]
    if failing := [name for name in board.providers if name not in board.outages and board.fails_too_often(name)]:
        said.append(f"Many calls to {listed(failing, 3)} failed")
    if any(board.set.all_periods[-1] in other.set.periods[:-1] for other in boards):  # They were measured together.
        said.append(f"Not measured since {board.set.all_periods[-1]}")
    if headline := board.set.lead:
        said += news.movers(board, headline)
        if ungraded := board.estimate(headline.metric).ungraded:
            said.append(f"{counted(ungraded, 'answer')} not graded")
    return Cell(". ".join(said) + ".", tone="warning") if said else Cell("Nothing to note", tone="neutral")


def brief(boards: Sequence[Board], chapters: Sequence[Chapter]) -> Brief:
    findings, warnings = [], []
    for board, chapter in zip(boards, chapters, strict=True):
        prefix = f"{chapter.title}: " if boards[1:] else ""
        found = _findings(chapter)
        findings += [prefix + str(found[0]), *(each.text for each in found[1:] if not boards[1:])]
        notes = [
            *([chapter.notice] if chapter.notice else []),
            *(each for each in cautions(board) if each.warning or not boards[1:]),
        ]
        warnings += [prefix + text for text in (*_missing_scores(board), *(note.text for note in notes))]
    table = _of_all_sets(boards) if boards[1:] else _of_one_set(boards[0], chapters[0])
    needed = max(at for at, column in enumerate(table.columns, 1) if column.label in ("n", "Errors"))
    return Brief(findings, table, needed, warnings, _spend(boards))


def _missing_scores(board: Board) -> Iterator[str]:
    for providers, period, what in statuses.described(board.set, board.outages.items()):
        yield f"{providers} in {period}: {what.replace(' (', ', ', 1).removesuffix(')').rstrip('.')}."
    for name in (name for name in board.order if name not in board.outages):
        if board.set.lead and (cell := leaderboard.score_cell(board, board.set.lead, name)).value is None:
            yield f"{name} has no score: {cell.detail.rstrip('.')}."


def _of_one_set(board: Board, chapter: Chapter) -> Table:
    """The columns are in the order of their worth, as a narrow terminal drops the last ones."""
    lead = board.set.lead
    part = lead.slice if lead else "all"
    more = (block for panel in chapter.panels if panel.title == MORE_MEASURES for block in panel.blocks)
    own = {cell.metric for block in more for cell in cells_in(block)} | set(board.set.plan.set.metrics)
    names: Sequence[str | None] = board.with_all(board.order) if board.set.is_pooled else board.order
    columns = {leaderboard.provider_column(board): [_name(board, name) for name in names]}
    if lead and not board.set.is_pooled:
        columns = {Column("Rank"): [Cell(str(rank or DASH)) for rank in board.ranks(lead).values()], **columns}

    def add(*metrics: Metric, within: str = part) -> None:
        for metric in metrics:
            columns.setdefault(Column(metric.label), [_short(board, metric, name, within) for name in names])

    add(lead.metric if lead else LATENCY_P50)
    answers = (board.estimate(lead.metric if lead else LATENCY_P50, name, part).answers for name in names)
    columns[Column("n")] = list(map(leaderboard.count_cell, answers))
    if board.errors(None, part):
        columns[Column("Errors")] = [leaderboard.count_cell(board.errors(name, part)) for name in names]
    add(*(metric for metric in board.set.metrics if metric.name in own or metric.in_brief), within="all")
    add(*(each.metric for each in board.set.headlines if each.is_beside or (each.is_pooled and each.slice == part)))
    add(*(each for each in (COST, LATENCY_P50) if board.estimate(each).value is not None))
    return leaderboard.by_columns("", columns)


def _of_all_sets(boards: Sequence[Board]) -> Table:
    rows = []
    for board in boards:
        lead = board.set.lead or Headline(LATENCY_P50)
        for name in board.with_all(board.order) if board.set.is_pooled else board.order:
            counts = board.estimate(lead.metric, name, lead.slice).answers, board.errors(name, lead.slice)
            cells = [Cell(board.set.name), _name(board, name), _short(board, lead.metric, name, lead.slice)]
            rows.append([*cells, *map(leaderboard.count_cell, counts)])
    return Table("", [SET, PROVIDER, *map(Column, ("Score", "n", "Errors"))], rows)


def _name(board: Board, provider: str | None) -> Cell:
    return Cell(provider or ALL, tag=markets.tag(board, provider))


def _short(board: Board, metric: Metric, provider: str | None, part: str) -> Cell:
    if provider in board.outages and any(each.metric.name == metric.name for each in board.set.headlines):
        return Cell("failed")
    cell = board.cell(replace(metric, sparse=False), provider, part)
    interval = cell.detail.partition("; ")[0]
    return Cell(cell.text, interval if DASH in interval and metric.unit not in ("ms", "usd") else "")


def _spend(boards: Sequence[Board]) -> str:
    by_role = dict.fromkeys(ROLES, Bills())
    for (_, role), bills in (each for board in boards for each in board.set.spend.items()):
        by_role[role] = by_role[role] | bills
    total = by_role["provider"] | by_role["reader"] | by_role["judge"]
    paid = [
        f"{dollars(bills.usd)} to the {role}{'s' if role == 'provider' else ''}"
        for role, bills in by_role.items()
        if bills.usd
    ]
    parts = [dollars(total.usd) + (f", of which {listed(paid)}" if paid[1:] else "")] if total.usd or not total else []
    parts += [counted(total.unpriced, "call") + " of unknown price"] if total.unpriced else []
    parts += [maybe_billed(total)] if total.unsure else []
    return f"Spent in all: {'; '.join(parts)}."
