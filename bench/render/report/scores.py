"""A row for each answer, for spreadsheets."""

from collections.abc import Iterator, Sequence

from bench.render.metrics.metric import Metric
from bench.render.metrics.operations import LATENCY_P50, LATENCY_P95, REPORTED_LATENCY
from bench.render.report.board import Board
from bench.render.report.model import Sheet
from bench.render.rows import Missing, Row

FIRST_COLUMNS = (
    *("set", "question_id", "question", "group", "provider", "repeat"),
    *("error", "grade", "cited", "mentioned", "position", "stale", "miss", "flags"),
)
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

    def rows() -> Iterator[dict[str, str | float | None]]:
        for board in boards:
            ratios = [metric for metric in board.set.metrics if metric.per]
            for question in board.set.plan.set.questions:
                about = {"set": board.set.name, "question_id": question.id, "question": question.text}
                about |= {"group": question.group} | {carried[name]: text for name, text in question.extra.items()}
                yield from ({**about, **_scores(row, ratios)} for row in board.by_question.get(question.text, ()))

    return Sheet([*columns, *carried.values()], rows)


def _scores(row: Row, ratios: Sequence[Metric]) -> dict[str, str | float | None]:
    values = {name: None if isinstance(value, Missing) else value for name, value in row.values.items()}
    for metric in ratios:
        above, below = values[metric.name], values[metric.divisor]
        values[metric.name] = above / below if above is not None and below else None
    return {
        "provider": row.key.provider,
        "repeat": row.key.repeat,
        **{name: "; ".join(row.facts[name]) for name in FIRST_COLUMNS if name in row.facts},
        **{plain: values[name] for name, plain in PLAIN_NAMES.items()},
        **values,
    }
