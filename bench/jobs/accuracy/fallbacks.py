"""Fallback pairs, from stored answers: ask one provider, and another only when the first gives up."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from bench.jobs.accuracy.metrics import END_TO_END
from bench.jobs.accuracy.rules import declines
from bench.records import NO_OVERVIEW, NO_READER, Json, digest
from bench.render.job import Scoring
from bench.render.metric import MEAN, MEDIAN, P95, RATE, Case, Estimator, Fact, Metric
from bench.render.operations import COST, LATENCY_P50, LATENCY_P95
from bench.render.report import wording
from bench.render.report.board import Board, estimate_cell
from bench.render.report.leaderboard import count_cell, metric_column
from bench.render.report.model import TRADE_OFFS, Block, Cell, Column, Finding, Note, Panel, Table
from bench.render.results import Estimate
from bench.render.rows import Missing, Row, Value
from bench.render.stats.estimates import ALPHA, Sample
from bench.render.stats.looks import at_each_look
from bench.render.stats.paired import Gap, paired

GAVE_UP, NO_TEXT = "gave up", "no text"
MOST_SHOWN = 10


def _gave_up(case: Case) -> tuple[str, ...]:
    """This reads only what a live system could see: never a reference or a verdict."""
    answer = case.answer
    if not case.question.references or answer.reader == NO_READER:
        return ()
    if answer.is_withheld or answer.failed_at("reader"):
        return (NO_TEXT,)
    return (GAVE_UP,) if answer.error or not answer.answer.strip() or declines(answer.answer) else ()


FACT = Fact("gave_up", _gave_up, "word", (GAVE_UP,))


class Attempt(NamedTuple):
    right: float | None  # None where it has no grade.
    gave_up: bool
    usd_per_1000: float | None  # None where it is not known.
    ms: float | None


Attempts = Mapping[int, Attempt]  # By the question's number.


class Pair(NamedTuple):
    first: str
    then: str
    attempts: Attempts  # Of the two together.
    accuracy: Estimate
    ceiling: Estimate


class Advice(NamedTuple):
    """The best pair on half of the questions, and how it did on the other half."""

    pair: Pair
    single: str  # The provider that came closest to it there.
    gain: Gap
    questions: int
    is_clear: bool


def _attempt(row: Row) -> Attempt | None:
    """None where we cannot tell whether it gave up: it has no reference, or no words that can be read."""
    said = row.facts.get(FACT.name, ())
    right = 0.0 if GAVE_UP in said and NO_OVERVIEW in row.facts.get("flags", ()) else row.values[END_TO_END.name]
    if right is Missing.NOT_APPLICABLE or NO_TEXT in said:
        return None
    spent = (_spent(row.values[metric.name]) for metric in (COST, LATENCY_P50))
    return Attempt(None if isinstance(right, Missing) else right, GAVE_UP in said, *spent)


def _spent(value: Value) -> float | None:
    """A failed call that names no price was not billed, and its time is not stored."""
    return 0.0 if value is Missing.ERROR else None if isinstance(value, Missing) else value


def _first_attempts(board: Board) -> dict[str, Attempts]:
    found: dict[str, Attempts] = {}
    for name in (name for name in board.providers if name not in board.outages):
        attempts = ((row, _attempt(row)) for row in board.rows(name) if row.key.repeat == 1)
        found[name] = {board.numbers[row.key.question]: each for row, each in attempts if each}
    return found


def in_turn(first: Attempt, then: Attempt) -> Attempt:
    if not first.gave_up:
        return first
    return Attempt(then.right, True, _sum(first.usd_per_1000, then.usd_per_1000), _sum(first.ms, then.ms))


def _sum(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else one + other


def _estimate(board: Board, values: Sequence[float | None], estimator: Estimator = RATE) -> Estimate:
    known = sorted(value for value in values if value is not None)
    if not known or len(known) < len(values):
        return Estimate(None, None, None, 0, 0, 0, 0, unknown=len(values) - len(known))
    value, low, high = estimator(Sample(known, [1] * len(known), known, at_each_look(ALPHA, board.looks)))
    return Estimate(value, low and max(0, low), high, len(known), len(known), 0, 0)


def _accuracy(board: Board, rights: Iterable[float | None]) -> Estimate:
    everything = list(rights)
    graded = [right for right in everything if right is not None]
    return replace(_estimate(board, graded), ungraded=len(everything) - len(graded))


def _either(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else max(one, other)


def _pairs(board: Board) -> list[Pair]:
    """Give every pair, on the questions that both were asked. The best come first, by their lower bounds."""
    attempts, pairs = board.once(_first_attempts), []
    for (first, ours), (then, theirs) in permutations(attempts.items(), 2):
        if shared := ours.keys() & theirs.keys():
            both = {at: in_turn(ours[at], theirs[at]) for at in shared}
            accuracy = _accuracy(board, (each.right for each in both.values()))
            ceiling = _accuracy(board, (_either(ours[at].right, theirs[at].right) for at in shared))
            pairs += [Pair(first, then, both, accuracy, ceiling)] if ceiling.questions else []
    return sorted(pairs, key=lambda pair: -(pair.accuracy.low or 0))


def _cost(board: Board, pair: Pair) -> Estimate:
    return _estimate(board, [each.usd_per_1000 for each in pair.attempts.values()], MEAN)


def _that_fall_back(board: Board) -> list[Pair]:
    return [pair for pair in board.once(_pairs) if any(each.gave_up for each in pair.attempts.values())]


def _advice(board: Board) -> Advice | None:
    """The best of many pairs is flattered by the questions that chose it, so it is tested on the others."""
    choosing = {at for at in board.numbers.values() if int(digest(at), 16) % 2}

    def promise(pair: Pair) -> tuple[float, float]:
        # The lower bound keeps a pair with few questions from winning by luck. A tie goes to the cheaper.
        own = [each for at, each in pair.attempts.items() if at in choosing]
        cost = _estimate(board, [each.usd_per_1000 for each in own], MEAN).value
        return _accuracy(board, (each.right for each in own)).low or 0, -(math.inf if cost is None else cost)

    if not (pairs := board.once(_that_fall_back)):
        return None
    best, tests = max(sorted(pairs, key=lambda pair: pair[:2]), key=promise), []
    for name, own in board.once(_first_attempts).items():
        rights = ((best.attempts[at].right, own[at].right) for at in (best.attempts.keys() & own.keys()) - choosing)
        if gains := [ours - theirs for ours, theirs in rights if ours is not None and theirs is not None]:
            tests.append((name, paired(gains, padded=True, looks=board.looks), len(gains)))
    if not tests:
        return None
    is_clear = all((gain.low or 0) > 0 for _, gain, _ in tests)
    return Advice(best, *min(tests, key=lambda test: test[1].difference or 0), is_clear)


def entries(board: Board) -> Iterator[dict[str, Json]]:
    advice = board.once(_advice)
    for pair in board.once(_pairs):
        attempts = pair.attempts.values()
        yield {
            "first": pair.first,
            "then": pair.then,
            "value": pair.accuracy.value,
            "low": pair.accuracy.low,
            "high": pair.accuracy.high,
            "ceiling": pair.ceiling.value,
            "cost_per_1000_usd": _cost(board, pair).value,
            "latency_p50_ms": _estimate(board, [each.ms for each in attempts], MEDIAN).value,
            "questions": len(attempts),
            "fell_back": sum(each.gave_up for each in attempts),
            "recommended": bool(advice and advice.is_clear and advice.pair is pair),
        }


def _finding(advice: Advice) -> Finding:
    who = f"{advice.pair.first}, then {advice.pair.then}"
    if not advice.is_clear:
        return Finding("No fallback pair is clearly better than the best single provider.")
    gain, count = advice.gain, advice.questions
    size = wording.signed(gain.difference or 0, "rate", count).lstrip("+")
    return Finding(
        f"A fallback pays: {who}, is {size} points ({wording.signed_interval(gain.low, gain.high, 'rate', count)}) "
        f"ahead of {advice.single} alone, on the {count:,} questions that did not choose the pair."
    )


def recommendation(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if (advice := board.once(_advice)) and advice.is_clear:
        yield Panel("A fallback", [_finding(advice)], more=TRADE_OFFS)


def _row(board: Board, pair: Pair) -> list[Cell]:
    attempts = pair.attempts.values()
    fell_back, times = sum(each.gave_up for each in attempts), [each.ms for each in attempts]
    is_all = fell_back == sum(GAVE_UP in row.facts.get(FACT.name, ()) for row in board.rows(pair.first))

    def cell(found: Estimate, metric: Metric) -> Cell:
        shown = replace(estimate_cell(found, metric), metric="")  # It is no provider's value of that metric.
        return replace(shown, detail=f"{shown.detail}; {found.ungraded:,} ungraded") if found.ungraded else shown

    return [
        Cell(f"{pair.first}, then {pair.then}"),
        cell(pair.accuracy, END_TO_END),
        cell(_accuracy(board, (board.once(_first_attempts)[pair.first][at].right for at in pair.attempts)), END_TO_END),
        count_cell(fell_back, board.link(pair.first, verdict=GAVE_UP) if is_all else "", f"of {len(attempts):,}"),
        cell(_cost(board, pair), COST),
        cell(_estimate(board, times, MEDIAN), LATENCY_P50),
        cell(_estimate(board, times, P95), LATENCY_P95),
        cell(pair.ceiling, END_TO_END),
    ]


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    pairs = board.once(_that_fall_back)
    never = sorted({pair.first for pair in board.once(_pairs)} - {pair.first for pair in pairs})
    said = (
        f"{wording.listed(never)} always answered in the end, retries included, so a fallback would add nothing there."
        if never
        else ""
    )
    unneeded = [Note(said)] if never else []
    if not pairs:
        yield Panel("Fallback pairs", unneeded)
        return
    advice = board.once(_advice)
    shown = [pair for at, pair in enumerate(pairs) if at < MOST_SHOWN or (advice and pair is advice.pair)]
    columns = [
        Column("Pair", numeric=False, names_row=True),
        Column("Accuracy", "end to end"),
        Column("The first alone", "end to end"),
        Column("Second asked", "questions"),
        *(replace(metric_column(each), metric="") for each in (COST, LATENCY_P50, LATENCY_P95)),
        Column("Ceiling: either was right"),
    ]
    caption = (
        "The second is asked only when the first fails, finds nothing or declines. A failure counts as wrong, and its "
        "own time is not counted. No live system can reach the ceiling, since it cannot tell which answer is right."
    )
    blocks: list[Block] = [_finding(advice)] if advice else []
    blocks.append(Table(caption, columns, [_row(board, pair) for pair in shown]))
    if len(shown) < len(pairs):
        blocks.append(
            Note(
                f"These are the best of {len(pairs):,} pairs, so they look better than they are. summary.json has all."
            )
        )
    yield Panel("Fallback pairs", [*blocks, *unneeded])
