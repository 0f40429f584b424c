"""The sections of a set that was judged for quality."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from bench.jobs.quality.metrics import SINGLES, weights_of
from bench.jobs.quality.shape import WORDS
from bench.jobs.quality.tasks import SOURCE_BUDGET
from bench.jobs.quality.weights import FAMILIES, Weights
from bench.records import Json
from bench.render.job import Filter, Scoring
from bench.render.metric import Headline, Metric
from bench.render.report import breakdown, history, leaderboard, ranking, tradeoffs, wording
from bench.render.report.board import LEAST_CHECKED, Board
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import PROVIDER, Block, Cell, Column, Finding, Note, Panel, Sliders, Table
from bench.render.report.wording import DASH, in_prose, listed
from bench.render.results import question_means, value_pairs
from bench.render.rows import Missing, Row
from bench.render.stats.estimates import rank_correlation

BANDS = {"Under 2": 2, "2 to 4": 4, "4 to 6": 6, "6 to 8": 8, "8 to 10": math.inf}
MOST_QUESTIONS = 10


def lead(headlines: Sequence[Headline]) -> Headline:
    overall, *families = headlines
    return families[0] if overall.metric.optional else overall  # With one family, the mean of them is that family.


def overview(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if scoring.headlines:  # Else only single tasks were asked for.
        first = lead(scoring.headlines)
        others = [each.metric for each in scoring.headlines[1:] if each != first]
        yield from ranking.overview(board, "Quality", first, others, [sliders(board, scoring), *_judge_notes(board)])


def against_price(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if scoring.headlines:
        yield from tradeoffs.against_price(board, lead(scoring.headlines))
    for headline in scoring.headlines[1:]:
        for panel in breakdown.head_to_head(board, headline):
            yield replace(panel, blocks=[*panel.blocks, _wins(board, headline)])


def in_detail(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if not scoring.headlines:
        return
    first, families = lead(scoring.headlines), scoring.headlines[1:]
    for family in families:
        yield _family(board, family, [SINGLES[name] for name in FAMILIES[family.metric.name]])
    yield from _widest_gaps(board, first.metric)
    yield from _length(board, [each.metric for each in families])
    yield from breakdown.by_group(board, first.metric)


def over_time(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if scoring.headlines:
        first = lead(scoring.headlines)
        yield from history.over_time(
            board, first, {each.label: each for each in scoring.headlines[1:] if each != first}
        )


def filters(board: Board) -> Iterator[Filter]:
    metrics = [metric for metric in board.set.metrics if metric.name in SINGLES or metric.name in FAMILIES]
    words = {f"{each.name}:{band}": f"{in_prose(each.label)} {band.lower()}" for each in metrics for band in BANDS}

    def bands(row: Row) -> list[str]:
        values = ((each.name, row.values[each.name]) for each in metrics)
        return [f"{name}:{_band(value)}" for name, value in values if not isinstance(value, Missing)]

    yield Filter("band", "", "with {}", bands, words)


def _band(value: float) -> str:
    return next(band for band, top in BANDS.items() if value < top)


def _judge_notes(board: Board) -> Iterator[Note]:
    vendors = {grading.judge.partition(":")[0] for grading in board.set.plan.current_gradings.values()}
    if own := [provider for provider in board.providers if board.set.provider(provider).vendor in vendors]:
        yield Note(f"The judge's vendor is also a contestant ({listed(own)}). Judges tend to favour their own.", True)
    yield Note(f"Scores run to 10. Judges see all of an answer's sources, within {SOURCE_BUDGET:,} characters.")


def _family(board: Board, family: Headline, parts: Sequence[Metric]) -> Panel:
    caption = f"{family.metric.label} is {family.metric.definition}"
    metrics = [family.metric, *parts]
    blocks: list[Block] = [
        Finding(leaderboard.finding(board, family)),
        leaderboard.plain_table(board, metrics, caption),
    ]
    return Panel(family.metric.label, [*blocks, _distributions(board, metrics)])


def _wins(board: Board, headline: Headline) -> Table:
    means = {provider: question_means(board.rows(provider), headline.metric) for provider in board.order}

    def record(a: str, b: str) -> Cell:
        gaps = [round(value - means[b][question], 9) for question, value in means[a].items() if question in means[b]]
        tally = Counter((gap > 0) - (gap < 0) for gap in gaps)
        cell = Cell(f"{tally[1]} / {tally[0]} / {tally[-1]}" if gaps else DASH, value=tally[1] - tally[-1])
        return breakdown.of_pair(board, cell, headline, a, b)

    rows = [[Cell(a), *(Cell("") if a == b else record(a, b) for b in means)] for a in means]
    caption = f"The row's wins / ties / losses against the column on {in_prose(headline.label)}, by question."
    return Table(caption, [PROVIDER, *map(Column, means)], rows)


def _distributions(board: Board, metrics: Sequence[Metric]) -> Table:
    rows = []
    for metric, provider in product(metrics, board.order):
        if bands := Counter(_band(value) for each in board.values(metric, provider).values() for value in each):
            counts = (count_cell(bands[band], board.link(provider, band=f"{metric.name}:{band}")) for band in BANDS)
            cells = (replace(cell, shade=(cell.value or 0) / bands.total()) for cell in counts)
            rows.append([Cell(provider), Cell(metric.label), *cells])
    columns = [PROVIDER, Column("Score", numeric=False), *map(Column, BANDS)]
    return Table("How many answers fall in each band.", columns, rows, folded="How the scores are spread")


def _widest_gaps(board: Board, metric: Metric) -> Iterator[Panel]:
    means = {provider: question_means(board.rows(provider), metric) for provider in board.order}
    scores = {
        question.text: sorted((of[question.text], provider) for provider, of in means.items() if question.text in of)
        for question in board.set.plan.set.questions
    }
    spreads = {text: each[-1][0] - each[0][0] for text, each in scores.items() if each}

    def cell(text: str, value: float, provider: str) -> Cell:
        basis = wording.counted(len(board.values(metric, provider)[text]), "answer")
        return Cell(f"{value:.1f}", provider, board.link(provider, question=text, has=metric.name), value, basis=basis)

    rows = [
        [Cell(text, link=board.link(question=text)), cell(text, *scores[text][-1]), cell(text, *scores[text][0])]
        for text in sorted(filter(spreads.get, spreads), key=lambda text: -spreads[text])[:MOST_QUESTIONS]
    ]
    columns = [Column("Question", numeric=False, names_row=True), Column("Best"), Column("Worst")]
    if rows:
        yield Panel(
            "Where providers differ most", [Table(f"By {in_prose(metric.label)}. Read these first.", columns, rows)]
        )


def _length(board: Board, metrics: Sequence[Metric]) -> Iterator[Panel]:
    rows = []
    for metric in metrics:
        pairs = value_pairs(board.rows(), WORDS, metric)
        if found := rank_correlation(pairs, board.estimate(metric).questions):
            spread = " to ".join(wording.signed(end, "number") for end in found[1:] if end is not None)
            cell = Cell(wording.signed(found.value, "number"), spread or "no interval", value=found.value)
            answers = count_cell(len(pairs), board.link(has=[WORDS.name, metric.name]))
            rows.append([Cell(metric.label), cell, answers])
    caption = (
        "The rank correlation of a score with the answer's length, over all providers. Judges favour long answers: "
        "where this is high, a lead may be only that."
    )
    columns = [Column("Score", numeric=False, names_row=True), Column("With length"), Column("n", "answers")]
    blocks = [Table(caption, columns, rows) if rows else Note("Scores or lengths do not vary enough to relate them.")]
    yield Panel("Score and length", blocks)


Scores = dict[str, float]


def sliders(board: Board, scoring: Scoring) -> Sliders:
    """What a page needs to work out a family's mean under other weights, without holding every answer.

    A mean is linear in the weights, as long as the same answers count. That depends only on which metrics each answer
    lacks, so questions whose answers lack the same ones are summed together.
    """
    ran = weights_of(board.set.plan, board.set.options)
    labels = {metric.name: metric.label for metric in scoring.metrics}
    unranked = [provider for provider in board.providers if not board.can_rank(provider)]
    sums = {provider: _sums(board.rows(provider), ran) for provider in board.providers}
    shares = {
        family: {name: weight / (sum(weights.values()) or 1) for name, weight in weights.items()}
        for family, weights in ran.items()
    }
    gaps = {provider: _gaps(board.rows(provider), ran) for provider in board.providers}
    return Sliders(shares, labels, sums, unranked, gaps, LEAST_CHECKED)


def _gaps(rows: Sequence[Row], weights: Weights) -> list[Json]:
    names = [name for family in weights.values() for name in family]
    found = Counter(
        tuple((name, value.value) for name in names if isinstance(value := row.values[name], Missing)) for row in rows
    )
    return [{"answers": count, "lack": dict(lack)} for lack, count in found.items()]


def _sums(rows: Sequence[Row], weights: Weights) -> list[Json]:
    names = [name for family in weights.values() for name in family]
    questions: defaultdict[str, list[Scores]] = defaultdict(list)
    for row in rows:
        values = {name: row.values[name] for name in names}
        questions[row.key.question].append({name: v for name, v in values.items() if not isinstance(v, Missing)})
    alike: defaultdict[tuple[tuple[str, ...], ...], list[list[Scores]]] = defaultdict(list)
    for answers in questions.values():
        answers.sort(key=tuple)
        alike[tuple(map(tuple, answers))].append(answers)
    return [
        {
            "questions": len(group),
            "answers": [
                {name: round(sum(each[name] for each in same), 9) for name in same[0]}
                for same in zip(*group, strict=True)
            ],
        }
        for group in alike.values()
    ]
