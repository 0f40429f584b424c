"""Puts a report together from scored sets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

from bench.errors import UserError, warn
from bench.records import Json
from bench.render.report import explorer, markets, method, noise, summaries
from bench.render.report.alerts import alerts
from bench.render.report.aliases import Aliases, Policy
from bench.render.report.board import Board
from bench.render.report.chapters import chapter
from bench.render.report.disclosure import disclosure
from bench.render.report.model import Note, Panel, Report, Table
from bench.render.report.timeline import Timeline
from bench.render.report.wording import listed
from bench.render.study import ScoredSet
from bench.render.tables import scores


class SiteOptions(NamedTuple):
    """What the publisher chooses."""

    title: str = ""
    about: str = ""
    max_answers: int = explorer.MAX_ANSWERS
    for_a_client: bool = False


def build_report(sets: Sequence[ScoredSet], policy: Policy, site: SiteOptions = SiteOptions()) -> Report:
    sets, mask = disclosure(sets, policy)
    names = [each.name for each in sets]
    boards = [Board(each, slug, len(sets)) for each, slug in zip(sets, slugs(names), strict=True)]
    chapters = [chapter(board, site.max_answers) for board in boards]
    report = Report(
        title=mask(site.title) or (f"askbench: {listed(names)}" if sets[1:] else chapters[0].heading),
        notices=[Note(mask(site.about))] if site.about else [],
        providers=list(dict.fromkeys(provider for board in boards for provider in board.order)),
        chapters=chapters,
        index=summaries.index(boards, chapters),
        markets=list(markets.side_by_side(boards)),
        brief=partial(summaries.brief, boards, chapters),
        glossary=method.glossary([metric for each in sets for metric in each.metrics]),
        results=[result for board in boards for result in board.results()],
        comparisons=[comparison for board in boards for comparison in _comparisons(board)],
        history=lambda: (result for board in boards for result in board.once(Timeline).results(groups=False)),
        scores=scores(boards),
        alerts=[alert for board in boards for alert in alerts(board)],
        lists=partial(_lists, boards),
    )
    return _for_a_client(report, boards, mask(site.title)) if site.for_a_client else report


def noise_report(baselines: Sequence[ScoredSet], again: Sequence[ScoredSet], policy: Policy) -> tuple[Report, bool]:
    """The report of a sample that was asked again in each market, and whether anything in it could be compared."""
    report = build_report(again, policy)
    # The test needs the real questions, which are numbered differently on each side once they are redacted.
    aliases = Aliases(again, policy)
    sections = [
        noise.section(Board(old, ""), Board(new, ""), aliases) for old, new in zip(baselines, again, strict=True)
    ]
    chapters = [replace(each, panels=[section]) for each, section in zip(report.chapters, sections, strict=True)]
    is_compared = any(isinstance(block, Table) for section in sections for block in section.blocks)
    return replace(report, chapters=chapters, markets=()), is_compared


def slugs(names: Sequence[str]) -> list[str]:
    """Distinct even where a file system ignores case."""
    found: list[str] = []
    for name in names:
        slug = stem = re.sub(r"[^a-z0-9]+", "_", name.lower())[:40].strip("_") or "set"
        while slug in found:
            slug = f"{stem}_{len(found) + 1}" if slug == stem else f"{slug}_"
        found.append(slug)
    return found


def _for_a_client(report: Report, boards: Sequence[Board], title: str) -> Report:
    """Keep only what a job writes for a client. Of a brand's markets the first is told in full, beside the others."""
    found = [
        (board, chapter, scoring, scoring.job.for_a_client)
        for board, chapter in zip(boards, report.chapters, strict=True)
        for scoring in board.set.scorings
        if scoring.job.for_a_client and scoring.headlines
    ]
    if not found:
        raise UserError("--client writes a brand's report, and these runs have none. It needs `brand_terms` or `ours`.")
    (board, chapter, scoring, write), own = found[0], [each[0] for each in found]
    if len({(each.set.family, each.set.subject) for each in own}) > 1:
        names = listed([each.set.name for each in own])
        raise UserError(f"--client is for one set, in any number of markets, and these are {names}. Give one's runs.")
    heading, panels = f"{board.set.subject} in AI answers", list(write(board, scoring, list(markets.side_by_side(own))))
    heading += f", {markets.label(board)}" if board.set.market else ""
    if tasks := sorted({each.task for each in board.set.metrics if each.task and board.estimate(each).ungraded}):
        how = "`askbench grade RUN` judges them; add --questions FILE if you edited that."
        warn(f"Some answers have no verdict for {listed(tasks)}, and the report leaves them out. {how}")
    chapters = [replace(chapter, title=heading, panels=panels, method=())]
    return replace(report, title=title or heading, chapters=chapters, glossary=Panel("", ()), markets=())


def _lists(boards: Sequence[Board]) -> dict[str, list[dict[str, Json]]]:
    found: dict[str, list[dict[str, Json]]] = {}
    for board in boards:
        for name, entries in (each for scoring in board.set.scorings for each in scoring.job.lists.items()):
            found.setdefault(name, []).extend({"set": board.set.name, **entry} for entry in entries(board))
    return found


def _comparisons(board: Board) -> Iterator[dict[str, Json]]:
    for headline in board.set.headlines:
        for pair in board.comparisons(headline):
            yield {
                "set": board.set.name,
                "slice": headline.slice,
                "metric": headline.metric.name,
                **asdict(pair),
            }
