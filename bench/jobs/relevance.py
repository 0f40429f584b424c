"""Relevance: how well do the first results serve the query? It needs no references and no reader."""

import html
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from bench.jobs import accuracy, quality, visibility
from bench.jobs.accuracy import retrieval
from bench.records import NO_OVERVIEW, SOURCES_MISSING, Answer, Json, digest
from bench.render.job import Job, Scoring, Section
from bench.render.metric import MEAN, Case, Context, Headline, Metric, Remark
from bench.render.report import leaderboard, ranking
from bench.render.report.board import Board
from bench.render.report.model import OVERVIEW, Panel
from bench.render.rows import Missing, Value
from bench.run.transport.faults import BadReply
from bench.tasks import PARTS, SCOPE, TEXT, Judge, JudgeInput, Judgement, JudgeReply, JudgeTask, list_of, strict_object
from bench.text.passages import without_orders

PLACES, SHOWN_CHARS = 5, 800
RELEVANT, PERFECT = 2, 3
GRADES = {str(grade): grade for grade in range(PERFECT + 1)}
SCHEMA = strict_object(grades=list_of(strict_object(label=TEXT, grade={"type": "integer"})))
ADDRESS = re.compile(r"(?:https?://|\bwww\.)[!#-'*-;=?-~]+", re.IGNORECASE)


@lru_cache(maxsize=4 * PLACES)  # An answer's texts are needed several times in a row.
def _shown(title: str, text: str) -> str:
    lines = (" ".join(line.split()) for line in ADDRESS.sub("", f"{title}\n{text}").splitlines())
    start = "\n".join(filter(None, lines))[: 2 * SHOWN_CHARS]  # Searching a whole page for orders would be slow.
    return " ".join(without_orders(start).split())[:SHOWN_CHARS]


def _places(answer: Answer) -> list[str]:
    """Give the text in each of the first places, or nothing where it repeats an earlier one."""
    texts = [_shown(source.title, source.text) for source in answer.sources[:PLACES]]
    return ["" if text in texts[:at] else text for at, text in enumerate(texts)]


def _can_be_judged(item: JudgeInput) -> bool:
    """A search that found nothing scores 0. Sources that come without their text are unknown, and get no score."""
    answer = item.answer
    if not answer.sources:
        return {NO_OVERVIEW, SOURCES_MISSING}.isdisjoint(answer.flags)
    return any(source.text.strip() for source in answer.sources[:PLACES])


def _name(text: str) -> str:
    return digest(text)[:16]


def _parse(labels: Sequence[str], reply: JudgeReply) -> list[int]:
    """Each label needs exactly one grade. A label that was never given is passed over."""
    said = reply.json.get("grades")
    entries = [each for each in said if isinstance(each, dict)] if isinstance(said, list) else []
    grades = []
    for label in labels:
        own = (each for each in entries if str(each.get("label")).strip().lower() == label)
        given = {str(each.get("grade")).strip().removesuffix(".0") for each in own}
        if len(given) != 1 or not given <= GRADES.keys():
            raise BadReply(f"the judge's reply does not give each result one grade from 0 to 3: {reply[:200]!r}")
        grades.append(GRADES[given.pop()])
    return grades


def _steps(item: JudgeInput, judge: Judge) -> Judgement:
    places, query = _places(item.answer), item.question.text
    texts = {_name(text): text for text in places if text}

    def grade(names: list[str]) -> dict[str, Json]:
        # A label depends on all the texts of the call, so no text can name another. Their order hides the rank.
        by_label = dict(sorted((f"r{digest([name, names])[:7]}", name) for name in names))
        results = "\n".join(
            f'<result label="{label}">\n{html.escape(texts[name], quote=False)}\n</result>'
            for label, name in by_label.items()
        )
        values = {"query": html.escape(query, quote=False), "results": results}
        grades = judge.ask(judge.prompt, values, partial(_parse, list(by_label)), SCHEMA)
        return dict(zip(by_label.values(), grades, strict=True))

    scope = digest([TASK.name, judge.grading.judge, judge.prompt, query])
    graded = judge.parts(scope, texts, grade)
    return Judgement(details={SCOPE: scope, PARTS: graded}, value=_share_of_ideal(_in_order(places, graded)))


TASK = JudgeTask(
    name="relevance",
    applies=_can_be_judged,
    inputs=lambda item: {"query": item.question.text, "results": "\n".join(_places(item.answer))},
    steps=_steps,
    needs_text=False,
    shares_parts=True,
    spares_reader=True,
    labelled_with="review",
)


def _in_order(places: Sequence[str], graded: dict[str, int]) -> list[int]:
    return [graded[_name(text)] if text else 0 for text in places]


def _discounted_gain(grades: Sequence[int]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in enumerate(grades, 1))


def _share_of_ideal(grades: Sequence[int]) -> float:
    return _discounted_gain(grades) / _discounted_gain([PERFECT] * PLACES)


def _grades(case: Case) -> list[int] | None:
    """An export may keep a verdict and leave out its details."""
    graded = case.verdicts[TASK.name].details.get(PARTS)
    return None if graded is None else _in_order(_places(case.answer), graded)


def _relevance(case: Case) -> Value:
    grades = case.once(_grades)
    return Missing.UNGRADED if grades is None else _share_of_ideal(grades)


def _relevant_share(case: Case) -> Value:
    grades = case.once(_grades)
    if grades is None:
        return Missing.UNGRADED
    return sum(grade >= RELEVANT for grade in grades) / len(grades) if grades else Missing.NOT_APPLICABLE


RELEVANCE = Metric(
    "relevance_at_5",
    "Relevance at 5",
    "A judge grades each of the first five results from 0 to 3. Each grade is divided by log2(rank + 1), and their sum "
    "by that of five results graded 3. An empty place or a repeated text scores 0.",
    "rate",
    MEAN,
    _relevance,
    in_brief=True,
    needs="sources",
    task=TASK.name,
)
RELEVANT_SHARE = Metric(
    "relevant_share",
    "Relevant results",
    "Of the results in the first five places, the share graded 2 or 3. A repeated text is not relevant again.",
    "rate",
    MEAN,
    _relevant_share,
    needs="sources",
    task=TASK.name,
)


def _remarks(case: Case) -> list[Remark]:
    verdict = case.verdicts.get(TASK.name)
    if verdict and verdict.error:
        return [Remark("relevance ungraded", "warning", verdict.error.message)]
    if RELEVANCE.missing(case) or not (grades := case.once(_grades)):
        return []
    items = [
        f"Result {rank}: {f'{grade} of {PERFECT}' if text else 'repeated or empty, so 0'}. {source.title or source.url}"
        for rank, (grade, text, source) in enumerate(
            zip(grades, _places(case.answer), case.answer.sources, strict=False), 1
        )
    ]
    return [Remark("relevance", "neutral", f"{_share_of_ideal(grades):.0%} of five perfect results.", items)]


def _headlines(context: Context) -> Iterator[Headline]:
    others = (accuracy.JOB, visibility.JOB, quality.JOB, retrieval.JOB)
    if not any(job.applies(context) and list(job.headlines(context)) for job in others):
        yield Headline(RELEVANCE, tasks=frozenset({TASK.name}))


def _overview(board: Board, scoring: Scoring) -> Iterator[Panel]:
    for headline in scoring.headlines:
        yield from ranking.overview(board, "Relevance", headline, [RELEVANT_SHARE])
    if not scoring.headlines:
        caption = "A judge's grades of the first five results, on every question, with or without a reference."
        yield Panel("Relevance", [leaderboard.plain_table(board, [RELEVANCE, RELEVANT_SHARE], caption)])


JOB = Job(
    name="relevance",
    applies=lambda context: context.asks(TASK),
    tasks=(TASK,),
    metrics=lambda context: (RELEVANCE, RELEVANT_SHARE),
    headlines=_headlines,
    remarks=_remarks,
    sections=(Section("relevance", OVERVIEW, _overview), *ranking.in_detail()),
)
