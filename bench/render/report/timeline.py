"""A set's periods in a row: each provider's line and the line of all together, and how far each has moved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from bench.records import Json
from bench.render.metric import Headline
from bench.render.periods import Measurement, looks_of
from bench.render.report import method
from bench.render.report.board import Board
from bench.render.results import Estimate, Shift, shift
from bench.render.rows import Row
from bench.render.stats.paired import ALPHA, holm, is_unforeseen

MOST_PERIODS = 26  # The latest ones are shown.
FEWEST_EARLIER, MOST_EARLIER = 4, 12  # The periods from which the next is predicted.
PREDICTION_ALPHA = 0.01

Who = str | None  # A provider, or None for all together.
Since = Literal["last", "first"]


@dataclass(frozen=True)
class Reading:
    """One point of a line."""

    period: str
    measured: Mapping[str, Measurement]  # By provider.
    lacks: Sequence[str] = ()  # The providers that other points of its line have.


class Move(NamedTuple):
    since: str  # The earlier period.
    shift: Shift
    verdict: Literal["", "unconfirmed", "confirmed"]  # Empty where the paired test finds no change.
    only: Sequence[str]  # The providers that it rests on, where those are not all of its line.


class Timeline:
    def __init__(self, board: Board) -> None:
        self._board, self._moves = board, dict[tuple[Headline, Since], dict[Who, Move]]()
        history = {name: board.set.history[name] for name in board.order}
        self.lines: dict[Who, list[Reading]] = {
            name: [Reading(each.period, {name: each}) for each in own[-MOST_PERIODS:]] for name, own in history.items()
        }
        self._together = {
            period: measured for period in board.set.periods if (measured := self._counted(history, period))
        }
        shown = list(self._together.items())[-MOST_PERIODS:]
        if len(everyone := {name for _, measured in shown for name in measured}) > 1:
            self.lines[None] = [Reading(period, each, sorted(everyone - each.keys())) for period, each in shown]
        # What makes a provider's period unlike its last, each with the task that it concerns, if only one.
        self.changes = {
            (name, new.period): found
            for name, own in history.items()
            for old, new in pairwise(own[-MOST_PERIODS:])
            if (found := self._changes(name, old, new))
        }

    def _changes(self, provider: str, old: Measurement, new: Measurement) -> dict[str, str]:
        found = dict.fromkeys(method.changes(provider, old, new), "")
        found |= {f"what the judge is told for {task} changed": task for task in method.told_otherwise(old, new)}
        for scoring in self._board.set.scorings:
            found |= scoring.job.changes(self._board, old, new)
        return found

    def _counted(self, history: Mapping[str, Sequence[Measurement]], period: str) -> dict[str, Measurement]:
        found = ((name, each) for name, own in history.items() for each in own if each.period == period)
        return {name: each for name, each in found if each.status == "complete" or period == self._board.set.chosen}

    @property
    def everyone(self) -> Who:
        """The line of all together, or of the only provider that has one."""
        return None if None in self.lines else self._board.order[0]

    def estimate(self, who: Who, reading: Reading, headline: Headline) -> Estimate:
        board = self._board.in_period(reading.period, () if who else list(reading.measured))
        return board.estimate(headline.metric, who, headline.slice)

    def changes_at(self, reading: Reading, headline: Headline) -> list[str]:
        concerned = {"", headline.metric.task, headline.metric.judged_by, *headline.tasks}
        found = (self.changes.get((name, reading.period), {}) for name in reading.measured)
        return list(dict.fromkeys(change for each in found for change, task in each.items() if task in concerned))

    def moves(self, headline: Headline, since: Since) -> dict[Who, Move]:
        if (headline, since) not in self._moves:
            lines = {who: line for who, line in self.lines.items() if len(line) > (1 if since == "last" else 2)}
            starts = [line[-2 if since == "last" else 0] for line in lines.values()]
            shifts = [_shift(start, line[-1], headline) for start, line in zip(starts, lines.values(), strict=True)]
            found = zip(lines.items(), starts, shifts, holm([each.p for each in shifts]), strict=True)
            self._moves[headline, since] = {
                who: Move(
                    start.period,
                    moved,
                    self._verdict(line, headline, since, moved) if clear else "",
                    sorted(start.measured.keys() & line[-1].measured.keys()) if start.lacks or line[-1].lacks else (),
                )
                for (who, line), start, moved, clear in found
            }
        return self._moves[headline, since]

    def _verdict(
        self, line: Sequence[Reading], headline: Headline, since: Since, moved: Shift
    ) -> Literal["unconfirmed", "confirmed"]:
        """Engines wobble from day to day, so a clear change must also be more than earlier periods would predict."""
        *earlier, newest = line
        # A slow drift would widen the prediction from the latest periods, so it is judged by the first ones.
        earlier = earlier[-MOST_EARLIER:] if since == "last" else earlier[: max(FEWEST_EARLIER, len(line) // 2)]
        gaps = [gap for each in earlier if (gap := _shift(each, newest, headline).difference) is not None]
        if len(gaps) < FEWEST_EARLIER or sum(gaps) * (moved.difference or 0) <= 0:
            return "unconfirmed"
        watched = self._board.sets_shown * len(self.lines) * max(1, len(self._board.set.headlines))
        return "confirmed" if is_unforeseen(gaps, min(PREDICTION_ALPHA, ALPHA / watched)) else "unconfirmed"

    def results(self, *, groups: bool) -> Iterator[dict[str, Json]]:
        """Give every period's results. Those of all together pool only the providers that count in it, if any do."""
        for period in self._board.set.all_periods:
            own = self._board.in_period(period)
            together = self._board.in_period(period, list(self._together.get(period, ())))
            for board, who in [*((own, name) for name in own.providers), (together, None)]:
                slices = [part for part in board.slices if groups or ":" not in part]
                yield from board.results([who], slices)


def without_replays(*sides: Sequence[Row]) -> list[list[Row]]:
    """One call on both sides would agree with itself, and pass for a second measurement."""
    shared = set.intersection(*({row.call for row in side} for side in sides))
    return [[row for row in side if row.call not in shared] for side in sides]


def _shift(old: Reading, new: Reading, headline: Headline) -> Shift:
    before, after = [], []
    for name in old.measured.keys() & new.measured.keys():
        sides = old.measured[name], new.measured[name]
        if headline.metric.in_users_words and headline.metric.task in method.told_otherwise(*sides):
            continue  # It is another standard under the same name.
        edited = method.with_new_references(*sides)
        rows = (
            [row for row in side.rows if headline.slice in row.slices and row.key.question not in edited]
            for side in sides
        )
        earlier, later = without_replays(*rows)
        before += earlier
        after += later
    return shift(before, after, headline.metric, looks_of(*old.measured.values(), *new.measured.values()))
