"""The sections on what the searches found."""

from collections.abc import Iterator

from bench.render.metrics.accuracy import ACCURACY
from bench.render.metrics.metric import Job
from bench.render.metrics.retrieval import LEAK_RATE, WITHOUT_LEAKS
from bench.render.report import leaderboard
from bench.render.report.board import Board
from bench.render.report.model import Finding, Section
from bench.render.report.ranking import ranking
from bench.render.report.wording import counted


def sections(board: Board, job: Job) -> Iterator[Section]:
    found = [each for each in job.metrics if each not in (LEAK_RATE, WITHOUT_LEAKS) and board.estimate(each).answers]
    if job.headlines:
        yield from ranking(board, job.headlines[0], "Retrieval", beside=found[1:])
    elif found:
        caption = (
            "A miss is either not retrieved or misread. A reference that has to be worked out, or that a page puts "
            "in other words, counts as not retrieved."
        )
        yield Section("Why did it miss?", [leaderboard.plain_table(board, found, caption)])
    if leaks := sum(row.values.get(LEAK_RATE.name) == 1 for row in board.rows()):
        metrics = [each for each in (LEAK_RATE, ACCURACY, WITHOUT_LEAKS) if board.estimate(each).answers]
        caption = "A provider that finds the benchmark can copy its answers. The last column leaves those out."
        finding = Finding(f"The benchmark itself is in the sources of {counted(leaks, 'answer')}.")
        yield Section("Leaks", [finding, leaderboard.plain_table(board, metrics, caption)])
