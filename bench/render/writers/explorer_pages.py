"""The pages of a set's answers, and the index through which the script filters all of them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain
from tempfile import TemporaryFile
from typing import Any, TypeVar

from jinja2 import Environment
from markupsafe import Markup

from bench.files.output import File
from bench.records import Json
from bench.render.report.model import Chapter, Explorer, Facet
from bench.render.writers.data import script
from bench.text.visible import filter_value, visible_text

T = TypeVar("T")

PAGE_QUESTIONS = 25
PAGE_BYTES = 600_000
LAST_CHARS = 140  # Of a long answer, which are shown while it is folded.


def files(templates: Environment, chapter: Chapter) -> Iterator[File]:
    explorer = chapter.explorer()
    templates.filters["last_words"] = _last_words
    # A pager needs the number of pages, so all are made first. They wait on disk, as they can be hundreds of megabytes.
    with TemporaryFile("w+", encoding="utf-8") as waiting:
        pages = []
        for page in batches(_articles(templates, explorer), PAGE_QUESTIONS):
            pages.append([question for question, _ in page])
            print(json.dumps("".join(article for _, article in page)), file=waiting)
        waiting.seek(0)
        for number, articles in enumerate(waiting if pages else ['""'], 1):
            html = templates.get_template("explorer.html").render(
                root="../",
                chapter=chapter,
                tab="Answers",
                title=f"Answers, page {number}",
                left_out=explorer.left_out,
                articles=Markup(json.loads(articles)),
                number=number,
                pages=len(pages),
            )
            yield f"answers/{chapter.slug}-{number}.html", [html]
            if len(pages) > 1:
                yield f"answers/{chapter.slug}-{number}.js", [f"askbenchPages[{number}] = {articles}"]
    yield f"answers/{chapter.slug}.js", [script("const askbenchIndex", _index(explorer, pages_by_question(pages)))]


def batches(items: Iterable[tuple[T, Markup]], most: int | None = None) -> Iterator[list[tuple[T, Markup]]]:
    """Group these so that none but a lone item outgrows a page."""
    batch: list[tuple[T, Markup]] = []
    size = 0
    for item in items:
        more = len(item[1].encode(errors="replace"))
        if batch and (len(batch) == most or size + more > PAGE_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += more
    if batch:
        yield batch


def pages_by_question(pages: Iterable[Iterable[int]]) -> Mapping[int, list[int]]:
    found = defaultdict(list)
    for number, page in enumerate(pages, 1):
        for question in dict.fromkeys(page):
            found[question].append(number)
    return found


def _articles(templates: Environment, explorer: Explorer) -> Iterator[tuple[int, Markup]]:
    """Render each question, as several articles if its answers would not fit one page."""
    macros: Any = templates.get_template("cards.html").module
    for question in explorer.questions:
        answers = list(question.answers()) if question.answers else []
        has_repeats = any(each.repeat > 1 for each in answers)
        parts = list(batches((each.provider, macros.answer(each, has_repeats)) for each in answers))
        for part in parts:
            # Every provider has a column, so that it stands in the same place under each question.
            columns: dict[str, list[Markup]] = {name: [] for name in explorer.providers if len(parts) == 1}
            for provider, card in part:
                columns.setdefault(provider, []).append(card)
            yield question.number, macros.question(question, columns, explorer.providers)


def _last_words(answer: str) -> str:
    end = " ".join(visible_text(answer[-4 * LAST_CHARS :]).split())[-LAST_CHARS:]
    return end.partition(" ")[2] or end


def _index(explorer: Explorer, pages_of: Mapping[int, list[int]]) -> Json:
    firsts = accumulate((question.size for question in explorer.questions), initial=0)
    questions = [
        [each.number, pages_of[each.number], each.id, each.text, " or ".join(each.references), first, each.size]
        for each, first in zip(explorer.questions, firsts, strict=False)
    ]
    return {"questions": questions, "facets": list(map(_packed, explorer.facets))}


def _packed(facet: Facet) -> Json:
    """List each value once, and each set of values once. An answer is then the position of its set."""
    sets = {own: at for at, own in enumerate(dict.fromkeys(facet.values))}
    values = {value: at for at, value in enumerate(sorted(set(chain.from_iterable(sets))))}
    return {
        "name": facet.name,
        "label": facet.label,
        "phrase": facet.phrase,
        "words": {filter_value(value): words for value, words in facet.words.items()},
        "values": list(map(filter_value, values)),
        "sets": [[values[value] for value in own] for own in sets],
        "answers": [sets[own] for own in facet.values],
    }
