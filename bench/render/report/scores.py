"""A row for each answer, for spreadsheets."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from bench.render.metrics.metric import Metric
from bench.render.metrics.operations import LATENCY_P50, LATENCY_P95, REPORTED_LATENCY
from bench.render.report.board import Board
from bench.render.report.model import Sheet
from bench.render.rows import Row

ABOUT = ("set", "question_id", "question", "group", "provider", "repeat")
FIRST_COLUMNS = (*ABOUT, "error", "grade", "cited", "mentioned", "position", "stale", "miss", "flags")
# Of one answer there is no median, so a spreadsheet also gets these under a plainer name.
PLAIN_NAMES = {
    LATENCY_P50.name: "latency_ms",
    LATENCY_P95.name: "latency_ms",
    REPORTED_LATENCY.name: "reported_latency_ms",
}


def scores(boards: Sequence[Board]) -> Sheet:
    names = [metric.name for board in boards for metric in board.set.metrics]
    columns = list(
        dict.fromkeys([*FIRST_COLUMNS, *(PLAIN_NAMES[name] for name in names if name in PLAIN_NAMES), *names])
    )
    extras = {name: None for board in boards for question in board.set.plan.set.questions for name in question.extra}
    carried = {name: f"question_{name}" if name in columns else name for name in sorted(extras)}

    def rows() -> Iterator[list[str | float | None]]:
        for board in boards:
            yield from _lines(board, columns, list(carried))

    return Sheet([*columns, *carried.values()], rows)


def _lines(board: Board, columns: Sequence[str], extras: Sequence[str]) -> Iterator[list[str | float | None]]:
    metrics = {metric.name: metric for metric in board.set.metrics}
    metrics |= {plain: metrics[name] for name, plain in PLAIN_NAMES.items()}
    readers = [_reader(metrics[name]) if name in metrics else partial(_words, name) for name in columns[len(ABOUT) :]]
    for question in board.set.plan.set.questions:
        about = [board.set.name, question.id, question.text, question.group]
        carried = [question.extra.get(name) for name in extras]
        for row in board.by_question.get(question.text, ()):
            yield [*about, row.key.provider, row.key.repeat, *[read(row) for read in readers], *carried]


def _words(fact: str, row: Row) -> str:
    return "; ".join(row.facts.get(fact, ()))


def _reader(metric: Metric) -> Callable[[Row], float | None]:
    def value(row: Row) -> float | None:
        found = row.values[metric.name]
        return found if isinstance(found, float) else None

    def ratio(row: Row) -> float | None:
        above, below = row.values[metric.name], row.values[metric.divisor]
        return above / below if isinstance(above, float) and isinstance(below, float) and below else None

    return ratio if metric.per else value
