"""Why did it miss? Whether a search found the answer, and whether it found the benchmark itself."""

import re
from collections.abc import Iterator
from functools import partial

from bench.jobs.accuracy import rules
from bench.jobs.accuracy.metrics import ACCURACY, correct, notation
from bench.records import NO_READER
from bench.render.job import Job, Scoring, Section
from bench.render.metric import MEAN, RATE, Case, Context, Fact, Headline, Metric, Remark
from bench.render.report import leaderboard, ranking
from bench.render.report.board import Board
from bench.render.report.model import BREAKDOWN, OVERVIEW, PROVIDER, Column, Finding, Panel
from bench.render.report.wording import counted
from bench.render.rows import Missing, Value
from bench.text.links import has_unknown_citations, page_of

NOT_RETRIEVED, MISREAD = "not retrieved", "retrieved but misread"


def is_search(case: Case) -> bool:
    return bool(case.answer.reader) or case.context.run.providers[case.answer.provider].kind == "search"


def in_sources(case: Case) -> Value:
    if missing := IN_SOURCES.missing(case) or (None if is_search(case) else Missing.NOT_APPLICABLE):
        return missing
    text = "\n\n".join(f"{source.title}\n\n{source.text}" for source in case.answer.sources)
    return float(rules.holds(text, case.question.references, notation(case)))


def gold_ranks(case: Case) -> list[int | None] | Missing:
    """For each gold page, its rank among the results, from 1."""
    if not (case.question.urls and is_search(case)):
        return Missing.NOT_APPLICABLE
    pages = [page_of(source.url) for source in case.answer.sources]
    gold = dict.fromkeys(map(page_of, case.question.urls))
    if not gold.keys() <= set(pages) and has_unknown_citations(case.answer):
        return Missing.UNKNOWN
    return [pages.index(page) + 1 if page in pages else None for page in gold]


def gold_recall(case: Case) -> Value:
    ranks = case.once(gold_ranks)
    return ranks if isinstance(ranks, Missing) else 1 - ranks.count(None) / len(ranks)


def gold_mrr(case: Case) -> Value:
    ranks = case.once(gold_ranks)
    return ranks if isinstance(ranks, Missing) else max(1 / rank if rank else 0.0 for rank in ranks)


def miss(case: Case) -> tuple[str, ...]:
    found = case.once(in_sources)
    return () if isinstance(found, Missing) or correct(case) != 0 else (MISREAD if found else NOT_RETRIEVED,)


def missed(case: Case, why: str) -> Value:
    unknown = (value for value in (case.once(in_sources), correct(case)) if isinstance(value, Missing))
    return next(unknown, None) or float(why in miss(case))


def leak(case: Case) -> int | None:
    """The number of the first source that is the benchmark's own data, or has the question beside its answer."""
    data_pages, references = case.context.plan.set.data_pages, case.question.references
    words = re.findall(r"\w+", case.question.text.lower())
    for number, source in enumerate(case.answer.sources, 1):
        text = f"{source.title}\n\n{source.text}"
        if any(page in source.url.lower() for page in data_pages):
            return number
        if _word_for_word(words, text.lower()) and rules.holds(text, references, notation(case)):
            return number
    return None


def _word_for_word(words: list[str], text: str) -> bool:
    if not (words and all(word in text for word in words)):  # Few pages have even all the words.
        return False
    return " ".join([*words, ""]) in " ".join([*re.findall(r"\w+", text), ""])


def remarks(case: Case) -> list[Remark]:
    found = [Remark(why, "neutral") for why in miss(case)]
    if case.answer.reader == NO_READER and not isinstance(held := case.once(in_sources), Missing):
        found.append(Remark("retrieved", "good") if held else Remark(NOT_RETRIEVED, "bad"))
    if case.question.references and (number := case.once(leak)):
        found.append(Remark("leak", "warning", f"Source {number} holds the benchmark itself."))
    return found


of_sources = partial(Metric, needs="reply")
IN_SOURCES = of_sources(
    "answer_in_sources",
    "Answer in sources",
    "The share of searches whose text, as the reader got it, holds a reference.",
    "rate",
    RATE,
    lambda case: case.once(in_sources),
    needs_references=True,
)
GOLD_RECALL = of_sources(
    "gold_recall", "Gold recall", "The share of a question's gold pages that were found.", "rate", MEAN, gold_recall
)
GOLD_MRR = of_sources(
    "gold_mrr",
    "Gold MRR",
    "The mean of 1 / the rank of the first gold page, or of 0 where none was found.",
    "number",
    MEAN,
    gold_mrr,
    bounds=(0, 1),
)
MISSES = tuple(
    of_sources(
        name,
        why.capitalize(),
        definition,
        "rate",
        RATE,
        partial(missed, why=why),
        higher_is_better=False,
        words=("", why),
        optional=True,
    )
    for name, why, definition in (
        (
            "not_retrieved",
            NOT_RETRIEVED,
            "The share of graded answers that are wrong, with no reference in their sources.",
        ),
        ("misread", MISREAD, "The share of graded answers that are wrong, although a reference is in their sources."),
    )
)
LEAK_RATE = of_sources(
    "leak_rate",
    "Leaks",
    "The share of answers with a source that is the benchmark's data, or has the exact question and its answer.",
    "rate",
    RATE,
    lambda case: float(case.once(leak) is not None),
    needs_references=True,
    optional=True,
    higher_is_better=False,
    words=("", "leak"),
)
WITHOUT_LEAKS = of_sources(
    "accuracy_without_leaks",
    "Without leaks",
    "Accuracy of the answers whose sources hold no leak.",
    "rate",
    RATE,
    lambda case: correct(case) if case.once(leak) is None else Missing.NOT_APPLICABLE,
    optional=True,
)


def _metrics(context: Context) -> list[Metric]:
    questions = context.plan.set
    by_text = [IN_SOURCES, *MISSES, LEAK_RATE, WITHOUT_LEAKS] if questions.has_references else []
    return [*by_text, GOLD_RECALL, GOLD_MRR] if any(question.urls for question in questions.questions) else by_text


def _headlines(context: Context) -> Iterator[Headline]:
    """With no answer to grade, what was retrieved is the result."""
    if "search" in context.kinds and (context.run.reader == NO_READER or not context.plan.set.has_references):
        yield Headline(_metrics(context)[0])


def _found(board: Board, scoring: Scoring) -> list[Metric]:
    return [each for each in scoring.metrics if not each.optional and board.estimate(each).answers]


def _overview(board: Board, scoring: Scoring) -> Iterator[Panel]:
    for headline in scoring.headlines:
        yield from ranking.overview(board, "Retrieval", headline, _found(board, scoring)[1:])
    searches = [name for name in board.order if name not in board.outages and board.estimate(MISSES[0], name).answers]
    if not scoring.headlines and searches and any(board.estimate(each).value for each in MISSES):
        longest = max(board.estimate(each, name).high or 0 for each in MISSES for name in searches)
        columns = {PROVIDER: [leaderboard.provider_cell(board, name) for name in searches]}
        for metric in MISSES:
            columns[Column(metric.label, has_bars=True)] = [
                leaderboard.with_bar(board.cell(metric, name), board.estimate(metric, name), longest, name)
                for name in searches
            ]
        caption = "Shares of the graded answers. A reference that a page puts in other words counts as not retrieved."
        table = leaderboard.by_columns(caption, columns)
        yield Panel("Why answers missed", [table], is_half=True, more=BREAKDOWN, address="Why did it miss?")


def _what_was_found(board: Board, scoring: Scoring) -> Iterator[Panel]:
    found = _found(board, scoring)
    if not scoring.headlines and found:
        caption = "A reference that has to be worked out, or that a page puts in other words, counts as not found."
        yield Panel("What the searches found", [leaderboard.plain_table(board, found, caption)])


def _leaks(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if leaks := sum(row.values.get(LEAK_RATE.name) == 1 for row in board.rows()):
        metrics = [each for each in (LEAK_RATE, ACCURACY, WITHOUT_LEAKS) if board.estimate(each).answers]
        caption = "A provider that finds the benchmark can copy its answers."
        caption += " The last column leaves those out." if WITHOUT_LEAKS in metrics else ""
        finding = Finding(f"The benchmark itself is in the sources of {counted(leaks, 'answer')}.")
        yield Panel("Leaks", [finding, leaderboard.plain_table(board, metrics, caption)])


JOB = Job(
    name="retrieval",
    applies=lambda context: bool(_metrics(context)),
    metrics=_metrics,
    headlines=_headlines,
    facts=(Fact("miss", miss, "label", (NOT_RETRIEVED, MISREAD)),),
    remarks=remarks,
    sections=(
        Section("retrieval", OVERVIEW, _overview),
        *ranking.in_detail(),
        Section("found", BREAKDOWN, _what_was_found),
        Section("leaks", BREAKDOWN, _leaks),
    ),
)
