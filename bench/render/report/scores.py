"""A row for each answer, for spreadsheets."""

from collections.abc import Iterator, Sequence

from bench.render.metrics.metric import Metric
from bench.render.metrics.operations import LATENCY_P50, LATENCY_P95, REPORTED_LATENCY
from bench.render.report.board import Board
from bench.render.report.model import Sheet
from bench.render.rows import Row, column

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
    questions = (each for each in board.set.plan.set.questions if each.text in board.by_question)
    for question in questions:
        rows = board.by_question[question.text]
        about = [board.set.name, question.id, question.text, question.group]
        carried = [question.extra.get(name) for name in extras]
        found = [
            _values(metrics[name], rows) if name in metrics else _words(name, rows) for name in columns[len(ABOUT) :]
        ]
        for row, *cells in zip(rows, *found, strict=True):
            yield [*about, row.key.provider, row.key.repeat, *cells, *carried]


def _words(fact: str, rows: Sequence[Row]) -> list[str]:
    return ["; ".join(row.facts[fact]) if fact in row.facts else "" for row in rows]


def _values(metric: Metric, rows: Sequence[Row]) -> list[float | None]:
    values = column(rows, metric.name)
    if not metric.per:
        return values
    pairs = zip(values, column(rows, metric.divisor), strict=True)
    return [above / below if above is not None and below else None for above, below in pairs]
