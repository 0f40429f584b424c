"""How far each judge task has been checked against the user's own labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from bench.render.metric import Metric
from bench.render.report.board import Board
from bench.render.report.model import Note, Panel, Table, cells_in
from bench.render.report.wording import counted, listed


def labelled(board: Board, metric: Metric) -> Board | None:
    """Give the standings if the user has labelled any of them, and else the newest period that has labels."""
    boards = chain([board], map(board.in_period, reversed(board.set.all_periods)))
    return next((each for each in boards if each.estimate(metric).answers), None)


def agreement(board: Board, metric: Metric) -> Note:
    own = labelled(board, metric) or board
    cell, labels = own.cell(metric), counted(own.estimate(metric).answers, "label")
    when = "" if own is board else f" of {own.period}"
    return Note(f"For {metric.audits}, the judge agrees with {cell.text} ({cell.detail}) of your {labels}{when}.")


def with_agreement(board: Board, panels: Sequence[Panel]) -> list[Panel]:
    """Add each checked task's agreement to the first panel with a table of one of its metrics."""
    panels = list(panels)
    for checked in _checked(board):
        own = {each.name for each in board.set.metrics if checked.audits in (each.task, each.judged_by)}
        for at, panel in enumerate(panels):
            if any(
                cell.metric in own for block in panel.blocks if isinstance(block, Table) for cell in cells_in(block)
            ):
                panels[at] = replace(panel, blocks=[*panel.blocks, agreement(board, checked)])
                break
    return panels


def blocks(board: Board) -> Iterator[Note]:
    checked = _checked(board)
    yield from (agreement(board, metric) for metric in checked)
    by_a_model = [name for name, grading in board.set.plan.current_gradings.items() if grading.prompt]
    if unchecked := [name for name in by_a_model if all(name != metric.audits for metric in checked)]:
        how = "To draw a sample to label: askbench audit RUN --task NAME"
        yield Note(f"The judge is unchecked for {listed(unchecked, len(unchecked))}: nobody's labels were given. {how}")


def _checked(board: Board) -> list[Metric]:
    return [metric for metric in board.set.metrics if metric.audits and labelled(board, metric)]
