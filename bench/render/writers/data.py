"""summary.json and scores.csv."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from bench.files.output import File
from bench.records import FORMAT
from bench.render.report.model import Report
from bench.render.writers.plain import without_controls


def files(report: Report) -> Iterator[File]:
    yield "summary.json", [_summary(report)]
    sheet = report.scores
    yield (
        "scores.csv",
        spreadsheet(sheet.columns, sheet.rows()),
    )


def _summary(report: Report) -> str:
    """A line for each entry, so that a diff shows which number moved."""
    lists = {"results": report.results, "comparisons": report.comparisons}
    parts = [f'"{name}": [\n' + ",\n".join(map(json.dumps, entries)) + "\n]" for name, entries in lists.items()]
    return f'{{"format": {FORMAT},\n' + ",\n".join(parts) + "}\n"


def spreadsheet(columns: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> Iterator[str]:
    """CSV that Excel opens as UTF-8, and in which no text becomes a formula."""
    line = io.StringIO()
    writer = csv.writer(line)

    def written(cells: Sequence[str | float | None]) -> str:
        line.seek(0)
        line.truncate()
        writer.writerow(map(_cell, cells))
        return line.getvalue()

    yield "\ufeff" + written(columns)
    yield from map(written, rows)


@lru_cache(maxsize=1024)  # Most cells repeat one just above.
def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        text = without_controls(value)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return "" if value is None else f"{value:.10g}"
