"""The overview of a set that has a brand, and its engines. Branded and unbranded questions are never pooled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bench.jobs.visibility import actions, rivals, sources
from bench.jobs.visibility.brands import SHARE_OF_ALL_VOICES
from bench.jobs.visibility.facts import WRONG_CLAIM
from bench.jobs.visibility.metrics import (
    CITED,
    MENTIONED,
    POSITION,
    RETRIEVED,
    SHARE_OF_VOICE,
    SLICES,
    STALE,
    UNSEARCHED,
)
from bench.render.job import Scoring
from bench.render.metric import Headline
from bench.render.report import breakdown, history, leaderboard, markets, news, tiles, tradeoffs
from bench.render.report.board import ENOUGH, Board
from bench.render.report.model import BREAKDOWN, Finding, Note, Panel, Tile, Tiles
from bench.render.report.timeline import Move, Timeline, Who
from bench.render.report.wording import counted, in_prose, listed, percent, when
from bench.render.rows import Missing

QUESTIONS = {"unbranded": "questions that do not name it", "branded": "questions that name it"}
# Pages that were published before these panels had the brand's name link to them by these words.
ADDRESSES = {"unbranded": "Unbranded: when nobody asks for us", "branded": "Branded: when the question names us"}


def lead(headlines: Sequence[Headline]) -> Headline:
    """Being named is what a buyer sees, so it comes before being cited."""
    first = headlines[0]
    return next((each for each in headlines if each.metric is MENTIONED and each.slice == first.slice), first)


def overview(board: Board, scoring: Scoring) -> Iterator[Panel]:
    headline = lead(scoring.headlines)
    part, beside = headline.slice, [each.metric for each in scoring.headlines if each.slice == headline.slice]
    yield Panel("Visibility at a glance", [finding(board, headline), *unread(board), Tiles(figures(board, scoring))])
    halves = [
        *history.at_a_glance(board, headline, rivals.trends(board, headline), board.set.subject),
        *(panel for panel in rivals.at_a_glance(board, headline) if panel.blocks),
        *actions.at_a_glance(board),
        *sources.at_a_glance(board, scoring),
    ]
    yield from halves
    table = leaderboard.table(board, headline, [each for each in beside if each != headline.metric], is_ranked=False)
    table = replace(table, caption=f"On the {part} questions. {table.caption}")
    title = f"{headline.metric.label}, by engine"
    yield Panel(title, [table, *_split_notes(scoring)], more=BREAKDOWN, address=ADDRESSES[part])


def figures(board: Board, scoring: Scoring) -> list[Tile]:
    part = lead(scoring.headlines).slice
    voice = SHARE_OF_ALL_VOICES if SHARE_OF_ALL_VOICES in scoring.metrics else SHARE_OF_VOICE
    shown = {metric.label: Headline(metric, part) for metric in (MENTIONED, CITED, voice)}
    if WRONG_CLAIM in scoring.metrics:
        shown["Answers about it with a wrong claim"] = Headline(WRONG_CLAIM)
    else:
        shown["Answers with a stale fact"] = Headline(STALE)
    return [
        tile
        for label, each in shown.items()
        if each.metric in scoring.metrics
        for tile in tiles.of_score(board, each, label)
    ]


def by_engine(board: Board, scoring: Scoring) -> Iterator[Panel]:
    headline, brand = lead(scoring.headlines), board.set.subject
    more = [each for each in (POSITION, UNSEARCHED) if board.estimate(each).answers]
    more += [RETRIEVED] if board.estimate(RETRIEVED).value else []
    for part in SLICES:
        own = [each.metric for each in scoring.headlines if each.slice == part]
        shown = more if part == headline.slice else [*own, *more]  # The overview has the rest.
        if own and shown:
            caption = f"On the {part} questions, with 95% intervals by question. Errors are in none of them."
            table = leaderboard.plain_table(board, shown, caption, part, board.with_all(board.order))
            if part == headline.slice:
                yield Panel(f"How the engines cite {brand}", [table], address="How the engines cite")
            else:
                yield Panel(f"When the question names {brand}", [table], address=ADDRESSES[part])
    for metric in dict.fromkeys(each.metric for each in scoring.headlines):
        yield from breakdown.by_group(board, metric, SLICES)
    for each in (each for each in scoring.headlines if each.slice == headline.slice):
        for panel in breakdown.head_to_head(board, each):
            yield Panel(panel.title, [*panel.blocks, *tradeoffs.close_call(board, each)])
    yield from breakdown.repeats(board, scoring.headlines[0].metric)
    if (together := board.estimate(CITED)).answers:
        hits = sum(row.values[CITED.name] == 1 for row in board.rows())
        text = f"Branded and unbranded together, {brand} is cited in {hits:,} of {counted(together.answers, 'answer')}"
        yield Panel("All answers", [Note(f"{text}, with {counted(board.errors(), 'error')} apart.")])


def over_time(board: Board, scoring: Scoring) -> Iterator[Panel]:
    voices = [metric for metric in scoring.metrics if metric.name.partition(":")[0] == SHARE_OF_VOICE.name]
    for headline in sorted(scoring.headlines, key=lambda each: each != lead(scoring.headlines)):
        titles = (f"{each.rival or board.set.subject}'s share of voice" for each in voices)
        beside = dict(zip(titles, (Headline(each, headline.slice) for each in voices), strict=True))
        yield from history.over_time(board, headline, beside if headline.metric is MENTIONED else {})


def finding(board: Board, headline: Headline) -> Finding:
    brand, part = board.set.subject, headline.slice
    found = board.estimate(headline.metric, None, part)
    if found.value is None:
        why = "no answer could be scored" if board.rows(None, part) else "the standing period did not ask them"
        return Finding(f"There is no data on {brand} for the {part} questions: {why}.", news.sentence(board, []))
    share = f"{board.cell(headline.metric, None, part).text} of answers"
    if not found.value:
        share = f"none of the {counted(found.answers, 'answer')}"
    rest = f"{in_prose(headline.metric.label)} in {share} to {QUESTIONS[part]}{rivals.place(board, headline)}."
    if len(board.carried_over) == len(board.providers):
        dates = [when(period) for period in board.set.all_periods if period in board.carried_over.values()]
        return Finding(news.sentence(board, []), f"Before that, {listed(dates, len(dates))}, {brand} was {rest}")
    who = board.once(Timeline).everyone
    move = news.main_move(board, who, headline)
    said = news.sentence(board, [_change(board, who, move, headline)] if move and move.verdict else [])
    if move and move.only and (added := [name for name in board.order if _is_new(board, name, move)]):
        said += f" The figure now includes {listed(added, 3)}."
    if board.carried_over:
        said += f" The figure includes earlier answers of {listed(list(board.carried_over), 3)}."
    if unplaced := markets.without_country(board):
        said += f" {listed(unplaced, 3)} could not be told the country."
    return Finding(f"{brand} is {rest}", said.strip())


def _is_new(board: Board, engine: str, move: Move) -> bool:
    return engine not in {*move.only, *board.carried_over, *board.outages}


def unread(board: Board) -> Iterator[Note]:
    judged = [metric.name for metric in board.set.metrics if metric.task and not metric.rival]
    rows = [row for row in board.rows() if not row.failed]
    count = sum(any(row.values[name] is Missing.UNGRADED for name in judged) for row in rows)
    if count > (1 - ENOUGH) * len(rows):
        share = f"{count:,} of {counted(len(rows), 'answer')}"
        yield Note(f"{share} could not be fully checked, so brands, claims or tone may be missing.", warning=True)


def _change(board: Board, who: Who, move: Move, headline: Headline) -> str:
    """A move of only some engines is not that of the figure before it, so it comes with its own figures."""
    shift = move.shift
    if not move.only or shift.before is None or shift.after is None:
        return f"That {news.moved(board, who, move, headline, ('is down', 'is up'))}"
    before, after = (percent(value, shift.questions) for value in (shift.before, shift.after))
    moved = news.moved(board, who, move, headline, ("down", "up"))
    return f"The engines that answered both times went from {before} to {after}, {moved}"


def _split_notes(scoring: Scoring) -> Iterator[Note]:
    if all(headline.metric is not MENTIONED for headline in scoring.headlines):
        yield Note("With no brand_terms, a question is branded where it holds the domain's name.", warning=True)
