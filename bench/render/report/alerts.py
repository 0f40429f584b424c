"""What a person should be told of the newest period: what failed, and which headline is confirmed to have moved."""

from collections.abc import Iterator

from bench.render.periods import Measurement
from bench.render.report import statuses
from bench.render.report.board import Board
from bench.render.report.model import ALL, Alert
from bench.render.report.timeline import Timeline
from bench.render.report.wording import counted, gap, in_prose, listed, quantity, signed_interval


def alerts(board: Board) -> Iterator[Alert]:
    scored = board.set

    def is_newest(measurement: Measurement) -> bool:
        return measurement.contexts[-1].run.period == scored.newest

    for provider, (*_, last) in scored.measurements.items():
        if is_newest(last) and (last.status == "failed" or last.status == "partial"):
            what = "failed" if last.status == "failed" else "is partial"
            text = f"{provider} {what} in {last.period} ({statuses.reason(scored, last)})."
            yield Alert(scored.name, provider, last.period, last.status, text)
    timeline = board.once(Timeline)
    for headline in scored.headlines:
        for who, (since, moved, verdict, only) in timeline.moves(headline, "last").items():
            reading, unit, count = timeline.lines[who][-1], headline.metric.unit, moved.questions
            # A line of all together that rests on one provider would only repeat that one's alert.
            if verdict == "confirmed" and len(only) != 1 and any(map(is_newest, reading.measured.values())):
                was, now = (quantity(each or 0, unit, count) for each in (moved.before, moved.after))
                ends = signed_interval(moved.low, moved.high, unit, count)
                name = who or (f"{listed(only)} together" if only else ALL)
                text = (
                    f"{name}: {in_prose(headline.label)} went from {was} in {since} to {now} in "
                    f"{reading.period} ({gap(moved.difference or 0, unit, count)}, {ends}, on "
                    f"{counted(count, 'question')}). The change is confirmed"
                )
                also = f", but {listed(changes)}" if (changes := timeline.changes_at(reading, headline)) else ""
                yield Alert(scored.name, who, reading.period, "change", f"{text}{also}.")
