"""The brand among its rivals. Every brand is counted in the same answers."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from bench.jobs.visibility import brands
from bench.jobs.visibility.metrics import CITED, MENTIONED, NAMED_FIRST, SHARE_OF_VOICE, SLICES
from bench.records import Json
from bench.render.job import Scoring
from bench.render.metric import Headline, Metric
from bench.render.report import history, leaderboard
from bench.render.report.board import BOTH, Board
from bench.render.report.breakdown import shaded
from bench.render.report.model import BRAND, NOT_LISTED, Block, Cell, Code, Column, Note, Page, Panel, Table, Trend
from bench.render.report.timeline import Timeline
from bench.render.report.wording import DASH, counted, listed, ordinal
from bench.render.results import compare_means, question_means

PAGE = Page(10, "rivals", "Rivals")
MOST_AT_A_GLANCE, MOST_GROUPS, MOST_QUESTIONS, MOST_SUGGESTED = 6, 10, 10, 20
COMPARED = (MENTIONED, CITED, SHARE_OF_VOICE, brands.SHARE_OF_ALL_VOICES, NAMED_FIRST, brands.PLACE, brands.TOP_PICK)


def of_brands(board: Board, metric: Metric) -> dict[str, Metric]:
    own = (each for each in board.set.metrics if each.name.partition(":")[0] == metric.name)
    return {each.rival or board.set.subject: each for each in own}


def unlisted_counts(board: Board) -> dict[str, int]:
    """Count the answers that name each brand that is not listed, the most named first."""
    counts = Counter(name for row in board.rows() for name in row.facts.get(brands.FACT.name, ()))
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))


def in_summary(board: Board) -> Iterator[dict[str, Json]]:
    yield from ({"name": name, "answers": count} for name, count in unlisted_counts(board).items())


def place(board: Board, headline: Headline) -> str:
    """End a sentence with the brand's place, as in ", third of 5 brands"."""
    values = [board.estimate(metric, None, headline.slice).value for metric in _ranked(board, headline).values()]
    own = board.estimate(headline.metric, None, headline.slice).value
    if len(values) < 2 or not own:
        return ""
    return f", {'joint ' if values.count(own) > 1 else ''}{ordinal(values.index(own) + 1)} of {len(values)} brands"


def at_a_glance(board: Board, headline: Headline) -> Iterator[Panel]:
    blocks: list[Block] = [*ranking(board, headline), *close_call(board, headline)]
    if brands.SHARE_OF_ALL_VOICES not in board.set.metrics and (names := list(unlisted_counts(board))):
        blocks.append(Note(f"Also named, and perhaps rivals that are not on your list: {listed(names)}."))
    yield Panel(f"Who is {headline.metric.label.lower()}", blocks, is_half=True, more=PAGE)


def ranking(board: Board, headline: Headline) -> Iterator[Table]:
    ranked, part = _ranked(board, headline), headline.slice
    values = [board.estimate(metric, None, part).value for metric in ranked.values()]
    rows = []
    for name in _foremost(board, list(ranked)):
        found = board.estimate(ranked[name], None, part)
        share = leaderboard.with_bar(board.cell(ranked[name], None, part), found, 1)
        number = values.index(found.value) + 1
        rows.append([Cell(str(number) if found.value else DASH, value=number), _name(board, ranked[name]), share])
    columns = [Column("Place"), BRAND, Column(headline.metric.label, has_bars=True)]
    caption = leaderboard.ABOUT_BARS
    if len(rows) < len(ranked):
        caption += f" These are {len(rows)} of the {len(ranked)} brands."
    if any(row[1].tag for row in rows):
        caption += f" “{NOT_LISTED.capitalize()}”: found in the answers, and not among the rivals given."
    if len(rows) > 1:
        yield Table(caption, columns, rows)


def close_call(board: Board, headline: Headline) -> Iterator[Note]:
    rows, own = board.rows(None, headline.slice), board.set.subject
    means = {name: question_means(rows, metric) for name, metric in _ranked(board, headline).items()}
    pairs = [(own, name) for name in means if name != own and own in means]
    if close := [pair.b for pair in compare_means(means, MENTIONED, pairs, board.looks) if not pair.clear]:
        yield Note(f"With this many answers, the gap from {own} to {listed(close)} could be chance.")


def trends(board: Board, headline: Headline) -> list[Trend]:
    ranked, who = _ranked(board, headline), board.once(Timeline).everyone
    found = []
    for name in _foremost(board, list(ranked)):
        line = history.trend(board, who, Headline(ranked[name], headline.slice))
        # What a ring marks holds for every brand, so one line has them.
        found.append(Trend(name, line.points, line.changed if name == board.set.subject else ()))
    return found


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    parts = [part for part in SLICES if any(each.slice == part for each in scoring.headlines)]
    ranked = _ranked(board, Headline(MENTIONED, parts[0]))
    if len(of_brands(board, MENTIONED)) < 2:
        why = "There is no share of voice: it needs brand_terms and competitors in the question file."
        yield Panel("Competitors", [Note(f"{why} Add them and render with --questions, which costs nothing.")])
    elif ranked:
        yield Panel(f"Competitors on {parts[0]} questions", [_compared(board, parts[0])], address="Competitors")
    yield from _unlisted(board)
    if len(ranked) < 2:
        return
    engines = {name: (name, parts[0]) for name in board.order}
    yield Panel("Who is mentioned, by engine", [_heat_map(board, ranked, engines)])
    groups = {group: (None, f"group:{group}{BOTH}{parts[0]}") for group in board.groups}
    sizes = {group: len(board.rows(*place)) for group, place in groups.items()}
    largest = sorted(filter(sizes.get, sizes), key=lambda group: -sizes[group])[:MOST_GROUPS]
    if len(largest) > 1:
        yield Panel("Who is mentioned, by group", [_heat_map(board, ranked, {each: groups[each] for each in largest})])
    if history.has_trend(board, Headline(MENTIONED, parts[0])):
        who = board.once(Timeline).everyone
        lines = [(_name(board, metric), who, Headline(metric, parts[0])) for metric in ranked.values()]
        yield Panel("Who is mentioned, over time", [history.table(board, BRAND, lines)])
    yield Panel(f"Where a rival beats {board.set.subject}", list(_beaten(board, ranked, parts[0])), address="Beaten")
    for part in parts[1:]:
        yield Panel(f"Competitors on {part} questions", [_compared(board, part)])


def _compared(board: Board, part: str) -> Table:
    shown = {metric: of_brands(board, metric) for metric in COMPARED if metric in board.set.metrics}
    rows = [
        [
            _name(board, metric),
            *(board.cell(each[name], None, part) if name in each else Cell(DASH) for each in shown.values()),
        ]
        for name, metric in (_ranked(board, Headline(MENTIONED, part)) or of_brands(board, MENTIONED)).items()
    ]
    caption = "All engines together. Share of voice and named first count only the listed brands."
    return Table(caption, [BRAND, *(Column(each.label) for each in shown)], rows)


def _unlisted(board: Board) -> Iterator[Panel]:
    counts = unlisted_counts(board)
    names = list(counts)[:MOST_SUGGESTED]
    rows = [[Cell(name), leaderboard.count_cell(counts[name], board.link(unlisted=name))] for name in names]
    if not rows:
        return
    caption = "A judge found these in the answers."
    if brands.SHARE_OF_ALL_VOICES not in board.set.metrics:
        caption = "These are guesses from how the words are written, and are in no rank. --task brands asks a judge."
    if len(names) < len(counts):
        caption += f" They are {len(names)} of {len(counts):,}; summary.json has all."
    blocks: list[Block] = [Table(caption, [BRAND, Column("Answers")], rows)]
    if not board.set.withheld:
        quoted = [json.dumps(name, ensure_ascii=False) for name in names]
        blocks += [
            Note("To track one, add its line under “competitors:” in the question file, and render with --questions:"),
            Code("\n".join(f"  - name: {name}" for name in quoted)),
            Note("To drop one that is no rival, list it in that file like this:"),
            Code(f"ignore: [{quoted[-1]}]"),
        ]
    yield Panel("Brands that are not on your list", blocks)


def _heat_map(board: Board, ranked: Mapping[str, Metric], columns: Mapping[str, tuple[str | None, str]]) -> Table:
    rows = [
        [_name(board, metric), *(shaded(board.cell(metric, *place), metric) for place in columns.values())]
        for metric in ranked.values()
    ]
    headings = (Column(label, board.as_of(engine) if engine else "") for label, (engine, _) in columns.items())
    return Table(
        "The share of answers that name each brand. Read the intervals before the shades.", [BRAND, *headings], rows
    )


def _beaten(board: Board, ranked: Mapping[str, Metric], part: str) -> Iterator[Table]:
    own = board.values(MENTIONED, None, part)
    for name, metric in ranked.items():
        theirs = board.values(metric, None, part)
        gaps = {question: sum(values) - sum(own[question]) for question, values in theirs.items() if question in own}
        lost = sorted((question for question in gaps if gaps[question] > 0), key=lambda each: (-gaps[each], each))
        rows = [
            [
                Cell(question, link=board.link(question=question)),
                *(_of_question(board, each, question) for each in (metric, MENTIONED)),
            ]
            for question in lost[:MOST_QUESTIONS]
        ]
        columns = [Column("Question", numeric=False, names_row=True), Column(name), Column(board.set.subject)]
        caption = "The answers that name each, the widest gap first. A gap of one or two answers may be chance."
        if rows:
            yield Table(caption, columns, rows, f"{name} is named more often on {counted(len(lost), 'question')}")


def _of_question(board: Board, metric: Metric, question: str) -> Cell:
    values = board.values(metric)[question]
    hits = round(sum(values))
    link = board.link(question=question, **{"yes" if hits else "no": metric.name})
    basis = "" if hits else f"none of {counted(len(values), 'answer')}"
    return Cell(f"{hits:,} of {len(values):,}", link=link, value=hits, basis=basis)


def _ranked(board: Board, headline: Headline) -> dict[str, Metric]:
    """Give the brands that have a value, the highest first. An unlisted one must have been named."""
    everyone = of_brands(board, headline.metric)
    values = {name: board.estimate(metric, None, headline.slice).value for name, metric in everyone.items()}
    known = {name: value for name, value in values.items() if value or (value == 0 and not everyone[name].is_unlisted)}
    return {name: everyone[name] for name in sorted(known, key=lambda name: -known[name])}


def _foremost(board: Board, names: Sequence[str]) -> list[str]:
    """Give the first few brands, and the set's own wherever it stands."""
    rivals = [name for name in names if name != board.set.subject][: MOST_AT_A_GLANCE - 1]
    return [name for name in names if name in rivals or name == board.set.subject]


def _name(board: Board, metric: Metric) -> Cell:
    return Cell(
        metric.rival or board.set.subject, tag=NOT_LISTED if metric.is_unlisted else "", is_subject=not metric.rival
    )
