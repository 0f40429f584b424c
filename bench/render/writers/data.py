"""Data as files: summary.json, spreadsheets and scripts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from bench.files.output import File
from bench.records import FORMAT, Json
from bench.render.report.model import Report
from bench.text.visible import without_controls


def files(report: Report) -> Iterator[File]:
    yield "summary.json", _summary(report)
    yield "scores.csv", spreadsheet(report.scores.columns, report.scores.rows())


def _summary(report: Report) -> Iterator[str]:
    """A line for each entry, so that a diff shows which number moved."""
    lists = {"results": report.results, "comparisons": report.comparisons, "history": report.history()}
    yield f'{{"format": {FORMAT}'
    for name, entries in {**lists, **report.lists()}.items():
        yield f',\n"{name}": [\n'
        for at, entry in enumerate(entries):
            yield f",\n{json.dumps(entry)}" if at else json.dumps(entry)
        yield "\n]"
    yield "}\n"


def script(target: str, data: Json) -> str:
    """Give data as a script, which a page on disk may load where it may not fetch."""
    return f"{target} = {json.dumps(data, separators=(',', ':'))};\n"


def spreadsheet(columns: Sequence[str], rows: Iterable[Sequence[Json]]) -> Iterator[str]:
    """CSV that Excel opens as UTF-8, and in which no text becomes a formula."""
    yield "\ufeff"
    for cells in chain([columns], rows):
        yield ",".join([_cell(" | ".join(each) if type(each) is list else each) for each in cells]) + "\r\n"


@lru_cache(maxsize=1024)  # Most cells repeat one just above, which is why they are quoted here and not by `csv`.
def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.10g}"
    text = without_controls(value)
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',"\n') else text
