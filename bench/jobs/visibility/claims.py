"""What the engines get wrong about the brand: by fact, with their words and the pages that they cite for it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from bench.jobs.visibility.facts import WRONG_CLAIM, WRONG_REMARK
from bench.render.job import Scoring
from bench.render.metric import Headline
from bench.render.report import history, leaderboard
from bench.render.report.board import Board
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import Block, Cell, Column, Note, Panel, Table
from bench.render.report.timeline import Timeline
from bench.render.report.wording import counted, listed
from bench.render.rows import Missing, Row

MOST_QUOTES, MOST_PAGES = 3, 3
FACT = Column("The fact", numeric=False, names_row=True)


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if WRONG_CLAIM not in scoring.metrics:
        return
    blocks: list[Block] = [Note("No answer that was checked contradicts a fact.")]
    if wrong := by_claim(board, "wrong"):
        blocks = [_by_fact(board, wrong), *_quotes(board, wrong), *_pages(board, list(wrong))]
    elif not board.estimate(WRONG_CLAIM).answers:
        blocks = [Note("No answer has been checked against the facts as they are now.", warning=True)]
    blocks.append(
        leaderboard.plain_table(board, [WRONG_CLAIM], WRONG_CLAIM.definition, "all", board.with_all(board.order))
    )
    yield Panel(
        f"Wrong claims about {board.set.subject}",
        [*blocks, *history.folded(board, {"Wrong claims": Headline(WRONG_CLAIM)})],
        address="Wrong claims",
    )


def by_claim(board: Board, fact: str) -> dict[str, list[Row]]:
    """Give the answers that make each wrong or each stale claim, the commonest claim first."""
    rows = defaultdict(list)
    for row in board.rows():
        for claim in row.facts.get(fact, ()):
            rows[claim].append(row)
    return dict(sorted(rows.items(), key=lambda each: (-len(each[1]), each[0])))


def traced(row: Row) -> list[tuple[str, str]]:
    return list(zip(row.facts.get("traced_claims", ()), row.facts.get("traced_pages", ()), strict=True))


def pages_beside(board: Board, claim: str) -> list[tuple[str, int]]:
    counts = Counter(page for row in board.rows() for about, page in traced(row) if about == claim)
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))


def pairing(claim: str, page: str) -> str:
    """Give the value by which the answers that cite this page for this claim are selected."""
    return f"{page} beside a claim about “{claim}”"


def quotes_of(board: Board, claim: str, rows: Sequence[Row], label: str, most: int) -> dict[str, Row]:
    """Give different quotes, from different engines first."""
    firsts = {row.key.provider: row for row in reversed(rows)}
    found: dict[str, Row] = {}
    for row in [*firsts.values(), *rows][: 4 * most]:
        for remark in (each for each in board.set.evidence(row).remarks if (each.label, each.reason) == (label, claim)):
            found.setdefault(remark.items[0], row)
    return dict(list(found.items())[:most])


def _by_fact(board: Board, wrong: dict[str, list[Row]]) -> Table:
    timeline = board.once(Timeline)
    periods = [
        [row for each in reading.measured.values() for row in each.rows]
        for reading in timeline.lines[timeline.everyone]
    ]
    checked = [[row for row in rows if not isinstance(row.values[WRONG_CLAIM.name], Missing)] for rows in periods]
    lines = []
    for fact, rows in wrong.items():
        counts = [sum(fact in row.facts.get("wrong", ()) for row in own) for own in checked]
        shares = [count / len(own) if own else None for count, own in zip(counts, checked, strict=True)]
        known = [f"{count:,} of {len(own):,}" for count, own in zip(counts, checked, strict=True) if own]
        trend = Cell(f"{known[-2]}, then {known[-1]}", spark=shares) if known[1:] else Cell("first checked now")
        engines = listed(sorted({row.key.provider for row in rows}), len(board.providers))
        lines.append([Cell(fact), count_cell(len(rows), board.link(wrong=fact)), Cell(engines), trend])
    columns = [FACT, Column("Answers"), Column("Engines", numeric=False), Column("Last two periods", numeric=False)]
    among = counted(board.estimate(WRONG_CLAIM).answers, "answer")
    caption = f"The answers that contradict each fact, of {among} checked. In a share, each question weighs the same."
    return Table(caption, columns, lines)


def _quotes(board: Board, wrong: dict[str, list[Row]]) -> Iterator[Table]:
    lines = [
        [
            Cell(fact),
            Cell(quote),
            Cell(row.key.provider, link=board.link(row.key.provider, question=row.key.question, wrong=fact)),
        ]
        for fact, rows in wrong.items()
        for quote, row in quotes_of(board, fact, rows, WRONG_REMARK, MOST_QUOTES).items()
    ]
    if lines:
        columns = [FACT, Column("What was said", numeric=False), Column("Engine", numeric=False)]
        yield Table("A judge found each contradiction, and its quote stands in the answer.", columns, lines)


def _pages(board: Board, facts: Sequence[str]) -> Iterator[Table]:
    lines = [
        [Cell(fact), Cell(page), count_cell(count, board.link(beside=pairing(fact, page)))]
        for fact in facts
        for page, count in pages_beside(board, fact)[:MOST_PAGES]
    ]
    caption = "Where an answer cites nothing beside the claim, any of its pages that may name the brand counts."
    if lines:
        yield Table(caption, [FACT, Column("Cited beside it", numeric=False), Column("Answers")], lines)
