"""The results as tables: scores.csv, and those of every period that `export --to csv` and the Python API give."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import partial

from bench.records import Json, Question, digest
from bench.render.job import JobTable
from bench.render.metric import Metric
from bench.render.operations import LATENCY_P50, LATENCY_P95, REPORTED_LATENCY
from bench.render.report.board import Board
from bench.render.report.model import Sheet
from bench.render.report.timeline import Timeline
from bench.render.results import Estimate
from bench.render.rows import Row, column
from bench.render.study import ScoredSet
from bench.text.dates import iso_date
from bench.text.links import site_of, web_link

ABOUT = ("set", "question_id", "question", "group", "provider", "repeat")
KEYS = ("answer_id", "set", "period", "question_id", "question", "group", "provider", "repeat")
OF_AN_ANSWER = ("slice", "asked_at", "model", "references", "answer", "error", "grade", "reason", "miss", "flags")
OF_A_RESULT = ("set", "period", "provider", "slice", "metric", *(each.name for each in fields(Estimate)), "status")
FIRST_COLUMNS = (*ABOUT, "error", "grade", "cited", "mentioned", "position", "stale", "miss", "flags")
# Of one answer there is no median, so a spreadsheet also gets these under a plainer name.
PLAIN_NAMES = {
    LATENCY_P50.name: "latency_ms",
    LATENCY_P95.name: "latency_ms",
    REPORTED_LATENCY.name: "reported_latency_ms",
}


def scores(boards: Sequence[Board]) -> Sheet:
    sets = [board.set for board in boards]
    columns = list(dict.fromkeys([*FIRST_COLUMNS, *_metric_columns(sets)]))
    carried = _carried(sets, columns)

    def rows() -> Iterator[list[str | float | None]]:
        for board in boards:
            yield from _lines(board, columns, list(carried))

    return Sheet([*columns, *carried.values()], rows)


def tables(sets: Sequence[ScoredSet], job_tables: Mapping[str, JobTable]) -> dict[str, Sheet]:
    """The sets must have been through `disclosed`. Every table but `results` begins with the same keys."""
    reasons = (f"{metric.task}_reason" for each in sets for metric in each.metrics if metric.task)
    columns = list(dict.fromkeys([*OF_AN_ANSWER, *_metric_columns(sets), *reasons]))
    carried = _carried(sets, [*KEYS, *columns])

    def answer(scored: ScoredSet, question: Question, row: Row) -> Iterator[list[Json]]:
        cells = _answer_cells(scored, question, row)
        yield [*map(cells.get, columns), *map(question.extra.get, carried)]

    def of_job(table: JobTable) -> Sheet:
        return _by_answer(sets, table.columns, lambda scored, question, row: table.lines(row))

    return {
        "answers": _by_answer(sets, [*columns, *carried.values()], answer),
        "sources": _by_answer(sets, ("rank", "url", "site", "title", "cited", "kind", "published"), _sources),
        **{name: of_job(table) for name, table in job_tables.items()},
        "results": Sheet(OF_A_RESULT, partial(_results, sets)),
    }


def _by_answer(
    sets: Sequence[ScoredSet],
    columns: Sequence[str],
    lines: Callable[[ScoredSet, Question, Row], Iterable[Sequence[Json]]],
) -> Sheet:
    def rows() -> Iterator[list[Json]]:
        for scored, period, board in _periods(sets):
            for question in scored.plan.set.questions:
                for row in board.by_question.get(question.text, ()):
                    provider, repeat = row.key.provider, row.key.repeat
                    name = "a" + digest([period, row.key])[:15]  # With a letter, or a spreadsheet may see a number.
                    keys = [name, scored.name, period, question.id, question.text, question.group, provider, repeat]
                    yield from ([*keys, *line] for line in lines(scored, question, row))

    return Sheet([*KEYS, *columns], rows)


def _periods(sets: Sequence[ScoredSet]) -> Iterator[tuple[ScoredSet, str, Board]]:
    return ((each, period, Board(each.in_period(period), "")) for each in sets for period in each.all_periods)


def _answer_cells(scored: ScoredSet, question: Question, row: Row) -> dict[str, Json]:
    answer, remarks, *_ = scored.evidence(row)
    values = {metric.name: _values(metric, [row])[0] for metric in scored.metrics}
    return {
        **values,
        **{plain: values[name] for name, plain in PLAIN_NAMES.items()},
        **{fact: _words(fact, [row])[0] or None for fact in ("error", "grade", "miss", "flags")},
        **{remark.column: remark.reason for remark in remarks if remark.column},
        "slice": next((part for part in row.slices if part != "all" and ":" not in part), None),
        "asked_at": answer.asked_at,
        "model": answer.model,
        "references": list(question.references),
        "answer": answer.answer,
    }


def _sources(scored: ScoredSet, question: Question, row: Row) -> Iterator[list[Json]]:
    evidence = scored.evidence(row)
    for rank, (source, kind) in enumerate(zip(evidence.answer.sources, evidence.source_kinds(), strict=True), 1):
        link = web_link(source.url)
        site = site_of(link.host) if link else source.title if scored.withheld else None  # A stand-in is its title.
        published = iso_date(source.published, evidence.answer.asked_at) or None
        yield [rank, source.url, site, source.title, source.cited, kind, published]


def _results(sets: Sequence[ScoredSet]) -> Iterator[list[Json]]:
    for scored in sets:
        yield from ([each[name] for name in OF_A_RESULT] for each in Timeline(Board(scored, "")).results(groups=True))


def _metric_columns(sets: Sequence[ScoredSet]) -> list[str]:
    names = [metric.name for each in sets for metric in each.metrics]
    return [*(PLAIN_NAMES[name] for name in names if name in PLAIN_NAMES), *names]


def _carried(sets: Sequence[ScoredSet], taken: Sequence[str]) -> dict[str, str]:
    """The question files' own columns, each with its name here."""
    extras = {name for each in sets for question in each.plan.set.questions for name in question.extra}
    carried: dict[str, str] = {}
    for name in sorted(extras):
        carried[name] = name
        while carried[name] in taken or carried[name] in extras - {name}:
            carried[name] = f"question_{carried[name]}"
    return carried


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
