"""The first release's layout, for a --templates folder that was written for it. It gets no new features."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl

from jinja2 import Environment
from markupsafe import Markup

from bench.errors import warn
from bench.files.output import File
from bench.records import Json
from bench.render.report.model import OVERVIEW, Block, Cell, Chapter, Explorer, Note, Panel, Report, Table
from bench.render.writers import plain, templating
from bench.render.writers.charts import Charts
from bench.render.writers.data import script
from bench.render.writers.explorer_pages import PAGE_QUESTIONS, batches, pages_by_question
from bench.text.visible import filter_value

LAYOUT = "classic"
OVERVIEW_BYTES = 280_000
FILTERS = {"provider", "group", "brand", "question", "verdict"}  # Those that its script knows.
WIDENING = {"has", "yes", "no", "ungraded"}  # Without these a link opens more answers, as its links always did.


def is_wanted(overrides: Path) -> bool:
    """The two layouts have no file name in common."""
    own, current = ({path.name for path in templating.folders(each, None)[0].iterdir()} for each in (LAYOUT, "site"))
    given = {path.name for path in overrides.iterdir()} - {"notebook.html"}
    if wanted := bool(given & own and not given & current):
        warn(
            f"{overrides} is for the earlier layout, which is used. The current one has other files, such as site.css."
        )
    return wanted


def files(report: Report, charts: Charts, overrides: Path, *, downloads: bool) -> Iterator[File]:
    folders = templating.folders(LAYOUT, overrides)
    with _templates(report, charts, folders) as (templates, chapters):
        templates.globals |= {"downloads": downloads}
        for extent in ["everything", "leads", "tables"] if len(chapters) == 1 else ["leads", "tables"]:
            html = templates.get_template("index.html").render(page="index.html", extent=extent)
            if len(html.encode(errors="replace")) <= OVERVIEW_BYTES:
                break
        yield "index.html", [html]
        yield "method.html", [templates.get_template("method.html").render(page="method.html")]
        for chapter in chapters:
            if extent != "everything":
                yield f"set-{chapter.slug}.html", [templates.get_template("set.html").render(page="", chapter=chapter)]
            yield from _answer_pages(templates, chapter)
    yield from ((name, [templating.asset(name, folders)]) for name in ("style.css", "site.js"))
    yield ".nojekyll", []


def one_file(report: Report, charts: Charts, overrides: Path) -> str:
    folders = templating.folders(LAYOUT, overrides)
    with _templates(report, charts, folders) as (templates, _):
        templates.globals |= {"linked": False}
        return templates.get_template("standalone.html").render(style=Markup(templating.asset("style.css", folders)))


@contextmanager
def _templates(report: Report, charts: Charts, folders: Sequence[Path]) -> Iterator[tuple[Environment, list[Any]]]:
    chapters = list(map(_chapter, report.chapters))
    notices = [*(Note(f"{each.title}: {each.notice.text}") for each in report.chapters if each.notice), *report.notices]
    with templating.environment(folders, charts) as templates:
        templates.globals["report"] = replace(report, notices=notices, chapters=chapters)
        templates.filters |= {
            "filter_value": filter_value,
            "filter_link": str,
            "by_filter_value": lambda by_name: {filter_value(name): value for name, value in by_name.items()},
            "anchor": lambda title: re.sub(r"\W+", "-", title.lower()).strip("-"),
        }
        yield templates, chapters


def _chapter(chapter: Chapter) -> Any:
    sections, method = (list(map(_section, each)) for each in (chapter.panels, chapter.method))
    sections[0].blocks.insert(1, Note(chapter.byline))
    return SimpleNamespace(**{**vars(chapter), "sections": sections, "method": method})


def _section(panel: Panel) -> Any:
    blocks = list(map(_block, plain.blocks(panel.blocks)))
    return SimpleNamespace(title=panel.title, blocks=blocks, lead=panel.page == OVERVIEW)


def _block(block: Block) -> Block:
    return replace(block, rows=[list(map(_cell, row)) for row in block.rows]) if isinstance(block, Table) else block


def _cell(cell: Cell) -> Cell:
    page, _, state = cell.link.partition("#")
    names = [name for name, _ in parse_qsl(state) if name not in WIDENING]
    kept = "&".join(pair for pair in state.split("&") if pair.partition("=")[0] in FILTERS)
    link = page + (f"#{kept}" if kept else "") if set(names) <= FILTERS and names.count("provider") < 2 else ""
    return replace(cell, detail=plain.detail(cell), link=link)


def _answer_pages(templates: Environment, chapter: Chapter) -> Iterator[File]:
    explorer = _explorer(chapter.explorer())
    card, article = templates.get_template("answer.html"), templates.get_template("question.html")
    articles = (
        (question.number, Markup(article.render(question=question, cards=[html for _, html in batch])))
        for question in explorer.questions
        if question.answers
        for batch in batches((None, Markup(card.render(answer=each))) for each in question.answers())
    )
    pages = list(batches(articles, PAGE_QUESTIONS)) or [[]]
    shared = {"root": "../", "page": chapter.slug, "chapter": chapter, "explorer": explorer, "pages": len(pages)}
    for number, page in enumerate(pages, 1):
        html = templates.get_template("answers.html").render(shared, articles=[each for _, each in page], number=number)
        yield f"answers/{chapter.slug}-{number}.html", [html]
    yield (
        f"answers/{chapter.slug}.js",
        [script("const askbenchIndex", _index(explorer, pages_by_question(map(dict, pages))))],
    )


def _explorer(explorer: Explorer) -> Any:
    of, questions, first = {facet.name: facet.values for facet in explorer.facets}, [], 0
    for question in explorer.questions:
        answers = range(first, first + question.size)
        more = {
            "slices": [*of["brand"][first], *(f"group:{group}" for group in of["group"][first])],
            "disputed": bool(of["disagree"][first]),
            "outcomes": list(dict.fromkeys((of["provider"][at][0], of["verdict"][at]) for at in answers)),
        }
        questions.append(SimpleNamespace(**vars(question), **more))
        first += question.size
    return SimpleNamespace(providers=list(explorer.providers), questions=questions, left_out=explorer.left_out)


def _index(explorer: Any, pages_of: Mapping[int, list[int]]) -> Json:
    slices: dict[tuple[str, ...], int] = {}
    outcomes: dict[tuple[str, tuple[str, ...]], int] = {}
    questions = [
        [
            *(each.number, pages_of[each.number], each.text, " or ".join(each.references)),
            *(slices.setdefault(tuple(each.slices), len(slices)), int(each.disputed)),
            [outcomes.setdefault(outcome, len(outcomes)) for outcome in each.outcomes],
        ]
        for each in explorer.questions
    ]
    return {
        "providers": list(map(filter_value, explorer.providers)),
        "slices": [list(map(filter_value, names)) for names in slices],
        "outcomes": [(filter_value(provider), list(map(filter_value, words))) for provider, words in outcomes],
        "questions": questions,
    }
