"""Won and lost: where the brand shows in only one of the last two periods, and what chance would give."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bench.jobs.visibility.questions import MOST_QUESTIONS, QUESTION
from bench.render.job import Scoring
from bench.render.report.board import Board
from bench.render.report.model import Block, Cell, Column, Note, Panel, Table
from bench.render.report.timeline import without_replays
from bench.render.report.wording import counted
from bench.render.results import by_question
from bench.render.stats.paired import flip_odds

UNLIKELY = 0.1  # The p of 3 of 3 against 0 of 3, which is the most that the usual three repeats can show.
COLUMNS = [QUESTION, *(Column(each, numeric=False) for each in ("Engine", "Change")), Column("Before"), Column("Now")]


class Flip(NamedTuple):
    p: float
    provider: str
    question: str
    before: Sequence[float]
    after: Sequence[float]


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    metric = scoring.headlines[0].metric.name
    flips, by_chance, unlikely_by_chance = [], 0.0, 0.0
    for provider, history in board.set.history.items():
        if len(history) < 2:
            continue
        before, after = (by_question(rows, metric) for rows in without_replays(history[-2].rows, history[-1].rows))
        for question in (each for each in after if each in before):
            p, one_sided = flip_odds(before[question], after[question])
            by_chance += one_sided
            unlikely_by_chance += one_sided if one_sided <= UNLIKELY else 0
            if any(before[question]) != any(after[question]):
                flips.append(Flip(p, provider, question, before[question], after[question]))
    if not flips:
        return
    flips.sort(key=lambda flip: flip.p)
    unlikely = [flip for flip in flips if flip.p <= UNLIKELY]
    text = (
        f"Between the last two periods, whether {board.set.subject} was {metric} at all changed in "
        f"{counted(len(flips), 'case')}. Chance alone would give about {by_chance:.0f}. "
    )
    if unlikely:
        text += f"Asking again would seldom explain {len(unlikely):,}, against {unlikely_by_chance:.1f} by chance."
    else:
        text += "Asking again could explain each of them."
    blocks: list[Block] = [Note(text)]
    blocks += _table(board, metric, unlikely, "Those that asking again would seldom explain, the strongest first.")
    blocks += _table(
        board, metric, flips[len(unlikely) :], "The strongest first.", "Those that asking again could explain"
    )
    yield Panel("Won and lost", blocks)


def _table(board: Board, metric: str, flips: Sequence[Flip], caption: str, folded: str = "") -> Iterator[Table]:
    rows = [
        [
            Cell(flip.question, link=board.link(flip.provider, question=flip.question)),
            Cell(flip.provider),
            Cell("won" if any(flip.after) else "lost"),
            Cell(f"{sum(flip.before):.0f} of {len(flip.before)}"),
            _now(board, flip, metric),
        ]
        for flip in flips[:MOST_QUESTIONS]
    ]
    if len(flips) > MOST_QUESTIONS:
        caption += f" These are {MOST_QUESTIONS} of {len(flips):,}; `export --to csv` has every answer."
    if rows:
        yield Table(caption, COLUMNS, rows, folded)


def _now(board: Board, flip: Flip, metric: str) -> Cell:
    hits, count = round(sum(flip.after)), len(flip.after)
    own = [row for row in board.by_question[flip.question] if row.key.provider == flip.provider]
    if count != len(by_question(own, metric)[flip.question]):
        return Cell(f"{hits} of {count}")  # A link would open the replayed answers too.
    link = board.link(flip.provider, question=flip.question, **{"yes" if hits else "no": metric})
    return Cell(f"{hits} of {count}", link=link, basis="" if hits else f"none of {counted(count, 'answer')}")
