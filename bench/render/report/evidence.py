"""The answers behind the numbers: side by side for people, and a row each for spreadsheets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bench.records import Answer, Question
from bench.render.metrics.metric import Metric
from bench.render.metrics.operations import LATENCY_P50, LATENCY_P95, REPORTED_LATENCY
from bench.render.report import wording
from bench.render.report.board import Board
from bench.render.report.model import Sheet, ShownAnswer, ShownQuestion, ShownSource
from bench.render.rows import Missing, Row

SOURCE_CHARS = 200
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


def questions(board: Board) -> Iterator[ShownQuestion]:
    for question, rows in _by_question(board):
        answers = [_shown(board, row) for row in rows]
        yield ShownQuestion(question.id, question.text, question.group, question.references, answers)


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
            for question, of_question in _by_question(board):
                about = {"set": board.set.name, "question_id": question.id, "question": question.text}
                about |= {"group": question.group} | {carried[name]: text for name, text in question.extra.items()}
                yield from ({**about, **_scores(row, ratios)} for row in of_question)

    return Sheet([*columns, *carried.values()], rows)


def _by_question(board: Board) -> Iterator[tuple[Question, list[Row]]]:
    rows = defaultdict(list)
    for row in (row for provider in board.order for row in board.rows(provider)):
        rows[row.key.question].append(row)
    return ((question, rows[question.text]) for question in board.set.plan.set.questions if question.text in rows)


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


def _shown(board: Board, row: Row) -> ShownAnswer:
    answer, remarks = board.set.evidence(row)
    sources = [ShownSource(source.url, source.title, _start(source.text), source.cited) for source in answer.sources]
    return ShownAnswer(row.key.provider, row.key.repeat, answer.answer, sources, remarks, _footnote(answer))


def _start(text: str) -> str:
    return text if len(text) <= SOURCE_CHARS else text[:SOURCE_CHARS].rstrip() + "…"


def _footnote(answer: Answer) -> str:
    parts = [
        answer.model,
        None if answer.latency_ms is None else wording.duration(answer.latency_ms),
        wording.dollars(answer.cost_usd) if answer.cost_usd else None,
        answer.asked_at[:10],
    ]
    return " · ".join(filter(None, parts))
