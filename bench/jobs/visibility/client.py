"""The report for a client: a few pages in plain words, with nothing of spend, speed or files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bench.files.text import excerpt
from bench.jobs.visibility import actions, claims, quotes, rivals, sections, sources
from bench.jobs.visibility.facts import WRONG_REMARK
from bench.jobs.visibility.metrics import CITED, MENTIONED, STALE_REMARK
from bench.render.job import Scoring
from bench.render.metric import Headline
from bench.render.operations import ERROR_RATE
from bench.render.report import history, leaderboard, markets
from bench.render.report.board import Board
from bench.render.report.model import (
    Block,
    Cell,
    Column,
    Finding,
    HistoryChart,
    Item,
    Items,
    Note,
    Page,
    Panel,
    Table,
    Tile,
    Tiles,
)
from bench.render.report.wording import counted, day, listed, when

# Each starts a sheet of paper, and what is on it is bounded so that it fits.
STANDING, ENGINES, MARKETS, WORDS = (
    Page(at, name, "") for at, name in enumerate(("first", "engines", "markets", "words"))
)
MOST_ENGINES, MOST_SITES, MOST_CLAIMS, MOST_QUOTES = 8, 6, 3, 5
LONGEST_QUOTE, LONGEST_LINE = 220, 160
RANGE = "The small figures and the thin line show the likely range."
ENGINE_NAMES = {
    "openai": "OpenAI",
    "gemini": "Gemini",
    "claude": "Claude",
    "perplexity": "Perplexity",
    "grok": "Grok",
    "chatgpt_app": "ChatGPT app",
    "gemini_app": "Gemini app",
}
PLAIN_WORDS = {
    "unconfirmed": "too early to be sure",
    "setup changed": "the way of asking changed",
    "a changed setup": "a change in the way of asking",
    "too few for an interval": "from very few answers",
    "no interval": "from very few answers",
    "the 95% interval": "the likely range",
    "95% intervals": "likely ranges",
    " (unbranded)": "",
    "provider": "engine",
}


def panels(board: Board, scoring: Scoring, by_market: Sequence[Panel]) -> Iterator[Panel]:
    for panel in _panels(board, scoring, by_market):
        yield replace(panel, blocks=list(map(_in_plain_words, panel.blocks)))


def _panels(board: Board, scoring: Scoring, by_market: Sequence[Panel]) -> Iterator[Panel]:
    headline = sections.lead(scoring.headlines)
    in_short: list[Block] = [
        sections.finding(board, headline),
        *_unfinished(board),
        *sections.unread(board),
        Tiles(sections.figures(board, scoring)),
    ]
    yield Panel("In short", in_short, STANDING)
    for table in rivals.ranking(board, headline):
        title = f"Who is {headline.metric.label.lower()}"
        yield Panel(title, [table, *rivals.close_call(board, headline)], STANDING, is_half=True)
    for panel in history.at_a_glance(board, headline, rivals.trends(board, headline), board.set.subject):
        yield Panel("Over time", panel.blocks, STANDING, is_half=True)
    if found := actions.as_items(actions.foremost(board)).items:
        items = [replace(each, title=_short(each.title), text=_short(each.text)) for each in found]
        yield Panel("What to do next", [Items(items)], STANDING)
    yield Panel("Engine by engine", [_engines(board, scoring, headline)], ENGINES)
    for title, table in sources.for_a_client(board, scoring, MOST_SITES):
        yield Panel(title, [table], ENGINES)
    for panel in by_market:
        yield replace(panel, blocks=list(map(_of_markets, panel.blocks)), page=MARKETS)
    if wrong := list(_wrong(board)):
        yield Panel("What the engines get wrong", [Items(wrong[:MOST_CLAIMS])], WORDS)
    if said := _said(board, scoring):
        yield Panel(f"What they say about {board.set.subject}", said, WORDS)
    yield Panel("How this was measured", list(_method(board, headline)), WORDS)


def _unfinished(board: Board) -> Iterator[Note]:
    if unasked := sum(each.unasked for each in board.standings.values()):
        planned = counted(sum(each.planned for each in board.standings.values()), "answer")
        yield Note(f"The measurement is unfinished: {unasked:,} of {planned} are still to be collected.", warning=True)
    if board.fails_too_often(None):
        found = board.estimate(ERROR_RATE)
        failed = f"{found.errors:,} of {found.answers:,} attempts"
        yield Note(f"{failed} gave no answer, so the figures rest on fewer.", warning=True)


def _engines(board: Board, scoring: Scoring, headline: Headline) -> Table:
    names, part = board.order[:MOST_ENGINES], headline.slice
    columns = {
        Column("Engine", numeric=False, names_row=True): [leaderboard.provider_cell(board, name) for name in names]
    }
    for each in (each for each in (MENTIONED, CITED) if Headline(each, part) in scoring.headlines):
        columns[Column(each.label, has_bars=True)] = [_score(board, Headline(each, part), name) for name in names]
    columns[Column("Answers")] = [
        leaderboard.count_cell(board.estimate(headline.metric, name, part).answers) for name in names
    ]
    caption = f"Mentioned: the answer names {board.set.subject}. Cited: it links to one of its pages. {RANGE}"
    if len(names) < len(board.order):
        caption += f" These are the first {len(names)} of {len(board.order)} engines."
    return leaderboard.by_columns(caption, columns)


def _score(board: Board, headline: Headline, engine: str) -> Cell:
    found = board.estimate(headline.metric, engine, headline.slice)
    if found.value is None:
        return Cell("no answers")
    cell = leaderboard.with_bar(board.cell(headline.metric, engine, headline.slice), found, 1)
    return replace(cell, detail=cell.detail.partition("; ")[0])


def _wrong(board: Board) -> Iterator[Item]:
    for fact, label, title in (("wrong", WRONG_REMARK, "In fact: {}"), ("stale", STALE_REMARK, "Out of date: {}")):
        for claim, rows in claims.by_claim(board, fact).items():
            said = claims.quotes_of(board, claim, rows, label, 1)
            text = "".join(
                f"For example, {_engine(row.key.provider)} says: “{_short(quote, LONGEST_QUOTE)}”"
                for quote, row in said.items()
            )
            yield Item(_short(title.format(claim)), text, Cell(counted(len(rows), "answer")))


def _said(board: Board, scoring: Scoring) -> list[Block]:
    stances = {each.label.lower(): board.cell(each) for each in scoring.metrics if each.name.startswith("stance_")}
    shares = [f"{label} {cell.text} ({cell.detail})" for label, cell in stances.items() if cell.value]
    blocks: list[Block] = (
        [Note(f"The answers that name {board.set.subject}: {listed(shares, len(shares))}.")] if shares else []
    )
    said = list(quotes.sample(board, MOST_QUOTES).items())[:MOST_QUOTES]
    items = []
    for quote, row in said:
        tone = "".join(f" Its tone: {stance}." for stance in row.facts.get("stance", ()))
        asked = f"{_engine(row.key.provider)}, asked “{_short(row.key.question)}”"
        items.append(Item(f"“{_short(quote, LONGEST_QUOTE)}”", asked + tone))
    return [*blocks, Items(items, is_ranked=False)] if items else blocks


def _method(board: Board, headline: Headline) -> Iterator[Note]:
    brand, rows = board.set.subject, board.rows()
    asked, plain = (len({row.key.question for row in each}) for each in (rows, board.rows(None, "unbranded")))
    answered = len({row.key.question for row in board.rows(None, "unbranded") if not row.failed})
    engines = Counter(each.period for each in board.standings.values())  # One that failed has its last answers.
    periods = [period for period in reversed(board.set.all_periods) if period in engines]
    askings = [f"to {counted(engines[period], 'AI engine')} {when(period)}" for period in periods]
    text = f"We put {counted(asked, 'question')} {listed(askings, len(askings))}"
    text += f" as if from {markets.label(board)}" if board.set.market else ""
    text += f", and got {counted(sum(not row.failed for row in rows), 'answer')}."
    if board.fewest_providers:
        text += " Some engines got only the first questions."
    if plain:
        which = "that every engine got and that" if board.fewest_providers else "that"
        text += f" The figures for mentions and citations use the {plain:,} {which} do not name {brand}"
        text += "." if answered == plain else f", of which {answered:,} got an answer."
    if any(row.failed for row in rows):
        text += " An attempt that gave no answer counts for nothing."
    yield Note(text)
    limits = [
        "Engines answer differently each time, so every figure has a likely range. A change is called clear only if "
        "chance would seldom give it. An engine may answer a signed-in person differently.",
        "A language model wrote the questions." if "model-written" in board.set.plan.set.about.lower() else "",
        "A language model read the answers for brands, claims or tone, and can be wrong."
        if any(each.prompt for each in board.set.plan.current_gradings.values())
        else "",
        "In a share, each question weighs the same.",
        "Nobody can promise that an action will change an answer.",
    ]
    yield Note(" ".join(filter(None, limits)))


def _of_markets(block: Block) -> Block:
    if isinstance(block, Note):  # It names engines.
        return replace(block, text=_plain(block.text))
    return _cut(block) if isinstance(block, Table) else block


def _cut(table: Table) -> Table:
    """Keep the subject's row, and before all others those of the engines that were told the country."""
    if len(table.rows) <= MOST_ENGINES + 1:
        return table
    kept = sorted(table.rows, key=lambda row: (not row[0].is_subject, row[0].tag == markets.NO_COUNTRY))[
        : MOST_ENGINES + 1
    ]
    caption = f"{table.caption} These are {len(kept)} of {len(table.rows)} rows."
    return replace(table, caption=caption, rows=[row for row in table.rows if row in kept])


def _short(text: str, most: int = LONGEST_LINE) -> str:
    """Cut at the end of a word, where the script has spaces."""
    cut = excerpt(text, most)
    return cut if cut == " ".join(text.split()) else re.sub(r" \S{0,25}\.\.\.$", "...", cut)


def _in_plain_words(block: Block) -> Block:
    def cell(each: Cell) -> Cell:
        return replace(
            each,
            text=_plain(each.text) if each.text.startswith("as of ") else _engine(each.text),
            detail=_plain(each.detail),
        )

    match block:
        case Finding():
            return Finding(_plain(block.text), _plain(block.news))
        case Table():
            return replace(block, caption=_plain(block.caption), rows=[list(map(cell, row)) for row in block.rows])
        case Tiles():
            return Tiles([Tile(each.label, cell(each.figure), list(map(cell, each.notes))) for each in block.tiles])
        case HistoryChart():
            return replace(block, caption=_plain(block.caption))
    return block


def _engine(name: str) -> str:
    engine, _, model = name.partition(":")
    return f"{ENGINE_NAMES[engine]} ({model})" if model and engine in ENGINE_NAMES else ENGINE_NAMES.get(name, name)


def _plain(text: str) -> str:
    for ours, theirs in PLAIN_WORDS.items():
        text = text.replace(ours, theirs)
    return re.sub(r"\d{4}-\d\d-\d\d|\w+(?::[\w./-]*\w)?", lambda found: _engine(day(found[0])), text)
