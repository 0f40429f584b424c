"""What changed or failed, in the few words that an overview has room for."""

from collections.abc import Sequence

from bench.render.metric import Headline, Tone
from bench.render.report.board import Board
from bench.render.report.model import Cell, Column
from bench.render.report.timeline import Move, Since, Timeline, Who
from bench.render.report.wording import DASH, day, listed, signed, signed_interval, when

MOST_MOVES = 2
SINCE: tuple[Since, Since] = ("last", "first")


def sentence(board: Board, clauses: Sequence[str]) -> str:
    """Join these clauses, and what failed, into one sentence."""
    clauses = [*clauses, *failures(board)]
    return f"{', '.join(clauses[:-1])}{', and ' if clauses[1:] else ''}{clauses[-1]}." if clauses else ""


def failures(board: Board) -> list[str]:
    clauses = []
    for status, verb in (("failed", "failed"), ("partial", "mostly failed")):
        if failed := [
            name for name, each in board.outages.items() if (each.status, each.period) == (status, board.period)
        ]:
            who = "Every provider" if len(failed) == len(board.providers) > 1 else listed(failed, 3)
            clauses.append(f"{who} {verb} {when(board.period)}")
    return clauses


def movers(board: Board, headline: Headline) -> list[str]:
    """Give a clause for each of the providers that moved most since their last period."""
    moves = {name: move for name in board.providers if (move := last_move(board, name, headline)) and move.verdict}
    largest = sorted(moves, key=lambda name: -abs(moves[name].shift.difference or 0))
    clauses = [f"{name} {moved(board, name, moves[name], headline)}" for name in largest[:MOST_MOVES]]
    return [*clauses, f"{len(largest) - MOST_MOVES} more moved"] if largest[MOST_MOVES:] else clauses


def moved(board: Board, who: Who, move: Move, headline: Headline, verbs: Sequence[str] = ("fell", "rose")) -> str:
    """Say how a score moved, as in "fell 9 points since 14 Dec"."""
    verb = verbs[(move.shift.difference or 0) > 0]
    doubts = _doubts(board, who, move, headline)
    return f"{verb} {_size(move, headline)} since {day(move.since)}" + (f" ({', '.join(doubts)})" if doubts else "")


def last_move(board: Board, who: Who, headline: Headline) -> Move | None:
    """None where the figures are old, as their last move is no news."""
    is_old = who in board.carried_over or len(board.carried_over) == len(board.providers)
    return None if is_old else board.once(Timeline).moves(headline, "last").get(who)


def main_move(board: Board, who: Who, headline: Headline) -> Move | None:
    """Give the move since the last period; or since the first, if for the set's lead that is the surer one."""
    timeline, lead, last = board.once(Timeline), board.set.lead or headline, last_move(board, who, headline)
    sureness = [
        ("", "unconfirmed", "confirmed").index(move.verdict) if (move := timeline.moves(lead, since).get(who)) else 0
        for since in SINCE
    ]
    first = timeline.moves(headline, "first").get(who)
    return first if last and first and first.shift.questions and sureness[1] > sureness[0] else last


def change_cell(board: Board, who: Who, move: Move | None, headline: Headline, *, dated: bool = True) -> Cell:
    if move is None or move.shift.difference is None:
        return Cell(DASH, "nothing to compare with" if dated else "")
    shift, metric = move.shift, headline.metric
    since = [f"since {day(move.since)}"] if dated else []
    if not move.verdict:
        return Cell("no clear change", "; ".join([*since, *_only(move)]), value=0, tone="neutral")
    has_risen = move.shift.difference > 0
    tone: Tone = "good" if has_risen == metric.higher_is_better else "bad"
    details = [signed_interval(shift.low, shift.high, metric.unit), *since, *_doubts(board, who, move, headline)]
    text = f"{'▲' if has_risen else '▼'} {_size(move, headline)}"
    return Cell(text, "; ".join(details), value=shift.difference, tone=tone)


def change_column(board: Board, headline: Headline) -> dict[Column, list[Cell]]:
    """Give a leaderboard's column of changes, if anyone has an earlier period."""
    moves = {name: last_move(board, name, headline) for name in board.ranks(headline)}
    periods = {move.since for move in moves.values() if move and move.shift.difference is not None}
    if not periods:
        return {}
    column = Column("Last change" if len(periods) > 1 else f"Since {day(min(periods))}")
    return {column: [change_cell(board, name, move, headline, dated=len(periods) > 1) for name, move in moves.items()]}


def _size(move: Move, headline: Headline) -> str:
    unit = headline.metric.unit
    size = signed(abs(move.shift.difference or 0), unit).lstrip("+")
    return size if unit != "rate" else f"{size} point{'' if size == '1' else 's'}"


def _only(move: Move) -> list[str]:
    return [f"{listed(move.only, 2)} only"] if move.only else []


def _doubts(board: Board, who: Who, move: Move, headline: Headline) -> list[str]:
    timeline = board.once(Timeline)
    line = timeline.lines[who]
    later = line[[reading.period for reading in line].index(move.since) + 1 :]
    doubts = ["unconfirmed"] if move.verdict == "unconfirmed" else []
    doubts += _only(move)
    return [*doubts, "setup changed"] if any(timeline.changes_at(each, headline) for each in later) else doubts
