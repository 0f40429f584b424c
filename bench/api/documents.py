"""The forms that `report` can take: Markdown, one page, a PDF of that page, or Slack's alerts."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from bench.api.options import ClientOptions
from bench.errors import UserError, unknown
from bench.files import logo, pdf
from bench.render.report.model import Report
from bench.render.writers import markdown, slack
from bench.render.writers.charts import Charts

Form = Literal["md", "html", "pdf", "slack"]
FORMS: dict[str, Form] = {".md": "md", ".markdown": "md", ".txt": "md", ".html": "html", ".htm": "html", ".pdf": "pdf"}


def form_of(path: Path | None, format: str | None) -> Form:
    if format is not None:
        if format != "slack":
            raise unknown("format", str(format), ["slack"])
        return "slack"
    if path and path.suffix.lower() not in FORMS:
        raise UserError(f"--out needs a file that ends in .md, .html or .pdf, not {path}. For a site, use `render`.")
    return FORMS[path.suffix.lower()] if path else "md"


def writer(form: Form, options: ClientOptions) -> Callable[[Report, Path | None], tuple[str, bytes]]:
    """Give the function from a report and the user's templates to its text, and to the bytes of its file."""
    if (options.logo or options.colour) and not (options.client and form in ("html", "pdf")):
        raise UserError("--logo and --colour are for a client's report. Add --client, and --out FILE.html or FILE.pdf.")
    if options.client and form == "slack":
        raise UserError("--client is a report, and --format slack only alerts. Leave one of them out.")
    picture = logo.data_address(options.logo) if options.logo else ""
    browser = pdf.find_browser() if form == "pdf" else ""

    def write(report: Report, templates: Path | None) -> tuple[str, bytes]:
        if form in ("md", "slack"):
            text = slack.alerts(report) if form == "slack" else markdown.text(report, {})
        else:
            from bench.render.writers import html

            charts = Charts(report.providers)
            if options.client:
                text = html.for_a_client(report, charts, templates, picture, options.colour)
            else:
                text = html.one_file(report, charts, templates)
        return text, pdf.printed(text, browser) if browser else text.encode(errors="replace")

    return write
