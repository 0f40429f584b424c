"""The site: an overview, pages of answers, and the method."""

import itertools
import re
from collections.abc import Iterable, Iterator

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bench.bundled import bundled
from bench.files.output import File
from bench.render.report.model import Chapter, Chart, Report
from bench.render.writers.answer_html import answer_html, is_link
from bench.render.writers.charts import Charts
from bench.render.writers.plain import printable, without_controls
from bench.render.writers.svg import inline

PAGE_QUESTIONS = 25
PAGE_CHARS = 400_000


def files(report: Report, charts: Charts, *, downloads: bool) -> Iterator[File]:
    templates = _templates(report, charts, downloads)
    for name in ("index.html", "method.html"):
        yield name, [templates.get_template(name).render(root="", page=name)]
    yield "style.css", [templates.get_template("style.css").render()]
    for chapter in report.chapters:
        yield from _answer_pages(templates, chapter)


def _answer_pages(templates: Environment, chapter: Chapter) -> Iterator[File]:
    one = templates.get_template("question.html")
    pages = list(_paged(Markup(one.render(question=each, number=n)) for n, each in enumerate(chapter.questions(), 1)))
    for number, questions in enumerate(pages, 1):
        html = templates.get_template("answers.html").render(
            root="../",
            page=chapter.slug,
            chapter=chapter,
            questions=questions,
            number=number,
            pages=len(pages),
        )
        yield f"answers/{chapter.slug}-{number}.html", [html]


def _paged(questions: Iterable[Markup]) -> Iterator[list[Markup]]:
    page: list[Markup] = []
    for question in questions:
        if page and (len(page) == PAGE_QUESTIONS or sum(map(len, page)) + len(question) > PAGE_CHARS):
            yield page
            page = []
        page.append(question)
    yield page


def _templates(report: Report, charts: Charts, downloads: bool) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(bundled("templates") / "site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: without_controls(value) if type(value) is str else value,
    )
    numbers = itertools.count(1)

    def chart_svg(chart: Chart) -> Markup:
        return Markup(inline(charts.svg(chart), printable(chart.caption), f"c{next(numbers)}"))

    templates.globals |= {"report": report, "downloads": downloads}
    templates.filters |= {
        "answer_html": answer_html,
        "chart_svg": chart_svg,
        "kind": lambda block: type(block).__name__,
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()).strip("-"),
    }
    templates.tests["link"] = is_link
    return templates
