"""The answers behind the numbers: an index of every question, and as many as may be in full."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from urllib.parse import parse_qsl

from bench.errors import warn
from bench.records import Answer, digest
from bench.render.job import Filter
from bench.render.metric import Remark
from bench.render.report import filters, wording
from bench.render.report.board import Board
from bench.render.report.model import Explorer, Facet, Listed, Panel, ShownAnswer, ShownSource, cells_in
from bench.render.rows import Row
from bench.text.visible import filter_value

MAX_ANSWERS = 50_000
# With these, no one answer can swell a page. The stored run has everything.
START_CHARS, END_CHARS, PROSE_CHARS, SNIPPET_CHARS, MOST_SOURCES, MOST_ITEMS = 15_000, 5000, 2000, 200, 100, 20
MOST_VALUES = 3000  # Of one filter, beside those that a number links to. A large run cites far more pages.


def explorer(board: Board, panels: Sequence[Panel], max_answers: int) -> Explorer:
    """Where there are too many answers, a seeded choice of questions is shown, each with all its providers."""
    by_question, chosen = board.by_question, _chosen(board, max_answers)
    outcomes = filters.outcomes(board)
    listed, rows = [], list[Row]()
    for question in (each for each in board.set.plan.set.questions if each.text in by_question):
        own = by_question[question.text]
        listed.append(
            Listed(
                number=board.numbers[question.text],
                id=_start(question.id),
                text=_start(question.text, PROSE_CHARS),
                group=question.group,
                references=[_start(reference, PROSE_CHARS) for reference in question.references[:MOST_ITEMS]],
                size=len(own),
                answers=partial(_answers, board, own, len(rows), outcomes) if question.text in chosen else None,
            )
        )
        rows += own
    left_out = ""
    if len(chosen) < len(by_question):
        left_out = (
            f"Shown in full: {sum(len(by_question[text]) for text in chosen):,} of {len(rows):,} answers, for a seeded "
            f"choice of {len(chosen):,} of {len(by_question):,} questions (--max-answers). "
            "Search, filters and all the numbers use every answer."
        )
        warn(f"{board.set.name}: {left_out}")
    links = (cell.link for panel in panels for block in panel.blocks for cell in cells_in(block))
    linked = {pair for link in links for pair in parse_qsl(link.partition("#")[2])}
    providers = {name: board.as_of(name) for name in board.order}
    return Explorer(providers, listed, [_facet(each, rows, linked) for each in filters.filters(board)], left_out)


def _chosen(board: Board, max_answers: int) -> set[str]:
    seed = max(context.run.seed for standing in board.standings.values() for context in standing.contexts)
    chosen, shown = set(), 0
    for text in sorted(board.by_question, key=lambda text: digest([seed, board.numbers[text]])):
        shown += len(board.by_question[text])
        if shown > max_answers:
            break
        chosen.add(text)
    return chosen


def _facet(of: Filter, rows: Sequence[Row], linked: Collection[tuple[str, str]]) -> Facet:
    distinct: dict[tuple[str, ...], tuple[str, ...]] = {}  # Most answers have the same values, and share one tuple.
    values = [distinct.setdefault(own, own) for own in (tuple(of.values(row)) for row in rows)]
    if len(counts := Counter(chain.from_iterable(values))) > MOST_VALUES:
        kept = {value for value, _ in counts.most_common(MOST_VALUES)}
        kept.update(value for value in counts if (of.name, filter_value(value)) in linked)
        values = [tuple(value for value in own if value in kept) for own in values]
    return Facet(of.name, of.label, of.phrase, of.words, values)


def _answers(
    board: Board, rows: Sequence[Row], first: int, outcomes: Callable[[Row], Sequence[str]]
) -> Iterator[ShownAnswer]:
    for number, row in enumerate(rows, first):
        answer, remarks, find_mentions, _, _ = board.set.evidence(row)
        yield ShownAnswer(
            number=number,
            provider=row.key.provider,
            repeat=row.key.repeat,
            outcomes=outcomes(row),
            text=_start_and_end(answer.answer),
            find_mentions=find_mentions,
            sources=[
                ShownSource(_start(each.url, PROSE_CHARS), _start(each.title), _start(each.text), each.cited)
                for each in answer.sources[:MOST_SOURCES]
            ],
            remarks=[_brief(remark) for remark in remarks[:MOST_ITEMS]],
            footnote=_footnote(answer),
            mark="" if board.set.withheld else _mark(answer, row, board.once(_unique_ids)),
        )


def _unique_ids(board: Board) -> dict[str, str]:
    """Give the id of each question that no other question has."""
    questions = board.set.plan.set.questions
    counts = Counter(question.id for question in questions)
    return {each.text: each.id for each in questions if counts[each.id] == 1}


def _mark(answer: Answer, row: Row, ids: Mapping[str, str]) -> str:
    """Give the cells that corrections.js downloads. The question is spelt out only where its id will not do."""
    if not (grade := row.facts.get("grade")):
        return ""
    question = (
        (answer.question_id, "") if ids.get(answer.question) == answer.question_id != "" else ("", answer.question)
    )
    label = "incorrect" if grade == ("correct",) else "correct"
    cells = [answer.set, *question, answer.provider, answer.repeat, answer.fingerprint, label]
    return json.dumps(cells, separators=(",", ":"))


def _start_and_end(text: str) -> str:
    """Cut the middle of a very long answer, since its conclusion is often at the end."""
    beyond = len(text) - START_CHARS - END_CHARS
    if beyond <= 0:
        return text
    return f"{text[:START_CHARS]}\n\n… ({beyond:,} characters are not shown here) …\n\n{text[-END_CHARS:]}"


def _brief(remark: Remark) -> Remark:
    items = [_start(item, 2 * SNIPPET_CHARS) for item in remark.items[:MOST_ITEMS] if not remark.quotes_answer]
    return Remark(_start(remark.label), remark.tone, _start(remark.reason, PROSE_CHARS), items)


def _start(text: str, most: int = SNIPPET_CHARS) -> str:
    return text if len(text) <= most else text[:most].rstrip() + "…"


def _footnote(answer: Answer) -> str:
    parts = [
        answer.model and _start(answer.model),
        None if answer.latency_ms is None else wording.duration(answer.latency_ms),
        wording.dollars(answer.cost_usd) if answer.cost_usd else None,
        answer.asked_at[:10],
        f"{len(answer.sources) - MOST_SOURCES:,} more sources" if len(answer.sources) > MOST_SOURCES else None,
    ]
    return " · ".join(filter(None, parts))
