"""From a report to files and the terminal. Writers compute nothing."""

from collections.abc import Collection, Iterator
from pathlib import Path

from bench.files.output import File
from bench.render.report.model import Report
from bench.render.writers import data, markdown
from bench.render.writers.charts import Charts

FORMATS = {"html": "index.html", "md": "report.md", "json": "summary.json"}  # And the file to open first.


def site_files(report: Report, formats: Collection[str], templates: Path | None = None) -> Iterator[File]:
    charts = Charts(report.providers)
    if "html" in formats:
        from bench.render.writers import html

        yield from html.files(report, charts, templates, downloads="json" in formats)
    if "md" in formats:
        yield from markdown.files(report, charts)
    if "json" in formats:
        yield from data.files(report)
