"""The sections on what the answers look like, and what they draw on."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.render.metrics.metric import Job
from bench.render.report import leaderboard, wording
from bench.render.report.board import Board
from bench.render.report.leaderboard import PROVIDER
from bench.render.report.model import Cell, Column, Section, Table
from bench.render.stats.estimates import mean

MOST_SITES = 5


def sections(board: Board, job: Job) -> Iterator[Section]:
    sizes = leaderboard.plain_table(board, job.metrics, "Means for one answer. None of these is a score.")
    yield Section("Answers and their sources", [sizes], lead=not board.set.headlines)
    yield from _sites(board)
    yield from _overlap(board)


def _sites(board: Board) -> Iterator[Section]:
    rows = []
    for provider in board.order:
        counts = Counter(site for row in board.rows(provider) for site in row.facts.get("cited_sites", ()))
        most = sorted(counts, key=lambda site: (-counts[site], site))[:MOST_SITES]
        if most:
            listed = ", ".join(f"{site} ({counts[site]:,})" for site in most)
            rows.append([Cell(provider), Cell(listed), leaderboard.count_cell(len(counts), board.link(provider))])
    columns = [PROVIDER, Column("Cited most", numeric=False), Column("Sites in all")]
    if rows:
        yield Section(
            "Sites that each provider cites", [Table("With the number of answers citing each.", columns, rows)]
        )


def _overlap(board: Board) -> Iterator[Section]:
    pages: dict[str, defaultdict[str, set[str]]] = {provider: defaultdict(set) for provider in board.order}
    for row in (row for row in board.rows() if not row.failed):
        pages[row.key.provider][row.key.question].update(row.facts.get("page_marks", ()))

    def shared(a: str, b: str) -> Cell:
        both = [(own, pages[b][question]) for question, own in pages[a].items() if question in pages[b]]
        shares = [[len(own & other) / len(own | other)] for own, other in both if own | other]
        if not shares:
            return Cell(wording.DASH, "no data")
        value, low, high = mean(shares)
        spread = wording.interval(low and max(0, low), high and min(1, high), "rate")
        return Cell(wording.percent(value), spread, value=value, shade=value)

    if len(pages) > 1:
        rows = [[Cell(a), *(Cell("") if a == b else shared(a, b) for b in pages)] for a in pages]
        caption = "Of the pages that either provider found for a question, the share that both found."
        yield Section("Overlap of sources", [Table(caption, [PROVIDER, *map(Column, pages)], rows)])
