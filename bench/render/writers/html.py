"""The site: each set's overview, subjects and answers, and the method. Or, without the answers, one file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from bench.files.output import File
from bench.render.report.model import OVERVIEW, Block, Chapter, Column, Download, Page, Report, Sliders, Table
from bench.render.writers import classic, explorer_pages, plain, templating
from bench.render.writers.charts import Charts
from bench.render.writers.charts.colours import FIRST
from bench.render.writers.data import script, spreadsheet
from bench.text.visible import filter_value

LAYOUT = "site"
ASSETS = ("site.css", "tables.js", "explorer.js", "corrections.js", "sliders.js")
CHARS_PER_COLUMN = 9
WIDE_TABLE = 12  # With more columns than this, print turns the headings upright.
SPARK_WIDTH, SPARK_HEIGHT = 80, 26


def files(report: Report, charts: Charts, overrides: Path | None, *, downloads: bool) -> Iterator[File]:
    folders = templating.folders(LAYOUT, overrides)
    if overrides and classic.is_wanted(overrides):
        yield from classic.files(report, charts, overrides, downloads=downloads)
        return
    with _templates(report, charts, folders) as templates:
        only = _only_chapter(report)
        if only:
            yield "index.html", [_page(templates, report, only, OVERVIEW)]
        else:
            moved = {id: page for chapter in report.chapters for id, page in _anchors(report, chapter).items()}
            yield "index.html", [templates.get_template("sets.html").render(tab="All sets", moved=moved)]
        for chapter in report.chapters:
            for page in chapter.pages:
                yield _file_name(chapter, page), [_page(templates, report, chapter, page)]
            yield from explorer_pages.files(templates, chapter)
            yield from _attachments(chapter)
        about = templates.get_template("about.html")
        yield "method.html", [about.render(chapter=only, title="Method", tab="Method", downloads=downloads)]
    yield from ((name, [templating.asset(name, folders)]) for name in ASSETS)
    yield ".nojekyll", []


def one_file(report: Report, charts: Charts, overrides: Path | None) -> str:
    folders = templating.folders(LAYOUT, overrides)
    if overrides and classic.is_wanted(overrides):
        return classic.one_file(report, charts, overrides)
    with _templates(report, charts, folders) as templates:
        templates.globals |= {"linked": False}
        style = Markup(templating.asset("site.css", folders))
        return templates.get_template("one_file.html").render(chapter=_only_chapter(report), style=style)


def for_a_client(report: Report, charts: Charts, overrides: Path | None, logo: str, colour: str) -> str:
    folders = templating.folders(LAYOUT, overrides)
    with _templates(report, charts, folders) as templates:
        templates.globals |= {"linked": False}
        style = Markup("".join(templating.asset(name, folders) for name in ("site.css", "client.css")))
        html = templates.get_template("client.html").render(style=style, logo=logo, colour=colour or FIRST[0])
    return html.replace(f":{FIRST[0]}", f":{colour}") if colour else html  # The brand's own line in the chart.


def fragment(blocks: Sequence[Block]) -> str:
    """For a notebook, which has its own styles and cannot follow the site's links."""
    with templating.environment(templating.folders(LAYOUT, None), Charts([])) as templates:
        return templates.get_template("notebook.html").render(blocks=plain.blocks(blocks))


def _only_chapter(report: Report) -> Chapter | None:
    return report.chapters[0] if len(report.chapters) == 1 else None


def _page(templates: Environment, report: Report, chapter: Chapter, page: Page) -> str:
    has_sliders = any(isinstance(block, Sliders) for panel in chapter.on(page) for block in panel.blocks)
    here = _address(report, chapter, page)
    return templates.get_template("page.html").render(
        chapter=chapter,
        page=page,
        tab=page.title,
        title="" if page == OVERVIEW else page.title,
        moved={id: to for id, to in _anchors(report, chapter).items() if to != here and page == OVERVIEW},
        sums_file=_sums_file(chapter) if has_sliders else "",
    )


def _attachments(chapter: Chapter) -> Iterator[File]:
    for block in (block for panel in (*chapter.panels, *chapter.method) for block in panel.blocks):
        if isinstance(block, Download):
            yield block.name, spreadsheet(block.sheet.columns, block.sheet.rows())
        elif isinstance(block, Sliders):
            data = {
                "weights": block.weights,
                "sums": {filter_value(name): each for name, each in block.sums.items()},
                "gaps": {filter_value(name): each for name, each in block.gaps.items()},
                "unranked": list(map(filter_value, block.unranked)),
                "leastGraded": block.least_graded,
            }
            yield _sums_file(chapter), [script("const askbenchSums", data)]


def _file_name(chapter: Chapter, page: Page) -> str:
    return f"set-{chapter.slug}.html" if page == OVERVIEW else f"set-{chapter.slug}-{page.id}.html"


def _sums_file(chapter: Chapter) -> str:
    return f"set-{chapter.slug}-sums.js"


def _address(report: Report, chapter: Chapter, page: Page) -> str:
    return "index.html" if page == OVERVIEW and _only_chapter(report) else _file_name(chapter, page)


def _anchors(report: Report, chapter: Chapter) -> dict[str, str]:
    """Say which page has each panel, for the links that name a panel and not its page."""
    panels = {f"{chapter.slug}-{panel.anchor}": _address(report, chapter, panel.page) for panel in chapter.panels}
    return {chapter.slug: _address(report, chapter, OVERVIEW), **panels}


def _tabs(report: Report, chapter: Chapter | None) -> list[tuple[str, str]]:
    if chapter is None:
        return [("All sets", "index.html"), ("Method", "method.html")]
    method = "method.html" if _only_chapter(report) else f"method.html#{chapter.slug}"
    pages = [(page.title, _address(report, chapter, page)) for page in chapter.pages]
    return [*pages, ("Answers", f"answers/{chapter.slug}-1.html"), ("Method", method)]


def _column_class(column: Column) -> Markup:
    return Markup(' class="bars"' if column.has_bars else ' class="number"' if column.numeric else "")


def _breadth(table: Table) -> int:
    """Estimate a table's least width, in columns of numbers, so that print can scale it to the paper."""
    breadth = 0.0
    for at, column in enumerate(table.columns):
        texts = [row[at].text for row in table.rows] + ([] if len(table.columns) > WIDE_TABLE else [column.label])
        longest = max((len(word) for text in texts for word in text.split()), default=0)
        breadth += max(2 if column.has_bars else 1, longest / CHARS_PER_COLUMN)
    return round(breadth)


def _spark_path(values: Sequence[float | None]) -> str:
    """Draw a line that breaks where a value is missing. Its scale is never so fine that noise looks like a swing."""
    known = [value for value in values if value is not None]
    middle, span = (min(known) + max(known)) / 2, max(max(known) - min(known), max(known) / 3, 1e-9)
    steps = []
    for at, value in enumerate(values):
        if value is not None:
            x, y = 2 + SPARK_WIDTH * at / (len(values) - 1), 2 + SPARK_HEIGHT * (0.5 - (value - middle) / span)
            steps.append(f"L{x:.0f} {y:.0f}" if at and values[at - 1] is not None else f"M{x:.0f} {y:.0f}h0")
    return "".join(steps)


@contextmanager
def _templates(report: Report, charts: Charts, folders: Sequence[Path]) -> Iterator[Environment]:
    with templating.environment(folders, charts) as templates:
        templates.globals |= {"report": report, "chapter": None, "title": "", "moved": {}, "wide_table": WIDE_TABLE}
        templates.globals |= {"tabs": partial(_tabs, report), "page_address": partial(_address, report)}
        templates.filters |= {"breadth": _breadth, "column_class": _column_class, "spark_path": _spark_path}
        yield templates
